"""A client's calls as runs of an agent, so that every guard and promise holds for them."""

import os
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from steadyhand import ActiveRun, Agent, Call, Guard, Refusal, Reply, Run, Tool, ToolCall
from steadyhand.catalogue import say
from steadyhand.guards import Order, Selection, Truth
from steadyhand.jsondata import JsonObject

Proposal = tuple[str, JsonObject]  # a tool's name, and its arguments

_ANSWER_CHARACTERS = 500


@dataclass(slots=True)
class _Exchange:
    proposed: Proposal | None
    finished: Call | None = None


_exchange: ContextVar[_Exchange | None] = ContextVar("exchange", default=None)


def relay_agent(
    tools: Iterable[Tool],
    store: str | os.PathLike[str],
    guards: Iterable[Guard] = (),
    **options: Any,
) -> Agent:
    """The agent that serves these tools. In any process, it can resume a client's waiting write."""
    ours = [_ConnectionOrder(), _Unchecked(), Selection(most=2**31)]
    return Agent(_Proposer(), tools, store=store, guards=[*guards, *ours], **options)


async def relay(
    driving: Callable[[], Awaitable[Run]], proposed: Proposal | None = None
) -> tuple[Run, Call | None]:
    """The run, and its call if that has finished. Unlike `run.text`, the call is masked."""
    exchange = _Exchange(proposed)
    token = _exchange.set(exchange)
    try:
        run = await driving()
    finally:
        _exchange.reset(token)
    return run, exchange.finished or next(iter(run.calls), None)


class _Proposer:
    """In the model's place: proposes the client's call, then ends the run."""

    async def reply(self, request: Any, sink: Any) -> Reply:
        exchange = _exchange.get()
        if exchange and (proposed := exchange.proposed) and not request.answer_only:
            exchange.proposed = None
            return Reply(calls=[ToolCall("", *proposed)])
        for result in getattr(request.messages[-1], "results", ()):
            return Reply(f"{result.name}: {result.text[:_ANSWER_CHARACTERS]}")
        return Reply(say("mcp.not_run", request.language))


class _ConnectionOrder(Order):
    """A required read counts if it succeeded earlier on the connection: the client saw it."""

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        if tool is None or not tool.requires:
            return None
        calls = run.state.conversation.calls.values()
        earlier = [replace(each, round=0) for each in calls if each.name in tool.requires]
        widened = copy(run)
        widened.state = replace(run.state, calls=earlier)
        return await super().check_call(call, widened)


class _Unchecked(Truth):
    """The answer only quotes the result. The call itself is what the client gets."""

    async def check_answer(self, text: str, run: ActiveRun) -> None:
        if (exchange := _exchange.get()) and run.state.calls:
            exchange.finished = run.state.calls[0]
