"""Failures that are worded where the reader's language is known."""

from collections.abc import Iterator
from contextlib import contextmanager

from steadyhand import Context, ToolError
from steadyhand.catalogue import say


class CalendarError(ToolError):
    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(say(code, **values))
        self.code, self.values = code, values


@contextmanager
def in_language_of(context: Context) -> Iterator[None]:
    try:
        yield
    except CalendarError as error:
        raise ToolError(say(error.code, context.language, **error.values)) from error
