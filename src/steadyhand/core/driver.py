"""The one loop: decide, perform, append. New, streamed, resumed and recovered runs all use it."""

from typing import assert_never

from steadyhand.core import execution, nesting, rounds, screening, tracing
from steadyhand.core.active import ActiveRun
from steadyhand.core.decide import (
    AskModel,
    CheckAnswer,
    Close,
    Delegate,
    Doubt,
    Pause,
    ReachLimit,
    RunReads,
    RunWrite,
    Screen,
    decide,
)
from steadyhand.core.decisions import Decisions, expired, record_decisions
from steadyhand.core.events import LimitReached
from steadyhand.core.facts import facts
from steadyhand.core.folding import apply
from steadyhand.core.journal import Journal, catch_up, hold, load
from steadyhand.core.limits import Limits
from steadyhand.core.state import Call, State
from steadyhand.errors import ModelError, StoreError


async def drive(
    run: ActiveRun, decisions: Decisions | None = None, *, cancel: bool = False
) -> None:
    """Hold the run and take it to its next pause. With `cancel`, end it instead."""
    state, journal = run.state, run.setup.journal
    finished = False
    await hold(journal, state.id)
    try:
        if run.stored:
            await catch_up(journal, state)
        if finished := state.end is not None:
            return
        if cancel:
            await _cancel(run)
        else:
            if run.setup.instruct:
                await run.settle_instructions()
            if state.questions or decisions:
                await record_decisions(run, decisions or {})
            for call in [call for call in state.batch if call.child]:
                await _delegate(run, call, decisions)
            await _advance(run)
        await run.commit()
        if finished := state.end is not None:
            for guard in run.setup.guards.after_run:
                await guard.after_run(run)
    except (ModelError, StoreError) as error:
        error.run_id = state.id if run.stored else None
        raise
    finally:
        await journal.release(state.id, finished=finished)


async def _advance(run: ActiveRun) -> None:
    while True:
        match decide(run.state, run.setup.limits):
            case AskModel():
                await run.commit()
                await rounds.ask_model(run)
            case Screen(calls):
                for call in calls:
                    await screening.screen(run, call)
            case RunReads(calls):
                await run.commit()
                await execution.run_reads(run, nesting.take_turns(run, calls), _delegate)
            case Delegate(call):
                await _delegate(run, call)
            case RunWrite(call):
                await execution.run_write(run, call)
                await run.commit()
            case Doubt(call):
                run.record(screening.doubt(run.state, call))
            case Close(call, outcome):
                execution.close_write(run, call, outcome)
            case CheckAnswer(reply):
                await rounds.check_answer(run, reply)
            case ReachLimit(reason, limit):
                rounds.reach_limit(run, reason, run.say(f"limits.{reason}", limit=limit))
            case Pause():
                return
            case step:
                assert_never(step)


async def _delegate(
    run: ActiveRun, call: Call, decisions: Decisions | None = None, *, cancel: bool = False
) -> None:
    """A sub-agent moves only while its parent is held, so one lock guards the whole family."""
    if child := await nesting.enter(run, call):
        await tracing.invoke_agent(child.state, drive(child, decisions, cancel=cancel), call.name)
        if child.state.end:
            await nesting.leave(run, call)


async def _cancel(run: ActiveRun) -> None:
    """Nothing more runs. A write that may have happened still waits for a person."""
    state = run.state
    run.record(LimitReached(reason="cancelled", explanation=run.say("limits.cancelled")))
    for call in list(state.batch):
        if call.child:
            await _delegate(run, call, cancel=True)
        elif call.attempt:
            run.record(screening.doubt(state, call))
        elif call.outcome is None and not (call.in_doubt and call.question):
            screening.close(run, call, "skipped", run.say("calls.cancelled"))
    if not state.batch:
        rounds.end(run, facts(state), "stopped", "cancelled")


async def look_up(journal: Journal, run_id: str) -> State:
    """A run's state, with what needs no agent brought up to date: expiry, and dead writes."""
    state = await load(journal, run_id)
    overdue = any(
        expired(each) or any(call.attempt for call in each.batch) for each in state.with_children()
    )
    if not overdue or not await journal.acquire(state.root):  # held: its process is alive
        return state
    try:
        await catch_up(journal, state)
        for each in state.with_children():
            step = decide(each, Limits())
            doubts = [screening.doubt(each, step.call)] if isinstance(step, Doubt) else []
            if events := [*doubts, *expired(each)]:
                for event in events:
                    apply(each, event)
                await journal.append(each, events)
    finally:
        await journal.release(state.root, finished=False)
    return state
