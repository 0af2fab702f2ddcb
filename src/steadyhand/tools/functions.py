"""What a Python callable is named, says and takes, under any partials and decorators."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from inspect import Parameter
from types import MethodType, SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from steadyhand.core.tool import Context
from steadyhand.errors import DefinitionError

INSTANCE_NAMES = ("self", "cls")


class Method:
    """A function from a class body, until `Tool.__get__` gives it an instance."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def bind_instance(self, instance: object) -> Callable[..., Any]:
        return MethodType(self.function, instance)


class Function:
    """A callable, and the parameters that a call must or may fill."""

    def __init__(self, target: Callable[..., Any]) -> None:
        try:
            parameters = list(inspect.signature(target).parameters.values())
        except (TypeError, ValueError):
            raise DefinitionError("definitions.not_function", got=repr(target)[:80]) from None
        inner, preset = _unwrap(target)
        body = inner if inspect.isroutine(inner) else type(inner).__call__
        self.name: str = (
            getattr(target, "__name__", None)
            or getattr(inner, "__name__", None)
            or type(inner).__name__
        )
        self.docstring = (inspect.isfunction(body) and inspect.getdoc(body)) or inner.__doc__ or ""
        if inspect.isasyncgenfunction(body) and not inspect.iscoroutinefunction(target):
            raise DefinitionError("definitions.generator", tool=self.name)

        self._globals = getattr(inspect.unwrap(body), "__globals__", {})
        self.scope = _defining_scope(body)
        self.call = target
        if parameters and parameters[0].name in INSTANCE_NAMES and self._is_member(body):
            if "__qualname__" not in self.scope:  # which only a running class body has
                raise DefinitionError("definitions.unbound", tool=self.name)
            self.call = Method(target)
            del parameters[0]
        # What a partial has fixed, such as a key or a user id, is not the model's to change.
        self.preset = preset
        self.parameters = [p for p in parameters if p.name not in preset]

    def hint(self, parameter: Parameter) -> Any:
        """One parameter's type. The others, and the return type, need not resolve."""
        holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
        try:
            return get_type_hints(holder, self._globals, self.scope, include_extras=True)["it"]
        except Exception as error:  # an annotation is any expression
            raise DefinitionError(
                "definitions.unresolved", tool=self.name, parameter=parameter.name, error=error
            ) from None

    @staticmethod
    def _is_member(body: Any) -> bool:
        owner = getattr(body, "__qualname__", "").rpartition(".")[0]
        return bool(owner) and not owner.endswith("<locals>")


def is_context(hint: Any) -> bool:
    if get_origin(hint) in (Union, UnionType, Annotated):
        return any(is_context(argument) for argument in get_args(hint))
    return Context in (hint, get_origin(hint))


def _unwrap(target: Any) -> tuple[Any, set[str]]:
    """The innermost callable, and the keywords that partials have fixed on the way."""
    preset: set[str] = set()
    while True:
        if isinstance(target, partial):
            preset.update(target.keywords)
            target = target.func
        elif inspect.ismethod(target):
            target = target.__func__
        elif hasattr(target, "__wrapped__"):
            target = target.__wrapped__
        else:
            return target, preset


def _defining_scope(function: Any) -> dict[str, Any]:
    """The local names around a function's `def`, which postponed annotations may use."""
    code = getattr(function, "__code__", function)
    scope: dict[str, Any] = {}
    frame = sys._getframe().f_back
    while frame:
        if frame.f_code.co_name != "<module>" and any(c is code for c in frame.f_code.co_consts):
            scope = {**frame.f_locals, **scope}
            code = frame.f_code
        frame = frame.f_back
    return scope | {p.__name__: p for p in getattr(function, "__type_params__", ())}
