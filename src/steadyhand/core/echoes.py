"""Finding known values again, in whatever case, width, spacing or escaping they come back."""

import re
from collections.abc import Callable
from functools import cached_property
from urllib.parse import quote

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x130: ord("I")}
_SEPARATOR = r"%(?:2[0-9A-Fa-f]|40)|\\[nrt]|[\W_]"
_COUNTRY = r"(?:\+|00)(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[0-9]{3})"
_DIALLING = rf"^\(?(?:{_COUNTRY}|86(?=\W?1[3-9])|1(?=\W?(?:[0-9]\W*){{10}}$))?[\W0]*"
_EXTENSION = r"(?:x|ext|转|分机)\W*[0-9]+$"
# What belongs to a match on its left and on its right: ali@x.com is not "a" and li@x.com.
_REST = {
    "EMAIL": (r"[A-Za-z0-9][A-Za-z0-9._+-]*\Z", r"(?:[.-]?[A-Za-z0-9]){0,64}"),
    "PHONE": (r"(?:\+[0-9]{1,3}[ .-]?)?\(?[0-9]*\Z", "[0-9]{0,64}"),
}
_DIGITS = (r"[0-9]+\Z", "[0-9]{0,64}")
_REACH = 64
_SHORTEST = 7  # a phone number without its prefix


class Echoes:
    """Values are compared by their letters and digits alone."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, set[str]]] = {}  # letters and digits -> kind, spellings

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, kind: str, value: str) -> None:
        forms = {value, quote(value), value.encode("unicode_escape").decode()}
        if kind == "PHONE":
            national = re.sub(_DIALLING, "", re.sub(_EXTENSION, "", value.translate(_NARROW)))
            forms.add(national if len(_bare(national)) >= _SHORTEST else value)
        for key in filter(None, map(_bare, forms)):
            if key not in self._known:
                self.__dict__.pop("_pattern", None)
            self._known.setdefault(key, (kind, set()))[1].add(value)

    def within(self, text: str) -> bool:
        return self._pattern.search(_bare(text)) is not None

    def replace(self, text: str, placeholder: Callable[[str, str], str]) -> str:
        narrow = text.translate(_NARROW)
        places = [each.start() for each in re.finditer(f"{_SEPARATOR}|(.)", narrow) if each[1]]
        pieces, at = [], 0
        for match in self._pattern.finditer(_bare(text)):
            start, end = max(at, places[match.start()]), places[match.end() - 1] + 1
            if end <= at:
                continue
            kind, spellings = self._known[match[0]]
            left, right = _REST.get(kind, _DIGITS)
            if before := re.compile(left).search(narrow, max(at, start - _REACH), start):
                start = before.start()
            if after := re.compile(right).match(narrow, end):
                end = after.end()
            start += narrow[start] == "(" and ")" not in narrow[start:end]
            for value in spellings:  # as it was revealed, it keeps its placeholder
                exact = text.find(value, max(at, end - len(value)), start + len(value))
                if exact >= 0:
                    start, end = exact, exact + len(value)
            pieces += [text[at:start], placeholder(kind, text[start:end])]
            at = end
        return "".join([*pieces, text[at:]])

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(sorted(self._known, key=len, reverse=True)))


def _bare(text: str) -> str:
    narrow = text if text.isascii() else text.translate(_NARROW)
    return (narrow if narrow.isalnum() else re.sub(_SEPARATOR, "", narrow)).lower()
