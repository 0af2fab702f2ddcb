"""Date words resolved by code, because a small model cannot count days."""

import re
from datetime import date, timedelta

_OFFSETS = {
    "day before yesterday": -2, "yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1,
    "day after tomorrow": 2,
    "大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "昨晚": -1, "今天": 0, "今日": 0, "今晚": 0,
    "今早": 0, "明天": 1, "明日": 1, "明晚": 1, "明早": 1, "后天": 2, "後天": 2, "大后天": 3,
}  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKS = {"last": -1, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_WORDS = "|".join(rf"\b{word}\b" if word.isascii() else word for word in _OFFSETS)
_DAY = re.compile(
    rf"(?P<word>{_WORDS})"
    rf"|\b(?:(?P<week>last|next) )?(?P<weekday>{'|'.join(_WEEKDAYS)})\b(?: (?P<of>last|next) week)?"
    r"|(?P<zh_week>上上|下下|[上下这本])?个?(?:周|星期|礼拜)(?P<zh_weekday>[一二三四五六日天])",
    re.IGNORECASE | re.ASCII,
)


def days_in(text: str, today: date) -> dict[str, date]:
    """Each date word of the text, with its day."""
    return {m[0]: today + timedelta(_offset(m, today.weekday())) for m in _DAY.finditer(text)}


def _offset(match: re.Match[str], today: int) -> int:
    if match["word"]:
        return _OFFSETS[match["word"].lower()]
    if match["weekday"]:
        weekday = _WEEKDAYS.index(match["weekday"].lower())
    else:
        weekday = min("一二三四五六日天".index(match["zh_weekday"]), 6)
    if (match["week"] or "").lower() == "last":  # the latest one, which may be in this week
        return -((today - weekday) % 7 or 7)
    if week := match["week"] or match["of"] or match["zh_week"]:
        return 7 * _WEEKS[week.lower()] + weekday - today
    return (weekday - today) % 7
