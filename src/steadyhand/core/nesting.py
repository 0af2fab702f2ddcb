"""Sub-agents: a call that is a run of its own, on its parent's journal and within its limits."""

import time
from copy import copy
from dataclasses import replace

from steadyhand.core.active import ActiveRun, Setup
from steadyhand.core.events import SubAgentEnded
from steadyhand.core.execution import execute, tool_for
from steadyhand.core.family import all_calls, handed_down
from steadyhand.core.folding import begin
from steadyhand.core.guard import Result
from steadyhand.core.limits import Limits
from steadyhand.core.screening import close, finish, vet
from steadyhand.core.state import Call
from steadyhand.core.stream import CallBegan, StreamEvent, Watcher
from steadyhand.core.tool import Tool
from steadyhand.jsondata import loads

_SHARED = ("calls", "tokens", "seconds")  # one budget for the whole family


async def enter(run: ActiveRun, call: Call) -> ActiveRun | None:
    """The call's sub-agent, found or begun; or None, having closed the call."""
    tool, state = tool_for(run, call), run.state
    assert tool.agent and call.run_id
    left = _left(run)
    if new := call.child is None:
        if spent := next((name for name, rest in left.items() if rest <= 0), None):
            limit = getattr(run.setup.limits, spent)
            why = run.say(f"limits.{'time' if spent == 'seconds' else spent}", limit=limit)
            close(run, call, "skipped", run.say("agents.nothing_left", why=why))
            return None
        if tool.effect == "write" and await vet(run, tool, call) is None:
            return None
        start = replace(state.start, prompt=call.arguments["task"], parent=state.id, at=time.time())
        call.child = begin(call.run_id, start, handed_down(state, call))
        if run.watcher:
            run.watcher.emit(CallBegan(call))
    limits = _within(tool.agent.limits, run.setup.limits, left)
    if limits.window is None and repr(tool.agent.model) == repr(run.setup.model):
        limits = replace(limits, window=run.setup.limits.window)
    setup = replace(
        tool.agent,
        journal=run.setup.journal,
        deps=tool.agent.deps if run.setup.deps is None else run.setup.deps,
        guards=tool.agent.guards.under(run.setup.guards),
        limits=limits,
    )
    assert call.child
    return ActiveRun(setup, call.child, _calls_only(run), new=new, parent=run)


async def leave(run: ActiveRun, call: Call) -> None:
    """Make the answer of a sub-agent that has ended the result of its call."""
    child = call.child
    assert child and child.end
    answer, calls = child.end.text, all_calls(child)
    typed = child.end.output if child.end.status == "done" else None

    async def answered(_: Call) -> Result:
        return Result(loads(typed) if typed else answer)

    event = await execute(run, tool_for(run, call), call, answered)
    event.seconds = child.seconds
    # A write that went wrong is made up for only by a later call of the same tool.
    last = {each.name: each for each in calls if each.effect == "write"}
    happened = all(each.outcome in ("ok", "duplicate") for each in last.values()) and not any(
        each.outcome in ("denied", "expired", "unknown") for each in calls
    )
    run.record(
        SubAgentEnded(
            call_id=call.id,
            calls=[each.record() for each in calls],
            allowed=dict(child.conversation.allowed),
            usage=child.usage,
            seconds=child.seconds,
            complete=happened and child.end.status == "done",
        )
    )
    finish(run, call, event)


def take_turns(run: ActiveRun, reads: list[Call]) -> list[Call]:
    """The reads to start now. Side by side, sub-agents could each spend all that is left."""
    limits = run.setup.limits
    if len(reads) == 1 or not (limits.calls or limits.tokens):
        return reads
    first = next((call for call in reads if call.run_id), None)
    return [call for call in reads if call is first or not call.run_id]


def as_one_agent(run: ActiveRun) -> ActiveRun:
    """The run as the answer is judged: with its sub-agents' calls and tools as its own."""
    calls = all_calls(run.state)
    if calls is run.state.calls:
        return run
    whole = copy(run)
    whole.state = replace(run.state, calls=calls)
    whole.setup = replace(run.setup, tools=_all_tools(run.setup))
    return whole


def _all_tools(setup: Setup) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for name, tool in setup.tools.items():
        if tool.agent:
            tools |= _all_tools(tool.agent)
        tools[name] = replace(tool, effect="read") if tool.agent else tool
    return tools


def _left(run: ActiveRun) -> dict[str, float]:
    state, limits = run.state, run.setup.limits
    spent = len(state.calls) + state.inner_calls, state.usage.total_tokens, state.seconds
    return {
        name: limit - used
        for name, used in zip(_SHARED, spent, strict=True)
        if (limit := getattr(limits, name))
    }


def _within(own: Limits, parent: Limits, left: dict[str, float]) -> Limits:
    changes = {
        name: getattr(parent, name)
        for name in ("rounds", "call_seconds")
        if getattr(own, name) == getattr(Limits(), name)
    }
    bounds = {**left, "approval_seconds": parent.approval_seconds}
    for name, bound in bounds.items():
        if bound is not None:
            bound = bound if bound > 0 else 1  # it was resumed under lower limits
            changes[name] = min(bound, getattr(own, name) or bound)
    return replace(own, **changes)


def _calls_only(run: ActiveRun) -> Watcher | None:
    """A stream shows what a sub-agent does. What it says is for its parent alone."""
    if (watcher := run.watcher) is None:
        return None

    def emit(event: StreamEvent) -> None:
        if event.type in ("call", "result"):
            watcher.emit(event)

    return Watcher(emit, run.vault)
