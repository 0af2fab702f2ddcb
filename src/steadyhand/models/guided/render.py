"""Tools and results as short lines: a small model reads these better than JSON, and sooner."""

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text, dumps
from steadyhand.models.guided.parameters import Parameter


def message(role: str, *parts: str) -> JsonObject:
    return {"role": role, "content": "\n".join(part for part in parts if part)}


def clipped(text: str, length: int = 600) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def summary(tool: Tool) -> str:
    return f"{tool.name}: {clipped(' '.join(tool.description.split()))}"


def described(parameter: Parameter) -> str:
    kind = _type(parameter.schema) + ("" if parameter.required else ", optional")
    return f"- {parameter.name} ({kind}): {parameter.description}".rstrip(": ")


def _type(schema: Json) -> str:
    if not isinstance(schema, dict):
        return "any"
    if "enum" in schema:
        return "|".join(dumps(value).decode() for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if properties := schema.get("properties"):
        return f"{{{', '.join(f'{name}: {_type(part)}' for name, part in properties.items())}}}"
    options = schema.get("anyOf") or schema.get("oneOf")
    return "|".join(map(_type, options)) if options else as_text(schema.get("type", "any"))


def fields(value: Json) -> str:
    """One line, without quotes or braces."""
    if isinstance(value, dict):
        value = ", ".join(f"{key}: {as_text(v)}" for key, v in value.items() if v not in (None, ""))
    return " ".join(as_text(value).split())
