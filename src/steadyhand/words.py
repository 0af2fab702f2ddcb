"""Text as search terms: English stems, and pairs of neighbouring Chinese characters."""

import re
from functools import lru_cache
from operator import add
from unicodedata import normalize

import Stemmer

# Terms that were stored under another version must be made again.
VERSION = f"1/{Stemmer.version()}"

_UNSPACED = "\u3007\u3040-\u309a\u309d-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_RUN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]{{1,64}})")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_PART = re.compile("[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b]")  # with soft hyphens and zero-width spaces

_ENGLISH_FILLER = """a about also am an and any are as at be been but by can could d did do does
for from had has have he her his how i if in into is it its just ll m me my of on or our please re
s she should so some t than that the their them then there these they this those to us ve was we
were what when where which who whom why will with would you your"""
_CHINESE_FILLER = """的 了 吗 呢 吧 啊 呀 么 是 在 有 和 与 或 把 被 给 我 你 您 他 她 它 们
这 那 个 请 帮 一 不 要 就 都 也 还 什 怎 哪"""


def terms(text: str) -> list[str]:
    """In order, with repeats. `getURL` gives geturl, get and url; 会议室 gives 会议 and 议室."""
    if not text.isascii():
        text = normalize("NFC", _ACCENT.sub("", normalize("NFKD", text)))
    found: list[str] = []
    for unspaced, word in _RUN.findall(text):
        if word:
            found += _stems(word)
        else:
            found += map(add, unspaced, unspaced[1:]) if len(unspaced) > 1 else unspaced
    return found


def characters(text: str) -> list[str]:
    """The Chinese characters one by one, for words of one character, which no pair matches."""
    return [] if text.isascii() else _CHARACTER.findall(normalize("NFKC", text))


def is_filler(term: str) -> bool:
    """Whether a term belongs to grammar, and says nothing of the subject."""
    return term in _FILLER or (not term.isascii() and _FILLER.issuperset(term))


@lru_cache(maxsize=1 << 16)
def _stems(word: str) -> tuple[str, ...]:
    parts = _PART.findall(word) if word.isascii() else []
    forms = [word, *parts] if len(parts) > 1 else [word]
    stemmer = Stemmer.Stemmer("english", 0)  # cheap to make, and not safe to share among threads
    return tuple(stemmer.stemWords([form.casefold() for form in forms]))


_FILLER = frozenset(terms(f"{_ENGLISH_FILLER} {_CHINESE_FILLER}"))
