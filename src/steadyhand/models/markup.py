"""Calls in a model's own markup, which a server without the right parser leaves in the text."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject
from steadyhand.models.arguments import literal, parse_python, read_value, skip, value_end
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
)
# fmt: on
BARE_CALL = re.compile(r'\[?\s*\{\s*"(name"|type"\s*:\s*"function")|\[\w+(\(|$)')  # Llama
SPACE = re.compile(r"\s*")

_DSML = r"(?:[｜|]DSML[｜|] ?)?"
_NAME = r"(?P<name>[\w.-]{1,128})"
_WRAPPER = re.compile(
    rf"[\s;]*+(</?{_DSML}(?:minimax:tool_call|tool_calls?|function_calls|calls)>|\[TOOL_CALLS\]"
    r"|<[|｜](?:tool.calls.(?:section.)?(?:begin|end)|python_(?:tag|start|end)|eo[mt]_id|im_end"
    r"|end▁of▁sentence)[|｜]>|</s>)"
)
_GAP = re.compile(r"[\s;]*")
_WORDS_FOLLOW = re.compile(r"[ \t]*+\S")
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
        rf"<function={_NAME}>",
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
    words: str  # what it holds for a person
    is_real: bool  # False if it only looked like markup, or a sentence goes on after it


def read_markup(text: str, start: int, tools: Sequence[Tool]) -> Markup:
    """The unbroken run of markup at `start`."""
    if text.startswith(("<|channel|>", "<|start|>"), start):
        return _read_harmony(text, start)
    reader = _Reader(text, start, tools)
    bare = text.startswith(("{", "["), start) and not text.startswith("[TOOL_CALLS]", start)
    reader.read_all(bare)
    is_real = bool(reader.calls) and not _WORDS_FOLLOW.match(text, reader.at)
    if bare:  # with no marker, only a whole message that names real tools is a call
        is_real = is_real and skip(SPACE, text, reader.at) == len(text)
        is_real = is_real and all(call.name in reader.tools for call in reader.calls)
    return Markup(text[start : reader.at], reader.calls, "", is_real)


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
        if (wrapper or bare) and (found := _PYTHON_CALLS.match(self.text, start)):
            self._name = found["name"]
            self.calls += _python_calls(self._bracketed(start))
        elif (wrapper or bare) and self.text.startswith(("{", "["), start):
            found = _JSON_NAME.search(self.text, start, start + 300)
            self._name = found["name"] if found else ""
            value = read_value(self._bracketed(start))
            if bare and not _has_only_call_fields(value):
                return False
            self.calls += [_json_call(v) for v in (value if isinstance(value, list) else [value])]
        else:
            self._raise_if_broken_off(start, wrapper)
            return False
        return True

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
    return all(
        isinstance(each, dict)
        and each.keys() - {"type", "id"} in ({"name", "arguments"}, {"name", "parameters"})
        for each in (value if isinstance(value, list) else [value])
    )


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
    return Markup(
        text[start:at], calls, "".join(words), at > start and not _WORDS_FOLLOW.match(text, at)
    )
