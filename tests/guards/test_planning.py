import pytest

from steadyhand import Agent, Limits, Log, tool
from steadyhand.guards import Planning
from steadyhand.testing import ScriptedModel, call, replay
from tests import scripted
from tests.examples_runner import run_example


def steps(*states):
    return [{"title": f"Step {n}", "status": state} for n, state in enumerate(states, 1)]


def plan(*states):
    return call("update_plan", steps=steps(*states))


@tool(effect="read")
def list_todos(day: str):
    return []


@tool
def add_todo(title: str):
    return "Added."


def planner(*script, tools=(list_todos, add_todo), **options):
    model = ScriptedModel(*script)
    return Agent(model, tools, guards=[Planning()], **options), model


async def test_a_plan_is_streamed_and_survives_a_resume(tmp_path):
    store = tmp_path / "runs.db"
    first, _ = planner([plan("in_progress", "pending"), call(add_todo, title="Tea")], store=store)
    events = [event async for event in first.stream("Add tea")]
    run = events[-1].run
    assert [e.steps for e in events if e.type == "plan"] == [steps("in_progress", "pending")]
    assert [pending.name for pending in run.pending] == ["add_todo"]

    second, _ = planner(plan("done", "skipped"), "I added Tea.", store=store)
    assert (await second.get(run.id)).plan == steps("in_progress", "pending")
    events = [e async for e in second.resume_stream(run.id, approve=[run.pending[0].id])]
    run = events[-1].run
    assert [e.steps for e in events if e.type == "plan"] == [run.plan] == [steps("done", "skipped")]
    assert [each.name for each in run.calls] == ["add_todo"] and run.text == "I added Tea."
    shown = [entry.text for entry in Log(store).timeline(run.id) if entry.stage == "plan"]
    assert shown == ["[in progress] Step 1\n[to do] Step 2", "[done] Step 1\n[skipped] Step 2"]
    assert replay(store, run.id, second).plan == run.plan


def test_a_bad_plan_is_explained_and_holds_no_write_back():
    loose = call("update_plan", steps='[{"title": "A", "status": "DONE"}, {"title": "B"}]')
    script = [plan("maybe"), call(add_todo, title="Tea")], loose, "I added Tea."
    agent, model = planner(*script, approve=lambda _: True)
    run = agent.run_sync("Add tea")
    assert "in_progress" in model.results[0] and run.calls[0].outcome == "ok"
    assert run.plan == [{"title": "A", "status": "done"}, {"title": "B", "status": "pending"}]


@pytest.mark.parametrize(
    ("reads", "lie"),
    [([], "I added the todo."), ([call(list_todos, day="Mon")], "Your todos:\n- Step 1\n- Step 2")],
)
def test_a_plan_is_no_evidence(reads, lie):
    agent, _ = planner([*reads, plan("done", "done")], lie, lie)
    run = agent.run_sync("What are my todos?" if reads else "Add a todo for tea")
    assert run.reason == "Truth" and "update_plan" not in run.text


def test_a_repeated_plan_is_a_loop_only_when_nothing_else_happens():
    working = [[plan("in_progress"), call(list_todos, day=str(n))] for n in range(5)]
    agent, model = planner(*working, "There are none.")
    assert agent.run_sync("Look").status == "done" and len(set(model.results[::2])) == 1
    assert len(set(model.results[1::2])) == 1  # no hint was added to one

    agent, _ = planner(*[plan("in_progress")] * 9, limits=Limits(rounds=8))
    assert agent.run_sync("Look").reason == "loop"


def test_it_stays_among_many_tools_and_leaves_a_namesake_alone():
    many = [tool(list_todos, name=f"list_{n}") for n in range(20)]
    script = call("update_plan_", steps=steps("pending")), call("update_plan", title="Gold")
    agent, model = planner(*script, tools=[tool(add_todo, name="update_plan"), *many])
    run = agent.run_sync("换成黄金套餐")
    shown = {each.name: each for each in model.requests[0].tools}
    assert len(shown) == 10 and "计划" in shown["update_plan_"].description
    assert run.plan == steps("pending") and run.pending[0].name == "update_plan"


def test_the_example(server):
    server.play(
        [scripted.call("update_plan", steps=steps("in_progress"))],
        [scripted.call("get_stock", product="notebook")],
        [scripted.call("update_plan", steps=steps("done"))],
        "Notebooks are running out.",
    )
    printed = run_example("planning", server).splitlines()
    assert printed == ["Step 1: in_progress", "Step 1: done", "Notebooks are running out."]
