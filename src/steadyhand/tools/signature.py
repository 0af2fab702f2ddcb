"""What both kinds of tool do with a model's arguments: mend, check, then convert."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

from steadyhand.core.tool import Context
from steadyhand.jsondata import Json, JsonObject
from steadyhand.tools import spoken
from steadyhand.tools.faults import Fault, find_faults, report
from steadyhand.tools.shape import Shape

_OBJECT = Shape({"type": "object"}, {}, {})


class SchemaSignature(ABC):
    def __init__(self, schema: JsonObject, names: Collection[str], hidden: list[str]) -> None:
        self.keywords = [*names, *hidden]  # what `preview` and `ask` may name
        self._hidden = hidden
        self._shape = Shape(schema, schema, {})

    def normalize(self, arguments: JsonObject, context: Context) -> JsonObject:
        try:
            mended: JsonObject = _mend_object(self._shape, arguments, context)
        except RecursionError:
            return arguments
        if len(mended) == 1 and self._shape.closed:
            [(key, value)] = mended.items()
            is_wrapper = key in ("arguments", "parameters") and key not in self._shape.properties
            if is_wrapper and type(inner := _OBJECT.coerce(value)) is dict:
                return self.normalize(inner, context)
        return mended

    def bind(self, arguments: JsonObject, context: Context) -> dict[str, Any]:
        faults: list[Fault] = []
        try:
            find_faults(self._shape, arguments, (), faults)
            keywords = self._convert(arguments, faults)
        except RecursionError:
            raise report([Fault((), "arguments.too_deep")], context) from None
        if faults:
            raise report(faults, context)
        for name in self._hidden:
            keywords[name] = context
        return keywords

    @abstractmethod
    def _convert(self, arguments: JsonObject, faults: list[Fault]) -> dict[str, Any]:
        """Fresh keyword arguments. Adds what else is wrong to the faults of structure."""


def _mend(shape: Shape, value: Json, context: Context) -> Json:
    value = shape.coerce(value)
    kind = type(value)
    if kind is str and (shape.format or shape.options) and not shape.admits(value):
        return spoken.resolve(shape, value, context.now)
    if kind is not dict and kind is not list:
        return value
    if shape.options and not shape.properties:
        options = shape.candidates(value)
        return _mend(options[0], value, context) if len(options) == 1 else value
    if kind is dict:
        return _mend_object(shape, value, context)
    return [_mend(shape.item(index), item, context) for index, item in enumerate(value)]


def _mend_object(shape: Shape, value: JsonObject, context: Context) -> JsonObject:
    mended = {}
    for name, item in value.items():
        part = shape.properties.get(name)
        if item is None and part and name not in shape.required and not part.admits(None):
            continue
        mended[name] = _mend(part or shape.others, item, context)
    return mended
