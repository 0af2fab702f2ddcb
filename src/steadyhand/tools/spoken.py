"""Dates and times given in words, for any parameter whose schema has such a format."""

from datetime import datetime

from steadyhand.catalogue import Language, say
from steadyhand.errors import UsageError
from steadyhand.tools.shape import Shape


def resolve(shape: Shape, text: str, now: datetime) -> str:
    """The ISO form of what the text means; the text itself if it means no one thing."""
    try:
        return _read(shape, text, now)
    except UsageError:
        return text


def ambiguity(shape: Shape, text: str, now: datetime, language: Language) -> str | None:
    """Why the text could mean more than one date or time, if that is what is wrong with it."""
    try:
        _read(shape, text, now)
    except UsageError as error:
        if error.code not in ("dates.no_date", "dates.no_time", "dates.impossible"):
            return say(error.code, language, **error.values)
    return None


def _read(shape: Shape, text: str, now: datetime) -> str:
    formats = {each.format for each in (shape, *shape.options)} - {None}
    if not formats:
        return text
    from steadyhand import dates

    if "date-time" in formats:
        try:
            return dates.read_datetime(text, now).isoformat()
        except dates.Unclear as error:
            if "date" not in formats or error.code != "dates.no_time":
                raise
    return (dates.read_date(text, now) if "date" in formats else dates.read_time(text)).isoformat()
