"""Events in a CalDAV account. This machine keeps only their short ids, and the trash."""

import os
import re
from urllib.parse import urlsplit

import sqlalchemy as sa

from steadyhand.jsondata import Json
from steadyhand.toolkits.calendar import ics
from steadyhand.toolkits.calendar.account import CalDAV, Resource
from steadyhand.toolkits.calendar.backend import Change, Edit, Row
from steadyhand.toolkits.calendar.series import Series, text_of
from steadyhand.toolkits.calendar.times import Slot
from steadyhand.toolkits.store import Store
from steadyhand.toolkits.wording import CodedError

_STAMP = "X-STEADYHAND-CHANGE"  # tells a retry that the first attempt reached the server

_metadata = sa.MetaData()
_links = sa.Table(
    "calendar_links",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("calendar", sa.Text, nullable=False),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.UniqueConstraint("calendar", "uid"),
    sqlite_autoincrement=True,
)


class RemoteEvents:
    def __init__(self, store: str | os.PathLike[str], account: CalDAV) -> None:
        self._store, self._account = Store(store, "caldav", _metadata), account

    def find(self, user: str, within: Slot | None) -> dict[str, Series]:
        found = self._search(within)
        with self._store.writing() as connection:
            return {self._link(connection, s.uid, file.path): s for file, s in found}

    def uid_of(self, user: str, id: str) -> str | None:
        if not re.fullmatch(r"c[0-9]{1,15}", id):
            return None
        query = sa.select(_links.c.uid).where(_links.c.id == int(id[1:]), self._here())
        with self._store.reading() as connection:
            uid: str | None = connection.scalar(query)
        return uid

    def get(self, user: str, uid: str) -> Series | None:
        return _parsed(self._account.get(self._path(uid)))

    def change(self, user: str, key: str, uid: str, edit: Edit) -> Row:
        """The result and the trash are committed first, so a crash at any point loses nothing."""
        if done := self._store.recall(key):
            return dict(done)
        path, stamp = self._path(uid), ics.digest(key)
        file = self._account.get(path)
        before = _parsed(file)
        begun = self._store.recall(f"{key}/begun")
        if before is None:
            arrived = begun is not None and begun["existed"]
        else:
            arrived = any(text_of(event, _STAMP) == stamp for event in before.events)
        if begun is None or not arrived:
            change = edit(before)

            def begin(connection: sa.Connection) -> Json:
                change.keep_removed(connection, user)
                result = {"id": self._link(connection, uid, path), **change.result}
                return {"result": result, "existed": before is not None}

            begun = self._store.once(f"{key}/begun", begin)
            if change.series is not None:
                change.series.main[_STAMP] = stamp
            self._send(path, change, file, before)
        result: Row = self._store.once(key, lambda _: begun["result"])
        return result

    def restore(self, connection: sa.Connection, user: str, uid: str, edit: Edit) -> Row:
        _metadata.create_all(connection)
        path = self._path_in(connection, uid)
        file = self._account.get(path)
        before = _parsed(file)
        change = edit(before)
        self._send(path, change, file, before)
        return change.result

    def load(self, user: str, edits: dict[str, Edit]) -> list[Row]:
        """CalDAV has no transactions: after a failure, the same import adds the rest."""
        known = {series.uid: (file, series) for file, series in self._search(None)}
        results: list[Row] = []
        for uid, edit in edits.items():
            file, before = known.get(uid, (None, None))
            change = edit(before)
            if change.removed is not None:
                with self._store.writing() as connection:
                    change.keep_removed(connection, user)
            try:
                self._send(file.path if file else self._path(uid), change, file, before)
            except CodedError as error:
                raise CodedError("calendar.import_broke", done=len(results), why=error) from error
            results.append(change.result)
        return results

    def _search(self, within: Slot | None) -> list[tuple[Resource, Series]]:
        return [(file, s) for file in self._account.search(within) for s in ics.read(file.text)]

    def _send(
        self, path: str, change: Change, file: Resource | None, before: Series | None
    ) -> None:
        if change.series is not before:
            text = None if change.series is None else ics.write([change.series])
            self._account.put(path, text, file)

    @property
    def _calendar(self) -> str:
        parts = urlsplit(self._account.address)
        return f"{parts.hostname}{parts.path}"

    def _here(self) -> sa.ColumnElement[bool]:
        return _links.c.calendar == self._calendar

    def _path(self, uid: str) -> str:
        with self._store.reading() as connection:
            return self._path_in(connection, uid)

    def _path_in(self, connection: sa.Connection, uid: str) -> str:
        query = sa.select(_links.c.path).where(self._here(), _links.c.uid == uid)
        known: str | None = connection.scalar(query)
        return known or f"{urlsplit(self._account.address).path}{ics.digest(uid)}.ics"

    def _link(self, connection: sa.Connection, uid: str, path: str) -> str:
        row = connection.execute(sa.select(_links).where(self._here(), _links.c.uid == uid)).first()
        if row is None:
            new = {"calendar": self._calendar, "uid": uid, "path": path}
            return f"c{connection.scalar(_links.insert().returning(_links.c.id), new)}"
        if row.path != path:
            connection.execute(_links.update().where(_links.c.id == row.id), {"path": path})
        return f"c{row.id}"


def _parsed(file: Resource | None) -> Series | None:
    return None if file is None else next(iter(ics.read(file.text)), None)
