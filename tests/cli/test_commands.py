import datetime
import json

import pytest

from steadyhand import Agent
from tests.cli.command import as_json, on, steadyhand, titles
from tests.scripted import Raw, call

TODAY = datetime.date.today().isoformat()


def test_ask_answers_from_demo_data_kept_apart_from_the_users(server):
    server.play([call("get_todo_items", date=TODAY)], "Renew your passport.")
    run = as_json("--demo", "ask", "What is due?", *on(server))
    assert (run["status"], run["text"], run["pending"]) == ("done", "Renew your passport.", [])
    assert run["calls"][0]["result"][0]["title"] == "Renew passport"
    assert titles() == []
    again = steadyhand("ask", "--demo", "What is due?", *on(server))
    assert (again.stdout, len(server.requests)) == ("Renew your passport.\n", 2)


@pytest.mark.parametrize("command", [["ask", "Add milk"], ["chat"]])
def test_without_a_terminal_a_write_waits(server, command):
    server.play([call("add_todo", title="Milk", date=TODAY)], then="Hm.")
    shown = steadyhand(*command, *on(server), input="y\ny\n").stdout
    (pending,) = as_json("pending")
    assert f"steadyhand approve {pending['id']}" in shown and titles() == []


def test_another_process_approves_edits_and_denies(server):
    adds = [call("add_todo", title=title, date=TODAY) for title in ("Milk", "Tea", "Gin")]
    server.play(adds, "Okay.")
    run = as_json("ask", "--demo", "Shop", *on(server))
    milk, tea, gin = (pending["id"] for pending in run["pending"])
    assert milk in steadyhand("approve", run["id"], status=1).stderr
    assert as_json("approve", milk)["status"] == "waiting"
    assert "date" in steadyhand("approve", tea, "--set", "date=blue", status=1).stderr
    steadyhand("approve", tea, "--set", "title=绿茶")
    assert steadyhand("deny", gin, "--reason", "No spirits").stdout == "Okay.\n"
    assert "changes nothing" in steadyhand("approve", gin).stderr
    assert {"Milk", "Tea", "绿茶", "Gin"} & {*titles("--demo")} == {"Milk", "绿茶"}
    assert "No spirits" in server.sent


def test_a_run_made_with_the_library_is_decided_by_command(server, tmp_path):
    tools = tmp_path / "calendar.py"
    tools.write_text("def ring(number: int):\n    return 'rang'\n")
    names = {}
    exec(tools.read_text(), names)
    server.play([call("ring", number=1)], "Okay.")
    run = Agent(server.model(), [names["ring"]], store=tmp_path / "mine.db").run_sync("Go")
    approve = ["approve", run.pending[0].id, "--store", tmp_path / "mine.db"]
    assert "--model" in steadyhand(*approve, status=1).stderr
    assert as_json(*approve, *on(server), "--tools", tools)["calls"][0]["result"] == "rang"


def test_users_tools_load_and_see_no_provider_key(server, tmp_path, monkeypatch):
    for variable in ("STEADYHAND_API_KEY", "DEEPSEEK_API_KEY"):
        monkeypatch.setenv(variable, "a-key-of-ours")
    tools = tmp_path / "tools.py"
    tools.write_text(
        "import os\nfrom steadyhand import tool\n"
        "def helper(x: int): ...\n"
        "@tool(effect='read')\n"
        "def count_keys():\n    return list(os.environ.values()).count('a-key-of-ours')\n"
    )
    server.play([call("count_keys")], "Okay.")
    run = as_json("ask", "Go", "--tools", tools, *on(server))
    assert run["calls"][0]["result"] == 0 and "helper" not in json.dumps(server.requests[0])
    assert server.headers[0]["Authorization"] == "Bearer a-key-of-ours"


@pytest.mark.parametrize(
    ("source", "told"),
    [(None, "no file"), ("", "no tools"), ("\ndef f(:", "line 2"), ("import nope", "nope")],
)
def test_a_bad_tools_file_is_explained(server, tmp_path, source, told):
    if source is not None:
        (tmp_path / "tools.py").write_text(source)
    done = steadyhand("ask", "Go", "--tools", tmp_path / "tools.py", *on(server), status=1)
    assert told in done.stderr


def test_a_failed_run_is_resumed(server):
    server.play(Raw({"error": {"message": "Bad key"}}, 401), "Hello.")
    error = steadyhand("ask", "Hi", *on(server), status=1).stderr
    assert "Bad key" in error
    assert steadyhand("resume", error.split("Run ")[-1].split()[0]).stdout == "Hello.\n"


def test_what_a_model_writes_cannot_steer_the_terminal(server):
    nasty = "\x1b[2J\x9b\u202egnp"
    server.play(
        {"content": nasty, "tool_calls": [call("add_todo", title=nasty, date=TODAY)]}, nasty
    )
    shown = [steadyhand("ask", "Go", *on(server)), steadyhand("pending")]
    pending = as_json("pending")[0]
    assert pending["arguments"]["title"] == nasty
    shown += [steadyhand("approve", pending["id"]), steadyhand("todos", "list")]
    shown += [steadyhand("log"), steadyhand("log", pending["run_id"])]
    assert all("gnp" in done.stdout for done in shown)
    assert not {"\x1b", "\x9b", "\u202e"} & {*"".join(d.stdout + d.stderr for d in shown)}


def test_the_log_filters_sums_exports_and_prunes(server):
    calls = [call("get_todo_items", date=TODAY), call("get_todo_items")]
    server.play(calls, [call("add_todo", title="Milk", date=TODAY)], "Okay.")
    run = as_json("ask", "Go", *on(server))
    steadyhand("approve", run["pending"][0]["id"])

    def outcomes(*filters):
        return sorted(each["outcome"] for each in as_json("log", *filters))

    assert outcomes("--run", run["id"], "--since", "1h") == ["invalid", "ok", "ok"]
    assert outcomes("--tool", "get_todo_items", "--outcome", "ok") == ["ok"]
    assert outcomes("--until", "2020-01-01") == []
    write = json.loads(steadyhand("log", "--jsonl").stdout.splitlines()[-1])
    assert write["approved_by"] and "Milk" in write["summary"] and write["cached"] is False
    assert as_json("log", "--stats")[0]["outcomes"] == {"invalid": 1, "ok": 1}
    timeline = steadyhand("log", run["id"]).stdout
    assert all(stage in timeline for stage in ("request", "decision", "execution", "feedback"))
    assert "soon" in steadyhand("log", "--since", "soon", status=1).stderr
    assert "1" in steadyhand("log", "--prune", "0d").stdout and outcomes() == []


def test_help_follows_the_users_language(monkeypatch):
    monkeypatch.setenv("STEADYHAND_LANG", "zh")
    assert "提出一个请求" in steadyhand("--help").stdout
    assert "示例数据" in steadyhand("ask", "--help").stdout
