"""Failures that are worded where the reader's language is known."""

from collections.abc import Iterator
from contextlib import contextmanager

from steadyhand import ToolError, UsageError
from steadyhand.catalogue import Language, say


class CodedError(ToolError):
    """A ToolError that keeps its catalogue key, as a UsageError does."""

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(say(code, **values))
        self.code, self.values = code, values


@contextmanager
def worded_in(language: Language) -> Iterator[None]:
    """Tell the model of a failure in the conversation's language, which may not be the system's."""
    try:
        yield
    except (CodedError, UsageError) as error:
        raise ToolError(say(error.code, language, **error.values)) from error
