"""The conversation as turns: a request, the steps taken for it, and the answer."""

from dataclasses import dataclass, field

from steadyhand.core.events import ToolCall
from steadyhand.core.messages import CallResult, ModelMessage, Request, UserMessage

_EARLIER_TURNS = 4  # a small model has a small context, and loses the thread in a long one


@dataclass(slots=True)
class Step:
    call: ToolCall
    result: CallResult
    writes: bool


@dataclass(slots=True)
class Turn:
    text: str
    note: str  # tells the date on which it was asked
    steps: list[Step] = field(default_factory=list)
    answer: str = ""
    correction: str = ""  # what we said about the answer, to get a better one

    @property
    def declined(self) -> bool:
        """A person said no, or nothing: another attempt would only ask them again."""
        return any(step.result.outcome in ("denied", "expired") for step in self.steps)

    @property
    def has_written(self) -> bool:
        return any(step.writes and step.result.outcome in ("ok", "unknown") for step in self.steps)

    def repeats(self, call: ToolCall) -> bool:
        """Making a call again is how a small model says that it has finished."""
        return any(
            (step.call.name, step.call.arguments) == (call.name, call.arguments)
            for step in self.steps
        )


def turns_of(request: Request) -> list[Turn]:
    """The current turn, after the last few before it."""
    turns: list[Turn] = []
    calls: list[ToolCall] = []
    writes = {tool.name for tool in request.tools if tool.effect == "write"}
    for message in request.messages:
        if isinstance(message, UserMessage):
            if message.text or not turns:
                turns.append(Turn(message.text, message.note))
            else:
                turns[-1].correction = message.note
        elif isinstance(message, ModelMessage):
            calls = message.reply.calls
            turns[-1].answer = "" if calls else message.reply.text
        else:
            by_id = {result.call_id: result for result in message.results}
            turns[-1].steps += [Step(call, by_id[call.id], call.name in writes) for call in calls]
    return turns[-1 - _EARLIER_TURNS :]
