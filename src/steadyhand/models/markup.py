"""Calls in a model's own markup, which a server without the right parser leaves in the text."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, dumps
from steadyhand.models.arguments import (
    literal,
    parse_python,
    plain_name,
    read_value,
    skip,
    value_end,
)
from steadyhand.models.draft import RawCall

# fmt: off
OPENERS = (
    "<tool_call>", "<function=",  # Hermes, Qwen, GLM, Llama
    "<minimax:tool_call>", "<tool_calls>", "<function_calls>", "<invoke name=",  # MiniMax
    "<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>", "<｜DSML｜", "<|DSML|",  # DeepSeek
    "<|tool_calls_section_begin|>", "<|tool_call_begin|>",  # Kimi
    "[TOOL_CALLS]",  # Mistral
    "<|python_tag|>", "<|python_start|>",  # Llama
    "<|channel|>", "<|start|>assistant",  # gpt-oss
    "<|tool_call>",  # Gemma
    "<seed:tool_call>", "<TOOLCALL>", "<function_call>",  # Doubao Seed, Nemotron, Granite
    "<|tool_call|>", "<|tool_call_start|>",  # Granite, LFM
)
# fmt: on
BARE_CALL = re.compile(r'\[?\s*\{\s*"(name"|type"\s*:\s*"function")|\[\w+(\(|$)')  # Llama
SPACE = re.compile(r"\s*")
FENCE = re.compile(r"`{3,}+\w*+\s*+")

_DSML = r"(?:[｜|]DSML[｜|] ?)?"
_NAME = r"(?P<name>[\w.-]{1,128})"
_WRAPPER = re.compile(
    rf"[\s;]*+(</?{_DSML}(?:(?:minimax:|seed:)?tool_calls?|function_calls?|calls|TOOLCALL)>"
    r"|<[|｜](?:tool.calls.(?:section.)?(?:begin|end)|python_(?:tag|start|end)|eo[mt]_id|im_end"
    r"|tool_call(?:_start|_end)?|end▁of▁sentence)[|｜]>|</s>|\[TOOL_CALLS\])"
)
_GAP = re.compile(r"[\s;]*")
_GEMMA_HEAD = re.compile(rf"<\|tool_call>\s*+call:{_NAME}")
_GEMMA_END, _GEMMA_QUOTE = "<tool_call|>", '<|"|>'
_BARE_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<=[{,])\s*+([\w-]++)(?=\s*+:)', re.S)
_HALF_A_HEAD = re.compile(r"""(?:<[^<>\n]*+>?|[\w.:\[\]-]++|\n|`)*+\s*+""", re.A)
_JSON_NAME = re.compile(rf"""["']name["']\s*:\s*["']{_NAME}""")
_PYTHON_CALLS = re.compile(rf"\[{_NAME}\(")
_HARMONY = re.compile(
    r"\s*+(?=<\|(?:start|channel)\|>)(?P<header>.{0,300}?)"
    r"(?:<\|message\|>(?P<body>.*?)(?P<end><\|(?:end|call|return)\|>|\Z)|\Z)",
    re.S,
)
_RECIPIENT = re.compile(rf"to={_NAME}")


@dataclass(slots=True)
class _Form:
    """One way to write a call: a head with the name, arguments, and an end."""

    head: str
    end: str
    parameter: str = ""  # what opens one argument, where they are tags rather than JSON
    parameter_end: str = ""
    after: str = ""  # the wrapper it must follow, where the head alone could be any word


_FORMS = (
    _Form(  # Qwen XML; with JSON inside, Llama 3.1
        rf"<function={_NAME}(?:>|(?=\s*+\{{))",
        "</function>",
        r"<parameter=(?P<key>[^<>\n]+)>\n?",
        r"\n?</parameter>",
    ),
    _Form(  # MiniMax M2, DeepSeek DSML
        rf"""<{_DSML}invoke name=["']?{_NAME}["']?>""",
        rf"</{_DSML}invoke>",
        rf"""<{_DSML}parameter name=["']?(?P<key>[^<>"'\n]+)["']?(?: string="(?P<text>\w+)")?>""",
        rf"</{_DSML}parameter>",
    ),
    _Form(  # DeepSeek V3 and V3.1
        rf"<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?{_NAME}(?:<｜tool▁sep｜>|\s*```(?:json)?)",
        r"(?:```\s*)?<｜tool▁call▁end｜>",
    ),
    _Form(  # Kimi
        rf"<\|tool_call_begin\|>\s*(?P<id>{_NAME}(?::\d+)?)\s*<\|tool_call_argument_begin\|>",
        r"<\|tool_call_end\|>",
    ),
    _Form(  # GLM
        rf"{_NAME}(?=\s*(?:<arg_key>|</tool_call>|\{{))",
        "</tool_call>",
        r"<arg_key>(?P<key>[^<>]+)</arg_key>\s*<arg_value>",
        "</arg_value>",
        after="<tool_call>",
    ),
    _Form(  # Mistral, from tokenizer 11 on
        rf"{_NAME}(?:\[CALL_ID\](?P<id>\w+))?(?:\[ARGS\]|(?=\{{))", "", after="[TOOL_CALLS]"
    ),
)


@dataclass(slots=True)
class Markup:
    source: str
    calls: list[RawCall]
    words: str | None  # what it holds for a person, if it is of a kind that holds words
    is_runnable: bool = False  # all its calls are whole, and name tools on offer
    inline: bool = False  # it stands in a sentence, or has no marker
    before: str = ""  # the text next to it
    after: str = ""


def read_markup(text: str, start: int, tools: Sequence[Tool]) -> Markup:
    """The unbroken run of markup at `start`. It holds nothing if it only looked like markup."""
    if fence := FENCE.match(text, start):
        return _read_fenced(text, start, fence.end(), tools)
    bare = text.startswith(("{", "["), start) and not text.startswith("[TOOL_CALLS]", start)
    if text.startswith(("<|channel|>", "<|start|>"), start):
        markup = _read_harmony(text, start)
    else:
        reader = _Reader(text, start, tools)
        reader.read_all(bare)
        markup = Markup(text[start : reader.at], reader.calls, None)
    names = {tool.name for tool in tools}
    known = all(plain_name(call.name, tools) in names for call in markup.calls)
    markup.is_runnable = known and all(c.arguments not in (None, "?") for c in markup.calls)
    # With no marker, only what names real tools and ends the message is a call.
    if bare and not (known and skip(SPACE, text, start + len(markup.source)) == len(text)):
        markup.calls = []
    return markup


def _read_fenced(text: str, start: int, inside: int, tools: Sequence[Tool]) -> Markup:
    """A message that is one code block with a call: some models call so, others show a call."""
    code = text[inside:].rstrip()
    if code.endswith("```") and "```" not in (code := code.rstrip("`").rstrip()):
        markup = read_markup(code, 0, tools)
        if markup.is_runnable and markup.source == code:
            for call in markup.calls:
                call.in_doubt = True
            return Markup(text[start:], markup.calls, None)
    return Markup("", [], None)


class _Reader:
    def __init__(self, text: str, at: int, tools: Sequence[Tool]) -> None:
        self.text, self.at = text, at
        self.tools = {tool.name: tool for tool in tools}
        self.calls: list[RawCall] = []
        self._name = ""  # of the call being read
        self._opened = False  # a marker has just announced another call

    def read_all(self, bare: bool) -> None:
        wrapper = ""
        try:
            while True:
                self._opened = False
                while found := self._take(_WRAPPER):
                    wrapper = found[1]
                    self._opened = not wrapper.startswith("</") and "end" not in wrapper
                is_open = wrapper and not wrapper.startswith("</") and "end" not in wrapper
                if not self._call(wrapper if is_open else "", bare):
                    return
        except (EOFError, ValueError, RecursionError) as error:
            # Where a broken call ends is unknown, so nothing after it is trusted either.
            if self._name or isinstance(error, EOFError):
                unreadable = None if isinstance(error, EOFError) else "?"
                self.calls.append(RawCall("", self._name, unreadable))
            self.at = len(self.text)

    def _call(self, wrapper: str, bare: bool) -> bool:
        start, self._name = skip(_GAP, self.text, self.at), ""
        for form in _FORMS:
            if form.after in ("", wrapper) and (
                head := re.compile(form.head).match(self.text, start)
            ):
                self.at, self._name = head.end(), head["name"]
                call_id = head.groupdict().get("id") or ""
                self.calls.append(RawCall(call_id, self._name, self._arguments(form)))
                if form.after == "<tool_call>":  # its end was the wrapper's: do not read on in it
                    return bool(_WRAPPER.match(self.text, self.at))
                return True
        if found := _GEMMA_HEAD.match(self.text, start):
            self._name = found["name"]
            self.calls.append(RawCall("", self._name, self._gemma_arguments(found.end())))
        elif (wrapper or bare) and (found := _PYTHON_CALLS.match(self.text, start)):
            self._name = found["name"]
            self.calls += _python_calls(self._bracketed(start))
        elif (wrapper or bare) and self.text.startswith(("{", "["), start):
            found = _JSON_NAME.search(self.text, start, start + 300)
            self._name = found["name"] if found else "" if bare else self._tool_near(start)
            value = read_value(self._bracketed(start))
            if bare and not _has_only_call_fields(value):
                return False
            self.calls += [_json_call(v) for v in (value if isinstance(value, list) else [value])]
        else:
            self._raise_if_broken_off(start, wrapper)
            if self._opened and (found := re.compile(_NAME).match(self.text, start)):
                self._name = found["name"] if found["name"] in self.tools else ""
            if self._name:  # a call to a real tool, in no form that we know
                raise ValueError
            return False
        return True

    def _tool_near(self, start: int) -> str:
        words = re.findall(_NAME, self.text[start : start + 300])
        return next((word for word in words if word in self.tools), "")

    def _gemma_arguments(self, start: int) -> str:
        """As JSON. Gemma writes bare keys, and strings between tokens with nothing escaped."""
        end = self.text.find(_GEMMA_END, start)
        parts = self.text[start:end].split(_GEMMA_QUOTE)
        if end < 0 or not len(parts) % 2:
            raise EOFError
        self.at = end + len(_GEMMA_END)
        parts[1::2] = [dumps(part).decode() for part in parts[1::2]]
        return _BARE_KEY.sub(lambda found: found[1] or f'"{found[2]}"', "".join(parts))

    def _raise_if_broken_off(self, start: int, wrapper: str) -> None:
        """The text may stop before a call's head is whole."""
        rest = self.text[start : start + 300]
        if len(rest) == 300 or not _HALF_A_HEAD.fullmatch(rest):
            return
        if not self.calls:
            raise EOFError
        if ">" not in rest and rest.startswith("</" if not wrapper else "<"):
            self.at = len(self.text)  # only a closing marker is missing
        elif (rest.startswith("<") and not rest.startswith("</")) or (rest and self._opened):
            raise EOFError

    def _arguments(self, form: _Form) -> Json:
        start = skip(SPACE, self.text, self.at)
        if self.text.startswith("{", start):
            source = self._bracketed(start)  # complete, even if the end marker is missing
            self._take(re.compile(rf"\s*+{form.end}" if form.end else ""))
            return source
        arguments: JsonObject = {}
        while form.parameter and (opening := self._take(re.compile(rf"\s*+{form.parameter}"))):
            closing = re.compile(form.parameter_end).search(self.text, self.at)
            if not closing:
                raise EOFError
            value, key = self.text[self.at : closing.start()], opening["key"].strip()
            if re.compile(form.parameter).search(value):  # its own end tag is missing
                raise ValueError
            arguments[key] = self._typed(key, value, opening.groupdict().get("text"))
            self.at = closing.end()
        if not form.end or not self._take(re.compile(rf"\s*+{form.end}")):
            raise EOFError  # more arguments might have followed
        return arguments

    def _typed(self, key: str, value: str, is_text: str | None) -> Json:
        """Tags carry no types, so the schema says whether 007 is text."""
        if is_text is None:
            tool = self.tools.get(self._name)
            schema = tool.parameters.get("properties", {}).get(key) if tool else None
            options = [schema, *schema.get("anyOf", ())] if isinstance(schema, dict) else []
            types = str([option.get("type") for option in options if isinstance(option, dict)])
            if "null" in types and value in ("null", "None"):
                return None
            is_text = "false" if re.search("integer|number|boolean|array|object", types) else "true"
            is_text = "true" if "string" in types else is_text
        if is_text == "false":
            with contextlib.suppress(ValueError, RecursionError):
                return read_value(value.strip())
        return value

    def _bracketed(self, start: int) -> str:
        self.at = value_end(self.text, start)
        return self.text[start : self.at]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found


def _has_only_call_fields(value: Json) -> bool:
    if isinstance(value, list):
        return all(map(_has_only_call_fields, value))
    fields = value.keys() - {"type", "id"} if isinstance(value, dict) else set()
    if fields == {"function"}:
        return _has_only_call_fields(value["function"])
    return fields in ({"name", "arguments"}, {"name", "parameters"})


def _json_call(value: Json) -> RawCall:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        raise ValueError
    others = {key: field for key, field in value.items() if key not in ("name", "type", "id")}
    if len(others) == 1 and others.keys() <= {"arguments", "parameters", "args", "input"}:
        others = others.popitem()[1]
    return RawCall("", value["name"], {} if others is None else others)


def _python_calls(source: str) -> list[RawCall]:
    calls = []
    for node in getattr(parse_python(source), "elts", [None]):
        match node:
            case ast.Call(ast.Name(name), [], keywords) if all(word.arg for word in keywords):
                calls.append(RawCall("", name, {w.arg: literal(w.value) for w in keywords}))
            case _:
                raise ValueError
    return calls


def _read_harmony(text: str, start: int) -> Markup:
    """gpt-oss writes messages on channels: analysis is private, and one with a recipient a call."""
    calls, words, at = [], [], start
    while message := _HARMONY.match(text, at):
        if recipient := _RECIPIENT.search(message["header"]):
            body = message["body"] if message["end"] else message["body"] or None
            calls.append(RawCall("", recipient["name"], body))
        elif message["body"] is None and at == start:
            break
        elif "analysis" not in message["header"]:
            words.append(message["body"] or "")
        at = message.end()
    return Markup(text[start:at], calls, "".join(words) if at > start else None)
