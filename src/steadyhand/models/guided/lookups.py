"""Values that only another tool knows: where to look them up, and which row the user means."""

import re
from collections import Counter
from datetime import datetime
from itertools import pairwise

from steadyhand import dates, words
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, as_text
from steadyhand.models.guided import actions
from steadyhand.models.guided.choosing import Chooser
from steadyhand.models.guided.clauses import without_dates
from steadyhand.models.guided.parameters import Parameter, parameters_of
from steadyhand.models.guided.tasks import Task
from steadyhand.models.guided.values import content

# They point at something without saying which.
_POINTERS = content(
    "item entry thing one task list job off out done finished complete already just now anymore "
    "more longer need no not don got free available us 那个 这个 那条 这条 一下 一个 一间 已经"
)


def source_of(
    parameter: Parameter, tool: Tool, task: Task, chooser: Chooser, now: datetime
) -> Tool | None:
    """The read that lists the parameter's values: one that its description names, or that an id
    or something to book is named after. None if there is none, or the user gave the id."""
    if not parameter.required or parameter.moment or "enum" in parameter.schema:
        return None
    change = chooser.changes(tool)
    is_id = parameter.is_reference if change in ("remove", "finish", "change") else parameter.is_id
    if is_id and _gives_id(without_dates(task.text, now), tool, change):
        return None
    reads = [read for read in chooser.reads if read is not tool]
    sources = [read for read in reads if re.search(rf"\b{read.name}\b", parameter.description)]
    if not sources and (is_id or change == "book"):
        nouns = " ".join(actions.name_words(tool)[1:]) if is_id else ""
        subject = content(f"{parameter.name} {nouns} {parameter.description}") - {"id"}
        scores = dict(
            zip(chooser.tools, chooser.ranking.scores(dict.fromkeys(subject, 1.0)), strict=True)
        )
        related = [
            read
            for read in reads
            if (scores[read] if is_id else content(parameter.name) & content(read.name))
            and not any(p.is_id and p.required for p in parameters_of(read))
        ]
        sources = sorted(related, key=lambda read: -scores[read])[:1]
    # Without a day, a source that needs none sees more than today.
    has_day = any(each.kind == "date" for each in dates.mentions(sought(task.text, now), now))
    return min(sources, key=lambda read: _needs_day(read) != has_day, default=None)


def sought(text: str, now: datetime) -> str:
    """The words that find the thing, without the day or time that it is to be moved to."""
    plain = dates.plain(text)
    for mention in dates.mentions(text, now):
        if re.search(r"(?:\bto|\buntil|\btill|到|至|成) ?$", plain[: mention.start]):
            return plain[: mention.start]
    return text


def rows_of(result: Json) -> list[Json]:
    if isinstance(result, dict):
        return next((value for value in result.values() if isinstance(value, list)), [result])
    if isinstance(result, str):
        return [line.strip("-*• ") for line in result.splitlines() if line.strip()]
    return result if isinstance(result, list) else []


def value_in(row: Json, parameter: Parameter) -> Json:
    if not isinstance(row, dict):
        number = (
            re.search(r"\d+", as_text(row)) if parameter.schema.get("type") == "integer" else None
        )
        return int(number[0]) if number else row
    ids = [key for key in row if Parameter(key, {}, False).is_id]
    texts = [key for key, value in row.items() if isinstance(value, str)]
    keys = (
        [parameter.name, "id", *ids] if parameter.is_reference else [parameter.name, "name", *texts]
    )
    return next((row[key] for key in keys if key in row), None)


def naming_words(task: Task, tools: list[Tool], now: datetime) -> list[str]:
    """The task's terms in order, with "" for each that does not help to tell rows apart."""
    about = " ".join(f"{tool.name} {tool.keywords} {tool.description}" for tool in tools)
    general = content(f"{about} {task.verb}") | _POINTERS
    text = without_dates(task.text, now)
    return ["" if t in general or words.is_filler(t) else t for t in words.terms(text)]


def row_meant(rows: list[Json], said: str, naming: list[str]) -> Json:
    """The one row that the words single out, or None. Writing to the wrong row is worse than
    asking, so "the weekly report" does not find "the expense report"."""
    named = set(naming) - {""}
    labels = [[t for t in words.terms(_label(row)) if not words.is_filler(t)] for row in rows]
    spoken = content(said)
    spread = Counter(term for label in labels for term in set(label))
    fits = [sum(1 / spread[term] for term in spoken.intersection(label)) for label in labels]
    best = max(fits, default=0)
    if not best or fits.count(best) > 1:
        return None
    label = labels[fits.index(best)]
    shared = named.intersection(label)
    qualified = any(
        term in shared and before.isascii() and before not in ("", *label)
        for before, term in pairwise(naming)
    )
    whole = spoken.issuperset(label) or len(shared) > 1 or (shared and shared == named)
    return rows[fits.index(best)] if whole or (shared - {label[0]} and not qualified) else None


def _label(row: Json) -> str:
    """Its wordy fields: no dates, and no lower-case states such as "pending"."""
    if not isinstance(row, dict):
        return as_text(row)
    texts = [v for v in row.values() if isinstance(v, str) and any(map(str.isalpha, v))]
    return " ".join(v for v in texts if not re.fullmatch("[a-z_]+", v) or v is texts[0])


def _gives_id(text: str, tool: Tool, change: str | None) -> bool:
    nouns = "|".join(actions.name_words(tool))
    introduced = (
        rf"(?:#|\b(?:id|no\.|number|task|item|{nouns})s?\b ?|编号|待办) ?#?\d|\d+ ?号|[a-z]-?\d"
    )
    return bool(re.search(introduced if change else r"\d", text))


def _needs_day(tool: Tool) -> bool:
    return any(p.moment == "date" and p.required for p in parameters_of(tool))


def names_something(text: str, naming: list[str]) -> bool:
    """Whether the user may have named a particular one: by a capital, a number or a quotation."""
    marked = re.findall(r"(?<=[a-z,] )[A-Z]\w*|\d+[A-Za-z]*|[“「\"][^”」\"]+", text)
    return bool(set(naming) & content(" ".join(marked)))
