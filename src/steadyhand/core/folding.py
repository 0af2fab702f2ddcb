"""From events to state: `apply` adds one event to what is known of a run. No I/O, no clock."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from steadyhand.catalogue import say
from steadyhand.core.events import (
    ApprovalAsked,
    CallFinished,
    CallMatched,
    Decided,
    Delegated,
    Event,
    Hinted,
    HistorySet,
    LimitReached,
    ModelReplied,
    Planned,
    Reply,
    RunFinished,
    RunStarted,
    SubAgentEnded,
    ValuesMasked,
    WriteAllowed,
    WriteStarted,
)
from steadyhand.core.images import label_of
from steadyhand.core.messages import (
    CallResult,
    ModelMessage,
    ResultsMessage,
    UserMessage,
    from_record,
)
from steadyhand.core.state import Call, Conversation, State
from steadyhand.jsondata import JsonObject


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
            call.new_when_asked = event.reason == "approval"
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
