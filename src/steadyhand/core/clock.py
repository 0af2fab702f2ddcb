"""The user's time zone."""

from datetime import datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from steadyhand.errors import UsageError


def now_in(zone: str | None) -> datetime:
    """The time in the named IANA zone, or in this machine's."""
    if zone is None:
        return datetime.now().astimezone(_machine_zone())
    if found := _named(zone):
        return datetime.now(found)
    raise UsageError("run.unknown_zone", zone=zone)


def local_time(moment: str, zone: str) -> datetime:
    """A stored time, in its zone if that has a name, so that later dates follow summer time."""
    parsed = datetime.fromisoformat(moment)
    named = _named(zone)
    local = parsed.astimezone(named) if named else parsed
    return local if local.utcoffset() == parsed.utcoffset() else parsed


@cache
def _named(zone: str) -> tzinfo | None:
    try:
        return ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        return None


@cache
def _machine_zone() -> tzinfo | None:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (KeyError, ValueError):  # TZ=CST-8 names no zone; the system's offset still holds
        return None
