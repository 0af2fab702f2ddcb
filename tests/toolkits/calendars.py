"""What the tests of the calendar and the rooms share."""

import datetime as dt
import uuid
from zoneinfo import ZoneInfo

from steadyhand import Context

D, T = dt.date.fromisoformat, dt.time.fromisoformat


def at(zone="Europe/Berlin", key=None, user=None, language="en"):
    now = dt.datetime.now(ZoneInfo(zone))
    return Context(run_id="r", key=key or uuid.uuid4().hex, now=now, language=language, user=user)


def ics(*events, head=""):
    """Each event is its lines, separated by |."""
    body = "".join(f"BEGIN:VEVENT|DTSTAMP:20270101T000000Z|{each}|END:VEVENT|" for each in events)
    return f"BEGIN:VCALENDAR|VERSION:2.0|PRODID:t|{head}{body}END:VCALENDAR|".replace("|", "\r\n")
