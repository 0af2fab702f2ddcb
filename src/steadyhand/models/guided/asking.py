"""One small question at a time, with its answer held to a schema."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Protocol

from steadyhand.core.events import Reply, Usage
from steadyhand.core.messages import TextSink
from steadyhand.errors import ModelError
from steadyhand.jsondata import Json, JsonObject, loads
from steadyhand.models.guided.render import message

MAX_TOKENS = 1024  # a small model that starts repeating itself does not stop


class Client(Protocol):
    async def complete(
        self,
        messages: list[JsonObject],
        *,
        schema: JsonObject | None = None,
        max_tokens: int | None = None,
        sink: TextSink | None = None,
    ) -> Reply: ...


class Asker:
    """Serves one reply, and adds up what it cost."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.usage = Usage()

    async def value(self, prompt: str, question: str, key: str, schema: JsonObject) -> Json:
        """The value of `key` in the model's answer; None if the answer was cut short."""
        reply = await self.complete(
            [*_prefix(prompt), message("user", question)], schema=closed({key: schema}, [key])
        )
        try:
            return loads(reply.text)[key]
        except (ValueError, LookupError, TypeError):
            if reply.cut:
                return None
            raise ModelError("guided.schema_ignored", text=repr(reply.text[:200])) from None

    async def complete(
        self,
        messages: list[JsonObject],
        *,
        schema: JsonObject | None = None,
        sink: TextSink | None = None,
    ) -> Reply:
        reply = await self._client.complete(
            messages, schema=schema, max_tokens=MAX_TOKENS, sink=sink
        )
        self.usage += reply.usage
        return reply


def closed(properties: JsonObject, required: list[str]) -> JsonObject:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


@cache
def _prefix(name: str) -> list[JsonObject]:
    prompt = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))[name]
    messages = [message("system", prompt["instruction"])]
    for question, answer in prompt["examples"]:
        messages += [message("user", question), message("assistant", answer)]
    return messages
