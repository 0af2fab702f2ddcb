"""What can be done with a calendar, wherever its events are kept."""

import datetime as dt
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import sqlalchemy as sa

from steadyhand.toolkits.calendar import edits, ics
from steadyhand.toolkits.calendar.account import CalDAV
from steadyhand.toolkits.calendar.backend import Backend, Change, Edit, Row
from steadyhand.toolkits.calendar.local import LocalEvents
from steadyhand.toolkits.calendar.remote import RemoteEvents
from steadyhand.toolkits.calendar.series import Series, Zone, is_cancelled
from steadyhand.toolkits.calendar.times import DAY, Occurrence, Slot
from steadyhand.toolkits.wording import CodedError

_FORMAT = "%Y%m%dT%H%M"  # an occurrence's id is its series' and its start: e7-20270315T0930


def backend_for(store: str | os.PathLike[str], account: CalDAV | None) -> Backend:
    return LocalEvents(store) if account is None else RemoteEvents(store, account)


@dataclass(frozen=True)
class Agenda:
    """One user's calendar, seen from their zone. Without a `key`, a change is only tried."""

    backend: Backend
    user: str
    zone: Zone

    def between(self, within: Slot) -> list[tuple[str, Occurrence]]:
        found = [
            (self._id(id, each), each)
            for id, series in self.backend.find(self.user, within).items()
            for each in series.occurrences(within, self.zone)
        ]
        return sorted(found, key=lambda pair: (pair[1].slot.start, pair[0]))

    def everything(self) -> list[tuple[str, Occurrence]]:
        """Each series once, at its start."""
        found = self.backend.find(self.user, None).items()
        firsts = [(id, s.first(self.zone)) for id, s in found if not is_cancelled(s.main)]
        return sorted(firsts, key=lambda pair: pair[1].slot.start)

    def add(self, key: str, first: Occurrence, repeat: str | None, until: dt.date | None) -> Row:
        uid = f"{ics.digest(key)}@steadyhand"
        series = edits.created(uid, first, self.zone, repeat, until)
        shown = series.first(self.zone)
        change = Change(series, shown.row(self.zone))
        result = self.backend.change(self.user, key, uid, lambda _: change)
        return result | {"id": self._id(result["id"], shown)}

    def move(
        self,
        key: str | None,
        id: str,
        date: dt.date | None,
        time: dt.time | None,
        minutes: int | None,
        whole_series: bool,
    ) -> Row:
        def edit(found: Series | None) -> Change:
            series, which = self._pick(found, id)
            old, all_day = which.slot, which.all_day and time is None
            start, end = old.local(self.zone)
            day = date or start.date()
            if all_day:
                to = Slot.days(day, day + (end.date() - start.date()) - DAY, self.zone)
            else:
                length = 60 if which.all_day else (old.end - old.start) // 60
                to = Slot.at(day, time or start.time(), minutes or length, self.zone)
            every = whole_series and series.repeats
            if to == old and all_day == which.all_day and not every:
                raise CodedError("calendar.already_there", title=which.title)
            after = (edits.shifted if every else edits.moved)(series, which, to, all_day, self.zone)
            row = replace(which, slot=to, all_day=all_day).row(self.zone)
            was = {"before": which.row(self.zone)}
            return Change(after, row | _scope(series, every) | (was if key is None else {}))

        result = self._change(key, id, edit)
        if key is not None and "scope" in result:
            start = result["date"].replace("-", "") + "T" + result.get("time", "00:00")
            result["id"] += "-" + start.replace(":", "")
        return result

    def cancel(self, key: str | None, id: str, whole_series: bool) -> Row:
        def edit(found: Series | None) -> Change:
            series, which = self._pick(found, id, first_will_do=whole_series)
            every = whole_series or not series.repeats
            left, removed = (None, series) if every else edits.without(series, which, self.zone)
            row = which.row(self.zone) | _scope(series, every)
            return Change(
                left, row, removed, f"{which.title} {row['date']} {row.get('time', '')}".strip()
            )

        result = self._change(key, id, edit)
        return {name: value for name, value in result.items() if name != "id"}

    def restore(self, connection: sa.Connection, text: str, is_occurrence: bool) -> None:
        taken = ics.read(text)[0]

        def rejoin(series: Series | None) -> Change:
            joined = None if series is None else edits.rejoined(series, taken)
            there = series is not None and series.occurrences(taken.first(dt.UTC).slot, dt.UTC)
            return Change(joined or series, {"restored": bool(joined or there)})

        def put_back(series: Series | None) -> Change:
            if series is not None and series.revision != taken.revision:
                raise CodedError("calendar.place_taken", title=series.first(dt.UTC).title)
            return Change(series or taken, {})

        if is_occurrence:
            if self.backend.restore(connection, self.user, taken.uid, rejoin)["restored"]:
                return
            taken = edits.detached(taken, f"{ics.digest(text)}@steadyhand")
        self.backend.restore(connection, self.user, taken.uid, put_back)

    def load(self, text: str) -> Counter[str]:
        """Counts the events that were "added", "updated" and "known"."""

        def edit(new: Series, old: Series | None) -> Change:
            if old is None:
                return Change(new, {"outcome": "added"})
            after = edits.merged(old, new)
            if after is old:
                return Change(old, {"outcome": "known"})
            return Change(after, {"outcome": "updated"}, old, old.first(self.zone).title)

        found = ics.read(ics.tidied(text))
        changes: dict[str, Edit] = {new.uid: partial(edit, new) for new in found}
        return Counter(row["outcome"] for row in self.backend.load(self.user, changes))

    def dump(self) -> tuple[str, int]:
        found = self.backend.find(self.user, None)
        return ics.write(found.values()), len(found)

    def _id(self, series_id: str, which: Occurrence) -> str:
        if which.recurrence_id is None:
            return series_id
        return f"{series_id}-{which.slot.local(self.zone)[0]:{_FORMAT}}"

    def _change(self, key: str | None, id: str, edit: Edit) -> Row:
        # An unknown id still goes to the back end, which may know the result of this key.
        uid = self.backend.uid_of(self.user, id.strip().lower().partition("-")[0]) or ""
        if key is None:
            return edit(self.backend.get(self.user, uid)).result
        return self.backend.change(self.user, key, uid, edit)

    def _pick(
        self, series: Series | None, id: str, first_will_do: bool = False
    ) -> tuple[Series, Occurrence]:
        start = id.strip().upper().partition("-")[2]
        if series is not None and not start and (first_will_do or not series.repeats):
            return series, series.first(self.zone)
        if series is not None and re.fullmatch(r"[0-9]{8}T[0-9]{4}", start):
            try:
                day = dt.datetime.strptime(start, _FORMAT).date()
            except ValueError:
                raise CodedError("calendar.unknown_event", id=id) from None
            found = series.occurrences(Slot.days(day, None, self.zone), self.zone)
            for each in found:
                if self._id("", each) == f"-{start}":
                    return series, each
        raise CodedError("calendar.unknown_event", id=id)


def _scope(series: Series, every: bool) -> Row:
    return {"scope": "whole_series" if every else "this_occurrence"} if series.repeats else {}
