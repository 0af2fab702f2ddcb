"""Trials across real processes, shared by the tests and the full-size benchmark."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

from tests.scripted import call


class Process:
    def __init__(self, folder, server):
        command = [sys.executable, Path(__file__).with_name("ledger.py"), folder, server.url]
        self.child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.child.kill()
        self.child.communicate()

    def send(self, **order):
        self.child.stdin.write(json.dumps(order).encode() + b"\n")
        self.child.stdin.flush()

    def receive(self):
        """The answer, or None if the process died."""
        line = self.child.stdout.readline()
        return json.loads(line) if line else None

    def do(self, **order):
        self.send(**order)
        return self.receive()


def paid(folder):
    ledger = folder / "ledger"
    return ledger.read_text().split() if ledger.exists() else []


def pay_once(request):
    messages = request["messages"]
    return [call("pay", to=messages[1]["content"].split()[0])] if len(messages) == 2 else "Okay."


def race(folder, server, runs):
    """Four processes approve each of `runs` writes at the same moment. Returns their statuses."""
    server.play(then=pay_once)
    statuses = []
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(Process(folder, server)) for _ in range(4)]
        for number in range(runs):
            waiting = processes[number % 4].do(prompt=f"payee{number}")
            for process in processes:
                process.send(**waiting)
            statuses += [process.receive()["status"] for process in processes]
    return statuses
