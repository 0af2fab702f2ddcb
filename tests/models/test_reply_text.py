import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand.models.arguments import read_calls
from steadyhand.models.draft import RawCall
from steadyhand.models.sse import EventDecoder
from steadyhand.models.text import TextFilter
from tests.models.asking import WEATHER, Sink

ARGS = '{"city": "007", "days": 12}'
HERMES = f'<tool_call>\n{{"name": "weather", "arguments": {ARGS}}}\n</tool_call>'
MARKED = [
    HERMES,
    "<tool_call>\n<function=weather>\n<parameter=city>\n007\n</parameter>\n"
    "<parameter=days>\n12\n</parameter>\n</function>\n</tool_call>",
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>weather\n"
    f"```json\n{ARGS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    f"<｜tool▁call▁begin｜>weather<｜tool▁sep｜>{ARGS}<｜tool▁call▁end｜>",
    '<｜DSML｜tool_calls><｜DSML｜invoke name="weather"><｜DSML｜parameter name="city" '
    'string="true">007</｜DSML｜parameter><｜DSML｜parameter name="days" string="false">12'
    "</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>",
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.weather:0"
    f"<|tool_call_argument_begin|>{ARGS}<|tool_call_end|><|tool_calls_section_end|>",
    "<tool_call>weather\n<arg_key>city</arg_key>\n<arg_value>007</arg_value>"
    "<arg_key>days</arg_key><arg_value>12</arg_value>\n</tool_call>",
    '<minimax:tool_call><invoke name="weather"><parameter name="city">007</parameter>'
    '<parameter name="days">12</parameter></invoke></minimax:tool_call>',
    f'[TOOL_CALLS][{{"name": "weather", "arguments": {ARGS}}}]',
    f"[TOOL_CALLS]weather[ARGS]{ARGS}",
    f"<function=weather>{ARGS}</function>",
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary "
    f"to=functions.weather <|constrain|>json<|message|>{ARGS}<|call|>",
    '<|tool_call>call:weather{city:<|"|>007<|"|>,days:12}<tool_call|>',
    f"[TOOL_CALLS]weather[CALL_ID]abc123def[ARGS]{ARGS}",
    f"<function=weather{ARGS}</function>",
    f'<|python_tag|>{{"name": "weather", "parameters": {ARGS}}}',
    f'<TOOLCALL>[{{"name": "weather", "arguments": {ARGS}}}]</TOOLCALL>',
    '<|tool_call_start|>[weather(city="007", days=12)]<|tool_call_end|>',
]
BARE = [
    f'{{"name": "weather", "parameters": {ARGS}}}',
    f'{{"type": "function", "function": {{"name": "weather", "arguments": {ARGS}}}}}',
    '[weather(city="007", days=12)]',
]
RIGHT = ("weather", json.loads(ARGS), None)


def read(pieces):
    text = TextFilter(sink := Sink(), [WEATHER])
    for piece in pieces:
        text.take([piece])
    shown, raw = text.finish()
    assert sink.text == shown
    calls = read_calls(raw, [WEATHER], False, "en")
    return shown, [(call.name, call.arguments, call.fault) for call in calls], text.thought


@pytest.mark.parametrize("markup", MARKED + BARE)
def test_a_call_is_recovered_but_never_part_of_one(markup):
    assert read(markup) == read([markup]) == ("", [RIGHT], "")
    for end in range(len(markup)):
        assert all(call == RIGHT or call[2] for call in read([markup[:end]])[1])


@pytest.mark.parametrize("markup", MARKED)
def test_calls_after_words(markup):
    assert read(f"我查一下。\n{markup}\n{markup}")[:2] == ("我查一下。\n", [RIGHT, RIGHT])
    assert "did not run" in read([markup[: markup.index("12") + 1]])[1][0][2]


@pytest.mark.parametrize("markup", MARKED)
@pytest.mark.parametrize(
    "frame",
    [
        "````\n%s\n````",
        "Use `%s`",
        "> %s",
        "Write %s to call",
        "Send %s.",
        "例如：\n%s",
        "Here is an example.\n%s",
        "Let me show you the format:\n%s\nHope that helps.",
        "The page says:\n%s",
        "邮件里写着：\n%s\n请留意。",
        "Qwen does this:\n%s\nI have not run it.",
    ],
)
def test_a_quoted_call_is_text(markup, frame):
    assert read(frame % markup) == (frame % markup, [], "")


@pytest.mark.parametrize("markup", MARKED)
@pytest.mark.parametrize(
    "frame",
    [
        "Let me check.\n%s\nOne moment.",
        "好的。\n%s\n请稍等。",
        "I'll look it up: %s",
        "我来查一下：%s",
        "The date format was wrong.\n%s",
        "That did not run.\n%s",
        "I would like to see:\n%s",
        "Say `<tool_call>` and it runs.\n%s",
    ],
)
def test_an_announced_call_is_real(markup, frame):
    assert read(frame % markup) == (frame % "", [RIGHT], "")


@pytest.mark.parametrize(
    "text",
    [
        f"Paris.\n{HERMES}\nIt is sunny.",
        f"Let me check the format:\n{HERMES}",
        f"Sure {HERMES}",
        f"```json\n{BARE[0]}\n```",
        f"Here:\n{BARE[0]}",
        '<tool_call>weather(city="007")</tool_call>',
        '<tool_call>{"tool": "weather", "with": 1}</tool_call>',
    ],
)
def test_a_doubtful_call_neither_runs_nor_shows(text):
    shown, [(name, _, fault)], _ = read(text)
    assert name == "weather" and "did not run" in fault and "weather" not in shown


@pytest.mark.parametrize(
    "text",
    [
        "    ~indented",
        'Your record:\n{"name": "Li", "arguments": {}}',
        '```json\n{"name": "weather", "description": "Sky."}\n```',
        "The <tool_call> tag opens a call, and <|im_end|> a turn. Use <thinking> freely.",
    ],
)
def test_look_alikes_are_text(text):
    assert read(text) == (text, [], "")


@pytest.mark.parametrize(
    "text", ["<thought>Hm.</thought>Sunny.", "[THINK]Hm.[/THINK]\nSunny.", "Sunny.<|im_end|>\n"]
)
def test_other_families_tokens_are_hidden(text):
    assert read(text)[0] == read([text])[0] == "Sunny."


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_reasoning_is_hidden(opening):
    thought = f"Hm.\n{HERMES}\n</think>"
    assert read(f"{opening}{thought}\n\nSunny.") == ("Sunny.", [], f"<think>{thought}")


BITS = [*MARKED, *BARE, "<think>", "</think>", "```", "<tool_call>", *"\n `<[{>~a。"]
BITS += ["<thought>", "</thought>", "<|im_end|>", "Let me see.", "例如", "    ", '{"name"']


@given(st.lists(st.sampled_from(BITS)).map("".join), st.integers(1, 30))
def test_any_split_of_the_text_reads_the_same(text, size):
    assert read(text[at : at + size] for at in range(0, len(text), size)) == read([text])


@given(st.sampled_from(["\n", "\r\n", "\r"]), st.lists(st.integers(0, 60)))
def test_any_split_of_the_bytes_gives_the_same_events(newline, cuts):
    data = ': hi\n\ndata: {"a":\ndata:"晴\u2028"}\n\ndata: [DONE]'.replace("\n", newline).encode()
    decoder, cuts = EventDecoder(), [0, *sorted(cuts), 99]
    events = [e for a, b in zip(cuts, cuts[1:], strict=False) for e in decoder.feed(data[a:b])]  # noqa: RUF007
    assert events + decoder.close() == ['{"a":\n"晴\u2028"}'.encode(), b"[DONE]"]


@pytest.mark.parametrize(
    ("given_", "cut", "expected"),
    [
        ("", False, [{}]),
        ("null", False, [{}]),
        (json.dumps('{"a": 1}'), False, [{"a": 1}]),
        ('```json\n{"a": [",]",],}\n```', False, [{"a": [",]"]}]),
        ("{'a': True}{\"a\": 2}", False, [{"a": True}, {"a": 2}]),
        ('{}{"a": 1} {"a":1}', False, [{"a": 1}]),
        ("", True, [None]),
        ('{"a": 1', False, [None]),
        ('{"a": 3*4}', False, [None]),
        ('{"a":' * 500 + "1" + "}" * 500, False, [None]),
    ],
)
def test_arguments_are_unwrapped_but_never_completed(given_, cut, expected):
    calls = read_calls([RawCall("1", "functions.weather", given_)], [], cut, "en")
    assert [None if call.fault else call.arguments for call in calls] == expected
    assert calls[0].name == "weather"
