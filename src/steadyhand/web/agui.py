"""A run's stream as AG-UI events."""

import os
from collections.abc import Iterator

from steadyhand import Call, StreamEvent
from steadyhand.jsondata import JsonObject, as_text
from steadyhand.web.faults import described
from steadyhand.web.shapes import Run


class Translator:
    def __init__(self, run_id: str, session: str | None) -> None:
        self._run = {"threadId": session or run_id, "runId": run_id}
        self._message: str | None = None  # the one being written
        self._announced: set[str] = set()

    def started(self) -> Iterator[JsonObject]:
        yield {"type": "RUN_STARTED", **self._run}

    def translate(self, event: StreamEvent) -> Iterator[JsonObject]:
        if event.type == "text":
            if self._message is None:
                self._message = os.urandom(8).hex()
                yield {
                    "type": "TEXT_MESSAGE_START",
                    "messageId": self._message,
                    "role": "assistant",
                }
            yield {"type": "TEXT_MESSAGE_CONTENT", "messageId": self._message, "delta": event.text}
            return
        written = self._message
        yield from self._end_message()
        if event.type == "reset":
            yield {"type": "CUSTOM", "name": "reset", "value": {"messageId": written}}
        elif event.type == "plan":
            yield {"type": "CUSTOM", "name": "plan", "value": event.steps}
        elif event.type == "call":
            yield from self._announce(event.call)
        elif event.type == "result":
            call = event.call
            yield from self._announce(call)  # a refused one never began
            yield {
                "type": "TOOL_CALL_RESULT",
                "messageId": os.urandom(8).hex(),
                "toolCallId": call.id,
                "role": "tool",
                "content": call.shown,
                "metadata": {
                    "outcome": call.outcome,
                    "seconds": call.seconds,
                    "cached": call.cached,
                },
            }

    def finished(self, end: Run | Exception) -> Iterator[JsonObject]:
        yield from self._end_message()
        if isinstance(end, Run):
            yield {"type": "RUN_FINISHED", **self._run, "result": end}
        else:
            yield {"type": "RUN_ERROR", **described(end)}

    def _announce(self, call: Call) -> Iterator[JsonObject]:
        if call.id not in self._announced:
            self._announced.add(call.id)
            yield {"type": "TOOL_CALL_START", "toolCallId": call.id, "toolCallName": call.name}
            yield {
                "type": "TOOL_CALL_ARGS",
                "toolCallId": call.id,
                "delta": as_text(call.arguments),
            }
            yield {"type": "TOOL_CALL_END", "toolCallId": call.id}

    def _end_message(self) -> Iterator[JsonObject]:
        if self._message:
            yield {"type": "TEXT_MESSAGE_END", "messageId": self._message}
            self._message = None
