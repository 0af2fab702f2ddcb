"""Tool schemas in the part of JSON Schema that a provider accepts.

What is left out here is still checked: calls are validated against the tool's own schema.
"""

from collections.abc import Callable

from steadyhand.jsondata import Json, JsonObject

Dialect = Callable[[JsonObject], JsonObject]  # rewrites one node, and may change it in place

_UNIONS = ("anyOf", "oneOf", "allOf")
_NAMED = ("properties", "$defs", "definitions", "patternProperties")
_NESTED = (*_UNIONS, "items", "prefixItems", "additionalProperties", "not")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def accepted(schema: JsonObject, dialect: Dialect | None = None) -> JsonObject:
    """OpenAI, Anthropic and Kimi all want a plain object at the top, not a union."""
    root = {"type": "object", "properties": {}, **schema}
    for union in _UNIONS:
        for branch in root.pop(union, ()):
            if isinstance(branch, dict):
                root["properties"] = branch.get("properties", {}) | root["properties"]
    return _rewritten(root, dialect) if dialect else root


def moonshot(node: JsonObject) -> JsonObject:
    if "anyOf" in node and "type" in node:
        shared = {"type": node.pop("type")}
        node["anyOf"] = [shared | b if isinstance(b, dict) else b for b in node["anyOf"]]
    elif not node.keys() & {"type", "anyOf"}:
        kinds = {_TYPES.get(type(value)) for value in node.get("enum", ())}
        if len(kinds) == 1 and None not in kinds:
            node["type"] = kinds.pop()
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
    elif isinstance(node.get("items"), bool):
        del node["items"]
    return node


def gemini(node: JsonObject) -> JsonObject:
    return {k: v for k, v in node.items() if k not in ("$schema", "additionalProperties")}


def _rewritten(node: Json, dialect: Dialect) -> Json:
    """Visits only schemas: a property or a default may be named like a keyword."""
    if isinstance(node, list):
        return [_rewritten(each, dialect) for each in node]
    if not isinstance(node, dict):
        return node
    node = dialect(dict(node))
    for keyword, value in node.items():
        if keyword in _NESTED:
            node[keyword] = _rewritten(value, dialect)
        elif keyword in _NAMED and isinstance(value, dict):
            node[keyword] = {name: _rewritten(each, dialect) for name, each in value.items()}
    return node
