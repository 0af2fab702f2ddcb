"""JSON as this project reads and writes it: exact large integers, no NaN, bounded depth."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from pydantic_core import from_json, to_json

Json = Any  # None, bool, int, float, str, or lists and string-keyed dicts of these
JsonObject = dict[str, Any]

MAX_DEPTH = 64


def loads(data: str | bytes) -> Json:
    """Parse strictly; raises ValueError."""
    return from_json(data, allow_inf_nan=False)


def dumps(value: Json) -> bytes:
    """Compact UTF-8. Dataclasses become objects."""
    return to_json(value, inf_nan_mode="null")


def as_text(value: Json) -> str:
    """A string as it is, anything else as compact JSON."""
    return value if isinstance(value, str) else dumps(value).decode()


def is_data(value: object, kind: type) -> bool:
    """Whether it is of that kind, and can be stored as JSON."""
    try:
        return isinstance(value, kind) and bool(dumps(value))
    except ValueError:
        return False


def well_formed(text: str) -> str:
    """Replace lone surrogates (from undecodable file names, say), which UTF-8 cannot carry."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def too_deep(value: Json) -> bool:
    """Whether lists and objects nest more than MAX_DEPTH levels."""
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return False
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def map_strings(value: Json, change: Callable[[str], str]) -> Json:
    """A copy with `change` applied to every string, keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_strings(item, change) for item in value]
    if isinstance(value, dict):
        return {map_strings(k, change): map_strings(v, change) for k, v in value.items()}
    return value


def digest(value: Json) -> str:
    """The same for equal values, whatever the order of their keys."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
