"""Importing and querying todos, in the library and as whole commands."""

import datetime
import os
import statistics
import tempfile
import timeit
from pathlib import Path

from benchmarks.commands import seconds
from steadyhand.assistant.home import Home
from steadyhand.toolkits.todos import Todos
from steadyhand.toolkits.todos.files import read_todos, write_todos

TODAY = datetime.date.today()
WEEK = TODAY + datetime.timedelta(6)
QUERIES = {
    "day": ({"date": TODAY}, ["--date", TODAY]),
    "week": ({"date": TODAY, "until": WEEK}, ["--date", TODAY, "--until", WEEK]),
    "overdue": ({"overdue_on": TODAY}, ["--overdue"]),
    "search": ({"words": "周报 777"}, ["--search", "周报 777"]),
    "list all": ({}, []),
}


def sample(count):
    """Spread over 1,000 days around today; one in ten is pending."""
    for n in range(count):
        yield {
            "title": f"写周报 {n}" if n % 2 else f"Send the report {n}",
            "date": TODAY + datetime.timedelta(n * 37 % 1000 - 500),
            "status": "done" if n % 10 else "pending",
        }


def report(name, work, repeats, *command):
    library = statistics.median(timeit.repeat(work, number=1, repeat=repeats))
    whole = seconds("todos", *command, repeats=repeats)
    print(f"  {name:12} library {library * 1000:8.1f} ms   command {whole:5.2f} s", flush=True)


def measure(count, folder):
    print(f"{count} todos")
    for kind in ("csv", "xlsx"):
        os.environ["STEADYHAND_HOME"] = str(folder / kind)
        file, todos = folder / f"todos.{kind}", Todos(folder / f"{kind}.db")
        write_todos(file, sample(count))

        def load(file=file, todos=todos):
            assert todos.merge(read_todos(file, Home().now)[0]).added == count

        report(f"import {kind}", load, 1, "import", file)
    for name, (filters, options) in QUERIES.items():
        report(name, lambda filters=filters: todos.find(**filters), 3, "list", "--json", *options)


if __name__ == "__main__":
    for size in (100, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(scratch))
