"""OpenAI's Responses format, with nothing stored at the provider."""

import re
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

from steadyhand.core.events import Reply
from steadyhand.core.messages import CallResult, Request
from steadyhand.core.tool import Tool
from steadyhand.jsondata import JsonObject, as_text, dumps
from steadyhand.models.client import Client, json_body, legal_name
from steadyhand.models.draft import Draft, RawCall, count, string
from steadyhand.models.failures import classify
from steadyhand.models.schemas import accepted

_NO_REASONING = re.compile(r"(ft:)?(chat)?gpt-[34]|.*-chat")  # these may refuse to be asked for it
_KEPT = {
    "reasoning": ("type", "id", "summary", "encrypted_content"),
    "message": ("type", "id", "phase"),
    "function_call": ("type", "id"),
}


class ResponsesDraft(Draft):
    def __init__(self, tools: Sequence[Tool]) -> None:
        super().__init__(tools)
        self._items: list[JsonObject] = []
        self._streamed_text = False

    def take_whole(self, body: JsonObject) -> None:
        if body.get("error") or body.get("status") in ("failed", "cancelled"):
            raise classify(200, body.get("error") or body["status"])
        self.cut = body.get("status") == "incomplete"
        # A stream's own items come first: the summary's copy of reasoning may be incomplete.
        output = body.get("output") or [] if self._items else body["output"]
        self._items += output[len(self._items) :]
        for item in self._items:
            if item["type"] == "message" and not self._streamed_text:
                self.text += [string(p.get("text") or p.get("refusal")) for p in item["content"]]
        usage = body.get("usage") or {}
        cached = count(usage.get("input_tokens_details"), "cached_tokens")
        self.tokens = count(usage, "input_tokens"), count(usage, "output_tokens"), cached

    def take_event(self, event: JsonObject) -> None:
        match event["type"]:
            case "response.output_text.delta" | "response.refusal.delta":
                self._streamed_text = True
                self.text.append(string(event["delta"]))
            case "response.output_item.done":
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self.take_whole(event["response"])
                self.finished = self.closed = True

    def calls(self) -> list[RawCall]:
        return [
            RawCall(
                string(item.get("call_id")),
                string(item["name"]),
                None if item.get("status") == "incomplete" else item.get("arguments") or "",
            )
            for item in self._items
            if item["type"] == "function_call"
        ]

    def private(self) -> JsonObject:
        """Reasoning goes back whole, and the items it led to keep their ids and places."""
        thoughts = [item for item in self._items if item["type"] == "reasoning"]
        if not all(item.get("encrypted_content") for item in thoughts):
            return {}  # nothing is stored, so ids without their reasoning would be refused
        layout = [
            {name: item[name] for name in _KEPT[item["type"]] if item.get(name) is not None}
            for item in self._items
            if item["type"] in _KEPT
        ]
        return {"layout": layout}


class ResponsesClient(Client):
    path = "/responses"
    draft = ResponsesDraft

    def _defaults(self) -> JsonObject:
        include = [] if _NO_REASONING.match(self.name) else ["reasoning.encrypted_content"]
        return {"store": False, "include": include}

    def _body(self, request: Request, stream: bool) -> bytes:
        fields = {**self._fields, "stream": stream}
        if request.system:
            fields["instructions"] = request.system
        if request.answer_only and request.tools:
            fields["tool_choice"] = "none"
        tools = list(map(_definition, request.tools))
        return json_body(fields, tools=tools, input=self._history(request.messages))

    def _user(self, text: str, images: Sequence[str]) -> list[JsonObject]:
        return [{"role": "user", "content": _content(text, images)}]

    def _assistant(self, reply: Reply, own: bool) -> list[JsonObject]:
        words: list[JsonObject] = [{"role": "assistant", "content": reply.text}] * bool(reply.text)
        calls = deque(
            {
                "type": "function_call",
                "call_id": self._call_id(call.id, own),
                "name": legal_name(call.name),
                "arguments": as_text(call.arguments),
            }
            for call in reply.calls
        )
        items: list[JsonObject] = []
        thoughts = []  # reasoning is refused without the item that followed it
        for kept in (reply.private or {}).get("layout", ()) if own else ():
            if kept["type"] == "reasoning":
                thoughts.append(kept)
                continue
            if kept["type"] == "function_call" and calls:
                items += *thoughts, kept | calls.popleft()
            elif kept["type"] == "message" and words:
                content = [{"type": "output_text", "text": reply.text, "annotations": []}]
                items += *thoughts, kept | words.pop() | {"content": content, "status": "completed"}
            thoughts = []
        return [*items, *words, *calls]

    def _results(self, results: list[CallResult], own: bool) -> list[JsonObject]:
        return [
            {
                "type": "function_call_output",
                "call_id": self._call_id(result.call_id, own),
                "output": _content(result.text, result.images),
            }
            for result in results
        ]


def _content(text: str, images: Sequence[str]) -> str | list[JsonObject]:
    parts = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in images]
    return [*parts, {"type": "input_text", "text": text}] if parts else text


@lru_cache(maxsize=2048)
def _definition(tool: Tool) -> bytes:
    # Strict mode would make every optional parameter required.
    schema = accepted(tool.parameters)
    function = {"name": tool.name, "description": tool.description, "parameters": schema}
    return dumps({"type": "function", **function, "strict": False})
