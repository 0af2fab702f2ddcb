"""Dates and times as people say them, in English and Chinese, worked out by code."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from steadyhand.dates import days, times
from steadyhand.dates.words import Unclear

__all__ = ["Mention", "Unclear", "mentions", "read_date", "read_datetime", "read_time"]

_LONGEST = 80
_IN_SENTENCES = [*days.CALENDAR_RULES, *days.RELATIVE_RULES]
_FILLER = rf"(?:[ ,()的]|on|at|the|in|by|{times.PART_OF_DAY})*"
_WEEKDAY_NAME = rf"\b(?:{days.WEEKDAY}|sat|sun)\b\.?|{days.ZH_WEEKDAY}"


@dataclass(slots=True, frozen=True)
class Mention:
    text: str  # lower-cased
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
        return times.clock_time(clock, _plain(text))


def read_datetime(text: str, now: datetime) -> datetime:
    """In the zone of `now`. A time alone means today."""
    for pattern in times.FROM_NOW:
        if match := re.fullmatch(pattern, _plain(text[:_LONGEST])):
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
    text, found = _plain(sentence), []
    rules = dict(_IN_SENTENCES)
    for match in _longest([*rules, *times.PATTERNS], text):
        value: date | time | None = None
        with suppress(ValueError, OverflowError):
            if meaning := rules.get(match.re.pattern):
                value = meaning(match, now.date())
            else:
                value = times.clock_time(match, text[max(0, match.start() - 14) : match.end() + 17])
        found.append(Mention(match[0], match.start(), value))
    return found


def _split(
    text: str, today: date, day_first: bool | None = None, words: bool = True
) -> tuple[date | None, re.Match[str] | None]:
    """The day, and the match for a time of day, if the text holds nothing else."""
    if len(text) > _LONGEST:
        return None, None
    rest = _plain(text)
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


def _plain(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    return re.sub(r"(?<=\d)t(?=\d\d:)", " ", plain)


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        yield
    except Unclear:
        raise
    except (ValueError, OverflowError):
        raise Unclear("dates.impossible", text=text) from None
