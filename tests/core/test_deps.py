import json

import pytest

from steadyhand import Agent, Context, UsageError, tool
from tests.scripted import call


def note(context: Context[list[str]], text: str):
    context.deps.append(text)


DEFINITION = {
    "name": "note",
    "parameters": {
        "type": "object",
        "properties": {"text": {"type": "string"}},
        "required": ["text"],
    },
}


@pytest.mark.parametrize("definition", [None, DEFINITION])
def test_deps_reach_tools_and_nothing_else(server, agent, tmp_path, definition):
    default, given = [], ["sesame"]
    noter = agent(tool(note, definition=definition), deps=default)
    for deps in (given, None):
        server.play([call("note", text="a")], "Okay.")
        run = noter.run_sync("Go", deps=given)
        noter.resume_sync(run.id, approve=[run.pending[0].id], deps=deps)
        assert "sesame" not in json.dumps(server.requests)
    assert (given, default) == (["sesame", "a"], ["a"])
    assert list(server.requests[0]["tools"][0]["function"]["parameters"]["properties"]) == ["text"]
    assert not any(
        b"sesame" in path.read_bytes() for path in tmp_path.glob("runs.db*") if path.is_file()
    )


def test_a_sub_agent_gets_them_and_its_instructions_may_be_async(server):
    async def instructions(context):
        return f"Serve {context.user}, who has {len(context.deps)} notes."

    clerk = Agent(server.model(), [note], instructions=instructions).as_tool("ask", "Notes.")
    server.play([call("ask", task="Note")], [call("note", text="a")], then="Okay.")
    notes = []
    Agent(server.model(), [clerk], approve=lambda _: True).run_sync("Go", user="ann", deps=notes)
    assert notes == ["a"] and "Serve ann, who has 0 notes." in json.dumps(server.requests[1])


def test_instructions_must_come_as_text(server):
    with pytest.raises(UsageError, match="must be str, not int"):
        Agent(server.model(), instructions=lambda _: 3).run_sync("Go")
