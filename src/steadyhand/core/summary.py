"""A summary of the messages that leave the history: by the model, or else a digest of them."""

import asyncio
from collections.abc import Iterator, Sequence

from steadyhand.catalogue import Language, say
from steadyhand.core import tracing
from steadyhand.core.active import ActiveRun
from steadyhand.core.events import Usage
from steadyhand.core.messages import Message, ModelMessage, Request, UserMessage
from steadyhand.core.screening import logger
from steadyhand.core.tokens import tokens_in, within
from steadyhand.core.views import format_call
from steadyhand.errors import ModelError

_DIGEST_LINE = 50  # tokens


def summary_note(summary: str, language: Language | None) -> str:
    return say("history.summary", language, summary=summary)


def is_guided(run: ActiveRun) -> bool:
    """Such a model answers only small questions. The embedded one shows it by its replies."""
    replies = (m.reply for m in run.state.conversation.messages if isinstance(m, ModelMessage))
    guided = getattr(run.setup.model, "guided", None)
    return bool(guided) or any(reply.origin.startswith("guided/") for reply in replies)


async def summarise(
    run: ActiveRun, messages: Sequence[Message], tokens: int, window: int
) -> tuple[str, Usage]:
    """A summary of at most `tokens` that takes in the previous one, and what it cost."""
    previous, lines = run.state.conversation.summary, list(_transcript(run, messages))
    usage = Usage()
    if not is_guided(run):
        room = window * 2 // 3 - tokens_in(previous)
        transcript = "\n".join([previous, _fit(lines, room)]).strip()
        system = run.say("history.summarise", length=tokens // 2)
        request = Request(system, [UserMessage(transcript)], (), run.state.language, run.now)
        try:
            async with asyncio.timeout(run.seconds_left()):
                reply = await tracing.chat(run.setup.model, run.setup.model.reply(request, None))
        except (ModelError, TimeoutError) as error:
            logger.warning("No summary from the model, so a digest is used: %s", error)
        else:
            usage = reply.usage
            if reply.text.strip() and not reply.calls:
                return within(reply.text.strip(), tokens), usage
    # Its middle gives way: how the conversation began, and what happened last, stay.
    digest = "\n".join([previous, *(within(line, _DIGEST_LINE) for line in lines)]).strip()
    return within(digest, tokens), usage


def _fit(lines: list[str], room: int) -> str:
    """Cut the longest lines first, so that one long result pushes out no short request."""
    most = room
    while most > _DIGEST_LINE and sum(min(tokens_in(line), most) for line in lines) > room:
        most //= 2
    return within("\n".join(within(line, most) for line in lines), room)


def _transcript(run: ActiveRun, messages: Sequence[Message]) -> Iterator[str]:
    conversation, day = run.state.conversation, ""
    previous = summary_note(conversation.summary, conversation.language)
    for message in messages:
        if isinstance(message, UserMessage) and message.text:
            now, _, hints = message.note.replace(previous, "").partition("\n")
            if day != (day := now.partition(":")[0][:-2]):  # once a day: "tomorrow" depends on it
                yield now
            yield run.say("history.user", text=message.text)
            yield from filter(None, [hints.strip()])
        elif isinstance(message, ModelMessage):
            calls = (format_call(call.name, call.arguments) for call in message.reply.calls)
            yield run.say("history.assistant", text=" ".join([message.reply.text, *calls]).strip())
        elif not isinstance(message, UserMessage):
            for result in message.results:
                outcome = run.say(f"outcomes.{result.outcome}")
                yield run.say("history.result", name=result.name, outcome=outcome, text=result.text)
