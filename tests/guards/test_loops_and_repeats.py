import itertools

import pytest

from steadyhand import tool
from tests.scripted import call


def reading(day):
    return lambda _: [call("get_todos", date=f"2027-03-1{day}")]


@pytest.mark.parametrize(("days", "requests"), [("1", 5), ("12", 6), ("123", 7)])
async def test_a_loop_gets_one_hint_and_then_ends(server, agent, days, requests):
    server.play(*map(reading, days * 12))
    run = await agent().run("Go")
    assert (run.status, run.reason, len(server.requests)) == ("stopped", "loop", requests)
    assert server.sent.count("You are repeating yourself") == 1 and "Renew passport" in run.text


async def test_a_model_that_takes_the_hint_finishes(server, agent):
    server.play(*map(reading, "1112"), "Okay.")
    assert (await agent().run("Go")).status == "done"


async def test_polling_is_no_loop_while_the_result_changes(server, agent):
    progress = itertools.count()

    @tool(effect="read")
    def poll():
        return f"{next(progress) // 2} percent"

    server.play(*([call("poll")] for _ in range(10)), "Okay.")
    assert (await agent(poll).run("Go")).status == "done" and "repeating" not in server.sent


@pytest.mark.parametrize("verdict", [True, False])
async def test_a_repeated_write_is_neither_run_nor_asked_again(server, agent, office, verdict):
    asked = []
    again = [call("add_todo", title="a", priority="1")]
    server.play([call("add_todo", title="a"), call("add_todo", title="a")], again, "Okay.")
    run = await agent(approve=lambda pending: asked.append(pending) or verdict).run("Go")
    assert (run.status, len(asked), len(office.ran)) == ("done", 1, int(verdict))
    assert "already" in server.results[2]


async def test_in_a_later_turn_the_person_is_told_that_it_is_a_repeat(server, agent):
    assistant = agent()
    server.play([call("add_todo", title="a")], "Okay.", [call("add_todo", title="a")])
    run = await assistant.run("Go", session="s")
    await assistant.resume(run.id, approve=[run.pending[0].id], always=True)
    assert (await assistant.run("Thanks", session="s")).pending[0].reason == "repeat"


async def test_a_repeatable_write_may_repeat(server, agent, office):
    server.play([call("add_todo", title="a")], [call("add_todo", title="a")], "Okay.")
    await agent(tool(office.add_todo, repeatable=True), approve=lambda _: True).run("Go")
    assert len(set(office.keys)) == 2
