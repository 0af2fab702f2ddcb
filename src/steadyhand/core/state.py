"""What is known about a run. Only `folding` changes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from steadyhand.catalogue import Language
from steadyhand.core.events import (
    ApprovalAsked,
    Decided,
    Effect,
    LimitReached,
    Outcome,
    Reply,
    RunFinished,
    RunStarted,
    Usage,
    WriteStarted,
)
from steadyhand.core.messages import (
    Message,
)
from steadyhand.core.vault import Vault
from steadyhand.jsondata import Json, JsonObject

_RAN: frozenset[Outcome] = frozenset({"ok", "failed", "timeout", "unknown"})
_RECORDED = (
    "id name arguments result outcome effect round seconds cached approved_by proposed plans"
)


@dataclass(slots=True, repr=False)
class Call:
    """One call of the model, from proposal to result. Personal data in it is masked."""

    id: str
    name: str
    arguments: JsonObject
    result: Json = None
    outcome: Outcome | None = None  # None until it has finished
    effect: Effect | None = None  # None if it names no tool
    number: int = 0  # its place in the run, from 1
    round: int = 0
    fault: str | None = None
    shown: str = ""  # what the model was told
    images: Sequence[str] = ()  # and shown, as URLs
    seconds: float = 0.0
    cached: bool = False
    approved_by: str | None = None
    question: ApprovalAsked | None = None  # open, waiting for a person
    new_when_asked: bool = False  # the person was told of no earlier call like it
    decision: Decided | None = None  # the latest
    resolved: JsonObject | None = None  # arguments that were given in other words
    preview: str | None = None
    proposed: JsonObject | None = None  # the model's arguments, if a person edited them
    attempt: WriteStarted | None = None  # began, with no recorded end
    attempts: int = 0  # since the latest approval
    in_doubt: bool = False  # an attempt was interrupted, so it may have happened
    plans: bool = False  # it only wrote the model's plan: neither data nor a change
    run_id: str | None = None  # of the sub-agent that it goes to
    child: "State | None" = field(default=None, compare=False)  # that run, until it ends
    inner: "Sequence[Call]" = ()  # that run's calls, once it has ended
    complete: bool = True  # False if that run was stopped, or one of its writes did not happen

    def record(self) -> JsonObject:
        """What another run needs to know of it; `Call(**record)` reads that back."""
        return {name: getattr(self, name) for name in _RECORDED.split()}

    @property
    def ran(self) -> bool:
        return self.outcome in _RAN and not self.plans

    def __repr__(self) -> str:
        names = ("id", "name", "arguments", "result", "outcome")
        return f"Call({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


@dataclass(slots=True)
class Conversation:
    """What one turn hands to the next."""

    messages: list[Message] = field(default_factory=list)
    calls: dict[str, Call] = field(default_factory=dict)
    vault: Vault = field(default_factory=Vault)
    allowed: dict[str, str] = field(default_factory=dict)  # tool -> who allowed it for good
    language: Language | None = None  # of the first turn
    summary: str = ""  # of the messages that were dropped
    set_by: str | None = None  # the run that last set the history
    windows: dict[str, int] = field(default_factory=dict)
    measured: tuple[int, int] = (0, 0)  # a memo: the first so many messages have so many tokens


@dataclass(slots=True)
class State:
    id: str
    start: RunStarted
    conversation: Conversation
    length: int = 1  # events applied
    calls: list[Call] = field(default_factory=list)
    batch: list[Call] = field(default_factory=list)  # the last reply's, until all have finished
    answer: Reply | None = None  # a reply without calls, not yet checked
    questions: dict[str, Call] = field(default_factory=dict)  # every approval id so far
    hinted: dict[str, int] = field(default_factory=dict)  # guard -> the round it last spoke after
    plan: list[dict[str, str]] = field(default_factory=list)
    inner_calls: int = 0  # made by sub-agents that have ended
    rounds: int = 0
    output_corrections: int = 0
    empty_replies: int = 0  # in a row
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0.0
    updated_at: float = 0.0
    limit: LimitReached | None = None
    end: RunFinished | None = None

    @property
    def language(self) -> Language:
        return self.start.language

    @property
    def status(self) -> str:
        if self.end:
            return self.end.status
        asks = any(call.question for state in self.with_children() for call in state.batch)
        return "waiting" if asks else "running"

    @property
    def root(self) -> str:
        """The id of the outermost run. The ids of sub-agents' runs and of questions extend it."""
        return self.id.partition("-")[0]

    def with_children(self) -> "Iterator[State]":
        """The runs of the sub-agents that are at work, innermost first, and then this one."""
        for call in self.batch:
            if call.child:
                yield from call.child.with_children()
        yield self

    @property
    def open(self) -> bool:
        """Whether a write waits for a person, or was decided and has yet to be dealt with."""
        return bool(self.batch) and any(c.effect == "write" and not c.outcome for c in self.batch)
