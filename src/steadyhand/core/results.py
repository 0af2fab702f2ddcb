"""Turning whatever a tool returned into JSON data."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from steadyhand.core.images import Image, set_aside
from steadyhand.core.limits import MAX_RESULT_BYTES
from steadyhand.jsondata import Json, dumps, loads, map_strings, too_deep, well_formed

_MAX_ITEMS = 2_000_000  # stops an endless generator


class UnusableResult(Exception):
    """The tool ran, but its result cannot be kept. The argument is a catalogue key."""


def to_data(value: Any) -> Json:
    if type(value) is str:
        if len(value) > MAX_RESULT_BYTES:
            raise UnusableResult("calls.result_too_large")
        return well_formed(value)
    if isinstance(value, Iterator):  # what a generator raises is the tool's own failure
        value = _listed(value)
    try:
        encoded = _encode(value)
        if len(encoded) > MAX_RESULT_BYTES:
            raise UnusableResult("calls.result_too_large")
        data = loads(encoded)
    except (ValueError, TypeError, RecursionError) as error:
        raise UnusableResult("calls.result_unreadable") from error
    if too_deep(data):
        raise UnusableResult("calls.result_unreadable")
    return data


def _encode(value: Any) -> bytes:
    try:
        return to_json(value, fallback=_foreign, inf_nan_mode="null")
    except PydanticSerializationError:  # lone surrogates, as in undecodable file names
        return dumps(map_strings(to_jsonable_python(value, fallback=_foreign), well_formed))


def _listed(items: Iterable[Any]) -> list[Any]:
    listed = list(islice(items, _MAX_ITEMS + 1))
    if len(listed) > _MAX_ITEMS:
        raise UnusableResult("calls.result_too_large")
    return listed


def _foreign(value: Any) -> Any:
    if isinstance(value, Image):
        return set_aside(value)
    if hasattr(value, "to_dict") and hasattr(value, "columns"):  # a data frame
        return value.to_dicts() if hasattr(value, "to_dicts") else value.to_dict("records")
    if hasattr(value, "tolist"):  # an array or one of its scalars
        return value.tolist()
    if hasattr(value, "keys"):  # a database row
        return dict(value)
    return _listed(value) if isinstance(value, Iterable) else str(value)
