"""However the network splits a stream, the reply and the text shown are the same."""

import asyncio
import json
from itertools import pairwise

import aiohttp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand.models import Model
from tests.models.asking import Sink, request
from tests.scripted import Raw, ScriptedServer, chunk

ARGUMENTS = ['{"city": "上', '海😀"}']
WORDS = ["晴\u2028", "😀", "\n", "<think>", "</think>", "`", "<tool_", "call>", "data: ", " ", "。"]
WORDS += ['<tool_call>{"name": "clock", "arguments": {}}</tool_call>']


def chat(words):
    yield from (chunk({"content": word}) for word in words)
    for piece in ARGUMENTS:
        function = {"name": "weather", "arguments": piece}
        yield chunk({"tool_calls": [{"index": 0, "id": "c", "function": function}]})
    yield chunk({}, "tool_calls")
    yield {"choices": [], "usage": {"prompt_tokens": 3}}


def anthropic(words):
    use = {"type": "tool_use", "id": "c", "name": "weather", "input": {}}
    blocks = [({"type": "text"}, "text", words), (use, "partial_json", ARGUMENTS)]
    for index, (block, field, pieces) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for piece in pieces:
            yield {"type": "content_block_delta", "index": index, "delta": {field: piece}}
    yield {"type": "message_delta", "delta": {}, "usage": {"input_tokens": 3}}
    yield {"type": "message_stop"}


def responses(words):
    yield from ({"type": "response.output_text.delta", "delta": word} for word in words)
    use = {"call_id": "c", "name": "weather", "arguments": "".join(ARGUMENTS)}
    yield {"type": "response.output_item.done", "item": {"type": "function_call", **use}}
    yield {"type": "response.completed", "response": {"usage": {"input_tokens": 3}}}


@pytest.mark.parametrize(
    ("provider", "events"),
    [("openai", chat), ("anthropic", anthropic), ("openai-responses", responses)],
)
def test_any_split_gives_the_same_reply(provider, events, monkeypatch):
    sizes = []

    async def read_as_split(reader):  # a socket would join the pieces again
        return await reader.readexactly(sizes.pop(0)) if sizes else await reader.read(1)

    monkeypatch.setattr(aiohttp.StreamReader, "readany", read_as_split)

    async def ask(data, cuts):
        sizes[:] = [b - a for a, b in pairwise(sorted({0, *cuts, len(data)}))]
        server.play(Raw(pieces=[data]))
        return await model.reply(request(), sink := Sink()), sink.text

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(WORDS)), st.sampled_from(["\n", "\r\n", "\r"]), st.data())
    def check(words, newline, draw):
        lines = [f"data: {json.dumps(event, ensure_ascii=False)}" for event in events(words)]
        data = (newline * 2).join(["\ufeff: hello", *lines]).encode()
        whole = reply, shown = runner.run(ask(data, []))
        assert reply.calls[0].arguments == {"city": "上海😀"} and reply.usage.input_tokens == 3
        assert shown.strip() == reply.text.strip()
        some = draw.draw(st.lists(st.integers(0, len(data))))
        for cuts in some, range(0, len(data), draw.draw(st.integers(1, 9))):
            assert runner.run(ask(data, cuts)) == whole

    with ScriptedServer() as server, asyncio.Runner() as runner:
        model = Model(f"{provider}:x", base_url=server.url, api_key="k", retries=0)
        check()
