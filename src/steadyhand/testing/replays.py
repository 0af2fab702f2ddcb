"""Playing a stored run again, against today's tools and guards."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from steadyhand.agent import Agent
from steadyhand.catalogue import say
from steadyhand.core.active import ActiveRun, Setup
from steadyhand.core.driver import drive
from steadyhand.core.events import ApprovalAsked, Decided, Event, LimitReached, ModelReplied, Reply
from steadyhand.core.guard import Guard, Proceed, Refusal, Result, Stop
from steadyhand.core.journal import Journal, conversation_of, load
from steadyhand.core.messages import Request, TextSink
from steadyhand.core.state import Call, State, begin
from steadyhand.core.tool import Tool
from steadyhand.core.views import Run, view
from steadyhand.errors import ModelError, UsageError
from steadyhand.journal import open_journal
from steadyhand.testing.differences import differences
from steadyhand.testing.scripts import ScriptedModel, last_words
from steadyhand.threads import run_blocking
from steadyhand.tools.toolkit import Toolkit


def replay(
    store: str | os.PathLike[str],
    run_id: str,
    agent: Agent | Iterable[Callable[..., Any] | Toolkit],
    *,
    run_reads: bool = False,
) -> Run:
    """Play a run's recorded replies and decisions again. No write runs, and no model is asked.

    Args:
        store: The SQLite file that holds the run.
        agent: Whose tools, guards and limits to test; or only the tools.
        run_reads: Run the reads and compare their results, in place of using the recorded ones.

    Raises:
        AssertionError: A call, an outcome or the answer differs. The message shows how.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not Path(store).is_file():
        raise UsageError("testing.no_store", path=store)
    if not isinstance(agent, Agent):
        agent = Agent(ScriptedModel(), agent)
    run, found = run_blocking(_replay(open_journal(store), run_id, agent._setup, run_reads))
    if found:
        raise AssertionError("\n".join([say("testing.differs", id=run_id), *found]))
    return run


async def _replay(
    journal: Journal, run_id: str, setup: Setup, run_reads: bool
) -> tuple[Run, list[str]]:
    then = await load(journal, run_id)
    if then.status == "running":
        raise UsageError("testing.unfinished", id=run_id)
    # The recorded start brings its date, and the salt that makes the same placeholders.
    conversation = await conversation_of(journal, then.start.session, then.start.user, run_id)
    conversation.vault.values.update(then.conversation.vault.values)
    now = begin(run_id, then.start, conversation)
    recording = _Recording(then, now, await journal.read(run_id), setup, run_reads)
    run = ActiveRun(recording.setup, now, None, new=True)
    cancelled = then.end is not None and then.end.reason == "cancelled"
    asked_again = []
    try:
        await drive(run)
        while recording.decide(run):
            await drive(run)
    except ModelError as error:
        error.run_id = None  # there is nothing to resume
        asked_again = [] if cancelled else [str(error)]
    if cancelled:
        await drive(run, cancel=True)
    return view(now), [*differences(then, now, recording.really_read), *asked_again]


class _Recording(Guard):
    """Stands in for the model, the person and, as the innermost guard, the tools."""

    def __init__(
        self, then: State, now: State, events: Sequence[Event], setup: Setup, run_reads: bool
    ) -> None:
        self._then, self._now, self._tools, self._run_reads = then, now, setup.tools, run_reads
        self.really_read: set[str] = set()
        self._replies: list[Reply] = []
        self._rounds_in_time: int | None = None
        self._questions: dict[str, deque[ApprovalAsked]] = defaultdict(deque)  # by call
        self._decisions = {event.id: event for event in events if isinstance(event, Decided)}
        for event in events:
            match event:
                case ModelReplied():
                    self._replies.append(event.reply)
                case ApprovalAsked():
                    self._questions[event.call_id].append(event)
                case LimitReached(reason="time"):
                    self._rounds_in_time = len(self._replies)
        guards = copy(setup.guards)
        for hook in ("before_round", "check_call", "run_call"):
            setattr(guards, hook, [*getattr(guards, hook), self])
        self.setup = replace(
            setup,
            model=self,
            tools={name: _disarmed(tool) for name, tool in setup.tools.items()},
            guards=guards,
            journal=open_journal(None),
            limits=replace(setup.limits, seconds=None, approval_seconds=None),
        )

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        # By round, not in turn: a guard may have replied in the model's place.
        if self._now.rounds >= len(self._replies):
            raise ModelError("testing.asked_again", last=last_words(request.messages))
        return deepcopy(self._replies[self._now.rounds])

    def decide(self, run: ActiveRun) -> bool:
        """Answer the open questions as they were answered then. False if none was."""
        before = run.state.length
        for call in run.state.batch:
            asked = self._questions[call.id]
            if call.question and asked and (decision := self._decisions.get(asked[0].id)):
                asked.popleft()
                run.record(replace(decision, id=call.question.id))
        return run.state.length > before

    async def before_round(self, run: ActiveRun) -> Stop | None:
        if (limit := self._then.limit) and run.state.rounds == self._rounds_in_time:
            return Stop(limit.reason, limit.explanation)
        return None

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        recorded, tool = self._then.conversation.calls.get(call.id), self._tools.get(call.name)
        if recorded and recorded.outcome == "invalid" and tool and tool.preview:
            return Refusal(recorded.shown, "invalid")  # the arguments fit, so the preview refused
        return None

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        recorded = self._then.conversation.calls.get(call.id)
        if self._run_reads and recorded and call.effect == recorded.effect == "read":
            self.really_read.add(call.id)
            return await proceed(call)
        if (asked := self._questions[call.id]) and asked[0].reason == "outcome_unknown":
            return Result("", "timeout")  # this attempt was interrupted
        if recorded and recorded.outcome in ("ok", "failed", "timeout", "unknown"):
            return Result(run.vault.reveal(deepcopy(recorded.result)), recorded.outcome)
        return Result(run.say("testing.no_result"))


def _disarmed(tool: Tool) -> Tool:
    """Without its preview too, which would look at data that the real write has since changed."""
    return tool if tool.effect == "read" else replace(tool, function=lambda **_: None, preview=None)
