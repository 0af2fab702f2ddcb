"""Events in the store on this machine."""

import datetime as dt
import os
import re
import time

import sqlalchemy as sa

from steadyhand.toolkits.calendar import ics
from steadyhand.toolkits.calendar.backend import Change, Edit, Row
from steadyhand.toolkits.calendar.series import Series
from steadyhand.toolkits.calendar.times import Slot
from steadyhand.toolkits.store import Store

_YEAR = 366 * 86400
_EVER = 2**40
_ANY_ZONE = 14 * 3600  # how far a date or a floating time can be from UTC

_metadata = sa.MetaData()
_events = sa.Table(
    "calendar_events",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("ics", sa.Text, nullable=False),
    sa.Column("indexed_at", sa.BigInteger, nullable=False),
    sa.UniqueConstraint("user_name", "uid"),
    sqlite_autoincrement=True,
)
# When each event may occur, so that a query parses few of them. All derived from `ics`.
_spans = sa.Table(
    "calendar_spans",
    _metadata,
    sa.Column("event_id", sa.Integer, nullable=False, index=True),
    sa.Column("starts", sa.BigInteger, nullable=False),
    sa.Column("ends", sa.BigInteger, nullable=False),
    sa.Index("calendar_spans_by_time", "ends", "starts", "event_id"),
)
_by_uid = sa.select(_events.c.id, _events.c.ics).where(
    _events.c.user_name == sa.bindparam("user"), _events.c.uid == sa.bindparam("uid")
)
_insert_event = _events.insert().returning(_events.c.id)
_insert_spans = _spans.insert()
_forget_spans = _spans.delete().where(_spans.c.event_id == sa.bindparam("id"))


class LocalEvents:
    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = Store(store, "calendar", _metadata)

    def find(self, user: str, within: Slot | None) -> dict[str, Series]:
        query = sa.select(_events).where(_events.c.user_name == user)
        if within:
            near = (_spans.c.ends >= within.start, _spans.c.starts <= within.end)
            query = query.where(_events.c.id.in_(sa.select(_spans.c.event_id).where(*near)))
        with self._store.reading() as connection:
            rows = connection.execute(query).all()
        found = [(row, ics.read(row.ics)[0]) for row in rows]
        # The index of a repeating event reaches two years ahead, and is renewed on use.
        aged = [(r, s) for r, s in found if s.repeats and r.indexed_at < time.time() - _YEAR]
        for row, series in aged:
            with self._store.writing() as connection:
                same = _events.update().where(_events.c.id == row.id, _events.c.ics == row.ics)
                if connection.execute(same, {"indexed_at": int(time.time())}).rowcount:
                    _index(connection, row.id, _spans_of(series))
        return {f"e{row.id}": series for row, series in found}

    def uid_of(self, user: str, id: str) -> str | None:
        if not re.fullmatch(r"e[0-9]{1,15}", id):
            return None
        mine = (_events.c.id == int(id[1:]), _events.c.user_name == user)
        with self._store.reading() as connection:
            uid: str | None = connection.scalar(sa.select(_events.c.uid).where(*mine))
        return uid

    def get(self, user: str, uid: str) -> Series | None:
        with self._store.reading() as connection:
            row = connection.execute(_by_uid, {"user": user, "uid": uid}).first()
        return None if row is None else ics.read(row.ics)[0]

    def change(self, user: str, key: str, uid: str, edit: Edit) -> Row:
        result: Row = self._store.once(key, lambda c: self._apply(c, user, uid, edit))
        return result

    def restore(self, connection: sa.Connection, user: str, uid: str, edit: Edit) -> Row:
        _metadata.create_all(connection)
        return self._apply(connection, user, uid, edit)

    def _apply(self, connection: sa.Connection, user: str, uid: str, edit: Edit) -> Row:
        row = connection.execute(_by_uid, {"user": user, "uid": uid}).first()
        before = None if row is None else ics.read(row.ics)[0]
        change = edit(before)
        id = None if row is None else row.id
        if change.series is not before:
            id = _save(connection, user, id, change, _spans_of(change.series))
        return {"id": f"e{id}", **change.result}

    def load(self, user: str, edits: dict[str, Edit]) -> list[Row]:
        # The slow part comes before the transaction, so that other writers need not wait.
        mine = sa.select(_events.c.uid, _events.c.id, _events.c.ics)
        mine = mine.where(_events.c.user_name == user)
        with self._store.reading() as connection:
            seen = {row.uid: row for row in connection.execute(mine)}
        results, prepared = {}, {}
        for uid, edit in edits.items():
            before = ics.read(seen[uid].ics)[0] if uid in seen else None
            change = edit(before)
            results[uid] = change.result
            if change.series is not None and change.series is not before:
                _ = change.series.text  # worked out once, and kept
                prepared[uid] = change, _spans_of(change.series)
        with self._store.writing() as connection:
            current = {row.uid: row for row in connection.execute(mine)}
            for uid, (change, spans) in prepared.items():
                if current.get(uid) == seen.get(uid):
                    _save(connection, user, seen[uid].id if uid in seen else None, change, spans)
                else:
                    results[uid] = self._apply(connection, user, uid, edits[uid])
        return list(results.values())


def _save(
    connection: sa.Connection, user: str, id: int | None, change: Change, spans: list[Slot]
) -> int | None:
    change.keep_removed(connection, user)
    if change.series is None:
        connection.execute(_events.delete().where(_events.c.id == id))
    else:
        row: Row = {"ics": change.series.text, "indexed_at": int(time.time())}
        if id is None:
            row |= {"user_name": user, "uid": change.series.uid}
            id = connection.scalar(_insert_event, row)
        else:
            connection.execute(_events.update().where(_events.c.id == id), row)
    _index(connection, id, spans)
    return id


def _index(connection: sa.Connection, id: int | None, spans: list[Slot]) -> None:
    connection.execute(_forget_spans, {"id": id})
    if spans:
        rows = [{"event_id": id, "starts": span.start, "ends": span.end} for span in spans]
        connection.execute(_insert_spans, rows)


def _spans_of(series: Series | None) -> list[Slot]:
    """Exact from a year ago to two years ahead; beyond that, a repeating event may always occur."""
    if series is None:
        return []
    now = int(time.time())
    if series.repeats:
        window = Slot(now - _YEAR, now + 2 * _YEAR)
        found = series.occurrences(window, dt.UTC)
        spans = [Slot(-_EVER, window.start + _ANY_ZONE), Slot(window.end - _ANY_ZONE, _EVER)]
    else:
        found, spans = [series.first(dt.UTC)], []
    fixed = series.clock(None) is not None
    for each in found:
        margin = 0 if fixed and not each.all_day else _ANY_ZONE
        spans.append(Slot(each.slot.start - margin, each.slot.end + margin))
    return spans
