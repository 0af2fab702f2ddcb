"""The facade: every way of running an agent ends in the one driver."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self, TypedDict, Unpack

from steadyhand import threads
from steadyhand.catalogue import language_of
from steadyhand.core import tracing
from steadyhand.core.active import ActiveRun, Instruct, Setup
from steadyhand.core.clock import now_in
from steadyhand.core.decisions import Decisions, reusable
from steadyhand.core.driver import drive, look_up
from steadyhand.core.events import RunStarted
from steadyhand.core.exchange import export, import_history
from steadyhand.core.folding import begin
from steadyhand.core.guard import Guard, Guards
from steadyhand.core.images import Image, urls_of
from steadyhand.core.journal import conversation_of, load
from steadyhand.core.limits import MAX_PROMPT_CHARACTERS, Limits
from steadyhand.core.messages import LanguageModel
from steadyhand.core.output import Output
from steadyhand.core.state import State
from steadyhand.core.stream import RunBegan, RunEnded, StreamEvent, Watcher
from steadyhand.core.tool import Tool
from steadyhand.core.views import Pending, Run, view
from steadyhand.errors import DefinitionError, UsageError
from steadyhand.guards import with_defaults
from steadyhand.journal import open_journal
from steadyhand.jsondata import JsonObject, is_data, well_formed
from steadyhand.models import resolve
from steadyhand.tools import tool
from steadyhand.tools.toolkit import Toolkit

Emit = Callable[[StreamEvent], None]


class RunOptions(TypedDict, total=False):
    """The keyword arguments of `Agent.run`."""

    session: str | None  # runs with the same session (and user) are one conversation
    user: str | None  # whose run it is; users share neither conversations nor caches
    metadata: JsonObject  # your own data, stored with the run
    history: Sequence[Any] | None  # OpenAI-style messages that come before the request
    images: Iterable[Image] | None  # shown to the model with the request
    deps: object  # reaches tools as `Context.deps`; never stored


class Agent:
    """A model, the tools it may call, and where its runs are kept.

    Args:
        model: A `Model`, a string such as "deepseek:deepseek-chat" or "local", or a list of
            these to fall back through.
        tools: Tools, toolkits, or plain functions, which count as writes.
        instructions: Added to the system prompt: text, or a function of the `Context`.
        deps: What tools find in `Context.deps`, unless a run brings its own.
        output: A type, such as a pydantic model. The answer is validated into `run.output`.
        store: The path of a SQLite file. By default runs are kept in memory.
        limits: How far one run may go.
        approve: Decides each waiting write, sync or async. Without it, the run pauses.
        guards: Added to the default guards; one of the same class replaces a default.
        timezone: The user's IANA zone; by default this machine's.
    """

    def __init__(
        self,
        model: str | LanguageModel | Sequence[str | LanguageModel] = "local",
        tools: Iterable[Callable[..., Any] | Toolkit] = (),
        *,
        instructions: str | Instruct | None = None,
        deps: object = None,
        output: Any = None,
        store: str | os.PathLike[str] | None = None,
        limits: Limits | None = None,
        approve: Callable[[Pending], bool | Awaitable[bool]] | None = None,
        guards: Iterable[Guard] = (),
        timezone: str | None = None,
    ) -> None:
        _expect("tools", tools, isinstance(tools, Iterable), "[tool, ...]")
        instructs = isinstance(instructions, str | None) or callable(instructions)
        _expect("instructions", instructions, instructs, "str | function(context) -> str")
        _expect("limits", limits, isinstance(limits, Limits | None), "Limits(...)")
        _expect("approve", approve, approve is None or callable(approve), "function(call) -> bool")
        _expect("guards", guards, isinstance(guards, Iterable), "[guard, ...]")
        _expect("store", store, isinstance(store, str | os.PathLike | None), '"runs.db"')
        _expect("timezone", timezone, isinstance(timezone, str | None), '"Asia/Shanghai"')
        if timezone is not None:
            now_in(timezone)
        self._approve = approve
        self._timezone = timezone
        model = resolve(model)
        self._setup = Setup(
            model,
            _by_name(tools),
            Guards(with_defaults(guards)),
            open_journal(store),
            limits or Limits(),
            instructions if isinstance(instructions, str) else "",
            getattr(model, "window", None),
            instructions if callable(instructions) else None,
            deps,
            None if output is None else _output(output),
        )

    async def run(self, prompt: str, **options: Unpack[RunOptions]) -> Run:
        """Answer a request, or go as far as the first write that needs a person."""
        return await self._start(prompt, options, None)

    def run_sync(self, prompt: str, **options: Unpack[RunOptions]) -> Run:
        return threads.run_blocking(self._start(prompt, options, None))

    def stream(self, prompt: str, **options: Unpack[RunOptions]) -> AsyncIterator[StreamEvent]:
        """Like `run`, yielding text, calls and results. The last event has `.run`."""
        return _observe(lambda emit: self._start(prompt, options, emit))

    async def resume(
        self, run_id: str, *, deps: object = None, **decisions: Unpack[Decisions]
    ) -> Run:
        """Go on with a waiting or interrupted run, from any process. Safe to repeat."""
        return await self._resume(run_id, decisions, deps, None)

    def resume_sync(
        self, run_id: str, *, deps: object = None, **decisions: Unpack[Decisions]
    ) -> Run:
        return threads.run_blocking(self._resume(run_id, decisions, deps, None))

    def resume_stream(
        self, run_id: str, *, deps: object = None, **decisions: Unpack[Decisions]
    ) -> AsyncIterator[StreamEvent]:
        return _observe(lambda emit: self._resume(run_id, decisions, deps, emit))

    async def cancel(self, run_id: str) -> Run:
        """End a waiting or interrupted run without running anything more."""
        state = await self._load_root(run_id)
        await drive(ActiveRun(self._setup, state, None, new=False), cancel=True)
        return view(state, self._setup.output)

    async def get(self, run_id: str) -> Run:
        """A run as it stands, without going on with it."""
        return view(await look_up(self._setup.journal, run_id), self._setup.output)

    async def messages(self, run_id: str) -> list[JsonObject]:
        """The conversation up to and including this run, as OpenAI-style messages."""
        return export(await load(self._setup.journal, run_id))

    def as_tool(self, name: str, description: str) -> Tool:
        """This agent as a tool of another, whose store, approvals, limits and policy then apply."""
        from steadyhand.tools.agents import agent_tool

        return agent_tool(self._setup, name, description)

    def as_router(self) -> Self:
        """An agent like this one that hands each task to a specialist: one for each toolkit."""
        from steadyhand.tools.agents import specialists

        router = copy(self)
        router._setup = replace(self._setup, tools=_by_name(specialists(self._setup)))
        return router

    async def _start(self, prompt: str, options: RunOptions, emit: Emit | None) -> Run:
        _check_names(options, RunOptions)
        if not isinstance(prompt, str) or not prompt.strip():
            raise UsageError("run.bad_prompt")
        if len(prompt) > MAX_PROMPT_CHARACTERS:
            raise UsageError("run.prompt_too_long", length=len(prompt), limit=MAX_PROMPT_CHARACTERS)
        session, user = options.get("session"), options.get("user")
        for name, text in (("session", session), ("user", user)):
            _expect(name, text, text is None or is_data(text, str), "str")
        metadata = options.get("metadata") or {}
        _expect("metadata", metadata, not metadata or is_data(metadata, dict), "JSON")
        history = options.get("history")
        _expect("history", history, isinstance(history, list | tuple | None), "[message, ...]")
        conversation = await conversation_of(self._setup.journal, session, user)
        now = now_in(self._timezone)
        start = RunStarted(
            prompt=conversation.vault.conceal(well_formed(prompt)),
            now=now.isoformat(timespec="seconds"),
            zone=str(now.tzinfo),
            language=language_of(prompt),
            salt=conversation.vault.salt or os.urandom(8).hex(),
            session=session,
            user=user,
            metadata=metadata,
            images=urls_of(options.get("images")),
        )
        state = begin(os.urandom(6).hex(), start, conversation)
        active = self._activate(state, options.get("deps"), emit, new=True)
        if history:
            import_history(active, history)
        return await tracing.invoke_agent(state, self._drive(active, None))

    async def _resume(
        self, run_id: str, decisions: Decisions, deps: object, emit: Emit | None
    ) -> Run:
        _check_names(decisions, Decisions)
        state, decisions = await self._load_root(run_id), reusable(decisions)
        active = self._activate(state, deps, emit, new=False)
        return await tracing.invoke_agent(state, self._drive(active, decisions))

    async def _load_root(self, run_id: str) -> State:
        """A sub-agent's run goes on only as part of the outermost one."""
        state = await load(self._setup.journal, run_id)
        return await load(self._setup.journal, state.root) if state.start.parent else state

    def _activate(self, state: State, deps: object, emit: Emit | None, *, new: bool) -> ActiveRun:
        watcher = Watcher(emit, state.conversation.vault) if emit else None
        setup = self._setup if deps is None else replace(self._setup, deps=deps)
        return ActiveRun(setup, state, watcher, new=new)

    async def _drive(self, active: ActiveRun, decisions: Decisions | None) -> Run:
        state = active.state
        if active.watcher:
            active.watcher.emit(RunBegan(state.id))
        while True:
            await drive(active, decisions)
            run = view(state, self._setup.output)
            # Only a person can know whether an interrupted write happened.
            if not self._approve or not run.pending or run.pending[0].reason == "outcome_unknown":
                return run
            call = run.pending[0]
            verdict = await threads.call(self._approve, call)
            if verdict and verdict is not True:  # input() returning "no" must not approve
                raise UsageError("run.bad_approval", value=repr(verdict))
            decisions = Decisions(approve=[call.id]) if verdict else Decisions(deny=[call.id])
            decisions["by"] = "approve function"


async def _observe(
    start: Callable[[Emit], Coroutine[Any, Any, Run]],
) -> AsyncIterator[StreamEvent]:
    events: asyncio.Queue[StreamEvent | None] = asyncio.Queue()
    task = asyncio.create_task(start(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            yield event
        yield RunEnded(task.result())
    finally:
        if task.cancel():  # the reader left early: return only once the run is let go
            await asyncio.wait([task])


def _by_name(given: Iterable[Callable[..., Any] | Toolkit]) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for entry in given:
        for each in entry if isinstance(entry, Toolkit) else [tool(entry)]:
            if each.name in tools:
                raise DefinitionError("run.duplicate_tool", name=each.name)
            tools[each.name] = each
    for each in tools.values():
        if missing := each.requires.keys() - tools.keys():
            raise DefinitionError("run.required_tool_missing", name=each.name, other=min(missing))
    return tools


def _output(kind: Any) -> Output:
    from steadyhand.tools.output import output_of  # pydantic's schema builder takes long to load

    return output_of(kind)


def _expect(name: str, value: object, fits: bool, expected: str) -> None:
    if not fits:
        raise UsageError("run.bad_option", name=name, expected=expected, value=f"{value!r:.80}")


def _check_names(given: Iterable[str], known: type) -> None:
    """A misspelt `deny=` or `session=` must not be ignored."""
    for name in given:
        names = known.__annotations__
        _expect("keyword", name, name in names, " | ".join(names))
