"""Asking a model directly, without an agent."""

from dataclasses import replace
from datetime import datetime

from steadyhand.core.messages import CallResult, ModelMessage, Request, ResultsMessage, UserMessage
from steadyhand.core.tool import Tool
from tests.scripted import Raw

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}
WEATHER = Tool(
    name="weather", description="Sky.", parameters=SCHEMA, effect="read", function=0, signature=0
)
CLOCK = replace(WEATHER, name="clock", parameters={"type": "object", "properties": {}})


def error(status, message, **headers):
    return Raw({"error": {"message": message}}, status, headers)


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
    return Request("Be brief.", messages, [WEATHER, CLOCK], "en", datetime(2030, 1, 1))
