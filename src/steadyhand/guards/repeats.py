"""Keeping a write from running, or being asked about, twice in one run."""

from steadyhand.core.active import ActiveRun
from steadyhand.core.facts import clip
from steadyhand.core.guard import Guard, Refusal
from steadyhand.core.screening import twins
from steadyhand.core.state import Call


class Repeats(Guard):
    """In a later turn the same write may be meant, so there a person is asked, and told."""

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        if call.effect != "write" or tool is None:
            return None
        this_run = {each.id for each in run.state.calls}
        for earlier in twins(run, call):
            if earlier.id not in this_run:
                continue
            if earlier.outcome in ("denied", "expired", "unknown"):
                return Refusal(run.say("guards.repeat_refused", earlier=earlier.shown))
            if earlier.outcome == "ok" and not tool.repeatable:
                result = clip(earlier.shown, 500)
                return Refusal(run.say("guards.repeat_ran", result=result), "duplicate")
            if earlier.outcome is None and not tool.repeatable:
                return Refusal(run.say("guards.repeat_in_reply"), "duplicate")
        return None
