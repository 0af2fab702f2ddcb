"""How well each tool fits a text, in Chinese or English: BM25 over weighted fields."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log

from steadyhand import words
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json

Query = Mapping[str, float]  # term -> weight

_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.5  # BM25's b
_LONE_CHARACTER = 0.1  # out of a longer word, a character is weak evidence
_NUMBER = 0.2  # mostly an argument, not a subject
_ENDS = 2000  # of a long text; the request stands before or after what was pasted


def query(text: str) -> Query:
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS]} {text[-_ENDS:]}"
    found = [*words.terms(text), *words.characters(text)]
    return {t: _NUMBER if t.isdigit() else 1.0 for t in found if not words.is_filler(t)}


class Ranking:
    """Built once for some tools; a text then costs only as much as its words match."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        counts = [_count(tool) for tool in tools]
        # Keywords in a second language must not make a tool look long-winded.
        lengths = [sum(n for term, n in count.items() if term.isascii()) + 1 for count in counts]
        average = sum(lengths) / max(len(lengths), 1)
        spread = Counter(term for count in counts for term in count)
        self._fits: dict[str, dict[int, float]] = defaultdict(dict)
        for place, (count, length) in enumerate(zip(counts, lengths, strict=True)):
            damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / average)
            for term, times in count.items():
                rarity = log(1 + (len(tools) - spread[term] + 0.5) / (spread[term] + 0.5))
                self._fits[term][place] = rarity * times / (times + damping)

    def scores(self, text: str | Query) -> list[float]:
        """One for each tool, in their order; 0 for a tool that shares no word with the text."""
        scores = [0.0] * len(self.tools)
        for term, weight in (query(text) if isinstance(text, str) else text).items():
            for place, fit in self._fits.get(term, {}).items():
                scores[place] += weight * fit
        return scores

    def unexplained(self, asked: Query, place: int) -> Query:
        """The terms that are left for other tools, because they fit this one much less."""
        return {
            term: weight
            for term, weight in asked.items()
            if (fits := self._fits.get(term)) and fits.get(place, 0) < 0.7 * max(fits.values())
        }


def texts_in(schema: Json) -> Iterator[tuple[str, float]]:
    """The parameter names, choices and descriptions of a schema, each with its weight."""
    if isinstance(schema, list):
        for part in schema:
            yield from texts_in(part)
    elif isinstance(schema, dict):
        for key, value in schema.items():
            if key in ("properties", "$defs"):
                yield " ".join(value), 0.7
                yield from texts_in(list(value.values()))
            elif key in ("enum", "const"):
                yield str(value), 1.0
            elif key == "description":
                yield str(value), 0.4
            elif key in ("items", "prefixItems", "anyOf", "oneOf", "allOf"):
                yield from texts_in(value)


def _count(tool: Tool) -> dict[str, float]:
    count: dict[str, float] = defaultdict(float)
    fields = [(tool.name, 3.0), (tool.keywords, 2.0), (tool.toolkit or "", 2.0)]
    for text, weight in (*fields, (tool.description, 1.0), *texts_in(tool.parameters)):
        for term in words.terms(text):
            count[term] += weight
        for character in dict.fromkeys(words.characters(text)):
            count[character] += weight * _LONE_CHARACTER
    return {term: times for term, times in count.items() if not words.is_filler(term)}
