import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand.words import characters, is_filler, terms


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Booked meetings", "booking meeting"),
        ("get_todo_items", "todo item"),
        ("parseHTTPResponse", "http responses"),
        ("PostgreSQL", "postgresql"),
        ("Café ＡＰＩ", "cafe api"),
        ("预订3号会议室A101", "会议 预订 A101 3"),
        ("re\u00adport", "reports"),
        ("Привет", "привет"),
    ],
)
def test_forms_of_a_word_meet(written, asked):
    assert set(terms(asked)) <= set(terms(written))


def test_chinese_gives_pairs_that_stop_at_punctuation():
    assert terms("会议室，伞") == ["会议", "议室", "伞"]
    assert characters("带伞 ok") == ["带", "伞"]


def test_filler():
    assert [t for t in terms("What does the 我的 目的 mean") if not is_filler(t)] == [
        "目的",
        "mean",
    ]


@given(st.text())
def test_a_term_has_no_space_or_ascii_punctuation(text):
    for term in terms(text):
        assert term and all(c.isalnum() or not c.isascii() for c in term)
