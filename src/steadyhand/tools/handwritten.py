"""A tool from an OpenAI-style JSON definition and a function."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cache, partial
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators
from pydantic_core import SchemaError as PatternError
from pydantic_core import SchemaValidator, core_schema

from steadyhand.core.tool import Tool
from steadyhand.errors import DefinitionError
from steadyhand.jsondata import Json, JsonObject, dumps, loads
from steadyhand.tools.docstrings import read_docstring
from steadyhand.tools.faults import BOUNDS, Fault, add_new
from steadyhand.tools.functions import Function, is_context
from steadyhand.tools.schema import BadReference, tidy, walk
from steadyhand.tools.shape import FORMATS, has_format
from steadyhand.tools.signature import SchemaSignature

_KEYS = {"type", "name", "description", "parameters", "strict"}
# A schema of only these keywords is fully checked by its Shape, so jsonschema need not run.
_STRUCTURE = {"type", "properties", "required", "additionalProperties", "items", "enum"}
_STRUCTURE |= {"format", "description", "default"}


def from_definition(function: Function, definition: Json) -> Tool:
    body = definition.get("function", definition) if isinstance(definition, dict) else None
    if not isinstance(body, dict) or not isinstance(body.get("description", ""), str):
        raise DefinitionError("definitions.layout", tool=function.name)
    name = body.get("name", function.name)
    for key in body:
        if key not in _KEYS:
            raise DefinitionError("definitions.stray_key", tool=name, key=key)
    schema = _checked_schema(name, body.get("parameters") or {})
    return Tool(
        name=name,
        description=body.get("description") or read_docstring(function.docstring, ())[0],
        parameters=schema,
        effect="write",
        function=function.call,
        signature=HandwrittenSignature(schema, *_match(name, function, schema)),
    )


class HandwrittenSignature(SchemaSignature):
    def __init__(self, schema: JsonObject, hidden: list[str], defaults: dict[str, Any]) -> None:
        super().__init__(schema, schema["properties"], hidden)
        promised = {  # the model was told the schema's defaults, so those win
            name: part["default"]
            for name, part in schema["properties"].items()
            if isinstance(part, dict) and "default" in part
        }
        self._fallbacks = defaults | promised
        self._validator = None
        if any(part is False or part.keys() - _STRUCTURE for part in _parts(schema)):
            formats = FormatChecker(())
            for name in FORMATS:
                formats.checks(name)(partial(has_format, name=name))
            self._validator = _Validator(schema, format_checker=formats)

    def _convert(self, arguments: JsonObject, faults: list[Fault]) -> dict[str, Any]:
        try:
            if self._validator:
                add_new(faults, [_fault(e) for e in self._validator.iter_errors(arguments)])
            keywords: dict[str, Any] = loads(dumps(arguments))
        except (ValueError, ArithmeticError) as error:  # such as a number too large to divide
            add_new(faults, [Fault((), "arguments.refused", arguments, detail=error)])
            return {}
        for name, default in self._fallbacks.items():
            if name not in keywords:
                is_mutable = isinstance(default, (list, dict, set))
                keywords[name] = deepcopy(default) if is_mutable else default
        return keywords


def _checked_schema(name: str, written: Json) -> JsonObject:
    try:
        Draft202012Validator.check_schema(written, format_checker=FormatChecker(()))
        if not isinstance(written, dict) or written.get("type", "object") != "object":
            raise DefinitionError("definitions.layout", tool=name)
        schema = tidy(loads(dumps(written)))
        for part in filter(None, _parts(schema)):
            _matcher(part.get("pattern", ""))
            for pattern in part.get("patternProperties", ()):
                re.compile(pattern)
            for required in part.get("required", ()):
                if part.get("additionalProperties") is False and not (
                    required in part.get("properties", ()) or "patternProperties" in part
                ):
                    raise DefinitionError("definitions.required", tool=name, parameter=required)
    except SchemaError as error:
        where = "/".join(map(str, ["parameters", *error.absolute_path]))
        problem = f"{where}: {(error.context[0] if error.context else error).message}"
        raise DefinitionError("definitions.schema", tool=name, error=problem) from None
    except BadReference as error:
        raise DefinitionError("definitions.reference", tool=name, reference=error) from None
    except re.error as error:
        problem = f"{error.pattern!r}: {error}"
        raise DefinitionError("definitions.schema", tool=name, error=problem) from None
    except (ValueError, RecursionError) as error:  # not JSON
        raise DefinitionError("definitions.schema", tool=name, error=error) from None
    return schema


def _parts(schema: JsonObject) -> Iterator[Any]:
    """Every schema within, and False for each property or item that may not appear."""
    for root in (schema, *schema.get("$defs", {}).values()):
        for part in walk(root):
            yield part
            if False in (part.get("items"), *part.get("properties", {}).values()):
                yield False


def _match(name: str, function: Function, schema: JsonObject) -> tuple[list[str], dict[str, Any]]:
    """Check that every valid call fits the function. Its Context parameters and defaults."""
    properties = schema["properties"]
    hidden, defaults, named = [], {}, set()
    for p in function.parameters:
        if p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
            continue
        if p.kind is p.POSITIONAL_ONLY:
            raise DefinitionError("definitions.not_named", tool=name, parameter=p.name)
        with suppress(DefinitionError):  # hints are optional here, so they need not resolve
            if is_context(function.hint(p)):
                hidden.append(p.name)
                continue
        named.add(p.name)
        part = properties.get(p.name)
        has_default = isinstance(part, dict) and "default" in part
        if p.default is not p.empty:
            defaults[p.name] = p.default
        elif p.name not in schema.get("required", ()) and not has_default:
            raise DefinitionError("definitions.unfilled", tool=name, parameter=p.name)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in function.parameters)
    for key in properties:
        if key not in named and (not takes_any or key in hidden or key in function.preset):
            raise DefinitionError("definitions.untaken", tool=name, parameter=key)
    is_open = schema.get("additionalProperties") or "patternProperties" in schema
    if (is_open or schema.get("additionalProperties") == {}) and (
        not takes_any or function.preset or named - properties.keys()
    ):
        raise DefinitionError("definitions.open", tool=name)
    return hidden, {key: value for key, value in defaults.items() if key in properties}


def _fault(error: ValidationError) -> Fault:
    telling = [inner for inner in error.context or () if inner.validator != "type"]
    if len(telling) == 1:  # a union in which one option has the right type
        return _fault(telling[0])
    path = tuple(error.absolute_path)
    if error.validator in BOUNDS:
        key = f"arguments.{error.validator}"
        return Fault(path, key, error.instance, detail=error.validator_value)
    return Fault(path, "arguments.refused", error.instance, detail=error.message)


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    r"""Rust's engine knows \p{L} and takes linear time; only Python's knows look-arounds."""
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
    except PatternError:
        return re.compile(pattern).search


def _pattern(_: Any, pattern: str, value: Json, __: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matcher(pattern)(value):
        yield ValidationError(pattern)


_Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
