"""`decide`: the next step of a run, from its state alone."""

from dataclasses import dataclass
from itertools import takewhile

from steadyhand.core.events import Outcome, Reply
from steadyhand.core.limits import Limits
from steadyhand.core.state import Call, State

IDEMPOTENT_ATTEMPTS = 3


@dataclass(slots=True)
class AskModel:
    pass


@dataclass(slots=True)
class Screen:
    """Validate new calls, and ask for the approvals they need."""

    calls: list[Call]


@dataclass(slots=True)
class RunReads:
    calls: list[Call]


@dataclass(slots=True)
class RunWrite:
    call: Call


@dataclass(slots=True)
class Delegate:
    """Drive a sub-agent that can write. One that only reads is among `RunReads`."""

    call: Call


@dataclass(slots=True)
class Doubt:
    """A write began and has no recorded end: a person must settle it."""

    call: Call


@dataclass(slots=True)
class Close:
    """Finish a write without running it."""

    call: Call
    outcome: Outcome


@dataclass(slots=True)
class CheckAnswer:
    reply: Reply


@dataclass(slots=True)
class ReachLimit:
    reason: str
    limit: float


@dataclass(slots=True)
class Pause:
    """The run has finished, or waits for a person."""


Step = (
    AskModel
    | Screen
    | RunReads
    | RunWrite
    | Delegate
    | Doubt
    | Close
    | CheckAnswer
    | ReachLimit
    | Pause
)


def decide(state: State, limits: Limits) -> Step:
    if state.end:
        return Pause()
    if state.batch:
        return _next_in_batch(state.batch)
    if state.answer:
        return CheckAnswer(state.answer)
    if state.limit:
        return AskModel()
    if limits.calls and len(state.calls) + state.inner_calls > limits.calls:
        return ReachLimit("calls", limits.calls)
    if limits.tokens and state.usage.total_tokens >= limits.tokens:
        return ReachLimit("tokens", limits.tokens)
    if limits.seconds and state.seconds >= limits.seconds:
        return ReachLimit("time", limits.seconds)
    if state.rounds >= limits.rounds:
        return ReachLimit("rounds", limits.rounds)
    return AskModel()


def _next_in_batch(batch: list[Call]) -> Step:
    """Calls run in the model's order: neighbouring reads together, writes one at a time."""
    unfinished = [call for call in batch if call.outcome is None]
    if new := [call for call in unfinished if call.effect is None]:
        return Screen(new)
    call = unfinished[0]
    if call.child and call.child.batch and isinstance(_next_in_batch(call.child.batch), Pause):
        return Pause()
    if call.effect == "read":
        return RunReads(list(takewhile(lambda each: each.effect == "read", unfinished)))
    if call.attempt:
        retry = call.attempt.idempotent and call.attempts < IDEMPOTENT_ATTEMPTS
        return RunWrite(call) if retry else Doubt(call)
    if call.decision and call.decision.verdict != "approved":
        return Close(call, _outcome_unrun(call))
    if any(_holds_back(earlier) for earlier in batch if earlier.number < call.number):
        return Close(call, "skipped")
    if call.run_id:
        return Delegate(call)
    return RunWrite(call) if call.approved_by and not call.question else Pause()


def _outcome_unrun(call: Call) -> Outcome:
    match call.decision and call.decision.verdict:
        case "happened":
            return "ok"
        case "expired":
            return "expired"
        case _:
            return "unknown" if call.in_doubt else "denied"


def _holds_back(call: Call) -> bool:
    # A call to an unknown tool has no effect recorded, and may have been meant as a write.
    return call.effect != "read" and not (call.complete and call.outcome in ("ok", "duplicate"))
