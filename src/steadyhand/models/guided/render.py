"""Tools and results as short lines: a small model reads these better than JSON, and sooner."""

from itertools import groupby
from operator import itemgetter

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text, dumps

_REMINDER_LENGTH = 600


def message(role: str, *parts: str) -> JsonObject:
    return {"role": role, "content": "\n".join(part for part in parts if part)}


def alternating(messages: list[JsonObject]) -> list[JsonObject]:
    """Neighbours of one role joined, as some chat templates demand."""
    return [
        message(role, *(each["content"] for each in group))
        for role, group in groupby(messages, key=itemgetter("role"))
    ]


def clipped(text: str) -> str:
    """The start of a text that is only there as a reminder."""
    return text if len(text) <= _REMINDER_LENGTH else f"{text[:_REMINDER_LENGTH]}…"


def signature(tool: Tool) -> str:
    required = tool.parameters.get("required", ())
    parameters = ", ".join(
        f"{name}{'' if name in required else '?'}: {_type(schema)}"
        for name, schema in tool.parameters.get("properties", {}).items()
    )
    return f"{tool.name}({parameters}): {' '.join(tool.description.split())}"


def _type(schema: Json) -> str:
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        kind = "|".join(dumps(value).decode() for value in schema["enum"] if value is not None)
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        kind = "|".join(text for option in options if (text := _type(option)) != "null")
    elif "items" in schema:
        kind = f"list[{_type(schema['items'])}]"
    else:
        kinds = schema.get("format") or schema.get("type", "any")
        kind = kinds if isinstance(kinds, str) else "|".join(kinds)
    about = " ".join(schema.get("description", "").split())
    return f"{kind} ({about})" if about else kind


def fields(value: Json) -> str:
    """One line, without quotes or braces."""
    if isinstance(value, dict):
        value = ", ".join(f"{key}: {as_text(v)}" for key, v in value.items() if v not in (None, ""))
    return " ".join(as_text(value).split())
