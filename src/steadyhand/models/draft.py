"""A reply while it arrives. Each wire format fills one in."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject


@dataclass(slots=True)
class RawCall:
    """A call whose name and arguments have not been read yet."""

    id: str
    name: str
    arguments: Json  # usually a string; None if they broke off
    private: JsonObject | None = None
    in_doubt: bool = False  # written in the text, and perhaps only quoted


class Draft(ABC):
    """Its methods may trust the shape of their input: the caller reports what they raise."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.text: list[str] = []  # content that has not been passed on yet
        self.tokens = (0, 0, 0)  # input, output, cached
        self.cut = False
        self.finished = False  # the model has ended its message
        self.closed = False  # and nothing follows, not even usage
        self.half_character = b""  # the first of a pair of escapes that a chunk ended with

    @abstractmethod
    def take_whole(self, body: JsonObject) -> None: ...

    @abstractmethod
    def take_event(self, event: JsonObject) -> None: ...

    @abstractmethod
    def calls(self) -> list[RawCall]: ...

    @abstractmethod
    def private(self) -> JsonObject:
        """What the provider wants back with this message."""


def string(value: Json) -> str:
    """A field that is text or absent."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    raise TypeError(value)


def count(fields: Json, name: str) -> int:
    """A token count. Odd usage is no reason to lose a reply."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, int) and 0 < value < 2**40 else 0
