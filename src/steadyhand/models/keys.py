"""Keeping provider keys out of everything but the request header."""

import threading
from collections.abc import Callable

from steadyhand.errors import UsageError

_SHORTEST = 8  # anything shorter is a placeholder, and would match ordinary text

_held: tuple[str, ...] = ()  # longest first, since one key may contain another
_lock = threading.Lock()


class Secret:
    """A value that shows in no repr, vars() or pickle."""

    __slots__ = ("reveal",)

    def __init__(self, value: str) -> None:
        global _held
        self.reveal: Callable[[], str] = lambda: value
        with _lock:
            if len(value) >= _SHORTEST and value not in _held:
                _held = tuple(sorted((*_held, value), key=len, reverse=True))


def checked_key(value: object, source: str) -> Secret | None:
    """The key without the space or line end that copying leaves around it; None if empty."""
    if value is None:
        return None
    if isinstance(value, str):
        value = value.strip()
        if value.isascii() and value.isprintable():
            return Secret(value) if value else None
    raise UsageError("models.bad_key", source=source)


def scrub_keys(text: str) -> str:
    """Replace every key that a Model of this process was given."""
    for key in _held:
        text = text.replace(key, "[API_KEY]")
    return text
