"""Showing the model a few of many tools, and a way to find the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from steadyhand.catalogue import Language, say
from steadyhand.core.active import ActiveRun
from steadyhand.core.facts import clip
from steadyhand.core.guard import Guard
from steadyhand.core.messages import ModelMessage, UserMessage
from steadyhand.core.state import State
from steadyhand.core.tool import Context, Tool
from steadyhand.errors import UsageError
from steadyhand.jsondata import JsonObject
from steadyhand.tools import tool

if TYPE_CHECKING:
    from steadyhand.tools.shortlist import Turn

_FOUND = 3  # tools that one search adds
_LISTED = 60  # names of other tools or toolkits
_EARLIER_TURNS = 3


@dataclass(slots=True)
class _Choice:
    """What was worked out for a run so far. All of it follows from the run's state."""

    given: Sequence[Tool]
    finder: "_Finder"
    room: int
    places: list[int]  # the most needed first
    shown: Sequence[Tool] = ()
    calls_read: int = 0
    kept: list[int] = field(default_factory=list)  # found or called, the latest last


class Selection(Guard):
    """Above `most` tools, a request shows that many: the most relevant, and `find_tools`.

    The choice changes within a run only when the model searches, so prompt caches hit.
    """

    def __init__(self, most: int = 10) -> None:
        if not isinstance(most, int) or most < 2:
            raise UsageError("run.bad_option", name="most", expected="int >= 2", value=most)
        self._most = most
        self._finder = lru_cache(maxsize=16)(_Finder)
        self._choices: WeakKeyDictionary[ActiveRun, _Choice] = WeakKeyDictionary()

    def offer(self, tools: Sequence[Tool], run: ActiveRun) -> Sequence[Tool]:
        if len(tools) <= self._most:
            return tools
        choice = self._choices.get(run)
        if choice is None or choice.given != tools:
            registered = run.setup.tools
            own = tuple(registered[each.name] for each in tools if each.name in registered)
            room = max(self._most - 1 - (len(tools) - len(own)), 1)
            if len(own) <= room:
                return tools
            name = "find_tools"
            while name in registered or any(each.name == name for each in tools):
                name += "_"
            finder = self._finder(own, name, min(_FOUND, room))
            places = finder.shortlist.choose(run.state.start.prompt, _earlier(run.state), room)
            choice = self._choices[run] = _Choice(tools, finder, room, places)
        if _follow_searches(choice, run.state) or not choice.shown:
            choice.shown = _shown(choice, run.state.conversation.language or "en")
        return choice.shown


class _Finder:
    """The tool that finds tools. It sees only those that the other guards let through."""

    def __init__(self, tools: Sequence[Tool], name: str, found: int) -> None:
        from steadyhand.tools.shortlist import Shortlist  # few agents have this many tools

        self.shortlist = Shortlist(tools)
        self.name, self.found = name, found
        self._tool = tool(self._find, name=name, description=name, effect="read", local=True)
        self.described = lru_cache(maxsize=64)(self._described)

    async def _find(self, context: Context, query: str) -> JsonObject | str:
        tools = self.shortlist.tools
        matches = [tools[place] for place in self.shortlist.search(query)]
        if not matches:
            return say("selection.nothing", context.language, names=_list([t.name for t in tools]))
        found, others = matches[: self.found], [each.name for each in matches[self.found :]]
        result: JsonObject = {"available_now": {t.name: clip(t.description, 200) for t in found}}
        return {**result, "other_matches": _list(others)} if others else result

    def _described(self, toolkits: tuple[str, ...], language: Language) -> Tool:
        description = say("selection.finder", language)
        if toolkits:
            description += say("selection.toolkits", language, names=_list(toolkits))
        query = {"type": "string", "description": say("selection.query", language)}
        parameters = {**self._tool.parameters, "properties": {"query": query}}
        return replace(self._tool, description=description, parameters=parameters)


def _follow_searches(choice: _Choice, state: State) -> bool:
    """Take in the calls that finished since the last look. True if one was a search."""
    finder, shortlist, searched = choice.finder, choice.finder.shortlist, False
    for call in state.calls[choice.calls_read :]:
        if call.outcome is None:
            break
        choice.calls_read += 1
        if call.name == finder.name and call.outcome == "ok":
            choice.kept += reversed(shortlist.search(call.arguments["query"])[: finder.found])
            needed = list(dict.fromkeys(reversed(choice.kept)))
            choice.places, searched = shortlist.fit(needed, choice.places, choice.room), True
        elif call.name in shortlist.places:
            choice.kept.insert(0, shortlist.places[call.name])  # gives way to what was found
    return searched


def _shown(choice: _Choice, language: Language) -> list[Tool]:
    """In the order given, so that two requests with the same tools are the same to a cache."""
    places, chosen = choice.finder.shortlist.places, set(choice.places)
    shown = [t for t in choice.given if t.name not in places or places[t.name] in chosen]
    hidden = (t.toolkit for p, t in enumerate(choice.finder.shortlist.tools) if p not in chosen)
    toolkits = tuple(dict.fromkeys(filter(None, hidden)))
    return [*shown, choice.finder.described(toolkits, language)]


def _earlier(state: State) -> list["Turn"]:
    """The last few turns before this one, the latest first."""
    from steadyhand.tools.shortlist import Turn

    turns = [Turn()]  # this one
    for message in reversed(state.conversation.messages):
        turn = turns[-1]
        if isinstance(message, ModelMessage):
            turn.called[:0] = [call.name for call in message.reply.calls]
            turn.text = turn.text or message.reply.text[-200:]  # it may end in an offer
        elif isinstance(message, UserMessage) and message.text:
            turn.text = f"{message.text} {turn.text}"
            if len(turns) > _EARLIER_TURNS:
                break
            turns.append(Turn())
    return turns[1:]


def _list(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (", …" if len(names) > _LISTED else "")
