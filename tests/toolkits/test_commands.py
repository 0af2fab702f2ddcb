import asyncio
import datetime
import sys
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, Context, Log, OutcomeUnknown, ToolError, UsageError
from steadyhand.toolkits.commands import Command, Commands
from tests.scripted import call

CONTEXT = Context("run", "key", datetime.datetime.now(datetime.UTC), "en")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
SPAWN = (
    "import subprocess, sys, time; "
    "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(20)']); "
    "open('pid', 'w').write(str(child.pid)); "
)


def python(code, *arguments, **options):
    return Command("job", "A job.", [sys.executable, "-SXutf8", "-c", code, *arguments], **options)


async def run(command, **values):
    [tool] = Commands([command])
    return await tool(CONTEXT, **values)


def child_ends(folder):
    pid = int((folder / "pid").read_text())
    for _ in range(100):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


async def test_a_write_shows_its_argv_waits_and_is_logged(server, tmp_path):
    values = {"size": ["s", "m"], "context": ".+"}
    code = "import sys; open('ran', 'w'); print(sys.argv[1:])"
    command = python(code, "--size={size}", "{context}", values=values, folder=tmp_path)
    server.play([call("job", size="m", context="会议 b; $(c) {size}")], "Done.")
    agent = Agent(server.model(), [Commands([command])], store=tmp_path / "runs.db")
    waiting = await agent.run("Go")
    schema = server.requests[0]["tools"][0]["function"]["parameters"]
    assert schema["properties"]["size"]["enum"] == ["s", "m"]
    assert waiting.pending[0].preview.endswith(f"--size=m '会议 b; $(c) {{size}}' (in {tmp_path})")
    assert not (tmp_path / "ran").exists()
    done = await agent.resume(waiting.id, approve=[waiting.pending[0].id])
    output = "['--size=m', '会议 b; $(c) {size}']"
    assert done.calls[0].result == {"exit_code": 0, "output": output}
    assert [(c.name, c.outcome) for c in Log(tmp_path / "runs.db").calls()] == [("job", "ok")]


async def test_a_refused_value_is_never_put_to_a_person(server):
    server.play([call("job", x="--help")], [call("job", x="a", y="b")], "I could not.")
    run = await Agent(server.model(), [Commands([python("", "{x}", values={"x": ".+"})])]).run("Go")
    assert not run.pending and "option" in server.results[0]


def test_no_commands_no_tools_and_no_name_twice():
    assert list(Commands([])) == []
    with pytest.raises(UsageError, match="Two commands"):
        Commands([python(""), python("")])


@pytest.mark.parametrize(
    "value", ["-x", "+x", "@x", "", "a\n", "a\0", "../a", "a\u202e", "a" * 1001]
)
def test_the_loosest_pattern_still_refuses(value):
    with pytest.raises(UsageError):
        python("", "{x}", values={"x": "(?s).*"}).fill({"x": value})


def test_a_pattern_must_match_in_full():
    with pytest.raises(UsageError, match="not permitted"):
        python("", "{x}", values={"x": "a|b"}).fill({"x": "ab"})


@given(st.text())
def test_a_value_is_one_argument_and_no_option(value):
    command = Command("job", "A job.", ["p", "{x}", "{{x}}", "{}"], {"x": "(?s).*"})
    try:
        argv = command.fill({"x": value})
    except UsageError:
        return
    assert argv == ["p", value, "{x}", "{}"] and value[0] != "-"


@pytest.mark.parametrize(
    ("argv", "values", "cause"),
    [
        ("ls -l", {}, "list of strings"),
        (["{x}"], {"x": ["ls"]}, "fixed program"),
        (["ls", "{x}"], {}, "does not say"),
        (["ls", "{x}"], {"x": []}, "does not say"),
        (["ls"], {"x": ["a"]}, "has no"),
        (["ls", "{x}"], {"x": "("}, "regular expression"),
        (["ls", "{x}"], {"x": ["-l"]}, "as an option"),
        (["ls", "--{x}"], {"x": ".+"}, "choose an option"),
        (["env", "/bin/bash", "-lc", "ls {x}"], {"x": ".+"}, "shell code"),
    ],
)
def test_a_bad_command_is_refused_where_it_is_written(argv, values, cause):
    with pytest.raises(UsageError, match=cause):
        Command("job", "A job.", argv, values)


async def test_the_environment_is_clean_and_stdin_empty(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "x")
    code = "import os, sys; print('SOME_API_KEY' in os.environ, repr(sys.stdin.read()))"
    assert (await run(python(code)))["output"] == "False ''"


async def test_an_exit_code_is_an_answer_for_a_read_and_a_failure_for_a_write():
    code = "import sys; sys.exit('no such thing')"
    assert await run(python(code, effect="read")) == {"exit_code": 1, "errors": "no such thing"}
    with pytest.raises(ToolError, match=r"exit code 1\. no such thing"):
        await run(python(code))


async def test_a_missing_program_or_folder_is_named(tmp_path):
    with pytest.raises(ToolError, match="absent was not found"):
        await run(Command("job", "A job.", ["./absent"], folder=tmp_path))
    with pytest.raises(ToolError, match="does not exist"):
        await run(python("", folder=tmp_path / "absent"))


async def test_endless_output_ends_a_read_but_much_output_does_not_end_a_write():
    read = await run(python("while True: print('会议' * 50)", effect="read"))
    assert "ended after 1 MB" in read["note"] and set(read["output"].split()) == {"会议" * 50}
    write = await run(python("print('abc\\n' * 1_000_000)"))
    assert write["exit_code"] == 0 and len(write["output"]) <= 1_000_000 and "1 MB" in write["note"]


@posix
@pytest.mark.parametrize(("effect", "error"), [("read", ToolError), ("write", OutcomeUnknown)])
async def test_a_time_out_ends_the_whole_group(tmp_path, effect, error):
    with pytest.raises(error, match="did not finish"):
        await run(python(f"{SPAWN}time.sleep(20)", effect=effect, timeout=1.5, folder=tmp_path))
    assert child_ends(tmp_path)


@posix
async def test_cancelling_ends_the_whole_group(tmp_path):
    task = asyncio.create_task(run(python(f"{SPAWN}time.sleep(20)", folder=tmp_path)))
    while not task.done() and not any(file.read_text() for file in tmp_path.glob("pid")):
        await asyncio.sleep(0.02)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert child_ends(tmp_path)


@posix
async def test_a_child_left_behind_neither_delays_nor_outlives_the_call(tmp_path):
    result = await run(python(f"{SPAWN}print('ok')", timeout=10, folder=tmp_path))
    assert result == {"exit_code": 0, "output": "ok"} and child_ends(tmp_path)
