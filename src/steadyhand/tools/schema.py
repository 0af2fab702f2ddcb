"""Rewrites a JSON Schema into the plain, closed form that models and providers handle best."""

from collections.abc import Callable, Iterator
from urllib.parse import unquote

from steadyhand.jsondata import Json, JsonObject

# Keywords that hold schemas: for the value itself, for its parts, and by name.
_IN_PLACE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}
_PARTS = {"properties", "patternProperties", "additionalProperties", "propertyNames", "items"}
_PARTS |= {"prefixItems", "contains", "unevaluatedProperties", "unevaluatedItems", "contentSchema"}
_BY_NAME = {"properties", "patternProperties", "dependentSchemas"}
_DROPPED = {"title", "$defs", "definitions", "$id", "$schema", "discriminator"}


class BadReference(Exception):
    """A $ref that leads outside the schema, nowhere, or only back to itself."""


def tidy(root: JsonObject) -> JsonObject:
    """A copy with no titles, only recursive $refs, and no room for unknown properties."""
    recursive: dict[str, str] = {}
    definitions: JsonObject = {}

    def inline(node: Json) -> Json:
        if not isinstance(node, dict):
            return node
        if "$dynamicRef" in node:
            raise BadReference(node["$dynamicRef"])
        own = _map_children(node, lambda _, child: inline(child))
        own = {key: value for key, value in own.items() if key not in _DROPPED}
        if (reference := own.pop("$ref", None)) is None:
            return own
        if _leads_back(root, reference, _IN_PLACE):
            raise BadReference(reference)
        if not _leads_back(root, reference, _IN_PLACE | _PARTS):
            target = inline(resolve(root, reference))
            if isinstance(target, dict) and target.keys() & own.keys() <= {"description"}:
                return target | own
            return own | {"allOf": [*own.get("allOf", ()), target]}
        if reference not in recursive:
            name = reference.rpartition("/")[2]
            if not name.isidentifier() or name in recursive.values():
                name = f"Part{len(recursive)}"
            recursive[reference] = name
            definitions[name] = _close(inline(resolve(root, reference)))
        return {"$ref": f"#/$defs/{recursive[reference]}", **own}

    schema: JsonObject = _close({"type": "object", "properties": {}} | inline(root))
    if "unevaluatedProperties" not in schema:
        schema.setdefault("additionalProperties", False)
    return schema | {"$defs": definitions} if definitions else schema


def resolve(root: JsonObject, reference: str) -> Json:
    """The schema that a local $ref points to. Nothing is ever fetched."""
    start, *steps = unquote(reference).split("/")
    node: Json = root
    try:
        for step in steps:
            key = step.replace("~1", "/").replace("~0", "~")
            node = node[int(key) if isinstance(node, list) else key]
    except (LookupError, TypeError, ValueError):
        node = None
    if start != "#" or not isinstance(node, (dict, bool)):
        raise BadReference(reference)
    return node


def walk(node: Json, keywords: set[str] = _IN_PLACE | _PARTS) -> Iterator[JsonObject]:
    """A schema and those inside it, without following references."""
    if isinstance(node, dict):
        yield node
        for key in keywords & node.keys():
            held = node[key]
            children = held.values() if key in _BY_NAME else held if type(held) is list else [held]
            for child in children:
                yield from walk(child, keywords)


def _leads_back(root: JsonObject, reference: str, keywords: set[str]) -> bool:
    seen: set[str] = set()
    waiting = [reference]
    while waiting:
        found = {n["$ref"] for n in walk(resolve(root, waiting.pop()), keywords) if "$ref" in n}
        waiting.extend(found - seen)
        seen |= found
    return reference in seen


def _close(node: Json, partial: bool = False) -> Json:
    """Forbid unknown properties, except in a schema that describes only part of an object."""
    if not isinstance(node, dict):
        return node
    has_properties = bool(node.get("properties")) or "allOf" in node
    shares = partial or "properties" in node or "allOf" in node

    def close_child(key: str, child: Json) -> Json:
        if key in ("not", "if", "contains"):  # tests, whose meaning closing would change
            return child
        return _close(child, partial=shares and key in _IN_PLACE)

    closed = _map_children(node, close_child)
    if partial or closed.keys() & {"additionalProperties", "unevaluatedProperties"}:
        return closed
    declared = {name for part in walk(node, _IN_PLACE) for name in part.get("properties", ())}
    if shares and declared - node.get("properties", {}).keys():
        closed["unevaluatedProperties"] = False  # sees the properties of allOf and its kin
    elif has_properties and declared:
        closed["additionalProperties"] = False
    return closed


def _map_children(node: JsonObject, change: Callable[[str, Json], Json]) -> JsonObject:
    changed = dict(node)
    for key, held in node.items():
        if key in _BY_NAME:
            changed[key] = {name: change(key, child) for name, child in held.items()}
        elif key in _IN_PLACE or key in _PARTS:
            is_list = isinstance(held, list)
            changed[key] = [change(key, child) for child in held] if is_list else change(key, held)
    return changed
