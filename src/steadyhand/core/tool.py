"""A tool as the driver knows it. `steadyhand.tools` builds these from functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, Protocol

from typing_extensions import TypeVar

from steadyhand.catalogue import Language
from steadyhand.core.events import Effect
from steadyhand.jsondata import JsonObject

if TYPE_CHECKING:
    from steadyhand.core.active import Setup


Deps = TypeVar("Deps", default=Any, covariant=True)


@dataclass(slots=True, frozen=True)
class Context(Generic[Deps]):
    """Handed to a tool that has a parameter of this type. The model never sees it."""

    run_id: str
    key: str  # the idempotency key: the same for every attempt at one call
    now: datetime  # when the request was made, in the user's zone
    language: Language
    user: str | None = None
    session: str | None = None
    deps: Deps = field(default=None, repr=False)  # type: ignore[assignment]  # never stored


class InvalidArguments(Exception):
    """The call cannot run. The message tells the model what to correct."""


class Signature(Protocol):
    """Turns a model's JSON arguments into a Python call."""

    def normalize(self, arguments: JsonObject, context: Context) -> JsonObject:
        """Undo what models get wrong losslessly ("3" for 3); leave the rest to `bind`."""

    def bind(self, arguments: JsonObject, context: Context) -> dict[str, Any]:
        """Validate normalized arguments into keyword arguments; raises InvalidArguments."""


@dataclass(slots=True, frozen=True, eq=False, kw_only=True)
class Tool:
    name: str
    description: str
    parameters: JsonObject = field(repr=False)  # JSON Schema of an object
    effect: Effect
    function: Callable[..., Any] = field(repr=False)
    signature: Signature = field(repr=False)
    toolkit: str | None = None
    agent: "Setup | None" = field(default=None, repr=False)  # a sub-agent runs, not `function`
    # The options below are explained on `steadyhand.tool`.
    keywords: str = ""
    timeout: float | None = None
    idempotent: bool = False
    repeatable: bool = False
    local: bool = False
    cache: float | None = None
    requires: Mapping[str, Sequence[str]] = field(default_factory=dict)
    preview: Callable[..., Any] | None = field(default=None, repr=False)
    ask: Callable[..., Any] | None = field(default=None, repr=False)

    def with_defaults(self, arguments: JsonObject) -> JsonObject:
        """The arguments as they take effect, for comparing calls and judging them."""
        schemas = self.parameters.get("properties", {}).items()
        defaults = {k: s["default"] for k, s in schemas if isinstance(s, dict) and "default" in s}
        return defaults | arguments

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """A decorated function can still be called directly."""
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool":
        """On a method, bind the function and its callbacks to the instance."""
        if instance is None:
            return self

        def bound(function: Any) -> Any:
            # `tool` marks what takes `self`; a plain function kept on a class stays as it is.
            waits = hasattr(type(function), "bind_instance")
            return function.bind_instance(instance) if waits else function

        return replace(
            self, function=bound(self.function), preview=bound(self.preview), ask=bound(self.ask)
        )
