"""How often the needed tool is shown, out of 200 pooled from BFCL's `multiple` category.

python -m benchmarks.many_tools [even|odd|all]
"""

import asyncio
import statistics
import sys
import time
from collections.abc import Sequence

from benchmarks.bfcl_data import Case, cases
from steadyhand import ActiveRun, Agent, Tool, tool
from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import Request, TextSink, UserMessage
from steadyhand.guards import Selection
from steadyhand.jsondata import dumps

POOL = 200


class Onlooker:
    """In place of a model: notes the tools shown, and makes the run last two rounds."""

    shown: Sequence[Tool] = ()

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        self.shown = request.tools
        if isinstance(request.messages[-1], UserMessage):
            return Reply(calls=[ToolCall("", request.tools[0].name, {})])
        return Reply("OK")


class Timed(Selection):
    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[int, list[float]] = {0: [], 1: []}

    def offer(self, tools: Sequence[Tool], run: ActiveRun) -> Sequence[Tool]:
        began = time.thread_time()
        shown = super().offer(tools, run)
        self.seconds[min(run.state.rounds, 1)].append(time.thread_time() - began)
        return shown


def needed(case: Case) -> str:
    return next(iter(case.answers[0]))


def pool(chosen: list[Case], size: int) -> list[Tool]:
    """The needed tools, then the cases' others up to `size`. Of two with one name, the first."""
    definitions = {}
    for case in chosen:
        definitions.setdefault(
            needed(case), next(f for f in case.functions if f["name"] == needed(case))
        )
    for function in (function for case in chosen for function in case.functions):
        if len(definitions) < size:
            definitions.setdefault(function["name"], function)
    # By name, so that no tie is broken in favour of a needed tool.
    return [
        tool(lambda **arguments: "", definition=definitions[name], effect="read")
        for name in sorted(definitions)
    ]


def size_of(tools: Sequence[Tool]) -> int:
    return len(dumps([[each.name, each.description, each.parameters] for each in tools]))


async def measure(chosen: list[Case], size: int) -> None:
    tools, model, guard = pool(chosen, size), Onlooker(), Timed()
    agent = Agent(model, tools, guards=[guard])
    hits, sizes = [0, 0], []
    for case in chosen:
        await agent.run(case.question)
        hits[case.number % 2] += needed(case) in [each.name for each in model.shown]
        sizes.append(size_of(model.shown))
    build, *first = guard.seconds[0]
    print(
        f"{len(tools)} tools: needed tool shown for {sum(hits)} of {len(chosen)} questions"
        f" (even {hits[0]}, odd {hits[1]}); definitions"
        f" {size_of(tools) / statistics.mean(sizes):.1f}x smaller"
        f" (at worst {size_of(tools) / max(sizes):.1f}x)\n"
        f"  CPU: first request {build * 1e3:.0f} ms, first round of a run"
        f" {statistics.median(first) * 1e6:.0f} µs, later rounds"
        f" {statistics.median(guard.seconds[1]) * 1e6:.0f} µs"
    )


if __name__ == "__main__":
    part = {"even": slice(0, None, 2), "odd": slice(1, None, 2), "all": slice(None)}
    selected = cases("multiple")[part[sys.argv[1] if sys.argv[1:] else "all"]]
    for tool_count in (POOL, sys.maxsize):
        asyncio.run(measure(selected, tool_count))
