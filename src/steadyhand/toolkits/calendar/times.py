"""Stretches of time, and how they are shown."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field

from steadyhand.catalogue import Language, say
from steadyhand.toolkits.wording import CodedError

DAY = dt.timedelta(days=1)
Minutes = Annotated[int, Field(ge=1, le=14 * 24 * 60)]
_YEARS = range(1900, 2101)  # a repeating event is counted up from its start to the day asked for


@dataclass(frozen=True, slots=True)
class Slot:
    """In Unix seconds, because Python compares and adds times of one zone by the wall clock."""

    start: int
    end: int

    @classmethod
    def at(cls, date: dt.date, time: dt.time, minutes: int, zone: dt.tzinfo | None) -> Self:
        wall = dt.datetime.combine(_checked(date), time, time.tzinfo or zone)
        start = int(wall.timestamp())
        if dt.datetime.fromtimestamp(start, wall.tzinfo) != wall.replace(microsecond=0):
            raise CodedError("calendar.skipped_time", date=date, time=f"{time:%H:%M}")
        return cls(start, start + minutes * 60)

    @classmethod
    def days(cls, first: dt.date, last: dt.date | None, zone: dt.tzinfo | None) -> Self:
        last = last or first
        if last < first:
            raise CodedError("calendar.backwards", first=first, last=last)
        return cls(seconds(_checked(first), zone), seconds(_checked(last) + DAY, zone))

    def overlaps(self, other: "Slot") -> bool:
        """A slot without length counts where it stands."""
        return self.start < max(other.end, other.start + 1) and other.start < max(
            self.end, self.start + 1
        )

    def local(self, zone: dt.tzinfo | None) -> tuple[dt.datetime, dt.datetime]:
        return dt.datetime.fromtimestamp(self.start, zone), dt.datetime.fromtimestamp(
            self.end, zone
        )

    def fields(self, zone: dt.tzinfo | None, all_day: bool = False) -> dict[str, Any]:
        start, end = self.local(zone)
        if all_day:
            last = (end - DAY).date()
            row: dict[str, Any] = {"all_day": True}
        else:
            last = end.date()
            row = {"time": f"{start:%H:%M}", "end": f"{end:%H:%M}"}
        if last > start.date():
            row["end_date"] = last.isoformat()
        return {"date": start.date().isoformat(), **row}


@dataclass(frozen=True, slots=True)
class Occurrence:
    """An event, or one time of a repeating event."""

    slot: Slot
    title: str
    location: str
    all_day: bool
    busy: bool
    recurrence_id: dt.date | None  # where the series' rule put it, on the series' own clock

    def row(self, zone: dt.tzinfo | None) -> dict[str, Any]:
        optional = {
            "location": self.location,
            "repeats": self.recurrence_id is not None,
            "shown_as": "" if self.busy else "free",
        }
        row = {"title": self.title, **self.slot.fields(zone, self.all_day)}
        return row | {name: value for name, value in optional.items() if value}


def seconds(moment: dt.date, zone: dt.tzinfo | None) -> int:
    """A date, or a time that names no zone, is taken in `zone`."""
    moment = as_datetime(moment)
    return int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp())


def as_datetime(moment: dt.date) -> dt.datetime:
    return moment if isinstance(moment, dt.datetime) else dt.datetime.combine(moment, dt.time())


def when(row: dict[str, Any], language: Language | None = None) -> str:
    """The fields of `Slot.fields` as a person reads them."""
    first, last = (_day(row.get(name), language) for name in ("date", "end_date"))
    if row.get("all_day"):
        return say("calendar.all_day", language, days=f"{first} – {last}" if last else first)
    return f"{first} {row['time']}" + (f" – {last} " if last else "–") + str(row["end"])


def _day(date: str | None, language: Language | None) -> str:
    if date is None:
        return ""
    names = say("calendar.weekdays", language).split()
    return f"{date} {names[dt.date.fromisoformat(date).weekday()]}"


def _checked(date: dt.date) -> dt.date:
    if date.year not in _YEARS:
        raise CodedError("calendar.far_date", date=date, first=_YEARS[0], last=_YEARS[-1])
    return date
