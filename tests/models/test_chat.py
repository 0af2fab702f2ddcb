"""The shapes in which Chat Completions servers really reply."""

import json

import pytest

from steadyhand import Agent, tool
from tests.models.asking import Sink, request
from tests.scripted import Raw, call, chunk

DONE = b"data: [DONE]\n\n"
ONE, TWO = '{"n":1}', '{"n":2}'
BOTH = [("weather", {"n": 1}), ("weather", {"n": 2})]


def part(index, id_, name, arguments, **more):
    return {"index": index, "id": id_, "function": {"name": name, "arguments": arguments}, **more}


def stream(*fragments, finish="stop"):
    return Raw(pieces=[*(chunk({"tool_calls": [part(*f)]}) for f in fragments), chunk({}, finish)])


async def ask(server, response):
    reply = await server.play(response).model(retries=0).reply(request(), sink := Sink())
    assert sink.text in (reply.text, "")
    return reply


def runnable(reply):
    return [(each.name, each.arguments) for each in reply.calls if not each.fault]


W = "weather"
FRAGMENTS = {  # index, id, name, arguments
    "no index": [(None, "a", W, '{"n":'), (None, "", "", "1}"), (None, "b", W, TWO)],
    "one index": [(0, "a", W, ONE), (0, "b", W, TWO)],
    "one index, no ids": [(0, "", W, ONE), (0, "", W, TWO)],
    "one id": [(0, "a", W, ""), (1, "a", W, ""), (0, "a", "", ONE), (1, "a", "", TWO)],
    "fresh ids": [(0, "a", W, '{"n":'), (1, "b", W, TWO), (0, "c", None, "1}")],
    "fresh ids and names": [(0, "a", W, ""), (0, "b", W, ONE), (1, "c", W, TWO)],
    "cumulative, an object": [(0, "a", W, '{"n"'), (0, "a", W, ONE), (1, "", W, {"n": 2})],
    "index drifts": [(0, "a", W, ""), (1, "", "", ONE), (2, "b", W, "{"), (3, "b", W, '"n":2}')],
    "name last": [(0, "a", "", ONE), (0, "", W, ""), (1, "b", "wea", ""), (1, "", "ther", TWO)],
    "placeholder": [(0, "a", W, "{}"), (0, "", "", ONE), (1, "b", W, TWO), (1, "", "", "{}")],
    "sent again": [(0, "a", W, ONE), (1, "b", W, TWO), (2, "a", W, ONE)],
    "wrapped names": [(0, "a", "functions.weather:0", ONE), (1, "b", "weather<|channel|>x", TWO)],
}


@pytest.mark.parametrize("shape", FRAGMENTS)
async def test_streamed_calls_are_assembled(server, shape):
    assert runnable(await ask(server, stream(*FRAGMENTS[shape]))) == BOTH


async def test_a_call_without_arguments_is_not_glued_to_the_next(server):
    reply = await ask(server, stream((0, "", "clock", ""), (0, "", W, ONE)))
    assert runnable(reply) == [("clock", {}), BOTH[0]]


@pytest.mark.parametrize(
    ("last", "finish"),
    [('{"n":2', "length"), ('{"n":2', "tool_calls"), (TWO, "length"), ("", "MAX_TOKENS")],
)
async def test_a_cut_call_never_runs_even_if_the_server_closed_it(server, last, finish):
    reply = await ask(server, stream((0, "a", W, ONE), (1, "b", W, last), finish=finish))
    assert runnable(reply) == BOTH[:1] and "broke off" in reply.calls[1].fault


@pytest.mark.parametrize(
    "messages",
    [
        [{"tool_calls": [part(0, "a", W, ONE + TWO), None]}],
        [{"tool_calls": [{"name": W, "arguments": {"n": 1}}, part(0, "", W, TWO)]}],
        [{"function_call": {"name": W, "arguments": ONE}}, {"tool_calls": part(0, "b", W, TWO)}],
    ],
)
async def test_whole_calls_in_odd_places(server, messages):
    choices = [{"message": message, "finish_reason": "stop"} for message in messages]
    assert runnable(await ask(server, Raw({"choices": choices}))) == BOTH


async def test_a_closing_summary_repeats_nothing(server):
    message = {"content": "Hi", "tool_calls": [part(0, "", W, ONE)]}
    summary = {"choices": [{"message": message, "finish_reason": "stop"}]}
    for pieces in [chunk(message), summary], [chunk({"content": "Hi"}), summary], [summary]:
        reply = await ask(server, Raw(pieces=pieces))
        assert (reply.text, runnable(reply)) == ("Hi", BOTH[:1])


async def test_content_in_any_shape_among_noise(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    contents = [[thinking], [{"type": "text", "text": "a"}, "b"], {"text": "c"}, 0, None]
    pieces = [{"choices": []}, b": busy\n\n", b"data: null\n\n", b"event: ping\ndata: ping\n\n"]
    pieces += [chunk({"content": each}, "null") for each in [*contents, "\ud83d", "\ude00\\ud83d"]]
    raw = json.dumps(chunk({"content": "\u2028"}), ensure_ascii=False)
    pieces += [f"data:{raw}\r\n\r\n".encode(), {"usage": {"prompt_tokens": 7}}, DONE]
    reply = await ask(server, Raw(pieces=pieces))
    assert (reply.text, reply.usage.input_tokens) == ("abc0😀\\ud83d\u2028", 7)


SIGNED = {"extra_content": {"google": {"thought_signature": "sig"}}}
THOUGHT = {"type": "reasoning.text", "index": 0}


@pytest.mark.parametrize(
    ("deltas", "sent_back"),
    [
        ([{"reasoning_content": "H"}, {"reasoning_content": "m"}], {"reasoning_content": "Hm"}),
        ([{"reasoning_content": ""}], {"reasoning_content": ""}),
        ([{"content": "<think>H"}, {"content": "m</think>"}], {"content": "<think>Hm</think>"}),
        (
            [
                {"reasoning_details": [THOUGHT | piece]}
                for piece in ({"text": "H"}, {"text": "m"}, {"signature": "s"}, {"text": "Next"})
            ],
            {
                "reasoning_details": [
                    THOUGHT | {"text": "Hm", "signature": "s"},
                    THOUGHT | {"text": "Next"},
                ]
            },
        ),
    ],
)
async def test_reasoning_is_hidden_and_goes_back(server, deltas, sent_back):
    reply = await ask(server, Raw(pieces=[*map(chunk, deltas), *stream((0, "a", W, ONE)).pieces]))
    await server.play("Ok").model().reply(request(reply), None)
    assert reply.text == "" and server.requests[0]["messages"][2].items() >= sent_back.items()


@pytest.mark.parametrize(
    "fragments", [[part(0, "a", W, ONE, **SIGNED)], [part(0, "a", W, ONE), {"index": 1, **SIGNED}]]
)
async def test_a_signature_stays_with_its_call(server, fragments):
    reply = await ask(server, Raw(pieces=[chunk({"tool_calls": fragments}, "stop")]))
    await server.play("Ok").model().reply(request(reply), None)
    [sent] = server.requests[0]["messages"][2]["tool_calls"]
    assert sent.items() >= SIGNED.items()


async def test_a_run_survives_bad_ids_empty_replies_and_a_retry(server):
    ran = []

    @tool(effect="read")
    def weather(n: list[int]) -> str:
        """Give the weather."""
        ran.append(n)
        return "sunny"

    ids = {"[1]": "", "[2]": "", "[3]": "same", "[4]": "same"}  # lists sent as text, too
    server.play(
        [call(W, n=n) | {"id": id_} for n, id_ in ids.items()],
        Raw("Overloaded", 429, {"Retry-After": "0"}),
        {"content": None},
        'Hm.\n<tool_call>{"name": "weather", "arguments": {"n": [5]}}</tool_call>\nWell.',
        {"content": "Sunny.", "tool_calls": []},
    )
    run = await Agent(server.model(), [weather]).run("Weather?")
    assert (run.text, sorted(ran)) == ("Sunny.", [[1], [2], [3], [4]])
    assert "proper tool call" in server.results[-1]


async def test_complete_constrains_and_never_searches_for_calls(server):
    text = '{"name": "weather", "arguments": {}}'
    client = server.play(text).model(max_tokens=9)._model
    reply = await client.complete([{"role": "user", "content": "hi"}], schema={}, max_tokens=50)
    assert (reply.text, reply.calls) == (text, [])
    [sent] = server.requests
    assert sent["response_format"]["json_schema"]["schema"] == {}
    assert (sent["max_tokens"], sent["temperature"], "tools" in sent) == (9, 0, False)
