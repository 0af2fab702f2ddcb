"""What the detectors share."""

import re
from functools import cache

Span = tuple[int, int, str]  # start, end, kind

SECRET = "SECRET"  # the kind of a credential
PLAIN = "PLAIN"  # the kind of a number that its label calls an order number, an amount or the like
TAKEN = "\0"  # what detectors see in place of each character that is masked already
HAN = (
    r"[^\W\x00-\xff]"  # a letter beyond Latin-1: a range of ideographs takes far longer to compile
)


@cache
def compiled(source: str) -> re.Pattern[str]:
    """Compile on first use, so that a process pays only for the data it meets."""
    return re.compile(source)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
