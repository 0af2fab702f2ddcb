"""Recording a new history, with all else that later turns need from the runs before it."""

from collections.abc import Sequence

from steadyhand.core.active import ActiveRun
from steadyhand.core.events import HistorySet
from steadyhand.core.messages import Message, ModelMessage, to_record
from steadyhand.core.state import Call
from steadyhand.jsondata import JsonObject, dumps

# Kept beyond what the history mentions. They are bounded, so that a turn's cost is.
_WRITES = 100
_PLACEHOLDERS = 1000
_REVEALED = 200
_RESULT_BYTES = 256 * 1024


def checkpoint(
    run: ActiveRun, messages: Sequence[Message], imported: Sequence[Call] = ()
) -> HistorySet:
    """The event that makes `messages` the history. Record it next."""
    conversation, vault = run.state.conversation, run.vault
    shown = {call.id for m in messages if isinstance(m, ModelMessage) for call in m.reply.calls}
    own = {each.id for call in run.state.calls for each in (call, *call.inner)}
    earlier = [call for call in (*conversation.calls.values(), *imported) if call.id not in own]
    writes = {c.id for c in [c for c in earlier if c.effect == "write" and not c.run_id][-_WRITES:]}
    event = HistorySet(
        messages=[to_record(message) for message in messages],
        calls=[_record(run, c, c.id in shown) for c in earlier if c.id in shown or c.id in writes],
        summary=conversation.summary,
        allowed=dict(conversation.allowed),
        revealed=list(vault.revealed)[-_REVEALED:],
        language=conversation.language or run.state.language,
        windows=conversation.windows,
    )
    needed = vault.mentioned([event.messages, event.calls, event.revealed])
    for placeholder in (*list(vault.values)[-_PLACEHOLDERS:], *needed):
        vault.keep(placeholder)
    return event


def _record(run: ActiveRun, call: Call, shown: bool) -> JsonObject:
    record = call.record()
    if call.run_id:  # the writes that it led to are kept by themselves
        record["effect"] = "read"
    if len(dumps(call.result)) > (_RESULT_BYTES if shown else 1024):
        record["result"] = run.say("history.result_gone")
    elif shown:
        record["shown"] = call.shown  # by which a result is known to have more pages
    return record
