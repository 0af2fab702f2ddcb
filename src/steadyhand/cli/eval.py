"""`steadyhand eval`."""

import shlex
from dataclasses import asdict
from itertools import count
from pathlib import Path

import click

from steadyhand import Tool, UsageError, format_call
from steadyhand.assistant.build import build_model, drop_keys, own_tools
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import built_in_tools
from steadyhand.catalogue import say
from steadyhand.cli.options import agent_options, json_option
from steadyhand.cli.output import one_line, remark, show, show_json, show_table
from steadyhand.evaluation.attempts import Attempt, Candidate, evaluate
from steadyhand.evaluation.scores import differences, score, sign_test
from steadyhand.evaluation.tasks import load_tasks
from steadyhand.jsondata import JsonObject
from steadyhand.threads import run_blocking

_LETTERS = "AB"
_ANSWER_CHARACTERS = 300


@click.command()
@click.argument("path", metavar="TASKS", type=click.Path(path_type=Path))
@agent_options
@click.option("--repeats", type=click.IntRange(1, 1000), default=1, help=say("eval.repeats"))
@click.option("--against", metavar='"OPTIONS"', help=say("eval.against"))
@json_option
def eval(
    path: Path, choices: Choices, home: Home, repeats: int, against: str | None, as_json: bool
) -> None:
    tasks = load_tasks(path)
    sides = [choices] if against is None else [choices, _rival(against, choices)]
    models = [build_model(home, side) for side in sides]
    drop_keys()
    candidates = [
        Candidate(model, _tools(side), home.settings.timezone)
        for model, side in zip(models, sides, strict=True)
    ]
    # A read that was left as a bare function is a write too, which would explain a bad score.
    if writes := {t.name: 0 for each in candidates for t in each.tools if t.effect == "write"}:
        remark(say("eval.writes", names=", ".join(writes)))
    done, total = count(1), len(tasks) * repeats * len(sides)

    def progress(side: int, attempt: Attempt) -> None:
        verdict = say(f"eval.{attempt.faults[0].kind}" if attempt.faults else "eval.ok")
        line = f"[{next(done)}/{total}] {_name(side, attempt, len(sides))}"
        remark(f"{line}  → {verdict} ({attempt.seconds:.1f} s)")

    results = run_blocking(evaluate(tasks, candidates, repeats, progress))
    names = [model.name for model in models]
    if as_json:
        show_json({"tasks": len(tasks), "repeats": repeats, **_as_data(names, results)})
        return
    _show_failures(results)
    if against is not None:
        _show_differences(results, repeats)
    _show_scores(names, results, len(tasks))


def _rival(words: str, first: Choices) -> Choices:
    """The second side: what `words` leaves unsaid is as on the first."""
    parsed: list[Choices] = []

    @click.command(add_help_option=False)
    @agent_options
    def parse(choices: Choices, home: Home) -> None:
        parsed.append(choices)

    try:
        parse.main(shlex.split(words), "--against", standalone_mode=False)
    except click.ClickException as error:
        raise UsageError("eval.bad_against", why=error.format_message()) from error
    except ValueError as error:  # an open quotation mark
        raise UsageError("eval.bad_against", why=error) from error
    return parsed[0].resuming({"assistant": asdict(first)})


def _tools(choices: Choices) -> list[Tool]:
    if not (choices.tools or choices.mcp):
        return built_in_tools(Home(demo=True))
    return own_tools(choices)


def _name(side: int, attempt: Attempt, sides: int) -> str:
    letter = f"{_LETTERS[side]} " if sides > 1 else ""
    return f"{letter}#{attempt.task} {one_line(attempt.ask[:100])}"


def _as_data(names: list[str], results: list[list[Attempt]]) -> JsonObject:
    data: JsonObject = {
        "sides": [
            {"model": name, **asdict(score(attempts)), "attempts": [*map(asdict, attempts)]}
            for name, attempts in zip(names, results, strict=True)
        ]
    }
    if len(results) > 1:
        found = differences(*results)
        data |= {"differences": [*map(asdict, found)], "p_value": sign_test(found)}
    return data


def _show_failures(results: list[list[Attempt]]) -> None:
    for side, attempts in enumerate(results):
        for attempt in sorted((a for a in attempts if a.faults), key=lambda a: a.task):
            calls = "; ".join(format_call(**call) for call in attempt.calls)
            lines = [(f"eval.{fault.kind}", fault.detail) for fault in attempt.faults]
            lines += [("eval.calls", calls), ("eval.answer", attempt.answer[:_ANSWER_CHARACTERS])]
            show(_name(side, attempt, len(results)))
            for key, text in lines:
                show(f"  {say(key)}: {one_line(text) or '-'}")
            show()


def _show_differences(results: list[list[Attempt]], repeats: int) -> None:
    if found := differences(*results):
        rows = [[*(f"{n}/{repeats}" for n in d.passes), f"#{d.task} {d.ask[:100]}"] for d in found]
        show_table([*_LETTERS, say("eval.differing")], rows)
    show(say("eval.chance", p=sign_test(found)) if found else say("eval.no_difference"))
    show()


def _show_scores(names: list[str], results: list[list[Attempt]], tasks: int) -> None:
    scores = [score(attempts) for attempts in results]
    rows = {
        "eval.solved": [f"{round(s.solved, 2):g}/{tasks} ({s.rate:.0%})" for s in scores],
        "eval.interval": ["{:.0%}–{:.0%}".format(*s.interval) for s in scores],
        "eval.unwanted_writes": [str(s.unwanted_writes) for s in scores],
        "eval.errors": [str(s.errors) for s in scores],
        "eval.tokens": [f"{s.tokens_per_task:.0f}" for s in scores],
        "eval.seconds": [f"{s.seconds_per_task:.1f}" for s in scores],
    }
    if len(names) > 1:
        names = [f"{letter}: {name}" for letter, name in zip(_LETTERS, names, strict=True)]
    show_table(["", *map(one_line, names)], ([say(key), *cells] for key, cells in rows.items()))
