"""How well each tool fits a text, in Chinese or English: BM25 over weighted fields."""

import re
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
_ARGUMENT = 0.15  # a number or a time says when or how much, seldom which tool
_WHOLE_NAME = 0.3  # added when the text has every word of a tool's name
_ENDS = 2000  # of a long text; the request stands before or after what was pasted
_VALUE = re.compile(
    r"(?<![A-Za-z\d])\d+|(?i:\b(?:today|tomorrow|yesterday|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|morning|afternoon|evening|pm)\b)"
    "|[今明后昨前][天日晚早年]|[上下中]午|早上|晚上|[这本上下]?(?:周|星期|礼拜)[一二三四五六日天]|[这本上下]周"
)


def query(text: str) -> Query:
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS]} {text[-_ENDS:]}"
    parts = ((" ".join(_VALUE.findall(text)), _ARGUMENT), (_VALUE.sub(" ", text), 1.0))
    return {
        term: weight
        for part, weight in parts
        for term in (*words.terms(part), *words.characters(part))
        if not words.is_filler(term)
    }


class Ranking:
    """Built once for some tools; a text then costs only as much as its words match."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        counts = [_count(tool) for tool in tools]
        # Keywords in a second language must not make a tool look long-winded.
        lengths = [sum(n for term, n in count.items() if term.isascii()) + 1 for count in counts]
        average = sum(lengths) / max(len(lengths), 1)
        spread = Counter(term for count in counts for term in count)
        self._names = [set(query(tool.name)) for tool in tools]
        self._fits: dict[str, dict[int, float]] = defaultdict(dict)
        for place, (count, length) in enumerate(zip(counts, lengths, strict=True)):
            damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / average)
            for term, times in count.items():
                rarity = log(1 + (len(tools) - spread[term] + 0.5) / (spread[term] + 0.5))
                self._fits[term][place] = rarity * times / (times + damping)

    def scores(self, text: str | Query) -> list[float]:
        """One for each tool, in their order; 0 for a tool that shares no word with the text."""
        scores, named = [0.0] * len(self.tools), defaultdict[int, float](float)
        for term, weight in (query(text) if isinstance(text, str) else text).items():
            for place, fit in self._fits.get(term, {}).items():
                scores[place] += weight * fit
                if term in self._names[place]:
                    named[place] += weight / len(self._names[place])
        for place, share in named.items():  # "book a room" is less like cancel_room_booking
            scores[place] *= 1 + _WHOLE_NAME * share**2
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
