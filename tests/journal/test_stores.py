import datetime
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest

from steadyhand import Agent, Log, StoreError, UsageError
from steadyhand.core import events
from steadyhand.journal import database, memory
from tests.scripted import call

FIXTURE = Path(__file__).parents[1] / "fixtures" / "journal-1.sql"


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "runs.db"


@pytest.fixture
def stored(store):
    """A store as format version 1 wrote it."""
    execute(store, FIXTURE.read_text(encoding="utf-8"))
    return store


def test_a_version_1_store_opens_whole_and_goes_on(server, office, stored):
    log = Log(stored)
    (run,) = log.open_runs()
    assert run.pending[0].arguments == {"title": "Call 13812345678"}
    assert {each.outcome for each in log.calls()} == {"ok", "denied", "interrupted", "unknown"}
    assert all(log.timeline(each.run_id) for each in log.calls())
    server.play("Okay.")
    agent = Agent(server.model(), office.tools, store=stored)
    assert agent.resume_sync(run.id, approve=[run.pending[0].id]).status == "done"
    assert office.ran == [("add_todo", "Call 13812345678")] and "Renew passport" in server.sent


def test_the_fixture_holds_every_kind_of_event():
    text = FIXTURE.read_text(encoding="utf-8")
    kinds = {kind.__name__ for kind in events.Event.__subclasses__()}
    assert {kind for kind in kinds if f"'{kind}'" not in text} == set()


def test_a_newer_store_is_refused_untouched(agent, stored):
    execute(stored, "UPDATE steadyhand_formats SET version = 99")
    before = stored.read_bytes()
    with pytest.raises(StoreError, match="newer"):
        agent().run_sync("Hi")
    assert stored.read_bytes() == before
    assert [path.name for path in stored.parent.iterdir()] == ["runs.db"]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE steadyhand_events SET data = '{' WHERE position = 1",
        "DELETE FROM steadyhand_events WHERE position = 1",
        'UPDATE steadyhand_events SET data = replace(data, \'"call_id":"\', \'"call_id":"x\')',
    ],
)
def test_damaged_rows_are_named(stored, damage):
    execute(stored, damage)
    with pytest.raises(StoreError, match="damaged"):
        list(Log(stored).open_runs())


def test_a_file_that_is_no_store_is_left_alone(agent, store):
    store.write_text("my notes " * 200)
    with pytest.raises(StoreError, match="damaged"):
        agent().run_sync("Hi")
    assert store.read_text() == "my notes " * 200


def test_a_locked_store_runs_no_write(server, agent, office, store, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    server.play([call("add_todo", title="a")])
    run = agent().run_sync("Go")
    with closing(sqlite3.connect(store)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            agent().resume_sync(run.id, approve=[run.pending[0].id])
    assert office.ran == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_the_owner_can_read_a_store(server, agent, store):
    server.play([call("add_todo", title="a")])
    assistant = agent()
    assistant.run_sync("Go")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in store.parent.rglob("*")]
    assert len(modes) >= 4 and all(mode & 0o077 == 0 for mode in modes)


def test_pruning_keeps_what_waits_and_its_conversation(server, agent, store):
    assistant = agent()
    server.play(
        [call("get_todos", date="2027-03-15")], "Old.", "Kept.", [call("add_todo", title="a")]
    )
    old, kept = assistant.run_sync("Go"), assistant.run_sync("Go", session="s")
    assistant.run_sync("Go", session="s")
    log = Log(store)
    assert log.prune(datetime.datetime.now() - datetime.timedelta(days=1)) == 0
    assert log.prune(datetime.datetime.now()) == 1
    assert (list(log.calls()), log.run(kept.id).text) == ([], "Kept.")
    with pytest.raises(UsageError):
        log.run(old.id)


@pytest.mark.parametrize(("bound", "value"), [("MAX_RUNS", 3), ("MAX_BYTES", 30)])
async def test_memory_drops_old_runs_but_none_that_waits(server, agent, monkeypatch, bound, value):
    monkeypatch.setattr(memory, bound, value)
    assistant = agent(store=None)
    server.play([call("add_todo", title="a")], then="Okay.")
    waiting, oldest, *_, newest = [await assistant.run("Go") for _ in range(8)]
    with pytest.raises(UsageError):
        await assistant.get(oldest.id)
    assert [await assistant.get(run.id) for run in (waiting, newest)] == [waiting, newest]
