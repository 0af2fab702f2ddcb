"""The journal seam, and reading a run back through it."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from steadyhand.core.events import Event, RunStarted
from steadyhand.core.family import all_calls, handed_down
from steadyhand.core.folding import apply, close_turn, fold
from steadyhand.core.state import Call, Conversation, State
from steadyhand.errors import StoreError, UsageError
from steadyhand.jsondata import Json, is_data

_POLL_SECONDS = 0.02


class Journal(Protocol):
    """Methods raise StoreError."""

    async def acquire(self, run_id: str) -> bool:
        """Take the run for ourselves, unless someone alive has it. Death releases it."""

    async def release(self, run_id: str, *, finished: bool) -> None: ...

    async def append(self, state: State, events: Sequence[Event], /) -> None:
        """Store `state`'s latest events, all or none; fails if their places are taken."""

    async def read(self, run_id: str, start: int = 0) -> list[Event]:
        """The run's events from position `start` on; none for an unknown run."""

    async def turns(
        self, session: str, user: str | None, before: str | None = None
    ) -> list[tuple[str, list[Event]]]:
        """The runs of a conversation in order, up to the run `before`.

        They begin with the last that holds a `HistorySet`.
        """

    async def turns_after(
        self, session: str, user: str | None, after: str
    ) -> list[tuple[str, list[Event]]]:
        """All runs of a conversation that began after that one, in order."""

    async def open_runs(self) -> list[str]:
        """The runs that wait for a person or have an approved write to finish, oldest first."""

    async def recall(self, key: str) -> Json:
        """A cache entry, or None if it is missing or has expired."""

    async def remember(self, key: str, value: Json, seconds: float) -> None: ...


async def hold(journal: Journal, run_id: str) -> None:
    """Wait for the run. Its holder lets go at the next pause, and never waits for a person."""
    while not await journal.acquire(run_id):  # noqa: ASYNC110  (the holder may be another process)
        await asyncio.sleep(_POLL_SECONDS)


async def conversation_of(
    journal: Journal, session: str | None, user: str | None, before: str | None = None
) -> Conversation:
    """What the earlier turns leave behind, whether or not they finished."""
    conversation = Conversation()
    if session is None:
        return conversation
    turns = await journal.turns(session, user, before)
    with _sound(session):
        for run_id, events in turns:
            state = fold(run_id, events, conversation)
            if state.batch:
                await _note_unfinished_children(journal, state)
            close_turn(state)
    return conversation


async def _note_unfinished_children(journal: Journal, state: State) -> None:
    """A later turn must know of their writes, or it would make them again unawares."""
    await _find_children(journal, state)
    for call in state.batch:
        for each in all_calls(call.child) if call.child else ():
            if each.effect == "write":
                inner = replace(each, id=f"{call.id}/{each.id}")
                state.conversation.calls[inner.id] = inner


async def later_calls(journal: Journal, state: State) -> list[Call]:
    """The calls of the turns that began after this run's, with those of their sub-agents."""
    start = state.start
    if start.session is None:
        return []
    calls: list[Call] = []
    for run_id, events in await journal.turns_after(start.session, start.user, state.root):
        with _sound(run_id):
            later = fold(run_id, events, Conversation())
        await _find_children(journal, later)
        calls += all_calls(later)
    return calls


async def load(journal: Journal, run_id: str) -> State:
    events = await journal.read(run_id) if is_data(run_id, str) else []
    if not events:
        raise UsageError("run.unknown_run", id=run_id)
    start = events[0]
    if not isinstance(start, RunStarted):
        raise StoreError("store.inconsistent", id=run_id)
    if start.parent:
        conversation = Conversation(vault=(await load(journal, start.parent)).conversation.vault)
    else:
        conversation = await conversation_of(journal, start.session, start.user, run_id)
    with _sound(run_id):
        state = fold(run_id, events, conversation)
    await _find_children(journal, state)
    return state


async def load_after(journal: Journal, run_id: str, earlier: State) -> State:
    """The turn after `earlier`, only to be looked at: it has no history but the placeholders."""
    events = await journal.read(run_id)
    with _sound(run_id):
        return fold(run_id, events, Conversation(vault=earlier.conversation.vault))


async def catch_up(journal: Journal, state: State) -> None:
    """Apply what others appended while we did not hold the run."""
    for event in await journal.read(state.id, state.length):
        apply(state, event)
    await _find_children(journal, state)


async def _find_children(journal: Journal, state: State) -> None:
    """Bring in the runs of the sub-agents that have begun, and whose calls have no result."""
    for call in state.batch:
        if call.run_id and not call.child and not call.outcome:
            if not (events := await journal.read(call.run_id)):
                continue
            with _sound(call.run_id):
                call.child = fold(call.run_id, events, handed_down(state, call))
            await _find_children(journal, call.child)
        elif call.child:
            await catch_up(journal, call.child)


@contextmanager
def _sound(name: str) -> Iterator[None]:
    """Events that can be read but do not fit together mean damage too."""
    try:
        yield
    except (AssertionError, LookupError, TypeError, ValueError) as error:
        raise StoreError("store.inconsistent", id=name) from error
