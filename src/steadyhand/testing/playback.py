"""Standing in for the model, the person and the tools of a recorded run and its sub-agents."""

import sys
from collections import defaultdict, deque
from collections.abc import Sequence
from contextvars import ContextVar
from copy import copy, deepcopy
from dataclasses import replace

from steadyhand.core.active import ActiveRun, Setup
from steadyhand.core.events import (
    ApprovalAsked,
    Decided,
    Event,
    HistorySet,
    LimitReached,
    ModelReplied,
    Reply,
)
from steadyhand.core.guard import Guard, Proceed, Refusal, Result, Stop
from steadyhand.core.messages import Request, TextSink
from steadyhand.core.state import Call, State
from steadyhand.core.tool import Tool
from steadyhand.errors import ModelError
from steadyhand.testing.scripts import last_words

# A request does not name its run, and sub-agents may ask side by side.
_ASKING: ContextVar[State] = ContextVar("asking")


class Recording:
    """One stored run, and its replay once that has begun."""

    def __init__(self, then: State, events: Sequence[Event]) -> None:
        self.then = then
        self.now: State | None = None
        self.really_read: set[str] = set()
        self.history: HistorySet | None = None  # as the first request had it, if it was given
        self.replies: list[Reply] = []
        self.rounds_in_time: int | None = None
        self.questions: dict[str, deque[ApprovalAsked]] = defaultdict(deque)  # by call
        self._decisions = {event.id: event for event in events if isinstance(event, Decided)}
        for event in events:
            match event:
                case ModelReplied():
                    self.replies.append(event.reply)
                case HistorySet() if not self.replies:
                    self.history = event
                case ApprovalAsked():
                    self.questions[event.call_id].append(event)
                case LimitReached(reason="time"):
                    self.rounds_in_time = len(self.replies)

    def take_decisions(self) -> list[Decided]:
        """The answers that the replay's open questions got then."""
        taken = []
        for call in self.now.batch if self.now else ():
            asked = self.questions[call.id]
            if call.question and asked and (decision := self._decisions.get(asked[0].id)):
                asked.popleft()
                taken.append(replace(decision, id=call.question.id))
        return taken


class Playback(Guard):
    """The model, and the innermost guard, of every agent in a replay."""

    def __init__(self, recordings: dict[str, Recording], run_reads: bool) -> None:
        self._recordings, self._run_reads = recordings, run_reads
        self._previewed: set[Tool] = set()

    def harmless(self, setup: Setup) -> Setup:
        guards = copy(setup.guards)
        for hook in ("offer", "before_round", "check_call", "run_call"):
            setattr(guards, hook, [*getattr(guards, hook), self])
        return replace(
            setup,
            model=self,
            tools={name: self._disarmed(tool) for name, tool in setup.tools.items()},
            guards=guards,
            # No clock runs, and nobody reads the history, so it needs no summary.
            limits=replace(setup.limits, seconds=None, approval_seconds=None, window=sys.maxsize),
        )

    def _disarmed(self, tool: Tool) -> Tool:
        if tool.agent:
            return replace(tool, agent=self.harmless(tool.agent))
        if tool.effect == "read":
            return tool
        # A preview would look at data that the real write has since changed.
        disarmed = replace(tool, function=lambda **_: None, preview=None)
        if tool.preview:
            self._previewed.add(disarmed)
        return disarmed

    def offer(self, tools: Sequence[Tool], run: ActiveRun) -> Sequence[Tool]:
        _ASKING.set(run.state)
        # A guard may offer tools of its own.
        return [each if each.name in run.setup.tools else self._disarmed(each) for each in tools]

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        state = _ASKING.get()
        replies = self._recordings[state.id].replies if state.id in self._recordings else []
        # By round, not in turn: a guard may have replied in the model's place.
        if state.rounds >= len(replies):
            raise ModelError("testing.asked_again", last=last_words(request.messages))
        return deepcopy(replies[state.rounds])

    async def before_round(self, run: ActiveRun) -> Stop | None:
        if recording := self._recordings.get(run.state.id):
            recording.now = run.state
            if (limit := recording.then.limit) and run.state.rounds == recording.rounds_in_time:
                return Stop(limit.reason, limit.explanation)
        return None

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        recorded, tool = self._recorded(call, run), run.find_tool(call.name)
        if recorded and recorded.outcome == "invalid" and tool in self._previewed:
            return Refusal(recorded.shown, "invalid")  # the arguments fit, so the preview refused
        return None

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        if call.run_id:  # a sub-agent, which has been played by now
            return await proceed(call)
        if recorded := self._recorded(call, run):
            recording = self._recordings[run.state.id]
            if self._run_reads and call.effect == recorded.effect == "read":
                recording.really_read.add(call.id)
                return await proceed(call)
            if (asked := recording.questions[call.id]) and asked[0].reason == "outcome_unknown":
                return Result(run.vault.reveal(asked[0].note or ""), "timeout")
            if recorded.outcome in ("ok", "failed", "timeout", "unknown"):
                return Result(run.vault.reveal(deepcopy(recorded.result)), recorded.outcome)
        return Result(run.say("testing.no_result"))

    def _recorded(self, call: Call, run: ActiveRun) -> Call | None:
        if (recording := self._recordings.get(run.state.id)) is None:
            return None
        recording.now = run.state
        return recording.then.conversation.calls.get(call.id)
