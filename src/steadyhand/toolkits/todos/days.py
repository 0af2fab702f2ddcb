"""The dates of one file, which all put day and month in the same order."""

import datetime
import re

from steadyhand.dates import Unclear, read_date
from steadyhand.errors import UsageError

_SERIAL = re.compile(r"[3-6][0-9]{4}(?:\.[0-9]+)?")  # a spreadsheet's number for 1982 to 2091
_SERIAL_ZERO = datetime.date(1899, 12, 30)
_YEAR_LAST = re.compile(r"(?<!\d)\d\d?([-/.．／]) ?\d\d?\1 ?\d\d")
_SHORT_YEAR = re.compile(r"\d\d([-/.])\d\d?\1\d\d(?!\d)")


def read_day(text: str, now: datetime.datetime, day_first: bool | None) -> datetime.date:
    if _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + datetime.timedelta(int(float(text)))
    return read_date(text, now, day_first=day_first, words=False)


def day_comes_first(places: dict[str, str], now: datetime.datetime) -> bool | None:
    """What the dates prove; None if it makes no difference. `places` has each date's first row."""
    proofs: dict[bool, str] = {}
    doubts = []
    for text in filter(_YEAR_LAST.search, places):
        day_first, month_first = _try(text, now, True), _try(text, now, False)
        if bool(day_first) != bool(month_first):
            proofs.setdefault(bool(day_first), text)
        elif day_first != month_first and not _try(text, now, None):
            doubts.append({"value": text, "day_first": day_first, "month_first": month_first})
    if len(proofs) == 2:
        day, month = proofs[True], proofs[False]
        raise UsageError(
            "todos.mixed_dates",
            day_place=places[day],
            day_value=day,
            month_place=places[month],
            month_value=month,
        )
    if doubts and not proofs:
        raise UsageError(
            "todos.ambiguous_dates", place=places[str(doubts[0]["value"])], **doubts[0]
        )
    order = next(iter(proofs), None)
    _refuse_year_first(places, now, order)
    return order


def _refuse_year_first(places: dict[str, str], now: datetime.datetime, order: bool | None) -> None:
    """27/03/15 is seldom a day in 2015: refuse if the year in front brings the dates nearer."""

    def farthest(texts: list[str]) -> datetime.timedelta:
        days = (_try(text, now, order) or datetime.date.max for text in texts)
        return max(abs(day - now.date()) for day in days)

    short = list(filter(_SHORT_YEAR.match, places))
    if short and farthest([f"20{text}" for text in short]) < farthest(short):
        raise UsageError("todos.short_year", place=places[short[0]], value=short[0])


def _try(text: str, now: datetime.datetime, day_first: bool | None) -> datetime.date | None:
    try:
        return read_day(text, now, day_first)
    except Unclear:
        return None
