"""Asking the model, and ending a run with an answer."""

import asyncio
import os
import time
from typing import Literal

from steadyhand.core import tracing
from steadyhand.core.active import ActiveRun
from steadyhand.core.compaction import compact, is_full
from steadyhand.core.events import Hinted, LimitReached, ModelReplied, Reply, RunFinished
from steadyhand.core.facts import clip, facts
from steadyhand.core.guard import Hint, Stop
from steadyhand.core.messages import Request
from steadyhand.core.nesting import as_one_agent
from steadyhand.core.output import CORRECTIONS, InvalidOutput
from steadyhand.errors import ModelError
from steadyhand.jsondata import well_formed

_EMPTY_REPLIES = 3
_REFUSALS = 6  # for length, of one request; each halves the history at least
_LEAST_SECONDS_FOR_LAST_ANSWER = 5


async def ask_model(run: ActiveRun) -> None:
    state = run.state
    if (
        state.limit and state.limit.reason == "cancelled"
    ):  # it only waited for a doubt to be settled
        return end(run, facts(state))
    for guard in () if state.limit else run.setup.guards.before_round:
        match await guard.before_round(run):
            case Hint(text):
                run.record(Hinted(guard=guard.name, text=run.mask(text)))
            case Stop(reason, explanation):
                return reach_limit(run, reason, run.mask(explanation))
            case Reply() as reply:
                return _record_reply(run, reply, 0.0)

    seconds = run.seconds_left()
    if state.limit and run.setup.limits.seconds:
        seconds = max(run.setup.limits.seconds / 2, _LEAST_SECONDS_FOR_LAST_ANSWER)
    began = time.perf_counter()
    try:
        asking = _reply(run)
        reply = await (asking if seconds is None else asyncio.wait_for(asking, seconds))
    except (ModelError, TimeoutError) as error:
        if run.watcher:
            run.watcher.reset()
        if state.limit:
            return end(run, facts(state))
        if isinstance(error, ModelError) or seconds is None:
            raise
        return reach_limit(run, "time", run.say("limits.time", limit=run.setup.limits.seconds))
    if state.limit and reply.calls:  # its text only announces calls that will not run
        reply = Reply(usage=reply.usage)
    return _record_reply(run, reply, time.perf_counter() - began)


async def _reply(run: ActiveRun) -> Reply:
    model, request, refusals = run.setup.model, _request(run), 0
    if is_full(run, request) and await compact(run, request):
        request = _request(run)
    while True:
        try:
            return await tracing.chat(model, model.reply(request, run.watcher))
        except ModelError as error:
            refusals += 1
            too_long = error.code == "models.context_length" and refusals <= _REFUSALS
            if not too_long or not await compact(run, request, refused=True):
                raise
        if run.watcher:
            run.watcher.reset()
        request = _request(run)


def reach_limit(run: ActiveRun, reason: str, explanation: str) -> None:
    run.record(LimitReached(reason=reason, explanation=explanation))
    run.record(Hinted(guard="Limits", text=run.say("limits.answer_now", why=explanation)))


async def check_answer(run: ActiveRun, reply: Reply) -> None:
    state = run.state
    if not reply.text.strip():
        if state.limit or reply.cut or state.empty_replies >= _EMPTY_REPLIES:
            return end(run, facts(state), "stopped", "length" if reply.cut else "empty")
        return run.record(Hinted(guard="Empty", text=run.say("model.empty_reply")))
    output = None
    if run.setup.output:
        try:
            output = run.setup.output.find(reply.text, run.vault, state.language)
        except InvalidOutput as fault:
            return _correct_output(run, reply, clip(run.mask(well_formed(str(fault))), 1000))
    judged = as_one_agent(run)
    for guard in run.setup.guards.check_answer:
        if correction := await guard.check_answer(reply.text, judged):
            if state.limit or guard.name in state.hinted:
                text = correction.fallback or facts(state)
                if output:
                    why = run.say("output.rejected", guard=guard.name)
                    return end(run, text, "stopped", "output", why=why)
                return end(run, text, "done", guard.name)
            if run.watcher:
                run.watcher.reset()
            return run.record(Hinted(guard=guard.name, text=run.mask(correction.text)))
    return (
        end(run, reply.text, "stopped", "length")
        if reply.cut
        else end(run, reply.text, output=output)
    )


def _correct_output(run: ActiveRun, reply: Reply, why: str) -> None:
    if reply.cut:
        return end(run, reply.text, "stopped", "length")
    if run.state.limit or run.state.output_corrections >= CORRECTIONS:
        why = run.say("output.never_fitted", why=why)
        return end(run, reply.text, "stopped", "output", why=why)
    if run.watcher:
        run.watcher.reset()
    return run.record(Hinted(guard="Output", text=run.say("output.correct", why=why)))


def end(
    run: ActiveRun,
    text: str,
    status: Literal["done", "stopped"] = "done",
    reason: str | None = None,
    *,
    why: str | None = None,
    output: str | None = None,
) -> None:
    if limit := run.state.limit:
        status, reason = "stopped", limit.reason
    if status == "stopped":
        why = limit.explanation if limit else why or run.say(f"limits.{reason}")
        text = f"{text}\n\n{run.say('limits.stopped', why=why)}"
    run.record(RunFinished(status=status, text=text, reason=reason, output=output))
    if run.watcher:
        run.watcher.complete(text)


def _request(run: ActiveRun) -> Request:
    state, output = run.state, run.setup.output
    return Request(
        run.system,
        state.conversation.messages,
        run.offered_tools(),
        state.language,
        run.now,
        run.setup.instructions,
        answer_only=state.limit is not None,
        registered=run.setup.tools,
        output_schema=output.schema if output else None,
    )


def _record_reply(run: ActiveRun, reply: Reply, seconds: float) -> None:
    taken, seen = run.state.conversation.calls, set()
    for call in reply.calls:
        if not call.id or call.id in taken or call.id in seen:
            call.id = f"call_{os.urandom(8).hex()}"
        seen.add(call.id)
    if run.vault.values:
        for placeholder in run.vault.mentioned([reply.text, *(c.arguments for c in reply.calls)]):
            run.vault.keep(placeholder)
    if run.watcher and reply.calls:
        run.watcher.complete(reply.text)
    run.record(ModelReplied(reply=reply, seconds=seconds))
