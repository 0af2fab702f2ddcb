"""What each technique of guided steps adds: benchmarks/tasks, with one switched off."""

import argparse
import asyncio
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from benchmarks.small_model import server
from steadyhand import Model
from steadyhand.assistant.user_tools import load_tools
from steadyhand.evaluation.attempts import Candidate, evaluate
from steadyhand.evaluation.scores import score
from steadyhand.evaluation.tasks import load_tasks

GUIDED = "steadyhand.models.guided"
WITHOUT = {
    "(nothing)": {},
    "Splitting the request": {"clauses._parts": lambda request, *_: [request]},
    "Narrowing the choice of tool (the model picks among all)": {
        "choosing.Chooser.choose": lambda self, asker, clause, now: _pick_any(self, asker, clause),
    },
    "Ranking tools by words": {"choosing.Ranking.scores": lambda self, _: [0.0] * len(self.tools)},
    "Dates and times by code": {"parameters.Parameter.moment": None},
    "Looking up ids and names": {"lookups.source_of": lambda *_: None},
    "Checking values against the request": {"values.Said.supports": lambda *_: True},
    "Reports by code": {
        "reports.needs_wording": lambda request, turn: not turn.correction,
        "reports.report": lambda *_: "",
    },
}


def _pick_any(chooser, asker, clause):
    from steadyhand.models.guided.choosing import _pick

    return _pick(asker, chooser.tools, dict.fromkeys(chooser.tools, 0), clause.text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", help="a server with SmolLM2; default: the embedded one")
    options = server(parser.parse_args().base_url)
    print("| Without | Solved | Unwanted writes |\n|---|--:|--:|")
    for technique, replacements in WITHOUT.items():
        attempts = []
        with ExitStack() as patches:
            for target, replacement in replacements.items():
                patches.enter_context(patch(f"{GUIDED}.{target}", replacement))
            for tasks in sorted(Path(__file__).with_name("tasks").glob("*.json")):
                model = Model("model", guided=True, max_tokens=300, **options)
                candidate = Candidate(model, load_tools(tasks.with_suffix(".py")))
                (made,) = asyncio.run(evaluate(load_tasks(tasks), [candidate], 1, lambda *_: None))
                attempts += made
        solved = sum(not attempt.faults for attempt in attempts)
        unwanted = score(attempts).unwanted_writes
        print(f"| {technique} | {solved} of {len(attempts)} | {unwanted} |", flush=True)


main()
