"""Running calls: through the guards, within a time limit, whatever the tool does."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from steadyhand.core import tracing
from steadyhand.core.active import ActiveRun
from steadyhand.core.decide import Doubt, decide
from steadyhand.core.events import CallFinished, Outcome, WriteStarted
from steadyhand.core.facts import clip
from steadyhand.core.guard import Proceed, Result
from steadyhand.core.images import LABEL, MAX_IMAGES, found_images
from steadyhand.core.made import note_made
from steadyhand.core.results import UnusableResult, to_data
from steadyhand.core.screening import bind, close, doubt, finish, logger, vet
from steadyhand.core.state import Call
from steadyhand.core.stream import CallBegan
from steadyhand.core.tool import InvalidArguments, Tool
from steadyhand.errors import OutcomeUnknown, ToolError, UsageError
from steadyhand.jsondata import Json, as_text, well_formed
from steadyhand.threads import in_thread

_ERROR_CHARACTERS = 500


def tool_for(run: ActiveRun, call: Call) -> Tool:
    """The tool of a call that may have been screened by another process."""
    tool = run.find_tool(call.name)
    if tool is None or tool.effect != call.effect or bool(tool.agent) != bool(call.run_id):
        raise UsageError("run.tool_missing", name=call.name, effect=call.effect)
    return tool


async def run_reads(
    run: ActiveRun, calls: list[Call], delegate: Callable[[ActiveRun, Call], Awaitable[None]]
) -> None:
    async def read(call: Call) -> None:
        if call.run_id:
            await delegate(run, call)
        else:
            finish(run, call, await execute(run, tool_for(run, call), call))

    if len(calls) == 1:
        return await read(calls[0])
    tasks = [asyncio.create_task(read(call)) for call in calls]
    try:
        await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        if any(call.run_id for call in calls):  # they must let go of their runs before we do
            await asyncio.wait(tasks)
        await run.commit()  # those that finished did run, and belong in the log
        raise


async def run_write(run: ActiveRun, call: Call) -> None:
    tool = tool_for(run, call)
    if await vet(run, tool, call) is None:  # much may have changed since it was proposed
        return
    run.record(WriteStarted(call_id=call.id, idempotent=tool.idempotent))
    await run.commit()  # if this fails, the tool does not run
    event = await execute(run, tool, call)
    if event.outcome == "timeout":  # it may still happen: like a crash, a start without an end
        if isinstance(decide(run.state, run.setup.limits), Doubt):
            run.record(doubt(run.state, call, as_text(event.result)))
        return
    if event.outcome != "ok" and call.in_doubt:
        event.outcome, event.shown = "unknown", f"{run.say('calls.unknown')} {event.shown}"
    if call.proposed is not None:
        note = run.say("calls.edited", arguments=as_text(call.arguments))
        event.shown = f"{event.shown}\n{note}"
    finish(run, call, event)
    await run.commit()
    if event.outcome == "ok":
        await note_made(run, tool, call)


def close_write(run: ActiveRun, call: Call, outcome: Outcome) -> None:
    text = run.say(f"calls.{'happened' if outcome == 'ok' else outcome}")
    if call.decision and call.decision.note:
        text = f"{text} {run.say('calls.note', note=call.decision.note)}"
    close(run, call, outcome, text)


async def execute(
    run: ActiveRun, tool: Tool, call: Call, proceed: Proceed | None = None
) -> CallFinished:
    """Take the call through the guards: to the tool's function, or to `proceed` in its place."""
    images: dict[str, str] = {}
    if proceed is None:
        if run.watcher:
            run.watcher.emit(CallBegan(call))
        proceed = partial(_invoke, run, tool, images)
    for guard in reversed(run.setup.guards.run_call):
        proceed = partial(_through, guard.run_call, run, proceed)
    began = time.perf_counter()
    result = await tracing.execute_tool(call, proceed(call))
    if result.outcome != "ok" and isinstance(result.value, str):
        # Cut only after masking: half a phone number would not be recognised.
        result.value = clip(result.value, _ERROR_CHARACTERS)
        result.text = run.say("calls.failed", name=tool.name, error=result.value)
    if call.resolved:
        result.notes.append(run.say("calls.resolved", arguments=as_text(call.resolved)))
    if images or tool.cache:
        images = await _images_of(run, tool, result, images)
    text = as_text(result.value) if result.text is None else result.text
    return CallFinished(
        call_id=call.id,
        outcome=result.outcome,
        result=result.value,
        shown="\n".join([text, *result.notes]),
        seconds=time.perf_counter() - began,
        cached=result.cached,
        guards=result.guards,
        images=list(images.values())[:MAX_IMAGES],
    )


async def _images_of(
    run: ActiveRun, tool: Tool, result: Result, found: dict[str, str]
) -> dict[str, str]:
    """Those whose labels the guards let through. A cached result's come from the cache."""
    labels = LABEL.findall(as_text(result.value))
    if len(set(labels)) > MAX_IMAGES:
        result.notes.append(run.say("images.left_out", limit=MAX_IMAGES))
    recall = run.setup.journal.recall
    if result.cached:
        found = {label: await recall(label) for label in labels[:MAX_IMAGES]}
    return {label: url for label in labels if (url := found.get(label))}


def _through(hook: Callable[..., Any], run: ActiveRun, proceed: Proceed, call: Call) -> Any:
    return hook(call, run, proceed)


async def _invoke(run: ActiveRun, tool: Tool, images: dict[str, str], call: Call) -> Result:
    seconds = tool.timeout or run.setup.limits.call_seconds
    if tool.effect == "read" and (left := run.seconds_left()) is not None:
        seconds = min(seconds, left)
    deadline, collecting = asyncio.timeout(seconds), found_images.set(images)
    try:
        async with deadline:
            value = await _call(tool.function, bind(run, tool, call, call.arguments))
    except UnusableResult as unusable:  # a write has happened all the same, and must not repeat
        return Result(run.say(unusable.args[0]), "ok" if tool.effect == "write" else "failed")
    except OutcomeUnknown as error:
        return Result(well_formed(str(error)), "timeout")
    except (ToolError, InvalidArguments, UsageError) as error:
        return Result(well_formed(str(error)), "failed")
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        if task and task.cancelling():
            raise asyncio.CancelledError from error
        if deadline.expired():
            return Result(run.say("calls.timeout", seconds=seconds), "timeout")
        logger.exception("Tool %s raised, in run %s", tool.name, run.state.id)
        return Result(well_formed(f"{type(error).__name__}: {error}"), "failed")
    finally:
        found_images.reset(collecting)
    if tool.cache:  # a little longer than the result that names them
        for label, url in images.items():
            await run.setup.journal.remember(label, url, tool.cache + 60)
    return Result(value)


async def _call(function: Callable[..., Any], keywords: dict[str, Any]) -> Json:
    def blocking() -> Any:
        value = function(**keywords)
        # Converted on this thread, to which a generator or a database cursor may be bound.
        return value if inspect.isawaitable(value) else to_data(value)

    is_async = inspect.iscoroutinefunction(function)
    value = function(**keywords) if is_async else await in_thread(blocking)
    return to_data(await value) if inspect.isawaitable(value) else value
