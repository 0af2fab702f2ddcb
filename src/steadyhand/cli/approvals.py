"""`steadyhand pending`, `approve`, `deny` and `resume`."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from steadyhand import StoreError, UsageError
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home, person
from steadyhand.catalogue import say
from steadyhand.cli.options import agent_options, home_option, json_option, store_option
from steadyhand.cli.output import one_line, remark, show, show_json
from steadyhand.cli.report import report

if TYPE_CHECKING:
    from steadyhand import Decisions, Run

_RUNS_LISTED = 100


@click.command()
@home_option
@store_option
@click.option("--all", "everything", is_flag=True, help=say("options.all"))
@json_option
def pending(home: Home, store: Path | None, everything: bool, as_json: bool) -> None:
    from steadyhand import Log

    open_runs = Log(store or home.runs).open_runs()
    runs: list[Run] = []
    try:
        for run in open_runs if everything or as_json else islice(open_runs, _RUNS_LISTED):
            runs.append(run)  # what was read before an error is still shown
    except StoreError:
        if runs:
            _show_waiting(runs[::-1], as_json)
        raise
    _show_waiting(runs[::-1], as_json)
    if next(open_runs, None):
        remark(say("cli.more_wait", count=_RUNS_LISTED))


def _show_waiting(runs: "list[Run]", as_json: bool) -> None:
    calls = [call for run in runs for call in run.pending]
    if as_json:
        show_json([asdict(call) for call in calls])
    elif not runs:
        show(say("cli.nothing_waits"))
    elif calls:
        show("\n".join(one_line(say(f"cli.waits_{c.reason}", id=c.id, call=c)) for c in calls))
        remark(say("cli.how_to_decide"))
    for run in runs:
        if not run.pending:
            (remark if as_json else show)(run.text)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--set", "changes", metavar="NAME=VALUE", multiple=True, help=say("options.set"))
@click.option("--always", is_flag=True, help=say("options.always"))
@click.option("--happened", is_flag=True, help=say("options.happened"))
@agent_options
@store_option
@json_option
def approve(ids: list[str], changes: list[str], always: bool, happened: bool, **rest: Any) -> None:
    # Values stay text: each is converted to its parameter's type, as a model's would be.
    edits = dict(change.split("=", 1) for change in changes if "=" in change)
    if len(edits) != len(changes) or (edits and len(ids) > 1):
        raise UsageError("cli.bad_set")
    decisions: Decisions = {"happened": ids} if happened else {"approve": ids, "always": always}
    if edits:
        decisions["edit"] = {ids[0]: edits}
    _go_on(ids, decisions, **rest)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", help=say("options.reason"))
@agent_options
@store_option
@json_option
def deny(ids: list[str], reason: str | None, **rest: Any) -> None:
    _go_on(ids, {"deny": dict.fromkeys(ids, reason)}, **rest)


@click.command()
@click.argument("run_id", metavar="ID")
@agent_options
@store_option
@json_option
def resume(run_id: str, **rest: Any) -> None:
    _go_on([run_id], {}, **rest)


def _go_on(
    ids: Sequence[str],
    decisions: "Decisions",
    *,
    choices: Choices,
    home: Home,
    store: Path | None,
    as_json: bool,
) -> None:
    from steadyhand.assistant.build import build_agent

    run_id, *others = {each.partition("-")[0] for each in ids}
    if others:
        raise UsageError("cli.one_run_at_a_time")
    home, run = _find(run_id, home, store)
    waiting = [call.id for call in run.pending]
    if decisions and run_id in ids and waiting:
        raise UsageError("cli.name_the_call", ids=" ".join(waiting))
    if decisions and (decided := [each for each in ids if each not in waiting]):
        remark(say("cli.not_waiting", ids=" ".join(decided)))
    if run.status in ("waiting", "running"):
        choices = choices.resuming(run.metadata)
        if not (choices.model or home.settings.model):
            raise UsageError("cli.name_the_model")
        decisions["by"] = person()
        run = build_agent(home, choices, store).resume_sync(run.id, **decisions)
    report(run, as_json)


def _find(run_id: str, home: Home, store: Path | None) -> tuple[Home, "Run"]:
    """Ids are unique, so a demo run is found without --demo too."""
    from steadyhand import Log

    demo = Home(demo=True)
    for each in [home, demo] if not store and demo.folder.exists() else [home]:
        try:
            return each, Log(store or each.runs).run(run_id)
        except UsageError:
            continue
    raise UsageError("cli.no_such_run", id=run_id, store=store or home.runs)
