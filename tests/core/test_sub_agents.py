import asyncio
import contextlib
import datetime
import itertools
import json
import sys
import time

import pytest

from steadyhand import (
    Agent,
    DefinitionError,
    Limits,
    Log,
    ModelError,
    OutcomeUnknown,
    Toolkit,
    UsageError,
    tool,
)
from steadyhand.guards import Policy
from tests.journal.processes import Process, paid
from tests.scripted import call

PHONE = "13812345678"


def ask(task="Do it"):
    return call("ask_clerk", task=task)


@pytest.fixture
def nested(server, office, agent):
    """An agent whose tools are two agents further down."""

    def make(*tools, beside=(), **options):
        inner = Agent(server.model(), tools or office.tools).as_tool("ask_clerk", "Does things.")
        middle = Agent(server.model(), [inner]).as_tool("ask_clerk", "Does things.")
        return agent(middle, *beside, **options)

    return make


def test_a_deep_write_waits_at_the_root_and_is_reported_unflagged(server, office, nested):
    server.play([ask()], [ask()], [call("add_todo", title="a")], then="I added the todo.")
    root = nested()
    run = root.run_sync("Add a todo")
    [waiting] = run.pending
    assert (run.status, waiting.name, waiting.run_id) == ("waiting", "add_todo", run.id)
    assert waiting.id.partition("-")[0] == run.id and run.usage.requests == 3
    with pytest.raises(UsageError, match=waiting.id):
        root.resume_sync(run.id, approve=[waiting.id + "0"])
    done = root.resume_sync(run.id, edit={waiting.id: {"title": "b"}})
    assert (done.text, done.reason, done.usage.requests) == ("I added the todo.", None, 6)
    assert [each.name for each in done.calls] == ["add_todo", "ask_clerk", "ask_clerk"]
    assert root.resume_sync(run.id, approve=[waiting.id]) == done
    assert office.ran == [("add_todo", "b")]


def test_a_denial_inside_holds_back_later_writes_and_false_claims(server, office, nested):
    server.play(
        [ask(), call("send_note", text="added")],
        [ask()],
        [call("add_todo", title="a")],
        "It was denied.",
        "It was denied.",
        "I added the todo.",
        "It was denied, so nothing changed.",
    )
    root = nested(beside=[office.send_note])
    run = root.run_sync("Add a todo")
    inner, outer = run.pending
    assert root.resume_sync(run.id, approve=iter([outer.id])).pending == [inner]
    run = root.resume_sync(run.id, deny=iter([inner.id]))
    assert office.ran == [] and run.text == "It was denied, so nothing changed."


async def test_expiry_and_cancellation(server, office, nested):
    script = [ask()], [ask()], [call("add_todo", title="a")]
    server.play(*script, then="It was not done.")
    root = nested(limits=Limits(approval_seconds=0.2))
    run = await root.run("Go")
    time.sleep(0.25)
    assert (await root.get(run.id)).pending == []
    assert (await root.resume(run.id, approve=[run.pending[0].id])).status == "done"
    server.play(*script)
    run = await root.cancel((await root.run("Go")).id)
    assert (run.status, run.reason, run.pending, office.ran) == ("stopped", "cancelled", [], [])


async def test_an_unknown_outcome_waits_for_a_person(server, nested):
    def pay():
        raise OutcomeUnknown("no reply")

    server.play([ask()], [ask()], [call("pay")], then="Okay.")
    root = nested(pay, approve=lambda _: True)
    run = await root.run("Go")
    assert [each.reason for each in run.pending] == ["outcome_unknown"]
    run = await root.cancel(run.id)
    assert run.status == "waiting"
    assert (await root.resume(run.id, happened=[run.pending[0].id])).reason == "cancelled"


def test_placeholders_cross_both_ways_and_real_values_reach_no_model(server, nested):
    sent = []

    def send_text(to: str):
        sent.append(to)
        return f"Queued for {to}"

    def label(request):
        return "[PHONE_" + json.dumps(request["messages"]).split("[PHONE_")[-1][:7]

    find = tool(lambda: {"phone": PHONE}, name="find_contact", effect="read")
    server.play(
        [ask()],
        [ask()],
        [call("find_contact")],
        label,
        label,
        label,
        lambda r: [ask(label(r))],
        lambda r: [ask(label(r))],
        lambda r: [call("send_text", to=label(r))],
        then=label,
    )
    root = nested(find, send_text)
    assert root.run_sync("Who?", session="s").text == PHONE
    run = root.run_sync("Text her", session="s")
    assert run.pending[0].arguments == {"to": PHONE}
    assert root.resume_sync(run.id, approve=[run.pending[0].id]).text == PHONE
    assert sent == [PHONE] and PHONE not in json.dumps(server.requests)


def test_always_and_repeats_carry_from_one_sub_agent_run_to_the_next(server, office, nested):
    def adding(title):
        server.play([ask()], [ask()], [call("add_todo", title=title)], then="Okay.")
        return root.run_sync("Go", session="s")

    root = nested()
    run = adding("a")
    root.resume_sync(run.id, approve=[run.pending[0].id], always=True)
    assert adding("b").status == "done"
    assert [each.reason for each in adding("a").pending] == ["repeat"]
    assert len(office.ran) == 2


def test_the_roots_policy_and_limits_bind_sub_agents(server, office, nested):
    server.play([ask()], [ask()], [call("add_todo", title="a")], then="Not allowed.")
    run = nested(guards=[Policy(lambda call, _: call.name != "add_todo")]).run_sync("Go")
    assert (run.status, office.ran) == ("done", [])
    reads = [call("get_todos", date=f"2027-03-0{day}") for day in range(1, 6)]
    server.play([ask()], [ask()], reads, then="That is all.")
    run = nested(limits=Limits(calls=4)).run_sync("Go")
    assert (run.status, run.reason, len(office.ran)) == ("stopped", "calls", 2)


async def test_readers_run_side_by_side_and_stream_only_calls(server, agent):
    together = asyncio.Barrier(3)

    @tool(effect="read", timeout=5)
    async def look(n: int):
        await together.wait()
        return {"phone": f"1381234567{n}"}

    def reply(request):
        last = request["messages"][-1]
        return "Seen." if last["role"] == "tool" else [call("look", n=int(last["content"][0]))]

    server.play([ask(str(n)) for n in range(3)], then=reply)
    root = agent(Agent(server.model(), [look]).as_tool("ask_clerk", "Looks."))
    events = [event async for event in root.stream("Go")]
    assert "".join(each.text for each in events if each.type == "text") == "Seen."
    assert [each.call.outcome for each in events if each.type == "result"] == ["ok"] * 6
    assert await root.get(events[-1].run.id) == events[-1].run


def test_a_model_failure_inside_resumes_the_same_child(server, office, nested):
    server.play([ask()], [ask()], [call("add_todo", title="a")])
    root = nested(approve=lambda _: True)
    with pytest.raises(ModelError) as failure:
        root.run_sync("Go")
    server.play(then="Okay.")
    assert root.resume_sync(failure.value.run_id).status == "done"
    assert len(office.ran) == 1 and len(server.requests) == 3


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_the_log_treats_a_family_as_one_run(server, nested, store):
    server.play([ask()], [ask()], [call("add_todo", title="a")], then="Okay.")
    root, log = nested(), Log(store)
    run = root.run_sync("Go", session="s")
    later = datetime.datetime.now() + datetime.timedelta(days=1)
    assert list(log.open_runs()) == [run] and log.prune(later) == 0
    root.resume_sync(run.id, approve=[run.pending[0].id])
    assert [each.name for each in log.calls(run=run.id)] == ["add_todo", "ask_clerk", "ask_clerk"]
    assert "add_todo started" in [entry.text for entry in log.timeline(run.id)]
    assert log.conversations(5)[0].turns == 1
    assert log.prune(later) == 1 and list(log.calls()) == []


def test_depth_is_bounded_and_a_router_needs_toolkits(server, office):
    agent = Agent(server.model(), office.tools)
    with pytest.raises(UsageError, match="no toolkits"):
        agent.as_router()
    with pytest.raises(DefinitionError, match="more than 5 deep"):
        for _ in range(6):
            agent = Agent(server.model(), [agent.as_tool("ask_clerk", "Does things.")])


def test_a_specialist_gets_the_reads_that_it_requires(server, office):
    class MeetingRooms(Toolkit):
        @tool(requires="get_todos")
        def book(self):
            """Book a room. It is paid for."""

    server.play([call("ask_meeting_rooms", task="Book")], then="Which?")
    Agent(server.model(), [MeetingRooms(), office.get_todos]).as_router().run_sync("Go")
    shown = [[each["function"]["name"] for each in r["tools"]] for r in server.requests[:2]]
    assert shown == [["ask_meeting_rooms", "get_todos"], ["book", "get_todos"]]


def pay_below(request):
    messages = request["messages"]
    if len(messages) > 2:
        return "Okay."
    payee = messages[1]["content"].split()[0]
    return [ask(payee)] if len(request["tools"]) == 1 else [call("pay", to=payee)]


needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")


@needs_signals
def test_processes_approving_a_deep_write_at_once_run_it_once(tmp_path, server, monkeypatch):
    monkeypatch.setenv("LEDGER_DEPTH", "2")
    server.play(then=pay_below)
    with contextlib.ExitStack() as stack:
        first, *others = (stack.enter_context(Process(tmp_path, server)) for _ in range(3))
        for number in range(5):
            waiting = first.do(prompt=f"payee{number}")
            for process in others:
                process.send(**waiting)
            assert [process.receive()["status"] for process in others] == ["done", "done"]
    assert paid(tmp_path) == [f"payee{number}" for number in range(5)]


def test_a_stop_at_any_commit_never_repeats_a_deep_write(tmp_path, server, monkeypatch):
    from steadyhand import StoreError
    from steadyhand.journal.sql import SqlJournal

    append, ledger = SqlJournal.append, []

    async def failing(*arguments):
        if next(commits) == fail_at:
            raise StoreError("store.conflict", id="test")
        await append(*arguments)

    def pay(to: str):
        ledger.append(to)

    monkeypatch.setattr(SqlJournal, "append", failing)
    server.play(then=pay_below)
    root = Agent(server.model(), [pay, tool(lambda: 1, name="get_balance", effect="read")])
    for _ in range(2):
        clerk = root.as_tool("ask_clerk", "Pays.")
        root = Agent(server.model(), [clerk], store=tmp_path / "r.db", approve=lambda _: True)
    for fail_at in itertools.count(1):
        commits = itertools.count()
        try:
            root.run_sync(f"p{fail_at}")
            break
        except StoreError as error:
            run = root.resume_sync(error.run_id)
        if run.pending:
            run = root.resume_sync(run.id, happened=[run.pending[0].id])
        assert run.status == "done"
    assert ledger == [f"p{n}" for n in range(1, fail_at + 1)] and fail_at > 8
