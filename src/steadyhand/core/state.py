"""What is known about a run, and `apply`, which adds one event to it. No I/O, no clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from steadyhand.catalogue import Language, say
from steadyhand.core.events import (
    ApprovalAsked,
    CallFinished,
    CallMatched,
    Decided,
    Delegated,
    Effect,
    Event,
    Hinted,
    HistorySet,
    LimitReached,
    ModelReplied,
    Outcome,
    Planned,
    Reply,
    RunFinished,
    RunStarted,
    SubAgentEnded,
    Usage,
    ValuesMasked,
    WriteAllowed,
    WriteStarted,
)
from steadyhand.core.images import label_of
from steadyhand.core.messages import (
    CallResult,
    Message,
    ModelMessage,
    ResultsMessage,
    UserMessage,
    from_record,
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


def begin(run_id: str, start: RunStarted, conversation: Conversation) -> State:
    conversation.vault.salt = start.salt
    conversation.language = conversation.language or start.language
    now = datetime.fromisoformat(start.now)
    # The date rides on the turn, not on the system prompt, so everything before it stays cached.
    note = say(
        "model.now",
        start.language,
        date=start.now[:10],
        weekday=say("model.weekdays", start.language).split()[now.weekday()],
        time=start.now[11:16],
        zone=start.zone,
        offset=start.now[19:],
    )
    if start.images:  # named, so that the text alone tells two requests apart
        note = f"{note}\n{' '.join(map(label_of, start.images))}"
    conversation.messages.append(UserMessage(start.prompt, note, start.images))
    return State(run_id, start, conversation, updated_at=start.at)


def fold(run_id: str, events: Iterable[Event], conversation: Conversation) -> State:
    start, *rest = events
    assert isinstance(start, RunStarted)
    state = begin(run_id, start, conversation)
    for event in rest:
        apply(state, event)
    return state


def replay(turns: Iterable[tuple[str, list[Event]]]) -> Conversation:
    """The conversation that these runs leave behind, whether or not they finished."""
    conversation = Conversation()
    for run_id, events in turns:
        close_turn(fold(run_id, events, conversation))
    return conversation


def close_turn(state: State) -> None:
    """Leave a history that another request may follow."""
    if state.batch:
        _close_batch(state)
    messages = state.conversation.messages
    if not isinstance(messages[-1], ModelMessage):
        messages.append(ModelMessage(Reply(say("model.unanswered", state.language))))


def apply(state: State, event: Event) -> State:
    """Changes `state` in place: a copy would make each round cost more than the last."""
    calls = state.conversation.calls
    match event:
        case ModelReplied():
            _model_replied(state, event)
        case CallMatched():
            call = calls[event.call_id]
            call.resolved = _resolved(call.arguments, event.arguments)
            call.name, call.effect, call.arguments = event.name, event.effect, event.arguments
        case WriteAllowed():
            calls[event.call_id].approved_by = event.by
        case CallFinished():
            _call_finished(state, calls[event.call_id], event)
        case ApprovalAsked():
            call = state.questions[event.id] = calls[event.call_id]
            call.question, call.decision, call.attempt = event, None, None
            call.preview, call.in_doubt = event.preview, event.reason == "outcome_unknown"
            state.conversation.vault.watch(event.preview)
        case Decided():
            _decided(state, state.questions[event.id], event)
        case WriteStarted():
            call = calls[event.call_id]
            call.in_doubt = call.in_doubt or call.attempt is not None
            call.attempt = event
            call.attempts += 1
        case ValuesMasked():
            state.conversation.vault.values.update(event.values)
        case Hinted():
            _hinted(state, event)
        case Planned():
            state.plan, calls[event.call_id].plans = event.steps, True
        case Delegated():
            calls[event.call_id].run_id = event.run_id
        case SubAgentEnded():
            _sub_agent_ended(state, calls[event.call_id], event)
        case HistorySet():
            _history_set(state, event)
        case LimitReached():
            state.limit = event
        case RunFinished():
            _run_finished(state, event)
    state.length += 1
    state.updated_at = event.at
    return state


def _spend(state: State, event: ModelReplied | CallFinished | SubAgentEnded | HistorySet) -> None:
    # Calls overlap, so only the time since the previous event is new.
    state.seconds += max(0.0, min(event.seconds, event.at - state.updated_at))


def _model_replied(state: State, event: ModelReplied) -> None:
    reply, conversation = event.reply, state.conversation
    _spend(state, event)
    state.rounds += 1
    state.usage += reply.usage
    for proposed in reply.calls:
        if proposed.id in conversation.calls:
            _rename(conversation, proposed.id)
    if reply.calls or reply.text.strip():
        state.empty_replies = 0
        conversation.messages.append(ModelMessage(reply))
        conversation.vault.watch(reply.text)
    else:
        state.empty_replies += 1
    state.answer = None if reply.calls else reply
    for proposed in reply.calls:
        call = conversation.calls[proposed.id] = Call(
            proposed.id,
            proposed.name,
            proposed.arguments,
            number=len(state.calls) + 1,
            round=state.rounds,
            fault=proposed.fault,
        )
        state.calls.append(call)
        state.batch.append(call)
        conversation.vault.watch(call.arguments)


def _rename(conversation: Conversation, old: str) -> None:
    """Free an id. An earlier turn that was resumed later may have been given the same one."""
    new = f"{old}_{len(conversation.calls)}"
    conversation.calls[old].id = new
    conversation.calls = {call.id: call for call in conversation.calls.values()}
    for at, message in enumerate(conversation.messages):
        if isinstance(message, ModelMessage):
            calls = [replace(c, id=new) if c.id == old else c for c in message.reply.calls]
            conversation.messages[at] = ModelMessage(replace(message.reply, calls=calls))
        elif isinstance(message, ResultsMessage):
            results = [replace(r, call_id=new) if r.call_id == old else r for r in message.results]
            conversation.messages[at] = ResultsMessage(results)


def _resolved(written: JsonObject, normal: JsonObject) -> JsonObject:
    return {
        name: value
        for name, value in normal.items()
        if isinstance(value, (str, list)) and written.get(name, value) != value
    }


def _decided(state: State, call: Call, event: Decided) -> None:
    call.question, call.decision = None, event
    if event.verdict != "approved":
        return
    call.approved_by, call.attempts = event.by, 0
    if event.arguments is not None:
        call.proposed, call.arguments = call.arguments, event.arguments
        call.preview = call.resolved = None  # they described the old arguments
        state.conversation.vault.watch(event.arguments)
    if event.always:
        state.conversation.allowed[call.name] = event.by


def _call_finished(state: State, call: Call, event: CallFinished) -> None:
    _spend(state, event)
    call.outcome, call.result, call.shown = event.outcome, event.result, event.shown
    call.seconds, call.cached, call.images = event.seconds, event.cached, event.images
    call.question = call.attempt = None
    if all(each.outcome for each in state.batch):
        _close_batch(state)


def _sub_agent_ended(state: State, call: Call, event: SubAgentEnded) -> None:
    _spend(state, event)
    state.usage += event.usage
    state.inner_calls += len(event.calls)
    call.child, call.complete = None, event.complete
    call.inner = [Call(**{**each, "id": f"{call.id}/{each['id']}"}) for each in event.calls]
    conversation = state.conversation
    for each in call.inner:
        conversation.calls[each.id] = each
        conversation.vault.watch(each.arguments)
    conversation.allowed |= {f"{call.name}/{name}": by for name, by in event.allowed.items()}


def _close_batch(state: State) -> None:
    def result(call: Call) -> CallResult:
        if call.outcome:
            return CallResult(
                call.id,
                call.name,
                call.outcome,
                call.shown,
                call.result,
                call.arguments,
                call.images,
            )
        # A later turn began while this one was still open.
        if call.attempt or call.in_doubt:
            return CallResult(call.id, call.name, "unknown", say("calls.unknown", state.language))
        return CallResult(call.id, call.name, "skipped", say("calls.still_waits", state.language))

    state.conversation.messages.append(ResultsMessage([result(call) for call in state.batch]))
    state.batch = []


def _history_set(state: State, event: HistorySet) -> None:
    _spend(state, event)
    state.usage += event.usage
    conversation = state.conversation
    own = [each for call in state.calls for each in (call, *call.inner)]
    conversation.calls = {call.id: call for call in (*(Call(**c) for c in event.calls), *own)}
    conversation.messages = [from_record(message) for message in event.messages]
    for message in conversation.messages:
        for result in message.results if isinstance(message, ResultsMessage) else ():
            if call := conversation.calls.get(result.call_id):
                result.value, result.arguments = call.result, call.arguments
    conversation.summary, conversation.language = event.summary, event.language
    conversation.set_by = state.id
    conversation.allowed |= event.allowed
    conversation.windows, conversation.measured = event.windows, (0, 0)
    conversation.vault.watch(event.revealed)


def _hinted(state: State, event: Hinted) -> None:
    state.hinted[event.guard] = state.rounds
    state.output_corrections += event.guard == "Output"
    state.answer = None
    messages = state.conversation.messages
    match messages[-1]:
        case ResultsMessage(results=[*others, last]):
            # Some providers reject a user message straight after a tool's.
            hinted = replace(last, text=f"{last.text}\n\n{event.text}")
            messages[-1] = ResultsMessage([*others, hinted])
        case UserMessage(note=note) as message:
            messages[-1] = replace(message, note=f"{note}\n\n{event.text}")
        case _:
            messages.append(UserMessage("", event.text))


def _run_finished(state: State, event: RunFinished) -> None:
    state.end, state.answer = event, None
    state.conversation.vault.watch(event.text)
    # Later turns must see the answer that the user saw, not one that a guard threw out.
    messages = state.conversation.messages
    last = messages[-1]
    if not isinstance(last, ModelMessage):
        messages.append(ModelMessage(Reply(event.text)))
    elif last.reply.text != event.text:
        messages[-1] = ModelMessage(Reply(event.text))
