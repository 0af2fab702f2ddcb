"""The journal in a database, shared by every process that names the same store."""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout

from steadyhand.core.events import FORMAT_VERSION, ApprovalAsked, CallFinished, Event
from steadyhand.core.facts import clip
from steadyhand.core.state import State
from steadyhand.errors import StoreError
from steadyhand.journal import tables
from steadyhand.journal.database import Database
from steadyhand.journal.tables import cache, calls, events, runs
from steadyhand.jsondata import Json, as_text, dumps, loads
from steadyhand.threads import in_thread

_SUMMARY_CHARACTERS = 200

# Built once: constructing a statement costs more than running it.
_ADD_EVENTS, _ADD_RUN, _ADD_CALLS = events.insert(), runs.insert(), calls.insert()
_UPDATE_RUN = runs.update().where(runs.c.id == sa.bindparam("run"))
_READ = (
    sa.select(events.c.position, events.c.kind, events.c.data)
    .where(events.c.run_id == sa.bindparam("run"), events.c.position >= sa.bindparam("start"))
    .order_by(events.c.position)
)


class SqlJournal:
    def __init__(self, store: str | os.PathLike[str]) -> None:
        self.database = Database(store, "journal", tables.metadata, FORMAT_VERSION)
        self._locks: dict[str, BaseFileLock] = {}
        self._checked = False

    async def acquire(self, run_id: str) -> bool:
        # An operating system lock, not a lease: it ends exactly when its process does.
        if not self._checked:
            await in_thread(self.database.open)
            self._checked = True
        try:
            lock = FileLock(self.database.lock_file(run_id), mode=0o600, thread_local=False)
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError as error:
            raise StoreError("store.failed", path=self.database.path, why=error) from error
        self._locks[run_id] = lock
        return True

    async def release(self, run_id: str, *, finished: bool) -> None:
        self._locks.pop(run_id).release()
        if finished:  # nothing can be appended now, so it does not matter who locks it next
            self.remove_lock_file(run_id)

    def remove_lock_file(self, run_id: str) -> None:
        with contextlib.suppress(OSError):
            self.database.lock_file(run_id).unlink()

    async def append(self, state: State, new: Sequence[Event]) -> None:
        first = state.length - len(new)
        event_rows = [
            {"run_id": state.id, "position": position, **tables.encode(event)}
            for position, event in enumerate(new, first)
        ]
        call_rows = [_call_row(state, ending) for event in new if (ending := _ending(event))]
        standing = {"status": state.status, "open": state.open, "updated_at": state.updated_at}
        if state.conversation.set_by == state.id:
            standing["checkpoint"] = True

        def write() -> None:
            with self.database.writing() as connection:
                connection.execute(_ADD_EVENTS, event_rows)
                if first == 0:
                    owner = {"session": state.start.session, "user_name": state.start.user}
                    if state.start.parent:  # no turn of the conversation
                        owner |= {"session": None, "root": state.root}
                    connection.execute(_ADD_RUN, {"id": state.id, **owner, **standing})
                elif not connection.execute(_UPDATE_RUN, {"run": state.id, **standing}).rowcount:
                    raise StoreError("store.conflict", id=state.id)  # pruned meanwhile
                if call_rows:
                    connection.execute(_ADD_CALLS, call_rows)

        try:
            await in_thread(write)
        except sa.exc.IntegrityError as error:
            raise StoreError("store.conflict", id=state.id) from error

    async def read(self, run_id: str, start: int = 0) -> list[Event]:
        return self._decode(await self._select(_READ, run=run_id, start=start), start)

    async def turns(
        self, session: str, user: str | None, before: str | None = None
    ) -> list[tuple[str, list[Event]]]:
        earlier = [runs.c.session == session, runs.c.user_name == user]
        if before:
            earlier.append(runs.c.number < _number_of(before))
        first = sa.select(sa.func.max(runs.c.number)).where(
            *earlier, runs.c.checkpoint == sa.true()
        )
        since = sa.func.coalesce(first.correlate(None).scalar_subquery(), 0)
        return await self._runs(*earlier, runs.c.number >= since)

    async def turns_after(
        self, session: str, user: str | None, after: str
    ) -> list[tuple[str, list[Event]]]:
        later = runs.c.number > _number_of(after)
        return await self._runs(runs.c.session == session, runs.c.user_name == user, later)

    async def _runs(self, *conditions: sa.ColumnElement[bool]) -> list[tuple[str, list[Event]]]:
        query = (
            sa.select(runs.c.id, events.c.position, events.c.kind, events.c.data)
            .join(events, events.c.run_id == runs.c.id)
            .where(*conditions)
            .order_by(runs.c.number, events.c.position)
        )
        by_run = groupby(await self._select(query), lambda row: row.id)
        return [(run_id, self._decode(rows)) for run_id, rows in by_run]

    async def open_runs(self) -> list[str]:
        query = sa.select(runs.c.id).where(runs.c.open == sa.true(), runs.c.root.is_(None))
        query = query.order_by(runs.c.number)
        return [row.id for row in await self._select(query)]

    async def recall(self, key: str) -> Json:
        query = sa.select(cache.c.value).where(cache.c.key == key, cache.c.expires_at > time.time())
        rows = await self._select(query)
        return loads(rows[0].value) if rows else None

    async def remember(self, key: str, value: Json, seconds: float) -> None:
        now = time.time()
        row = {"key": key, "value": dumps(value).decode(), "expires_at": now + seconds}

        def write() -> None:
            with self.database.writing() as connection:
                stale = (cache.c.key == key) | (cache.c.expires_at <= now)
                connection.execute(cache.delete().where(stale))
                connection.execute(cache.insert(), row)

        await in_thread(write)

    async def _select(self, query: sa.Executable, **values: object) -> Sequence[Any]:
        def select() -> Sequence[Any]:
            with self.database.reading() as connection:
                return connection.execute(query, values).all()

        return await in_thread(select)

    def _decode(self, rows: Iterable[Any], start: int = 0) -> list[Event]:
        decoded = []
        try:
            for position, row in enumerate(rows, start):
                if row.position != position:  # a lost "started" could let a write run twice
                    raise ValueError(f"event {position} is missing")
                decoded.append(tables.decode(row.kind, row.data))
        except (KeyError, TypeError, ValueError) as error:
            raise StoreError("store.damaged", path=self.database.path, why=error) from error
        return decoded


def _number_of(run_id: str) -> sa.ScalarSelect[Any]:
    return sa.select(runs.c.number).where(runs.c.id == run_id).correlate(None).scalar_subquery()


def _ending(event: Event) -> CallFinished | None:
    """An interrupted attempt is logged as soon as it is known, however it is settled later."""
    if isinstance(event, ApprovalAsked) and event.reason == "outcome_unknown":
        return CallFinished(
            call_id=event.call_id,
            outcome="interrupted",
            result=None,
            shown=event.note or "",
            at=event.at,
        )
    return event if isinstance(event, CallFinished) else None


def _call_row(state: State, event: CallFinished) -> dict[str, object]:
    call = state.conversation.calls[event.call_id]
    return {
        "run_id": state.id,
        "id": call.id,
        "at": event.at,
        "user_name": state.start.user,
        "name": call.name,
        "arguments": as_text(call.arguments),
        "effect": call.effect,
        "outcome": event.outcome,
        "seconds": event.seconds,
        "cached": event.cached,
        "approved_by": call.approved_by,
        "summary": clip(event.shown, _SUMMARY_CHARACTERS),
    }
