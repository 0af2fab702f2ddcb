import contextlib
import re
from dataclasses import replace

import pytest

from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import UserMessage
from steadyhand.errors import ModelError, UsageError
from steadyhand.models import Model, resolve
from steadyhand.models.providers import PROVIDERS, provider_at
from tests.models.asking import WEATHER, Sink, error, request
from tests.scripted import call

CHAT = [name for name, row in PROVIDERS.items() if row.wire == "chat"]
FOREIGN = Reply(
    calls=[ToolCall("functions.a b:0" * 4, "a b", {}, private={"extra_content": "theirs"})],
    private={"reasoning_content": "theirs", "layout": [{"type": "thinking", "id": "theirs"}]},
)


async def sent(server, provider, asked, **options):
    model = Model(f"{provider}:x", base_url=server.play().url, **options)
    with contextlib.suppress(ModelError):
        await model.reply(asked, Sink())
    [body] = server.requests
    return body


@pytest.mark.parametrize("name", CHAT)
async def test_each_providers_rules(server, monkeypatch, name):
    monkeypatch.setenv(PROVIDERS[name].key_variable, f"key-of-{name}")
    body = await sent(server, name, replace(request(FOREIGN), answer_only=True), max_tokens=5)
    assert server.headers[0]["Authorization"] == f"Bearer key-of-{name}"
    assert body["max_completion_tokens" if name in ("openai", "kimi", "groq") else "max_tokens"]
    assert ("stream_options" in body) == (name != "mistral")
    assert body.get("tool_choice") == (None if name in ("glm", "ollama") else "none")
    turn, result = body["messages"][2:]
    [made] = turn["tool_calls"]
    assert "theirs" not in str(body) and made["function"]["name"] == "a_b"
    assert re.fullmatch("[A-Za-z0-9]{9}", made["id"]) and result["tool_call_id"] == made["id"]
    assert turn.get("reasoning_content") == {"deepseek": "", "kimi": " "}.get(name)
    assert ("skip_thought_signature_validator" in str(made)) == (name == "gemini")


async def test_anthropic_stops_thinking_for_a_turn_that_another_model_began(server):
    options = {"api_key": "k", "extra_body": {"thinking": {"type": "enabled"}}}
    asked = replace(request(FOREIGN), answer_only=True)
    body = await sent(server, "anthropic", asked, **options)
    assert "thinking" not in str(body) and body["tool_choice"] == {"type": "none"}
    asked.messages.append(UserMessage("And now?"))
    assert "thinking" in await sent(server, "anthropic", asked, **options)


async def test_responses_sends_a_foreign_call_without_an_item_id(server):
    asked = replace(request(FOREIGN), answer_only=True)
    body = await sent(server, "openai-responses", asked, api_key="k")
    assert body["input"][1].keys() == {"type", "call_id", "name", "arguments"}
    assert body["tool_choice"] == "none"


async def test_reasoning_returns_only_to_the_model_that_made_it(server):
    model = server.model(fallbacks=[Model("other", base_url=server.url, api_key="k")])
    server.play({"reasoning": "pondering", "tool_calls": [call("a")]}, error(400, "no"), "Hi")
    reply = await model.reply(request(await model.reply(request(), None)), None)
    assert reply.text == "Hi" and "pondering" in str(server.requests[1])
    assert "pondering" not in server.sent


async def test_schemas_follow_each_providers_rules(server):
    text, short = {"type": "string"}, {"maxLength": 3}
    properties = {"additionalProperties": text | {"anyOf": [short]}, "pair": {"items": [text]}}
    schema = {"$schema": "x", "properties": properties, "additionalProperties": False}
    schema["oneOf"] = [{"properties": {"mode": {"enum": ["a"]}}}]
    asked, before = replace(request(), tools=[replace(WEATHER, parameters=schema)]), str(schema)
    kimi, gemini = [
        (await sent(server, name, asked, api_key="k"))["tools"][0]["function"]["parameters"]
        for name in ("kimi", "gemini")
    ]
    assert kimi["properties"] == {
        "mode": {"enum": ["a"], **text},
        "additionalProperties": {"anyOf": [text | short]},
        "pair": {"prefixItems": [text]},
    }
    assert gemini == {"type": "object", "properties": properties | {"mode": {"enum": ["a"]}}}
    assert str(schema) == before


def test_an_address_finds_its_providers_rules():
    hosts = "api.moonshot.cn", "api.openai.com", "gateway.test"
    assert [provider_at(host).name for host in hosts] == ["kimi", "openai", "compatible"]


def test_repr_tells_models_apart_and_holds_no_secret():
    url = "http://127.0.0.1:1/sk-in-the-path/v1/?key=hidden"
    model = Model("m", base_url=url, api_key="sk-in-the-path", guided=True, fallbacks="local")
    assert repr(resolve([model, "local"])) == (
        "[Model('m', base_url='http://127.0.0.1:1/[API_KEY]/v1', guided=True, "
        "fallbacks=(Model('local'),)), Model('local')]"
    )


@pytest.mark.parametrize(
    "options", [{"name": "nobody:x"}, {"api_key": "a\nb"}, {"api_key": ""}, {"base_url": "x/v1"}]
)
def test_bad_options(options):
    with pytest.raises(UsageError):
        Model(**{"name": "openai:x", "api_key": "k", **options})
