"""Answering a repeated question without the model, and never with stale data."""

import re
from itertools import groupby

from steadyhand.core.active import ActiveRun
from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.guard import Guard
from steadyhand.core.messages import Message, ModelMessage, UserMessage
from steadyhand.core.state import Call
from steadyhand.guards.cache import owner_of
from steadyhand.jsondata import Json, as_text, digest

_A_DAY = 86400.0
_TIME_OF_DAY = (
    r"(?<!\d)\d{1,2}[:：][0-5]\d|\d ?[ap]\.?m\b|o'clock|[\d一二两三四五六七八九十][点时]"
    r"|\b(?:open|clos|start|end|begin|expir|hour)\w*\":|\b\d{4}-\d{4}\b"
    r"|(?<!\d)1\d{9}(?:\d{3})?(?!\d)"  # a Unix timestamp
)
_RELATIVE_TO_NOW = (
    r"(?i)\b(?:now|next(?! (?:week|month|year|\w+day))|upcoming|coming|soon|later|earlier|ago"
    r"|current(?:ly)?|moment|latest|recent(?:ly)?|last(?! (?:week|month|year|\w+day))|previous"
    r"|left|remain\w*|rest of|so far|yet|already|until|till|late|time|clock|hours?|minutes?"
    r"|how long|morning|afternoon|evening|tonight)\b|^(?:is|has) |开着|营业|了[吗没]"
    r"|现在|此刻|目前|当前|下一|下个(?!月|星期)|上一|接下来|马上|即将|快要|稍后|等会|待会|一会|刚"
    r"|最近|最新|还剩|剩下|来得及|多久|几点|时间|小时|分钟|[早晚]上|[上中下]午|今晚"
)


class ReuseAnswers(Guard):
    """When a question was answered from reads alone, in the same context on the same day, repeat
    those reads, and give the same answer only if every result is identical."""

    async def before_round(self, run: ActiveRun) -> Reply | None:
        state = run.state
        if state.usage.requests or any(state.hinted.values()):  # the model has taken over
            return None
        key = _key(run)
        entry = key and await run.setup.journal.recall(key)
        if not entry or _plan(run, state.calls) != entry["rounds"][: state.rounds]:
            return None
        if state.rounds == len(entry["rounds"]):
            return Reply(entry["answer"])
        planned = entry["rounds"][state.rounds]
        return Reply(calls=[ToolCall("", name, arguments) for name, arguments, _ in planned])

    async def after_run(self, run: ActiveRun) -> None:
        state = run.state
        assert state.end is not None
        reads = [call for call in state.calls if call.outcome != "invalid"]
        if (
            state.usage.requests
            and state.end.reason is None
            and reads
            and all(call.effect != "write" for call in state.calls)
            and all(call.outcome == "ok" and call.name in run.setup.tools for call in reads)
            # Another conversation has other placeholders.
            and not run.vault.mentioned([state.end.text, *(call.arguments for call in reads)])
            and not _may_depend_on_clock(run, state.end.text, reads)
            and (key := _key(run))
        ):
            entry = {"rounds": _plan(run, reads), "answer": state.end.text}
            await run.setup.journal.remember(key, entry, _A_DAY)


def _plan(run: ActiveRun, calls: list[Call]) -> Json:
    return [
        [[c.name, c.arguments, digest([c.outcome, run.vault.reveal(c.result)])] for c in batch]
        for _, batch in groupby(calls, lambda call: call.round)
    ]


def _key(run: ActiveRun) -> str | None:
    if (owner := owner_of(run)) is None:
        return None
    start, setup, messages = run.state.start, run.setup, run.state.conversation.messages
    asked = max(n for n, each in enumerate(messages) if isinstance(each, UserMessage) and each.text)
    return digest(
        [
            [owner, start.now[:10], start.zone],
            [repr(setup.model), run.system],
            [[t.name, t.effect, t.description, t.parameters] for t in setup.tools.values()],
            [run.vault.reveal(_gist(message)) for message in messages[: asked + 1]],
        ]
    )


def _gist(message: Message) -> Json:
    if isinstance(message, ModelMessage):
        return [message.reply.text, *([call.name, call.arguments] for call in message.reply.calls)]
    if isinstance(message, UserMessage):  # after the time, its note holds hints, such as memories
        return [message.text.strip(), message.note.partition("\n")[2]]
    return [result.text for result in message.results]


def _may_depend_on_clock(run: ActiveRun, answer: str, reads: list[Call]) -> bool:
    """Errs towards yes. Words alone cannot tell ("where should I be?"), so the data counts too:
    a time of day can be compared with the clock, unless every read was about another day."""
    words = f"{run.state.start.prompt}\n{answer}"
    if re.search(_RELATIVE_TO_NOW, words):
        return True
    data = as_text([[call.arguments, call.result] for call in reads])
    if not re.search(_TIME_OF_DAY, data, re.I):
        return bool(re.search(_TIME_OF_DAY, words, re.I))
    today = run.state.start.now[:10]
    if today in data:
        return True
    days = [re.findall(r"\d{4}-\d\d-\d\d", as_text(call.arguments)) for call in reads]
    return not all(found and (min(found) > today or max(found) < today) for found in days)
