"""A run in the driver's hands: its state, and the means to add to it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from steadyhand import threads
from steadyhand.catalogue import say
from steadyhand.core.clock import local_time
from steadyhand.core.events import Event, ValuesMasked
from steadyhand.core.folding import apply
from steadyhand.core.guard import Guards
from steadyhand.core.journal import Journal
from steadyhand.core.limits import Limits
from steadyhand.core.messages import LanguageModel
from steadyhand.core.output import Output
from steadyhand.core.state import Call, State
from steadyhand.core.stream import Watcher
from steadyhand.core.tool import Context, Tool
from steadyhand.errors import UsageError
from steadyhand.jsondata import Json, well_formed

Instruct = Callable[[Context], str | Awaitable[str | None] | None]


@dataclass(slots=True, frozen=True)
class Setup:
    """What an agent brings to each of its runs."""

    model: LanguageModel
    tools: Mapping[str, Tool]
    guards: Guards
    journal: Journal
    limits: Limits
    instructions: str
    window: int | None = None  # the model's, if it is known
    instruct: Instruct | None = None  # gives `instructions`, run by run
    deps: object = field(default=None, repr=False)
    output: Output | None = None


class ActiveRun:
    def __init__(
        self,
        setup: Setup,
        state: State,
        watcher: Watcher | None,
        *,
        new: bool,
        parent: "ActiveRun | None" = None,
    ) -> None:
        self.parent = parent
        self.setup = setup
        self.state = state
        self.watcher = watcher
        self.vault = state.conversation.vault
        self.now: datetime = local_time(state.start.now, state.start.zone)
        self.stored = not new
        self._uncommitted: list[Event] = [state.start] if new else []
        self._contexts: dict[int, Context] = {}  # by call; screening and running each ask often

    def say(self, key: str, /, **values: object) -> str:
        """A sentence from the catalogue, in the language of the request."""
        return say(key, self.state.start.language, **values)

    def offered_tools(self) -> Sequence[Tool]:
        tools: Sequence[Tool] = list(self.setup.tools.values())
        for guard in self.setup.guards.offer:
            tools = guard.offer(tools, self)
        return tools

    def find_tool(self, name: str) -> Tool | None:
        """A registered tool, or one that a guard offers. Nothing else can ever run."""
        return self.setup.tools.get(name) or next(
            (tool for tool in self.offered_tools() if tool.name == name), None
        )

    def context(self, call: Call | None = None) -> Context:
        number = call.number if call else 0
        if number not in self._contexts:
            run_id, start = self.state.id, self.state.start
            who = start.language, start.user, start.session, self.setup.deps
            self._contexts[number] = Context(run_id, f"{run_id}.{number}", self.now, *who)
        return self._contexts[number]

    @cached_property
    def system(self) -> str:
        """The system prompt."""
        language, output = self.state.conversation.language, self.setup.output
        asks_for = output.instructions(language) if output else ""
        parts = say("model.system", language), self.setup.instructions, asks_for
        return "\n\n".join(filter(None, parts))

    async def settle_instructions(self) -> None:
        """Ask the function once, so that the system prompt is the same in every round."""
        if instruct := self.setup.instruct:
            text = await threads.call(instruct, self.context())
            if not isinstance(text, str | None):
                kind = type(text).__name__
                raise UsageError(
                    "run.bad_option", name="instructions()", expected="str", value=kind
                )
            self.setup = replace(self.setup, instructions=well_formed(text or ""), instruct=None)

    def mask(self, value: Json) -> Json:
        """`value` as the model and the log may see it."""
        value = self.vault.conceal(value)
        for guard in self.setup.guards.mask:
            value = guard.mask(value, self)
        return value

    def seconds_left(self) -> float | None:
        limit = self.setup.limits.seconds
        return None if limit is None else max(0.0, limit - self.state.seconds)

    def record(self, event: Event) -> None:
        """Apply an event now; it is stored at the next commit."""
        self._record_placeholders()
        apply(self.state, event)
        self._uncommitted.append(event)

    def _record_placeholders(self) -> None:
        # The outermost run keeps them all, for its sub-agents and for later turns.
        if self.parent is None and (values := self.vault.unrecorded):
            self.vault.unrecorded = {}
            self.record(ValuesMasked(values=values, at=self.state.updated_at))

    @cached_property
    def _committing(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def commit(self) -> None:
        if self.parent:  # first, since our events may need its placeholders
            async with self.parent._committing:  # sub-agents that only read run side by side
                count = len(self._uncommitted)
                await self.parent.commit()
            if len(self._uncommitted) > count:  # a call ended meanwhile, perhaps with new ones
                return await self.commit()
        self._record_placeholders()
        if events := self._uncommitted:
            self._uncommitted = []
            await self.setup.journal.append(self.state, events)
            self.stored = True
        return None
