"""Keeping a write from running, or being asked about, twice."""

from dataclasses import replace
from itertools import dropwhile

from steadyhand.core.active import ActiveRun
from steadyhand.core.facts import clip
from steadyhand.core.folding import fold
from steadyhand.core.guard import Guard, Refusal
from steadyhand.core.screening import twins
from steadyhand.core.state import Call, Conversation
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
        if call.decision and not tool.repeatable and await _ran_in_later_turn(call, tool, run):
            return Refusal(run.say("guards.repeat_later"), "duplicate")
        return None


async def _ran_in_later_turn(call: Call, tool: Tool, run: ActiveRun) -> bool:
    """While this one waited, the user may have asked again, and approved that instead."""
    start = run.state.start
    if start.session is None or call.in_doubt:
        return False
    turns = await run.setup.journal.turns(start.session, start.user)
    later = list(dropwhile(lambda turn: turn[0] != run.state.id, turns))[1:]
    others = [each for turn in later for each in fold(*turn, Conversation()).calls]
    begun = [each for each in others if each.attempts and each.outcome != "failed"]
    return any(twins(run, tool, replace(call, id=""), begun))
