"""`steadyhand log`."""

import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from steadyhand import Log, Outcome, UsageError, format_call
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.options import home_option, json_option, store_option
from steadyhand.cli.output import one_line, remark, show, show_json, show_table

if TYPE_CHECKING:
    from steadyhand.journal.log import LoggedCall

_LAST = 50
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+)\s*([mhdw])", text.strip().lower()):
            return datetime.now() - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        return datetime.fromisoformat(text.strip().replace("/", "-")).astimezone()
    except (ValueError, OverflowError):
        raise UsageError("log.bad_time", option=option.opts[0], text=text) from None


@click.command()
@click.argument("timeline", metavar="[RUN]", required=False)
@click.option("--run", metavar="ID", help=say("log.run"))
@click.option("--tool", metavar="NAME", help=say("log.tool"))
@click.option(
    "--outcome",
    type=click.Choice(get_args(Outcome)),
    metavar="NAME",
    help=say("log.outcome", names=", ".join(get_args(Outcome))),
)
@click.option("--since", metavar="WHEN", callback=_moment, help=say("log.since"))
@click.option("--until", metavar="WHEN", callback=_moment, help=say("log.until"))
@click.option("--last", type=click.IntRange(1, 2**31), metavar="N", help=say("log.last"))
@click.option("--stats", is_flag=True, help=say("log.stats"))
@click.option("--jsonl", is_flag=True, help=say("log.jsonl"))
@click.option("--prune", metavar="WHEN", callback=_moment, help=say("log.prune"))
@home_option
@store_option
@json_option
def log(
    timeline: str | None,
    last: int | None,
    stats: bool,
    jsonl: bool,
    prune: datetime | None,
    home: Home,
    store: Path | None,
    as_json: bool,
    **filters: Any,
) -> None:
    record = Log(store or home.runs)
    if prune:
        if timeline or any(filters.values()):  # it would delete more than was meant
            raise UsageError("log.prune_alone")
        return show(say("log.pruned", count=record.prune(prune)))
    if timeline and not (stats or jsonl):
        return _show_timeline(record, timeline.partition("-")[0], as_json)
    filters["run"] = (filters["run"] or timeline or "").partition("-")[0] or None
    if stats:
        return _show_statistics(record, filters, as_json)
    if jsonl:
        for call in record.calls(last=last, **filters):
            show_json(_as_dict(call))
        return None
    calls = list(record.calls(last=last or _LAST, **filters))
    if as_json:
        show_json([_as_dict(call) for call in calls])
    else:
        _show_calls(calls)
    return remark(say("log.only_last", count=_LAST)) if not last and len(calls) == _LAST else None


def _as_dict(call: "LoggedCall") -> dict[str, Any]:
    return {field.name: getattr(call, field.name) for field in fields(call)}


def _show_calls(calls: Iterable["LoggedCall"]) -> None:
    rows = [
        (
            f"{call.at:%Y-%m-%d %H:%M:%S}",
            call.run_id,
            say(f"outcomes.{call.outcome}"),
            say("log.cached") if call.cached else _duration(call.seconds),
            call.approved_by,
            f"{format_call(call.name, call.arguments):.120} → {call.summary:.60}",
        )
        for call in calls
    ]
    show_table(say("log.call_headings").split("|"), rows) if rows else show(say("log.no_calls"))


def _show_statistics(record: Log, filters: Any, as_json: bool) -> None:
    tools = record.statistics(**filters)
    if as_json:
        return show_json([asdict(tool) for tool in tools])
    rows = [
        (
            tool.name,
            tool.calls,
            tool.cached,
            _duration(tool.mean_seconds),
            _duration(tool.max_seconds),
            ", ".join(f"{say(f'outcomes.{name}')} {n}" for name, n in tool.outcomes.items()),
        )
        for tool in tools
    ]
    return show_table(say("log.statistics_headings").split("|"), rows)


def _show_timeline(record: Log, run_id: str, as_json: bool) -> None:
    try:
        entries = record.timeline(run_id)
    except UsageError:
        raise UsageError("log.no_such_run", id=run_id) from None
    if as_json:
        return show_json([asdict(entry) for entry in entries])
    rows = []
    for entry in entries:
        details = [
            _duration(entry.seconds) if entry.seconds else None,
            f"{entry.tokens} tokens" if entry.tokens else None,
            *entry.guards,
        ]
        first, *more = entry.text.splitlines() or [""]
        if noted := ", ".join(filter(None, details)):
            first = f"[{noted}] {first}"
        when = f"{datetime.fromtimestamp(entry.at):%H:%M:%S}"
        rows += [(when, say(f"log.stage_{entry.stage}"), first), *(("", "", m) for m in more)]
    show(one_line(f"{run_id}  {datetime.fromtimestamp(entries[0].at):%Y-%m-%d}"))
    return show_table(say("log.timeline_headings").split("|"), rows)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"
