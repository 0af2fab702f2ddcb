"""A model that follows a script."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

from steadyhand.catalogue import say
from steadyhand.core.events import Reply, ToolCall, Usage
from steadyhand.core.facts import clip
from steadyhand.core.messages import Message, ModelMessage, Request, ResultsMessage, TextSink
from steadyhand.core.results import to_data
from steadyhand.core.tool import Tool
from steadyhand.core.views import format_call
from steadyhand.errors import ModelError, UsageError

Fixed = str | ToolCall | Sequence[str | ToolCall] | Reply | Exception
Step = Fixed | Callable[[Request], Fixed]

_PIECE = re.compile(r"(?s).{1,4}")  # about a token


def call(tool: str | Callable[..., Any], /, **arguments: Any) -> ToolCall:
    """A step that calls a tool, given by name or as itself. Dates and the like become JSON."""
    name = tool if isinstance(tool, str) else tool.name if isinstance(tool, Tool) else tool.__name__
    return ToolCall("", name, to_data(arguments))


def failure(message: str) -> ModelError:
    """A step at which the provider fails."""
    return ModelError("testing.failure", message=message)


class ScriptedModel:
    """Gives one step for each request. As a context manager, it checks that all were used.

    A step is an answer, a `call(...)`, a list of calls and text for one reply, an exception to
    raise, or a function from the request to one of these.
    """

    def __init__(self, *steps: Step) -> None:
        for step in steps:
            if not callable(step) and not isinstance(step, Exception):
                _as_reply(step)
        self._steps = steps
        self.requests: list[Request] = []

    @property
    def results(self) -> list[str]:
        """What the model had been told of its calls by the last request."""
        messages = self.requests[-1].messages if self.requests else ()
        return [r.text for m in messages if isinstance(m, ResultsMessage) for r in m.results]

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        request = replace(request, messages=list(request.messages))  # the run's list grows
        self.requests.append(request)
        number, steps = len(self.requests), len(self._steps)
        if number > steps:
            last = last_words(request.messages)
            raise AssertionError(say("testing.unexpected", number=number, steps=steps, last=last))
        step = self._steps[number - 1]
        if callable(step):
            step = step(request)
        if isinstance(step, Exception):
            raise step
        reply = _as_reply(step)
        if sink:
            for piece in _PIECE.findall(reply.text):
                sink.write(piece)
        return reply

    def assert_finished(self) -> None:
        if unused := self._steps[len(self.requests) :]:
            listed = "\n".join(f"  {_describe(step)}" for step in unused)
            raise AssertionError(say("testing.unused", used=len(self.requests), steps=listed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.assert_finished()


def last_words(messages: Sequence[Message]) -> str:
    """What a request ends with, which tells why it was made."""
    last = messages[-1]
    if isinstance(last, ResultsMessage):
        return "\n".join(f"  {r.name} ({r.outcome}): {clip(r.text, 600)}" for r in last.results)
    return f"  {clip(last.reply.text if isinstance(last, ModelMessage) else last.content, 600)}"


def _as_reply(step: object) -> Reply:
    """Always a copy: the driver gives each call an id of its own."""
    if isinstance(step, Reply):
        return deepcopy(step)
    parts = step if isinstance(step, (list, tuple)) else [step]
    if not all(isinstance(part, (str, ToolCall)) for part in parts):
        raise UsageError("testing.bad_step", step=f"{step!r:.80}")
    text = "".join(part for part in parts if isinstance(part, str))
    calls = [deepcopy(part) for part in parts if isinstance(part, ToolCall)]
    return Reply(text, calls, Usage(requests=1))


def _describe(step: object) -> str:
    if isinstance(step, (list, tuple)):
        return ", ".join(map(_describe, step))
    return format_call(step.name, step.arguments) if isinstance(step, ToolCall) else repr(step)
