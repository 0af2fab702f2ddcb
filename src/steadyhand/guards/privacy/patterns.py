"""What the detectors share."""

import re
from functools import cache

Span = tuple[int, int, str]  # start, end, kind

SECRET = "SECRET"  # the kind of a credential
PLAIN = "PLAIN"  # the kind of a number that its label calls an order number, an amount or the like
TAKEN = "\0"  # what detectors see in place of each character that is masked already
# A North American number without separators, which only its context tells from an order number.
TEN_DIGITS = r"(?!20[0-3][0-9][01][0-9][0-3])1?[2-9][0-8][0-9][2-9][0-9]{6}"
HAN = (
    r"[^\W\x00-\xff]"  # a letter beyond Latin-1: a range of ideographs takes far longer to compile
)


@cache
def compiled(source: str) -> re.Pattern[str]:
    """Compile on first use, so that a process pays only for the data it meets."""
    return re.compile(source)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
