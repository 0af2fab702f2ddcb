"""The command, the demo data and the real embedded model, together."""

import datetime

import pytest

from tests.cli.command import as_json

pytestmark = pytest.mark.model


@pytest.mark.parametrize("question", ["What do I have to do today?", "帮我看看今天有什么待办"])
def test_a_real_model_answers_from_real_tools(real_model, question):
    run = as_json("ask", "--demo", question, "--model", real_model)
    assert run["status"] == "done"
    assert run["calls"][0]["arguments"]["date"] == datetime.date.today().isoformat()
    assert all(word in run["text"].lower() for word in ("passport", "report", "dentist"))
    assert "budget" not in run["text"].lower()


def test_a_real_model_asks_before_it_adds(real_model, terminal):
    chat = terminal("chat", "--model", real_model)
    for turn, (what, answer) in enumerate([("buy milk", "y"), ("water the plants", "n")], 1):
        chat.wait_for_prompt(turn, seconds=300)
        chat.type(f"add a todo for tomorrow: {what}")
        chat.wait_for("[y/n]", turn, seconds=300)
        chat.type(answer)
    chat.wait_for_prompt(3, seconds=300)
    (todo,) = as_json("todos", "list")
    assert "milk" in todo["title"].lower()
    assert todo["date"] == (datetime.date.today() + datetime.timedelta(1)).isoformat()
