"""Finding what makes models miscall tools."""

import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from steadyhand import words
from steadyhand.catalogue import say
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject
from steadyhand.tools import lint_words as known
from steadyhand.tools.define import tool as as_tool
from steadyhand.tools.schema import walk
from steadyhand.tools.toolkit import Toolkit

MOST_TOOLS = 10  # what a request shows by default

_ALIKE = 0.75  # the share of their words that two descriptions have in common
_SNAKE_CASE = re.compile("[a-z][a-z0-9]*(?:_[a-z0-9]+)*_?")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_CONSTRAINTS = frozenset({"enum", "const", "format", "pattern"})
_BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength"})
_BOILERPLATE = frozenset(words.terms("use user ask want tool function call 使用 调用 用户 工具"))

# A rule's name, the parameter that it is about if any, and the blanks of its sentences.
_Fault = tuple[str, str | None, dict[str, object]]


@dataclass(slots=True, frozen=True)
class Finding:
    rule: str
    tool: str
    parameter: str | None  # with dots, if it lies within another
    problem: str
    fix: str
    file: str | None
    line: int | None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}: " if self.file else ""
        subject = f"{self.tool}({self.parameter})" if self.parameter else self.tool
        return f"{place}{subject}: {self.problem} [{self.rule}]\n    {self.fix}"


def lint(tools: Iterable[Callable[..., Any] | Toolkit]) -> list[Finding]:
    """What would make a model miscall these tools, each with how to mend it."""
    listed = [t for each in tools for t in (each if isinstance(each, Toolkit) else [as_tool(each)])]
    faults = {tool: [*_name(tool), *_description(tool), *_parameters(tool)] for tool in listed}
    for tool, fault in (*_duplicates(listed), *_crowds(listed)):
        faults[tool].append(fault)
    return [_finding(tool, *fault) for tool, found in faults.items() for fault in found]


def _name(tool: Tool) -> Iterator[_Fault]:
    parts = _parts(tool.name) or [tool.name]
    if not _SNAKE_CASE.fullmatch(tool.name):
        yield "snake_case", None, {"better": "_".join(parts)}
    verb = _verb_of(parts, tool.description)
    if verb != 0:
        opening = parts[verb] if verb else "get" if tool.effect == "read" else "update"
        rest = [part for place, part in enumerate(parts) if place != verb]
        yield "verb_first", None, {"better": "_".join([opening, *rest])}
    joined = [parts[n + 1] for n, part in enumerate(parts[:-1]) if part in ("and", "or", "then")]
    verbs = [] if verb is None else [parts[verb], *(v for v in joined if v not in known.NOUNS_TOO)]
    for each in verbs if tool.effect == "read" else ():
        computes = each in known.ON_VALUES and known.COMPUTES.search(tool.description)
        if each in known.WRITES and not computes:
            yield "write_as_read", None, {"verb": each}
            return


def _verb_of(parts: list[str], description: str) -> int | None:
    """Where a name has its verb."""
    first, last = parts[0], parts[-1]
    later = [n for n, part in enumerate(parts) if n and part in known.VERBS - known.NOUNS_TOO]
    # No list has every verb: a word that opens the description and takes an object is one too.
    acts = re.match(rf"(?i){re.escape(first)}e?s? (?:an?|the|one|all|every|some)\b", description)
    thing_first = first in known.NOUNS_TOO and (later or last in known.NOUN_ENDINGS)
    stems = {first, *(first.removeprefix(prefix) for prefix in ("un", "re", "de", "dis", "pre"))}
    is_verb = stems & known.VERBS or re.search("...(?:[iy]ze|[^ic]ise|yse|ify)$", first)
    return 0 if acts or (is_verb and not thing_first) else next(iter(later), None)


def _description(tool: Tool) -> Iterator[_Fault]:
    text = tool.description.strip()
    if not text:
        yield "no_description", None, {}
        return
    sentences = [each for each in re.split(r"[.;!?]\s|[。；！？]", text) if each.strip()]
    only_when = all(re.match(r"(?i)\s*(?:use|call)\b.{0,12}\bwhen\b", each) for each in sentences)
    says_when, subject = known.SAYS_WHEN.search(text), _subject(text)
    if only_when or len(subject) < 2 or (not says_when and subject <= _subject(tool.name)):
        yield "what", None, {}
    if not says_when:
        yield "when", None, {}
    if unnamed := [name for name in tool.requires if name not in text]:
        yield "prerequisite", None, {"others": ", ".join(unnamed)}
    schemas = list(walk(tool.parameters))
    bounded = any(key in schema for schema in schemas for key in _CONSTRAINTS | _BOUNDS)
    told = " ".join([text, *(str(schema.get("description", "")) for schema in schemas)])
    if tool.effect == "write" and not bounded and not known.STATES_RULE.search(told):
        yield "rules", None, {}


def _parameters(tool: Tool) -> Iterator[_Fault]:
    for path, name, schema, explained in _properties(tool.parameters):
        parts, text = _parts(name), str(schema.get("description") or "").strip()
        if not _SNAKE_CASE.fullmatch(name):
            yield "snake_case", path, {"better": "_".join(parts) or "lower_case_words"}
        if not explained and text.lower().rstrip(".。") in ("", name.lower(), " ".join(parts)):
            yield "undescribed", path, {"name": name}
        if not any(map(_is_free_text, _forms(schema))):
            continue
        ending = parts[-1] if parts else ""
        dated = ending in known.DATE_NAMES or parts[:2] in (["date", "of"], ["date", "from"])
        if dated or parts == ["date", "to"] or known.IS_DATE.search(text):
            yield "date", path, {}
        elif ending in known.FREE_NAMES or known.GIVES_EXAMPLES.search(text):
            continue
        elif ending in known.CHOICE_NAMES or known.LISTS_CHOICES.search(text):
            yield "enum", path, {}


def _properties(
    schema: JsonObject, prefix: str = "", explained: bool = False
) -> Iterator[tuple[str, str, JsonObject, bool]]:
    """Each parameter and field: its path, name and schema, and whether its parent is described."""
    for form in (*_forms(schema), *schema.get("$defs", {}).values()):
        for name, inner in form.get("properties", {}).items() if isinstance(form, dict) else ():
            inner = inner if isinstance(inner, dict) else {}
            yield prefix + name, name, inner, explained
            yield from _properties(inner, f"{prefix}{name}.", explained or "description" in inner)


def _forms(schema: Json) -> Iterator[JsonObject]:
    """The schema, its alternatives and its items, unless it narrows them itself."""
    if isinstance(schema, dict) and not _CONSTRAINTS & schema.keys():
        yield schema
        alternatives = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
        for inner in (*alternatives, schema.get("items")):
            yield from _forms(inner)


def _is_free_text(schema: JsonObject) -> bool:
    untyped = schema.keys() <= {"description", "default"}
    return untyped or "string" in schema.get("type", ())


def _duplicates(tools: list[Tool]) -> Iterator[tuple[Tool, _Fault]]:
    """Tools with verbs of one meaning, whose names or descriptions say the same."""
    by_verb: dict[str, list[tuple[Tool, set[str], set[str]]]] = defaultdict(list)
    by_text: dict[str, Tool] = {}
    for tool in tools:
        parts = _parts(tool.name) or [tool.name]
        at = _verb_of(parts, tool.description)
        verb = "get" if at is None else parts.pop(at)
        nouns = [part for part in parts if part.rstrip("0123456789") not in {"", *known.PADDING}]
        thing = set(words.terms(" ".join(noun.rstrip("0123456789") for noun in nouns)))
        subject = {known.SYNONYMS.get(term, term) for term in _subject(tool.description)}
        akin = by_verb[known.SYNONYMS.get(verb, verb)]
        twins = [other for other, named, told in akin if thing == named or _alike(subject, told)]
        if subject and (same := by_text.setdefault(tool.description, tool)) is not tool:
            twins.append(same)
        if twin := next((other for other in twins if not _told_apart(tool, other)), None):
            yield tool, ("duplicate", None, {"other": twin.name})
        akin.append((tool, thing, subject))


def _alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > _ALIKE * (len(one) + len(other) - shared)


def _told_apart(one: Tool, other: Tool) -> bool:
    return one.name != other.name and any(
        b.name in re.findall("[A-Za-z0-9_-]+", a.description)
        for a, b in ((one, other), (other, one))
    )


def _crowds(tools: list[Tool]) -> Iterator[tuple[Tool, _Fault]]:
    groups: dict[str | None, list[Tool]] = defaultdict(list)
    for tool in tools:
        groups[tool.toolkit].append(tool)
    for group in groups.values():
        if len(group) > MOST_TOOLS:
            yield group[MOST_TOOLS], ("too_many", None, {"count": len(group), "most": MOST_TOOLS})


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(name)]


def _subject(text: str) -> set[str]:
    return {term for term in words.terms(text) if not words.is_filler(term)} - _BOILERPLATE


def _finding(tool: Tool, rule: str, parameter: str | None, values: dict[str, object]) -> Finding:
    problem, fix = say(f"lint.{rule}", **values), say(f"lint.{rule}_fix", **values)
    return Finding(rule, tool.name, parameter, problem, fix, *_place(tool, parameter))


def _place(tool: Tool, parameter: str | None) -> tuple[str | None, int | None]:
    """The line of the parameter, or else of the `def`."""
    function = tool.function
    while isinstance(function := inspect.unwrap(function), partial):
        function = function.func
    try:
        file, (lines, first) = inspect.getsourcefile(function), inspect.getsourcelines(function)
    except (OSError, TypeError):  # built in, or typed at a prompt
        return None, None
    indented = lines[0][0].isspace()
    try:
        tree = ast.parse("if 1:\n" * indented + "".join(lines))
    except SyntaxError:  # a lambda within a longer statement
        return file, first
    name, nodes = (parameter or "").partition(".")[0], list(ast.walk(tree))
    found = [node.lineno for node in nodes if isinstance(node, ast.arg) and node.arg == name]
    found += [n.lineno for n in nodes if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))]
    return file, first + found[0] - 1 - indented if found else first
