"""Which tool a clause needs. Code narrows the choice, and makes it where the words are plain."""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto

from steadyhand import dates, words
from steadyhand.core.tool import Tool
from steadyhand.models.guided import actions
from steadyhand.models.guided.asking import Asker
from steadyhand.models.guided.clauses import Clause, may_be_an_order, without_dates
from steadyhand.models.guided.evidence import (
    days_needed,
    describes,
    kinds_taken,
    subject_of,
    words_of,
)
from steadyhand.models.guided.parameters import parameters_of
from steadyhand.models.guided.render import summary
from steadyhand.models.guided.values import ADDRESS, content
from steadyhand.tools.relevance import Ranking

_MOST_SHOWN = 10
_CLEAR_LEAD = 1.5
_READ_VERBS = content(actions.READS)
_NEEDS = {"enum": ["encyclopedia", "database", "friendly word", "action"]}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_VAGUE = {"make", "create", "plan", "set", "new", "write"}
_MINE = re.compile(r"\b(?:my|our|(?:do|have|am|if|whether|will) i|i have|i've)\b|我的|我有|我还")


class NoTool(Enum):
    NEEDED = auto()  # small talk, or general knowledge
    FOR_THIS = auto()  # it needs one, and there is none


class Chooser:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self.ranking = Ranking(tools)
        self._changes = {tool: actions.change_made_by(tool) for tool in tools}
        self.reads = [tool for tool in tools if not self._changes[tool]]
        self.own_verbs = {v for t in tools if self._changes[t] for v in actions.own_verbs(t)}

    def changes(self, tool: Tool) -> str | None:
        return self._changes[tool]

    async def choose(self, asker: Asker, clause: Clause, now: datetime) -> Tool | NoTool:
        """A write is a candidate only for a clause that orders something."""
        text = f"{clause.context} {clause.text}".strip()
        plain = without_dates(text, now)
        scores = dict(zip(self.tools, self.ranking.scores(plain), strict=True))
        dated = plain != dates.plain(text)
        if not dated:  # then a tool for a span of days can fit only by chance
            scores |= {tool: 0.0 for tool in self.reads if days_needed(tool) > 1}
        writes = self._writes_for(clause, scores)
        if writes and (tool := await self._choose_write(asker, clause, writes, scores, text)):
            return tool
        best, leads = _best(self.reads, scores) if self.reads else (None, False)
        if best and leads and describes(plain, best):
            may_order = clause.change or (not clause.asks and scores[best] < max(scores.values()))
            if not (self.own_verbs and may_order):
                return best
        if best and len(self.tools) == 1 and await _fits(asker, best, text):
            return best
        personal = clause.asks and (dated or _MINE.search(plain))
        need = "database" if personal else await asker.value("kind", text, "kind", _NEEDS)
        if need == "action" and self.own_verbs and not clause.asks:
            unknown_verb = not clause.change and may_be_an_order(clause, now)
            if unknown_verb and (guess := await self._guess_write(asker, scores, text)):
                return guess
            if not (unknown_verb and best and scores[best]):
                return NoTool.FOR_THIS
        chat = need in ("encyclopedia", "friendly word")
        if best is None or len(self.tools) == 1:
            return NoTool.NEEDED if chat else NoTool.FOR_THIS
        if need == "friendly word" or (chat and not scores[best] and not _NAME.search(text)):
            return NoTool.NEEDED
        chosen = await self._choose_read(asker, scores, text, now)
        if not chat or describes(plain, chosen):
            return chosen
        return chosen if _NAME.search(text) and await _fits(asker, chosen, text) else NoTool.NEEDED

    async def _choose_read(
        self, asker: Asker, scores: dict[Tool, float], text: str, now: datetime
    ) -> Tool:
        """The model's pick, unless the request's words or values speak for another tool."""
        plain = without_dates(text, now)
        best, leads = _best(self.reads, scores)
        said: set[str] = {mention.kind for mention in dates.mentions(text, now)}
        reads = self.reads
        if (content(plain) - _READ_VERBS) & content(f"{best.name} {best.keywords}"):
            reads = [tool for tool in reads if 2 * scores[tool] >= scores[best]]
        chosen = await _pick(asker, reads, scores, text)
        if scores[chosen] and describes(plain, chosen):
            return chosen
        if leads and not scores[chosen] and await _fits(asker, best, text):
            return best
        if content(" ".join(_NAME.findall(text))) & content(plain):
            said.add("text")
        takers = [tool for tool in self.reads if said <= kinds_taken(tool)]
        if takers and chosen not in takers:
            other = await _pick(asker, takers, scores, text)
            no_worse = scores[other] >= scores[chosen] and ("time" not in said or scores[other])
            if no_worse or await _fits(asker, other, text):
                return other
        searches = [t for t in self.reads if any(p.name == "query" for p in parameters_of(t))]
        unsupported = not (said or chosen in searches) and (
            days_needed(chosen) or not scores[chosen]
        )
        if searches and unsupported and not (_MINE.search(plain) and not days_needed(chosen)):
            fits = await _fits(asker, chosen, text)
            return chosen if fits else _best(searches, scores)[0]  # a search can be about anything
        return chosen

    def alternatives(self, tool: Tool, text: str) -> list[str]:
        """Writes that the words fit as well. Their look-ups will tell which one was meant."""
        kind = self._changes[tool]
        return [
            other.name
            for other in self.tools
            if other is not tool
            and self._changes[other] == kind in ("remove", "finish", "change")
            and not (content(text) & subject_of(tool)) - subject_of(other)
            and any(p.is_id for p in parameters_of(other))
        ]

    async def _guess_write(self, asker: Asker, scores: dict[Tool, float], text: str) -> Tool | None:
        """For an order with a verb that we do not know. The model's pick needs a second witness."""
        writes = [tool for tool in self.tools if self._changes[tool]]
        chosen = await _pick(asker, writes, scores, text)
        if self._changes[chosen] in ("add", "remove", "finish"):  # we do know how these are ordered
            return None
        rivals = [scores[tool] for tool in writes if tool is not chosen]
        if scores[chosen] > _CLEAR_LEAD * max(rivals, default=0):
            return chosen
        return chosen if not any(rivals) and await _fits(asker, chosen, text) else None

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
            best = await _pick(asker, writes, scores, text)
        kind, verb = self._changes[best], set(words.terms(clause.verb))
        same_subject = (content(text) - verb) & words_of(best) or ADDRESS.search(text)
        # These either find the very thing that was named, or store the user's words as they are.
        enough_alone = kind in ("finish", "remove", "add", "other") and clause.verb not in _VAGUE
        if kind == clause.change and (enough_alone or same_subject):
            return best
        if kind == clause.change and not text.isascii() and best.description.isascii():
            english = str(await asker.value("translate", text, "english", {"type": "string"}))
            if content(english) & subject_of(best):
                return best
        if await _fits(asker, best, text):
            return best
        exact = [tool for tool in writes if self._changes[tool] == clause.change]
        retry = exact and best not in exact
        return await self._choose_write(asker, clause, exact, scores, text) if retry else None


def _best(tools: list[Tool], scores: dict[Tool, float]) -> tuple[Tool, bool]:
    best, *others = sorted(tools, key=lambda tool: -scores[tool])
    return best, scores[best] > _CLEAR_LEAD * max((scores[tool] for tool in others), default=0)


async def _pick(asker: Asker, tools: list[Tool], scores: dict[Tool, float], text: str) -> Tool:
    """It is not offered "none", which a small model picks at random or never."""
    if len(tools) == 1:
        return tools[0]
    likeliest = sorted(tools, key=lambda tool: -scores[tool])[:_MOST_SHOWN]
    # Shown in their own order, so that the server's cache holds the list for the next request.
    shown = {tool.name: tool for tool in tools if tool in likeliest}
    listed = "\n".join(f"- {summary(tool)}" for tool in shown.values())
    question = f"Tools:\n{listed}\nRequest: {text}"
    name = await asker.value("choose", question, "tool", {"enum": [*shown]})
    return shown.get(str(name), likeliest[0])


async def _fits(asker: Asker, tool: Tool, text: str) -> bool:
    question = f"Tool: {summary(tool)}\nRequest: {text}"
    return bool(await asker.value("fit", question, "fits", {"enum": ["yes", "no"]}) == "yes")
