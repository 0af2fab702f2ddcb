"""The structure of a JSON Schema, prepared once so that each call is checked quickly."""

import datetime
import math
import re
from collections.abc import Callable
from contextlib import suppress

from steadyhand.jsondata import Json, JsonObject, as_text, loads, too_deep
from steadyhand.tools.schema import resolve

_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?"
FORMATS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    "date": (re.compile(_DATE), datetime.date.fromisoformat),
    "time": (re.compile(_TIME), datetime.time.fromisoformat),
    "date-time": (re.compile(f"{_DATE}[T ]{_TIME}"), datetime.datetime.fromisoformat),
}


class Shape:
    """Types, choices, formats and keys. Bounds and patterns are the validators' job."""

    def __init__(self, schema: Json, root: JsonObject, known: dict[int, "Shape"]) -> None:
        known[id(schema)] = self

        def part(child: Json) -> Shape:
            while isinstance(child, dict) and "$ref" in child:
                child = resolve(root, child["$ref"])
            return known.get(id(child)) or Shape(child, root, known)

        self.schema: JsonObject = schema if isinstance(schema, dict) else {}
        get = self.schema.get
        self.choices: list[Json] | None = [get("const")] if "const" in self.schema else get("enum")
        names = get("type", _TYPES)
        self.type_names: list[str] = [names] if isinstance(names, str) else list(names)
        self.types = {kind for name in self.type_names for kind in _TYPES[name]}
        self.format: str | None = get("format") if get("format") in FORMATS else None
        self.required: list[str] = get("required", [])
        patterned = "patternProperties" in self.schema
        self.closed = get("additionalProperties") is False and not patterned
        self.properties = {name: part(child) for name, child in get("properties", {}).items()}
        self.others = part(True if patterned else get("additionalProperties", True))
        self.first_items = [part(child) for child in get("prefixItems", ())]
        self.items = part(get("items", True))
        self.options = [part(child) for child in get("anyOf") or get("oneOf", ())]

    def item(self, index: int) -> "Shape":
        return self.first_items[index] if index < len(self.first_items) else self.items

    def admits(self, value: Json) -> bool:
        """Whether the value is right, leaving aside what is inside a list or object."""
        kind = type(value)
        if kind not in self.types or (kind is float and not math.isfinite(value)):
            return False
        if self.choices is not None and not any(same(value, it) for it in self.choices):
            return False
        if self.format and not has_format(value, self.format):
            return False
        return not self.options or any(option.admits(value) for option in self.options)

    def candidates(self, value: Json) -> list["Shape"]:
        """The options of a union that the value may be meant for."""
        options = [option for option in self.options if option.admits(value)]
        if len(options) > 1 and type(value) is dict:
            tagged = [option for option in options if option._has_tags(value)] or options
            return [option for option in tagged if option._has_keys(value)] or tagged
        return options

    def coerce(self, value: Json) -> Json:
        """The one admitted value that this is another spelling of; else the value itself."""
        if self.admits(value):
            return value
        readings = [reading for reading in _readings(value) if self.admits(reading)]
        if not readings and type(value) is str:
            wanted = value.casefold()
            choices = {it for it in self._words() if it.casefold() == wanted}
            readings = [it for it in choices if self.admits(it)] if len(choices) == 1 else []
        return readings[0] if readings else value

    def _words(self) -> list[str]:
        own = [it for it in self.choices or () if isinstance(it, str)]
        return own + [word for option in self.options for word in option._words()]

    def _has_tags(self, value: JsonObject) -> bool:
        return all(
            shape.admits(shape.coerce(value[name]))
            for name, shape in self.properties.items()
            if shape.choices and len(shape.choices) == 1 and value.get(name) is not None
        )

    def _has_keys(self, value: JsonObject) -> bool:
        known = not self.closed or value.keys() <= self.properties.keys()
        return known and all(name in value for name in self.required)


def same(one: Json, other: Json) -> bool:
    """Equality as JSON has it: true is not 1."""
    if one != other:
        return False
    if isinstance(one, list):
        return all(map(same, one, other))
    if isinstance(one, dict):
        return all(same(value, other[key]) for key, value in one.items())
    return isinstance(one, bool) == isinstance(other, bool)


def has_format(value: Json, name: str) -> bool:
    if not isinstance(value, str):
        return True
    pattern, parse = FORMATS[name]
    try:
        return bool(pattern.fullmatch(value)) and parse(value) is not None
    except ValueError:
        return False


def _readings(value: Json) -> list[Json]:
    """What else the value could stand for with nothing lost, best first."""
    readings = []
    if type(value) is int:
        return [as_text(value)]
    if type(value) is str:
        with suppress(ValueError):
            value = loads(value.lower() if value in ("True", "False", "TRUE", "FALSE") else value)
            if value is not None and type(value) is not str and not too_deep(value):
                readings.append(value)
    # From 2**53 on, a float may already have lost digits.
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        readings.append(int(value))
    return readings
