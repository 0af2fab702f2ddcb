import json
import os
from pathlib import Path

import pytest

from tests.cli.command import as_json, on, steadyhand
from tests.scripted import Raw, call

TOOLS = '''
import os
from pathlib import Path
from steadyhand import tool

assert "OPENAI_API_KEY" not in os.environ

@tool(ask=lambda: False)
def order(item: str) -> str:
    """Order an item."""
    Path(__file__).with_name("ordered").touch()
'''


@pytest.fixture
def files(tmp_path):
    tasks = [
        {"ask": "Order tea", "calls": [["order", {"item": "tea"}]]},
        {"ask": "Hello \x1b[2J", "calls": []},
    ]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    (tmp_path / "tools.py").write_text(TOOLS)
    return [tmp_path / "tasks.json", "--tools", tmp_path / "tools.py"]


def eager_or_careful(request):
    last = request["messages"][-1]
    orders = last["role"] == "user" and (request["model"] == "eager" or "tea" in last["content"])
    return [call("order", item="tea")] if orders else "All right."


def test_two_models_side_by_side_touch_nothing(server, files, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    server.play(then=eager_or_careful)
    against = ["--against", f"--model eager --base-url {server.url}"]
    done = steadyhand("eval", *files, *on(server), *against, "--repeats", 2)
    assert "[8/8] B #2" in done.stderr and "\x1b" not in done.stdout + done.stderr
    for text in ('unwanted write: order(item="tea")', "2/2  0/2  #2 Hello", "1/2 (50%)", "9%–91%"):
        assert text in done.stdout
    assert [each["function"]["name"] for each in server.requests[0]["tools"]] == ["order"]
    assert not (tmp_path / "ordered").exists()
    assert not list(Path(os.environ["STEADYHAND_HOME"]).rglob("*.db"))


def test_json_and_a_second_side_that_inherits_the_model(server, files):
    server.play(then=eager_or_careful)
    report = as_json("eval", *files, *on(server), "--against", "--native")
    assert [(s["solved"], s["tokens_per_task"]) for s in report["sides"]] == [(2, 22.5)] * 2
    assert report["differences"] == []


def test_the_built_in_tools_run_on_demo_data(server, tmp_path):
    (tmp_path / "tasks").write_text('{"ask": "My todos today?", "calls": []}')
    server.play("Let me see.")
    assert as_json("eval", tmp_path / "tasks", *on(server))["sides"][0]["solved"] == 1
    assert "todo" in json.dumps(server.requests[0]["tools"])
    assert not list(Path(os.environ["STEADYHAND_HOME"]).glob("*.db"))


def test_mistakes_stop_it_early(server, files):
    server.play("Hi.", Raw({"error": {"message": "no such model"}}, 400))
    start = ["eval", *files, *on(server), "--against"]
    assert "--modle" in steadyhand(*start, "--modle x", status=1).stderr
    assert "no such model" in steadyhand(*start, "--native", status=1).stderr
    assert len(server.requests) == 2
