"""Running tasks, with every write replaced by a stand-in."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from steadyhand import ActiveRun, Agent, Call, Guard, Model, ModelError, Result, Tool, now_in
from steadyhand.catalogue import language_of, say
from steadyhand.evaluation.judge import Fault, Made, answer_faults, missing_calls, unwanted_writes
from steadyhand.evaluation.tasks import Task, check_against_tools
from steadyhand.jsondata import JsonObject


@dataclass(frozen=True)
class Candidate:
    """What is being scored."""

    model: Model
    tools: Sequence[Tool]
    timezone: str | None = None


@dataclass(frozen=True)
class Attempt:
    task: int  # its place in the file, from 1
    ask: str
    faults: list[Fault]  # none if it was solved
    calls: list[JsonObject]
    answer: str
    tokens: int
    seconds: float


async def evaluate(
    tasks: Sequence[Task],
    candidates: Sequence[Candidate],
    repeats: int,
    progress: Callable[[int, Attempt], None],
) -> list[list[Attempt]]:
    """Each candidate's attempts. `progress` gets the candidate's index and each attempt."""
    for candidate in candidates:
        check_against_tools(tasks, candidate.tools)
    attempts: list[list[Attempt]] = [[] for _ in candidates]
    plan = product(range(len(candidates)), range(repeats), range(len(tasks)))
    # Every candidate's first task comes first, so that a wrong address shows at once. After
    # that they do not take turns, which would empty a shared server's prompt cache each time.
    for side, _, index in sorted(plan, key=lambda step: any(step[1:])):
        attempt = await _attempt(candidates[side], tasks[index], index + 1, not attempts[side])
        attempts[side].append(attempt)
        progress(side, attempt)
    return attempts


async def _attempt(candidate: Candidate, task: Task, number: int, is_first: bool) -> Attempt:
    task = task.on(now_in(candidate.timezone).date())
    tools = {tool.name: _harmless(tool, task) for tool in candidate.tools}
    recorder = _Recorder(tools)
    # A new agent has a new store in memory, so no attempt gains from another's cached results.
    agent = Agent(
        candidate.model,
        tools.values(),
        approve=lambda _: True,
        guards=[recorder],
        timezone=candidate.timezone,
    )
    made, began = recorder.made, time.perf_counter()
    try:
        run = await agent.run(task.ask)
    except ModelError as error:
        run_id, error.run_id = error.run_id, None  # nobody can resume a run kept in memory
        run = await agent.get(run_id or "")
        if is_first and not run.usage.requests:
            raise
        answer, faults = "", [Fault("error", str(error))]
    else:
        answer = run.text
        faults = [*missing_calls(task, made), *answer_faults(task, answer)]
        if run.status != "done":
            faults.insert(0, Fault("stopped", run.reason or run.status))
    return Attempt(
        number,
        task.ask,
        [*unwanted_writes(task, made), *faults],
        [{"name": call.tool.name, "arguments": call.arguments} for call in made],
        answer,
        run.usage.total_tokens,
        time.perf_counter() - began,
    )


def _harmless(tool: Tool, task: Task) -> Tool:
    """The agent never holds a write's function, so no rule or approval can lead to it."""
    if tool.effect == "read":
        return tool
    result = task.results.get(tool.name, say("eval.stand_in", language_of(task.ask)))
    return replace(tool, function=lambda **_: result)


class _Recorder(Guard):
    """Notes calls with their real arguments; `Run.calls` has them masked."""

    def __init__(self, tools: dict[str, Tool]) -> None:
        self._tools = tools
        self.made: list[Made] = []

    async def run_call(
        self, call: Call, run: ActiveRun, proceed: Callable[[Call], Awaitable[Result]]
    ) -> Result:
        if tool := self._tools.get(call.name):  # not one that a guard added
            self.made.append(Made(tool, run.vault.reveal(call.arguments)))
        return await proceed(call)
