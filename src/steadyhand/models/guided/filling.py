"""A task's arguments. Code fills in what it can, and the model's values must have been said."""

import re
from datetime import date, datetime, time, timedelta

from steadyhand import dates
from steadyhand.core.messages import Request
from steadyhand.core.tool import Tool
from steadyhand.jsondata import JsonObject, map_strings
from steadyhand.models.guided.asking import Asker
from steadyhand.models.guided.clauses import own_words, without_dates
from steadyhand.models.guided.evidence import describes
from steadyhand.models.guided.parameters import Parameter
from steadyhand.models.guided.proposals import MOST_CALLS, propose
from steadyhand.models.guided.tasks import Task
from steadyhand.models.guided.values import ADDRESS, Said, content

_PRONOUN = re.compile(r"(?i)\b(?:his|hers?|him|their|she|he|there\W*$)\b|[他她]|那里|那边")
_NEGATED = re.compile(r"(?:\b(?:not|get|be|being|except)|n't)(?: \S+){1,2}|[没未不].{0,3}")


class Missing(Exception):
    """The user did not say what this parameter should be."""

    def __init__(self, parameter: Parameter) -> None:
        self.parameter = parameter


async def fill(
    asker: Asker,
    request: Request,
    task: Task,
    tool: Tool,
    parameters: list[Parameter],
    change: str | None,
    results: str = "",
) -> list[JsonObject]:
    """The arguments of each call; raises Missing. `results` are those of earlier tasks."""
    fixed, choices = _moments(request.now, task, parameters, change)
    if addresses := list(dict.fromkeys(ADDRESS.findall(task.text))):
        choices |= {p.name: addresses for p in parameters if p.required and p.is_address}
    beside_dates = Said(without_dates(task.text, request.now))
    subject = content(beside_dates.text) - content(f"{tool.name} {tool.description} {task.verb}")
    open_ = [
        p.limited_to(choices[p.name]) if p.name in choices else p
        for p in parameters
        if p.name in choices
        or (not p.moment and (p.required or _worth_asking(p, beside_dates, subject, change)))
    ]
    if task.inherited and not subject:
        open_ = []
    # "Which desk is his?" needs the rest of the request.
    text = (
        f"{task.elsewhere} {task.text}" if _PRONOUN.search(task.text) and not change else task.text
    )
    proposals = await propose(asker, request, text.strip(), tool, open_, results) if open_ else [{}]
    said = Said(f"{task.text}\n{task.elsewhere}\n{request.instructions}\n{results}")
    if change == "add":  # the day has a parameter of its own, and is no title or place
        said = Said(f"{beside_dates.text}\n{task.elsewhere}\n{request.instructions}\n{results}")
    calls, missing = [], None
    for proposal in proposals:
        try:
            arguments = _vetted(proposal, open_, said, task, change, describes(task.text, tool))
        except Missing as error:
            missing = missing or error
            continue
        if change == "add" and fixed != [{}]:
            arguments = map_strings(arguments, lambda value: _undated(value, request.now))
        calls += [{**task.inherited, **each, **arguments} for each in fixed]
    if missing and not calls:
        raise missing
    return [call for n, call in enumerate(calls) if call not in calls[:n]][:MOST_CALLS]


def _undated(value: str, now: datetime) -> str:
    """Without a day or time at its end: that has a parameter of its own."""
    for mention in reversed(dates.mentions(value, now)):
        ending = rf"(?i)\s+(?:(?:on|for|at|by)\s+)?{re.escape(mention.text)}\W*$"
        value = re.sub(ending, "", value)
    return value


def _worth_asking(parameter: Parameter, said: Said, subject: set[str], change: str | None) -> bool:
    if "enum" in parameter.schema:  # "not done" must not become a filter for "done"
        affirmed = said if change else Said(_NEGATED.sub(" ", said.text))
        return affirmed.could_fill(parameter.name, parameter.schema)
    return bool(subject) and said.could_fill(parameter.name, parameter.schema)


def _moments(
    now: datetime, task: Task, parameters: list[Parameter], change: str | None
) -> tuple[list[JsonObject], dict[str, list[str]]]:
    """The dates and times that code can settle, for each call; and candidates for the others."""
    calls: list[JsonObject] = [{}]
    choices: dict[str, list[str]] = {}
    for kind in ("date", "time", "date-time"):
        wanted = sorted((p for p in parameters if p.moment == kind), key=lambda p: not p.required)
        if not wanted:
            continue
        first = wanted[0]
        named = _named(task.text, kind, now, first)
        borrows = first.required or not (change or dates.mentions(task.text, now) or kind == "date")
        if not named and borrows and first.name not in task.inherited:
            named = _named(task.elsewhere, kind, now, first)[:1]
        period = dates.period(task.text, now) if kind == "date" and not (named or change) else None
        if period and len(wanted) == 1:
            days = range((period[1] - period[0]).days + 1)
            if len(days) > MOST_CALLS:
                raise Missing(first)
            named = [str(period[0] + timedelta(n)) for n in days]
        elif period:
            named = [str(day) for day in period]
        elif not named and first.required and first.name not in task.inherited:
            if change or kind != "date" or any(p.required for p in wanted[1:]):
                raise Missing(first)
            named = [str(now.date())]
        if len(wanted) > 1 and wanted[1].required and len(named) == 1 and kind == "date":
            named *= 2
        if len(wanted) > 1 and len(named) <= len(wanted):  # from, to
            calls = [
                call | {p.name: v for p, v in zip(wanted, named, strict=False)} for call in calls
            ]
        elif len(named) > 1 and (change or len(wanted) > 1):
            choices |= {p.name: named for p in wanted}
        elif named:
            calls = [call | {first.name: value} for call in calls for value in named]
    return calls, choices


def _named(text: str, kind: str, now: datetime, parameter: Parameter) -> list[str]:
    mentions = dates.mentions(text, now)
    days = [each.value for each in mentions if isinstance(each.value, date)]
    times = [each.value for each in mentions if isinstance(each.value, time)]
    if any(each.value is None and each.kind in kind for each in mentions):
        raise Missing(parameter)  # "at 3" could be either
    if kind == "date-time":
        day = days[0] if days else now.date()
        return [datetime.combine(day, each, now.tzinfo).isoformat() for each in times]
    return list(dict.fromkeys(map(str, days) if kind == "date" else (f"{t:%H:%M}" for t in times)))


def _vetted(
    proposal: JsonObject,
    open_: list[Parameter],
    said: Said,
    task: Task,
    change: str | None,
    plainly_meant: bool,
) -> JsonObject:
    """A read that was plainly meant may infer a value beside others that were said."""
    kept = {
        p.name: proposal[p.name]
        for p in open_
        if p.name in proposal and (p.moment or said.supports(proposal[p.name], p.name))
    }
    unsaid = [p for p in open_ if p.required and p.name not in kept | task.inherited]
    texts = [p for p in open_ if p.required and p.is_text]
    for parameter in unsaid:
        value = proposal.get(parameter.name)
        is_choice = "enum" in parameter.schema or isinstance(value, bool)
        is_prose = change == "send" and bool(kept) and parameter.is_prose
        translated = not said.text.isascii() and parameter.is_text
        inferred = not change and (translated or (plainly_meant and bool(kept)))
        if change == "add" and texts == [parameter]:
            value = own_words(task.text, task.verb)
        elif isinstance(value, list) or not (is_choice or is_prose or inferred):
            value = None
        if value is None or value == "":
            raise Missing(parameter)
        kept[parameter.name] = value
    return kept
