"""Asking the next model when one fails."""

from collections.abc import Sequence
from dataclasses import dataclass

from steadyhand.core.events import Reply
from steadyhand.core.messages import LanguageModel, Request, TextSink
from steadyhand.errors import ModelError


@dataclass(slots=True, frozen=True)
class FirstThatReplies:
    models: Sequence[LanguageModel]

    def __repr__(self) -> str:
        return repr(list(self.models))

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        errors = []
        watched = None if sink is None else _WatchedSink(sink)
        for model in self.models:
            try:
                return await model.reply(request, watched)
            except ModelError as error:
                errors.append(error)
            if watched:
                watched.reset()
        failed = ModelError("models.all_failed", errors="\n".join(map(str, errors)))
        if len({error.code for error in errors}) == 1:
            failed.code = errors[0].code  # a caller can still act on, say, the context length
        raise failed


@dataclass(slots=True)
class _WatchedSink:
    """Resets only if there is something to withdraw."""

    sink: TextSink
    written: bool = False

    def write(self, text: str) -> None:
        self.written = True
        self.sink.write(text)

    def reset(self) -> None:
        if self.written:
            self.written = False
            self.sink.reset()
