"""What the library raises. Each message names the cause and the next step."""

from typing import Any

from steadyhand.catalogue import say


class SteadyhandError(Exception):
    """Base of our errors. `code` is the catalogue key: the same in every language."""

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(say(code, **values))
        self.code = code
        self.values = values
        self.run_id: str | None = None  # set when the error interrupts a run that can be resumed

    def __str__(self) -> str:
        message = super().__str__()
        return say("run.resumable", error=message, id=self.run_id) if self.run_id else message

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call __init__ with the message where the code belongs.
        return Exception.__new__, (type(self), *self.args), self.__dict__


class UsageError(SteadyhandError, ValueError):
    """The caller passed something that cannot work."""


class DefinitionError(SteadyhandError, TypeError):
    """A tool is defined in a way that no model could call."""


class ModelError(SteadyhandError):
    """The provider failed in a way that retries could not mend."""


class StoreError(SteadyhandError):
    """The store cannot be read or written."""


class ToolError(Exception):
    """Raise it in a tool to tell the model what went wrong. No traceback is logged."""


class OutcomeUnknown(Exception):
    """Raise it in a write that cannot tell whether it took effect. A person then settles it."""


def missing_extra(extra: str, error: ImportError) -> UsageError:
    """The error for a feature whose packages are not installed."""
    return UsageError("run.missing_extra", extra=extra, package=error.name)
