"""The agent as a model, for OpenAI's clients."""

import time
from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from steadyhand import Image, UsageError
from steadyhand.catalogue import language_of, say
from steadyhand.jsondata import JsonObject, dumps
from steadyhand.web.accounts import Caller
from steadyhand.web.faults import described
from steadyhand.web.shapes import Run
from steadyhand.web.stretches import KEEP_ALIVE, QUIET_SECONDS, EventStream, Running, Stretch

router = APIRouter(prefix="/v1")

_NAME = "steadyhand"


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel):
    """Other fields are ignored: the model, the tools and the instructions are the agent's."""

    messages: list[dict[str, Any]] = Field(min_length=1)
    stream: bool | None = None
    stream_options: StreamOptions | None = None


class _Address(BaseModel):
    url: Annotated[str, Field(pattern=r"^(data:|https?://[^\x00-\x1f]+$)")]  # never a path


class _ImagePart(BaseModel):
    image_url: _Address


class _TextPart(BaseModel):
    text: str


_CONTENT: TypeAdapter[str | list[_TextPart | _ImagePart]] = TypeAdapter(
    str | list[_TextPart | _ImagePart]
)


class Message(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str


class Choice(BaseModel):
    index: int = 0
    message: Message
    finish_reason: Literal["stop", "length"]


class TokenCounts(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str = _NAME
    choices: list[Choice]
    usage: TokenCounts


class Model(BaseModel):
    id: str = _NAME
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = _NAME


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


@router.get("/models")
async def list_models(_: Caller) -> Models:
    return Models(data=[Model()])


@router.post(
    "/chat/completions",
    response_model=Completion,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def complete(
    given: CompletionRequest, request: Request, account: Caller, running: Running
) -> Completion | EventStream:
    *history, last = given.messages
    text, images = _request(last)
    events = account.agent.stream(
        text, history=history, images=images, user=account.user, metadata=account.metadata
    )
    stretch = await running.start(account, events, None)
    page = f"{request.url.scheme}://{request.url.netloc}{request.scope.get('root_path', '')}/"
    if not given.stream:
        return _completion(await stretch.result(), page)
    with_usage = bool(given.stream_options and given.stream_options.include_usage)
    return EventStream(_chunks(stretch, page, with_usage))


def _request(message: JsonObject) -> tuple[str, list[Image]]:
    if message.get("role") != "user":
        raise UsageError("web.last_message")
    try:
        content = _CONTENT.validate_python(message.get("content"))
    except ValidationError:
        raise UsageError("web.last_message") from None
    if isinstance(content, str):
        return content, []
    text = "\n".join(part.text for part in content if isinstance(part, _TextPart))
    return text, [Image(part.image_url.url) for part in content if isinstance(part, _ImagePart)]


def _completion(run: Run, page: str) -> Completion:
    # The arguments are left to the dialog: a chat front end would read them as Markdown.
    links = [
        say("web.waits", language_of(run.prompt), name=call.name, link=f"{page}#approve={call.id}")
        for call in run.pending
    ]
    choice = Choice(
        message=Message(content="\n\n".join(links) or run.text),
        finish_reason="length" if run.reason == "length" else "stop",
    )
    usage = TokenCounts(
        prompt_tokens=run.usage.input_tokens,
        completion_tokens=run.usage.output_tokens,
        total_tokens=run.usage.total_tokens,
    )
    return Completion(
        id=f"chatcmpl-{run.id}", created=int(time.time()), choices=[choice], usage=usage
    )


async def _chunks(stretch: Stretch, page: str, with_usage: bool) -> AsyncIterator[bytes]:
    """This format cannot withdraw text, so the answer comes whole, once it has been checked."""
    envelope = {
        "id": f"chatcmpl-{stretch.run_id}",
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": _NAME,
    }

    def chunk(delta: JsonObject, finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _frame({**envelope, "choices": [choice]})

    yield chunk({"role": "assistant", "content": ""})
    while not await stretch.over(QUIET_SECONDS):
        yield KEEP_ALIVE
    if isinstance(stretch.end, Exception):
        yield _frame({"error": described(stretch.end)})
        return
    whole = _completion(await stretch.result(), page)
    yield chunk({"content": whole.choices[0].message.content})
    yield chunk({}, whole.choices[0].finish_reason)
    if with_usage:
        yield _frame({**envelope, "choices": [], "usage": whole.usage})
    yield b"data: [DONE]\n\n"


def _frame(data: JsonObject) -> bytes:
    return b"data: %s\n\n" % dumps(data)
