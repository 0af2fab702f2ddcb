"""Which few of many tools a request needs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from steadyhand.core.tool import Tool
from steadyhand.tools.relevance import Query, Ranking, query, texts_in

_IDENTIFIER = re.compile("[A-Za-z0-9_-]+")
_PRONOUN = re.compile(r"\bones?\b")  # "the gym one" is no match for "one day"
_FEW = 3  # tools outside any toolkit
_MOST_PARTS = 4  # of a compound request
_NOISE = 0.15  # of the best score: less counts as no match
_CLEAR = 0.7  # a score that takes a whole, telling word to reach
_CLOSE = 0.75  # of the best score: may be meant as well
_FROM_TOOLKIT = 0.3  # of the best score in its toolkit, added to a tool's own
_FROM_EARLIER = 0.3  # the weight of the turn before
# Values whose form tells what is wanted. Each gives a request that word.
_FORMS = {
    "email": r"(?<=[A-Za-z0-9_])@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
    "url": r"(?=https?://|www\.)",
    "calculate": r"(?<=[\d)）%])(?= ?[*+×÷^＊＋] ?[\d(（]| [-/x] \d|\.?[/-]\(|[=＝])",
    "file": r"(?<=\w)\.(?=(?:txt|md|csv|tsv|log|json|toml|ya?ml|py|pdf|docx|xlsx)(?![A-Za-z]))",
}
_FORM = re.compile("|".join(f"(?P<{word}>{form})" for word, form in _FORMS.items()))


@dataclass(slots=True)
class Turn:
    """An earlier turn of the conversation."""

    text: str = ""
    called: list[str] = field(default_factory=list)


class Shortlist:
    """Tools are known here by their place in `tools`, which also breaks the last ties."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self.places = {tool.name: place for place, tool in enumerate(tools)}
        self._ranking = Ranking(tools)
        self._named = [self._named_by(tool) for tool in tools]
        self._toolkits: dict[str | None, list[int]] = defaultdict(list)
        for place, tool in enumerate(tools):
            self._toolkits[tool.toolkit].append(place)
        for places in self._toolkits.values():
            places.sort(key=lambda place: tools[place].effect != "read")
        self._loose = sorted(self._toolkits.pop(None, []))
        # With nothing to go by: a few of the user's own tools, then each toolkit in turn.
        alone_first = (
            sorted(t, key=lambda p: bool(self._named[p])) for t in self._toolkits.values()
        )
        spread = _in_turn([self._loose[_FEW:], *alone_first])
        self._spread = [*self._loose[:_FEW], *spread]

    def choose(self, request: str, earlier: Sequence[Turn], room: int) -> list[int]:
        """At most `room` tools, the most needed first. `earlier` starts with the latest turn."""
        spelt_out = _FORM.sub(lambda found: f" {found.lastgroup} ", request)
        asked = query(_PRONOUN.sub(" ", spelt_out))
        past: dict[str, float] = {}
        for age, turn in enumerate(earlier, 1):
            for term, weight in query(" ".join([*turn.called, turn.text])).items():
                past.setdefault(term, weight * _FROM_EARLIER / age)
        scores = self._ranking.scores({**past, **asked})
        ranked = self._ranked(scores)

        parts = list(self._parts(asked, scores))
        leaders = [part[0] for part in parts]
        # A rival stands for another toolkit that a part may mean: "cancel it" fits several.
        likely = _in_turn(
            [*self._best_beside(leader, scores), *rivals] for leader, *rivals in parts
        )
        called = ([self.places[n] for n in turn.called if n in self.places] for turn in earlier)
        recent = next(filter(None, called), [])[:-3:-1]
        resumed = _in_turn([*self._best_beside(place, scores), place] for place in recent)
        # A user's few tools seldom have keywords in both languages, so they get the benefit.
        own = self._loose if len(self._loose) <= _FEW else []
        return self.fit(leaders, [*likely, *resumed, *own, *ranked, *self._spread], room)

    def search(self, text: str) -> list[int]:
        """The tools that match, best first; those called by their exact name come before all."""
        exact = [self.places[word] for word in _IDENTIFIER.findall(text) if word in self.places]
        return list(dict.fromkeys([*exact, *self._ranked(self._ranking.scores(text))]))

    def fit(self, needed: Sequence[int], wanted: Sequence[int], room: int) -> list[int]:
        """Fill the room in this order. A tool comes with those it requires or names, or not at
        all; only a needed tool, or one that fills a last gap, may go without those it names."""
        chosen: dict[int, None] = {}
        for places, with_named in ((needed, False), ([*needed, *wanted], True), (wanted, False)):
            for place in places:
                if len(chosen) == room:
                    break
                group = self._with_required([place, *self._named[place]] if with_named else [place])
                if len(chosen.keys() | group) <= room:
                    chosen |= dict.fromkeys(group)
        return list(chosen)

    def _parts(self, asked: Query, overall: list[float]) -> Iterator[list[int]]:
        """The best tool with its rival, then the best for the words that it leaves unexplained,
        and so on: one for each part of a compound request, however the parts are joined."""
        floor = _CLEAR
        for _ in range(_MOST_PARTS):
            scores = self._ranking.scores(asked)
            if (best := max(scores)) < floor:
                return
            close = (place for place in self._spread if scores[place] >= _CLOSE * best)
            leader, *others = sorted(close, key=lambda place: -scores[place] - overall[place])
            toolkit = self.tools[leader].toolkit
            yield [leader, *[p for p in others if self.tools[p].toolkit != toolkit][:1]]
            asked, floor = self._ranking.unexplained(asked, leader), max(floor, best * _NOISE)

    def _best_beside(self, place: int, scores: list[float]) -> list[int]:
        """Two more of a tool's toolkit: the best, and the read that comes first."""
        toolkit = self._toolkits.get(self.tools[place].toolkit, [])
        others = [each for each in toolkit if each != place]
        best = sorted(others, key=lambda each: -scores[each])
        return list(dict.fromkeys([*best[:1], *others[:1], *best]))[:2]

    def _ranked(self, scores: list[float]) -> list[int]:
        floor = max(scores) * _NOISE
        best = {name: max(scores[p] for p in places) for name, places in self._toolkits.items()}
        lifted = {}
        for place in self._spread:
            nearby = best.get(self.tools[place].toolkit, scores[place])
            if scores[place] > floor or nearby > max(floor, _CLEAR):
                lifted[place] = scores[place] + _FROM_TOOLKIT * nearby
        return sorted(lifted, key=lambda place: (-lifted[place], bool(self.tools[place].toolkit)))

    def _with_required(self, group: list[int]) -> list[int]:
        for place in group:  # grows as it is read
            required = (self.places.get(name) for name in self.tools[place].requires)
            group += [each for each in required if each is not None and each not in group]
        return group

    def _named_by(self, tool: Tool) -> list[int]:
        text = " ".join([tool.description, *(text for text, _ in texts_in(tool.parameters))])
        return [
            self.places[word]
            for word in dict.fromkeys(_IDENTIFIER.findall(text))
            # A name such as "search" is more often just a word.
            if word in self.places and not (word.isalpha() and word.islower())
        ]


def _in_turn(groups: Iterable[Sequence[int]]) -> list[int]:
    return [place for row in zip_longest(*groups) for place in row if place is not None]
