"""What `Agent.stream` yields, and the watcher through which the driver reports it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from steadyhand.core.state import Call
from steadyhand.core.vault import Vault
from steadyhand.core.views import Run


@dataclass(slots=True)
class RunBegan:
    run_id: str
    type: Literal["start"] = "start"


@dataclass(slots=True)
class Text:
    text: str
    type: Literal["text"] = "text"


@dataclass(slots=True)
class TextReset:
    """Discard the text since the last call: a retry or a correction replaces it."""

    type: Literal["reset"] = "reset"


@dataclass(slots=True)
class CallBegan:
    call: Call
    type: Literal["call"] = "call"


@dataclass(slots=True)
class CallEnded:
    """Also sent for a call that was refused or denied; see `call.outcome`."""

    call: Call
    type: Literal["result"] = "result"


@dataclass(slots=True)
class PlanChanged:
    steps: list[dict[str, str]]  # each with `title` and `status`
    type: Literal["plan"] = "plan"


@dataclass(slots=True)
class RunEnded:
    run: Run
    type: Literal["end"] = "end"


StreamEvent = RunBegan | Text | TextReset | CallBegan | CallEnded | PlanChanged | RunEnded


class Watcher:
    """The TextSink of a streamed run. It restores masked values, even split across chunks."""

    def __init__(self, emit: Callable[[StreamEvent], None], vault: Vault) -> None:
        self.emit = emit
        self._vault = vault
        self._written: list[str] = []
        self._held = ""

    def write(self, text: str) -> None:
        self._written.append(text)
        ready, self._held = self._vault.split_unfinished(self._held + text)
        if ready:
            self.emit(Text(self._vault.reveal(ready)))

    def reset(self) -> None:
        if self._written:
            self.emit(TextReset())
        self._written, self._held = [], ""

    def complete(self, text: str) -> None:
        """Make the current message end up as `text`, whatever has been written of it."""
        written = "".join(self._written)
        if written.strip() == text.strip():
            rest = ""
        elif text.startswith(written):
            rest = text[len(written) :]
        else:
            self.reset()
            rest = text
        if rest := self._held + rest:
            self.emit(Text(self._vault.reveal(rest)))
        self._written, self._held = [], ""
