"""Passing a reply's text on while it arrives."""

from collections.abc import Sequence

from steadyhand.core.messages import TextSink
from steadyhand.core.tool import Tool
from steadyhand.models.draft import RawCall


class TextFilter:
    def __init__(self, sink: TextSink | None, tools: Sequence[Tool]) -> None:
        self.thought, self._sink = "", sink
        self._shown: list[str] = []

    def take(self, pieces: list[str]) -> None:
        if text := "".join(pieces):
            self._shown.append(text)
            if self._sink is not None:
                self._sink.write(text)
        pieces.clear()

    def withdraw(self) -> None:
        if self._shown and self._sink is not None:
            self._sink.reset()

    def finish(self, cut: bool) -> tuple[str, list[RawCall]]:
        return "".join(self._shown), []
