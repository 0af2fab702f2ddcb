"""Deciding whether a proposed call may run, and whether a person must say so first."""

import asyncio
import difflib
import logging
import time
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any

from steadyhand import threads
from steadyhand.core.active import ActiveRun
from steadyhand.core.events import (
    ApprovalAsked,
    CallFinished,
    CallMatched,
    Delegated,
    Outcome,
    Reason,
    WriteAllowed,
)
from steadyhand.core.facts import clip
from steadyhand.core.limits import MAX_CALLS_PER_REPLY
from steadyhand.core.made import was_made
from steadyhand.core.state import Call, State
from steadyhand.core.stream import CallEnded
from steadyhand.core.tool import InvalidArguments, Tool
from steadyhand.errors import ToolError
from steadyhand.jsondata import JsonObject, well_formed

logger = logging.getLogger("steadyhand")


async def screen(run: ActiveRun, call: Call) -> None:
    tool = run.find_tool(call.name)
    if excess := _excess(run, call):
        return close(run, call, "skipped", excess)
    if tool is None:
        return close(run, call, "invalid", call.fault or _unknown_tool(run, call.name))

    arguments = tool.signature.normalize(call.arguments, run.context(call))
    run.record(
        CallMatched(call_id=call.id, name=tool.name, effect=tool.effect, arguments=arguments)
    )
    keywords = await vet(run, tool, call)
    if keywords is not None and tool.agent:
        run.record(Delegated(call_id=call.id, run_id=f"{run.state.id}-c{call.number}"))
    elif keywords is not None and tool.effect == "write":
        await _seek_approval(run, tool, call, keywords)
    return None


async def vet(run: ActiveRun, tool: Tool, call: Call) -> dict[str, Any] | None:
    """The call's keyword arguments; or None, having closed it as invalid or refused."""
    try:
        if call.fault:
            raise InvalidArguments(call.fault)
        keywords = bind(run, tool, call, call.arguments)
    except InvalidArguments as invalid:
        close(run, call, "invalid", run.say("calls.invalid", name=tool.name, why=invalid))
        return None
    for guard in run.setup.guards.check_call:
        if refusal := await guard.check_call(call, run):
            close(run, call, refusal.outcome, refusal.text, guard.name)
            return None
    return keywords


def bind(run: ActiveRun, tool: Tool, call: Call, arguments: JsonObject) -> dict[str, Any]:
    """The tool's keyword arguments, with real values if it may have them."""
    context = run.context(call)
    if run.vault.values and (tool.effect == "write" or tool.local):
        if invented := run.vault.invented(arguments):
            raise InvalidArguments(run.say("calls.invented_placeholder", placeholder=invented[0]))
        arguments = tool.signature.normalize(run.vault.reveal(arguments), context)
    return tool.signature.bind(arguments, context)


def close(run: ActiveRun, call: Call, outcome: Outcome, text: str, *guards: str) -> None:
    """Answer a call that does not run."""
    if call.in_doubt and outcome not in ("ok", "unknown"):  # an earlier attempt may have worked
        outcome, text = "unknown", f"{run.say('calls.unknown')} {text}"
    text = run.mask(well_formed(text))
    finish(
        run,
        call,
        CallFinished(call_id=call.id, outcome=outcome, result=text, shown=text, guards=[*guards]),
    )


def finish(run: ActiveRun, call: Call, event: CallFinished) -> None:
    run.record(event)
    if run.watcher:
        run.watcher.emit(CallEnded(call))


def doubt(state: State, call: Call, note: str | None = None) -> ApprovalAsked:
    asked = _question(state, call, "outcome_unknown", call.preview)
    asked.note = note
    return asked


def _question(
    state: State,
    call: Call,
    reason: Reason,
    preview: str | None = None,
    expires_at: float | None = None,
) -> ApprovalAsked:
    # The id starts with the run's, so that it alone is enough to find the run.
    return ApprovalAsked(
        call_id=call.id,
        id=f"{state.id}-{len(state.questions) + 1}",
        reason=reason,
        preview=preview,
        expires_at=expires_at,
    )


def _excess(run: ActiveRun, call: Call) -> str | None:
    limit = run.setup.limits.calls
    if limit and call.number + run.state.inner_calls > limit:
        return run.say("calls.over_limit", limit=limit)
    if call.number - run.state.batch[0].number >= MAX_CALLS_PER_REPLY:
        return run.say("calls.too_many_at_once", limit=MAX_CALLS_PER_REPLY)
    return None


def _unknown_tool(run: ActiveRun, name: str) -> str:
    name = clip(name, 80)
    names = [tool.name for tool in run.offered_tools()]
    if not names:
        return run.say("calls.no_tools", name=name)
    nearest = difflib.get_close_matches(name, {*names, *run.setup.tools}, n=1)
    guess = run.say("calls.did_you_mean", name=nearest[0]) if nearest else ""
    return run.say("calls.unknown_tool", name=name, guess=guess, names=", ".join(names[:40]))


async def _seek_approval(run: ActiveRun, tool: Tool, call: Call, keywords: dict[str, Any]) -> None:
    conversation = run.state.conversation
    repeat = not tool.repeatable and any(
        earlier.ran or earlier.outcome in (None, "denied")
        for earlier in twins(run, tool, call, conversation.calls.values())
    )
    repeat = repeat or await was_made(run, tool, call)
    try:
        if not repeat:
            allowed_by = conversation.allowed.get(tool.name)
            if allowed_by is None and await _consult(run, tool.ask, keywords) is False:
                allowed_by = "rule"
            if allowed_by:
                return run.record(WriteAllowed(call_id=call.id, by=allowed_by))
        preview = await _consult(run, tool.preview, keywords)
    except ToolError as error:  # it could not work, so nobody is bothered with it
        return close(run, call, "invalid", run.say("calls.invalid", name=tool.name, why=error))
    lifetime = run.setup.limits.approval_seconds
    return run.record(
        _question(
            run.state,
            call,
            "repeat" if repeat else "approval",
            None if preview is None else run.mask(well_formed(str(preview))),
            None if lifetime is None else time.time() + lifetime,
        )
    )


def twins(run: ActiveRun, tool: Tool, call: Call, others: Iterable[Call]) -> list[Call]:
    """Those of `others`, up to the call itself, that ask the same of the same tool."""

    def meaning(arguments: JsonObject | None) -> JsonObject | None:
        return None if arguments is None else tool.with_defaults(run.vault.reveal(arguments))

    wanted = meaning(call.arguments)
    return [
        each
        for each in takewhile(lambda each: each.id != call.id, others)
        if each.name == call.name and wanted in (meaning(each.arguments), meaning(each.proposed))
    ]


async def _consult(
    run: ActiveRun, callback: Callable[..., Any] | None, keywords: dict[str, Any]
) -> Any:
    """Call a tool's `ask` or `preview`. If it breaks, the person is simply asked."""
    if callback is None:
        return None
    try:
        async with asyncio.timeout(run.setup.limits.call_seconds):
            return await threads.call(callback, **keywords)
    except ToolError:
        raise
    except Exception:
        logger.exception("A tool's ask or preview function raised")
        return None
