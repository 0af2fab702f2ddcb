"""Guided steps on the real model."""

import datetime
from typing import Literal

import pytest

from steadyhand import Agent, tool

pytestmark = pytest.mark.model

PENDING = ["Send the report", "准备周会材料"]


@pytest.fixture
def agent(real_model):
    @tool(effect="read")
    def get_todo_items(
        date: datetime.date, status: Literal["pending", "done"] | None = None
    ) -> list[dict]:
        """List the todos of one day. Use it when the user mentions tasks or plans."""
        todos = dict.fromkeys(PENDING, "pending") | {"Call the dentist": "done"}
        return [
            {"id": n, "title": title, "date": date, "status": state}
            for n, (title, state) in enumerate(todos.items())
            if date == datetime.date.today() and status in (None, state)
        ]

    def add_todo(title: str, date: datetime.date) -> str:
        """Add a todo."""
        return "Added."

    return Agent(real_model, tools=[get_todo_items, add_todo])


async def test_reads_in_both_languages_after_small_talk(agent):
    run = await agent.run("Hello!", session="s")
    assert run.text and not run.calls and not run.pending
    for request in ("帮我看看今天有什么待办", "What do I have to do today?"):
        run = await agent.run(request, session="s")
        assert [call.name for call in run.calls] == ["get_todo_items"]
        assert all(title in run.text for title in PENDING), run.calls


async def test_a_write_is_declined_and_then_approved(agent):
    tomorrow = str(datetime.date.today() + datetime.timedelta(1))
    run = await agent.run("add a todo for tomorrow", session="s")
    assert run.pending[0].arguments["date"] == tomorrow
    run = await agent.resume(run.id, deny=[run.pending[0].id])
    assert (run.status, run.calls) == ("done", []) and run.text.startswith("Not done")

    run = await agent.run("add a todo for tomorrow: buy milk", session="s")
    run = await agent.resume(run.id, approve=[run.pending[0].id])
    [call] = run.calls
    assert (call.arguments["title"].lower(), call.arguments["date"]) == ("buy milk", tomorrow)
    assert run.status == "done" and run.text.startswith("Done")

    run = await agent.run("thanks!", session="s")
    assert not run.calls and not run.pending
