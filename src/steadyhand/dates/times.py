"""The ways of naming a time of day."""

import re
from datetime import time, timedelta

from steadyhand.dates.words import EN_NUMBER, END, START, ZH_NUMBER, Unclear, number

_ZH_PART = "凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里"
PART_OF_DAY = rf"(?:{_ZH_PART}|(?<=[今明昨])[早晚]|morning|afternoon|evening|night)"
_MORNING = ("凌晨", "清晨", "早", "上午", "morning", "a")
_NIGHT = ("晚", "夜", "night")
_HOUR = r"(?P<hour>\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_CLOCK = r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d))?)"
_PAST = r"(?:(?P<fraction>half past|(?:a )?quarter (?:past|to)) )"

PATTERNS = [
    rf"{START}{_PAST}?{_HOUR}(?:{_CLOCK}|\.(?P<dotted>\d\d))? ?(?P<part>[ap])\.?m{END}\.?",
    rf"(?:(?P<part>{_ZH_PART}) ?)?(?P<hour>{ZH_NUMBER}) ?[点點时]"
    rf"(?:(?P<fraction>半|一刻|三刻)|(?P<minute>{ZH_NUMBER})分?|[整钟])?",
    rf"(?:(?P<part>{_ZH_PART}) ?|{START})(?P<hour>\d\d?){_CLOCK}(?!\d)",
    rf"{START}{_PAST}?{_HOUR}(?: o'?clock)?(?= in the {PART_OF_DAY}| at night| tonight)",
    rf"{START}{_HOUR} o'?clock",
    rf"{START}{_PAST}{_HOUR}{END}",
    rf"{START}(?P<named>noon|midday|midnight){END}",
]
# In a sentence, a bare number is an hour only after "at", and before no unit or noun.
AT_HOUR = (
    rf"(?:(?<=\bat )|(?<=\bfor )(?=\S+ \S+ {PART_OF_DAY})){_HOUR}"
    r"(?=[,.?!]?(?:$| (?:on|and|for|to|in|then|next|this|tomorrow|today|\w+day)\b))"
)
LONE_PATTERNS = [rf"{_HOUR}", "(?P<named>中午|正午)"]
FROM_NOW = [
    rf"in (?P<count>half an|{EN_NUMBER}) (?P<unit>hour|min)(?:ute)?s?",
    rf"(?P<count>半|{ZH_NUMBER})个?(?P<unit>小时|钟头|分)钟?[以之]?后",
    "(?P<count>)(?P<unit>)(?:now|right now|现在)",
]
_MINUTES = {
    "半": 30,
    "一刻": 15,
    "三刻": 45,
    "half past": 30,
    "quarter past": 15,
    "quarter to": -15,
}


def clock_time(match: re.Match[str], surroundings: str) -> time:
    """`surroundings` may tell the part of the day, as "tonight" does for "at 8"."""
    parts = match.groupdict()
    if named := parts.get("named"):
        if named == "midnight":
            raise Unclear("dates.midnight", text=match[0])
        return time(12)
    hour, written = number(parts["hour"]), parts["hour"]
    around = re.search(PART_OF_DAY, surroundings)
    part = parts.get("part") or (around[0] if around else "")
    if part.startswith(_NIGHT) and (hour == 12 or hour < 5):
        raise Unclear("dates.midnight", text=match[0])
    if part and hour <= 12:
        is_morning = part in ("a", "morning") or (not part.isascii() and part.startswith(_MORNING))
        if not (hour >= 10 and part in ("中午", "上午")):
            hour = hour % 12 + (0 if is_morning else 12)
    elif not part and not written.startswith("0") and 1 <= hour <= (6 if ":" in match[0] else 8):
        raise Unclear("dates.morning_or_evening", text=match[0])  # from 9 on, people mean the day
    extra = _MINUTES.get((parts.get("fraction") or "").removeprefix("a "), 0)
    minute = number(parts.get("minute") or parts.get("dotted") or "0")
    return time(hour + extra // 60, minute + extra % 60, int(parts.get("second") or 0))


def from_now(match: re.Match[str]) -> timedelta:
    count = 0.5 if match["count"] in ("half an", "半") else number(match["count"] or "0")
    return timedelta(minutes=count * (1 if match["unit"] in ("min", "分") else 60))
