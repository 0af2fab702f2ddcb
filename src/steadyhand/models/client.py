"""What the wire formats share: encoding each message once, retries, and finishing a reply."""

import asyncio
import hashlib
import random
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from string import ascii_letters, digits
from typing import ClassVar
from urllib.parse import SplitResult

from steadyhand.catalogue import Language, say
from steadyhand.core.events import Reply, Usage
from steadyhand.core.messages import (
    CallResult,
    Message,
    ModelMessage,
    Request,
    TextSink,
    UserMessage,
)
from steadyhand.core.tool import Tool
from steadyhand.errors import ModelError
from steadyhand.jsondata import JsonObject, dumps, too_deep
from steadyhand.models.addresses import endpoint_url, proxy_for
from steadyhand.models.arguments import read_calls
from steadyhand.models.draft import Draft
from steadyhand.models.failures import Failure
from steadyhand.models.keys import Secret
from steadyhand.models.providers import SHORT_IDS, Provider
from steadyhand.models.text import TextFilter
from steadyhand.models.transport import GARBAGE, Transport

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 60

_BASE62 = ascii_letters + digits
_ILLEGAL_IN_NAME = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(slots=True, frozen=True)
class Settings:
    """The options of `Model` that a client acts on."""

    timeout: float
    retries: int
    temperature: float | None = None
    max_tokens: int | None = None
    extra_body: JsonObject = field(default_factory=dict)


class Client(ABC):
    path: ClassVar[str]
    draft: ClassVar[type[Draft]]

    def __init__(
        self, name: str, provider: Provider, url: SplitResult, key: Secret | None, options: Settings
    ) -> None:
        self.name, self.provider, self.settings = name, provider, options
        # With the name: one gateway serves many makers, who refuse each other's signatures.
        self.origin = f"{provider.name}:{name}@{url.netloc.lower()}"
        self._label = f"{name} ({url.netloc})"
        headers = {"Content-Type": "application/json", **self._headers(key.reveal() if key else "")}
        self._transport = Transport(
            endpoint_url(url, self.path), headers, proxy_for(url), options.timeout
        )
        self._fields: JsonObject = {"model": name, **self._defaults()}
        if options.temperature is not None:
            self._fields["temperature"] = options.temperature
        if options.max_tokens is not None:
            self._fields[provider.output_cap] = options.max_tokens
        self._fields |= options.extra_body

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        body = self._body(request, stream=sink is not None)
        return await self._send(body, sink, request.tools, request.language)

    def _headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def _defaults(self) -> JsonObject:
        return {}

    @abstractmethod
    def _body(self, request: Request, stream: bool) -> bytes: ...

    @abstractmethod
    def _user(self, text: str, images: Sequence[str]) -> list[JsonObject]: ...

    @abstractmethod
    def _assistant(self, reply: Reply, own: bool) -> list[JsonObject]:
        """`own`: this provider made the reply, so its private state goes back."""

    @abstractmethod
    def _results(self, results: list[CallResult], own: bool) -> list[JsonObject]: ...

    def _history(self, messages: Sequence[Message]) -> list[bytes]:
        origin = self.origin
        return [
            message.encoded.get(origin) or self._encode(message, messages[at - 1])
            for at, message in enumerate(messages)
        ]

    def _encode(self, message: Message, previous: Message) -> bytes:
        if isinstance(message, UserMessage):
            items = self._user(message.content, message.images)
        elif isinstance(message, ModelMessage):
            items = self._assistant(message.reply, message.reply.origin == self.origin)
        else:
            own = isinstance(previous, ModelMessage) and previous.reply.origin == self.origin
            items = self._results(message.results, own)
        encoded = message.encoded[self.origin] = dumps(items)[1:-1]
        return encoded

    def _call_id(self, call_id: str, own: bool) -> str:
        """The id itself if the provider accepts it, else a stand-in that every provider does."""
        accepted = self.provider.ids
        if (own and not accepted) or re.fullmatch(accepted or SHORT_IDS, call_id):
            return call_id
        number = int.from_bytes(hashlib.sha256(call_id.encode()).digest())
        return "".join(_BASE62[number // 62**place % 62] for place in range(9))

    async def _send(
        self, body: bytes, sink: TextSink | None, tools: Sequence[Tool], language: Language
    ) -> Reply:
        failures: list[Failure] = []
        while True:
            draft, text = self.draft(tools), TextFilter(sink, tools)
            try:
                await self._transport.exchange(body, draft, partial(text.take, draft.text))
                return self._finish(draft, text, tools, language)
            except Failure as failure:
                failures.append(failure)
            # Outside the handler, so that no error is chained to one that holds the headers.
            text.withdraw()
            await asyncio.sleep(self._wait_or_raise(failures))

    def _finish(
        self, draft: Draft, text: TextFilter, tools: Sequence[Tool], language: Language
    ) -> Reply:
        text.take(draft.text)
        try:
            raw_calls, private = draft.calls(), draft.private()
        except GARBAGE as error:
            raise Failure("models.unreadable", repr(error), 1) from None
        shown, written_calls = text.finish()
        raw_calls = raw_calls or written_calls  # a server may parse a call and leave its text too
        for state in (private, *[call.private for call in raw_calls]):
            if state and too_deep(state):
                raise Failure("models.too_deep")
        if text.thought:
            private["think"] = text.thought
        calls = read_calls(raw_calls, tools, draft.cut, language)
        shown = shown.rstrip() if calls else shown
        return Reply(shown, calls, Usage(*draft.tokens, 1), draft.cut, self.origin, private or None)

    def _wait_or_raise(self, failures: list[Failure]) -> float:
        first, last = failures[0], failures[-1]
        alike = sum(failure.code == last.code for failure in failures)
        code, wait = last.code, last.wait
        if len(failures) <= self.settings.retries and (
            last.retries is None or alike <= last.retries
        ):
            if wait is None:
                doubled = FIRST_WAIT_SECONDS * 2.0 ** min(len(failures) - 1, 5)
                return doubled * random.uniform(0.75, 1.25)
            if wait <= LONGEST_WAIT_SECONDS:
                return wait
            code = "models.long_wait"
        earlier = ""
        if first.detail and first.code != last.code:  # the first failure is often the real one
            earlier = say(first.code, model=self._label, detail=first.detail, earlier="")
            earlier = say("models.earlier", error=earlier.partition("\n")[0])
        raise ModelError(
            code, model=self._label, detail=last.detail, earlier=earlier, seconds=round(wait or 0)
        )


def legal_name(name: str) -> str:
    """A name that a model made up stays in the history, where providers check it."""
    return _ILLEGAL_IN_NAME.sub("_", name[:64]) or "unnamed"


def json_body(fields: JsonObject, **lists: list[bytes]) -> bytes:
    """`fields` as JSON, plus lists whose items are JSON already. Empty lists are left out."""
    parts = [dumps(fields)[:-1]]
    for name, items in lists.items():
        if items:
            parts += b',"', name.encode(), b'":[', b",".join(items), b"]"
    parts.append(b"}")
    return b"".join(parts)
