"""Reading and writing iCalendar text."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import x_wr_timezone
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from steadyhand.toolkits.calendar.rules import MOST_STEPS, checked_steps
from steadyhand.toolkits.calendar.series import (
    TIMES,
    Event,
    Series,
    bounds,
    calendar_text,
    listed,
    moments,
    set_moments,
    text_of,
)
from steadyhand.toolkits.calendar.times import as_datetime, seconds
from steadyhand.toolkits.wording import CodedError

# What icalendar and dateutil raise for values that they cannot use.
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_NEEDED = {None, *TIMES, "DURATION", "RRULE"}  # None is a line that could not be read at all


def read(text: str) -> list[Series]:
    """The events of one or more calendars. Any fault in them raises CodedError."""
    text = text.strip()
    if text[:15].upper() != "BEGIN:VCALENDAR":
        raise CodedError("calendar.not_ics")
    if text[-13:].upper() != "END:VCALENDAR":
        raise CodedError("calendar.cut_off")
    try:
        # As bytes, since icalendar may take a string for a file's name.
        calendars = icalendar.Calendar.from_ical(text.encode(), multiple=True)
        if not calendars:
            raise CodedError("calendar.cut_off")
        found: dict[str, Series] = {}
        for calendar in calendars:
            _collect(calendar, found)
    except _FAULTS as error:
        raise CodedError("calendar.unreadable", why=str(error)[:200]) from error
    return list(found.values())


def tidied(text: str) -> str:
    """Unfolded, and without the line ends and trailing spaces that an editor may leave."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n ", "").replace("\n\t", "")
    return "\n".join(line.rstrip(" \t") for line in text.split("\n"))


def write(all_series: Iterable[Series]) -> str:
    """One calendar that defines every zone it names, as other programs expect."""
    zones: dict[str, Any] = {}
    events = []
    for series in all_series:
        zones |= series.zones
        events += series.events
    for event in events:
        for line in (line for name in TIMES for line in listed(event, name)):
            if (name := line.params.get("TZID")) and name not in zones:
                zones[name] = _definition(name)
    return calendar_text([*zones.values(), *events])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _collect(calendar: Any, found: dict[str, Series]) -> None:
    definitions = {str(zone["TZID"]): zone for zone in calendar.walk("VTIMEZONE")}
    zones: dict[str, dt.tzinfo] = {}
    custom: dict[str, Any] = {}

    def zone_named(name: str) -> dt.tzinfo | None:
        if name not in zones:
            if known := _known_zone(name):
                zones[name] = known
            elif name in definitions:
                zones[name], custom[name] = _custom_zone(definitions[name].to_ical())
        return zones.get(name)

    steps = 0
    for number, event in enumerate(calendar.walk("VEVENT"), 1):
        title = text_of(event, "SUMMARY")[:80] or f"#{number}"
        try:
            steps += _check(event, title, zone_named)
        except _FAULTS as error:
            raise CodedError("calendar.bad_event", title=title, why=str(error)[:200]) from error
        if steps > 50 * MOST_STEPS:
            raise CodedError("calendar.too_many_repeats", title=title)
    # Google names the zone once, at the top of the file.
    for event in x_wr_timezone.to_standard(calendar).walk("VEVENT"):
        series = _place(event, found)
        used = {line.params.get("TZID") for name in TIMES for line in listed(event, name)}
        series.zones |= {str(z["TZID"]): z for z in custom.values() if z["TZID"] in used}


def _check(event: Event, title: str, zone_named: Any) -> int:
    """Make sure that the event can be shown, and give its times their zones."""
    for name, why in event.errors:
        if name in _NEEDED:
            raise ValueError(f"{name or ''} {why}".strip())
        if name in ("SEQUENCE", "LAST-MODIFIED"):
            event.pop(name, None)
    if "DTSTART" not in event:
        raise CodedError("calendar.no_start", title=title)
    for name in TIMES:
        values, changed = [], False
        for line in listed(event, name):
            zone_name = line.params.get("TZID")
            for value in (each.dt for each in getattr(line, "dts", [line])):
                if zone_name and isinstance(value, (dt.datetime, tuple)):
                    if (zone := zone_named(zone_name)) is None:
                        raise CodedError("calendar.unknown_zone", title=title, zone=zone_name)
                    if isinstance(value, dt.datetime):
                        value = value.replace(tzinfo=zone)
                    changed = changed or getattr(zone, "key", None) != zone_name
                elif zone_name:  # a day has no zone
                    changed = True
                values.append(value)
        if changed:
            set_moments(event, name, values)
    start, end = bounds(event)
    zone = as_datetime(start).tzinfo or dt.UTC
    if seconds(end, zone) < seconds(start, zone):
        raise CodedError("calendar.ends_early", title=title)
    if not 1 < start.year <= end.year < dt.MAXYEAR:
        raise ValueError(f"{start} – {end}")
    rules = listed(event, "RRULE")
    if len(rules) > 10 or "EXRULE" in event or (rules and end.year - start.year > 1):
        raise CodedError("calendar.rule_too_dense", title=title, rule="RRULE, EXRULE")
    return sum(checked_steps(rule, start, title) for rule in rules)


def _place(event: Event, found: dict[str, Series]) -> Series:
    """File the event under its UID. Careless programs leave UIDs out, or reuse them."""
    uid = text_of(event, "UID")
    series = found.get(uid)
    same = moments(event, "RECURRENCE-ID")
    events = series.events if series else []
    at = next((n for n, e in enumerate(events) if moments(e, "RECURRENCE-ID") == same), None)
    if series and at is not None:
        older, newer = events[at].get("SEQUENCE", 0), event.get("SEQUENCE", 0)
        if newer > older:
            events[at] = event
        if newer != older or same or _identity(event) == _identity(events[at]):
            return series
    if not uid or at is not None:
        uid = event["UID"] = icalendar.vText(f"{digest(uid + _identity(event))}@steadyhand")
        if uid in found:
            return found[uid]
    series = found.setdefault(str(uid), Series(str(uid), []))
    series.events.append(event)
    return series


def _identity(event: Event) -> str:
    return "|".join(
        [*map(str, bounds(event)), *(text_of(event, n) for n in ("SUMMARY", "LOCATION"))]
    )


@lru_cache(maxsize=1024)
def _known_zone(name: str) -> ZoneInfo | None:
    """By its IANA name, its Windows name, or an IANA name behind a vendor's prefix."""
    parts = WINDOWS_TO_OLSON.get(name, name).strip("/").split("/")
    for first in range(min(len(parts), 4) if name.startswith("/") else 1):
        try:
            return ZoneInfo("/".join(parts[first:]))
        except (KeyError, ValueError, OSError):
            continue
    return None


@lru_cache(maxsize=64)
def _custom_zone(definition: bytes) -> tuple[dt.tzinfo, Any]:
    """Named after its rules: Outlook calls many different zones "Customized Time Zone"."""
    zone: Any = icalendar.Timezone.from_ical(definition)
    for period in zone.subcomponents:
        for rule in listed(period, "RRULE"):
            if checked_steps(rule, period["DTSTART"].dt, str(zone["TZID"])) > 5000:
                raise CodedError("calendar.rule_too_dense", title=zone["TZID"], rule="RRULE")
    rules = b"".join(period.to_ical() for period in zone.subcomponents).decode()
    zone["TZID"] = icalendar.vText(f"Custom-{digest(rules)[:12]}")
    return zone.to_tz(lookup_tzid=False), zone


@cache
def _definition(name: str) -> Any:
    return icalendar.Timezone.from_tzid(name, last_date=dt.date(2101, 1, 1))
