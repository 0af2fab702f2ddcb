"""Changes to a series. Each returns a new one, and keeps the properties it does not know."""

import datetime as dt
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

import icalendar

from steadyhand.toolkits.calendar.series import (
    Event,
    Series,
    Zone,
    bounds,
    copy_of,
    listed,
    moments,
    retimed,
    set_moments,
)
from steadyhand.toolkits.calendar.times import DAY, Occurrence, Slot, as_datetime
from steadyhand.toolkits.wording import CodedError

_WEEKDAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]


def created(
    uid: str, first: Occurrence, zone: Zone, repeat: str | None, until: dt.date | None
) -> Series:
    event: Event = icalendar.Event()
    event.add("UID", uid)
    event.add("SUMMARY", first.title)
    if first.location:
        event.add("LOCATION", first.location)
    if not first.busy:
        event.add("TRANSP", "TRANSPARENT")
    # A bare offset has no name that a calendar could carry, so the time floats.
    _set_slot(event, first.slot, first.all_day, zone, _named(zone))
    if repeat:
        rule: dict[str, Any] = {"FREQ": repeat.upper()}
        if repeat == "weekdays":
            rule = {"FREQ": "WEEKLY", "BYDAY": _WEEKDAYS[:5]}
        if until and first.all_day:
            rule["UNTIL"] = [until]
        elif until:
            last = dt.datetime.combine(until, dt.time(23, 59, 59), event["DTSTART"].dt.tzinfo)
            rule["UNTIL"] = [last.astimezone(dt.UTC) if last.tzinfo else last]
        event.add("RRULE", rule)
    return Series(uid, [_touched(event)])


def moved(series: Series, which: Occurrence, to: Slot, all_day: bool, zone: Zone) -> Series:
    """Move an event, or one occurrence by giving it an exception of its own."""
    event, others = _split(series, which, zone)
    _set_slot(event, to, all_day, zone, series.clock(_named(zone) if which.all_day else None))
    return replace(series, events=[*others, _touched(event)])


def shifted(series: Series, which: Occurrence, to: Slot, all_day: bool, zone: Zone) -> Series:
    """Move every occurrence as far as `which` must go to reach `to`."""
    refusal = CodedError("calendar.cannot_shift", title=which.title)
    if series.master is None or which.recurrence_id is None or any(map(_has_range, series.events)):
        raise refusal
    first, _ = bounds(series.master)
    if all_day == isinstance(first, dt.datetime):
        raise refusal
    own = series.clock(None)
    start, end = (moment.replace(tzinfo=None) for moment in to.local(series.clock(zone)))
    origin = as_datetime(which.recurrence_id)
    distance, days = start - origin, start.date() - origin.date()

    def shift(name: str, moment: dt.date) -> dt.date:
        wall = series.on_clock(name, moment, zone)
        if not isinstance(wall, dt.datetime):
            return wall + days
        later = (wall + distance).replace(tzinfo=own)
        return later.astimezone(dt.UTC) if own and name == "UNTIL" else later

    events = []
    for event in series.events:
        copy = retimed(event, shift)
        place = _place(series, event, zone)
        if place is None or place == which.recurrence_id:
            begins = copy["DTSTART" if place is None else "RECURRENCE-ID"].dt
            _set_bounds(copy, begins, begins + (end - start))
        elif series.on_clock("DTSTART", event["DTSTART"].dt, zone) != place:
            _set_bounds(copy, *bounds(event))  # it was moved by itself, and stays there
        for rule in listed(copy, "RRULE"):
            if not _shift_rule(rule, days.days, start.month == origin.month):
                raise refusal
        events.append(_touched(copy))
    result = replace(series, events=events)
    if not any(each.slot.start == to.start for each in result.occurrences(to, zone)):
        raise refusal
    return result


def without(series: Series, which: Occurrence, zone: Zone) -> tuple[Series | None, Series]:
    """What is left of the series, and the occurrence that was taken out."""
    event, others = _split(series, which, zone)
    left = []
    for other in others:
        if other is series.master:
            other = _touched(copy_of(other))
            set_moments(other, "EXDATE", [*moments(other, "EXDATE"), event["RECURRENCE-ID"].dt])
        left.append(other)
    return replace(series, events=left) if left else None, replace(series, events=[event])


def rejoined(series: Series, taken: Series) -> Series | None:
    """Undo `without`; None if the series no longer has that gap."""
    if series.master is None:
        return merged(series, taken)
    gaps, place = moments(series.master, "EXDATE"), taken.main["RECURRENCE-ID"].dt
    if place not in gaps:
        return None
    master = _touched(copy_of(series.master))
    set_moments(master, "EXDATE", [gap for gap in gaps if gap != place])
    others = [event for event in series.events if event is not series.master]
    return merged(replace(series, events=[master, *others]), taken)


def detached(taken: Series, uid: str) -> Series:
    """One occurrence as an event of its own."""
    event = copy_of(taken.main)
    del event["RECURRENCE-ID"]
    event["UID"] = icalendar.vText(uid)
    return replace(taken, uid=uid, events=[event])


def merged(series: Series, update: Series) -> Series:
    """With what is newer in `update`; the very same object if nothing is."""
    if update.master is not None and series.master is not None:
        return update if update.revision > series.revision else series
    events = {tuple(moments(event, "RECURRENCE-ID")): event for event in series.events}
    gaps, changed = moments(series.main, "EXDATE"), False
    for event in update.events:
        place = tuple(moments(event, "RECURRENCE-ID"))
        if place in events:
            newer = Series("", [event]).revision > Series("", [events[place]]).revision
        else:
            newer = not place or place[0] not in gaps
        if newer:
            events[place], changed = event, True
    if not changed:
        return series
    return Series(series.uid, list(events.values()), series.zones | update.zones)


def _split(series: Series, which: Occurrence, zone: Zone) -> tuple[Event, list[Event]]:
    """A VEVENT for that occurrence alone, and the series' other VEVENTs."""
    if which.recurrence_id is None:
        return copy_of(series.main), []
    for event in series.events:
        if _place(series, event, zone) == which.recurrence_id:
            if _has_range(event):  # it also stands for all that follow
                raise CodedError("calendar.starts_range", title=which.title)
            return copy_of(event), [other for other in series.events if other is not event]
    event, own = copy_of(series.main), series.clock(None)
    for name in ("RRULE", "RDATE", "EXDATE"):
        event.pop(name, None)
    event["SUMMARY"] = icalendar.vText(which.title)
    place = which.recurrence_id
    event.add("RECURRENCE-ID", place.replace(tzinfo=own) if type(place) is dt.datetime else place)
    _set_slot(event, which.slot, which.all_day, zone, own)
    return event, series.events


def _place(series: Series, event: Event, zone: Zone) -> dt.date | None:
    if "RECURRENCE-ID" not in event:
        return None
    return series.on_clock("RECURRENCE-ID", event["RECURRENCE-ID"].dt, zone)


def _has_range(event: Event) -> bool:
    return "RECURRENCE-ID" in event and "RANGE" in event["RECURRENCE-ID"].params


def _shift_rule(rule: Any, days: int, same_month: bool) -> bool:
    """Let the rule follow its start, if it is plain what that means."""
    parts = {part for part in rule if part.startswith("BY")}
    frequency = rule["FREQ"][0].upper()
    if parts & {"BYHOUR", "BYMINUTE", "BYSECOND"}:
        return False
    if days == 0:
        return True
    if frequency in ("MONTHLY", "YEARLY"):
        if len(rule.get("BYMONTHDAY", [])) == 1 and rule["BYMONTHDAY"][0] > 0:
            parts.remove("BYMONTHDAY")
            rule["BYMONTHDAY"] = [rule["BYMONTHDAY"][0] + days]
        return same_month and parts <= {"BYMONTH"}
    if frequency == "WEEKLY" and parts == {"BYDAY"} and len(rule["BYDAY"]) == 1:
        rule["BYDAY"] = [_WEEKDAYS[(_WEEKDAYS.index(rule["BYDAY"][0][-2:].upper()) + days) % 7]]
        return True
    return not parts


def _named(zone: Zone) -> Zone:
    return zone if isinstance(zone, ZoneInfo) else None


def _set_slot(event: Event, slot: Slot, all_day: bool, zone: Zone, own: Zone) -> None:
    """Times are written in the event's `own` zone; without one, they float."""
    start, end = slot.local(zone if all_day else own or zone)
    if all_day:
        _set_bounds(event, start.date(), max(end.date(), start.date() + DAY))
    elif own is None:
        _set_bounds(event, start.replace(tzinfo=None), end.replace(tzinfo=None))
    else:  # only UTC can name the second of two equal times when the clocks go back
        _set_bounds(event, *(at.astimezone(dt.UTC) if at.fold else at for at in (start, end)))


def _set_bounds(event: Event, start: dt.date, end: dt.date) -> None:
    event.pop("DURATION", None)
    set_moments(event, "DTSTART", [start])
    set_moments(event, "DTEND", [end])


def _touched(event: Event) -> Event:
    """Marked as newer, for other programs and for a later import of the old version."""
    now = dt.datetime.now(dt.UTC).replace(microsecond=0)
    for name in ("DTSTAMP", "LAST-MODIFIED"):
        set_moments(event, name, [now])
    event["SEQUENCE"] = icalendar.vInt(event.get("SEQUENCE", 0) + 1)
    return event
