"""Chat Completions: the format of OpenAI, and of nearly every other provider and server."""

from functools import lru_cache

from steadyhand.core.events import Reply
from steadyhand.core.messages import CallResult, Request, TextSink
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text, dumps
from steadyhand.models.client import Client, json_body, legal_name
from steadyhand.models.draft import Draft, RawCall, count, string
from steadyhand.models.failures import Failure, raise_if_error

_REASONING_TEXTS = ("reasoning_content", "reasoning", "encrypted_content")
_DETAIL_TEXTS = ("text", "summary", "signature", "data")
_DETAIL_KEY = ("type", "index")
_CUT = ("length", "content_filter", "model_length", "max_tokens", "MAX_TOKENS", "sensitive")
_FAILED = ("error", "network_error", "insufficient_system_resource", "abort")


class ChatDraft(Draft):
    def __init__(self) -> None:
        super().__init__()
        self._calls: list[RawCall] = []  # until the end, `arguments` is a list of fragments
        self._by_index: dict[Json, RawCall] = {}
        self._by_id: dict[str, RawCall] = {}
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[JsonObject] = []  # likewise their texts
        self._extra_content: Json = None

    def take_whole(self, body: JsonObject) -> None:
        choice = body["choices"][0]
        self._end(choice)
        self._message(choice["message"], whole=True)
        self._usage(body)

    def take_event(self, event: JsonObject) -> None:
        if choices := event.get("choices"):
            choice = choices[0]
            if delta := choice.get("delta"):
                if len(delta) == 1 and type(content := delta.get("content")) is str:
                    self.text.append(content)  # nearly every chunk
                    if not choice.get("finish_reason") and "usage" not in event:
                        return
                else:
                    self._message(delta, whole=False)
            elif delta is None and choice.get("message"):
                self._message(choice["message"], whole=True)
            self._end(choice)
            self._usage(choice)  # where Kimi puts it
        self._usage(event)

    def calls(self) -> list[RawCall]:
        return [
            RawCall(call.id, call.name, _join(call.arguments, self.cut), call.private)
            for call in self._calls
            if call.name or call.arguments
        ]

    def private(self) -> JsonObject:
        state: JsonObject = {name: "".join(parts) for name, parts in self._reasoning.items()}
        if self._details:
            state["reasoning_details"] = [
                {k: "".join(v) if k in _DETAIL_TEXTS else v for k, v in detail.items()}
                for detail in self._details
            ]
        if self._extra_content:
            state["extra_content"] = self._extra_content
        return state

    def _end(self, choice: JsonObject) -> None:
        raise_if_error(choice)
        if reason := choice.get("finish_reason"):
            if reason in _FAILED:
                raise Failure("models.unavailable", f"finish_reason: {reason}", None)
            self.finished = True
            self.cut |= reason in _CUT

    def _usage(self, holder: JsonObject) -> None:
        if usage := holder.get("usage") or (holder.get("x_groq") or {}).get("usage"):
            details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
            cached = count(details, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
            self.tokens = count(usage, "prompt_tokens"), count(usage, "completion_tokens"), cached

    def _message(self, message: JsonObject, whole: bool) -> None:
        content = message.get("content") or message.get("refusal")
        if isinstance(content, list):  # Mistral's thinking comes as parts of another type
            self.text += [string(part["text"]) for part in content if part.get("type") == "text"]
        elif content:
            self.text.append(string(content))
        for name in _REASONING_TEXTS:
            if isinstance(text := message.get(name), str) and text:
                self._reasoning.setdefault(name, []).append(text)
        for detail in message.get("reasoning_details") or ():
            self._detail(detail, whole)
        self._extra_content = message.get("extra_content") or self._extra_content
        for fragment in message.get("tool_calls") or ():
            self._fragment(fragment, whole)
        if (legacy := message.get("function_call")) and not message.get("tool_calls"):
            self._fragment({"function": legacy}, whole)

    def _detail(self, piece: JsonObject, whole: bool) -> None:
        """A signature holds only if the pieces of its block go back as one."""
        last = self._details[-1] if self._details and not whole else None
        if not last or "data" in piece or any(last.get(k) != piece.get(k) for k in _DETAIL_KEY):
            self._details.append(last := {})
        for name, value in piece.items():
            if name in _DETAIL_TEXTS:
                if value is not None:
                    last.setdefault(name, []).append(string(value))
            elif value is not None or name not in last:
                last[name] = value

    def _fragment(self, fragment: JsonObject, whole: bool) -> None:
        function = fragment.get("function") or {}
        name, call_id = string(function.get("name")), str(fragment.get("id") or "")
        arguments = function.get("arguments")
        arguments = "" if arguments is None else as_text(arguments)
        index = fragment.get("index")
        call = None if whole else self._continued(index, call_id, name, arguments)
        if call is None:
            self._calls.append(call := RawCall(call_id, name, []))
        elif name:  # repeated, or itself in fragments
            call.name = name if name.startswith(call.name) else call.name + name
            if len(call.name) > 1000:
                raise ValueError
        call.id = call.id or call_id
        self._by_index[index] = self._by_id[call.id] = call
        if arguments:
            call.arguments.append(arguments)
        if extra := fragment.get("extra_content"):
            call.private = {"extra_content": extra}

    def _continued(self, index: Json, call_id: str, name: str, arguments: str) -> RawCall | None:
        """The call that a fragment belongs to. Neither index nor id can be trusted alone."""
        call = self._by_index.get(index)
        if call is None:
            known = self._by_id.get(call_id) if call_id else None
            if name or (call_id and not known) or not self._calls:
                return None
            # With no name it starts nothing, unless the name is still to come.
            return known or (None if arguments[:1] in ("", "{") else self._calls[-1])
        if call_id and call_id != call.id:
            call = self._by_id.get(call_id, call)
        if not name or not call.name:
            return call
        if call_id and call.id and call_id != call.id:
            goes_on = name == call.name and call.arguments and arguments[:1] not in ("", "{")
            return call if goes_on else None
        return call if name == call.name or not call.arguments else None


def _join(fragments: list[str], cut: bool) -> str:
    if len(fragments) < 2 or cut or not (last := fragments[-1]).lstrip().startswith("{"):
        return "".join(fragments)
    # Some servers send all the arguments so far each time, or all of them again at the end.
    repeats = all(map(str.startswith, fragments[1:], fragments)) or "".join(fragments[:-1]) == last
    return last if repeats else "".join(fragments)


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
        return json_body(fields, tools=list(map(_definition, request.tools)), messages=messages)

    def _user(self, text: str) -> list[JsonObject]:
        return [{"role": "user", "content": text}]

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
            if (filler := self.provider.reasoning_filler) is not None:
                message.setdefault("reasoning_content", filler)
        return [message]

    def _results(self, results: list[CallResult], own: bool) -> list[JsonObject]:
        return [
            {"role": "tool", "tool_call_id": self._call_id(r.call_id, own), "content": r.text}
            for r in results
        ]


@lru_cache(maxsize=2048)
def _definition(tool: Tool) -> bytes:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return dumps({"type": "function", "function": function})
