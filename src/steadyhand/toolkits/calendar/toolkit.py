"""The calendar's tools."""

import datetime as dt
import os
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import StringConstraints

from steadyhand import Context, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.errors import missing_extra
from steadyhand.jsondata import Json
from steadyhand.toolkits.calendar.account import CalDAV
from steadyhand.toolkits.calendar.times import DAY, Minutes, Occurrence, Slot, when
from steadyhand.toolkits.wording import CodedError, worded_in

if TYPE_CHECKING:
    from steadyhand.toolkits.calendar.agenda import Agenda
    from steadyhand.toolkits.calendar.backend import Backend

Row = dict[str, Any]
Repeat = Literal["daily", "weekdays", "weekly", "monthly", "yearly"]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
Title = Annotated[Text, StringConstraints(min_length=1)]
_LONGEST_RANGE = 366


class Calendar(Toolkit):
    """Events are kept in `store`, or with an `account` on its server."""

    keywords = (
        "calendar schedule agenda event meeting appointment 日历 日程 行程 安排 会议 开会 约会 活动"
    )
    kind = "event"

    def __init__(self, store: str | os.PathLike[str], account: CalDAV | None = None) -> None:
        self.account, self._store = account, store
        self._backend: Backend | None = None

    @tool(effect="read", local=True, keywords="show what busy plans 查看 看看 有什么 哪些 忙")
    def list_events(
        self, context: Context, date: dt.date, until: dt.date | None = None
    ) -> list[Row]:
        """List the calendar's events. Use it when the user asks about meetings or their schedule.

        Args:
            date: The day, or the first of several.
            until: The last day, only when several are wanted.
        """
        with worded_in(context.language):
            return self.find(context.user, context.now.tzinfo, date, until)

    @tool(effect="read", local=True, keywords="free available gap when 有空 空闲 空档 什么时候")
    def find_free_time(
        self,
        context: Context,
        date: dt.date,
        minutes: Minutes = 30,
        earliest: dt.time = dt.time(9),
        latest: dt.time = dt.time(18),
    ) -> list[Row] | str:
        """Find the gaps in one day's calendar. Use it when the user asks when they are free.

        Args:
            date: The day.
            minutes: The shortest gap of use.
            earliest: Look from this time on.
            latest: Look up to this time.
        """
        zone = context.now.tzinfo
        with worded_in(context.language):
            start = Slot.at(date, earliest, 0, zone).start
            end = Slot.at(date + DAY if latest == dt.time() else date, latest, 0, zone).start
            if end <= start:
                raise CodedError("calendar.backwards", first=earliest, last=latest)
            taken = [each.slot for _, each in self.busy(context, Slot(start, end))]
        gaps, free_from = [], max(start, int(context.now.timestamp()) // 60 * 60)
        for slot in [*taken, Slot(end, end)]:
            if slot.start - free_from >= minutes * 60:
                gaps.append(Slot(free_from, slot.start).fields(zone))
            free_from = max(free_from, slot.end)
        hours = when(Slot(start, end).fields(zone), context.language)
        return gaps or say("calendar.no_gap", context.language, minutes=minutes, when=hours)

    def _preview_add(
        self,
        context: Context,
        title: str,
        date: dt.date,
        time: dt.time | None = None,
        minutes: int = 60,
        until: dt.date | None = None,
        repeat: Repeat | None = None,
        location: str = "",
    ) -> str:
        language, zone = context.language, context.now.tzinfo
        with worded_in(context.language):
            slot = _first_slot(date, time, minutes, until, repeat, zone)
            clashes = [each.title for _, each in self.busy(context, slot)]
        parts = [title, when(slot.fields(zone, time is None), language), location]
        if repeat:
            parts.append(say(f"calendar.repeat_{repeat}", language))
            parts.append(say("calendar.repeat_until", language, date=until) if until else "")
        if clashes:
            parts.append(say("calendar.overlaps", language, titles=", ".join(clashes[:5])))
        return say("calendar.preview_add", language, what=", ".join(filter(None, parts)))

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_add,
        keywords="add create schedule put plan 添加 新建 加 约 安排 记 "
        "book meet lunch dinner interview visit call noon pm 点 见 吃饭 聚餐 面试 拜访 出差",
    )
    def add_event(
        self,
        context: Context,
        title: Title,
        date: dt.date,
        time: dt.time | None = None,
        minutes: Minutes = 60,
        until: dt.date | None = None,
        repeat: Repeat | None = None,
        location: Text = "",
        busy: bool = True,
    ) -> Row:
        """Add an event to the calendar. Use it to schedule a meeting or an appointment.

        Args:
            title: What the event is.
            date: Its day, or its first day.
            time: When it starts. Leave it out for an all-day event.
            minutes: How long it lasts.
            until: The last day of a repeating event, or of an all-day event of several days.
            repeat: Only if it repeats.
            location: Where it is.
            busy: False if it leaves the time free, as a birthday does.
        """
        with worded_in(context.language):
            slot = _first_slot(date, time, minutes, until, repeat, context.now.tzinfo)
            first = Occurrence(slot, title, location, time is None, busy, None)
            return self._of(context).add(context.key, first, repeat, until)

    def _preview_move(
        self,
        context: Context,
        id: str,
        date: dt.date | None = None,
        time: dt.time | None = None,
        minutes: int | None = None,
        whole_series: bool = False,
    ) -> str:
        with worded_in(context.language):
            row = self._of(context).move(None, id, date, time, minutes, whole_series)
        old, new = when(row["before"], context.language), when(row, context.language)
        title = _scoped(row, context)
        return say("calendar.preview_move", context.language, title=title, old=old, new=new)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_move,
        keywords="move reschedule postpone change earlier later 改 挪 移 推迟 提前 改期 延长 "
        "push delay shift bump extend shorten 推 顺延 缩短",
    )
    def move_event(
        self,
        context: Context,
        id: str,
        date: dt.date | None = None,
        time: dt.time | None = None,
        minutes: Minutes | None = None,
        whole_series: bool = False,
    ) -> Row:
        """Move an event to another day or time. Use it to reschedule; give only what changes.

        Args:
            id: The id that list_events shows.
            date: The new day.
            time: The new start.
            minutes: The new length.
            whole_series: True only if the user wants every time of a repeating event moved.
        """
        with worded_in(context.language):
            return self._of(context).move(context.key, id, date, time, minutes, whole_series)

    def _preview_cancel(self, context: Context, id: str, whole_series: bool = False) -> str:
        with worded_in(context.language):
            row = self._of(context).cancel(None, id, whole_series)
        title, time = _scoped(row, context), when(row, context.language)
        return say("calendar.preview_cancel", context.language, title=title, when=time)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_cancel,
        keywords="cancel delete remove skip call off 取消 删除 删掉 不开 scrap drop 删 不去 不用",
    )
    def cancel_event(self, context: Context, id: str, whole_series: bool = False) -> Row:
        """Cancel an event; it goes to the trash. Use it when an event will not take place.

        Args:
            id: The id that list_events shows.
            whole_series: True only if the user wants every time of a repeating event cancelled.
        """
        with worded_in(context.language):
            row = self._of(context).cancel(context.key, id, whole_series)
        return row | {"status": "cancelled"}

    def find(
        self,
        user: str | None,
        zone: dt.tzinfo | None,
        date: dt.date | None = None,
        until: dt.date | None = None,
    ) -> list[Row]:
        """What occurs on those days; without a date, every event once."""
        agenda = self._agenda(user, zone)
        if date and until and (until - date).days >= _LONGEST_RANGE:
            raise CodedError("calendar.long_range", days=_LONGEST_RANGE)
        found = agenda.between(Slot.days(date, until, zone)) if date else agenda.everything()
        return [{"id": id, **each.row(zone)} for id, each in found]

    def busy(self, context: Context, slot: Slot) -> list[tuple[str, Occurrence]]:
        """The events that take up some of the slot, with their ids."""
        found = self._of(context).between(slot)
        return [(id, each) for id, each in found if each.busy and each.slot.end > each.slot.start]

    def import_ics(self, text: str, user: str | None = None) -> Counter[str]:
        """Counts the events that were "added", "updated" by a newer version, and "known"."""
        return self._agenda(user, dt.UTC).load(text)

    def export_ics(self, user: str | None = None) -> tuple[str, int]:
        """The text, and the number of events in it."""
        return self._agenda(user, dt.UTC).dump()

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        self._agenda(user, dt.UTC).restore(connection, content["ics"], content["occurrence"])

    def _of(self, context: Context) -> "Agenda":
        return self._agenda(context.user, context.now.tzinfo)

    def _agenda(self, user: str | None, zone: dt.tzinfo | None) -> "Agenda":
        try:
            from steadyhand.toolkits.calendar.agenda import Agenda, backend_for
        except ImportError as error:
            raise missing_extra("app", error) from error
        self._backend = self._backend or backend_for(self._store, self.account)
        return Agenda(self._backend, user or "", zone)


def _first_slot(
    date: dt.date,
    time: dt.time | None,
    minutes: int,
    until: dt.date | None,
    repeat: Repeat | None,
    zone: dt.tzinfo | None,
) -> Slot:
    while repeat == "weekdays" and date.weekday() > 4:
        date += DAY
    days = Slot.days(date, until, zone)
    if time is None:
        return Slot.days(date, None, zone) if repeat else days
    if until not in (None, date) and not repeat:
        raise CodedError("calendar.until_needs_repeat")
    return Slot.at(date, time, minutes, zone)


def _scoped(row: Row, context: Context) -> str:
    if "scope" not in row:
        return str(row["title"])
    return say(f"calendar.{row['scope']}", context.language, title=row["title"])
