"""The constrained step: which call comes next, if any."""

import re
from collections.abc import Sequence

from steadyhand.catalogue import Language, say
from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import Request
from steadyhand.core.tool import Tool
from steadyhand.errors import ModelError
from steadyhand.jsondata import Json, JsonObject, as_text, loads
from steadyhand.models.guided.days import days_in
from steadyhand.models.guided.render import alternating, clipped, message, signature
from steadyhand.models.guided.turns import Turn

_NO_CALL = {"tool": "reply"}  # told from a tool of that name by having no arguments
_CHOSEN_NAME = re.compile(r'"tool"\s*:\s*"([^"]+)"')
# Servers refuse a whole schema over some values of these. The driver checks them afterwards.
_LEFT_OUT = {"pattern", "minLength", "maxLength", "maxItems", "description"}


def prompt(request: Request, turns: list[Turn]) -> list[JsonObject]:
    """Within a turn it grows only at its end, so the server's cache holds what came before."""
    language: Language = "en"  # small models follow it best, and one prefix serves everyone
    tools = "\n".join(f"- {signature(tool)}" for tool in request.tools)
    system = say("guided.choose", language, tools=tools)
    today = request.now.date()
    date_line = say("guided.today", language, today=f"{today:%Y-%m-%d (%A)}")
    messages = [message("system", system, request.instructions, date_line)]
    for turn in turns:
        current = turn is turns[-1]
        if not (current or turn.steps or turn.answer.rstrip().endswith(("?", "？"))):
            continue  # small talk only teaches it to go on talking
        dates = ""
        if (current or str(today) in turn.note) and (days := days_in(turn.text, today)):
            dates = f"({'; '.join(f'{word} = {day}' for word, day in days.items())})"
        messages.append(message("user", f"User: {turn.text}", dates))
        for step in turn.steps:
            call = {"tool": step.call.name, "arguments": step.call.arguments}
            text = step.result.text if current else clipped(step.result.text)
            messages.append(message("assistant", as_text(call)))
            finished = current and step.writes and step.result.outcome == "ok"
            key = "guided.written" if finished else "guided.result"
            messages.append(message("user", say(key, language, text=text)))
        if turn.correction if current else not turn.steps:
            messages.append(message("assistant", as_text(_NO_CALL)))
        if current and turn.correction:
            messages.append(message("user", turn.correction))
    return alternating(messages)


def stands_alone(request: Request, turn: Turn, call: ToolCall | None) -> bool:
    """Whether earlier turns could add nothing: the work is over, or this turn gave every value."""
    if call is None or turn.repeats(call):
        return bool(turn.steps)
    sources = [turn.text, *map(str, days_in(turn.text, request.now.date()).values())]
    sources += [step.result.text for step in turn.steps]
    sources += [signature(tool) for tool in request.tools if tool.name == call.name]  # for enums
    known = "\n".join(sources).casefold()
    return all(as_text(v).casefold() in known for v in call.arguments.values() if v is not None)


def schema(tools: Sequence[Tool], must_call: bool = False) -> JsonObject:
    options = [
        _object(tool={"const": tool.name}, arguments=_nested(tool.parameters, n))
        for n, tool in enumerate(tools)
    ]
    return {
        "anyOf": options if must_call else [*options, _object(tool={"const": _NO_CALL["tool"]})]
    }


def read(choice: Reply, language: Language) -> ToolCall | None:
    """The chosen call. The driver validates it, as some servers only loosely obey a schema."""
    try:
        chosen = loads(choice.text)
    except ValueError:
        if name := _CHOSEN_NAME.search(choice.text):
            return ToolCall("", name[1], {}, fault=say("guided.unreadable", language))
        chosen = None
    match chosen:
        case {"tool": str(tool), "arguments": dict(arguments)}:
            return ToolCall("", tool, arguments)
    if chosen != _NO_CALL:  # answering now would pass off a guess as a look-up
        raise ModelError("guided.schema_ignored", text=repr(choice.text[:200]))
    return None


def _object(**properties: JsonObject) -> JsonObject:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _nested(node: Json, option: int) -> Json:
    """A tool's parameters as part of the whole choice, from whose root references now start."""
    if isinstance(node, list):
        return [_nested(item, option) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {
        key: _nested(value, option)
        for key, value in node.items()
        if key not in _LEFT_OUT or isinstance(value, (dict, bool))
    }
    if isinstance(target := node.get("$ref"), str) and target.startswith("#"):
        copy["$ref"] = f"#/anyOf/{option}/properties/arguments{target[1:]}"
    return copy
