"""A plan of steps that the model writes and ticks off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Literal

from steadyhand.catalogue import Language, say
from steadyhand.core.active import ActiveRun
from steadyhand.core.events import Planned
from steadyhand.core.guard import Guard, Proceed, Result
from steadyhand.core.state import Call
from steadyhand.core.stream import PlanChanged
from steadyhand.core.tool import Tool
from steadyhand.tools import tool

_MOST_STEPS = 30
_LONGEST_TITLE = 300


class Planning(Guard):
    """Offers `update_plan`. The plan is the model's own account, and no evidence of anything."""

    def offer(self, tools: Sequence[Tool], run: ActiveRun) -> Sequence[Tool]:
        return [*tools, _planner(_name(run), run.state.conversation.language or "en")]

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        result = await proceed(call)
        if call.name != _name(run) or result.outcome != "ok":
            return result
        steps = [
            {"title": step["title"], "status": step.get("status") or "pending"}
            for step in call.arguments["steps"]
        ]
        run.record(Planned(call_id=call.id, steps=steps))
        if run.watcher:
            run.watcher.emit(PlanChanged(run.vault.reveal([dict(step) for step in steps])))
        left = sum(step["status"] in ("pending", "in_progress") for step in steps)
        return Result(run.say("planning.go_on" if left else "planning.finished"))


def _name(run: ActiveRun) -> str:
    name = "update_plan"
    while name in run.setup.tools:
        name += "_"
    return name


@cache
def _planner(name: str, language: Language) -> Tool:
    from pydantic import Field

    @dataclass
    class Step:
        title: Annotated[str, Field(min_length=1, max_length=_LONGEST_TITLE)]
        status: Literal["pending", "in_progress", "done", "skipped"] = "pending"

    async def check(
        steps: Annotated[list[Step], Field(min_length=1, max_length=_MOST_STEPS)],
    ) -> None:
        """Only validates: the guard records the plan."""

    # A read, so that nobody is asked, and a failed update holds no write back.
    made = tool(check, name=name, effect="read", local=True)
    steps = {
        **made.parameters["properties"]["steps"],
        "description": say("planning.steps", language),
    }
    parameters = {**made.parameters, "properties": {"steps": steps}}
    return replace(made, description=say("planning.tool", language), parameters=parameters)
