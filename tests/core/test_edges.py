"""Corners where a promise is easily broken."""

import sys

import pytest

from steadyhand import Agent, Guard, Hint, Log, OutcomeUnknown, UsageError, tool
from steadyhand.guards import Policy
from steadyhand.journal import memory
from tests.scripted import call


async def test_policy_and_approver_see_an_argument_that_equals_its_default(server, agent):
    def delete(path: str, permanent: bool = True):
        raise AssertionError

    server.play([call("delete", path="x", permanent=True)], [call("delete", path="x")], "Sorry.")
    assert (await agent(delete).run("Go")).pending[0].arguments == {"path": "x", "permanent": True}
    careful = Policy(lambda call, _: not call.arguments["permanent"])
    assert (await agent(delete, guards=[careful]).run("Go")).status == "done"


async def test_a_waiting_write_keeps_its_real_values_when_old_turns_go(server, agent, monkeypatch):
    monkeypatch.setattr(memory, "MAX_RUNS", 1)
    sent = []
    find = tool(lambda: "ann@example.com", name="find", effect="read")

    def mail(to: str):
        sent.append(to)

    assistant = agent(find, mail, store=None)
    server.play(
        [call("find")], "Okay.", lambda _: [call("mail", to=server.results[0])], then="Okay."
    )
    await assistant.run("Find", session="s")
    run = await assistant.run("Mail", session="s")
    await assistant.run("Other")
    await assistant.resume(run.id, approve=[run.pending[0].id])
    assert sent == ["ann@example.com"]


async def test_decisions_of_the_wrong_type_change_nothing(server, agent, office):
    assistant = agent()
    server.play([call("add_todo", title="a")])
    run = await assistant.run("Go")
    id = run.pending[0].id
    for wrong in (
        {"approve": {id: False}},
        {"approve": True},
        {"approve": [id], "always": "no"},
        {"approve": [id], "by": {"name": "ann"}},
        {"edit": [id]},
        {"deny": {id: True}},
    ):
        with pytest.raises(UsageError):
            await assistant.resume(run.id, **wrong)
    assert office.ran == []


async def test_a_write_that_raised_is_a_repeat_even_if_its_tool_is_allowed(server, agent, office):
    assistant = agent()
    server.play([call("add_todo", title="boom")], [call("add_todo", title="boom")])
    run = await assistant.run("Go")
    run = await assistant.resume(run.id, approve=[run.pending[0].id], always=True)
    assert (run.pending[0].reason, len(office.ran)) == ("repeat", 1)


async def test_off_on_off_is_not_passed_off_as_done(server, agent):
    server.play(*([call("add_todo", title=title)] for title in "aba"), "Okay.")
    run = await agent(approve=lambda _: True).run("Go")
    assert len(run.calls) == 2 and "not done again" in server.results[2]


async def test_an_old_question_does_not_repeat_what_a_later_turn_did(server, agent, office):
    assistant = agent()
    same = {**call("add_todo", title="a"), "id": "call_a"}
    look = {**call("get_todos", date="2027-03-15"), "id": "call_b"}
    server.play([same], [same], [look], "Okay.", [look], then="Okay.")
    runs = [await assistant.run(text, session="s") for text in ("Add a", "yes")]
    for run in reversed(runs):
        await assistant.resume(run.id, approve=[run.pending[0].id])
    assert [name for name, _ in office.ran].count("add_todo") == 1
    assert (await assistant.run("Hi", session="s")).text == "Okay."  # both turns used call_b


async def test_an_interrupted_attempt_is_logged_and_a_cancellation_holds(server, office, tmp_path):
    def pay():
        raise OutcomeUnknown("Check queue Q77.")

    store = tmp_path / "runs.db"
    assistant = Agent(server.model(), [pay], store=store, approve=lambda _: True)
    server.play([call("pay")])
    run = await assistant.run("Go")
    assert "Q77" in run.text and [each.outcome for each in Log(store).calls()] == ["interrupted"]
    await assistant.cancel(run.id)
    run = await assistant.resume(run.id, happened=[run.pending[0].id])
    assert (run.reason, len(server.requests)) == ("cancelled", 1)


def test_an_exit_in_a_callback_reaches_the_caller(server, agent):
    server.play([call("add_todo", title="a")], "Hello.")
    with pytest.raises(SystemExit):
        agent(approve=lambda _: sys.exit(3)).run_sync("Go")
    assert agent().run_sync("Hi").text == "Hello."


async def test_a_guards_hint_is_masked(server, agent):
    class Telling(Guard):
        async def before_round(self, run):
            return Hint("Their phone is 13812345678.")

    server.play("Okay.")
    await agent(guards=[Telling()]).run("Go")
    assert "Their phone" in server.sent and "13812345678" not in server.sent
