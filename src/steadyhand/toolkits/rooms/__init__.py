"""Meeting rooms, which all users share, and each user's bookings."""

import datetime as dt
import os
import time as clock
from typing import Annotated

from pydantic import Field

from steadyhand import Context, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.calendar.times import Minutes, Slot, when
from steadyhand.toolkits.rooms.storage import RoomList, Row
from steadyhand.toolkits.wording import CodedError, worded_in

People = Annotated[int, Field(ge=1, le=100_000)]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Rooms(RoomList, Toolkit):
    """Give the agent `calendar` too: a booking requires its list_events."""

    keywords = "room rooms meeting conference booking reservation 会议室 房间 场地 预订 预约"

    def __init__(self, store: str | os.PathLike[str], calendar: Calendar) -> None:
        super().__init__(store)
        self._calendar = calendar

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
        with worded_in(context.language):
            slot = _future_slot(context, date, time, minutes)
        rooms = self.rooms()
        if not rooms:
            return say("rooms.none", context.language)
        fitting = [room for room in rooms if room["capacity"] >= (people or 1)]
        if not fitting:
            return say("rooms.all_small", context.language, capacity=rooms[-1]["capacity"])
        free = [room for room in fitting if not self._is_taken(room["room"], slot)]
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
        with worded_in(context.language):
            name, slot = self._listed_name(room), _future_slot(context, date, time, minutes)
            if self._is_taken(name, slot):
                raise CodedError("rooms.taken", room=name)
            meeting = self._meeting(context, slot, for_event)
        what = ", ".join(filter(None, [name, _when(slot, context), meeting]))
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
        # A retry gets its booking, whatever has changed since.
        if not (booked := self._store.recall(context.key)):
            with worded_in(context.language):  # checked again, as approval may come much later
                slot = _future_slot(context, date, time, minutes)
                booked = self._book(context, room, slot, self._meeting(context, slot, for_event))
        return {**booked, "status": "booked"}

    @tool(effect="read", local=True, keywords="my bookings booked show 订了 我的 查看 哪些")
    def list_room_bookings(self, context: Context, date: dt.date | None = None) -> list[Row]:
        """List the user's room bookings. Use it when they ask which rooms they have booked.

        Args:
            date: One day; leave it out for all that are still to come.
        """
        zone = context.now.tzinfo
        with worded_in(context.language):
            coming = Slot(int(context.now.timestamp()), 2**40)
            return self.bookings(
                context.user, zone, Slot.days(date, None, zone) if date else coming
            )

    def _preview_cancel(self, context: Context, id: int) -> str:
        with worded_in(context.language):
            row = self._get(id, context.user, context.now.tzinfo)
        time = when(row, context.language)
        return say("rooms.preview_cancel", context.language, room=row["room"], when=time)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_cancel,
        keywords="cancel release give up 取消 退 退订 释放",
    )
    def cancel_room_booking(self, context: Context, id: Id) -> Row:
        """Cancel a room booking; it goes to the trash. Use it when the user gives up a room.

        Args:
            id: The id that list_room_bookings shows.
        """
        with worded_in(context.language):
            return self._cancel(context, id) | {"status": "cancelled"}

    def _meeting(self, context: Context, slot: Slot, for_event: str | None) -> str:
        """The title of the event that the room is for. Any other event at that time is a clash."""
        named, meeting = (for_event or "").strip().casefold(), ""
        for id, event in self._calendar.busy(context, slot):
            if meeting or named not in (id.casefold(), event.title.casefold()):
                time = when(event.row(context.now.tzinfo), context.language)
                raise CodedError("rooms.clash", title=event.title, when=time)
            meeting = event.title
        return meeting


def _future_slot(context: Context, date: dt.date, time: dt.time, minutes: int) -> Slot:
    slot = Slot.at(date, time, minutes, context.now.tzinfo)
    if slot.start + 60 <= context.now.timestamp() or slot.end <= clock.time():
        raise CodedError("rooms.past", when=_when(slot, context))
    return slot


def _when(slot: Slot, context: Context) -> str:
    return when(slot.fields(context.now.tzinfo), context.language)
