"""The `tool` decorator."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Unpack, overload

from steadyhand.core.tool import Tool
from steadyhand.errors import DefinitionError
from steadyhand.jsondata import JsonObject
from steadyhand.tools.functions import Function, Method
from steadyhand.tools.options import Options, with_options

_NAME = re.compile("[A-Za-z0-9_-]{1,64}")


@overload
def tool(
    function: Callable[..., Any],
    /,
    *,
    definition: JsonObject | None = None,
    **options: Unpack[Options],
) -> Tool: ...
@overload
def tool(
    *, definition: JsonObject | None = None, **options: Unpack[Options]
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Any = ..., /, *, definition: JsonObject | None = None, **options: Unpack[Options]
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a tool from a function or method, or a copy of a tool with other options.

    The parameters come from the type hints and the descriptions from the docstring.
    A parameter of type `Context` is hidden from the model and filled in for each call.

    Args:
        function: Sync or async. Leave it out to get a decorator.
        definition: An OpenAI-style JSON definition to use in place of hints and docstring.
        effect: "read" runs at once. "write", the default, waits for approval.
        name: What the model calls the tool; by default the function's name.
        description: What the model is told about it; by default the docstring's prose.
        timeout: Seconds that one call may take; by default `Limits.call_seconds`.
        idempotent: This write may be retried, with the same `Context.key`, after a crash
            or a time-out.
        repeatable: The model may repeat this write with the same arguments in one run.
        local: This read stays on this machine, so it receives real values in place of
            privacy placeholders.
        cache: Seconds for which this read's result may be reused.
        requires: Reads whose results the model must have seen first: a name or tool, a list
            of them, or a mapping from each to the arguments that must be equal in both
            calls. By default that is every parameter the two tools share.
        preview: Returns a readable line about a call. Sync or async; it receives those of
            the tool's arguments that it names, and on a method also `self`.
        ask: Called like `preview`; returns whether this write needs approval.

    Raises:
        DefinitionError: No model could call this tool. The message says how to mend it.
    """
    if function is ...:
        return lambda decorated: tool(decorated, definition=definition, **options)
    if not isinstance(function, Tool):
        made = _from_function(function, definition)
    elif definition is not None:
        rebuilt = _from_function(function.function, definition)
        fields = ("name", "description", "parameters", "signature")
        made = replace(function, **{field: getattr(rebuilt, field) for field in fields})
    elif isinstance(function.function, Method):
        raise DefinitionError("definitions.unbound", tool=function.name)
    else:
        made = function
    if options:
        made = with_options(made, options)
    if not isinstance(made.name, str) or not _NAME.fullmatch(made.name):
        raise DefinitionError("definitions.name", tool=made.name)
    return made


def _from_function(target: Callable[..., Any], definition: JsonObject | None) -> Tool:
    function = Function(target)
    # Imported here: pydantic's schema builder and jsonschema each take long to load.
    if definition is not None:
        from steadyhand.tools.handwritten import from_definition

        return from_definition(function, definition)
    from steadyhand.tools.hinted import from_hints

    return from_hints(function)
