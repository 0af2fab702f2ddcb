import pytest

from steadyhand import Agent, Guard
from steadyhand.assistant.home import Home
from steadyhand.jsondata import map_strings
from steadyhand.toolkits.memory import Memory
from tests.cli.command import as_json, steadyhand
from tests.scripted import call


@pytest.fixture
def memory():
    return Memory(Home().data)


@pytest.fixture
def assistant(server, memory):
    return Agent(server.model(), [memory], guards=[memory.guard], approve=lambda _: True)


async def test_a_fact_reaches_later_conversations_once_until_it_is_forgotten(server, assistant):
    server.play([call("remember_fact", fact="I am vegetarian")], then="Okay.")
    await assistant.run("Remember that")
    server.play(then="Okay.")
    await assistant.run("Lunch?", session="lunch")
    await assistant.run("And dinner?", session="lunch")
    assert server.sent.count("vegetarian") == 1
    await assistant.run("Lunch?", user="other")
    assert "vegetarian" not in server.sent
    server.play([call("list_facts", words="VEG")], [call("forget_fact", id=1)], then="Okay.")
    run = await assistant.run("Forget that")
    assert run.calls[0].result == [{"id": 1, "fact": "I am vegetarian"}]
    await assistant.run("Lunch?")
    assert "vegetarian" not in server.sent


async def test_the_hint_is_bounded_and_masked(server, memory):
    class Hide(Guard):
        def mask(self, value, run):
            return map_strings(value, lambda text: text.replace("Rex", "[pet]"))

    for number in range(30):
        memory.remember(f"Fact {number}: Rex " + "barks " * 30)
    server.play("Hi.")
    await Agent(server.model(), [memory], guards=[memory.guard, Hide()]).run("Hi")
    assert "Fact 29: [pet]" in server.sent and "Rex" not in server.sent
    assert "Fact 0:" not in server.sent and "not shown here: 20" in server.sent


def test_the_commands_and_no_fact_twice(memory):
    assert memory.remember("I like tea") == memory.remember("i like  TEA")
    steadyhand("memory", "forget", 1)
    assert memory.find() == []
    steadyhand("trash", "restore", 1)
    assert as_json("memory", "list") == [{"id": 1, "fact": "I like tea"}]
