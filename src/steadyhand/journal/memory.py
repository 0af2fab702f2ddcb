"""The default journal. It is bounded, so that a long-lived process does not grow for ever."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice, takewhile

from steadyhand.core.events import (
    CallFinished,
    Event,
    HistorySet,
    ModelReplied,
    RunStarted,
    SubAgentEnded,
)
from steadyhand.core.state import State
from steadyhand.errors import StoreError
from steadyhand.jsondata import Json, dumps, loads

MAX_RUNS = 1000
MAX_BYTES = 64 * 2**20  # of prompts, replies and results, as JSON
MAX_CACHE_ENTRIES = 1000


@dataclass(slots=True)
class _Stored:
    conversation: tuple[str, str | None] | None
    events: list[Event] = field(default_factory=list)
    size: int = 0
    checkpoint: bool = False
    children: dict[str, list[Event]] = field(default_factory=dict)  # they stay and go with it

    def events_of(self, run_id: str) -> list[Event]:
        return self.children.setdefault(run_id, []) if "-" in run_id else self.events


class MemoryJournal:
    """Drops the runs used least recently; never one that is open or running."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # one agent may serve several threads' event loops
        self._open: dict[str, _Stored] = {}
        self._closed: OrderedDict[str, _Stored] = OrderedDict()
        self._closed_size = 0
        self._conversations: dict[tuple[str, str | None], dict[str, _Stored]] = {}
        self._waiting: dict[str, None] = {}
        self._held: set[str] = set()
        self._cache: OrderedDict[str, tuple[float, bytes]] = OrderedDict()

    async def acquire(self, run_id: str) -> bool:
        with self._lock:
            if run_id in self._held:
                return False
            self._held.add(run_id)
            if stored := self._closed.pop(run_id, None):
                self._open[run_id] = stored
                self._closed_size -= stored.size
            return True

    async def release(self, run_id: str, *, finished: bool) -> None:
        with self._lock:
            self._held.discard(run_id)
            if run_id not in self._waiting and (stored := self._open.pop(run_id, None)):
                self._closed[run_id] = stored
                self._closed_size += stored.size
                self._drop_oldest()

    async def append(self, state: State, events: Sequence[Event]) -> None:
        with self._lock:
            stored = self._open.get(state.root if state.start.parent else state.id)
            if (len(stored.events_of(state.id)) if stored else 0) + len(events) != state.length:
                raise StoreError("store.conflict", id=state.id)
            if stored is None:
                session = state.start.session
                key = None if session is None else (session, state.start.user)
                stored = self._open[state.id] = _Stored(key)
                if key:
                    self._conversations.setdefault(key, {})[state.id] = stored
            stored.events_of(state.id).extend(events)
            stored.size += sum(map(_size, events))
            if state.start.parent:
                return
            if state.conversation.set_by == state.id:
                stored.checkpoint = True
            if state.open:
                self._waiting[state.id] = None
            else:
                self._waiting.pop(state.id, None)

    async def read(self, run_id: str, start: int = 0) -> list[Event]:
        with self._lock:
            root = run_id.partition("-")[0]
            if not (stored := self._open.get(root) or self._closed.get(root)):
                return []
            return (stored.events if run_id == root else stored.children.get(run_id, []))[start:]

    async def turns(
        self, session: str, user: str | None, before: str | None = None
    ) -> list[tuple[str, list[Event]]]:
        with self._lock:
            runs = self._conversations.get((session, user), {})
            newest: Iterator[str] = reversed(runs)
            if before in runs:
                newest = islice(dropwhile(lambda run_id: run_id != before, newest), 1, None)
            earlier = []
            for run_id in newest:
                earlier.append(run_id)
                if runs[run_id].checkpoint:
                    break
            earlier.reverse()
            for run_id in earlier:
                if run_id in self._closed:
                    self._closed.move_to_end(run_id)
            return [(run_id, runs[run_id].events[:]) for run_id in earlier]

    async def turns_after(
        self, session: str, user: str | None, after: str
    ) -> list[tuple[str, list[Event]]]:
        with self._lock:
            runs = self._conversations.get((session, user), {})
            later = list(takewhile(lambda run_id: run_id != after, reversed(runs)))
            return [(run_id, runs[run_id].events[:]) for run_id in reversed(later)]

    async def open_runs(self) -> list[str]:
        with self._lock:
            return list(self._waiting)

    async def recall(self, key: str) -> Json:
        expires_at, data = self._cache.get(key, (0.0, b""))
        return loads(data) if expires_at > time.time() else None

    async def remember(self, key: str, value: Json, seconds: float) -> None:
        with self._lock:
            self._cache.pop(key, None)
            self._cache[key] = time.time() + seconds, dumps(value)
            if len(self._cache) > MAX_CACHE_ENTRIES:
                self._cache.popitem(last=False)

    def _drop_oldest(self) -> None:
        closed = self._closed
        while len(closed) > MAX_RUNS or (self._closed_size > MAX_BYTES and len(closed) > 1):
            run_id, stored = closed.popitem(last=False)
            self._closed_size -= stored.size
            if key := stored.conversation:
                del self._conversations[key][run_id]
                if not self._conversations[key]:
                    del self._conversations[key]


def _size(event: Event) -> int:
    # Not `match`, whose patterns cost more than all the rest of an append.
    if isinstance(event, ModelReplied):
        return len(event.reply.text)
    if isinstance(event, CallFinished):
        size = len(event.result if isinstance(event.result, str) else dumps(event.result))
    elif isinstance(event, RunStarted):
        size = len(event.prompt)
    else:
        return len(dumps(event)) if isinstance(event, (HistorySet, SubAgentEnded)) else 0
    return size + sum(map(len, event.images)) if event.images else size
