"""The conversation as turns: a request, the steps taken for it, and the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from steadyhand.core.events import ToolCall
from steadyhand.core.messages import CallResult, Message, ModelMessage, UserMessage

_EARLIER_TURNS = 4  # a small model has a small context, and loses the thread in a long one


@dataclass(slots=True)
class Step:
    call: ToolCall
    result: CallResult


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

    def repeats(self, call: ToolCall) -> bool:
        """Making a call again is how a small model says that it has finished."""
        return any(
            (step.call.name, step.call.arguments) == (call.name, call.arguments)
            for step in self.steps
        )


def turns_of(messages: Sequence[Message]) -> list[Turn]:
    """The current turn, after the last few before it."""
    turns: list[Turn] = []
    calls: list[ToolCall] = []
    for message in messages:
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
            turns[-1].steps += [Step(call, by_id[call.id]) for call in calls]
    return turns[-1 - _EARLIER_TURNS :]
