"""Rooms and bookings in the database."""

import datetime as dt
import os
import time as clock
from typing import Any

import sqlalchemy as sa

from steadyhand import Context
from steadyhand.jsondata import Json
from steadyhand.toolkits.calendar.times import Slot, when
from steadyhand.toolkits.store import Store, discard, folded
from steadyhand.toolkits.wording import CodedError

Row = dict[str, Any]

_metadata = sa.MetaData()
_rooms = sa.Table(
    "rooms",
    _metadata,
    sa.Column("key", sa.Text, primary_key=True),  # the name without case or spaces
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("capacity", sa.Integer, sa.CheckConstraint("capacity > 0"), nullable=False),
)
_bookings = sa.Table(
    "room_bookings",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("room_key", sa.Text, nullable=False),
    sa.Column("user_name", sa.Text, nullable=False),
    sa.Column("starts", sa.BigInteger, nullable=False),  # Unix seconds: the same in every zone
    sa.Column("ends", sa.BigInteger, nullable=False),
    sa.Column("meeting", sa.Text, nullable=False),
    sa.CheckConstraint("starts < ends"),
    sa.Index("room_bookings_by_room", "room_key", "ends", "starts"),
    sa.Index("room_bookings_by_user", "user_name", "ends"),
    sqlite_autoincrement=True,
)
# SQLite has one writer at a time, so no other booking can slip in between check and write.
_NO_OVERLAP = """
CREATE TRIGGER room_bookings_no_overlap_{0} AFTER {0} ON room_bookings
WHEN EXISTS (
    SELECT 1 FROM room_bookings
    WHERE room_key = NEW.room_key AND ends > NEW.starts AND starts < NEW.ends AND id != NEW.id
)
BEGIN SELECT RAISE(ABORT, 'the room is already booked'); END"""


@sa.event.listens_for(_bookings, "after_create")
def _forbid_overlaps(_: sa.Table, connection: sa.Connection, **__: object) -> None:
    for statement in ("insert", "update"):
        connection.exec_driver_sql(_NO_OVERLAP.format(statement))


_named_bookings = sa.select(_bookings, _rooms.c.name).join(
    _rooms, _rooms.c.key == _bookings.c.room_key
)


class RoomList:
    kind = "room"

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = Store(store, "rooms", _metadata)

    def rooms(self) -> list[Row]:
        query = sa.select(_rooms.c.name.label("room"), _rooms.c.capacity)
        with self._store.reading() as connection:
            rows = connection.execute(query.order_by(_rooms.c.capacity, _rooms.c.key))
            return [row._asdict() for row in rows]

    def bookings(
        self, user: str | None, zone: dt.tzinfo | None, within: Slot | None = None
    ) -> list[Row]:
        query = _named_bookings.where(_bookings.c.user_name == (user or ""))
        if within:
            query = query.where(*_overlapping(within))
        with self._store.reading() as connection:
            return [_row(r, zone) for r in connection.execute(query.order_by(_bookings.c.starts))]

    def occupancy(self, user: str | None, zone: dt.tzinfo | None, within: Slot) -> list[Row]:
        """Everyone's bookings, without who made them or what for."""
        query = _named_bookings.where(*_overlapping(within)).order_by(_bookings.c.starts)
        with self._store.reading() as connection:
            return [
                {"room": each.name, "mine": each.user_name == (user or "")}
                | Slot(each.starts, each.ends).fields(zone)
                for each in connection.execute(query)
            ]

    def add_room(self, name: str, capacity: int) -> None:
        """For a room that exists, this changes its capacity."""
        name = name.strip()
        if not (_key(name) and len(name) <= 100 and name.isprintable() and 0 < capacity <= 100_000):
            raise CodedError("rooms.bad_room")
        row = {"name": name, "capacity": capacity}
        with self._store.writing() as connection:
            update = _rooms.update().where(_rooms.c.key == _key(name))
            if not connection.execute(update, row).rowcount:
                connection.execute(_rooms.insert(), {"key": _key(name), **row})

    def remove_room(self, name: str, user: str | None = None) -> None:
        """It goes to the user's trash; its past bookings show again if it comes back."""
        with self._store.writing() as connection:
            room = _room(connection, name)
            if _taken(connection, room.key, Slot(int(clock.time()), 2**40)):
                raise CodedError("rooms.still_booked", room=room.name)
            content = {"room": room.name, "capacity": room.capacity}
            discard(connection, user, self.kind, room.name, content)
            connection.execute(_rooms.delete().where(_rooms.c.key == room.key))

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        name = content["room"]
        if "booking" in content:
            _insert(connection, user, name, content["booking"])
            return
        row = {"key": _key(name), "name": name, "capacity": content["capacity"]}
        try:
            connection.execute(_rooms.insert(), row)
        except sa.exc.IntegrityError:
            raise CodedError("rooms.exists", room=name) from None

    def _is_taken(self, name: str, slot: Slot) -> bool:
        with self._store.reading() as connection:
            return _taken(connection, _key(name), slot)

    def _listed_name(self, name: str) -> str:
        with self._store.reading() as connection:
            return str(_room(connection, name).name)

    def _get(self, id: int, user: str | None, zone: dt.tzinfo | None) -> Row:
        with self._store.reading() as connection:
            return _row(_booking(connection, user, id), zone)

    def _book(self, context: Context, name: str, slot: Slot, meeting: str) -> Row:
        def book(connection: sa.Connection) -> Row:
            booking = {"starts": slot.start, "ends": slot.end, "meeting": meeting}
            id = _insert(connection, context.user, name, booking)
            return _row(_booking(connection, context.user, id), context.now.tzinfo)

        return dict(self._store.once(context.key, book))

    def _cancel(self, context: Context, id: int) -> Row:
        def cancel(connection: sa.Connection) -> Row:
            found = _booking(connection, context.user, id)
            row = _row(found, context.now.tzinfo)
            booking = {"starts": found.starts, "ends": found.ends, "meeting": found.meeting}
            label = f"{found.name} {when(row, context.language)}"
            content = {"room": found.name, "booking": booking}
            discard(connection, context.user, self.kind, label, content)
            connection.execute(_bookings.delete().where(_bookings.c.id == id))
            return row

        return dict(self._store.once(context.key, cancel))


def _key(name: str) -> str:
    return "".join(folded(name).split())


def _overlapping(slot: Slot) -> list[sa.ColumnElement[bool]]:
    return [_bookings.c.ends > slot.start, _bookings.c.starts < slot.end]


def _taken(connection: sa.Connection, key: str, slot: Slot) -> bool:
    query = sa.select(_bookings.c.id).where(_bookings.c.room_key == key, *_overlapping(slot))
    return connection.scalar(query.limit(1)) is not None


def _room(connection: sa.Connection, name: str) -> Any:
    rooms = {room.key: room for room in connection.execute(sa.select(_rooms))}
    if not rooms:
        raise CodedError("rooms.none")
    if _key(name) not in rooms:
        known = ", ".join(sorted(room.name for room in rooms.values())[:20])
        raise CodedError("rooms.unknown", room=name, known=known)
    return rooms[_key(name)]


def _booking(connection: sa.Connection, user: str | None, id: int | None) -> Any:
    mine = _named_bookings.where(_bookings.c.id == id, _bookings.c.user_name == (user or ""))
    if (found := connection.execute(mine).first()) is None:
        raise CodedError("rooms.unknown_booking", id=id)
    return found


def _insert(connection: sa.Connection, user: str | None, name: str, booking: Row) -> int | None:
    room = _room(connection, name)
    row = {"room_key": room.key, "user_name": user or "", **booking}
    try:
        added = connection.execute(_bookings.insert().returning(_bookings.c.id), row)
        return int(added.scalar_one())
    except sa.exc.IntegrityError:
        raise CodedError("rooms.taken", room=room.name) from None


def _row(booking: Any, zone: dt.tzinfo | None) -> Row:
    row = {
        "id": booking.id,
        "room": booking.name,
        **Slot(booking.starts, booking.ends).fields(zone),
    }
    return row | ({"meeting": booking.meeting} if booking.meeting else {})
