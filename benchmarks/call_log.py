"""`log` and `pending` on a store of ten calls and on one of a million."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.commands import seconds
from steadyhand import Agent, tool
from tests.scripted import ScriptedServer, call

COPIES = 100_000
WAITING = 50


def real_runs(store):
    """One finished run of ten calls, and some that wait."""
    reads = [tool(lambda: [{"title": "row"}], name=f"read_{n}", effect="read") for n in range(9)]
    with ScriptedServer() as server:
        agent = Agent(server.model(), [*reads, tool(lambda: None, name="write")], store=store)
        server.play([*(call(read.name) for read in reads), call("unknown")], "Okay.")
        finished = agent.run_sync("Go")
        server.play(then=lambda _: [call("write")])
        for _ in range(WAITING):
            agent.run_sync("Go")
    return finished.id


def multiply(store, run_id):
    """Copy the run, with its events and calls, a minute further back each time."""
    copies = f"WITH RECURSIVE n(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM n WHERE n < {COPIES})"
    with closing(sqlite3.connect(store)) as database, database:
        for table, key in [("runs", "id"), ("events", "run_id"), ("calls", "run_id")]:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info(steadyhand_{table})")]
            changed = {
                "number": "NULL",
                key: "printf('%012x', n)",
                "at": f"at - 60 * ({COPIES} - n)",
            }
            values = ", ".join(changed.get(column, column) for column in columns)
            source = f"n CROSS JOIN (SELECT * FROM steadyhand_{table} WHERE {key} = ?)"
            insert = f"INSERT INTO steadyhand_{table} {copies} SELECT {values} FROM {source}"
            database.execute(insert, [run_id])


with tempfile.TemporaryDirectory() as folder:
    store = Path(folder) / "runs.db"
    run_id = real_runs(store)
    commands = [
        "pending",
        "log",
        f"log {run_id}",
        "log --tool read_3",
        "log --outcome invalid",
        "log --tool read_3 --outcome ok --since 30d",
        "log --outcome denied",
        "log --stats",
        "log --stats --since 30d",
    ]
    small = [seconds(*command.split(), "--store", store) for command in commands]
    multiply(store, run_id)
    print("| Command | 10 calls (s) | 1,000,000 calls (s) | Ratio |\n|---|--:|--:|--:|")
    for command, before in zip(commands, small, strict=True):
        after = seconds(*command.split(), "--store", store)
        label = command.replace(run_id, "RUN")
        print(f"| `{label}` | {before:.2f} | {after:.2f} | {after / before:.1f} |")
