"""Keeping a history inside the model's window: images go first, then results, then old turns."""

import time
from dataclasses import replace

from steadyhand.core.active import ActiveRun
from steadyhand.core.checkpoint import checkpoint
from steadyhand.core.events import Usage
from steadyhand.core.limits import DEFAULT_WINDOW
from steadyhand.core.messages import (
    CallResult,
    Message,
    ModelMessage,
    Request,
    ResultsMessage,
    UserMessage,
)
from steadyhand.core.summary import is_guided, summarise, summary_note
from steadyhand.core.tokens import fixed_tokens, history_tokens, tokens_in, tokens_of, within

_FULL = 0.75  # of the window; the rest is for the reply
_SMALLEST_WINDOW = 2000  # that a refusal can teach
_OLD_RESULT = 100  # tokens
_SUMMARY = (60, 1500)  # the least and the most tokens


def window_of(run: ActiveRun) -> int:
    window = run.setup.limits.window or run.setup.window or DEFAULT_WINDOW
    learnt = run.state.conversation.windows
    return min(window, learnt.get(repr(run.setup.model), window)) if learnt else window


def is_full(run: ActiveRun, request: Request) -> bool:
    return fixed_tokens(request) + history_tokens(run.state.conversation) > _FULL * window_of(run)


async def compact(run: ActiveRun, request: Request, *, refused: bool = False) -> bool:
    """Shorten the history, and say whether anything could be dropped.

    It aims at half of the room, so that the history then stays the same for many requests.
    """
    conversation, began = run.state.conversation, time.perf_counter()
    before, window, fixed = conversation.messages, window_of(run), fixed_tokens(request)
    size, windows = _size(before), conversation.windows
    if refused:
        window = min(window, max(int((fixed + size) * 0.9), _SMALLEST_WINDOW))
        windows = {**windows, repr(run.setup.model): window}
    room = max(int(_FULL * window) - fixed, window // 8)
    asked = max(n for n, each in enumerate(before) if isinstance(each, UserMessage) and each.text)
    if refused:
        room = min(room, int(size * _FULL))
    elif tokens_of(before[asked]) > room:  # no cut could help: let the provider judge it
        room = 3 * tokens_of(before[asked])
    if size <= room:
        return False
    # Never the latest results; and a guided model finds its place in a turn by the turn's steps.
    last_step = max(n for n, m in enumerate(before) if n == asked or isinstance(m, ModelMessage))
    fresh = asked if is_guided(run) else last_step

    messages = list(before)
    for most in (None, _OLD_RESULT):
        if _size(messages) > room // 2:
            messages[:fresh] = [
                each if n == asked else _shrunk(run, each, most)
                for n, each in enumerate(messages[:fresh])
            ]
    summary, usage = conversation.summary, Usage()
    if _size(messages) > room // 2:
        cut = _cut(messages, asked, fresh, room // 3)
        dropped = [each for n, each in enumerate(before[:cut]) if n != asked]
        gain = _size(dropped)
        if dropped and (refused or gain > room // 4 or _size(messages) > window - fixed):
            length = max(_SUMMARY[0], min(_SUMMARY[1], room // 6, gain // 2 + tokens_in(summary)))
            summary, usage = await summarise(run, before[:cut], length, window)
            messages = _summarised(run, messages, asked, cut, summary)
    if (excess := _size(messages) - room) > 0 and fresh > asked:
        latest = fresh - len(before)  # from the end, since a summary has moved them
        messages[latest:] = [_fitted(run, each, excess) for each in messages[latest:]]
    if len(messages) == len(before) and _size(messages) >= size:
        return False
    event = checkpoint(run, messages)
    event.summary, event.usage, event.windows = summary, usage, windows
    event.seconds = time.perf_counter() - began
    run.record(event)
    await run.commit()
    return True


def _size(messages: list[Message]) -> int:
    return sum(map(tokens_of, messages))


def _cut(messages: list[Message], asked: int, fresh: int, room: int) -> int:
    """Where the kept part begins: at a turn, or at a step of this turn. Never at a result."""
    cut, size = fresh, tokens_of(messages[asked])
    for n in reversed(range(len(messages))):
        message = messages[n]
        size += 0 if n == asked else tokens_of(message)
        if n < fresh and size > room:
            break
        begins_turn = isinstance(message, UserMessage) and message.text
        if n <= fresh and (begins_turn or (n > asked and isinstance(message, ModelMessage))):
            cut = n
    return cut


def _summarised(
    run: ActiveRun, messages: list[Message], asked: int, cut: int, summary: str
) -> list[Message]:
    first, *rest = [messages[asked], *messages[cut:]] if cut > asked else messages[cut:]
    assert isinstance(first, UserMessage)
    language = run.state.conversation.language
    old, new = (
        f"\n\n{summary_note(text, language)}" for text in (run.state.conversation.summary, summary)
    )
    return [replace(first, note=first.note.replace(old, "") + new), *rest]


def _shrunk(run: ActiveRun, message: Message, most: int | None) -> Message:
    """Without images, and with each result cut to `most` tokens."""
    if isinstance(message, UserMessage) and message.images:
        return UserMessage(message.text, f"{message.note}\n{run.say('history.images_dropped')}")
    if isinstance(message, ResultsMessage):
        return ResultsMessage([_shortened(run, result, most) for result in message.results])
    return message


def _shortened(run: ActiveRun, result: CallResult, most: int | None) -> CallResult:
    text, note = result.text, run.say("history.shortened")
    if most is not None and tokens_in(text) > most + 2 * tokens_in(note):
        text = f"{within(text, most)}\n{note}"
    if result.images:
        text = f"{text}\n{run.say('history.images_dropped')}"
    return replace(result, text=text, images=())


def _fitted(run: ActiveRun, message: Message, excess: int) -> Message:
    """The last resort: cut even the results that the model has yet to read."""
    if not isinstance(message, ResultsMessage):
        return message
    share = (tokens_of(message) - excess) // len(message.results)
    return _shrunk(run, message, max(share - _OLD_RESULT, _OLD_RESULT))
