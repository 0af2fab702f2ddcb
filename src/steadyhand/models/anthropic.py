"""Anthropic's Messages format."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from steadyhand.core.events import Reply
from steadyhand.core.messages import CallResult, Message, ModelMessage, Request, UserMessage
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, dumps
from steadyhand.models.client import Client, json_body, legal_name
from steadyhand.models.draft import Draft, RawCall, count, string
from steadyhand.models.schemas import accepted

DEFAULT_MAX_TOKENS = 8192  # the field is required

_CACHE = {"cache_control": {"type": "ephemeral"}}
_CACHE_AT_END = b"," + dumps(_CACHE)[1:] + b"]}"
_CUT = ("max_tokens", "refusal", "model_context_window_exceeded")
_THINKING = ("thinking", "redacted_thinking")


class AnthropicDraft(Draft):
    def __init__(self, tools: Sequence[Tool]) -> None:
        super().__init__(tools)
        self._blocks: dict[int, JsonObject] = {}
        self._pieces: dict[tuple[int, str], list[str]] = {}
        self._usage: JsonObject = {}
        self._streamed = False

    def take_whole(self, body: JsonObject) -> None:
        for index, block in enumerate(body["content"]):
            self._open(index, block)
        self._end(body, body.get("usage"))

    def take_event(self, event: JsonObject) -> None:
        match event["type"]:
            case "content_block_delta":
                for name in ("text", "partial_json", "thinking", "signature"):
                    if piece := string(event["delta"].get(name)):
                        self._pieces.setdefault((event["index"], name), []).append(piece)
                        if name == "text":
                            self.text.append(piece)
            case "content_block_start":
                self._streamed = True
                self._open(event["index"], event["content_block"])
            case "message_start":
                self._end({}, event["message"].get("usage"))
            case "message_delta":
                self._end(event["delta"], event.get("usage"))
            case "message_stop":
                self.finished = self.closed = True

    def calls(self) -> list[RawCall]:
        calls = []
        for index, block in self._blocks.items():
            if block["type"] == "tool_use":
                arguments = self._joined(index, "partial_json") or block.get("input") or ""
                if self.cut and not self._streamed and index == len(self._blocks) - 1:
                    arguments = None  # the server has closed the object wherever it broke off
                calls.append(RawCall(string(block["id"]), string(block["name"]), arguments))
        return calls

    def private(self) -> JsonObject:
        """Thinking goes back unchanged and in its place, so the other blocks' places are kept."""
        if not any(block["type"] in _THINKING for block in self._blocks.values()):
            return {}
        layout = []
        for index, block in self._blocks.items():
            if block["type"] == "thinking":
                names = ("thinking", "signature")
                block = block | {n: string(block.get(n)) + self._joined(index, n) for n in names}
                if not block["signature"] and self.cut:
                    continue
            layout.append(block if block["type"] in _THINKING else {"type": block["type"]})
        return {"layout": layout}

    def _open(self, index: int, block: JsonObject) -> None:
        self._blocks[index] = block
        if block["type"] == "text":
            self.text.append(string(block.get("text")))

    def _joined(self, index: int, name: str) -> str:
        return "".join(self._pieces.get((index, name), ()))

    def _end(self, message: JsonObject, usage: Json) -> None:
        if reason := message.get("stop_reason"):
            self.finished, self.cut = True, reason in _CUT
        self._usage |= {name: value for name, value in (usage or {}).items() if value}
        fresh, written, cached, output = (
            count(self._usage, f"{kind}_tokens")
            for kind in ("input", "cache_creation_input", "cache_read_input", "output")
        )
        self.tokens = fresh + written + cached, output, cached


class AnthropicClient(Client):
    path = "/v1/messages"
    draft = AnthropicDraft

    def _headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def _defaults(self) -> JsonObject:
        return {"max_tokens": DEFAULT_MAX_TOKENS}

    def _body(self, request: Request, stream: bool) -> bytes:
        # Two cache marks: after tools and system, which all runs share, and after the history.
        fields = {**self._fields, "stream": stream}
        if request.system:
            fields["system"] = [{"type": "text", "text": request.system, **_CACHE}]
        if request.answer_only and request.tools:
            fields["tool_choice"] = {"type": "none"}
        if "thinking" in fields and self._must_not_think(request.messages):
            del fields["thinking"]
        messages = self._history(request.messages)
        messages[-1] = messages[-1].removesuffix(b"}]}") + _CACHE_AT_END
        return json_body(fields, tools=list(map(_definition, request.tools)), messages=messages)

    def _must_not_think(self, messages: Sequence[Message]) -> bool:
        """With a thinking budget, a turn must open with signed thinking, which we cannot make."""
        thinking = self._fields["thinking"]
        if not isinstance(thinking, dict) or thinking.get("type") != "enabled":
            return False
        opening = None
        for message in reversed(messages):
            if isinstance(message, UserMessage):
                break
            if isinstance(message, ModelMessage):
                opening = message.reply
        return opening is not None and not (opening.origin == self.origin and opening.private)

    def _user(self, text: str, images: Sequence[str]) -> list[JsonObject]:
        return [{"role": "user", "content": _blocks(text, images)}]

    def _assistant(self, reply: Reply, own: bool) -> list[JsonObject]:
        waiting: dict[str, deque[JsonObject]] = {
            "text": deque([{"type": "text", "text": reply.text}] if reply.text.strip() else []),
            "tool_use": deque(
                {
                    "type": "tool_use",
                    "id": self._call_id(call.id, own),
                    "name": legal_name(call.name),
                    "input": call.arguments,
                }
                for call in reply.calls
            ),
        }
        content = []
        for block in (reply.private or {}).get("layout", ()) if own else ():
            if block["type"] in _THINKING:
                content.append(block)
            elif waiting.get(block["type"]):
                content.append(waiting[block["type"]].popleft())
        content += [*waiting["text"], *waiting["tool_use"]]
        while content and content[-1]["type"] in _THINKING:  # it may not end a message
            content.pop()
        return [{"role": "assistant", "content": content}]

    def _results(self, results: list[CallResult], own: bool) -> list[JsonObject]:
        content = [
            {
                "type": "tool_result",
                "tool_use_id": self._call_id(result.call_id, own),
                "content": _blocks(result.text, result.images) if result.images else result.text,
                "is_error": result.outcome not in ("ok", "duplicate"),
            }
            for result in results
        ]
        return [{"role": "user", "content": content}]


def _blocks(text: str, images: Sequence[str]) -> list[JsonObject]:
    return [*map(_image, images), {"type": "text", "text": text}]


def _image(url: str) -> JsonObject:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}


@lru_cache(maxsize=2048)
def _definition(tool: Tool) -> bytes:
    schema = accepted(tool.parameters)
    return dumps({"name": tool.name, "description": tool.description, "input_schema": schema})
