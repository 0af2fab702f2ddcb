"""The part of an answer that code writes.

Asked to retell a list, a small model drops rows, translates titles and mistakes finished items
for open ones. Asked about a write, it says that all went well. So it is asked neither.
"""

from collections import Counter

from steadyhand.catalogue import Language, say
from steadyhand.core.messages import Request
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.models.guided.render import clipped, fields
from steadyhand.models.guided.turns import Step, Turn

_MAX_ROWS = 100
_MAX_ROW_CHARACTERS = 300  # if most are longer they are passages, to answer from and not to list
_ENDINGS = {
    "ok": "guided.done",
    "duplicate": "guided.done_before",
    "denied": "guided.declined",
    "expired": "guided.expired",
    "unknown": "guided.unknown",
    "failed": "guided.failed",
    "timeout": "guided.failed",
}


def needs_wording(turn: Turn) -> bool:
    """Whether the model has something to put into words: small talk, or a read that is no list."""
    steps = _that_count(turn)
    return not steps or (
        all(step.result.outcome == "ok" for step in steps)
        and any(not step.writes and not _is_list(step) for step in steps)
    )


def report(request: Request, turn: Turn) -> str:
    """Every write and failure, and the reads that the model has not worded."""
    tools = {tool.name: tool for tool in request.tools}
    steps = _that_count(turn)
    worded = needs_wording(turn)
    parts = []
    for n, step in enumerate(steps):
        if step.result.outcome != "ok" or step.writes:
            parts.append(_ending(step, request.language))
        elif not _is_list(step):
            parts += [] if worded else [_ending(step, request.language)]
        elif not any(later.writes for later in steps[n + 1 :]):  # or it may be stale
            parts.append(_listing(step, tools.get(step.call.name), request.language))
    return "\n\n".join(parts)


def _that_count(turn: Turn) -> list[Step]:
    """Without calls that never ran and were then corrected."""
    last = {step.call.name: step for step in turn.steps}
    return [
        step
        for step in turn.steps
        if step.result.outcome not in ("invalid", "refused") or step is last[step.call.name]
    ]


def _is_list(step: Step) -> bool:
    if not isinstance(rows := step.result.value, list):
        return False
    shown = rows[:_MAX_ROWS]
    return 2 * sum(len(fields(row)) > _MAX_ROW_CHARACTERS for row in shown) <= len(shown)


def _ending(step: Step, language: Language) -> str:
    result = step.result
    value = "" if result.value is None else clipped(fields(result.value))
    # A note after the value may say that a person changed the arguments before it ran.
    as_asked = result.outcome != "ok" or result.text == as_text(result.value)
    call = step.call.name + _aside(step.call.arguments if as_asked else {}, language)
    if result.outcome == "ok" and isinstance(result.value, dict):
        call, value = step.call.name + _aside(result.value, language), ""
    key = _ENDINGS.get(result.outcome, "guided.not_run")
    return say(key, language, call=call, value=value).strip()


def _listing(step: Step, tool: Tool | None, language: Language) -> str:
    rows, asked = step.result.value, step.call.arguments
    if not rows:
        return say("guided.nothing", language, filters=_aside(asked, language))
    shown = rows[:_MAX_ROWS]
    lines = [say("guided.found", language, count=len(rows), filters=_aside(asked, language))]
    if all(isinstance(row, dict) for row in shown):
        lines += _records(shown, asked, _category(tool, shown, asked), language)
    else:
        lines += ["", *(f"- {fields(row)}" for row in shown)]
    if len(rows) > len(shown):
        lines += ["", say("guided.more", language, count=len(rows) - len(shown))]
    return "\n".join(lines)


def _records(
    rows: list[JsonObject], asked: JsonObject, category: str | None, language: Language
) -> list[str]:
    """Each row under its category, led by its wordiest field, without what the heading says."""
    rests = [
        {k: v for k, v in row.items() if k not in ("id", category) and asked.get(k) != v} or row
        for row in rows
    ]
    letters: Counter[str] = Counter()
    for rest in rests:
        letters.update({k: sum(map(str.isalpha, v)) for k, v in rest.items() if isinstance(v, str)})
    label = max(letters, key=letters.__getitem__, default="")
    groups: dict[str, list[str]] = {}
    for row, rest in zip(rows, rests, strict=True):
        others = {key: value for key, value in rest.items() if key != label}
        line = fields(rest[label]) + _aside(others, language) if rest.get(label) else fields(rest)
        groups.setdefault(fields(row[category]) if category else "", []).append(f"- {line}")
    lines = []
    for name, group in groups.items():
        heading = [say("guided.group", language, name=name, count=len(group))] if name else []
        lines += ["", *heading, *group]
    return lines


def _category(tool: Tool | None, rows: list[JsonObject], asked: JsonObject) -> str | None:
    """A field that the tool can filter by, from a fixed set of values, and was not asked to."""
    properties: dict[str, Json] = tool.parameters.get("properties", {}) if tool else {}
    for name, schema in properties.items():
        open_choice = asked.get(name) is None and '"enum":' in as_text(schema)
        if open_choice and all(isinstance(row.get(name), str) for row in rows):
            return name
    return None


def _aside(values: JsonObject, language: Language) -> str:
    text = clipped(fields(values))
    return say("guided.aside", language, text=text) if text else ""
