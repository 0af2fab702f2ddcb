"""The conversation as a model sees it, and what the driver asks of a model.

The order is always legal: each reply with calls is followed by one `ResultsMessage` that answers
all of them, a `UserMessage` never follows results directly, and no message is empty.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Protocol

from steadyhand.catalogue import Language
from steadyhand.core.events import Outcome, Reply, ToolCall
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject


@dataclass(slots=True, kw_only=True)
class _Message:
    # A message never changes, so each model encodes it once, and a long run stays cheap.
    encoded: dict[object, bytes] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )
    tokens: int = field(default=0, init=False, repr=False, compare=False)  # once estimated


@dataclass(slots=True)
class UserMessage(_Message):
    text: str  # what the user wrote; empty if only we speak
    note: str = ""  # what we add: the date, a correction, a summary of what came before
    images: Sequence[str] = ()  # URLs, `data:` ones for local images

    @property
    def content(self) -> str:
        return "\n\n".join(part for part in (self.text, self.note) if part)


@dataclass(slots=True)
class ModelMessage(_Message):
    reply: Reply


@dataclass(slots=True)
class CallResult:
    call_id: str
    name: str
    outcome: Outcome
    text: str  # for the model, hints included
    value: Json = None  # the whole masked result
    arguments: Json = None  # those it ran with: a person may have edited the model's
    images: Sequence[str] = ()


@dataclass(slots=True)
class ResultsMessage(_Message):
    results: list[CallResult]


Message = UserMessage | ModelMessage | ResultsMessage


def to_record(message: Message) -> JsonObject:
    """As JSON, without the whole results: those are kept with their calls."""
    if isinstance(message, UserMessage):
        return {"text": message.text, "note": message.note, "images": message.images}
    if isinstance(message, ModelMessage):
        return {"reply": {**asdict(message.reply), "usage": None}}
    names = ("call_id", "name", "outcome", "text", "images")
    return {"results": [{name: getattr(r, name) for name in names} for r in message.results]}


def from_record(record: JsonObject) -> Message:
    if reply := record.get("reply"):
        calls = [ToolCall(**call) for call in reply["calls"]]
        return ModelMessage(
            Reply(reply["text"], calls, origin=reply["origin"], private=reply["private"])
        )
    if results := record.get("results"):
        return ResultsMessage([CallResult(**each) for each in results])
    return UserMessage(**record)


@dataclass(slots=True)
class Request:
    system: str  # the same for every run of an agent in one language, so prompt caches hit
    messages: Sequence[Message]
    tools: Sequence[Tool]
    language: Language
    now: datetime
    instructions: str = ""  # the developer's part of `system`
    answer_only: bool = False  # a limit was reached: calls will be ignored
    registered: Mapping[str, Tool] = field(default_factory=dict)  # all, for a model that chooses
    output_schema: JsonObject | None = None  # what the answer must fit; `system` asks for it


class TextSink(Protocol):
    """Receives an answer while it is being written."""

    def write(self, text: str) -> None: ...

    def reset(self) -> None:
        """Withdraw what was written, because the request starts again."""


class LanguageModel(Protocol):
    """The model seam. A `window` attribute, if there is one, gives the tokens that it can read."""

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        """Stream into `sink` if there is one. Raises ModelError once retries are spent."""
