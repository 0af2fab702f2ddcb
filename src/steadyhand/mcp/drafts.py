"""Rewriting older JSON Schema, and OpenAPI's dialect, as draft 2020-12."""

from steadyhand.jsondata import Json

_BY_NAME = {"properties", "patternProperties", "definitions", "$defs", "dependentSchemas"}
_NESTED = {"items", "prefixItems", "additionalProperties", "propertyNames", "contains"}
_NESTED |= {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}


def modernise(schema: Json) -> Json:
    if isinstance(schema, list):
        return [modernise(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    node = {key: value for key, value in schema.items() if key not in ("id", "$id", "$schema")}
    for key in ("required", "properties", "description"):
        if node.get(key) is None or isinstance(node[key], bool):
            node.pop(key, None)
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        if "additionalItems" in node:
            node["items"] = node.pop("additionalItems")
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and bound in node:
            node[exclusive] = node.pop(bound)
    if node.pop("nullable", None) is True and isinstance(node.get("type"), str):
        node["type"] = sorted({node["type"], "null"})
    if isinstance(node.get("dependencies"), dict):
        for name, needs in node.pop("dependencies").items():
            key = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            node[key] = {**node.get(key, {}), name: needs}
    if isinstance(properties := node.get("properties"), dict):  # draft 3 marks each property
        marked = [n for n, p in properties.items() if type(p) is dict and p.get("required") is True]
        if marked:
            node.setdefault("required", marked)
    for key, held in node.items():
        if key in _NESTED:
            node[key] = modernise(held)
        elif key in _BY_NAME and isinstance(held, dict):
            node[key] = {name: modernise(part) for name, part in held.items()}
    return node
