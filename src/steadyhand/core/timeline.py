"""One run as a story: request, decision, execution, feedback. Personal data stays masked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from steadyhand.catalogue import say
from steadyhand.core.events import (
    ApprovalAsked,
    CallFinished,
    Decided,
    Event,
    Hinted,
    HistorySet,
    ModelReplied,
    Planned,
    RunFinished,
    RunStarted,
    WriteAllowed,
    WriteStarted,
)
from steadyhand.core.state import State
from steadyhand.core.views import format_call
from steadyhand.jsondata import as_text

Stage = Literal["request", "decision", "plan", "approval", "execution", "feedback", "answer"]


@dataclass(slots=True, frozen=True)
class Entry:
    at: float
    stage: Stage
    text: str
    seconds: float | None = None
    tokens: int | None = None
    guards: list[str] = field(default_factory=list)  # those that acted


def timeline(state: State, events: Sequence[Event]) -> list[Entry]:
    return [entry for event in events for entry in _entries(state, event)]


def _entries(state: State, event: Event) -> Iterator[Entry]:
    calls, at = state.conversation.calls, event.at
    match event:
        case RunStarted():
            yield Entry(at, "request", event.prompt)
        case ModelReplied(reply=reply):
            lines = [reply.text, *(format_call(call.name, call.arguments) for call in reply.calls)]
            text = "\n".join(filter(None, lines))
            yield Entry(at, "decision", text, event.seconds, reply.usage.total_tokens)
        case ApprovalAsked():
            subject = event.preview or calls[event.call_id].name
            yield Entry(at, "approval", say(f"timeline.{event.reason}", call=subject, id=event.id))
        case Decided():
            parts = [say(f"timeline.{event.verdict}", id=event.id, by=event.by), event.note]
            parts.append(None if event.arguments is None else as_text(event.arguments))
            yield Entry(at, "approval", " ".join(filter(None, parts)))
        case WriteAllowed():
            name = calls[event.call_id].name
            yield Entry(at, "approval", say("timeline.approved", id=name, by=event.by))
        case WriteStarted():
            yield Entry(at, "execution", say("timeline.started", name=calls[event.call_id].name))
        case CallFinished():
            call = calls[event.call_id]
            text = f"{format_call(call.name, call.arguments)}: {say(f'outcomes.{event.outcome}')}"
            yield Entry(at, "execution", text, event.seconds)
            yield Entry(at, "feedback", event.shown, guards=event.guards)
        case Planned(steps=steps):
            lines = [say(f"planning.{step['status']}", title=step["title"]) for step in steps]
            yield Entry(at, "plan", "\n".join(lines))
        case HistorySet():
            text = say("history.set", count=len(event.messages), summary=event.summary).rstrip()
            yield Entry(at, "feedback", text, event.seconds, event.usage.total_tokens)
        case Hinted():
            yield Entry(at, "feedback", event.text, guards=[event.guard])
        case RunFinished():
            yield Entry(at, "answer", event.text)
