"""Meeting rooms, which all users share, and each user's bookings."""

import datetime as dt
import os
import time as clock
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import Field

from steadyhand import Context, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.jsondata import Json
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.calendar.errors import CalendarError, in_language_of
from steadyhand.toolkits.calendar.times import Minutes, Slot, when
from steadyhand.toolkits.store import Store, discard, folded

Row = dict[str, Any]
People = Annotated[int, Field(ge=1, le=100_000)]
Id = Annotated[int, Field(ge=0, lt=2**63)]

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


class Rooms(Toolkit):
    """Give the agent `calendar` too: a booking requires its list_events."""

    keywords = "room rooms meeting conference booking reservation 会议室 房间 场地 预订 预约"
    kind = "room"

    def __init__(self, store: str | os.PathLike[str], calendar: Calendar) -> None:
        self._store, self._calendar = Store(store, "rooms", _metadata), calendar

    @tool(effect="read", local=True, keywords="free available find which 空 空闲 可用 找 哪间")
    def find_free_rooms(
        self,
        context: Context,
        date: dt.date,
        time: dt.time,
        minutes: Minutes = 60,
        people: People | None = None,
    ) -> list[Row] | str:
        """List the meeting rooms that are free at a time, smallest first. Use it before book_room.

        Args:
            date: The day.
            time: When the meeting starts.
            minutes: How long it lasts.
            people: How many must fit, if the user said.
        """
        with in_language_of(context):
            slot = _future_slot(context, date, time, minutes)
        rooms = self.rooms()
        if not rooms:
            return say("rooms.none", context.language)
        fitting = [room for room in rooms if room["capacity"] >= (people or 1)]
        if not fitting:
            return say("rooms.all_small", context.language, capacity=rooms[-1]["capacity"])
        with self._store.reading() as connection:
            free = [room for room in fitting if not _taken(connection, _key(room["room"]), slot)]
        return free or say("rooms.none_free", context.language, when=_when(slot, context))

    def _preview_booking(
        self,
        context: Context,
        room: str,
        date: dt.date,
        time: dt.time,
        minutes: int = 60,
        for_event: str | None = None,
    ) -> str:
        with in_language_of(context), self._store.reading() as connection:
            found, slot = _room(connection, room), _future_slot(context, date, time, minutes)
            if _taken(connection, found.key, slot):
                raise CalendarError("rooms.taken", room=found.name)
            meeting = self._meeting(context, slot, for_event)
        what = ", ".join(filter(None, [found.name, _when(slot, context), meeting]))
        return say("rooms.preview_book", context.language, what=what)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_booking,
        requires={"list_events": ["date"], "find_free_rooms": ["date", "time", "minutes"]},
        keywords="book reserve get 订 预订 预定 约 预约 定",
    )
    def book_room(
        self,
        context: Context,
        room: str,
        date: dt.date,
        time: dt.time,
        minutes: Minutes = 60,
        for_event: str | None = None,
    ) -> Row:
        """Book a meeting room. Use it after list_events and find_free_rooms for the same time.

        Args:
            room: A room that find_free_rooms shows.
            date: The day.
            time: When the meeting starts.
            minutes: How long it lasts.
            for_event: Only if the user wants the room for an event already in the calendar:
                the id that list_events shows.
        """
        # Asked again, as approval may come much later; before the lock, as it may be remote.
        refusal, meeting = None, ""
        try:
            meeting = self._meeting(
                context, Slot.at(date, time, minutes, context.now.tzinfo), for_event
            )
        except CalendarError as error:
            refusal = error  # but a retry of a booking that was made still gets its result

        def book(connection: sa.Connection) -> Row:
            if refusal:
                raise refusal
            slot = _future_slot(context, date, time, minutes)
            booking = {"starts": slot.start, "ends": slot.end, "meeting": meeting}
            id = _insert(connection, context.user, room, booking)
            return _row(_booking(connection, context.user, id), context.now.tzinfo)

        with in_language_of(context):
            result: Row = self._store.once(context.key, book)
        return result | {"status": "booked"}

    @tool(effect="read", local=True, keywords="my bookings booked show 订了 我的 查看 哪些")
    def list_room_bookings(self, context: Context, date: dt.date | None = None) -> list[Row]:
        """List the user's room bookings. Use it when they ask which rooms they have booked.

        Args:
            date: One day; leave it out for all that are still to come.
        """
        zone = context.now.tzinfo
        with in_language_of(context):
            coming = Slot(int(context.now.timestamp()), 2**40)
            return self.bookings(
                context.user, zone, Slot.days(date, None, zone) if date else coming
            )

    def _preview_cancel(self, context: Context, id: int) -> str:
        with in_language_of(context), self._store.reading() as connection:
            found = _booking(connection, context.user, id)
        time = _when(Slot(found.starts, found.ends), context)
        return say("rooms.preview_cancel", context.language, room=found.name, when=time)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_cancel,
        keywords="cancel release give up 取消 退 退订 释放",
    )
    def cancel_room_booking(self, context: Context, id: Id) -> Row:
        """Cancel a room booking; it goes to the trash. Use it when a room is no longer needed.

        Args:
            id: The id that list_room_bookings shows.
        """

        def cancel(connection: sa.Connection) -> Row:
            found = _booking(connection, context.user, id)
            row = _row(found, context.now.tzinfo)
            booking = {"starts": found.starts, "ends": found.ends, "meeting": found.meeting}
            label = f"{found.name} {when(row, context.language)}"
            content = {"room": found.name, "booking": booking}
            discard(connection, context.user, self.kind, label, content)
            connection.execute(_bookings.delete().where(_bookings.c.id == id))
            return row | {"status": "cancelled"}

        with in_language_of(context):
            result: Row = self._store.once(context.key, cancel)
        return result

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

    def add_room(self, name: str, capacity: int) -> None:
        """For a room that exists, this changes its capacity."""
        name = name.strip()
        if not (_key(name) and len(name) <= 100 and name.isprintable() and 0 < capacity <= 100_000):
            raise CalendarError("rooms.bad_room")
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
                raise CalendarError("rooms.still_booked", room=room.name)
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
            raise CalendarError("rooms.exists", room=name) from None

    def _meeting(self, context: Context, slot: Slot, for_event: str | None) -> str:
        """The title of the event that the room is for. Any other event at that time is a clash."""
        named, meeting = (for_event or "").strip().casefold(), ""
        for id, event in self._calendar.busy(context, slot):
            if meeting or named not in (id.casefold(), event.title.casefold()):
                time = when(event.row(context.now.tzinfo), context.language)
                raise CalendarError("rooms.clash", title=event.title, when=time)
            meeting = event.title
        return meeting


def _key(name: str) -> str:
    return "".join(folded(name).split())


def _future_slot(context: Context, date: dt.date, time: dt.time, minutes: int) -> Slot:
    slot = Slot.at(date, time, minutes, context.now.tzinfo)
    if slot.start + 60 <= context.now.timestamp() or slot.end <= clock.time():
        raise CalendarError("rooms.past", when=_when(slot, context))
    return slot


def _when(slot: Slot, context: Context) -> str:
    return when(slot.fields(context.now.tzinfo), context.language)


def _overlapping(slot: Slot) -> list[sa.ColumnElement[bool]]:
    return [_bookings.c.ends > slot.start, _bookings.c.starts < slot.end]


def _taken(connection: sa.Connection, key: str, slot: Slot) -> bool:
    query = sa.select(_bookings.c.id).where(_bookings.c.room_key == key, *_overlapping(slot))
    return connection.scalar(query.limit(1)) is not None


def _room(connection: sa.Connection, name: str) -> Any:
    rooms = {room.key: room for room in connection.execute(sa.select(_rooms))}
    if not rooms:
        raise CalendarError("rooms.none")
    if _key(name) not in rooms:
        known = ", ".join(sorted(room.name for room in rooms.values())[:20])
        raise CalendarError("rooms.unknown", room=name, known=known)
    return rooms[_key(name)]


def _booking(connection: sa.Connection, user: str | None, id: int | None) -> Any:
    mine = _named_bookings.where(_bookings.c.id == id, _bookings.c.user_name == (user or ""))
    if (found := connection.execute(mine).first()) is None:
        raise CalendarError("rooms.unknown_booking", id=id)
    return found


def _insert(connection: sa.Connection, user: str | None, name: str, booking: Row) -> int | None:
    room = _room(connection, name)
    row = {"room_key": room.key, "user_name": user or "", **booking}
    try:
        added = connection.execute(_bookings.insert().returning(_bookings.c.id), row)
        return int(added.scalar_one())
    except sa.exc.IntegrityError:
        raise CalendarError("rooms.taken", room=room.name) from None


def _row(booking: Any, zone: dt.tzinfo | None) -> Row:
    row = {
        "id": booking.id,
        "room": booking.name,
        **Slot(booking.starts, booking.ends).fields(zone),
    }
    return row | ({"meeting": booking.meeting} if booking.meeting else {})
