import asyncio
from copy import deepcopy
from dataclasses import dataclass
from uuid import UUID

import pytest

from steadyhand import Agent, tool
from steadyhand.guards import ReuseAnswers
from tests.scripted import call

DAY = "2020-03-15"


def read_then(answer="Okay.", **arguments):
    return lambda request: (
        answer
        if request["messages"][-1]["role"] == "tool"
        else [call("get_todos", **{"date": DAY, **arguments})]
    )


async def test_a_result_is_reused_for_one_user_until_a_write(server, agent, office):
    assistant = agent(tool(office.get_todos, cache=60), office.add_todo, approve=lambda _: True)

    async def cached(user):
        server.play(then=read_then())
        return (await assistant.run("Go", user=user)).calls[0].cached

    assert [await cached(user) for user in ("ann", "ann", "bob")] == [False, True, False]
    server.play([call("add_todo", title="a")], "Okay.")
    await assistant.run("Go", user="bob")
    assert [await cached("ann"), await cached("ann")] == [False, True]


async def test_a_result_expires(server, agent, office):
    assistant = agent(tool(office.get_todos, cache=0.01))
    server.play(then=read_then())
    await assistant.run("Go")
    await asyncio.sleep(0.02)
    await assistant.run("Go")
    assert len(office.ran) == 2


async def test_identical_concurrent_calls_share_one_execution(server, agent):
    ran = []

    @tool(effect="read", cache=60)
    async def get_todos(date: str):
        ran.append(date)
        await asyncio.sleep(0.2)
        return {"phone": "13812345678"}

    assistant = agent(get_todos)
    server.play(then=read_then())
    runs = await asyncio.gather(*(assistant.run("Go") for _ in range(5)))
    assert len(ran) == 1 and len({run.calls[0].result["phone"] for run in runs}) == 5


async def test_a_write_by_another_agent_invalidates_and_no_credential_is_kept(
    server, office, tmp_path
):
    store, secret = tmp_path / "runs.db", "sk-live-0123456789abcdefghijklmn"
    office.todos = [secret]
    reader = Agent(server.model(), [tool(office.get_todos, cache=60)], store=store)
    writer = Agent(server.model(), office.tools, store=store, approve=lambda _: True)
    server.play(read_then(), "Okay.", [call("add_todo", title="a")], "Okay.", then=read_then())
    for each in (reader, writer):
        await each.run("Go")
    assert len((await reader.run("Go")).calls[0].result) == 2
    assert all(
        secret.encode() not in file.read_bytes()
        for file in tmp_path.glob("runs.db*")
        if file.is_file()
    )


async def test_a_repeated_question_costs_no_tokens_and_is_never_stale(server, agent, office):
    assistant = agent(guards=[ReuseAnswers()])
    server.play(then=read_then("Your passport."))
    await assistant.run("What is due?")
    again = [event async for event in assistant.stream("What is due?")]
    assert [event.text for event in again if event.type == "text"] == ["Your passport."]
    assert (again[-1].run.usage.total_tokens, len(office.ran), len(server.requests)) == (0, 2, 2)

    office.todos = [{"title": "Buy milk"}]
    server.play("Milk.")
    assert [(await assistant.run("What is due?")).text for _ in range(2)] == ["Milk.", "Milk."]


async def test_an_answer_is_reused_only_in_the_same_context(server, agent):
    assistant = agent(guards=[ReuseAnswers()])
    server.play(then=read_then())
    await assistant.run("What is due?", session="s")
    for options in ({"session": "s"}, {"user": "bob"}):
        assert (await assistant.run("What is due?", **options)).usage.requests == 2
    library_default = agent()
    for _ in range(2):
        assert (await library_default.run("What is due?")).usage.requests == 2


@pytest.mark.parametrize(
    ("question", "row", "answer"),
    [
        ("What is my next meeting?", "Review", "The review."),
        ("我接下来有什么安排", "评审", "评审。"),
        ("Where should I be?", "Review at 10:00", "In the review."),
        ("What is due?", "Review", "It is 9:41, so the review."),
    ],
)
async def test_an_answer_that_may_depend_on_the_clock_is_never_reused(
    server, agent, question, row, answer
):
    @tool(effect="read")
    def get_todos(date: str):
        return [row]

    assistant = agent(get_todos, guards=[ReuseAnswers()])
    server.play(then=read_then(answer, date="today"))
    assert [(await assistant.run(question)).usage.requests for _ in range(2)] == [2, 2]


@dataclass
class Tenant:
    name: object


class Opaque:
    pass


@pytest.mark.parametrize(
    ("one", "other", "kept"),
    [
        ("a", "b", True),
        (1, "1", True),
        ({"id": [1]}, None, True),
        (Tenant(UUID(int=1)), Tenant(UUID(int=2)), True),
        (Opaque(), Opaque(), False),
        (Tenant(Opaque()), Tenant(Opaque()), False),
    ],
)
async def test_tenants_told_apart_by_deps_share_nothing(server, agent, office, one, other, kept):
    assistant = agent(tool(office.get_todos, cache=60), guards=[ReuseAnswers()])
    server.play(then=read_then())
    runs = [await assistant.run("What is due?", deps=d) for d in (one, other, deepcopy(one))]
    reused = [(run.calls[0].cached, not run.usage.requests) for run in runs]
    assert reused == [(False, False), (False, False), (kept, kept)]


async def test_other_instructions_share_nothing(server, agent, office):
    said = iter("aba")
    read = tool(office.get_todos, cache=60)
    assistant = agent(read, guards=[ReuseAnswers()], instructions=lambda _: next(said))
    server.play(then=read_then())
    runs = [await assistant.run("What is due?") for _ in range(3)]
    assert [(r.calls[0].cached, r.usage.requests) for r in runs] == [(0, 2), (0, 2), (1, 0)]
