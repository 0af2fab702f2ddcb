"""A conversation to and from OpenAI-style messages."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from steadyhand.core.active import ActiveRun
from steadyhand.core.checkpoint import checkpoint
from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.folding import close_turn
from steadyhand.core.images import Image
from steadyhand.core.limits import MAX_RESULT_BYTES
from steadyhand.core.messages import CallResult, Message, ModelMessage, ResultsMessage, UserMessage
from steadyhand.core.state import Call, State
from steadyhand.core.summary import summary_note
from steadyhand.core.vault import Vault
from steadyhand.errors import UsageError
from steadyhand.jsondata import (
    Json,
    JsonObject,
    as_text,
    dumps,
    loads,
    map_strings,
    too_deep,
    well_formed,
)

_QUOTABLE = 1000  # the latest masked values; each one slows the search for all


def export(state: State) -> list[JsonObject]:
    """With real values, since a placeholder means nothing elsewhere. It closes `state`'s turn."""
    close_turn(state)
    conversation = state.conversation
    messages = [each for message in conversation.messages for each in _exported(state, message)]
    if conversation.summary:
        note = conversation.vault.reveal(summary_note(conversation.summary, conversation.language))
        # As the assistant's words, which an import masks again.
        messages[:0] = [_said("user", "…"), _said("assistant", note)]
    return messages


def as_shown(state: State) -> Iterator[JsonObject]:
    """As the model reads them: masked, and with our notes."""
    masked = replace(state, conversation=replace(state.conversation, vault=Vault()))
    for message in state.conversation.messages:
        if isinstance(message, UserMessage):
            message = UserMessage(message.content, images=message.images)
        yield from _exported(masked, message)


def _said(role: str, content: Json) -> JsonObject:
    return {"role": role, "content": content}


def _exported(state: State, message: Message) -> Iterator[JsonObject]:
    reveal = state.conversation.vault.reveal
    if isinstance(message, UserMessage):
        text = reveal(message.text) or message.note  # our corrections stay masked
        images = [{"type": "image_url", "image_url": {"url": url}} for url in message.images]
        yield _said("user", [{"type": "text", "text": text}, *images] if images else text)
    elif isinstance(message, ModelMessage):
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(reveal(call.arguments))},
            }
            for call in message.reply.calls
        ]
        said = _said("assistant", reveal(message.reply.text) or None)
        yield {**said, "tool_calls": calls} if calls else said
    else:
        for result in message.results:
            yield {**_said("tool", reveal(result.text)), "tool_call_id": result.call_id}


def import_history(run: ActiveRun, history: Sequence[object]) -> None:
    """Put `history` before a new run's request, mended into a legal order."""
    if len(run.state.conversation.messages) > 1:
        raise UsageError("history.session_in_use")
    reader = _Reader(run)
    for number, given in enumerate(history):
        try:
            reader.read(given)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            why = str(error) if isinstance(error, UsageError) else run.say("history.shape")
            raise UsageError("history.bad_message", number=number, why=why) from None
    reader.end_turn()
    reader.conceal_quotes()
    if reader.messages:
        messages = [*reader.messages, *run.state.conversation.messages]
        run.record(checkpoint(run, messages, list(reader.calls.values())))


class _Reader:
    def __init__(self, run: ActiveRun) -> None:
        self.run = run
        self.messages: list[Message] = []
        self.calls: dict[str, Call] = {}
        self._open: list[tuple[Json, Call, CallResult]] = []  # by the ids that they came with
        self._size = 0

    def read(self, given: Json) -> None:
        message = given.model_dump() if hasattr(given, "model_dump") else given  # an SDK's object
        if too_deep(message):
            raise ValueError
        message = map_strings(dict(message), well_formed)
        self._size += len(dumps(message))
        if self._size > MAX_RESULT_BYTES:
            raise UsageError("history.too_large", limit=MAX_RESULT_BYTES // 2**20)
        match message["role"]:
            case "user":
                self._user(*_content(message.get("content")))
            case "assistant":
                self._assistant(message)
            case "tool" | "function":
                self._result(message)
            case "system" | "developer":
                pass  # the agent's instructions take their place
            case role:
                raise UsageError("history.role", role=f"{role!r:.40}")

    def end_turn(self) -> None:
        self._open = []
        if self.messages and not isinstance(self.messages[-1], ModelMessage):
            self.messages.append(ModelMessage(Reply(self.run.say("model.unanswered"))))

    def conceal_quotes(self) -> None:
        """What was masked for its field's name cannot be recognised where the assistant says it."""
        vault = self.run.vault
        conceal = vault.concealing(list(vault.values)[-_QUOTABLE:])
        for message in self.messages:
            if isinstance(message, ModelMessage):
                reply = message.reply
                reply.text = conceal(reply.text)
                vault.watch(reply.text)
                for call in reply.calls:
                    call.arguments = self.calls[call.id].arguments = conceal(call.arguments)
                    vault.watch(call.arguments)

    def _user(self, text: str, images: list[str]) -> None:
        if text.strip() or images:
            self.end_turn()
            self.messages.append(UserMessage(text if text.strip() else "…", images=images))

    def _assistant(self, message: JsonObject) -> None:
        run, (text, _) = self.run, _content(message.get("content") or message.get("refusal"))
        old_style = [{"function": each} for each in [message.get("function_call")] if each]
        made = [self._call(each) for each in message.get("tool_calls") or old_style]
        if not made and not text.strip():
            return
        text = run.mask(text)  # it may quote a result
        if not self.messages:
            self.messages.append(UserMessage("…"))
        elif isinstance(last := self.messages[-1], ModelMessage):
            self.messages.pop()
            text = f"{last.reply.text}\n\n{text}".strip()
        calls = [ToolCall(call.id, call.name, call.arguments) for _, call, _ in made]
        self.messages.append(ModelMessage(Reply(text, calls)))
        if made:
            self.messages.append(ResultsMessage([result for *_, result in made]))
        self._open += made

    def _call(self, given: JsonObject) -> tuple[Json, Call, CallResult]:
        run, name = self.run, given["function"]["name"].strip()
        arguments = _data(given["function"].get("arguments"))
        call_id = given.get("id")
        if not call_id or not isinstance(call_id, str) or call_id in self.calls:
            call_id = f"call_{os.urandom(8).hex()}"
        tool = run.setup.tools.get(name)
        call = self.calls[call_id] = Call(
            call_id,
            name,
            run.mask(arguments) if isinstance(arguments, dict) else {},
            outcome="unknown",
            effect=tool.effect if tool else "read",
        )
        unanswered = CallResult(call_id, name, "unknown", run.say("history.no_result"))
        return given.get("id"), call, unanswered

    def _result(self, message: JsonObject) -> None:
        """One that answers no call is left out."""
        entry = next((e for e in self._open if e[0] == message.get("tool_call_id")), None)
        if entry:
            self._open.remove(entry)
            _, call, result = entry
            content = message.get("content")
            value = _data(content if isinstance(content, dict) else _content(content)[0])
            call.result = self.run.mask(value)
            call.outcome = result.outcome = "ok"
            result.text = as_text(call.result) or self.run.say("results.done")


def _data(text: Json) -> Json:
    """JSON as data, where masking can go by the names of the fields."""
    if isinstance(text, str) and text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return text if too_deep(data := loads(text)) else data
    return text


def _content(content: Json) -> tuple[str, list[str]]:
    if content is None or isinstance(content, str):
        return content or "", []
    texts, images = [], []
    for part in content:
        if part["type"] == "image_url":
            url = part["image_url"]["url"]
            if not url.startswith(("data:", "http://", "https://")):  # never a file of ours
                raise ValueError
            images.append(Image(url).url)
        elif part["type"] in ("text", "refusal"):
            texts.append(part[part["type"]])
        else:
            raise UsageError("history.part", kind=f"{part['type']!r:.40}")
    return "\n".join(texts), images
