import asyncio
import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types

from steadyhand import tool
from steadyhand.mcp.relay import Recalled, relay, relay_agent
from tests.cli.command import COMMAND, as_json, steadyhand

TOOLS = ["--tools", str(Path(__file__).with_name("served_tools.py"))]


def connect(*arguments, **options):
    args = [*COMMAND[1:], "mcp", *arguments]
    return Client(StdioServerParameters(command=COMMAND[0], args=args, env=os.environ), **options)


async def text(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


def sent():
    path = Path(os.environ["STEADYHAND_HOME"]) / "sent.txt"
    return path.read_text().split() if path.exists() else []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_write_needs_its_read_and_the_clients_confirmation(mode):
    questions, actions = [], ["decline", "cancel", "accept"]

    async def confirm(context, params):
        questions.append(params.message)
        return types.ElicitResult(action=actions.pop(0))

    async with connect(*TOOLS, mode=mode, elicitation_callback=confirm) as client:
        listed = {t.name: t.annotations.read_only_hint for t in (await client.list_tools()).tools}
        assert listed["find_contact"] and not listed["invite"]
        assert "name" in await text(client, "find_contact", fails=True)
        assert "find_contact" in await text(client, "invite", fails=True, name="ann", email="x")
        email = json.loads(await text(client, "find_contact", name="ann"))["email"]
        assert email.startswith("[EMAIL_") and questions == []
        assert "denied" in await text(client, "invite", fails=True, name="ann", email=email)
        assert "approve" in await text(client, "invite", fails=True, name="ann", email=email)
        assert sent() == []
        assert await text(client, "invite", name="ann", email=email) == f"Sent to {email}."
    assert 'Invite ann · invite(name="ann", email="ann@example.com")' in questions[0]
    assert sent() == ["ann@example.com"]


async def test_without_confirmation_a_write_waits_and_needs_no_model():
    async with connect(*TOOLS) as client:
        email = json.loads(await text(client, "find_contact", name="bo"))["email"]
        invite = partial(text, client, "invite", fails=True, name="bo", email=email)
        first, second = await asyncio.gather(invite(), invite())
        assert first == second == await invite()
        [waiting] = as_json("pending")
        assert waiting["id"] in first and "bo@" not in first and sent() == []
        assert "Sent to bo@example.com" in steadyhand("approve", waiting["id"]).stdout
        assert f"Sent to {email}" in await text(client, "invite", name="bo", email=email)
        handle = re.search("r[0-9a-f]{6}", await text(client, "list_numbers"))[0]
        assert "4999" in await text(client, "read_stored_result", handle=handle, offset=4990)
        assert (await client.call_tool("draw_map", {})).content[1].data == "R0lGODlh"
    assert sent() == ["bo@example.com"]


async def test_an_old_connection_still_knows_its_first_calls(tmp_path):
    invited = []

    @tool(effect="read")
    def find(team: int):
        return [f"p{n}@team{team}.example.com" for n in range(40)]

    @tool(effect="read")
    def count():
        return list(range(5000))

    @tool(requires=find)
    def invite(team: int, email: str):
        invited.append(email)

    def agent():
        return relay_agent([find, count, invite], tmp_path / "runs.db")

    start, recalled = partial(agent().run, "Call", session="s"), Recalled()

    async def send(name, **arguments):
        return await relay(start, recalled, (name, arguments))

    handle = re.search("r[0-9a-f]{6}", (await send("count"))[1].shown)[0]
    found = [(await send("find", team=n))[1].result for n in range(60)]
    assert len(await agent()._setup.journal.turns("s", None)) < 20
    assert "4999" in (await send("read_stored_result", handle=handle, offset=4990))[1].shown
    assert (await send("invite", team=99, email=found[0][0]))[1].outcome == "refused"
    run, _ = await send("invite", team=0, email=found[0][0])
    await agent().resume(run.id, approve=[run.pending[0].id])
    assert invited == ["p0@team0.example.com"]


async def test_built_in_toolkits():
    async with connect("--demo", "--toolkit", "todos", "--toolkit", "calculator") as client:
        names = {each.name for each in (await client.list_tools()).tools}
        assert {"add_todo", "calculate"} <= names and "get_weather" not in names
        assert "42" in await text(client, "calculate", expression="6*7")


def test_the_examples():
    example = Path(__file__).parents[2] / "examples" / "mcp_client.py"
    done = subprocess.run([sys.executable, example], capture_output=True, encoding="utf-8")
    assert "('order_stock', 'write')" in done.stdout and done.stdout.endswith("12\n"), done


def test_the_sdk_is_not_imported_at_start_up():
    program = "import sys, steadyhand.mcp, steadyhand.cli.mcp; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
