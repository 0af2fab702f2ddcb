from collections.abc import Iterator

from pydantic import TypeAdapter

from steadyhand.models import Model
from tests.models.asking import Sink, request
from tests.scripted import Raw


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
