"""`Model`: from a name and a few options to something that replies."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from steadyhand.core.events import Reply
from steadyhand.core.limits import EMBEDDED_WINDOW
from steadyhand.core.messages import LanguageModel, Request, TextSink
from steadyhand.errors import ModelError, UsageError
from steadyhand.jsondata import JsonObject, dumps, loads
from steadyhand.models.addresses import checked_url
from steadyhand.models.anthropic import AnthropicClient
from steadyhand.models.chat import ChatClient
from steadyhand.models.client import Client, Settings
from steadyhand.models.fallbacks import FirstThatReplies
from steadyhand.models.keys import Secret, checked_key, scrub_keys
from steadyhand.models.providers import COMPATIBLE, PROVIDERS, provider_at, provider_named
from steadyhand.models.responses import ResponsesClient

ModelLike: TypeAlias = "str | LanguageModel | Sequence[str | LanguageModel]"

_TIMEOUT = 300
_EMBEDDED_TIMEOUT = 3600  # a CPU may take many minutes over a long prompt
_OUR_FIELDS = {"messages", "input", "tools", "system", "instructions", "stream", "n"}
_LOST = ("models.unreachable", "models.interrupted")
_OLLAMA_TAG = re.compile(r"(mistral|qwen):(latest|instruct|text|chat|v?\d[\d.x]*b?)(-.*)?")
_CLIENTS: dict[str, type[Client]] = {
    "chat": ChatClient,
    "anthropic": AnthropicClient,
    "responses": ResponsesClient,
}


class Model:
    """A language model: "provider:model", a server's own name with `base_url`, or "local".

    Args:
        base_url: The server's address. With "provider:model" it replaces the provider's.
        api_key: By default the provider's variable, or STEADYHAND_API_KEY for a bare name.
        guided: Constrain each step with a schema, for models that are weak at calling tools.
        fallbacks: Models to ask, in order, when this one fails.
        timeout: Seconds to wait for a reply, or for the next piece of a streamed one.
        retries: How often to ask again after a failure that may pass.
        extra_body: More fields for each request, such as a provider's thinking switch.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        guided: bool | None = None,
        fallbacks: ModelLike = (),
        timeout: float | None = None,
        retries: int = 3,
        temperature: float | None = None,
        max_tokens: int | None = None,
        extra_body: JsonObject | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip():
            raise UsageError("models.not_a_model", kind=type(name).__name__)
        self.name = name = name.strip()
        self.base_url, self.guided = base_url, guided
        self.fallbacks = _each(fallbacks)
        embedded = base_url is None and name.partition(":")[0] == "local"
        self.window = EMBEDDED_WINDOW if embedded else None
        if timeout is None:
            timeout = _EMBEDDED_TIMEOUT if embedded else _TIMEOUT
        self._settings = _checked(
            Settings(timeout, retries, temperature, max_tokens, extra_body or {})
        )
        self._address = ""
        first: LanguageModel = (
            _Embedded(name, self._settings, guided)
            if embedded
            else _guide(self._remote(api_key), bool(guided))
        )
        self._model = FirstThatReplies((first, *self.fallbacks)) if self.fallbacks else first

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        return await self._model.reply(request, sink)

    def __repr__(self) -> str:
        """Tells models apart, also as a cache key, and holds no secret."""
        options = {"base_url": self._address, "guided": self.guided, "fallbacks": self.fallbacks}
        shown = "".join(f", {k}={v!r}" for k, v in options.items() if v or v is False)
        return scrub_keys(f"Model({self.name!r}{shown})")

    def __reduce__(self) -> tuple[Any, ...]:
        """Everything but the key, which the receiving process reads from its own environment."""
        options = asdict(self._settings)
        options |= {"base_url": self.base_url, "guided": self.guided, "fallbacks": self.fallbacks}
        return partial(Model, self.name, **options), ()

    def __copy__(self) -> "Model":
        return self  # it never changes, and a copy made like a pickle would lose the key

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def _remote(self, api_key: str | None) -> Client:
        prefix, colon, name = self.name.partition(":")
        provider = provider_named(prefix) if colon else None
        if self.base_url and _OLLAMA_TAG.fullmatch(self.name):
            provider = None  # "mistral:7b" is a model of Ollama's, not Mistral's model "7b"
        if provider is None:
            if self.base_url is None:
                known = ", ".join(PROVIDERS)
                raise UsageError("models.unknown_provider", name=self.name, known=known)
            url, name = checked_url(self.base_url), self.name
            provider, variable = provider_at(url.hostname), COMPATIBLE.key_variable
        elif not name.strip():
            raise UsageError("models.no_name", provider=provider.name)
        else:
            url = checked_url(provider.base_url if self.base_url is None else self.base_url)
            variable = provider.key_variable
        self._address = f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"
        key = checked_key(api_key, "api_key")
        if api_key is None:
            key = checked_key(os.environ.get(variable), variable)
        if key is None and provider.needs_key and self.base_url is None:
            raise UsageError("models.missing_key", name=self.name, variable=variable)
        return _CLIENTS[provider.wire](name.strip(), provider, url, key, self._settings)


@dataclass(slots=True)
class _Embedded:
    """Starts the embedded model when it is first asked, and again if its server has died."""

    name: str
    settings: Settings
    guided: bool | None
    model: LanguageModel | None = None

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        if self.model is not None:
            try:
                return await self.model.reply(request, sink)
            except ModelError as error:
                if error.code not in _LOST:
                    raise
        self.model = await self._start()
        return await self.model.reply(request, sink)

    async def _start(self) -> LanguageModel:
        from steadyhand.models.embedded import start

        endpoint = await start(self.name)
        client = ChatClient(
            endpoint.name,
            PROVIDERS["llamacpp"],
            checked_url(endpoint.base_url),
            Secret(endpoint.api_key),
            replace(self.settings, extra_body=endpoint.extra_body | self.settings.extra_body),
        )
        return _guide(client, not endpoint.native_tools if self.guided is None else self.guided)


def _guide(client: Client, guided: bool) -> LanguageModel:
    if not guided:
        return client
    if not isinstance(client, ChatClient):
        raise UsageError("models.cannot_guide", name=client.name)
    from steadyhand.models.guided import Guided

    return Guided(client)


def resolve(model: ModelLike) -> LanguageModel:
    """The model that a name, a model, or a list of them (the first, then its fallbacks) means."""
    models = _each(model)
    if not models:
        raise UsageError("models.not_a_model", kind=type(model).__name__)
    return models[0] if len(models) == 1 else FirstThatReplies(models)


def _each(models: ModelLike) -> tuple[LanguageModel, ...]:
    if isinstance(models, (list, tuple)):
        return tuple(map(resolve, models))
    if isinstance(models, str):
        return (Model(models),)
    if isinstance(models, Sequence) or not callable(getattr(models, "reply", None)):
        raise UsageError("models.not_a_model", kind=type(models).__name__)
    return (models,)


def _checked(settings: Settings) -> Settings:
    timeout, retries, cap = settings.timeout, settings.retries, settings.max_tokens
    temperature, extra = settings.temperature, settings.extra_body
    for option, valid in {
        "timeout": isinstance(timeout, (int, float)) and 0 < timeout < 1e9,
        "retries": isinstance(retries, int) and retries >= 0,
        "max_tokens": cap is None or (isinstance(cap, int) and cap > 0),
        "temperature": temperature is None
        or (isinstance(temperature, (int, float)) and 0 <= temperature < 100),
    }.items():
        if not valid:
            raise UsageError("models.bad_number", option=option, value=getattr(settings, option))
    with contextlib.suppress(ValueError):
        if isinstance(extra, dict) and not _OUR_FIELDS & extra.keys():
            return replace(settings, extra_body=loads(dumps(extra)))
    raise UsageError("models.bad_extra_body", fields=", ".join(sorted(_OUR_FIELDS)))
