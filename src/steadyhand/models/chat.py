"""Chat Completions: the format of OpenAI, and of nearly every other provider and server."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

from steadyhand.catalogue import language_of, say
from steadyhand.core.events import Reply
from steadyhand.core.messages import CallResult, Request, TextSink
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text, dumps
from steadyhand.models.client import Client, json_body, legal_name
from steadyhand.models.draft import Draft, RawCall, count, string
from steadyhand.models.failures import Failure, classify, raise_if_error
from steadyhand.models.fragments import CallFragments
from steadyhand.models.schemas import Dialect, accepted

_REASONING_TEXTS = ("reasoning_content", "reasoning", "encrypted_content", "reasoning_opaque")
_REASONING_BLOCKS = ("reasoning_details", "thinking_blocks")  # OpenRouter's, LiteLLM's
_REASONING = frozenset((*_REASONING_TEXTS, *_REASONING_BLOCKS, "extra_content"))
_BLOCK_TEXTS = ("text", "thinking", "summary", "signature", "data")
_BLOCK_KEY = ("type", "index")
_FULL = "model_context_window_exceeded"
_CUT = ("length", "content_filter", "model_length", "max_tokens", "sensitive", "safety", _FULL)
_FAILED = ("error", "network_error", "insufficient_system_resource", "abort")


class ChatDraft(Draft):
    def __init__(self, tools: Sequence[Tool]) -> None:
        super().__init__(tools)
        self._fragments = CallFragments(tools)
        self._has_text = False
        self._reasoning: dict[str, list[str]] = {}
        self._blocks: dict[str, list[JsonObject]] = {}  # until the end, their texts are lists
        self._extra_content: Json = None

    def take_whole(self, body: JsonObject) -> None:
        if not (choices := body.get("choices") or []):
            _raise_if_bare_error(body)
        raise_if_error(choices[0])
        self._message(choices[0]["message"], whole=True)
        self._end(choices[0])
        for choice in choices[1:]:  # GitHub Copilot gives each call a choice of its own
            self._calls(choice["message"], whole=True)
            self._end(choice)
        self._usage(body)

    def take_event(self, event: JsonObject) -> None:
        if choices := event.get("choices"):
            choice = choices[0]
            if delta := choice.get("delta"):
                if len(delta) == 1 and type(content := delta.get("content")) is str and content:
                    self.text.append(content)  # nearly every chunk
                    self._has_text = True
                    if not choice.get("finish_reason") and "usage" not in event:
                        return
                else:
                    self._message(delta, whole=False)
            elif message := choice.get("message"):
                self._summary(message)
            raise_if_error(choice)
            self._end(choice)
            self._usage(choice)  # where Kimi puts it
        else:
            _raise_if_bare_error(event)
        self._usage(event)

    def calls(self) -> list[RawCall]:
        return self._fragments.assembled(self.cut)

    def private(self) -> JsonObject:
        state: JsonObject = {name: "".join(parts) for name, parts in self._reasoning.items()}
        for name, blocks in self._blocks.items():
            state[name] = [
                {k: "".join(v) if k in _BLOCK_TEXTS else v for k, v in block.items()}
                for block in blocks
            ]
        if self._extra_content:
            state["extra_content"] = self._extra_content
        return state

    def _end(self, choice: JsonObject) -> None:
        if (reason := choice.get("finish_reason")) and (reason := str(reason).lower()) != "null":
            if reason in _FAILED:
                raise Failure("models.unavailable", f"finish_reason: {reason}", None)
            if reason == _FULL and not self._has_text:
                raise Failure("models.context_length", f"finish_reason: {reason}")
            self.finished = True
            self.cut |= reason in _CUT

    def _usage(self, holder: JsonObject) -> None:
        if usage := holder.get("usage") or (holder.get("x_groq") or {}).get("usage"):
            details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
            cached = count(details, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
            self.tokens = count(usage, "prompt_tokens"), count(usage, "completion_tokens"), cached

    def _summary(self, message: JsonObject) -> None:
        """A whole message in a stream adds only what the deltas did not bring."""
        known = {*self._reasoning, *self._blocks}
        known.update(["content"] * self._has_text, ["tool_calls"] * bool(self._fragments.calls))
        self._message({k: v for k, v in message.items() if k not in known}, whole=True)

    def _message(self, message: JsonObject, whole: bool) -> None:
        if text := _text(message.get("content")) or _text(message.get("refusal")):
            self.text.append(text)
            self._has_text = True
        if not _REASONING.isdisjoint(message):
            self._keep_reasoning(message, whole)
        self._calls(message, whole)

    def _keep_reasoning(self, message: JsonObject, whole: bool) -> None:
        for name in _REASONING_TEXTS:
            # DeepSeek wants even an empty reasoning_content back.
            if isinstance(part := message.get(name), str) and (part or name == "reasoning_content"):
                self._reasoning.setdefault(name, []).append(part)
        for name in _REASONING_BLOCKS:
            for piece in message.get(name) or ():
                _add_piece(self._blocks.setdefault(name, []), piece, whole)
        self._extra_content = message.get("extra_content") or self._extra_content

    def _calls(self, message: JsonObject, whole: bool) -> None:
        fragments = message.get("tool_calls") or message.get("function_call") or ()
        for fragment in [fragments] if isinstance(fragments, dict) else fragments:
            if fragment:
                self._fragments.add(fragment, whole)


def _raise_if_bare_error(body: JsonObject) -> None:
    if body.get("code") and body.keys() & {"message", "msg"}:
        raise classify(200, body)


def _text(content: Json) -> str:
    if content is None:
        return ""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict) and content.keys() & {"type", "text"}:
        # Thinking comes as parts of another type.
        is_text = content.get("type", "text") in ("text", "output_text", "refusal")
        return string(content.get("text") or content.get("refusal")) if is_text else ""
    return as_text(content)  # some servers turn the token "42" into a number


def _add_piece(blocks: list[JsonObject], piece: JsonObject, whole: bool) -> None:
    """A signature holds only if the pieces of its block go back as one."""
    last = blocks[-1] if blocks and not whole else None
    if (
        not last
        or piece.get("data")
        or any(k in piece and last.get(k) != piece[k] for k in _BLOCK_KEY)
        or (any(last.get("signature", ())) and (piece.get("text") or piece.get("thinking")))
    ):
        blocks.append(last := {})
    for name, value in piece.items():
        if name in _BLOCK_TEXTS:
            if value is not None:
                last.setdefault(name, []).append(string(value))
        elif value is not None or name not in last:
            last[name] = value


class ChatClient(Client):
    path = "/chat/completions"
    draft = ChatDraft

    async def complete(
        self,
        messages: list[JsonObject],
        *,
        schema: JsonObject | None = None,
        max_tokens: int | None = None,
        sink: TextSink | None = None,
    ) -> Reply:
        """A request without tools, for guided steps. Its text is never searched for calls."""
        fields = {"temperature": 0, **self._fields, **self._streaming(sink is not None)}
        if max_tokens is not None:
            cap = self.provider.output_cap
            fields[cap] = min(max_tokens, fields.get(cap) or max_tokens)
        if schema is not None:
            format_ = {"name": "reply", "schema": schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": format_}
        return await self._send(dumps({**fields, "messages": messages}), sink, (), "en")

    def _streaming(self, stream: bool) -> JsonObject:
        if stream and self.provider.stream_options:
            return {"stream": True, "stream_options": {"include_usage": True}}
        return {"stream": True} if stream else {}

    def _body(self, request: Request, stream: bool) -> bytes:
        fields = self._streaming(stream) | self._fields
        if request.answer_only and request.tools and self.provider.can_forbid_calls:
            fields["tool_choice"] = "none"
        messages = self._history(request.messages)
        if request.system:
            messages.insert(0, dumps({"role": "system", "content": request.system}))
        tools = list(map(_definition, request.tools, repeat(self.provider.schemas)))
        return json_body(fields, tools=tools, messages=messages)

    def _user(self, text: str, images: Sequence[str]) -> list[JsonObject]:
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in images]
        content = [*parts, {"type": "text", "text": text}] if parts else text
        return [{"role": "user", "content": content}]

    def _assistant(self, reply: Reply, own: bool) -> list[JsonObject]:
        message = {"role": "assistant", **(reply.private or {} if own else {})}
        message["content"] = message.pop("think", "") + reply.text or None
        if reply.calls:
            message["tool_calls"] = [
                {
                    "id": self._call_id(call.id, own),
                    "type": "function",
                    "function": {
                        "name": legal_name(call.name),
                        "arguments": as_text(call.arguments),
                    },
                    **(call.private or {} if own else {}),
                }
                for call in reply.calls
            ]
            if signature := self.provider.signature_filler:  # asked of a turn's first call only
                filled = {"google": {"thought_signature": signature}}
                message["tool_calls"][0].setdefault("extra_content", filled)
        if (filler := self.provider.reasoning_filler) is not None:
            message["reasoning_content"] = message.get("reasoning_content") or filler
        return [message]

    def _results(self, results: list[CallResult], own: bool) -> list[JsonObject]:
        messages = [
            {"role": "tool", "tool_call_id": self._call_id(r.call_id, own), "content": r.text}
            for r in results
        ]
        if images := [url for result in results for url in result.images]:
            # Only a user's message can hold an image, and some refuse one straight after a tool's.
            language = language_of(results[0].text)
            messages += self._assistant(Reply(say("images.awaited", language)), own=False)
            messages += self._user(say("images.returned", language), images)
        return messages


@lru_cache(maxsize=2048)
def _definition(tool: Tool, dialect: Dialect | None) -> bytes:
    schema = accepted(tool.parameters, dialect)
    function = {"name": tool.name, "description": tool.description, "parameters": schema}
    return dumps({"type": "function", "function": function})
