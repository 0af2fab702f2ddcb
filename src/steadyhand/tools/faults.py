"""Finds what is wrong with a call's arguments and words it for the model."""

from typing import NamedTuple

from steadyhand.catalogue import Language, say
from steadyhand.core.tool import Context, InvalidArguments
from steadyhand.jsondata import Json, JsonObject, dumps, well_formed
from steadyhand.tools.shape import Shape
from steadyhand.tools.spoken import ambiguity

Path = tuple[str | int, ...]

# The JSON Schema keywords that have a sentence of their own in the catalogue.
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"}
BOUNDS |= {"minLength", "maxLength", "minItems", "maxItems"}

_MAX_FAULTS = 8
_MAX_CHOICES = 30


class Fault(NamedTuple):
    path: Path
    key: str  # in the catalogue
    sent: Json = None
    shape: Shape | None = None  # what was expected; for an unknown name, the object around it
    detail: Json = ""


def find_faults(shape: Shape, value: Json, path: Path, faults: list[Fault]) -> None:
    """Add the wrong types, choices and formats, and the missing and unknown names."""
    if not shape.admits(value):
        faults.append(Fault(path, "arguments.wrong", value, shape))
        return
    kind = type(value)
    if kind is not dict and kind is not list:
        return
    if shape.options:
        attempts: list[list[Fault]] = []
        for option in shape.candidates(value):
            attempts.append([])
            find_faults(option, value, path, attempts[-1])
            if not attempts[-1]:
                break
        faults += min(attempts, key=lambda attempt: len(attempt))
    if kind is list:
        for index, item in enumerate(value):
            find_faults(shape.item(index), item, (*path, index), faults)
        return
    for name, item in value.items():
        part = shape.properties.get(name)
        if part is None and shape.closed:
            faults.append(Fault((*path, name), "arguments.unknown", item, shape))
        else:
            find_faults(part or shape.others, item, (*path, name), faults)
    for name in shape.required:
        if name not in value:
            part = shape.properties.get(name, shape.others)
            faults.append(Fault((*path, name), "arguments.missing", shape=part))


def add_new(faults: list[Fault], found: list[Fault]) -> None:
    """Add a validator's faults, except where one is already known at, above or below."""
    exact = {fault.path for fault in faults}
    above = {path[:end] for path in exact for end in range(len(path))}
    for fault in found:
        path = fault.path
        if path not in above and not any(path[:end] in exact for end in range(len(path) + 1)):
            faults.append(fault)


def report(faults: list[Fault], context: Context) -> InvalidArguments:
    language = context.language
    lines = list(dict.fromkeys(_sentence(fault, context) for fault in faults[:_MAX_FAULTS]))
    if len(faults) > _MAX_FAULTS:
        lines.append(say("arguments.more", language, count=len(faults) - _MAX_FAULTS))
    return InvalidArguments(well_formed("\n".join(lines)))


def _sentence(fault: Fault, context: Context) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault.path)
    key, detail, language = fault.key, fault.detail, context.language
    if fault.shape and key == "arguments.unknown":
        key, detail = _alternative(str(fault.path[-1]), fault.shape.properties)
    elif fault.shape:
        detail = _expected(fault.shape, language)
        if isinstance(fault.sent, str) and (
            why := ambiguity(fault.shape, fault.sent, context.now, language)
        ):
            key, detail = "arguments.ambiguous", why
    try:
        sent = dumps(fault.sent).decode() if type(fault.sent) is not float else str(fault.sent)
    except ValueError:
        sent = "…"
    where = _clip(path.removeprefix("."), 100) or say("arguments.all", language)
    return say(key, language, path=where, sent=_clip(sent, 60), detail=_clip(str(detail), 600))


def _alternative(name: str, properties: JsonObject) -> tuple[str, str]:
    from difflib import get_close_matches

    names = {known.casefold(): known for known in properties}
    if nearest := get_close_matches(name[:100].casefold(), names, n=1):
        return "arguments.misspelled", names[nearest[0]]
    return "arguments.unknown" if names else "arguments.unwanted", ", ".join(properties)


def _expected(shape: Shape, language: Language) -> str:
    if shape.choices is not None:
        shown = [dumps(choice).decode() for choice in shape.choices[:_MAX_CHOICES]]
        listed = ", ".join(shown) + (", …" if len(shape.choices) > _MAX_CHOICES else "")
        return listed if len(shown) == 1 else say("arguments.one_of", language, choices=listed)
    if shape.options:
        kinds = [_expected(option, language) for option in shape.options]
    elif "type" not in shape.schema:
        kinds = [say(f"arguments.{shape.format or 'any'}", language)]
    else:
        names = [(shape.format or name) if name == "string" else name for name in shape.type_names]
        kinds = [say(f"arguments.{name}", language) for name in names]
    return say("arguments.or", language).join(dict.fromkeys(kinds))


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
