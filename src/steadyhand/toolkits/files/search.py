"""A bounded, literal search through names and text."""

import os
import time
import unicodedata
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.files.folders import Folders
from steadyhand.toolkits.files.reading import Unreadable, read_text

MAX_MATCHES = 30
SEARCH_SECONDS = 10
_EXCERPT_CHARACTERS = 120


class Search:
    def __init__(self, folders: Folders, wanted: str, language: Language) -> None:
        self.found: list[JsonObject] = []
        self.skipped = 0
        self._folders = folders
        self._wanted = _fold(wanted)
        self._language = language

    def run(self, starts: list[str]) -> str | None:
        """Why it stopped early, if it did."""
        deadline = time.monotonic() + SEARCH_SECONDS
        for path, real, is_folder in self._walk(starts):
            if len(self.found) == MAX_MATCHES:
                return say("files.more_matches", self._language, most=MAX_MATCHES)
            if time.monotonic() > deadline:
                return say("files.out_of_time", self._language, seconds=SEARCH_SECONDS)
            match: JsonObject = {}
            try:
                if not is_folder:
                    match = _match(read_text(real, path.name, self._language), self._wanted)
            except Unreadable:
                self.skipped += 1
            except ToolError:  # a private key: not even its name is a match
                continue
            if match or self._wanted in _fold(path.name):
                self.found.append({"path": self._folders.show(path) + "/" * is_folder, **match})
        return None

    def _walk(self, starts: list[str]) -> Iterator[tuple[Path, Path, bool]]:
        """Breadth first, so that one deep folder cannot use up the time. Each place comes once."""
        waiting: deque[Path] = deque()
        for start in starts:
            try:
                waiting.append(self._folders.locate(start))
            except ToolError:
                if len(starts) == 1:
                    raise
                self.skipped += 1  # an unplugged drive does not stop the others
        seen = set()
        while waiting:
            place = waiting.popleft()
            if place in seen:
                continue
            seen.add(place)
            try:
                for path, real in self._folders.entries(place):
                    if is_folder := os.path.isdir(real):  # noqa: PTH112 (Path's raises)
                        waiting.append(real)
                    yield path, real, is_folder
            except OSError:
                self.skipped += 1


def _fold(text: str) -> str:
    """Without what a reader cannot see: letter case, the kind of space, how an accent is stored."""
    return unicodedata.normalize("NFC", text).casefold().replace("\xa0", " ").replace("\u3000", " ")


def _match(text: str, wanted: str) -> JsonObject:
    """The first line that holds the wanted text, and how often the file does."""
    folded = _fold(text)
    at = folded.find(wanted)
    if at < 0:
        return {}
    number = folded.count("\n", 0, at)  # folding may change lengths, but keeps the lines
    line = text.split("\n", number + 1)[number]
    column = at - folded.rfind("\n", 0, at) - 1
    return {"line": number + 1, "text": _excerpt(line, column), "matches": folded.count(wanted)}


def _excerpt(line: str, column: int) -> str:
    """Around the column. No number or key is cut in two, where masking would then miss it."""

    def within_word(at: int) -> bool:
        return 0 < at < len(line) and "!" <= line[at - 1] <= "~" and "!" <= line[at] <= "~"

    start = max(0, column - _EXCERPT_CHARACTERS)
    end = min(len(line), column + 2 * _EXCERPT_CHARACTERS)
    while within_word(start) and start < column:
        start += 1
    while within_word(end) and end > column + _EXCERPT_CHARACTERS:
        end -= 1
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))
