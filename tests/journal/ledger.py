"""An agent in a process of its own, whose writes append to a file: ledger.py FOLDER URL.

It reads one JSON order per line, and answers each with the run. An order may name a `die_at`:
the process then kills itself at that boundary, counting both sides of every commit and write.
"""

import contextlib
import itertools
import json
import os
import signal
import sys
import time
from pathlib import Path

from steadyhand import Agent, Database, Model, StoreError, tool

folder, url = Path(sys.argv[1]), sys.argv[2]
boundaries, order = itertools.count(), {}


def boundary():
    if next(boundaries) == order.get("die_at"):
        os.kill(os.getpid(), signal.SIGKILL)


@contextlib.contextmanager
def writing(self, original=Database.writing):
    with original(self) as connection:
        yield connection
        boundary()
    boundary()


@tool(effect="read")
def get_balance():
    return 100


def pay(to: str):
    boundary()
    with (folder / "ledger").open("a") as ledger:
        print(to, file=ledger)
    time.sleep(order.get("linger", 0))
    boundary()
    return "Paid."


Database.writing = writing
model = Model("test-model", base_url=url)
for line in sys.stdin:
    order = json.loads(line)
    approve = (lambda _: True) if order.get("trust") else None
    agent = Agent(model, [get_balance, pay], store=folder / "runs.db", approve=approve)
    for _ in range(int(os.environ.get("LEDGER_DEPTH", 0))):
        clerk = agent.as_tool("ask_clerk", "Handles payments.")
        agent = Agent(model, [clerk], store=folder / "runs.db", approve=approve)
    if "file_limit" in order:
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (order["file_limit"],) * 2)
    try:
        if "run" in order:
            run = agent.resume_sync(order["run"], approve=order.get("approve", []))
        else:
            run = agent.run_sync(order["prompt"])
        answer = {"run": run.id, "status": run.status, "approve": [p.id for p in run.pending]}
    except StoreError as error:
        answer = {"error": str(error)}
    print(json.dumps(answer), flush=True)
