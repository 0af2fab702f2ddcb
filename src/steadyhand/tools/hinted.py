"""A tool whose schema comes from type hints, and whose arguments pydantic converts."""

import dataclasses
import sys
import typing
from inspect import Parameter
from typing import Annotated, Any, NotRequired, Required, get_args, get_origin, get_type_hints

import typing_extensions
from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from steadyhand.core.tool import Tool
from steadyhand.errors import DefinitionError
from steadyhand.jsondata import Json, JsonObject, dumps, loads
from steadyhand.tools.docstrings import read_docstring
from steadyhand.tools.faults import Fault, Path, add_new
from steadyhand.tools.functions import Function, is_context
from steadyhand.tools.schema import tidy
from steadyhand.tools.signature import SchemaSignature

# pydantic's type of error: the JSON Schema keyword, and where the error keeps its bound.
_BOUNDS = {
    "greater_than": ("exclusiveMinimum", "gt"),
    "greater_than_equal": ("minimum", "ge"),
    "less_than": ("exclusiveMaximum", "lt"),
    "less_than_equal": ("maximum", "le"),
    "multiple_of": ("multipleOf", "multiple_of"),
    "string_too_short": ("minLength", "min_length"),
    "string_too_long": ("maxLength", "max_length"),
    "string_pattern_mismatch": ("pattern", "pattern"),
    "too_short": ("minItems", "min_length"),
    "too_long": ("maxItems", "max_length"),
}
_STRUCTURAL = ("_type", "missing", "literal_error", "enum", "extra_forbidden", "none_required")
_typed_dict: Any = typing_extensions.TypedDict


def from_hints(function: Function) -> Tool:
    names = [parameter.name for parameter in function.parameters]
    description, described = read_docstring(function.docstring, {*names, *function.preset})
    fields, hidden = {}, []
    for parameter in function.parameters:
        name = parameter.name
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise DefinitionError("definitions.not_named", tool=function.name, parameter=name)
        if parameter.annotation is parameter.empty:
            raise DefinitionError("definitions.no_hint", tool=function.name, parameter=name)
        if is_context(hint := function.hint(parameter)):
            hidden.append(name)
        else:
            fields[name] = _field(parameter, hint, described.get(name))
    adapter, schema = _compile(function, fields)
    return Tool(
        name=function.name,
        description=description,
        parameters=schema,
        effect="write",
        function=function.call,
        signature=HintedSignature(schema, list(fields), hidden, adapter),
    )


class HintedSignature(SchemaSignature):
    def __init__(
        self, schema: JsonObject, names: list[str], hidden: list[str], adapter: TypeAdapter[Any]
    ) -> None:
        super().__init__(schema, names, hidden)
        # From JSON text: strict models take dates that way, and the tool gets its own copy.
        self._validate = adapter.validator.validate_json

    def _convert(self, arguments: JsonObject, faults: list[Fault]) -> dict[str, Any]:
        try:
            keywords: dict[str, Any] = self._validate(dumps(arguments))
        except ValidationError as error:
            add_new(faults, _faults(error, arguments, structure_known=bool(faults)))
        except Exception as error:  # a user's validator crashed, and pydantic says not where
            found = [f for item in arguments.items() for f in self._faults_alone(*item)]
            add_new(faults, found or [Fault((), "arguments.refused", arguments, None, repr(error))])
        else:
            return keywords
        return {}

    def _faults_alone(self, name: str, value: Json) -> list[Fault]:
        try:
            self._validate(dumps({name: value}))
        except ValidationError as error:
            return _faults(error, {name: value}, structure_known=True)
        except Exception as error:
            return [Fault((name,), "arguments.refused", value, detail=repr(error))]
        return []


def _faults(error: ValidationError, arguments: JsonObject, structure_known: bool) -> list[Fault]:
    errors = error.errors(include_url=False)
    # Structure is checked before; here such errors mostly come from a union's other options.
    telling = [details for details in errors if not details["type"].endswith(_STRUCTURAL)]
    faults: dict[Path, Fault] = {}
    for details in telling if telling or structure_known else errors:
        fault = _fault(details, arguments)
        faults.setdefault(fault.path, fault)
    return list(faults.values())


def _fault(details: ErrorDetails, value: Json) -> Fault:
    path: Path = ()
    for step in details["loc"]:  # which also holds the names of union options
        if isinstance(value, (dict, list)) and step in (
            value if isinstance(value, dict) else range(len(value))
        ):
            path, value = (*path, step), value[step]  # type: ignore[index]
    context = details.get("ctx", {})
    keyword, bound = _BOUNDS.get(details["type"], ("", ""))
    if bound in context:
        return Fault(path, f"arguments.{keyword}", value, detail=context[bound])
    own_words = details["type"] in ("value_error", "assertion_error") and context.get("error")
    return Fault(path, "arguments.refused", value, detail=own_words or details["msg"])


def _field(parameter: Parameter, hint: Any, description: str | None) -> Any:
    """The hint, with default and description. A description in the hint wins."""
    base, *metadata = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    description = next((text for text in metadata if isinstance(text, str)), description)
    if description:
        metadata.insert(0, Field(description=description))
    if isinstance(parameter.default, FieldInfo):
        metadata.append(parameter.default)
    elif parameter.default is not parameter.empty:
        metadata.append(Field(default=parameter.default))
    return Annotated[base, *metadata] if metadata else base


def _compile(function: Function, fields: dict[str, Any]) -> tuple[TypeAdapter[Any], JsonObject]:
    try:
        if sys.version_info < (3, 12):
            _adopt_typed_dicts(list(fields.values()), function.scope, set())
        # A TypedDict, since a model would reserve names such as `model_config` and `_x`.
        adapter: TypeAdapter[Any] = TypeAdapter(_typed_dict("Arguments", fields))
        if not adapter.pydantic_complete:
            adapter.rebuild(_types_namespace=function.scope)
        schema = loads(dumps(adapter.json_schema(schema_generator=_SchemaWriter)))
        return adapter, tidy(schema)
    except Exception as error:
        if len(fields) > 1:
            for name, field in fields.items():  # to name the parameter at fault
                _compile(function, {name: field})
        raise DefinitionError(
            "definitions.unresolved" if isinstance(error, NameError) else "definitions.not_json",
            tool=function.name,
            parameter=", ".join(fields),
            error=str(error).partition("\n")[0].partition(". Set `arbitrary")[0],
        ) from None


class _SchemaWriter(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value

    def encode_default(self, dft: Any) -> Any:
        encoded = super().encode_default(dft)
        if dft is not None and dumps(encoded) == b"null":  # infinity would read as null
            return super().encode_default(object())  # which leaves the default out
        return encoded

    def is_subclass_schema(self, schema: Any) -> Any:
        return self.handle_invalid_for_json_schema(schema, "a class")

    def model_schema(self, schema: Any) -> Any:
        written = super().model_schema(schema)
        if written.get("properties") == {}:
            written.setdefault("additionalProperties", False)
        return written


def _adopt_typed_dicts(hints: list[Any], scope: dict[str, Any], seen: set[type]) -> None:
    """Before 3.12 pydantic refuses typing.TypedDict: point each one to a twin it accepts."""
    for hint in hints:
        _adopt_typed_dicts(list(get_args(hint)), scope, seen)
        is_record = typing_extensions.is_typeddict(hint) or dataclasses.is_dataclass(hint)
        if not is_record or not isinstance(hint, type) or hint in seen:
            continue
        seen.add(hint)
        names = vars(sys.modules.get(hint.__module__, typing)) | scope | {hint.__name__: hint}
        members = get_type_hints(hint, localns=names | _nested_classes(hint), include_extras=True)
        if typing.is_typeddict(hint) and "__get_pydantic_core_schema__" not in vars(hint):
            _point_to_twin(hint, members)
        _adopt_typed_dicts(list(members.values()), scope, seen)


def _nested_classes(owner: type) -> dict[str, type]:
    return {name: value for name, value in vars(owner).items() if isinstance(value, type)}


def _point_to_twin(original: Any, members: dict[str, Any]) -> None:
    for name, member in members.items():
        if name in original.__optional_keys__ and get_origin(member) not in (Required, NotRequired):
            members[name] = NotRequired[member]
    twin = _typed_dict(original.__name__, members)
    twin.__doc__ = original.__doc__
    original.__get_pydantic_core_schema__ = lambda _, handler: handler.generate_schema(twin)
