"""Asking a model directly, without an agent."""

from datetime import datetime

from steadyhand.core.messages import CallResult, ModelMessage, Request, ResultsMessage, UserMessage
from steadyhand.core.tool import Tool

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}
WEATHER = Tool(
    name="weather", description="Sky.", parameters=SCHEMA, effect="read", function=0, signature=0
)


class Sink:
    text = ""

    def write(self, text):
        self.text += text

    def reset(self):
        self.text = ""


def request(*replies):
    messages = [UserMessage("hi")]
    for reply in replies:
        results = [CallResult(call.id, call.name, "ok", "sunny") for call in reply.calls]
        messages += ModelMessage(reply), ResultsMessage(results)
    return Request("Be brief.", messages, [WEATHER], "en", datetime(2030, 1, 1))
