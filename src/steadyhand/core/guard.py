"""The one shape of all guards, ours and the user's."""

from collections.abc import Awaitable, Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from steadyhand.core.events import Outcome, Reply
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json

if TYPE_CHECKING:
    from steadyhand.core.active import ActiveRun


@dataclass(slots=True)
class Result:
    """What a call produced, on its way out through the guards."""

    value: Json  # stored whole; for a failure, the message
    outcome: Outcome = "ok"
    text: str | None = None  # shown to the model in place of the value
    notes: list[str] = field(default_factory=list)  # shown after it
    cached: bool = False
    guards: list[str] = field(default_factory=list)  # add your name if you acted


@dataclass(slots=True)
class Refusal:
    """The call does not run, and the model is told why."""

    text: str
    outcome: Literal["refused", "duplicate", "invalid"] = "refused"


@dataclass(slots=True)
class Hint:
    """Tell the model something before its next reply."""

    text: str


@dataclass(slots=True)
class Stop:
    """End the run as at a limit: the model is asked for a last answer."""

    reason: str
    explanation: str


@dataclass(slots=True)
class Correction:
    """Ask once for a better answer; if that fails too, give `fallback` or the tools' facts."""

    text: str
    fallback: str | None = None


Proceed = Callable[[Call], Awaitable[Result]]


class Guard:
    """Override the hooks you need. One guard serves many runs at once, in any process, so it
    keeps nothing about a run itself: `run.state` has it all."""

    @property
    def name(self) -> str:
        return type(self).__name__

    def offer(self, tools: Sequence[Tool], run: "ActiveRun") -> Sequence[Tool]:
        """Choose the tools that the next request shows, or add your own."""
        return tools

    async def before_round(self, run: "ActiveRun") -> Hint | Stop | Reply | None:
        """Step in before the model is asked. A Reply is taken in place of the model's."""
        return None

    async def check_call(self, call: Call, run: "ActiveRun") -> Refusal | None:
        """Judge a valid call before anyone is asked; a write again just before it starts."""
        return None

    async def run_call(self, call: Call, run: "ActiveRun", proceed: Proceed) -> Result:
        """Wrap the tool itself. Earlier guards are further out."""
        return await proceed(call)

    def mask(self, value: Json, run: "ActiveRun") -> Json:
        """Hide what neither the model nor the log may see."""
        return value

    async def check_answer(self, text: str, run: "ActiveRun") -> Correction | None:
        """Judge the model's answer before the run ends with it."""
        return None

    async def after_run(self, run: "ActiveRun") -> None:
        """The run has finished, and that is recorded."""


class Guards:
    """Guards by the hooks they override, so that a round pays only for those."""

    def __init__(self, guards: Sequence[Guard]) -> None:
        def overriding(hook: str) -> list[Guard]:
            return [g for g in guards if getattr(type(g), hook) is not getattr(Guard, hook)]

        self.offer = overriding("offer")
        self.before_round = overriding("before_round")
        self.check_call = overriding("check_call")
        self.run_call = overriding("run_call")
        self.mask = overriding("mask")
        self.check_answer = overriding("check_answer")
        self.after_run = overriding("after_run")

    def under(self, parent: "Guards") -> "Guards":
        """A sub-agent's guards: what its parent refuses or masks, it does too."""
        both = copy(self)
        both.check_call = list({id(g): g for g in (*self.check_call, *parent.check_call)}.values())
        both.mask = list({id(g): g for g in (*self.mask, *parent.mask)}.values())
        return both
