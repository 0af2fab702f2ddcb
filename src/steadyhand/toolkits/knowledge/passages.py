"""Cutting a document's text into passages that can be cited."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

Unit = Literal["line", "page", "paragraph"]

# In bytes of UTF-8, which makes a Chinese and an English passage say about as much.
_SIZE = 900
_BREAKS = (("。", "！", "？", ". ", "! ", "? "), ("；", "，", "; ", ", "), (" ",))


@dataclass(slots=True)
class Block:
    """A line, paragraph or table row. An empty one marks a good place to cut."""

    text: str
    number: int  # of its line, page or paragraph
    heading: str = ""
    columns: str = ""  # the first row of its table


@dataclass
class Passage:
    text: str
    heading: str
    unit: Unit
    first: int
    last: int


class Outline:
    """The headings above the current place."""

    def __init__(self) -> None:
        self._titles: dict[int, str] = {}
        self.path = ""

    def enter(self, level: int, title: str) -> None:
        self._titles = {n: above for n, above in self._titles.items() if n < level}
        self._titles[level] = " ".join(title.split())[:100]
        self.path = " > ".join(filter(None, self._titles.values()))


def passages(blocks: Iterable[Block], unit: Unit) -> Iterator[Passage]:
    """No passage crosses a heading or a page."""
    held: list[Block] = []
    size = 0
    for block in blocks:
        for piece in _pieces(block.text.strip()):
            length = len(piece.encode()) + 1
            if held and (
                size + length > (_SIZE if piece else _SIZE * 0.6)
                or block.heading != held[0].heading
                or (unit == "page" and block.number != held[0].number)
            ):
                yield _joined(held, unit)
                held, size = [], 0
            if piece:
                held.append(Block(piece, block.number, block.heading, block.columns))
                size += length
    if held:
        yield _joined(held, unit)


def _joined(blocks: list[Block], unit: Unit) -> Passage:
    first, lines = blocks[0], [block.text for block in blocks]
    if first.columns and not first.text.startswith(first.columns):
        lines.insert(0, first.columns[: _SIZE // 3])  # rows mean little without their header
    return Passage("\n".join(lines), first.heading, unit, first.number, blocks[-1].number)


def _pieces(text: str) -> Iterator[str]:
    """A long text in parts, cut between sentences if possible."""
    start = 0
    while True:
        window = text[start : start + _SIZE].encode()[:_SIZE].decode(errors="ignore")
        if start + len(window) == len(text):
            yield window.strip()
            return
        ends = (max(map(window.rfind, marks)) + 1 for marks in _BREAKS)
        end = next((end for end in ends if end > len(window) // 2), len(window))
        yield window[:end].strip()
        start += end
