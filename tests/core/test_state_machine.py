"""Whatever the model replies and whatever a person decides, the promises hold."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand import Agent, Limits
from tests.office import Office
from tests.scripted import ScriptedServer

calls = st.builds(
    lambda id, name, arguments: {"id": id, "function": {"name": name, "arguments": arguments}},
    st.sampled_from(["", "a", "b", "functions.x:0"]),
    st.sampled_from(["add_todo", "add_todo", "get_todos", "send_note", "nope", ""]),
    st.sampled_from(
        [
            *(json.dumps({"title": title}) for title in ("a", "b", "boom")),
            '{"date": "2027-03-15"}',
            '{"text": "hi"}',
            '{"title": "a',
            "[]",
            "",
        ]
    ),
)
replies = st.fixed_dictionaries(
    {
        "content": st.sampled_from([None, "", " ", "Okay.", "You have 7 todos.", "<tool_call>{"]),
        "tool_calls": st.lists(calls, max_size=4),
        "finish_reason": st.sampled_from(["stop", "stop", "tool_calls", "length"]),
    }
)
decisions = st.lists(st.tuples(st.sampled_from(["approve", "deny"]), st.integers(0, 3)))


@pytest.fixture(scope="module")
def shared_server():
    with ScriptedServer() as server:
        yield server


@settings(max_examples=200)
@given(script=st.lists(replies, min_size=1, max_size=8), decisions=decisions)
def test_any_replies_leave_a_legal_history_and_end(shared_server, script, decisions):
    office = Office()
    agent = Agent(shared_server.model(retries=0), office.tools, limits=Limits(rounds=6))
    shared_server.play(*script, then=script[-1])  # an illegal history raises ModelError
    run, approved = agent.run_sync("Go", session="s"), set()
    for verdict, which in [*decisions, *[("approve", 0)] * 30]:
        if run.pending:
            pending = run.pending[which % len(run.pending)]
            if verdict == "approve":
                approved.add((pending.name, *pending.arguments.values()))
            run = agent.resume_sync(run.id, **{verdict: [pending.id]})

    assert run.status in ("done", "stopped") and run.text.strip()
    assert len(shared_server.requests) <= 7
    writes = Counter(each for each in office.ran if each[0] != "get_todos")
    assert writes.keys() <= approved
    assert all(count == 1 for (_, title), count in writes.items() if title != "boom")
    assert len(run.calls) == len(office.ran)
    assert agent.resume_sync(run.id) == run  # folding the journal gives the live state
    shared_server.play("Hello.")
    assert agent.run_sync("Hi", session="s").text == "Hello."
