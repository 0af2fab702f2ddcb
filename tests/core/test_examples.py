import runpy
from pathlib import Path

import pytest

from tests.scripted import call

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(server, monkeypatch, capsys):
    def run(name, *replies, then=None):
        monkeypatch.setenv("STEADYHAND_MODEL", "test-model")
        monkeypatch.setenv("STEADYHAND_BASE_URL", server.url)
        server.play(*replies, then=then)
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_sub_agents(example):
    steps = [call("ask_shopping", task="Add milk")], [call("add_item", item="milk")]
    printed = example("sub_agents", *steps, then="I added milk.")
    assert printed == 'Approving add_item(item="milk")\nI added milk.\n'


def test_long_conversation(example):
    answer, counts = example("long_conversation", "The user runs daily.", "4 km.").splitlines()
    assert answer == "4 km." and 2 < int(counts.split()[-1]) < 100


def test_context(example, server):
    assert example("context", [call("get_balance")], "120 euros.") == "120 euros.\n"
    assert server.results == ["120 euros"] and "name is Ann" in server.sent


def test_typed_output(example):
    replies = [call("get_weather", city="Lisbon")], '{"city": "Lisbon", "celsius": 21}'
    assert example("typed_output", *replies) == "Forecast(city='Lisbon', celsius=21)\n"


def test_images(example, server, monkeypatch):
    monkeypatch.setattr("sys.argv", ["images.py"])
    assert example("images", [call("get_swatch")], "Yes.") == "Yes.\n"
    assert server.sent.count("data:image/gif") == 2
