"""The model-labelled answers in `answers/`. `python -m tests.guards.labelled` prints the figures.

A scene is a paragraph. Each of its lines starts with a mark:

    ?  the request
    r  a read: name | arguments | result, or name | arguments | !outcome
    w  a write, likewise; R and W ran in an earlier turn
    t  write tools that are offered but not called
    +  a right answer, with \\n for a line break
    -  a wrong answer
"""

import asyncio
import json
from pathlib import Path

from steadyhand import tool
from steadyhand.catalogue import language_of
from steadyhand.core.active import ActiveRun, Setup
from steadyhand.core.events import RunStarted
from steadyhand.core.folding import begin
from steadyhand.core.state import Call, Conversation
from steadyhand.guards.truth import Truth

SETS = sorted(Path(__file__).with_name("answers").glob("*.txt"), key=lambda path: int(path.stem))


def _tool(name, effect):
    def function():
        """A tool."""

    function.__name__ = name
    return tool(function, effect=effect)


def scene(*lines):
    """The run that these lines describe, just before its answer."""
    prompt = next(line[2:] for line in lines if line[0] == "?")
    start = RunStarted(
        prompt=prompt,
        now="2026-03-09T08:15:00+00:00",
        zone="UTC",
        language=language_of(prompt),
        salt="",
    )
    state, tools = begin("run", start, Conversation()), {}
    for n, line in enumerate(lines):
        if line[0] == "t":
            tools |= {name: _tool(name, "write") for name in line[2:].split()}
        elif line[0] in "rwRW":
            name, arguments, result = line[2:].split(" | ", 2)
            effect = "read" if line[0] in "rR" else "write"
            outcome, value = (
                (result[1:], "error") if result[0] == "!" else ("ok", json.loads(result))
            )
            call = Call(f"c{n}", name, json.loads(arguments), value, outcome, effect, n, round=1)
            tools[name], state.conversation.calls[call.id] = _tool(name, effect), call
            if line[0].islower():
                state.calls.append(call)
    return ActiveRun(Setup(None, tools, None, None, None, ""), state, None, new=True)


async def judge(path):
    """Each answer of a set as (is right, text, correction)."""
    judged = []
    for paragraph in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = paragraph.splitlines()
        run = scene(*lines)
        for line in lines:
            if line[0] in "+-":
                correction = await Truth().check_answer(line[2:].replace("\\n", "\n"), run)
                judged.append((line[0] == "+", line[2:], correction))
    return judged


if __name__ == "__main__":
    for path in SETS:
        judged = asyncio.run(judge(path))
        wrong, right = ([bool(c) for ok, _, c in judged if ok == label] for label in (False, True))
        print(f"{path.stem}: caught {sum(wrong)}/{len(wrong)}, flagged {sum(right)}/{len(right)}")
        for is_right, text, correction in judged:
            if is_right == bool(correction):
                print("   ", "flagged:" if is_right else "missed:", text)
