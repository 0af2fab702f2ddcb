"""Refusing recurrence rules that would take very long to count through."""

import calendar
import datetime as dt
from functools import lru_cache
from math import prod
from typing import Any

from dateutil.rrule import rrulestr
from icalendar import vRecur

from steadyhand.toolkits.calendar.times import as_datetime
from steadyhand.toolkits.wording import CodedError

MOST_STEPS = 200_000  # a daily event may be five centuries old
_MOST_PER_DAY = 48
_PERIOD_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}
_DAY_PARTS = ("BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO")


def checked_steps(rule: Any, start: dt.date, title: str) -> int:
    """About how many steps lead from the rule's start to the present."""
    text, frequency = rule.to_ical().decode(), rule["FREQ"][0].upper()
    interval = rule.get("INTERVAL", [1])[0]
    if interval < 1:
        raise ValueError(text)
    per_day = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if frequency == "HOURLY" and "BYHOUR" not in rule:
        per_day *= -(-24 // interval)
    hourly_choice = frequency == "HOURLY" and "BYSETPOS" in rule
    if frequency not in _PERIOD_DAYS or per_day > _MOST_PER_DAY or hourly_choice:
        raise CodedError("calendar.rule_too_dense", title=title, rule=text[:200])

    last_year = min([dt.date.today().year + 2, *(until.year for until in rule.get("UNTIL", []))])
    days = max(1, last_year + 1 - start.year) * 365
    per_period = prod(len(rule.get(part, [0])) for part in ("BYMONTH", *_DAY_PARTS))
    steps: int = min(days, days * per_period // _PERIOD_DAYS[frequency]) * per_day
    if (count := rule.get("COUNT", [0])[0]) > 0:
        steps = min(steps, count)
    if steps > MOST_STEPS or len(text) > 1000:
        raise CodedError("calendar.rule_too_dense", title=title, rule=text[:200])

    endless: Any = vRecur({part: rule[part] for part in rule if part not in ("COUNT", "UNTIL")})
    if not _ever_matches(endless.to_ical().decode(), as_datetime(start).replace(tzinfo=None)):
        raise CodedError("calendar.rule_never", title=title, rule=text[:200])
    return steps


@lru_cache(maxsize=1024)
def _ever_matches(rule: str, start: dt.datetime) -> bool:
    """dateutil looks for 30 February until the year 9999, so try it in a like year near that."""
    shape = calendar.monthrange(start.year, 2)
    year = next(y for y in range(9970, 9900, -1) if calendar.monthrange(y, 2) == shape)
    return next(iter(rrulestr(rule, dtstart=start.replace(year=year))), None) is not None
