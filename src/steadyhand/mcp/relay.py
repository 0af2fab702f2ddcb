"""A client's calls as runs of an agent, so that every guard and promise holds for them."""

import os
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from steadyhand import (
    ActiveRun,
    Agent,
    Call,
    Guard,
    Refusal,
    Reply,
    Request,
    Run,
    TextSink,
    Tool,
    ToolCall,
)
from steadyhand.catalogue import say
from steadyhand.guards import Order, Selection, Truth
from steadyhand.guards.results.pages import TOOL as PAGING_TOOL
from steadyhand.guards.results.reader import handle_of
from steadyhand.jsondata import JsonObject, digest

Proposal = tuple[str, JsonObject]  # a tool's name, and its arguments

_ANSWER_CHARACTERS = 500
_LONG_RESULTS = 100
_A_YEAR = 365 * 86400.0


@dataclass(slots=True)
class Recalled:
    """What a client may still refer to when the conversation has been shortened."""

    values: dict[str, str] = field(default_factory=dict, repr=False)  # by placeholder
    long: dict[str, Call] = field(default_factory=dict)  # results with more pages, by handle


@dataclass(slots=True)
class _Exchange:
    proposed: Proposal | None
    recalled: Recalled
    finished: Call | None = None


_exchange: ContextVar[_Exchange | None] = ContextVar("exchange", default=None)


def relay_agent(
    tools: Iterable[Tool],
    store: str | os.PathLike[str],
    guards: Iterable[Guard] = (),
    **options: Any,
) -> Agent:
    """The agent that serves these tools. In any process, it can resume a client's waiting write."""
    ours = [_Proposer(), _ConnectionOrder(), _Unchecked(), Selection(most=2**31)]
    return Agent(_NoModel(), tools, store=store, guards=[*guards, *ours], **options)


async def relay(
    driving: Callable[[], Awaitable[Run]], recalled: Recalled, proposed: Proposal | None = None
) -> tuple[Run, Call | None]:
    """The run, and its call if that has finished. Unlike `run.text`, the call is masked."""
    exchange = _Exchange(proposed, recalled)
    token = _exchange.set(exchange)
    try:
        run = await driving()
    finally:
        _exchange.reset(token)
    call = exchange.finished or next(iter(run.calls), None)
    if call and handle_of(call) in call.shown:
        recalled.long[handle_of(call)] = call
        if len(recalled.long) > _LONG_RESULTS:
            del recalled.long[next(iter(recalled.long))]
    return run, call


class _NoModel:
    """Ends the run by quoting its result."""

    guided = True  # it cannot summarise, so old calls leave as a digest
    window = 8000  # nobody reads the history, and each call loads it

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        for result in getattr(request.messages[-1], "results", ()):
            return Reply(f"{result.name}: {result.text[:_ANSWER_CHARACTERS]}")
        return Reply(say("mcp.not_run", request.language))


class _Proposer(Guard):
    """Proposes the client's call, having brought back what it names and the history has lost."""

    async def before_round(self, run: ActiveRun) -> Reply | None:
        exchange = _exchange.get()
        if exchange is None or exchange.proposed is None:
            return None
        (name, arguments), exchange.proposed = exchange.proposed, None
        recalled = exchange.recalled
        recalled.values |= run.vault.values
        run.vault.values = recalled.values  # all, so that no old placeholder gets a new meaning
        if name == PAGING_TOOL and (call := recalled.long.get(str(arguments.get("handle")))):
            run.state.conversation.calls.setdefault(call.id, call)
        return Reply(calls=[ToolCall("", name, arguments)])

    async def after_run(self, run: ActiveRun) -> None:
        exchange = _exchange.get()
        if exchange and run.vault.values is not exchange.recalled.values:  # it was resumed
            exchange.recalled.values |= run.vault.values


class _ConnectionOrder(Order):
    """A required read counts if it succeeded earlier on the connection: the client saw it.

    It is noted in the store, where another process that approves the write finds it too.
    """

    async def after_run(self, run: ActiveRun) -> None:
        for call in run.state.calls:
            needing = [tool for tool in run.setup.tools.values() if call.name in tool.requires]
            for tool in needing if call.outcome == "ok" else ():
                key = _key(run, tool, call.name, call)
                await run.setup.journal.remember(key, call.arguments, _A_YEAR)

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        if tool is None or not tool.requires:
            return None
        earlier = []
        for name in tool.requires:
            arguments = await run.setup.journal.recall(_key(run, tool, name, call))
            if arguments is not None:
                earlier.append(Call("", name, arguments, outcome="ok"))
        widened = copy(run)
        widened.state = replace(run.state, calls=earlier)
        return await super().check_call(call, widened)


def _key(run: ActiveRun, tool: Tool, required: str, call: Call) -> str:
    """The same for a call of `tool` and for a call of `required` that lets it run."""
    tools, names = run.setup.tools, list(tool.requires[required])
    if "*" in names:
        own, other = (each.parameters.get("properties", {}) for each in (tool, tools[required]))
        names = [name for name in own if name in other]
    arguments = tools[call.name].with_defaults(call.arguments)
    values = [arguments.get(name) for name in names]
    return digest([run.state.start.session, required, names, values])


class _Unchecked(Truth):
    """The answer only quotes the result. The call itself is what the client gets."""

    async def check_answer(self, text: str, run: ActiveRun) -> None:
        if (exchange := _exchange.get()) and run.state.calls:
            exchange.finished = run.state.calls[0]
