"""An event with its repetitions and exceptions: the VEVENTs that share a UID."""

import datetime as dt
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import icalendar
import recurring_ical_events

from steadyhand.toolkits.calendar.times import DAY, Occurrence, Slot, as_datetime, seconds

Event = Any  # an icalendar.Event, whose properties have no useful types
Zone = dt.tzinfo | None
TIMES = ("DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE")


@dataclass
class Series:
    uid: str
    events: list[Event]
    zones: dict[str, Any] = field(default_factory=dict)  # VTIMEZONEs that have no IANA name

    @cached_property
    def master(self) -> Event | None:
        """Someone invited to single occurrences has none."""
        return next((event for event in self.events if "RECURRENCE-ID" not in event), None)

    @property
    def main(self) -> Event:
        return self.events[0] if self.master is None else self.master

    @property
    def repeats(self) -> bool:
        return len(self.events) > 1 or "RRULE" in self.main or "RDATE" in self.main

    @property
    def revision(self) -> tuple[int, int]:
        changed = [event["LAST-MODIFIED"].dt for event in self.events if "LAST-MODIFIED" in event]
        return (
            max(event.get("SEQUENCE", 0) for event in self.events),
            max((seconds(moment, dt.UTC) for moment in changed), default=0),
        )

    @cached_property
    def text(self) -> str:
        return calendar_text([*self.zones.values(), *self.events])

    def clock(self, zone: Zone) -> Zone:
        """The zone in which it repeats. Dates and floating times follow the user's."""
        return getattr(self.main["DTSTART"].dt, "tzinfo", None) or zone

    def on_clock(self, name: str, moment: dt.date, zone: Zone) -> dt.date:
        """A property's value as the series' own clock shows it."""
        if not isinstance(moment, dt.datetime):
            return moment
        start = self.main["DTSTART"].dt
        if name not in ("DTSTART", "DTEND") and not isinstance(start, dt.datetime):
            return moment.date()  # Outlook names a day of an all-day series by its midnight
        return (moment.astimezone(self.clock(zone)) if moment.tzinfo else moment).replace(
            tzinfo=None
        )

    def first(self, zone: Zone) -> Occurrence:
        start, end = bounds(self.main)
        return _occurrence(self.main, start, end, zone, start if self.repeats else None)

    def occurrences(self, within: Slot, zone: Zone) -> list[Occurrence]:
        if is_cancelled(self.master):
            return []
        if self.repeats:
            found = list(self._expand(within, zone))
        else:
            found = [] if is_cancelled(self.main) else [self.first(zone)]
        return [each for each in found if each.slot.overlaps(within)]

    def _expand(self, within: Slot, zone: Zone) -> Iterator[Occurrence]:
        # Expanded on the wall clock: given zones, the library takes an EXDATE for both its
        # local and its UTC time, and ends a day early when UNTIL is a date.
        calendar = icalendar.Calendar()
        for event in self.events:
            calendar.add_component(retimed(event, lambda n, at: self.on_clock(n, at, zone)))
        clock = self.clock(zone)
        start, end = (moment.replace(tzinfo=None) for moment in within.local(clock))
        for event in recurring_ical_events.of(calendar).between(start - DAY, end + DAY):
            if not is_cancelled(event):
                begins, ends = bounds(event)
                own = clock if isinstance(begins, dt.datetime) else zone
                yield _occurrence(event, begins, ends, own, event["RECURRENCE-ID"].dt)


def bounds(event: Event) -> tuple[dt.date, dt.date]:
    start = event["DTSTART"].dt
    if "DTEND" in event:
        end = event["DTEND"].dt
    elif "DURATION" in event:
        end = start + event["DURATION"].dt
    else:
        end = start
    if not isinstance(start, dt.datetime) and end == start:
        end = start + DAY
    return start, end


def is_cancelled(event: Event | None) -> bool:
    return event is not None and text_of(event, "STATUS").upper() == "CANCELLED"


def text_of(event: Event, name: str) -> str:
    return " ".join(map(str, listed(event, name))).strip()


def listed(event: Event, name: str) -> list[Any]:
    """icalendar gives a property that occurs once as it is, and otherwise as a list."""
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def moments(event: Event, name: str) -> list[Any]:
    return [each.dt for line in listed(event, name) for each in getattr(line, "dts", [line])]


def set_moments(event: Event, name: str, values: list[Any]) -> None:
    before = event.pop(name, None)
    for value in values:
        event.add(name, [value] if name in ("EXDATE", "RDATE") else value)
    if name == "RECURRENCE-ID" and values and before is not None and "RANGE" in before.params:
        event[name].params["RANGE"] = before.params["RANGE"]


def copy_of(event: Event) -> Event:
    copy = event.copy()
    copy.subcomponents = list(event.subcomponents)
    return copy


def retimed(event: Event, convert: Callable[[str, dt.date], dt.date]) -> Event:
    """A copy in which every date and time has gone through `convert(property name, value)`."""

    def converted(name: str, value: Any) -> Any:
        if isinstance(value, tuple):  # a period
            return tuple(converted(name, part) for part in value)
        return convert(name, value) if isinstance(value, dt.date) else value

    copy = copy_of(event)
    for name in TIMES:
        if name in event:
            set_moments(copy, name, [converted(name, value) for value in moments(event, name)])
    copy.pop("RRULE", None)
    for rule in map(icalendar.vRecur, listed(event, "RRULE")):
        if "UNTIL" in rule:
            until = rule["UNTIL"][0]
            if isinstance(event["DTSTART"].dt, dt.datetime) and type(until) is dt.date:
                until = dt.datetime.combine(until, dt.time(23, 59, 59))
            if until.year < dt.MAXYEAR:  # that is "never", and overflows in another zone
                rule["UNTIL"] = [convert("UNTIL", until)]
            else:
                del rule["UNTIL"]
        copy.add("RRULE", rule)
    return copy


def calendar_text(components: list[Any]) -> str:
    head = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Steadyhand//EN\r\n"
    return head + b"".join(each.to_ical() for each in components).decode() + "END:VCALENDAR\r\n"


def _occurrence(
    event: Event, start: dt.date, end: dt.date, zone: Zone, recurrence_id: dt.date | None
) -> Occurrence:
    free = text_of(event, "TRANSP").upper() == "TRANSPARENT"
    free = free or text_of(event, "X-MICROSOFT-CDO-BUSYSTATUS").upper() == "FREE"
    return Occurrence(
        Slot(seconds(start, zone), seconds(end, as_datetime(start).tzinfo or zone)),
        text_of(event, "SUMMARY") or "-",
        text_of(event, "LOCATION"),
        all_day=not isinstance(start, dt.datetime),
        busy=not free,
        recurrence_id=recurrence_id,
    )
