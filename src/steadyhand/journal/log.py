"""Looking into a store without a model: what waits, what ran, and how it went."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from typing import Any, TypedDict, Unpack

import sqlalchemy as sa

from steadyhand.core.driver import look_up
from steadyhand.core.events import Effect, Outcome
from steadyhand.core.exchange import as_shown
from steadyhand.core.family import all_calls
from steadyhand.core.journal import load, load_after
from steadyhand.core.state import Call, State
from steadyhand.core.timeline import Entry, timeline
from steadyhand.core.views import Run, view
from steadyhand.errors import StoreError, UsageError
from steadyhand.journal.sql import SqlJournal
from steadyhand.journal.tables import cache, calls, events, runs
from steadyhand.jsondata import JsonObject, loads, well_formed
from steadyhand.threads import run_blocking

_PRUNE_BATCH = 200  # runs per transaction, so that live runs never wait long


class Filters(TypedDict, total=False):
    run: str | None
    tool: str | None
    outcome: str | None
    user: str | None  # "" for the runs that name no user
    since: datetime | None
    until: datetime | None


@dataclass(slots=True, frozen=True)
class LoggedCall:
    run_id: str
    id: str
    at: datetime
    user: str | None
    name: str
    arguments: JsonObject
    effect: Effect | None
    outcome: Outcome
    seconds: float
    cached: bool
    approved_by: str | None
    summary: str


@dataclass(slots=True)
class ToolStatistics:
    name: str
    calls: int
    outcomes: dict[str, int]
    cached: int
    mean_seconds: float  # of the calls that ran
    max_seconds: float


@dataclass(slots=True, frozen=True)
class Conversation:
    session: str
    at: datetime  # of its latest turn
    turns: int
    opening: str  # its first request


@dataclass(slots=True, frozen=True)
class Turn:
    prompt: str
    run: Run
    calls: list[Call]  # all that have an outcome, refused and denied ones too


class Log:
    """The record of a store. Its methods block; personal data is masked except in a `Run`."""

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._journal = SqlJournal(store)
        self._database = self._journal.database

    def run(self, run_id: str) -> Run:
        return view(run_blocking(look_up(self._journal, run_id)))

    def turn(self, run_id: str) -> Turn:
        return _turn(run_blocking(look_up(self._journal, run_id)))

    def turns(
        self, last: int, user: str | None = None, session: str | None = None, *, open: bool = False
    ) -> Iterator[Turn]:
        """The user's latest runs, oldest first; with `open`, only those of `open_runs`."""
        query = sa.select(runs.c.id).where(runs.c.user_name == user, runs.c.root.is_(None))
        if session is not None:
            query = query.where(runs.c.session == session)
        if open:
            query = query.where(runs.c.open == sa.true())
        with self._database.reading() as connection:
            ids = connection.scalars(query.order_by(runs.c.number.desc()).limit(last)).all()
        state = None
        for run_id in reversed(ids):
            # Loading each turn with all those before it would take quadratic time.
            follows = state if session is not None and not open else None
            state = follows and run_blocking(load_after(self._journal, run_id, follows))
            if state is None or state.end is None:
                state = run_blocking(look_up(self._journal, run_id))
            yield _turn(state)

    def root_of(self, run_id: str, user: str | None) -> str | None:
        """The outermost run of this one, or None unless it is the user's."""
        query = sa.select(sa.func.coalesce(runs.c.root, runs.c.id))
        query = query.where(runs.c.id == well_formed(run_id), runs.c.user_name == user)
        with self._database.reading() as connection:
            root: str | None = connection.scalar(query)
        return root

    def shown(self, run_id: str) -> list[JsonObject]:
        """The conversation up to this run's end as the model read it, as OpenAI-style messages."""
        return list(as_shown(run_blocking(load(self._journal, run_id))))

    def open_runs(self) -> Iterator[Run]:
        """Runs with a write that waits, or that was approved and has no result; newest first."""
        damage = None
        for run_id in reversed(run_blocking(self._journal.open_runs())):
            try:
                yield self.run(run_id)
            except StoreError as error:  # raised last, so that it hides no sound run
                damage = error
        if damage:
            raise damage

    def conversations(self, last: int, user: str | None = None) -> list[Conversation]:
        """The user's latest conversations, newest first."""
        latest = sa.func.max(runs.c.number)
        query = (
            sa.select(runs.c.session, sa.func.count(), sa.func.min(runs.c.number), latest)
            .where(runs.c.session.is_not(None), runs.c.user_name == user)
            .group_by(runs.c.session)
            .order_by(latest.desc())
            .limit(last)
        )
        start = sa.select(events.c.data).join(runs, runs.c.id == events.c.run_id)
        start = start.where(events.c.position == 0, runs.c.number == sa.bindparam("n"))
        found = []
        with self._database.reading() as connection:
            for session, turns, *ends in connection.execute(query).all():
                first, newest = (loads(connection.scalar(start, {"n": n}) or "") for n in ends)
                at = datetime.fromisoformat(newest["now"])
                found.append(Conversation(session, at, turns, first["prompt"]))
        return found

    def timeline(self, run_id: str) -> list[Entry]:
        """With the steps of its sub-agents, in the order in which they happened."""
        state = run_blocking(load(self._journal, run_id))
        own = timeline(state, run_blocking(self._journal.read(run_id))[: state.length])
        begun = (each.run_id for each in state.calls if each.run_id)
        inner = [self.timeline(each) for each in begun if run_blocking(self._journal.read(each))]
        return list(merge(own, *inner, key=lambda entry: entry.at))

    def calls(self, *, last: int | None = None, **filters: Unpack[Filters]) -> Iterator[LoggedCall]:
        """Finished calls, oldest first; with `last`, only that many of the newest."""
        query = sa.select(calls).where(*_conditions(filters))
        if last is None:
            query = query.order_by(calls.c.at, calls.c.number)
        else:
            # Chosen from an index first, so that only the rows wanted are read.
            newest = query.with_only_columns(calls.c.number).order_by(calls.c.at.desc()).limit(last)
            chosen = calls.c.number.in_(newest.correlate(None))
            query = sa.select(calls).where(chosen).order_by(calls.c.at, calls.c.number)
        with self._database.reading() as connection:
            yield from map(_logged_call, connection.execution_options(yield_per=500).execute(query))

    def statistics(self, **filters: Unpack[Filters]) -> list[ToolStatistics]:
        query = (
            sa.select(
                calls.c.name,
                calls.c.outcome,
                sa.func.count(),
                sa.func.sum(sa.cast(calls.c.cached, sa.Integer)),
                sa.func.sum(calls.c.seconds),
                sa.func.max(calls.c.seconds),
            )
            .where(*_conditions(filters))
            .group_by(calls.c.name, calls.c.outcome)
        )
        with self._database.reading() as connection:
            groups: dict[str, list[Any]] = {}
            for row in connection.execute(query):
                groups.setdefault(row.name, []).append(row)
        return sorted(map(_statistics, groups.values()), key=lambda tool: -tool.calls)

    def prune(self, before: datetime) -> int:
        """Delete the runs last changed before then, and return their number.

        An open run stays. So does all of a conversation that is open or has gone on since: its
        later turns need the earlier ones' placeholders.
        """
        later, cutoff = runs.alias(), _timestamp("before", before)
        in_use = sa.exists().where(
            later.c.session == runs.c.session,
            later.c.user_name.is_not_distinct_from(runs.c.user_name),
            later.c.open | (later.c.updated_at >= cutoff),
        )
        prunable = sa.select(runs.c.id).where(
            ~runs.c.open, runs.c.root.is_(None), runs.c.updated_at < cutoff, ~in_use
        )
        with self._database.reading() as connection:
            candidates = connection.scalars(prunable).all()
        pruned = 0
        for start in range(0, len(candidates), _PRUNE_BATCH):
            batch = candidates[start : start + _PRUNE_BATCH]
            with self._database.writing() as connection:
                roots = connection.scalars(prunable.where(runs.c.id.in_(batch))).all()
                ids = connection.scalars(_families(roots)).all()
                connection.execute(events.delete().where(events.c.run_id.in_(ids)))
                connection.execute(calls.delete().where(calls.c.run_id.in_(ids)))
                connection.execute(runs.delete().where(runs.c.id.in_(ids)))
                connection.execute(cache.delete())
            for run_id in ids:
                self._journal.remove_lock_file(run_id)
            pruned += len(roots)
        return pruned


def _turn(state: State) -> Turn:
    ended = [call for call in all_calls(state) if call.outcome and not call.plans]
    return Turn(state.conversation.vault.reveal(state.start.prompt), view(state), ended)


def _families(run_ids: Sequence[str]) -> sa.Select[Any]:
    return sa.select(runs.c.id).where(runs.c.id.in_(run_ids) | runs.c.root.in_(run_ids))


def _conditions(filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
    columns = {"tool": "name", "outcome": "outcome", "user": "user_name"}
    for name, value in filters.items():
        if value is None:
            continue
        if name == "run":
            yield calls.c.run_id.in_(_families([well_formed(str(value))]))
        elif name == "user" and value == "":
            yield calls.c.user_name.is_(None)
        elif name in columns:
            yield calls.c[columns[name]] == well_formed(str(value))
        elif name in ("since", "until"):
            at = _timestamp(name, value)
            yield calls.c.at >= at if name == "since" else calls.c.at < at
        else:
            known = " | ".join(Filters.__annotations__)
            raise UsageError("run.bad_option", name="filter", expected=known, value=name)


def _timestamp(name: str, value: object) -> float:
    if not isinstance(value, datetime):
        raise UsageError("run.bad_option", name=name, expected="datetime", value=repr(value))
    return value.timestamp()


def _logged_call(row: Any) -> LoggedCall:
    _, run_id, call_id, at, user, name, arguments, *rest = row
    when = datetime.fromtimestamp(at).astimezone()
    return LoggedCall(run_id, call_id, when, user, name, loads(arguments), *rest)


def _statistics(rows: list[Any]) -> ToolStatistics:
    names, outcomes, counts, cached, seconds, longest = zip(*rows, strict=True)
    ran = sum(count for count, spent in zip(counts, seconds, strict=True) if spent)
    by_outcome = dict(zip(outcomes, counts, strict=True))
    mean = sum(seconds) / ran if ran else 0.0
    return ToolStatistics(names[0], sum(counts), by_outcome, sum(cached), mean, max(longest))
