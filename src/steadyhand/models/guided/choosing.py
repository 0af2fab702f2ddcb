"""Which tool a clause needs. Code narrows the choice, and makes it where the words are plain."""

import re
from collections.abc import Sequence
from datetime import datetime

from steadyhand import dates, words
from steadyhand.core.tool import Tool
from steadyhand.models.guided import actions
from steadyhand.models.guided.asking import Asker
from steadyhand.models.guided.clauses import Clause, without_dates
from steadyhand.models.guided.parameters import takes_moment
from steadyhand.models.guided.render import summary
from steadyhand.models.guided.values import content
from steadyhand.tools.relevance import Ranking

_MOST_SHOWN = 10
_CLEAR_LEAD = 1.5
_NONE = "none"
_MINE = re.compile(r"\b(?:my|our|(?:do|have|am) i|i have|i've)\b|我的|我有|我还")


class Chooser:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self.ranking = Ranking(tools)
        self._changes = {tool: actions.change_made_by(tool) for tool in tools}
        self.reads = [tool for tool in tools if not self._changes[tool]]
        self.own_verbs = {v for t in tools if self._changes[t] for v in actions.own_verbs(t)}

    def changes(self, tool: Tool) -> str | None:
        return self._changes[tool]

    async def choose(self, asker: Asker, clause: Clause, now: datetime) -> Tool | None:
        """A write is a candidate only for a clause that orders its kind of change."""
        text = f"{clause.context} {clause.text}".strip()
        plain = without_dates(text, now)
        scores = dict(zip(self.tools, self.ranking.scores(plain), strict=True))
        writes = self._writes_for(clause, scores)
        if writes and (tool := await self._choose_write(asker, clause, writes, scores, text)):
            return tool
        if not self.reads:
            return None
        best, leads = _best(self.reads, scores)
        if leads and describes(plain, best):
            return best
        dated = plain != dates.plain(text)
        if not (clause.asks or clause.change or dated or scores[best]):
            return None  # small talk
        chosen = await _pick(asker, self.reads, scores, text) if len(self.reads) > 1 else None
        # A small model picks something for any request, so a pick needs a second witness.
        if chosen and (scores[chosen] or (dated and takes_moment(chosen)) or _MINE.search(plain)):
            return chosen
        if chosen is None and not scores[best] and len(self.reads) > 1:
            return None
        best = chosen or best
        return best if describes(plain, best) or await _fits(asker, best, text) else None

    def _writes_for(self, clause: Clause, scores: dict[Tool, float]) -> list[Tool]:
        writes = [tool for tool in self.tools if self._changes[tool]]
        if clause.change is None:
            return []
        verb = set(words.terms(clause.verb))
        exact = [
            tool
            for tool in writes
            if self._changes[tool] == clause.change != "other" or verb & actions.own_verbs(tool)
        ]
        kinds = (*actions.AKIN.get(clause.change, ()), "other")
        named = [tool for tool in writes if self._changes[tool] in kinds and scores[tool]]
        lead = max((scores[tool] for tool in exact), default=0.0) * _CLEAR_LEAD
        return exact + [tool for tool in named if tool not in exact and scores[tool] > lead]

    async def _choose_write(
        self, asker: Asker, clause: Clause, writes: list[Tool], scores: dict[Tool, float], text: str
    ) -> Tool | None:
        best, leads = _best(writes, scores)
        if len(writes) > 1 and not leads:
            best = await _pick(asker, writes, scores, text, or_none=False) or best
        kind = self._changes[best]
        same_subject = (content(text) - set(words.terms(clause.verb))) & _words_of(best)
        # These either find the very thing that was named, or store the user's words as they are.
        harmless_alone = kind == clause.change and kind in ("finish", "remove", "add")
        if harmless_alone or (same_subject and kind == clause.change):
            return best
        return best if await _fits(asker, best, text) else None


def describes(text: str, tool: Tool) -> bool:
    """Whether the text holds half of the tool's name, and one more of its words or all the name."""
    said = content(text)
    verbless = [w for w in actions.name_words(tool) if not re.fullmatch(actions.READS, w)]
    name = content(" ".join(verbless))
    if not text.isascii() and said & content(tool.keywords):
        return True
    return 2 * len(name & said) >= len(name) > 0 and (
        name <= said or len(said & _words_of(tool)) > 1
    )


def _words_of(tool: Tool) -> set[str]:
    return content(f"{tool.name} {tool.description} {tool.keywords}")


def _best(tools: list[Tool], scores: dict[Tool, float]) -> tuple[Tool, bool]:
    best, *others = sorted(tools, key=lambda tool: -scores[tool])
    return best, scores[best] > _CLEAR_LEAD * max((scores[tool] for tool in others), default=0)


async def _pick(
    asker: Asker, tools: list[Tool], scores: dict[Tool, float], text: str, or_none: bool = True
) -> Tool | None:
    # Shown in their own order, so that the server's cache holds the list for the next request.
    likeliest = set(sorted(tools, key=lambda tool: -scores[tool])[:_MOST_SHOWN])
    shown = {tool.name: tool for tool in tools if tool in likeliest}
    listed = "\n".join(f"- {summary(tool)}" for tool in shown.values())
    options = {"enum": [*shown, _NONE] if or_none else [*shown]}
    name = await asker.value("choose", f"Tools:\n{listed}\nRequest: {text}", "tool", options)
    return shown.get(name) if isinstance(name, str) else None


async def _fits(asker: Asker, tool: Tool, text: str) -> bool:
    question = f"Tool: {summary(tool)}\nRequest: {text}"
    return bool(await asker.value("fit", question, "fits", {"enum": ["yes", "no"]}) == "yes")
