import json
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import CallResult, ModelMessage, Request, ResultsMessage, UserMessage
from steadyhand.core.tool import Tool
from steadyhand.errors import ModelError
from steadyhand.jsondata import as_text
from steadyhand.models import Model
from steadyhand.models.guided.days import days_in

NOW = datetime(2030, 5, 15, 9)  # a Wednesday
NO_CALL = '{"tool":"reply"}'


def define(name, effect, **properties):
    parameters = {"type": "object", "properties": properties, "additionalProperties": False}
    return Tool(
        name=name,
        description="About books.",
        parameters=parameters,
        effect=effect,
        function=None,
        signature=None,
    )


TOOLS = [
    define(
        "loans", "read", due={"type": "string", "format": "date"}, state={"enum": ["out", "in"]}
    ),
    define("lend", "write", book={"type": "string"}),
]


class Sink(list):
    write, reset = list.append, list.clear


def step(name, arguments, value, outcome="ok", note=""):
    return [
        ModelMessage(Reply(calls=[ToolCall("1", name, arguments)])),
        ResultsMessage([CallResult("1", name, outcome, as_text(value) + note, value)]),
    ]


def choice(name, **arguments):
    return json.dumps({"tool": name, "arguments": arguments})


@pytest.fixture
def ask(server):
    async def ask(*later, text="What is due tomorrow?", tools=TOOLS, language="en", **options):
        sink = Sink()
        request = Request("", [UserMessage(text), *later], tools, language, NOW, **options)
        reply = await Model("m", base_url=server.url, guided=True).reply(request, sink)
        assert "".join(sink) == reply.text
        return reply

    return ask


async def test_a_choice_becomes_a_call(server, ask):
    server.play(choice("loans", due="2030-05-16"))
    reply = await ask(instructions="Be kind.")
    assert reply.calls == [ToolCall("", "loans", {"due": "2030-05-16"})]
    assert "tools" not in server.requests[0]
    for part in ("loans(due?: date", "Be kind.", "tomorrow = 2030-05-16"):
        assert part in server.sent


async def test_the_schema_admits_only_valid_calls_even_of_recursive_types(server, ask):
    tree = define("plant", "write", pattern={"$ref": "#/$defs/Node"})
    node = {"type": "array", "items": {"$ref": "#/$defs/Node"}}
    tree.parameters["$defs"] = {"Node": node}
    server.play(choice("plant"))
    await ask(tools=[*TOOLS, tree])
    schema = Draft202012Validator(server.requests[0]["response_format"]["json_schema"]["schema"])
    for good in (NO_CALL, choice("loans", state="in"), choice("plant", pattern=[[[]]])):
        assert schema.is_valid(json.loads(good))
    for bad in (choice("burn"), choice("loans", state="x"), choice("plant", pattern=[[1]])):
        assert not schema.is_valid(json.loads(bad))


async def test_an_answer_streams_and_usage_is_summed(server, ask):
    server.play(NO_CALL, "Hello there.")
    reply = await ask(text="Hi")
    assert (reply.text, reply.usage.total_tokens) == ("Hello there.", 30)
    assert server.requests[1]["stream"] and "response_format" not in server.requests[1]


async def test_the_prompt_only_grows(server, ask):
    server.play(choice("loans"), NO_CALL)
    await ask()
    await ask(*step("loans", {}, []))
    first, second = (request["messages"] for request in server.requests)
    assert second[: len(first)] == first


async def test_answer_only_offers_no_call(server, ask):
    server.play("It is open.")
    reply = await ask(*step("loans", {}, "open 9 to 5"), answer_only=True)
    assert reply.text == "It is open." and "open 9 to 5" in server.sent


async def test_a_list_is_reported_exactly(server, ask):
    rows = [
        {"id": 1, "book": "Emma", "due": "2030-05-16", "state": "out", "fee": 0},
        {"id": 2, "book": "红楼梦\n上", "due": "2030-05-16", "state": "in", "fee": None},
    ]
    server.play(NO_CALL)
    reply = await ask(*step("loans", {"due": "2030-05-16"}, rows))
    assert reply.text == (
        "I found 2 (due: 2030-05-16):\n\nout (1):\n- Emma (fee: 0)\n\nin (1):\n- 红楼梦 上"
    )


async def test_empty_long_and_wordy_lists(server, ask):
    server.play(NO_CALL, NO_CALL, NO_CALL, "In short, no.")
    assert (await ask(*step("loans", {}, []), language="zh")).text == "没有查到任何记录。"
    assert (await ask(*step("loans", {}, list(range(130))))).text.endswith("99\n\nAnd 30 more.")
    assert (await ask(*step("loans", {}, ["word " * 100]))).text == "In short, no."


@pytest.mark.parametrize(
    ("outcome", "start"),
    [("ok", "Done"), ("failed", "This failed"), ("unknown", "I cannot tell"), ("invalid", "Not")],
)
async def test_a_write_is_reported_as_it_ended_and_not_repeated(server, ask, outcome, start):
    server.play(choice("lend", book="Emma"))
    reply = await ask(*step("lend", {"book": "Emma"}, "x", outcome))
    assert reply.text.startswith(start) and "Emma" in reply.text and not reply.calls


async def test_a_declined_write_ends_the_turn_but_not_the_next(server, ask):
    declined = step("lend", {"book": "Emma"}, None, "denied")
    reply = await ask(*declined)
    assert reply.text.startswith("Not done") and not server.requests
    server.play(choice("lend", book="Emma"))
    assert (await ask(*declined, ModelMessage(reply), UserMessage("Do lend Emma"))).calls


async def test_arguments_that_a_person_may_have_edited_are_not_reported(server, ask):
    server.play(NO_CALL)
    reply = await ask(*step("lend", {"book": "Emma"}, "Lent Ulysses", note="\nEdited."))
    assert reply.text == "Done: lend. Lent Ulysses"


async def test_a_cut_choice_never_runs(server, ask):
    server.play({"content": '{"tool":"lend","arguments":{"book":"Em', "finish_reason": "length"})
    [call] = (await ask()).calls
    assert call.name == "lend" and call.fault


async def test_a_server_that_ignores_the_schema_is_an_error(server, ask):
    server.play("Nothing is due.")
    with pytest.raises(ModelError, match="response_format"):
        await ask()


@pytest.mark.parametrize(
    ("text", "day"),
    {
        "Tomorrow": 16, "the day after tomorrow": 17, "大后天": 18, "查today的": 15, "friday": 17,
        "Monday": 20, "next Friday": 24, "Friday next week": 24, "last Monday": 13, "周日": 19,
        "下个星期一": 20, "上周五": 10, "这周一": 13,
    }.items(),
)  # fmt: skip
def test_date_words(text, day):
    assert list(days_in(text, NOW.date()).values()) == [date(2030, 5, day)]


@given(
    st.text("上下这个周星期五天今明后 todayFRIdY", max_size=30),
    st.dates(date(1900, 1, 1), date(2200, 1, 1)),
)
def test_date_words_come_from_the_text_and_stay_near(text, today):
    for word, day in days_in(text, today).items():
        assert word in text and abs((day - today).days) <= 21


async def test_earlier_turns_are_consulted_only_for_what_the_request_lacks(server, ask):
    earlier = [*step("loans", {}, ["Emma"]), ModelMessage(Reply("Emma"))]
    server.play(choice("lend", book="Ulysses"))
    await ask(*earlier, UserMessage("Lend ulysses"))
    assert "Emma" not in server.sent
    server.play(choice("lend", book="a guess"), choice("lend", book="Emma"))
    reply = await ask(*earlier, UserMessage("Lend that one"))
    assert "Emma" in server.sent and reply.calls[0].arguments == {"book": "Emma"}


async def test_a_second_write_needs_values_from_the_request(server, ask):
    lent = step("lend", {"book": "Emma"}, "ok")
    server.play(choice("lend", book="Ulysses"), choice("lend", book="Ulysses"))
    assert (await ask(*lent, text="Lend Emma and Ulysses")).calls
    assert not (await ask(*lent, text="Lend Emma")).calls


@pytest.mark.parametrize(("kind", "calls"), [("question", 0), ("order", 1)])
async def test_a_write_after_a_read_must_have_been_asked_for(server, ask, kind, calls):
    server.play(choice("lend", book="Emma"), json.dumps({"kind": kind}))
    reply = await ask(*step("loans", {}, ["Emma"]))
    assert len(reply.calls) == calls and "Emma" not in server.sent
