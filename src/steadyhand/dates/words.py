"""Numbers as people write them in dates, and the error for what cannot be read."""

from steadyhand.errors import UsageError

_ENGLISH = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_VALUES = {word: n for n, word in enumerate(_ENGLISH.split())} | {"a": 1, "an": 1, "thirty": 30}
_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")

EN_NUMBER = rf"(?:\d{{1,4}}|{'|'.join(sorted(_VALUES, key=len, reverse=True))})"
ZH_NUMBER = r"(?:\d{1,4}|[〇零一二两三四五六七八九十]{1,4})"
# \b does not see a boundary between a Chinese character and a letter or digit.
START, END = r"(?<![a-z\d])", r"(?![a-z\d])"


class Unclear(UsageError):
    """The text is no date or time, or could be more than one."""


def number(text: str) -> int:
    if text in _VALUES:
        return _VALUES[text]
    tens, ten, ones = text.translate(_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)
