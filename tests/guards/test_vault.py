import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, Log, tool
from steadyhand.core.stream import Watcher
from steadyhand.core.vault import Vault
from tests.scripted import call

# Each real value, and a part of it that every echo has.
REAL = {
    ("PHONE", "+1 (415) 555-2671"): "4155552671",
    ("PHONE", "555 0134"): "5550134",
    ("PHONE", "+86 138 1234 5678"): "13812345678",
    ("PHONE", "020 7946 0958"): "2079460958",
    ("EMAIL", "Li.Lei@example.com"): "Li.Lei",
    ("ID", "K7654321"): "7654321",
    ("CARD", "1234 5678 9012"): "123456789012",
    ("ADDRESS", "Kungsvik 4, Lund"): "Kungsvik",
    ("ADDRESS", "幸福里17"): "幸福里",
}
FORMATS = [
    str,
    str.upper,
    str.lower,
    quote,
    lambda text: json.dumps(text)[1:-1],
    lambda text: re.sub(r"[ ()+-]", "", text),
    lambda text: text.replace(" ", "-"),
    lambda text: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
]


def revealed():
    vault = Vault("salt")
    vault.watch([vault.placeholder(*each) for each in REAL])
    return vault


PLACEHOLDERS = list(revealed().values)
PIECES = st.sampled_from([*PLACEHOLDERS, *(each[1:-1] for each in PLACEHOLDERS), *"[]_A9f 号"])
PROSE = st.text(max_size=8)


@given(st.lists(PIECES, max_size=20).map("".join), st.lists(st.integers(1, 25), max_size=40))
def test_any_split_of_a_stream_restores_the_same_text(text, sizes):
    vault, events, rest = revealed(), [], text
    watcher = Watcher(events.append, vault)
    for size in [*sizes, len(text)]:
        watcher.write(rest[:size])
        rest = rest[size:]
    watcher.complete(text)
    assert "".join(event.text for event in events) == vault.reveal(text)


@given(st.sampled_from(list(REAL)), st.sampled_from(FORMATS), PROSE, PROSE)
def test_an_echo_in_any_format_is_concealed_and_comes_back_as_it_was(real, form, before, after):
    vault, text = revealed(), f"{before} {form(real[1])} {after}"
    concealed = vault.conceal(text)
    assert form(real[1]) not in concealed
    assert form(REAL[real]) not in concealed
    assert vault.conceal(concealed) == concealed
    assert vault.reveal(concealed) == text


@pytest.mark.parametrize("real", REAL)
def test_a_value_keeps_its_placeholder(real):
    vault = revealed()
    assert vault.conceal(f"to ({real[1]}).") == f"to ({vault.placeholder(*real)})."


@pytest.mark.parametrize("echo", [4155552671, 4155552671.0, "+442079460958", "0086-13812345678"])
def test_a_phone_number_is_known_with_any_prefix(echo):
    assert re.fullmatch(r"\[PHONE_\w{6}\]", revealed().conceal(echo))


@pytest.mark.parametrize("other", ["ali.lei@example.com", "li.lei@example.com.cn"])
def test_a_like_address_is_not_taken_for_the_known_one(other):
    vault = revealed()
    assert vault.values[vault.conceal(other)] == other


@pytest.mark.parametrize("fails", [False, True])
async def test_an_echo_or_a_paste_reaches_neither_model_nor_log(server, tmp_path, fails):
    store, dialled = tmp_path / "runs.db", []

    def customer():
        """Look the customer up."""
        return {"phone": "555 0134"}

    def dial(to: str):
        """Ring a number."""
        dialled.append(to)
        if fails:
            raise ValueError(f"no route for {to.replace(' ', '.')}")
        return {"queued": int(re.sub(r"\D", "", to))}

    def dial_the_last(request):
        return [call("dial", to=re.findall(r"\[PHONE_\w{6}\]", json.dumps(request))[-1])]

    def agent():
        tools = [tool(customer, effect="read"), dial]
        return Agent(server.model(), tools, store=store, approve=lambda _: True)

    server.play([call("customer")], dial_the_last, "Okay.", dial_the_last, "Okay.")
    first = await agent().run("Ring the customer", session="s")
    second = await agent().run("Try ５５５-０１３４ again", session="s")
    assert dialled == ["555 0134", "５５５-０１３４"]
    seen = repr([server.requests, first.calls, second.calls, [*Log(store).calls()]])
    assert not re.search("[5５]{3}.?(0134|０１３４)", seen)
