import itertools
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from steadyhand import Agent, Log, tool
from tests.journal.processes import Process, paid, pay_once, race
from tests.scripted import call

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and rlimits")


def test_four_processes_approving_at_once_write_once(tmp_path, server):
    assert set(race(tmp_path, server, 15)) == {"done"}
    assert paid(tmp_path) == [f"payee{number}" for number in range(15)]


def two_rounds(request):
    rounds = [
        [call("get_balance"), call("pay", to="ann"), call("pay", to="bob")],
        [call("get_balance"), call("pay", to="cy")],
        "Okay.",
    ]
    return rounds[sum(message["role"] == "assistant" for message in request["messages"])]


def recover(folder, server):
    """Resume as a careful person would: check the ledger before settling a doubt."""

    def pay(to: str):
        with (folder / "ledger").open("a") as ledger:
            print(to, file=ledger)

    with closing(sqlite3.connect(folder / "runs.db")) as store:
        rows = store.execute("SELECT id FROM steadyhand_runs").fetchall()
    if not rows:
        return None
    tools = [tool(lambda: 100, name="get_balance", effect="read"), pay]
    agent = Agent(server.model(), tools, store=folder / "runs.db", approve=lambda _: True)
    run = agent.resume_sync(rows[0][0])
    for doubt in run.pending[:1]:
        assert doubt.reason == "outcome_unknown"
        happened = doubt.arguments["to"] in paid(folder)
        run = agent.resume_sync(run.id, **{"happened" if happened else "approve": [doubt.id]})
    return run


def test_kill_at_every_boundary_repeats_no_write_and_loses_none(tmp_path, server):
    server.play(then=two_rounds)
    for boundary in itertools.count():
        folder = tmp_path / str(boundary)
        with Process(folder, server) as process:
            survived = process.do(prompt="Pay them", trust=True, die_at=boundary)
        if run := recover(folder, server):
            assert (run.status, paid(folder)) == ("done", ["ann", "bob", "cy"]), boundary
        else:
            assert paid(folder) == []
        if survived:
            break
    assert boundary > 20


def test_a_live_write_is_not_in_doubt_and_a_dead_one_is_at_once(tmp_path, server):
    server.play(then=pay_once)
    log = Log(tmp_path / "runs.db")
    with Process(tmp_path, server) as process:
        waiting = process.do(prompt="ann")
        process.send(**waiting, linger=600)
        while not paid(tmp_path):
            time.sleep(0.01)
        assert [(run.status, run.pending) for run in log.open_runs()] == [("running", [])]
    ((doubt,),) = [run.pending for run in log.open_runs()]
    assert doubt.reason == "outcome_unknown" and doubt.id not in waiting["approve"]
    with Process(tmp_path, server) as process:
        assert process.do(**waiting)["approve"] == [doubt.id]
    assert paid(tmp_path) == ["ann"]


def test_no_write_runs_when_its_start_cannot_be_recorded(tmp_path, server):
    server.play(then=pay_once)
    with Process(tmp_path, server) as process:
        waiting = process.do(prompt="ann")
        size = (tmp_path / "runs.db-wal").stat().st_size
        assert "free" in process.do(**waiting, file_limit=size)["error"].lower()
    assert paid(tmp_path) == []
    with Process(tmp_path, server) as process:
        assert (process.do(**waiting)["status"], paid(tmp_path)) == ("done", ["ann"])
