"""Dates and times as people say them, in English and Chinese, worked out by code."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from steadyhand.dates import days, times
from steadyhand.dates.words import Unclear

__all__ = [
    "Mention",
    "Unclear",
    "mentions",
    "period",
    "plain",
    "read_date",
    "read_datetime",
    "read_time",
]

_LONGEST = 80
_IN_SENTENCES = [*days.CALENDAR_RULES, *days.RELATIVE_RULES]
_FILLER = rf"(?:[ ,()的]|on|at|the|in|by|{times.PART_OF_DAY})*"
_WEEKDAY_NAME = rf"\b(?:{days.WEEKDAY}|sat|sun)\b\.?|{days.ZH_WEEKDAY}"


@dataclass(slots=True, frozen=True)
class Mention:
    kind: Literal["date", "time"]
    text: str
    start: int
    value: date | time | None  # None if it is ambiguous


def read_date(
    text: str, now: datetime, *, day_first: bool | None = None, words: bool = True
) -> date:
    """`day_first` settles 01/02/2027. Without `words`, only a date with its year is read."""
    day, _ = _split(text, now.date(), day_first, words)
    if day is None:
        raise Unclear("dates.no_date", text=text[:_LONGEST])
    return day


def read_time(text: str) -> time:
    _, clock = _split(text, date.today())
    if clock is None:
        raise Unclear("dates.no_time", text=text[:_LONGEST])
    with _explained(text):
        return times.clock_time(clock, plain(text))


def read_datetime(text: str, now: datetime) -> datetime:
    """In the zone of `now`. A time alone means today."""
    for pattern in times.FROM_NOW:
        if match := re.fullmatch(pattern, plain(text[:_LONGEST])):
            with _explained(text):
                later = now.astimezone(UTC) + times.from_now(match)
            return later.astimezone(now.tzinfo).replace(microsecond=0)
    day, _ = _split(text, now.date())
    moment = datetime.combine(day or now.date(), read_time(text), now.tzinfo)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise Unclear("dates.clock_change", text=text)
    return moment


def mentions(sentence: str, now: datetime) -> list[Mention]:
    """The days and times of day that a sentence names, in order."""
    text, found = plain(sentence), []
    rules = dict(_IN_SENTENCES)
    for match in _longest([*rules, *times.PATTERNS, times.AT_HOUR], text):
        value: date | time | None = None
        meaning = rules.get(match.re.pattern)
        with suppress(ValueError, OverflowError):
            if meaning:
                value = meaning(match, now.date())
            else:
                value = times.clock_time(match, text[max(0, match.start() - 14) : match.end() + 24])
        found.append(Mention("date" if meaning else "time", match[0], match.start(), value))
    return found


def period(sentence: str, now: datetime) -> tuple[date, date] | None:
    """The first and last day of a week, weekend or month that the sentence names."""
    match = re.search(days.PERIOD, plain(sentence))
    if match is None:
        return None
    today, step = now.date(), days.STEPS[match["step"] or match["zh_step"] or ""]
    unit = match["unit"] or match["zh_unit"]
    if unit in ("month", "月"):
        first = days.add_months(today.replace(day=1), step)
        return first, days.add_months(first, 1) - timedelta(1)
    sunday = today + timedelta(7 * step + 6 - today.weekday())
    return sunday - timedelta(1 if unit in ("weekend", "周末") else 6), sunday


def _split(
    text: str, today: date, day_first: bool | None = None, words: bool = True
) -> tuple[date | None, re.Match[str] | None]:
    """The day, and the match for a time of day, if the text holds nothing else."""
    if len(text) > _LONGEST:
        return None, None
    rest = plain(text)
    clock = next(_longest(times.PATTERNS, rest), None)
    rest = _without(clock, rest)
    rules = dict([*(_IN_SENTENCES if words else days.CALENDAR_RULES), days.COMPACT])
    matches = sorted(_longest(rules, rest), key=lambda match: "month" not in match.groupdict())
    if not matches and words:
        rules = dict(days.LONE_RULES)
        matches = list(_longest(rules, rest))
    match = matches[0] if matches else None
    rest = _without(match, rest)
    if match and {"month", "first"} & match.groupdict().keys():  # "Monday, 15 March 2027"
        rest = re.sub(_WEEKDAY_NAME, " ", rest)
    if clock is None and words:
        clock = next(_longest(times.LONE_PATTERNS, rest), None)
        rest = _without(clock, rest)
    if not re.fullmatch(_FILLER, rest):
        return None, None
    if match is None or not (words or any(map(match.groupdict().get, ("year", "short_year")))):
        return None, clock
    with _explained(text):
        if "first" in match.groupdict():
            return days.numeric(match, day_first), clock
        return rules[match.re.pattern](match, today), clock


def _longest(patterns: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """Matches from left to right; of those that overlap, the earliest and then the longest."""
    matches = [match for pattern in patterns for match in re.finditer(pattern, text)]
    end = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= end:
            end = match.end()
            yield match


def _without(match: re.Match[str] | None, text: str) -> str:
    return f"{text[: match.start()]} {text[match.end() :]}" if match else text


def plain(text: str) -> str:
    """The form in which text is read, and to which a Mention's `text` and `start` refer."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    return re.sub(r"(?<=\d)t(?=\d\d:)", " ", spaced)


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        yield
    except Unclear:
        raise
    except (ValueError, OverflowError):
        raise Unclear("dates.impossible", text=text) from None
