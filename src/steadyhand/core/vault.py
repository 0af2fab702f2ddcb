"""The placeholders of one conversation, and the real values behind them."""

import re
from collections.abc import Callable
from copy import copy
from hashlib import blake2s

from steadyhand.core.echoes import Echoes
from steadyhand.jsondata import Json, as_text, map_strings

_NAME = "[A-Z]{2,12}_[0-9a-f]{6}"
# Models sometimes drop the brackets.
_MENTION = re.compile(rf"\[({_NAME})\]|({_NAME})(?![0-9a-f])")
_PLACEHOLDER = re.compile(rf"(\[{_NAME}\])")
_UNFINISHED = re.compile(r"\[?(?:[A-Z]{1,12}(?:_[0-9a-f]{0,6})?)?\Z")
_LONGEST = 20


class Vault:
    """Placeholders are keyed hashes, not counters, so concurrent turns agree on them."""

    def __init__(self, salt: str = "") -> None:
        self.salt = salt
        self.values: dict[str, str] = {}
        self.unrecorded: dict[str, str] = {}
        self._kept: set[str] = set()
        self.revealed: dict[str, None] = {}  # their placeholders, oldest first
        self._revealed = Echoes()

    def placeholder(self, kind: str, value: str) -> str:
        """What stands for `value` throughout the conversation, such as [PHONE_3fa9c1]."""
        seed = f"{self.salt}{value}".encode()
        while True:
            placeholder = f"[{kind}_{blake2s(seed, digest_size=3).hexdigest()}]"
            if self.values.setdefault(placeholder, value) == value:
                self.keep(placeholder)
                return placeholder
            seed += b"+"

    def keep(self, placeholder: str) -> None:
        """Have this run record the value too: the turn that first did may be dropped."""
        if placeholder not in self._kept:
            self._kept.add(placeholder)
            self.unrecorded[placeholder] = self.values[placeholder]

    def mentioned(self, value: Json) -> list[str]:
        """The placeholders of this conversation that occur in `value`."""
        if not self.values:
            return []
        found = (f"[{match[1] or match[2]}]" for match in _MENTION.finditer(as_text(value)))
        return [placeholder for placeholder in found if placeholder in self.values]

    def invented(self, value: Json) -> list[str]:
        """What looks like one of our placeholders in `value`, but stands for nothing."""
        if not self.values:
            return []
        found = (match[0] for match in _MENTION.finditer(as_text(value)) if match[1])
        return [placeholder for placeholder in found if placeholder not in self.values]

    def reveal(self, value: Json) -> Json:
        """Put the real values back, for a person or for a tool that may have them."""
        if not self.values:
            return value
        return map_strings(value, lambda text: _MENTION.sub(self._real, text))

    def watch(self, value: Json) -> None:
        """Note that the placeholders in `value` get revealed, so that `conceal` knows them."""
        for placeholder in self.mentioned(value):
            if placeholder in self.revealed:
                continue
            self.revealed[placeholder] = None
            self._revealed.add(placeholder[1:].partition("_")[0], self.values[placeholder])

    def conceal(self, value: Json) -> Json:
        """Mask again any real value that was revealed, wherever it comes back.

        Another spelling gets a placeholder of its own, so that `reveal` gives back that spelling.
        """
        return self._conceal(value) if self._revealed else value

    def concealing(self, placeholders: list[str]) -> Callable[[Json], Json]:
        """A `conceal` for just these values, revealed or not. Use it before the next event."""
        other = copy(self)
        other.revealed, other._revealed = {}, Echoes()
        other.watch(placeholders)
        return other.conceal

    def split_unfinished(self, text: str) -> tuple[str, str]:
        """Split streamed text before an ending that may grow into a placeholder."""
        match = _UNFINISHED.search(text, max(0, len(text) - _LONGEST)) if self.values else None
        return (text[: match.start()], match[0]) if match else (text, "")

    def _real(self, match: re.Match[str]) -> str:
        return self.values.get(f"[{match[1] or match[2]}]", match[0])

    def _conceal(self, value: Json) -> Json:
        if isinstance(value, list):
            return [self._conceal(item) for item in value]
        if isinstance(value, dict):
            return {self._conceal(key): self._conceal(item) for key, item in value.items()}
        if type(value) not in (str, int, float):
            return value
        text = value if isinstance(value, str) else str(value).removesuffix(".0")
        if not self._revealed.within(text):
            return value
        pieces = _PLACEHOLDER.split(text)
        pieces[::2] = [self._revealed.replace(piece, self.placeholder) for piece in pieces[::2]]
        return "".join(pieces)
