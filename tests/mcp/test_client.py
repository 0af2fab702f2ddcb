import asyncio
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, Image, OutcomeUnknown, ToolError, UsageError
from steadyhand.mcp import McpServer, McpTools, load_servers
from steadyhand.mcp.config import may_hold_secret, servers_in
from steadyhand.mcp.toolkit import _names
from tests.cli.command import as_json, on, steadyhand
from tests.scripted import call

SCRIPT = str(Path(__file__).with_name("small_server.py"))
SMALL = shlex.join([sys.executable, SCRIPT])


@pytest.fixture(autouse=True)
def ledger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "ledger.txt"
    return lambda: [*map(json.loads, path.read_text().splitlines())] if path.exists() else []


@pytest.fixture
def small(ledger, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-children")
    with McpTools(SMALL) as tools:
        yield {each.name: each for each in tools}


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_pages_names_effects_and_a_refused_schema():
    skipped = []
    with McpTools(f"{SMALL} fragile", reserved=["give"], on_skip=skipped.append) as tools:
        names = [each.name for each in tools]
        assert names[:5] == ["inspect", "small_server_give", "crash", "note", "old_style_tool"]
        assert asyncio.run([*tools][5]())["name"] == "查询"
        assert [(t.name, t.idempotent) for t in tools if t.effect == "write"] == [("note", False)]
    assert len(names) == 6 and len(skipped) == 1 and "remote_ref" in skipped[0]


@given(st.lists(st.tuples(st.text(max_size=3), st.text("ab_.查", max_size=70)), max_size=8))
def test_names_are_always_legal_and_distinct(listed):
    names = list(_names(listed, {"a"}))
    assert len({*names, "a"}) == len(listed) + 1
    assert all(name.isascii() and 0 < len(name) <= 64 and "." not in name for name in names)


def test_an_old_schema_is_enforced_and_results_are_masked(small, server):
    text = {"content": [{"type": "text", "text": "Mail ann@example.com"}]}
    calls = [call("old_style_tool", size=0), call("old_style_tool", size=1, pair=["a", 1])]
    server.play([*calls, call("give", result=text)], "Here.")
    run = Agent(server.model(), small.values()).run_sync("Go")
    assert [each.name for each in run.calls] == ["old_style_tool", "give"]
    assert server.results[-1].startswith("Mail [EMAIL_")


async def test_results(small):
    def give(*texts, blocks=(), **more):
        content = [*({"type": "text", "text": text} for text in texts), *blocks]
        return small["give"](result={"content": content, **more})

    assert await give("a", "b") == "a\nb"
    assert await give('{"a": 1}', '{"a": 2}') == [{"a": 1}, {"a": 2}]
    assert await give("a", "b", structuredContent={"result": ["a", "b"]}) == ["a", "b"]
    assert await give("Late.", structuredContent={"a": 1}) == {"data": {"a": 1}, "text": "Late."}
    sound = {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}
    assert await give(blocks=[sound]) == "[audio/wav, 3 bytes, not shown]"
    picture = {"type": "image", "data": "R0lGODlh", "mimeType": "image/gif"}
    assert (await give(blocks=[picture])).url == "data:image/gif;base64,R0lGODlh"
    both = await give("A map.", blocks=[picture])
    assert both["text"] == "A map." and isinstance(both["images"][0], Image)
    assert "not shown" in await give(blocks=[{**picture, "data": "AAAA"}])
    with pytest.raises(ToolError, match="No such city"):
        await give("No such city.", isError=True)


def test_an_image_reaches_the_model(small, server):
    picture = {"type": "image", "data": "R0lGODlh", "mimeType": "image/gif"}
    server.play([call("give", result={"content": [picture]})], "Okay.")
    run = Agent(server.model(), [small["give"]]).run_sync("Go")
    assert run.calls[0].images == ["data:image/gif;base64,R0lGODlh"]


def test_one_child_serves_every_loop_without_our_keys_and_is_closed():
    with McpTools(f"GREETING=hi {SMALL}") as tools:
        first, second = (asyncio.run(next(iter(tools))()) for _ in range(2))
    assert first == second and "GREETING" in first["env"] and not alive(first["pid"])


async def test_a_server_that_dies(small, server, ledger):
    assert "OPENAI_API_KEY" not in (await small["inspect"]())["env"]
    server.play([call("crash")], [call("note", text="die")])
    run = await Agent(server.model(), small.values(), approve=lambda _: True).run("Go")
    assert run.calls[0].outcome == "failed" and run.pending[0].reason == "outcome_unknown"
    os.kill(pid := (await small["inspect"]())["pid"], signal.SIGKILL)
    while alive(pid):
        time.sleep(0.05)
    await small["note"](text="after")  # it died while idle, so nothing is in doubt
    assert ledger() == [{"text": "die"}, {"text": "after"}]


@pytest.mark.parametrize(
    ("program", "said"),
    [("import sys; sys.exit('No database.')", "No database"), ("input(); input()", "0.5 seconds")],
)
def test_a_server_that_does_not_start(program, said):
    with pytest.raises(UsageError, match=said):
        McpTools(McpServer("bad", sys.executable, ["-c", program]), start_seconds=0.5)
    with pytest.raises(UsageError, match="no-such-program"):
        McpTools("no-such-program")


async def test_http_with_headers_through_restarts(ledger):
    with ExitStack() as stack:

        def start(port):
            child = subprocess.Popen([sys.executable, SCRIPT, str(port)], stdout=subprocess.PIPE)
            stack.enter_context(child)
            stack.callback(child.kill)
            return int(child.stdout.readline())

        url = f"http://127.0.0.1:{(port := start(0))}/mcp"
        with pytest.raises(UsageError, match="HTTP 401"):
            McpTools(url)
        web = McpServer("web", url=url, headers={"Authorization": "Bearer open-sesame"})
        note = {each.name: each for each in stack.enter_context(McpTools(web))}["note"]
        with pytest.raises(OutcomeUnknown):
            await note(text="die")
        time.sleep(0.1)
        with pytest.raises(ToolError, match="Cannot connect"):
            await note(text="never sent")
        start(port)
        await note(text="after")
    assert ledger() == [{"text": "die"}, {"text": "after"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_the_usual_file(encoding, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "abc")
    entries = {
        "文件": {"command": "run", "args": ["${NONE:-x}", 1], "env": {"T": "${TOKEN}", "N": 2}},
        "web": {"url": "http://127.0.0.1/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}},
        "off": {"command": "${NONE}", "disabled": True},
    }
    path = tmp_path / "my servers.json"
    path.write_text(json.dumps({"mcpServers": entries}, ensure_ascii=False), encoding=encoding)
    files, web = servers_in(str(path))
    assert (files.name, files.args, files.env) == ("文件", ["x", "1"], {"T": "abc", "N": "2"})
    assert web.headers == {"Authorization": "Bearer abc"} and "abc" not in repr(web)


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ({}, "command_or_url"),
        ({"command": "a", "args": "b"}, "bad_field"),
        ({"command": "${NOT_SET_ANYWHERE}"}, "unset_variable"),
        ({"command": "a", "env": {"K": "${OPENAI_API_KEY}"}}, "provider_key"),
        ("a", "no_servers"),
    ],
)
def test_a_bad_file(entry, code):
    Path("m.json").write_text(json.dumps({"mcpServers": {"one": entry}}))
    with pytest.raises(UsageError) as raised:
        load_servers("m.json")
    assert raised.value.code == f"mcp.{code}"


def test_what_may_be_stored():
    secret = ["s --api-key abc", "s --token=abc", "DB_PASS=abc s", "s postgres://a:b@db/x"]
    secret += ["http://h/mcp?k=abc", "http://h/s/a8Kd02mZpQ71xx/mcp", "s -H 'X-Key: abc'"]
    plain = [SMALL, "uvx mcp-server-git --repository .", "s --token ${TOKEN}", "TOKEN=${T} s"]
    plain += ["http://127.0.0.1:8000/mcp", "npx -y @modelcontextprotocol/server-filesystem /tmp"]
    assert [each for each in secret + plain if may_hold_secret(each)] == secret


def test_a_write_is_approved_from_another_process_and_folder(server, ledger):
    server.play([call("note", text="hi")], "Noted.")
    done = steadyhand("ask", "note hi", *on(server), "--mcp", SMALL, "--json")
    assert "remote_ref" in done.stderr and ledger() == []
    run = as_json("approve", json.loads(done.stdout)["pending"][0]["id"], cwd="/")
    assert ledger() == [{"text": "hi"}] and not alive(run["calls"][0]["result"]["pid"])


def test_a_secret_is_not_stored(server, tmp_path):
    server.play([call("note", text="hi")])
    run = as_json("ask", "note hi", *on(server), "--mcp", f"{SMALL} --token hunter2")
    files = [path for path in (tmp_path / "home").iterdir() if path.is_file()]
    assert files and not any(b"hunter2" in path.read_bytes() for path in files)
    assert "--mcp" in steadyhand("approve", run["pending"][0]["id"], status=1).stderr
