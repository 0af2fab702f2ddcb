"""A run as its caller sees it. Real values are restored here, except in `calls`."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from steadyhand.catalogue import say
from steadyhand.core.events import Reason, Usage
from steadyhand.core.family import all_calls, total_usage
from steadyhand.core.output import InvalidOutput, Output
from steadyhand.core.state import Call, State
from steadyhand.errors import UsageError
from steadyhand.jsondata import JsonObject, dumps


@dataclass(slots=True, frozen=True)
class Pending:
    """A write that waits for a person."""

    id: str
    name: str
    arguments: JsonObject  # exactly what the tool will get
    reason: Reason
    run_id: str
    preview: str | None = None
    expires_at: float | None = None
    note: str | None = None  # what is known of an interrupted attempt

    def __str__(self) -> str:
        call = format_call(self.name, self.arguments)
        return " · ".join(filter(None, [self.preview, call, self.note]))


@dataclass(slots=True, frozen=True)
class Run:
    id: str
    status: str  # "done", "waiting" or "stopped"; "running" if looked up on its way
    text: str
    calls: list[Call]  # those that really ran
    pending: list[Pending]
    usage: Usage
    reason: str | None = None  # why it stopped, or which guard replaced the answer
    session: str | None = None
    user: str | None = None
    metadata: JsonObject = field(default_factory=dict, repr=False)
    plan: list[dict[str, str]] = field(default_factory=list, repr=False, kw_only=True)
    output: Any = field(default=None, kw_only=True)  # for an agent with an output type

    def __str__(self) -> str:
        return self.text


def view(state: State, output: Output | None = None) -> Run:
    reveal, start = state.conversation.vault.reveal, state.start
    pending = [
        Pending(
            asked.id,
            call.name,
            reveal(deepcopy(call.arguments)),  # changing the view must not change what runs
            asked.reason,
            state.root,
            reveal(asked.preview),
            asked.expires_at,
            reveal(asked.note),
        )
        for each in state.with_children()
        for call in each.batch
        if (asked := call.question)
    ]
    return Run(
        state.id,
        state.status,
        reveal(state.end.text) if state.end else _unfinished_text(state, pending),
        [call for call in all_calls(state) if call.ran],
        pending,
        total_usage(state),
        state.end.reason if state.end else None,
        start.session,
        start.user,
        start.metadata,
        plan=reveal([dict(step) for step in state.plan]),
        output=output and _typed(state, output),
    )


def _typed(state: State, output: Output) -> Any:
    if state.end is None or state.end.output is None:
        return None
    try:
        return output.value(state.end.output, state.conversation.vault, state.language)
    except InvalidOutput as why:
        raise UsageError("output.changed", id=state.id, why=why) from None


def format_call(name: str, arguments: JsonObject) -> str:
    listed = ", ".join(f"{key}={dumps(value).decode()}" for key, value in arguments.items())
    return f"{name}({listed})"


def _unfinished_text(state: State, pending: list[Pending]) -> str:
    language = state.language
    if not pending:
        return say("run.unfinished", language, id=state.id)
    lines = [say(f"run.waits_{each.reason}", language, id=each.id, call=each) for each in pending]
    return "\n".join([*lines, say("run.how_to_go_on", language, run=state.root, id=pending[0].id)])
