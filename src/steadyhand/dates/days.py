"""The ways of naming a day. Each rule is a pattern, and what its match means as of today."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta

from steadyhand.dates.words import EN_NUMBER, END, START, ZH_NUMBER, Unclear, number

Rule = tuple[str, Callable[[re.Match[str], date], date]]

_OFFSETS = {
    "day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0,
    "this morning": 0, "this afternoon": 0, "this evening": 0, "tomorrow": 1,
    "day after tomorrow": 2, "大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "昨晚": -1,
    "今天": 0, "今日": 0, "今早": 0, "今晚": 0, "明天": 1, "明日": 1, "明早": 1, "明晚": 1,
    "后天": 2, "後天": 2, "大后天": 3, "大後天": 3,
}  # fmt: skip
STEPS = {
    "last": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2,
    "去": -1, "今": 0, "明": 1, "": 0,
}  # fmt: skip
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:,? ?(?P<year>\d{4})|-(?P<short_year>\d{4}|\d\d))?"
# "sat" and "sun" are ordinary words too.
WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)"
ZH_WEEKDAY = r"(?:周|週|星期|礼拜)[一二三四五六日天1-7]"


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def numeric(match: re.Match[str], day_first: bool | None) -> date:
    """15/03/2027 or 03/15/2027. Written with dots, the day always comes first."""
    first, second = int(match["first"]), int(match["second"])
    if day_first is None:
        if first != second and max(first, second) <= 12 and match["mark"] != ".":
            raise Unclear("dates.day_or_month", text=match[0])
        day_first = second <= 12
    day, month = (first, second) if day_first else (second, first)
    return date(_full_year(match["year"]), month, day)


def _full_year(text: str) -> int:
    return number(text) + (2000 if len(text) == 2 else 0)


def _calendar_date(match: re.Match[str], today: date) -> date:
    parts = match.groupdict()
    name = parts["month"][:3]
    month = _MONTHS.index(name) + 1 if name in _MONTHS else number(parts["month"])
    day = number(parts["day"])
    if year := parts.get("year") or parts.get("short_year"):
        return date(_full_year(year), month, day)
    if step := parts.get("step"):
        return date(today.year + STEPS[step], month, day)
    this_year = date(today.year, month, day)
    if (this_year - today).days > 358:  # last week, or in almost a year?
        raise Unclear("dates.which_year", text=match[0])
    return date(today.year + 1, month, day) if (today - this_year).days > 60 else this_year


def _weekday(match: re.Match[str], today: date) -> date:
    name, step = match["name"], match.groupdict().get("week") or match["step"] or ""
    if name.isascii():
        weekday = _WEEKDAYS.index(name[:3])
    else:
        weekday = "一二三四五六日1234567".index(name[-1].replace("天", "日")) % 7
    ahead = weekday - today.weekday()
    by_week = match.groupdict().get("week") or step not in ("", "this", "last")
    if by_week:  # weeks begin on Monday
        return today + timedelta(7 * STEPS[step] + ahead)
    return today + timedelta(-(-ahead % 7 or 7) if step == "last" else ahead % 7)


def _distance(match: re.Match[str], today: date) -> date:
    count = number(match["count"]) * (-1 if match[0].endswith(("ago", "前")) else 1)
    unit = match["unit"][0]
    if unit in "m月y年":
        return add_months(today, count * (12 if unit in "y年" else 1))
    return today + timedelta(count * (1 if unit in "d天" else 7))


def _day_of_month(match: re.Match[str], today: date) -> date:
    step, day = match["step"], match.groupdict().get("day")
    passed = step is None and day is not None and number(day) < today.day
    month = add_months(today.replace(day=1), STEPS.get(step, 0) + passed)
    return month.replace(
        day=number(day) if day else calendar.monthrange(month.year, month.month)[1]
    )


NUMERIC = (
    rf"{START}(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?"
    r"(?P<year>\d{4}|\d\d)(?!\d)"
)
_ZH_DAY = rf"(?P<month>{ZH_NUMBER}) ?月 ?(?P<day>{ZH_NUMBER}) ?[日号號]?"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_ZH_STEP = "(?P<step>上上|下下|[上下这本])"

CALENDAR_RULES: list[Rule] = [
    (
        rf"{START}(?P<year>\d{{4}})[-/.] ?(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)(?!\d)",
        _calendar_date,
    ),
    (NUMERIC, lambda match, _: numeric(match, None)),
    (rf"(?:(?P<year>{ZH_NUMBER}) ?年 ?|(?P<step>[去今明])年)?{_ZH_DAY}", _calendar_date),
    (rf"{START}{_DAY}[ -]?(?:of )?{_MONTH}{_YEAR}{END}", _calendar_date),
    (rf"{START}{_MONTH}[ -](?:the )?{_DAY}{_YEAR}{END}", _calendar_date),
]
RELATIVE_RULES: list[Rule] = [
    (
        "|".join(f"{START}{word}{END}" if word.isascii() else word for word in _OFFSETS),
        lambda match, today: today + timedelta(_OFFSETS[match[0]]),
    ),
    (
        rf"{START}(?:(?P<step>last|this|next) (?:coming )?)?(?P<name>{WEEKDAY})"
        rf"(?: (?:of )?(?P<week>last|this|next) week)?{END}",
        _weekday,
    ),
    (
        rf"{START}(?P<week>last|this|next) week,? (?:on )?(?P<step>)(?P<name>{WEEKDAY}){END}",
        _weekday,
    ),
    (rf"(?:{_ZH_STEP}个?)?(?P<name>{ZH_WEEKDAY})", _weekday),
    (rf"{START}in (?P<count>{EN_NUMBER}) {_UNIT}{END}", _distance),
    (rf"{START}(?P<count>{EN_NUMBER}) {_UNIT} (?:from (?:now|today)|later|ago){END}", _distance),
    (rf"(?P<count>{ZH_NUMBER}) ?个?(?P<unit>天|周|星期|礼拜|月|年)[以之]?[后後前]", _distance),
    (rf"{_ZH_STEP}个?月(?:(?P<day>{ZH_NUMBER})[日号]|[底末])", _day_of_month),
    (r"(?P<step>)月[底末]", _day_of_month),
    (rf"{START}end of (?:the|(?P<step>last|this|next)) month{END}", _day_of_month),
    (rf"{START}the {_DAY} of (?P<step>last|this|next) month{END}", _day_of_month),
]
# Inside a sentence, "3号" or "the 3rd" is as likely a room or a floor.
LONE_RULES: list[Rule] = [
    (rf"(?P<step>_)?(?P<day>{ZH_NUMBER})[日号]", _day_of_month),
    (r"(?P<step>_)?(?P<day>\d\d?)(?:st|nd|rd|th)", _day_of_month),
]
PERIOD = (
    r"\b(?:the|(?P<step>last|this|next)) (?P<unit>weekend|week|month)\b"
    r"|(?:(?P<zh_step>[上下这本])个?|(?=周末))(?P<zh_unit>周末|周|星期|月)"
)
COMPACT: Rule = (r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)", _calendar_date)
