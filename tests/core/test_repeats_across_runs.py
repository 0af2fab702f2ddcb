"""A write is not done twice unawares, whichever turn or agent asks for it."""

import pytest

from steadyhand import Agent, Limits, tool
from tests.scripted import call


def ask():
    return call("ask_clerk", task="Do it")


def add():
    return call("add_todo", title="a")


def script(inside):
    return [[ask()], [add()]] if inside else [[add()]]


def clerk(server, *tools):
    return Agent(server.model(), tools).as_tool("ask_clerk", "Does things.")


def approve(agent, run):
    return agent.resume_sync(run.id, approve=[run.pending[0].id])


@pytest.mark.parametrize("turns_between", [0, 15])
@pytest.mark.parametrize("first_inside", [False, True])
@pytest.mark.parametrize("second_inside", [False, True])
def test_an_old_approval_does_not_redo_what_a_later_turn_did(
    server, agent, office, first_inside, second_inside, turns_between
):
    root = agent(office.add_todo, clerk(server, office.add_todo), limits=Limits(window=3000))
    server.play(*script(first_inside), *script(second_inside), then="Okay.")
    first, second = (root.run_sync("Go", session="s") for _ in range(2))
    assert second.pending[0].reason == "repeat"
    approve(root, second)
    for _ in range(turns_between):
        root.run_sync("Some words. " * 60, session="s")
    assert approve(root, first).status == "done"
    assert office.ran == [("add_todo", "a")]


def test_the_writes_of_a_sub_agent_that_still_waits_count(server, agent, office):
    root = agent(clerk(server, tool(office.add_todo, ask=lambda: False), office.send_note))
    server.play([ask()], [add()], [call("send_note", text="x")], [ask()], [add()], then="Okay.")
    root.run_sync("Go", session="s")
    again = root.run_sync("Go", session="s")
    assert office.ran == [("add_todo", "a")] and again.pending[0].reason == "repeat"


def test_a_parent_and_its_sub_agent_do_not_both_make_one_write(server, agent, office):
    free = tool(office.add_todo, ask=lambda: False)
    server.play([ask(), add()], [add()], then="Okay.")
    run = agent(free, clerk(server, free)).run_sync("Go")
    assert office.ran == [] and run.pending[0].reason == "repeat"


def test_an_old_turn_that_goes_on_does_not_redo_a_write_that_needs_no_approval(
    server, agent, office
):
    root = agent(tool(office.add_todo, ask=lambda: False), office.send_note)
    server.play([call("send_note", text="x")], [add()], "Okay.", [add()], then="Okay.")
    first, _ = (root.run_sync("Go", session="s") for _ in range(2))
    approve(root, first)
    assert office.ran == [("add_todo", "a"), ("send_note", "x")]


def test_a_waiting_write_is_not_redone_after_an_old_turn_made_it(server, agent, office):
    root = agent()
    server.play([call("send_note", text="x")], [add()], [add()], then="Okay.")
    first, second = (root.run_sync("Go", session="s") for _ in range(2))
    approve(root, approve(root, first))
    approve(root, second)
    assert office.ran == [("send_note", "x"), ("add_todo", "a")]


def test_what_an_old_turn_does_behind_a_checkpoint_is_known(server, agent, office):
    free = tool(office.add_todo, ask=lambda: False)
    root = agent(free, office.send_note, limits=Limits(window=3000))
    server.play([call("send_note", text="x")], then="Okay.")
    first = root.run_sync("Go", session="s")
    for _ in range(15):
        root.run_sync("Some words. " * 60, session="s")
    server.play([add()], then="Okay.")
    approve(root, first)
    server.play(then=lambda request: [add()] if request.get("tools") else "A summary.")
    assert root.run_sync("Go", session="s").pending[0].reason == "repeat"
    assert office.ran == [("send_note", "x"), ("add_todo", "a")]
