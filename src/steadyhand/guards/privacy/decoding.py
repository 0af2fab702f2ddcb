"""Text as the detectors see it: half-width, unescaped, and without what is masked already."""

import html
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from steadyhand.guards.privacy.patterns import TAKEN, Span, compiled

MASKED = r"\[(?:[A-Z]{2,12}_[0-9a-f]{6}|REDACTED|API_KEY)\]"

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys([0xA0, 0x2007, 0x2009, 0x200B, 0x202F, 0x3000], ord(" "))
_NARROW |= dict.fromkeys([0x2010, 0x2011, 0x2012, 0x2013, 0x2014, 0x2212], ord("-"))
_TAIL = "%(?:25)?[89ABab][0-9A-Fa-f]"
_ESCAPE = (
    rf"%(?:25)?(?:[0-7][0-9A-Fa-f]|[CDcd][0-9A-Fa-f]{_TAIL}|[Ee][0-9A-Fa-f]{_TAIL}{_TAIL})"
    r"""|\\{1,4}(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[nrt"'/])"""
    r"|&(?:#[0-9]{2,5}|#[xX][0-9A-Fa-f]{2,4}|nbsp|quot|apos|amp|commat|lt|gt);"
)
_ESCAPE_OR_PLUS = _ESCAPE + r"|\+(?<=[\w,]\+)(?=[\w%])(?![\w.+-]{0,64}(?:@|%40))"
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def narrowed(text: str) -> str:
    """Character for character, so that positions stay the same."""
    if "[" in text:
        text = compiled(MASKED).sub(lambda match: TAKEN * len(match[0]), text)
    return text if text.isascii() else text.translate(_NARROW)


class Unescaped:
    """Text with each escape as one character, and the way back to the original's positions."""

    def __init__(self, text: str) -> None:
        pieces, at, dropped = [], 0, 0
        self._places, self._dropped = [0], [0]
        is_query = "+" in text and compiled(r"[?&]\w{1,40}=|%2[BC]").search(text)
        for match in compiled(_ESCAPE_OR_PLUS if is_query else _ESCAPE).finditer(text):
            pieces += [text[at : match.start()], _character(match[0]).translate(_NARROW)]
            at, dropped = match.end(), dropped + len(match[0]) - 1
            self._places.append(at - dropped)
            self._dropped.append(dropped)
        self.text = "".join([*pieces, text[at:]])

    def in_original(self, spans: Iterable[Span]) -> Iterator[Span]:
        return ((self._place(start), self._place(end), kind) for start, end, kind in spans)

    def _place(self, at: int) -> int:
        return at + self._dropped[bisect_right(self._places, at) - 1]


def _character(escape: str) -> str:
    if escape[0] == "\\":
        code = escape.lstrip("\\")
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)
    decoded = unquote(unquote(escape)) if escape[0] == "%" else html.unescape(escape)
    return " " if escape == "+" else decoded[:1] or " "
