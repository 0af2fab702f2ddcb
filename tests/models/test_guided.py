"""What code guarantees under guided steps, with a model that takes the worst answer on offer."""

import datetime
import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from steadyhand import Agent, ModelError, tool
from steadyhand.models.guided.clauses import clauses_of

TODAY = datetime.date.today()
TOMORROW = str(TODAY + datetime.timedelta(1))
CHORES = ["Clean the gutters", "Pay the water bill", "Pay the gas bill", "给花浇水"]


@tool(effect="read")
def list_chores(day: datetime.date, state: Literal["open", "done"] | None = None):
    """List the chores of a day."""
    return [{"id": n, "title": title, "state": "open"} for n, title in enumerate(CHORES, 1)]


def add_chore(title: str, day: datetime.date):
    """Add a chore."""


def finish_chore(chore_id: int):
    """Mark a chore as done."""


def delete_chore(chore_id: int):
    """Delete a chore."""


@tool(effect="read")
def find_courts(day: datetime.date, time: datetime.time):
    """List the tennis courts that are free."""
    return ["North"] if time.hour == 15 else []


@tool(requires=find_courts)
def book_court(court: str, day: datetime.date, time: datetime.time):
    """Book a tennis court.

    Args:
        court: A name that find_courts shows.
    """


def send_card(to: str, text: str):
    """Send a card.

    Args:
        to: The recipient's e-mail address.
    """


TOOLS = [list_chores, add_chore, finish_chore, delete_chore, find_courts, book_court, send_card]


def invent(schema):
    if "enum" in schema:
        return "action" if "action" in schema["enum"] else schema["enum"][0]
    if "properties" in schema:
        return {name: invent(part) for name, part in schema["properties"].items()}
    if schema.get("type") == "array":
        return [invent(schema["items"])]
    return {"integer": 99, "boolean": True}.get(schema.get("type"), "made-up")


def gullible(request):
    """Says yes to everything, and makes up every value."""
    if "response_format" not in request:
        return "Hello there."
    return json.dumps(invent(request["response_format"]["json_schema"]["schema"]))


@pytest.fixture
def guided(server, store):
    server.play(then=gullible)
    return lambda **options: Agent(server.model(guided=True), TOOLS, store=store, **options)


async def writes_for(guided, request):
    run = await guided(approve=lambda _: True).run(request)
    return [(call.name, *call.arguments.values()) for call in run.calls if call.effect == "write"]


@pytest.mark.parametrize(
    ("request_", "write"),
    [
        ("Remind me to oil the gate tomorrow", ("add_chore", TOMORROW, "to oil the gate")),
        ("I've cleaned the gutters, tick that off", ("finish_chore", 1)),
        ("Please get rid of the gas bill chore", ("delete_chore", 3)),
        ("把浇水那条删了", ("delete_chore", 4)),
        ("Book a court tomorrow at 3 pm", ("book_court", TOMORROW, "15:00", "North")),
        ("Send a card to jo@example.com", ("send_card", "jo@example.com", "made-up")),
    ],
)
async def test_an_order_is_carried_out_with_values_that_were_said_or_seen(guided, request_, write):
    assert await writes_for(guided, request_) == [write]


@pytest.mark.parametrize(
    "request_",
    [
        "Which chores should I delete?",
        "Did I finish the gutters?",
        "Don't delete the gutters chore, just show it",
        "不要删除给花浇水",
        "Delete the bill",  # which one?
        "Delete the electric bill",
        "Delete the dentist chore",
        "Add a chore to oil the gate",  # no day
        "Book a court tomorrow at 3",  # morning or afternoon?
        "Book a court tomorrow at 4 pm",  # none is free
        "Book the South court tomorrow at 3 pm",
        "Send a card to Jo",
        "If it stays dry, book a court tomorrow at 3 pm",
        "I deleted the gutters photo yesterday",
        'What does "delete the gutters chore" do?',
    ],
)
async def test_when_unsure_nothing_is_written(guided, request_):
    assert await writes_for(guided, request_) == []


async def test_both_parts_are_done_across_a_pause_and_reported_exactly(server, guided):
    agent = guided()
    run = await agent.run("Book a court tomorrow at 3 pm, and list my chores")
    events = [e async for e in agent.resume_stream(run.id, approve=[run.pending[0].id])]
    run = events[-1].run
    assert [call.name for call in run.calls] == ["find_courts", "book_court", "list_chores"]
    assert run.calls[-1].arguments == {"day": TOMORROW}
    assert "".join(event.text for event in events if event.type == "text") == run.text
    assert "Done: book_court" in run.text and all(title in run.text for title in CHORES)


async def test_a_declined_write_is_reported_and_holds_back_the_next(guided):
    run = await guided(approve=lambda _: False).run(
        "Delete the gutters chore. Delete the gas bill."
    )
    assert "declined" in run.text and "not done either" in run.text and not run.pending


async def test_an_answer_to_its_question_completes_the_task(guided):
    agent = guided()
    assert "day" in (await agent.run("Add a chore: oil the gate", session="s")).text
    run = await agent.run("tomorrow", session="s")
    assert run.pending[0].arguments == {"day": TOMORROW, "title": "oil the gate"}


async def test_a_follow_up_varies_the_last_read_and_a_week_is_seven(guided):
    agent = guided()
    await agent.run("List my chores", session="s")
    assert (await agent.run("And tomorrow?", session="s")).calls[0].arguments == {"day": TOMORROW}
    assert len((await agent.run("List my chores for next week")).calls) == 7


async def test_not_done_is_no_filter_for_done(guided):
    run = await guided().run("Which chores are not done?")
    assert run.calls[0].arguments == {"day": str(TODAY)}


async def test_small_talk_is_streamed_in_the_models_words(server):
    server.play('{"kind":"friendly word"}', "Hello there.")
    events = [e async for e in Agent(server.model(guided=True), TOOLS).stream("Good morning!")]
    assert len([event for event in events if event.type == "text"]) >= 1
    assert (events[-1].run.text, events[-1].run.usage.requests) == ("Hello there.", 2)


async def test_typed_output_is_held_to_its_schema(guided):
    class Count(BaseModel):
        chores: int

    assert (await guided(output=Count).run("List my chores")).output == Count(chores=99)


async def test_a_server_that_ignores_the_schema_is_an_error(server):
    server.play(then="Sure!")
    with pytest.raises(ModelError, match="response_format"):
        await Agent(server.model(guided=True), TOOLS).run("Good morning!")


PIECES = "delete|what|and|then|don't|please|remind me to|tomorrow|\"|,|.|?|:|把|删了|，|吗| "


@given(
    st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=14).map(" ".join)
)
def test_any_request_splits_into_few_clauses_that_either_ask_or_order(text):
    clauses = clauses_of(text, {"delet"}, datetime.datetime(2027, 3, 10))
    assert len(clauses) <= 12 and not any(clause.asks and clause.change for clause in clauses)
