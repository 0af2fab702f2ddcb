"""The conversation as turns: a request, the steps taken for it, and the answer."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field

from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import CallResult, Message, ModelMessage, UserMessage
from steadyhand.models.guided.tasks import Task

_ORIGIN = "guided/1"  # names the form in which tasks are stored; another form is planned afresh
_TURNS = 5  # a small model has a small context, and loses the thread in a long one


@dataclass(slots=True)
class Step:
    call: ToolCall
    result: CallResult


@dataclass(slots=True)
class Turn:
    text: str
    note: str  # the date, and hints
    steps: list[Step] = field(default_factory=list)
    tasks: list[Task] | None = None
    answer: str = ""
    correction: str = ""  # what we said about the answer, to get a better one

    @property
    def small_talk(self) -> str:
        """The parts of the request that need no tool."""
        return " ".join(task.text for task in self.tasks or () if not (task.tool or task.question))

    def step_for(self, call: ToolCall) -> Step | None:
        wanted = (call.name, call.arguments)
        return next((s for s in self.steps if (s.call.name, s.call.arguments) == wanted), None)

    def stored_with(self, reply: Reply) -> Reply:
        reply.origin, reply.private = _ORIGIN, {"tasks": list(map(asdict, self.tasks or []))}
        return reply


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    """The current turn, after the last few before it."""
    starts = [n for n, each in enumerate(messages) if isinstance(each, UserMessage) and each.text]
    turns: list[Turn] = []
    calls: list[ToolCall] = []
    for message in messages[starts[-_TURNS:][0] :]:
        if isinstance(message, UserMessage):
            if message.text:
                turns.append(Turn(message.text, message.note))
            else:
                turns[-1].correction = message.note
        elif isinstance(message, ModelMessage):
            reply, calls = message.reply, message.reply.calls
            turns[-1].answer = "" if calls else reply.text
            if reply.origin == _ORIGIN and reply.private:
                turns[-1].tasks = [Task(**task) for task in deepcopy(reply.private["tasks"])]
        else:
            turns[-1].steps += map(Step, calls, message.results)
    return turns
