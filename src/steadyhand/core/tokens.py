"""Estimating tokens without a tokenizer. The estimate errs on the high side."""

from functools import lru_cache

from steadyhand.core.messages import Message, ModelMessage, Request, UserMessage
from steadyhand.core.state import Conversation
from steadyhand.core.tool import Tool
from steadyhand.jsondata import dumps

_IMAGE = 1600
_FRAME = 8  # around a message, a call or a result


def tokens_in(text: str | bytes) -> int:
    """A third of a token for a letter, one for a digit, and five thirds for a Chinese character."""
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    digits = len(data) - len(data.translate(None, b"0123456789"))
    wide = 0 if data.isascii() else len(data) - len(data.decode().encode("ascii", "ignore"))
    return (3 * len(data) + 6 * digits + 2 * wide) // 9 + 1


def tokens_of(message: Message) -> int:
    if not message.tokens:
        if isinstance(message, UserMessage):
            message.tokens = _FRAME + tokens_in(message.content) + _IMAGE * len(message.images)
        elif isinstance(message, ModelMessage):
            reply = message.reply
            message.tokens = _FRAME + (tokens_in(reply.text) if reply.text else 0)
            for call in reply.calls:
                message.tokens += 2 * _FRAME + tokens_in(dumps(call.arguments))
            if reply.private:  # reasoning, which goes back to its provider
                message.tokens += len(dumps(reply.private)) // 4
        else:
            for result in message.results:
                message.tokens += _FRAME + tokens_in(result.text) + _IMAGE * len(result.images)
    return message.tokens


def history_tokens(conversation: Conversation) -> int:
    """Each message is added once, but for the last, which a hint may yet replace."""
    messages, (counted, total) = conversation.messages, conversation.measured
    total += sum(map(tokens_of, messages[counted:-1]))
    conversation.measured = len(messages) - 1, total
    return total + tokens_of(messages[-1])


def fixed_tokens(request: Request) -> int:
    """The part of a request that cannot be shortened."""
    return _fixed(request.system, *request.tools)


@lru_cache(maxsize=256)
def _fixed(system: str, *tools: Tool) -> int:
    definitions = (dumps([tool.name, tool.description, tool.parameters]) for tool in tools)
    return tokens_in(system) + sum(3 * _FRAME + tokens_in(each) for each in definitions)


def within(text: str, tokens: int) -> str:
    """`text`, with enough of its middle left out to fit."""
    half = len(text) // 2
    fitted = text
    while half and (size := tokens_in(fitted)) > tokens:
        half = max(0, min(half - 1, half * tokens // size))
        fitted = f"{text[:half]} … {text[len(text) - half :]}"
    return fitted
