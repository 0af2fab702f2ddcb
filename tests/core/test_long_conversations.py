import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, Limits, ModelError, Reply, UsageError, tool
from steadyhand.core.tokens import tokens_in, within
from tests.scripted import Raw, call, history_fault

SMALL = Limits(window=3000, rounds=60)
TOO_LONG = Raw({"error": {"message": "Too long", "code": "context_length_exceeded"}}, 400)
PHONE = "13812345678"


def size(request):
    return tokens_in(json.dumps([request["messages"], request.get("tools")], ensure_ascii=False))


def is_summary(request):
    return request["messages"][0]["content"].startswith("Summarise")


def chat(request):
    return "GIST" if is_summary(request) else "Noted."


def talk(agent, turns):
    return [agent.run_sync(f"Turn {n}. {'Some words. ' * 60}", session="s") for n in range(turns)]


async def test_turns_stay_in_the_window_and_load_from_the_last_checkpoint(server, agent):
    server.play(then=chat)
    talker = agent(limits=SMALL)
    runs = talk(talker, 30)
    assert max(map(size, server.requests)) < 3000 and server.sent.count("GIST") == 1
    summaries = list(filter(is_summary, server.requests))
    assert "Turn 0." in json.dumps(summaries[0]) and "GIST" in json.dumps(summaries[1])
    assert sum(run.usage.requests for run in runs) == len(server.requests) < 40
    assert len(await talker._setup.journal.turns("s", None)) < 8
    assert "GIST" in (await talker.messages(runs[-1].id))[1]["content"]


def test_one_long_run_shrinks_results_first_and_resumes_on_the_same_history(server, agent, office):
    steps = iter(range(40))

    def reply(request):
        if is_summary(request):
            return "GIST"
        step = next(steps, None)
        return [call("add_todo", title="a") if step is None else call("read", page=step)]

    def read(page: int):
        return f"page {page} " + "第几页的内容。" * 40

    server.play(then=reply)
    reader = agent(
        tool(read, effect="read"), office.add_todo, limits=Limits(window=8000, rounds=60)
    )
    run = reader.run_sync("Read it all")
    sent = [json.dumps(request) for request in server.requests]
    first = [next(n for n, s in enumerate(sent) if w in s) for w in ("was cut", "Summarise")]
    assert first[0] < first[1] and max(map(size, server.requests)) < 8000
    before = server.requests[-1]["messages"]
    assert before[1]["content"].startswith("Read it all")
    server.play(then="Okay.")
    run = reader.resume_sync(run.id, approve=[run.pending[0].id])
    assert len(run.calls) == 41 and server.requests[-1]["messages"][: len(before)] == before


def test_placeholders_allowances_and_repeats_survive(server, agent, office):
    find = tool(lambda: {"phone": PHONE}, name="find", effect="read")
    talker = agent(find, office.send_note, limits=SMALL)
    server.play([call("find")], [call("send_note", text="hi")], then=chat)
    run = talker.run_sync("Go", session="s")
    label = json.loads(server.results[0])["phone"]
    talker.resume_sync(run.id, approve=[run.pending[0].id], always=True)
    talk(talker, 20)
    assert label not in server.sent
    server.play(then=lambda r: chat(r) if is_summary(r) else steps.pop(0))
    steps = [[call("send_note", text=label)], [call("send_note", text="hi")]]
    assert talker.run_sync("Again", session="s").pending[0].reason == "repeat"
    assert office.ran == [("send_note", "hi"), ("send_note", PHONE)]


def test_a_failed_summary_becomes_a_digest(server, agent):
    server.play(then=lambda request: None if is_summary(request) else "Noted.")
    talk(agent(limits=SMALL), 20)
    assert "User: Turn 0." in server.sent and max(map(size, server.requests)) < 3000


def test_a_refusal_for_length_teaches_the_window(server, agent):
    server.play(then=lambda request: TOO_LONG if size(request) > 4000 else chat(request))
    talk(agent(), 30)
    assert sum(size(request) > 4000 for request in server.requests) == 1


def test_a_refusal_with_nothing_to_drop_raises_at_once(server, agent):
    server.play(then=TOO_LONG)
    with pytest.raises(ModelError, match="too long"):
        agent().run_sync("Hi")
    assert len(server.requests) == 1


def test_a_result_larger_than_the_window_is_cut(server, agent):
    server.play([call("read")], "Okay.")
    agent(tool(lambda: "很长的内容。" * 1000, name="read", effect="read"), limits=SMALL).run_sync(
        "Go"
    )
    assert "was cut" in server.results[0] and size(server.requests[-1]) < 3000


async def test_history_is_masked_and_comes_back_as_it_went_in(server, agent):
    made = call("find", name="Li")
    history = [
        {"role": "user", "content": "Li's number?"},
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "content": f'{{"phone":"{PHONE}"}}', "tool_call_id": made["id"]},
        {"role": "assistant", "content": f"It is {PHONE}."},
    ]
    server.play(then="Okay.")
    talker = agent()
    await talker.run("Thanks", history=[{"role": "system", "content": "x"}, *history], session="s")
    run = await talker.run("Bye", session="s")
    assert PHONE not in json.dumps(server.requests) and "[PHONE_" in server.results[0]
    made["function"]["arguments"] = '{"name":"Li"}'
    exported = await talker.messages(run.id)
    assert exported[:4] == history and len(exported) == 8
    with pytest.raises(UsageError, match="already has turns"):
        await talker.run("Hi", history=history, session="s")


@pytest.mark.parametrize(
    "message", ["Hi", {"role": "robot"}, {"role": "user", "content": [{"type": "file"}]}, {}]
)
def test_an_unreadable_message_is_named(server, message):
    with pytest.raises(UsageError, match=r"history\[0\]"):
        Agent(server.model()).run_sync("Hi", history=[message])


ids, texts = st.sampled_from(["", "a", "b"]), st.sampled_from([None, "", "x", "{", '{"a":1}', "[]"])
calls = st.builds(lambda i, a: {"id": i, "function": {"name": "f", "arguments": a}}, ids, texts)
messages = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["user", "assistant", "tool", "system"]),
        "content": texts,
        "tool_call_id": ids,
        "tool_calls": st.lists(calls, max_size=2),
    }
)


class Agreeable:
    async def reply(self, request, sink):
        return Reply("Okay.")


@given(st.lists(messages, max_size=8))
async def test_any_order_of_messages_is_mended(history):
    agent = Agent(Agreeable())
    exported = await agent.messages((await agent.run("Hi", history=history)).id)
    assert history_fault(exported) is None and exported[0]["role"] == "user"


@given(st.text(), st.integers(5, 50))
def test_text_is_cut_to_its_tokens(text, tokens):
    assert tokens_in(within(text * 9, tokens)) <= tokens


async def test_an_exported_conversation_is_masked_again_on_import(server, agent):
    @tool(effect="read")
    def find():
        return {"phone": PHONE, "address": "Rose Cottage 7, Little Wittering"}

    def quote(request):
        return " and ".join(json.loads(request["messages"][-1]["content"]).values())

    talker = agent(find, limits=SMALL)
    server.play([call("find")], quote)
    run = await talker.run("Where is Ann?", session="s")
    assert "Rose Cottage" in run.text and "Rose Cottage" not in server.sent
    whole = await talker.messages(run.id)
    phone = json.loads(server.results[0])["phone"]
    server.play(then=lambda request: f"GIST {phone}" if is_summary(request) else "Noted.")
    summarised = await talker.messages(talk(talker, 15)[-1].id)
    for history in (whole, summarised):
        assert PHONE in json.dumps(history)
        await agent(find).run("Go on", history=history)
        assert PHONE not in server.sent and "Rose Cottage" not in server.sent


def test_a_sub_agent_on_the_same_model_keeps_to_its_parents_window(server, agent):
    @tool(effect="read")
    def read(page: int):
        return f"Page {page}. {'Some words. ' * 300}"

    reader = Agent(server.model(), [read]).as_tool("ask_reader", "Reads.")
    pages = ([call("read", page=n)] for n in range(5))
    server.play([call("ask_reader", task="Read")], *pages, then="Okay.")
    agent(reader, limits=SMALL).run_sync("Go")
    assert max(map(size, server.requests)) < 3000


def test_a_large_result_is_cut_also_when_it_brings_on_a_summary(server, agent):
    @tool(effect="read")
    def read():
        return "汉字" * 3000

    server.play(then=chat)
    talker = agent(read, limits=SMALL)
    talk(talker, 5)
    server.play([call("read")], then=chat)
    talker.run_sync("Read", session="s")
    assert any(map(is_summary, server.requests)) and max(map(size, server.requests)) < 3000
