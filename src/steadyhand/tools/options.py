"""Checks the options of `tool` and puts them in the form the driver expects."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from steadyhand.core.events import Effect
from steadyhand.core.tool import Tool
from steadyhand.errors import DefinitionError
from steadyhand.tools.functions import INSTANCE_NAMES, Method


class Options(TypedDict, total=False):
    effect: Effect
    name: str
    description: str
    keywords: str
    timeout: float | None
    idempotent: bool
    repeatable: bool
    local: bool
    cache: float | None
    requires: str | Tool | Sequence[str | Tool] | Mapping[Any, str | Sequence[str] | None]
    preview: Callable[..., Any] | None
    ask: Callable[..., Any] | None


_ONLY_FOR = {
    "idempotent": "write",
    "repeatable": "write",
    "ask": "write",
    "local": "read",
    "cache": "read",
}


def with_options(tool: Tool, options: Mapping[str, Any]) -> Tool:
    """A copy of the tool with these options."""
    tool = replace(tool, name=options.get("name", tool.name))
    tool = replace(tool, **{key: _checked(tool, key, value) for key, value in options.items()})
    for option, effect in _ONLY_FOR.items():
        if getattr(tool, option) and tool.effect != effect:
            raise DefinitionError(
                "definitions.wrong_effect", tool=tool.name, option=option, effect=effect
            )
    return tool


def _checked(tool: Tool, option: str, value: Any) -> Any:
    match option:
        case "effect":
            valid, key = value in ("read", "write"), "definitions.effect"
        case "name" | "description" | "keywords":
            valid, key = isinstance(value, str), "definitions.text"
        case "idempotent" | "repeatable" | "local":
            valid, key = isinstance(value, bool), "definitions.flag"
        case "timeout" | "cache":
            is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
            valid = value is None or (is_number and 0 < value < math.inf)
            key = "definitions.seconds"
        case "preview" | "ask":
            return None if value is None else _callback(tool, option, value)
        case "requires":
            return _requirements(tool, value)
        case _:
            known = ", ".join(["definition", *Options.__annotations__])
            raise DefinitionError("definitions.option", tool=tool.name, option=option, known=known)
    if not valid:
        raise DefinitionError(key, tool=tool.name, option=option, got=repr(value))
    return value


def _requirements(tool: Tool, given: Any) -> dict[str, list[str]]:
    def listed(value: Any) -> list[Any]:
        return list(value) if isinstance(value, (list, tuple, set, frozenset)) else [value]

    pairs = given.items() if isinstance(given, Mapping) else [(it, None) for it in listed(given)]
    requirements = {}
    for read, equal in pairs:
        name = read.name if isinstance(read, Tool) else getattr(read, "__name__", read)
        is_write = isinstance(read, Tool) and read.effect != "read"
        if not isinstance(name, str) or name in ("", tool.name) or is_write:
            raise DefinitionError("definitions.requires", tool=tool.name, got=repr(name))
        requirements[name] = arguments = ["*"] if equal is None else listed(equal)
        if arguments == ["*"]:
            continue
        for owner in (tool, read) if isinstance(read, Tool) else (tool,):
            for argument in arguments:
                if argument not in list(owner.parameters.get("properties", ())):
                    raise DefinitionError(
                        "definitions.requires_argument",
                        tool=tool.name,
                        owner=owner.name,
                        parameter=argument,
                    )
    return requirements


def _callback(tool: Tool, option: str, callback: Any) -> Callable[..., Any]:
    """Wrap a callback so that it can be called with all of the tool's keyword arguments."""
    try:
        parameters = list(inspect.signature(callback).parameters.values())
    except (TypeError, ValueError):
        raise DefinitionError(
            "definitions.callback", tool=tool.name, option=option, got=repr(callback)
        ) from None
    offered = getattr(tool.signature, "keywords", list(tool.parameters.get("properties", ())))
    first = parameters[0].name if parameters else ""
    on_method = isinstance(tool.function, Method) or inspect.ismethod(tool.function)
    takes_self = on_method and first in INSTANCE_NAMES and first not in offered
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
    named = [p for p in parameters[takes_self:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    for p in named:
        if p.default is p.empty and (p.name not in offered or p.kind is p.POSITIONAL_ONLY):
            raise DefinitionError(
                "definitions.callback_parameter",
                tool=tool.name,
                option=option,
                parameter=p.name,
                known=", ".join(offered) or "-",
            )
    names = {p.name for p in named}
    absent = {p.name: None for p in named if p.default is p.empty}  # optional, and left out

    def call(*instance: object, **arguments: Any) -> Any:
        chosen = {key: value for key, value in arguments.items() if takes_all or key in names}
        return callback(*instance, **(absent | chosen))

    async def call_async(*instance: object, **arguments: Any) -> Any:
        return await call(*instance, **arguments)

    wrapper = call_async if inspect.iscoroutinefunction(callback) else call
    if not takes_self:
        return wrapper
    if inspect.ismethod(tool.function):
        return Method(wrapper).bind_instance(tool.function.__self__)
    return Method(wrapper)
