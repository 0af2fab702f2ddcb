"""The part of an answer that code writes.

Asked to retell results, a small model drops rows, translates titles, mistakes finished items for
open ones and draws wrong conclusions. Asked about a write, it says that all went well.
"""

from collections import Counter

from steadyhand.catalogue import Language, say
from steadyhand.core.messages import Request
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.models.guided.actions import change_made_by
from steadyhand.models.guided.render import clipped, fields
from steadyhand.models.guided.tasks import Task
from steadyhand.models.guided.turns import Step, Turn

_MAX_ROWS = 100
_PASSAGE = 300  # characters of prose: something to answer from, not to list
_STATES = ("status", "state")
_ENDINGS = {
    "ok": "guided.done",
    "duplicate": "guided.done_before",
    "denied": "guided.declined",
    "expired": "guided.expired",
    "unknown": "guided.unknown",
    "failed": "guided.failed",
    "timeout": "guided.failed",
}


def needs_wording(request: Request, turn: Turn) -> bool:
    """Small talk does, and so do passages, unless the model's wording was just corrected."""
    if not (turn.steps or turn.tasks):
        return True
    wordy = turn.small_talk or any(_is_prose(request, step) for step in turn.steps)
    return bool(wordy) and not turn.correction


def report(request: Request, turn: Turn) -> str:
    language, parts = request.language, []
    tasks = turn.tasks or []
    # A look-up that only served a call which was then made is nothing the user asked for.
    unasked = {name for task in tasks if task.made or task.tried for name in _served(request, task)}
    unasked -= {task.tool for task in tasks}
    for step in turn.steps:
        if step.result.outcome != "ok" or _changes(request, step):
            parts.append(_ending(step, language))
        elif needs_wording(request, turn) and _is_prose(request, step):
            parts.append(_sources(step, language))
        elif step.call.name not in unasked:
            parts.append(_result(step, language))
    return "\n\n".join(filter(None, [*parts, *(task.question for task in tasks)]))


def a_write_failed(request: Request, turn: Turn) -> bool:
    return any(
        _changes(request, s) and s.result.outcome not in ("ok", "duplicate") for s in turn.steps
    )


def held_back(request: Request, task: Task) -> str:
    return say("guided.held_back", request.language, text=task.text)


def _served(request: Request, task: Task) -> list[str]:
    tool = request.registered.get(task.tool)
    return [*task.lookups, *(tool.requires if tool else ())]


def _changes(request: Request, step: Step) -> bool:
    tool = request.registered.get(step.call.name)
    return tool is not None and change_made_by(tool) is not None


def _is_prose(request: Request, step: Step) -> bool:
    def holds_passage(value: Json) -> bool:
        if isinstance(value, (dict, list)):
            items = list(value.values()) if isinstance(value, dict) else value[:_MAX_ROWS]
            return any(map(holds_passage, items))
        return isinstance(value, str) and len(value) > _PASSAGE

    ran = step.result.outcome == "ok" and not _changes(request, step)
    return ran and holds_passage(step.result.value)


def _sources(step: Step, language: Language) -> str:
    """Where the passages came from: each row's short fields."""
    rows = step.result.value if isinstance(step.result.value, list) else []
    places = [
        fields({k: v for k, v in row.items() if len(as_text(v)) < _PASSAGE // 2})
        for row in rows[:5]
        if isinstance(row, dict)
    ]
    listed = "\n".join(f"- {place}" for place in dict.fromkeys(filter(None, places)))
    return say("guided.sources", language, sources=listed) if listed else ""


def _ending(step: Step, language: Language) -> str:
    result = step.result
    arguments = step.call.arguments if result.arguments is None else result.arguments
    value = "" if result.value is None else clipped(fields(result.value).partition("\n")[0])
    if result.outcome == "ok" and isinstance(result.value, dict):
        arguments, value = _without_ids(result.value), ""
    call = step.call.name + _aside(arguments, language)
    return say(
        _ENDINGS.get(result.outcome, "guided.not_run"), language, call=call, value=value
    ).strip()


def _result(step: Step, language: Language) -> str:
    value, asked = step.result.value, step.result.arguments or step.call.arguments
    filters = _aside(asked, language)
    if value in (None, "", [], {}):
        return say("guided.nothing", language, filters=filters)
    if isinstance(value, list):
        heading = say("guided.found", language, count=len(value), filters=filters)
        return "\n".join([heading, *_rows(value, asked, language)])
    lines = [say("guided.result", language, filters=filters)]
    if not isinstance(value, dict):
        return f"{lines[0]} {clipped(as_text(value), 4000)}"
    for key, item in value.items():
        name = key.replace("_", " ")
        if isinstance(item, (int, float)) and name.endswith((" percent", " pct")):
            name, item = name.rpartition(" ")[0], f"{item}%"
        if isinstance(item, list) and any(isinstance(row, dict) for row in item):
            lines += [f"- {name}:", *(f"  {line}" for line in _rows(item, asked, language))]
        elif item not in (None, "") and asked.get(key) != item:
            lines.append(f"- {name}: {clipped(fields(item))}")
    return "\n".join(lines if len(lines) > 1 else [*lines, f"- {fields(value)}"])


def _rows(rows: list[Json], asked: JsonObject, language: Language) -> list[str]:
    lines = [f"- {_row(row, asked, language)}" for row in rows[:_MAX_ROWS]]
    if len(rows) > _MAX_ROWS:
        lines.append(say("guided.more", language, count=len(rows) - _MAX_ROWS))
    for key in _STATES:
        states = Counter(as_text(row[key]) for row in rows if isinstance(row, dict) and key in row)
        if 1 < len(states) <= 8:
            lines += ["", say("guided.by_state", language, counts=fields(dict(states)))]
    return lines


def _row(row: Json, asked: JsonObject, language: Language) -> str:
    """Led by its wordiest field, without what the heading says."""
    if not isinstance(row, dict):
        return clipped(fields(row))
    rest = {k: v for k, v in _without_ids(row).items() if asked.get(k) != v} or row
    texts = {k: v for k, v in rest.items() if isinstance(v, str) and k not in _STATES}
    label = max(texts, key=lambda key: sum(map(str.isalpha, texts[key])), default=None)
    if label is None:
        return clipped(fields(rest))
    return clipped(fields(rest[label])) + _aside(
        {k: v for k, v in rest.items() if k != label}, language
    )


def _without_ids(row: JsonObject) -> JsonObject:
    return {key: value for key, value in row.items() if key != "id"} or row


def _aside(values: JsonObject, language: Language) -> str:
    text = clipped(fields(values))
    return say("guided.aside", language, text=text) if text else ""
