"""Test an agent without a model, then keep its run as a regression test."""

import datetime
import tempfile
from pathlib import Path

from steadyhand import Agent, tool
from steadyhand.testing import ScriptedModel, call, replay

todos = []


@tool(effect="write")
def add_todo(title: str, date: datetime.date) -> str:
    """Add a todo. Use it when the user wants to remember a task.

    Args:
        title: What is to be done.
        date: The day it is due.
    """
    todos.append((title, date))
    return "Added."


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    store = Path(folder) / "runs.db"

    with ScriptedModel(call(add_todo, title="Renew passport", date="tomorrow"), "Added.") as model:
        agent = Agent(model, [add_todo], store=store, approve=lambda _: True)
        run = agent.run_sync("Remind me to renew my passport tomorrow")
    print("The model was told:", model.results)

    replay(store, run.id, agent)
    print("Todos after the replay:", len(todos))

    try:
        replay(store, run.id, [tool(add_todo, name="create_todo")])
    except AssertionError as difference:
        print(difference)
