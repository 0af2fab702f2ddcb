"""The facts a run is made of. Their names and fields are the stored format.

Changing or removing a field needs a new `FORMAT_VERSION` and a migration. Text in an event is
masked, except in `ValuesMasked`, which holds the real values.
"""

import time
from dataclasses import dataclass, field
from typing import Literal, Self

from steadyhand.catalogue import Language
from steadyhand.jsondata import Json, JsonObject

FORMAT_VERSION = 1

Effect = Literal["read", "write"]
Verdict = Literal["approved", "denied", "expired", "happened"]
Reason = Literal["approval", "repeat", "outcome_unknown"]
Outcome = Literal[
    "ok",
    "failed",  # the tool raised
    "timeout",  # a read that took too long
    "unknown",  # a write that may have happened, and that nobody wants run again
    "interrupted",  # only in the log: an attempt at a write that has no recorded end
    "invalid",  # wrong name or arguments
    "refused",  # by a guard
    "duplicate",  # the same write has already run
    "denied",
    "expired",
    "skipped",  # held back by an earlier write, a limit or a cancellation
]


@dataclass(slots=True, frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # the part of the input that the provider's prompt cache served
    requests: int = 0

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Self) -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.requests + other.requests,
        )


@dataclass(slots=True)
class ToolCall:
    """A call as the model wrote it. The driver replaces an empty or repeated `id`."""

    id: str
    name: str
    arguments: JsonObject
    fault: str | None = None  # why the arguments could not be read, worded for the model
    private: JsonObject | None = None  # provider state that belongs to this call


@dataclass(slots=True)
class Reply:
    """One message of the model."""

    text: str = ""  # what a person should see: no reasoning, no call markup
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = Usage()
    cut: bool = False  # the provider ended it early (output cap, content filter)
    origin: str = ""  # which provider made it; only that one gets `private` back
    private: JsonObject | None = None  # reasoning, signatures, the content as it came


@dataclass(slots=True, kw_only=True)
class Event:
    at: float = field(default_factory=time.time)


@dataclass(slots=True, kw_only=True)
class RunStarted(Event):
    prompt: str
    now: str  # ISO 8601 with offset: what "today" means for this run
    zone: str
    language: Language
    salt: str  # keys the conversation's placeholders
    session: str | None = None
    user: str | None = None
    metadata: JsonObject = field(default_factory=dict)
    parent: str | None = None  # for a sub-agent, the run that called it
    images: list[str] = field(default_factory=list)  # URLs; `data:` ones for local images


@dataclass(slots=True, kw_only=True)
class ModelReplied(Event):
    reply: Reply
    seconds: float = 0.0


@dataclass(slots=True, kw_only=True)
class CallMatched(Event):
    """The call names a registered tool."""

    call_id: str
    name: str
    effect: Effect
    arguments: JsonObject  # in normal form: exactly what will run


@dataclass(slots=True, kw_only=True)
class WriteAllowed(Event):
    """Nobody need be asked: the tool's own rule says so, or a person allowed it for good."""

    call_id: str
    by: str


@dataclass(slots=True, kw_only=True)
class ApprovalAsked(Event):
    call_id: str
    id: str  # names this one question about this one call; never used again
    reason: Reason
    preview: str | None = None
    expires_at: float | None = None
    note: str | None = None  # what is known of an interrupted attempt


@dataclass(slots=True, kw_only=True)
class Decided(Event):
    id: str
    verdict: Verdict
    by: str
    note: str | None = None
    arguments: JsonObject | None = None  # if the person edited them
    always: bool = False  # allow this tool for the rest of the conversation


@dataclass(slots=True, kw_only=True)
class WriteStarted(Event):
    """Durable before the tool runs."""

    call_id: str
    idempotent: bool


@dataclass(slots=True, kw_only=True)
class CallFinished(Event):
    call_id: str
    outcome: Outcome
    result: Json  # the whole value, or the error message
    shown: str  # exactly what the model is told
    seconds: float = 0.0
    cached: bool = False
    guards: list[str] = field(default_factory=list)  # those that acted
    images: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Delegated(Event):
    """The call goes to a sub-agent. Nobody is asked about that, only about its own writes."""

    call_id: str
    run_id: str


@dataclass(slots=True, kw_only=True)
class SubAgentEnded(Event):
    """What its parent keeps of a sub-agent's run. The call's result follows."""

    call_id: str
    calls: list[JsonObject]  # see `Call.record`
    allowed: dict[str, str]
    usage: Usage
    seconds: float
    complete: bool  # it was not stopped, and its writes happened


@dataclass(slots=True, kw_only=True)
class ValuesMasked(Event):
    values: dict[str, str]  # placeholder -> real value


@dataclass(slots=True, kw_only=True)
class Hinted(Event):
    guard: str
    text: str


@dataclass(slots=True, kw_only=True)
class Planned(Event):
    """This call wrote the model's plan."""

    call_id: str
    steps: list[dict[str, str]]  # the whole plan: each step's `title` and `status`


@dataclass(slots=True, kw_only=True)
class HistorySet(Event):
    """The history was shortened, or imported. Later turns need no run before this one."""

    messages: list[JsonObject]  # all that the model now reads; see `messages.to_record`
    calls: list[JsonObject]  # of earlier turns; see `Call.record`
    summary: str  # of what was dropped; the first message holds it too
    allowed: dict[str, str]
    revealed: list[str]  # placeholders whose values have been let out
    language: Language
    windows: dict[str, int]  # model -> its window, as learnt from its refusals
    usage: Usage = field(default_factory=Usage)  # of the summary
    seconds: float = 0.0


@dataclass(slots=True, kw_only=True)
class LimitReached(Event):
    """The model gets one last request, for an answer."""

    reason: str  # "rounds", "calls", "tokens", "time", "loop", ...
    explanation: str


@dataclass(slots=True, kw_only=True)
class RunFinished(Event):
    status: Literal["done", "stopped"]
    text: str
    reason: str | None = None
    output: str | None = None  # for an agent with an output type, the JSON in `text` that fits it
