import pytest

from steadyhand import Correction, DefinitionError, Guard, tool
from steadyhand.guards import Policy
from tests.scripted import call


@tool(effect="read")
def find_free_rooms(time: str, minutes: int = 60):
    return ["Orchid"]


@tool(requires=find_free_rooms)
def book_room(room: str, time: str, minutes: int = 60):
    return "Booked."


@pytest.mark.parametrize(
    "earlier",
    [
        [],
        [[call("find_free_rooms", time="10:00")]],
        [[call("find_free_rooms", time="15:00", minutes=5)]],
    ],
)
async def test_a_required_check_must_match_and_have_been_seen(server, agent, earlier):
    def book():
        return call("book_room", room="Orchid", time="15:00")

    server.play(*earlier, [call("find_free_rooms", time="15:00"), book()], [book()], "Okay.")
    run = await agent(find_free_rooms, book_room, approve=lambda _: True).run("Go")
    assert 'First call find_free_rooms(time="15:00", minutes=60)' in server.results[-2]
    assert [each.name for each in run.calls].count("book_room") == 1


def test_a_required_tool_must_be_there(agent):
    with pytest.raises(DefinitionError, match="find_free_rooms"):
        agent(book_room)


@pytest.mark.parametrize("allow", [lambda *_: False, lambda *_: None, lambda *_: 1 / 0])
async def test_a_policy_refuses_before_anyone_is_asked(server, agent, office, allow):
    server.play([call("get_todos", date="2027-03-15"), call("add_todo", title="a")], "Sorry.")
    run = await agent(guards=[Policy(allow)]).run("Go")
    assert (run.status, office.ran) == ("done", [])
    assert all("no permission" in result for result in server.results)


async def test_a_policy_is_asked_again_when_the_write_starts(server, agent, office):
    staff = {"ann"}
    assistant = agent(guards=[Policy(lambda _, context: context.user in staff or "Staff only.")])
    server.play([call("add_todo", title="a")], "Sorry.")
    run = await assistant.run("Go", user="ann")
    staff.clear()
    await assistant.resume(run.id, approve=[run.pending[0].id])
    assert office.ran == [] and "Staff only." in server.results[0]


async def test_a_users_guard_has_the_shape_of_ours(server, agent):
    class Polite(Guard):
        async def run_call(self, call, run, proceed):
            result = await proceed(call)
            result.notes.append("Say please.")
            return result

        async def check_answer(self, text, run):
            return None if "please" in text else Correction("Where is the please?", "No comment.")

    server.play([call("get_todos", date="2027-03-15")], "Go away.", "Go.")
    run = await agent(guards=[Polite()]).run("Go")
    assert (run.text, run.reason) == ("No comment.", "Polite")
    assert "Say please." in server.sent and "Where is the please?" in server.sent
