import pickle
import re
from collections.abc import Iterator

import pytest
from pydantic import TypeAdapter

from steadyhand.errors import ModelError, UsageError
from steadyhand.models import Model, client
from tests.models.asking import Sink, request
from tests.scripted import Raw, call, chunk


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)


def error(status, message, **headers):
    return Raw({"error": {"message": message}}, status, headers)


@pytest.mark.parametrize(
    "fragments",  # index, id, name, arguments
    [
        [(None, "a", "w", '{"n":'), (None, "", "", "1}"), (None, "b", "w", '{"n":2}')],
        [(0, "a", "w", '{"n":1}'), (0, "b", "w", '{"n":2}')],
        [(0, "a", "w", '{"n":'), (1, "b", "w", '{"n":2}'), (0, "fresh", None, "1}")],
        [(0, "a", "w", '{"n"'), (0, "a", "w", '{"n":1}'), (1, "", "w", {"n": 2})],
    ],
)
async def test_streamed_calls_are_assembled(server, fragments):
    pieces = [
        chunk({"tool_calls": [{"index": at, "id": id_, "function": {"name": n, "arguments": a}}]})
        for at, id_, n, a in fragments
    ]
    reply = (
        await server.play(Raw(pieces=[*pieces, chunk({}, "stop")])).model().reply(request(), Sink())
    )
    assert [(c.name, c.arguments) for c in reply.calls] == [("w", {"n": 1}), ("w", {"n": 2})]


@pytest.mark.parametrize(
    ("response", "code", "requests"),
    [
        (error(401, "Wrong key sk-very-secret"), "unauthorized", 1),
        (error(429, "insufficient_quota"), "no_credit", 1),
        (error(429, "insufficient_quota, see #token-limit"), "rate_limited", 4),
        (error(429, "slow down", **{"Retry-After": "900"}), "long_wait", 1),
        (error(400, "exceeds the context size"), "context_length", 1),
        (error(400, "tool_use_failed"), "unavailable", 4),
        (error(200, "no route"), "rejected", 1),
        (error(307, "", Location="/elsewhere"), "redirected", 1),
        (Raw("<html>Bad Gateway</html>", 502), "unavailable", 4),
        (Raw({"choices": [{"message": 7}]}), "unreadable", 2),
        (Raw("[" * 999), "too_deep", 1),
        (Raw(pieces=[chunk({"content": "Su"})], cut=True), "interrupted", 4),
        (Raw(pieces=[b": alive\n\n", 0.05] * 40), "timeout", 2),
    ],
)
async def test_failures(server, response, code, requests):
    model = server.play(then=response).model(api_key="sk-very-secret", timeout=0.7)
    with pytest.raises(ModelError) as raised:
        await model.reply(request(), sink := Sink())
    assert (raised.value.code, len(server.requests), sink.text) == (f"models.{code}", requests, "")
    assert "very-secret" not in f"{raised.value}{vars(model)}{pickle.dumps(model)}"


async def test_reasoning_returns_only_to_its_maker_and_a_fallback_gets_legal_ids(server):
    model = server.model(fallbacks=[Model("mistral:large", base_url=server.url, api_key="k")])
    server.play(
        {"reasoning_content": "pondering", "tool_calls": [call("a b")]}, error(400, "no"), "Hi"
    )
    reply = await model.reply(request(await model.reply(request(), None)), None)
    assert reply.text == "Hi" and "pondering" in str(server.requests[1])
    assert "pondering" not in server.sent and '"a_b"' in server.sent
    assert re.fullmatch("[A-Za-z0-9]{9}", server.requests[2]["messages"][-1]["tool_call_id"])


@pytest.mark.parametrize(
    "options", [{"name": "nobody:x"}, {"api_key": "a\nb"}, {"api_key": ""}, {"base_url": "x/v1"}]
)
def test_bad_options(options):
    with pytest.raises(UsageError):
        Model(**{"name": "openai:x", "api_key": "k", **options})


def check(kind, value):
    """Validate against an SDK type, whose lists are checked only when they are read."""

    def exhaust(part):
        if isinstance(part, (dict, list, Iterator)):
            for child in part.values() if isinstance(part, dict) else part:
                exhaust(child)

    adapter = TypeAdapter(kind)
    exhaust(adapter.validate_python(value))


async def round_trip(server, provider, whole, events):
    model = Model(f"{provider}:x", base_url=server.url, api_key="k")
    server.play(Raw(whole), Raw(pieces=events), Raw(whole))
    reply = await model.reply(request(), None)
    assert await model.reply(request(), Sink()) == reply
    assert [(c.id, c.arguments) for c in reply.calls] == [("c1", {"days": 2})]
    await model.reply(request(reply), None)
    return server.requests[-1]


async def test_anthropic(server):
    from anthropic import types
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

    thought = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    use = {"type": "tool_use", "id": "c1", "name": "weather", "input": {"days": 2}}
    usage, end = {"input_tokens": 3, "output_tokens": 2}, {"stop_reason": "tool_use"}
    empty = {"id": "m", "type": "message", "role": "assistant", "model": "x", "usage": usage}
    start, delta = {"type": "content_block_start"}, {"type": "content_block_delta"}
    events = [
        {"type": "message_start", "message": empty | {"content": []}},
        start | {"index": 0, "content_block": thought | {"signature": ""}},
        delta | {"index": 0, "delta": {"type": "signature_delta", "signature": "s"}},
        start | {"index": 1, "content_block": use | {"input": {}}},
        delta | {"index": 1, "delta": {"type": "input_json_delta", "partial_json": '{"days":2}'}},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]
    check(list[types.RawMessageStreamEvent], events)
    check(types.Message, whole := empty | end | {"content": [thought, use]})
    sent = await round_trip(server, "anthropic", whole, events)
    check(MessageCreateParamsNonStreaming, sent)
    assert sent["messages"][1]["content"] == [thought, use] and server.paths[0] == "/v1/messages"
    assert "cache_control" in sent["messages"][-1]["content"][-1]


async def test_responses(server):
    from openai.types import responses
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    use = {"id": "fc_1", "call_id": "c1", "name": "weather", "arguments": '{"days":2}'}
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e"},
        {"type": "function_call", **use},
    ]
    whole = {"id": "r", "created_at": 1, "model": "x", "object": "response", "output": output}
    whole |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events = [
        {
            "type": "response.output_item.done",
            "item": output[0],
            "output_index": 0,
            "sequence_number": 0,
        },
        {"type": "response.completed", "response": whole, "sequence_number": 1},
    ]
    check(list[responses.ResponseStreamEvent], events)
    sent = await round_trip(server, "openai-responses", whole, events)
    check(ResponseCreateParamsNonStreaming, sent)
    assert sent["input"][1:3] == output
