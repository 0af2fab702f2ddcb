"""Keeping a write from running, or being asked about, twice."""

from dataclasses import replace

from steadyhand.core.active import ActiveRun
from steadyhand.core.facts import clip
from steadyhand.core.guard import Guard, Refusal
from steadyhand.core.journal import later_calls
from steadyhand.core.made import was_made
from steadyhand.core.screening import twins
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool


class Repeats(Guard):
    """In a later turn the same write may be meant, so there a person is asked, and told."""

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        if call.effect != "write" or tool is None:
            return None
        calls = run.state.calls
        for earlier in twins(run, tool, call, calls):
            if earlier.outcome in ("denied", "expired", "unknown"):
                return Refusal(run.say("guards.repeat_refused", earlier=earlier.shown))
            if tool.repeatable or earlier.outcome not in ("ok", None):
                continue
            if earlier.outcome is None:
                return Refusal(run.say("guards.repeat_in_reply"), "duplicate")
            if any((c.name, c.outcome) == (call.name, "ok") for c in calls[earlier.number :]):
                # Off, on, off: the first one's effect may be gone, so this is not as good as done.
                return Refusal(run.say("guards.repeat_overtaken"))
            return Refusal(
                run.say("guards.repeat_ran", result=clip(earlier.shown, 500)), "duplicate"
            )
        if call.approved_by and not tool.repeatable and await _ran_meanwhile(call, tool, run):
            return Refusal(run.say("guards.repeat_later"), "duplicate")
        return None


async def _ran_meanwhile(call: Call, tool: Tool, run: ActiveRun) -> bool:
    """While this one waited, the user may have asked again, and approved that instead."""
    if call.in_doubt:
        return False
    others = await later_calls(run.setup.journal, run.state)
    if call.new_when_asked and call.proposed is None:  # an earlier turn may have gone on, too
        if await was_made(run, tool, call):
            return True
        others += twins(run, tool, call, run.state.conversation.calls.values())
    begun = [c for c in others if (c.attempts or c.in_doubt or c.ran) and c.outcome != "failed"]
    return any(twins(run, tool, replace(call, id=""), begun))
