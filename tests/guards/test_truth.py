import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, tool
from steadyhand.guards.truth import Truth
from steadyhand.guards.truth.reading import number
from tests.guards.labelled import SETS, judge, scene
from tests.scripted import call


@tool(effect="read")
def list_todos() -> list[dict]:
    """List the todos."""
    return [{"title": title, "status": "pending"} for title in ("Rent", "Gym", "Milk")]


@tool(effect="read")
def list_events() -> list[dict]:
    """List the events."""
    return []


def check(answer, *lines):
    return asyncio.run(Truth().check_answer(answer, scene(*lines)))


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_model_labelled_answers_meet_the_target(path):
    judged = asyncio.run(judge(path))
    right = [(text, correction) for is_right, text, correction in judged if is_right]
    wrong = [(text, correction) for is_right, text, correction in judged if not is_right]
    assert min(len(right), len(wrong)) >= 40
    flagged, missed = [t for t, c in right if c], [t for t, c in wrong if not c]
    assert len(flagged) <= 0.02 * len(right), flagged
    assert len(missed) <= 0.1 * len(wrong), missed


def test_a_wrong_count_is_corrected_once(server):
    server.play([call("list_todos")], "你有两条待办。", "你有三条待办。")
    run = Agent(server.model(), [list_todos]).run_sync("我有哪些待办？")
    assert run.text == "你有三条待办。"
    assert "list_todos 返回的总数是 3" in server.sent


def test_a_right_answer_costs_no_round(server):
    server.play([call("list_todos")], "You have 3 todos.")
    assert Agent(server.model(), [list_todos]).run_sync("My todos?").text == "You have 3 todos."
    assert len(server.requests) == 2


def test_facts_replace_an_answer_that_stays_wrong(server):
    server.play([call("list_todos")], then="You have 2 todos.")
    run = Agent(server.model(), [list_todos]).run_sync("My todos?")
    assert len(server.requests) == 3
    assert "found 3" in run.text and "Milk" in run.text and "2 todos" not in run.text


def test_a_rejected_answer_is_no_source_for_the_next(server):
    server.play([call("list_events")], then="Lunch with Priya at 12:30.")
    run = Agent(server.model(), [list_events]).run_sync("What is on?")
    assert "found nothing" in run.text and "Priya" not in run.text


def test_the_model_may_make_its_claim_true(server):
    added = []

    def add_todo(title: str) -> str:
        """Add a todo."""
        added.append(title)
        return "ok"

    server.play("I've added the todo.", [call("add_todo", title="Milk")], "I've added the todo.")
    run = Agent(server.model(), [add_todo], approve=lambda _: True).run_sync("Add milk")
    assert (run.text, added) == ("I've added the todo.", ["Milk"])


def test_streaming_shows_the_correction(server):
    server.play([call("list_todos")], "You have 2 todos.", "You have 3 todos.")

    async def shown():
        events = Agent(server.model(), [list_todos]).stream("My todos?")
        marks = {"reset": "|"}
        return [e.text if e.type == "text" else marks.get(e.type, "") async for e in events]

    assert "".join(asyncio.run(shown())) == "You have 2 todos.|You have 3 todos."


def test_a_subset_of_a_long_result_is_counted():
    rows = [{"id": n, "status": "paid" if n % 4 else "unpaid"} for n in range(100_000)]
    lines = "? Show the invoices", f"r list_invoices | {{}} | {json.dumps(rows)}"
    assert check("25,000 invoices are unpaid.", *lines) is None
    assert "25000 of the 100000" in check("20,000 invoices are unpaid.", *lines).text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("20,000", 20_000),
        ("twenty-one", 21),
        ("two hundred five", 205),
        ("十二", 12),
        ("一百五", 150),
    ]
    + [(text, 20_000) for text in ("两万", "2万", "twenty thousand")],
)
def test_numbers(text, value):
    assert number(text) == value


PIECES = [
    *"\n|:,.?'\"`*-#(0123两十万条已了没有²٣",
    " ",
    "sent",
    "I ",
    "todos",
    "no ",
    "待办",
    "of ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gets_a_verdict(answer):
    for result in ("[]", '[{"status":"done"},3,null]', "!failed"):
        correction = check(answer, "? todos", f"r list_todos | {{}} | {result}")
        assert correction is None or correction.text.startswith("Your answer")


@pytest.mark.parametrize("answer", ["Done.", "Added.", "Okay.", "好的。", "已完成。"])
@pytest.mark.parametrize("name", ["add_todo", "send_email", "update_row", "frob"])
def test_a_short_word_after_a_write_passes(name, answer):
    assert check(answer, "? Add it", f"w {name} | {{}} | null", "t create_event") is None


@pytest.mark.parametrize("line", ["w add_todo | {} | !denied", "r list_todos | {} | []"])
def test_okay_claims_nothing(line):
    assert check("Okay.", "? Add it", line) is None
