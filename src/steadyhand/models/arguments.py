"""Reading a call's name and arguments. Wrapping is removed; nothing is ever completed."""

import ast
import re
from collections.abc import Sequence

from steadyhand.catalogue import Language, say
from steadyhand.core.events import ToolCall
from steadyhand.core.tool import Tool
from steadyhand.jsondata import MAX_DEPTH, Json, JsonObject, dumps, loads, too_deep
from steadyhand.models.draft import RawCall

_LONGEST_LITERAL = 200_000  # Python's parser needs far more memory than the text it reads
_STRING = r""""(?:[^"\\]++|\\.)*+"?"""
_TRAILING_COMMA = re.compile(rf"({_STRING})|(?<![\[{{,\s])\s*+,(?=\s*+[\]}}])", re.S)
_RAW_CONTROL = {code: f"\\u{code:04x}" for code in range(32)}
_BRACKET = re.compile(rf"""{_STRING}|'(?:[^'\\]++|\\.)*+'?|[\[\]{{}}]""", re.S)
_GAP = re.compile(r"[\s,;]*")
_FENCE = re.compile(r"```[A-Za-z]*+(.*)```", re.S)
_AROUND_NAME = re.compile(r"^(functions?|tools?|default_api)[.:/]|:\d+$")
_CONSTANTS = {"true": True, "false": False, "null": None}
_UNKNOWN_ESCAPE = re.compile(r"""\\[\\'"nrtu]|(\\)""")


def read_calls(
    raw_calls: list[RawCall], tools: Sequence[Tool], cut: bool, language: Language
) -> list[ToolCall]:
    calls = []
    for raw in raw_calls:
        name = plain_name(raw.name, tools)
        try:
            if raw.arguments is None or (cut and not str(raw.arguments).strip()):
                raise EOFError
            first, *others = read_arguments(raw.arguments)
        except (ValueError, EOFError, RecursionError) as error:
            if isinstance(error, RecursionError):
                fault = say("models.arguments_deep", language, limit=MAX_DEPTH)
            elif cut or isinstance(error, EOFError):
                fault = say("models.arguments_cut", language)
            else:
                fault = say("models.arguments_unreadable", language)
            calls.append(ToolCall(raw.id, name, {}, fault, raw.private))
        else:
            doubt = say("models.call_in_doubt", language) if raw.in_doubt else None
            calls.append(ToolCall(raw.id, name, first, doubt, raw.private))
            calls += [ToolCall("", name, other, doubt) for other in others]
    return calls


def plain_name(name: str, tools: Sequence[Tool]) -> str:
    if name.isidentifier() or any(name == tool.name for tool in tools):
        return name
    return _AROUND_NAME.sub("", name.partition("<|")[0].strip())  # gpt-oss leaks its channel


def read_arguments(value: Json) -> list[JsonObject]:
    """One object for each call. Raises ValueError, or EOFError or RecursionError if it fits."""
    for _ in range(4):  # layers of encoding
        if not isinstance(value, str):
            break
        try:
            is_shallow, value = len(value) <= 2 * MAX_DEPTH, loads(value)
            if is_shallow and isinstance(value, dict):
                return [value]
        except ValueError:
            text = value.strip()
            if fenced := _FENCE.fullmatch(text):
                value = fenced[1]
            elif not text or text == "None":
                value = None
            else:
                return _objects(_joined_values(text))
    return [{}] if value is None or value == [] else _objects([value])


def value_end(text: str, start: int) -> int:
    """Where the object or list that opens at `start` ends."""
    if not text.startswith(("{", "["), start):
        raise EOFError if start >= len(text) else ValueError
    depth = 0
    for token in _BRACKET.finditer(text, start):
        if token[0] in "{[":
            depth += 1
            if depth > MAX_DEPTH + 2:  # markup wraps the arguments in a list and an object
                raise RecursionError
        elif token[0] in "}]":
            depth -= 1
            if not depth:
                return token.end()
    raise EOFError


def read_value(text: str) -> Json:
    """JSON, also with trailing commas or real line breaks in strings, or a Python literal."""
    try:
        return loads(_TRAILING_COMMA.sub(lambda m: (m[1] or "").translate(_RAW_CONTROL), text))
    except ValueError:
        return literal(parse_python(text))


def parse_python(text: str) -> ast.expr:
    # In 'C:\data\archive', Python would keep one backslash and turn the other into a bell.
    if len(text) > _LONGEST_LITERAL or any(_UNKNOWN_ESCAPE.findall(text)):
        raise ValueError
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, MemoryError):
        raise ValueError from None


def literal(node: ast.expr | None) -> Json:
    """Like ast.literal_eval, but only what JSON can hold."""
    match node:
        case ast.Constant(str() as text):
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        case ast.Constant(None | int() | float() as value) if value != float("inf"):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return -literal(number)
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.List(items) | ast.Tuple(items):
            return [literal(item) for item in items]
        case ast.Dict(keys, values):
            names = [literal(key) for key in keys]
            if all(isinstance(name, str) for name in names):
                return dict(zip(names, map(literal, values), strict=True))
    raise ValueError


def _joined_values(text: str) -> list[Json]:
    values, at = [], 0
    while at < len(text):
        end = value_end(text, at)
        values.append(read_value(text[at:end]))
        at = skip(_GAP, text, end)
    # Some gateways open every call with "{}", and some send the arguments twice.
    return list({dumps(value): value for value in values if value != {}}.values()) or [{}]


def skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _objects(values: list[Json]) -> list[JsonObject]:
    if not all(isinstance(value, dict) for value in values):
        raise ValueError
    if any(map(too_deep, values)):
        raise RecursionError
    return values
