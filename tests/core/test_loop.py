import asyncio
import contextvars
import datetime
import pickle
import subprocess
import sys
import threading
import time

import pytest

from steadyhand import Agent, DefinitionError, Limits, ModelError, ToolError, UsageError, tool
from tests.scripted import Raw, call

DAY = "2027-03-15"


async def test_a_read_runs_and_its_result_is_answered_from(server, agent, office):
    server.play([call("get_todos", date=DAY)], "Renew your passport.")
    run = await agent(instructions="Be brief.").run("What is due?")
    assert (run.status, run.text) == ("done", "Renew your passport.")
    assert office.ran == [("get_todos", datetime.date(2027, 3, 15))]
    assert [(c.name, c.arguments, c.result) for c in run.calls] == [
        ("get_todos", {"date": DAY}, office.todos)
    ]
    assert (run.usage.requests, run.usage.total_tokens) == (2, 30)
    assert "Renew passport" in server.results[0]
    assert server.requests[0]["messages"][0]["content"].endswith("Be brief.")


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        (call("get_todo", date=DAY), "Did you mean get_todos?"),
        (call("os.system", command="ls"), "There is no tool"),
        (call("get_todos"), "date"),
        (call("get_todos", date=DAY, status="urgent"), "pending"),
        (call("add_todo", title="x", colour="red"), "colour"),
    ],
)
async def test_a_wrong_call_does_not_run_and_the_model_learns_why(server, agent, office, bad, told):
    server.play([bad], "Sorry.")
    run = await agent().run("Go")
    assert (run.status, run.calls, office.ran) == ("done", [], [])
    assert told in server.results[0]


async def test_blocking_reads_of_one_round_run_together(server, agent):
    everyone = threading.Barrier(40, timeout=10)

    @tool(effect="read")
    def meet(n: int):
        everyone.wait()
        return f"met {n}"

    server.play([call("meet", n=n) for n in range(40)], "Okay.")
    await agent(meet).run("Go")
    assert server.results == [f"met {n}" for n in range(40)]


@pytest.mark.parametrize(
    "error", [RuntimeError("x" * 5000), SystemExit(2), StopIteration(), asyncio.CancelledError()]
)
async def test_whatever_a_tool_raises_the_run_goes_on(server, agent, caplog, error):
    @tool(effect="read")
    def broken():
        raise error

    server.play([call("broken")], "It failed.")
    run = await agent(broken).run("Go")
    assert (run.status, run.calls[0].outcome) == ("done", "failed")
    assert len(server.results[0]) < 600
    assert "Traceback" in caplog.text and "Traceback" not in server.sent


async def test_a_tool_error_is_a_message_not_a_bug(server, agent, caplog):
    @tool(effect="read")
    async def find():
        raise ToolError("No such city.")

    server.play([call("find")], "Which city?")
    await agent(find).run("Go")
    assert "No such city." in server.results[0] and not caplog.text


def test_a_hung_tool_times_out_and_does_not_keep_the_process_alive(server):
    server.play([call("hang")], "It hung.")
    program = f"""
import time
from steadyhand import Agent, Model, tool
@tool(effect="read", timeout=0.1)
def hang():
    time.sleep(600)
print(Agent(Model("m", base_url="{server.url}"), [hang]).run_sync("Go").calls[0].outcome)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.stdout.strip(), done.stderr) == (b"timeout", b"")


async def test_results_of_any_python_shape_become_json(server, agent):
    @tool(effect="read")
    def rows():
        yield {"day": datetime.date(2027, 3, 15), "big": 10**30, "odd": float("nan"), "set": {1}}

    server.play([call("rows")], "Okay.")
    run = await agent(rows).run("Go")
    assert run.calls[0].result == [{"day": DAY, "big": 10**30, "odd": None, "set": [1]}]


async def test_a_write_whose_result_is_unusable_still_counts_as_done(server, agent):
    def save():
        circle = []
        circle.append(circle)
        return circle

    server.play([call("save")], "Okay.")
    run = await agent(save, approve=lambda _: True).run("Go")
    assert run.calls[0].outcome == "ok" and "cannot be sent" in server.results[0]


async def test_the_date_follows_everything_that_a_cache_could_keep(server, agent):
    assistant = agent(timezone="Asia/Shanghai")
    server.play("Hello.", "Again.")
    await assistant.run("Hi", session="s")
    await assistant.run("你好吗", session="s")
    first, second = (request["messages"] for request in server.requests)
    assert second[:2] == first and second[2]["content"] == "Hello."
    today = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=8)))
    assert f"{today:%A, %Y-%m-%d}" in first[1]["content"]
    assert "Asia/Shanghai" in first[1]["content"] and "星期" in second[3]["content"]
    assert str(today.year) not in first[0]["content"]


async def test_conversations_are_apart_by_session_and_by_user(server, agent):
    assistant = agent()
    server.play(then="Okay.")
    await assistant.run("my secret", session="s", user="ann")
    for options in ({"session": "s", "user": "bob"}, {"session": "t", "user": "ann"}, {}):
        await assistant.run("Hi", **options)
        assert "my secret" not in server.sent


async def test_a_conversation_goes_on_past_a_waiting_or_failed_turn(server, agent, office):
    assistant = agent()
    server.play([call("add_todo", title="a")], Raw({}, 400), "Hello.", "Added.")
    waiting = await assistant.run("Add a", session="s")
    with pytest.raises(ModelError):
        await assistant.run("Hm", session="s")
    assert (await assistant.run("Hi", session="s")).text == "Hello."
    run = await assistant.resume(waiting.id, approve=[waiting.pending[0].id])
    assert (run.status, office.ran) == ("done", [("add_todo", "a")])


async def test_a_provider_failure_names_the_run_and_resuming_repeats_no_tool(server, agent, office):
    assistant = agent()
    server.play([call("get_todos", date=DAY)], Raw({"error": {"message": "Bad key"}}, 401), "Okay.")
    with pytest.raises(ModelError, match="Bad key") as caught:
        await assistant.run("Go")
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.run_id in str(error)
    assert (await assistant.resume(error.run_id)).text == "Okay."
    assert len(office.ran) == 1


async def test_empty_replies_are_nudged_and_then_end_with_the_facts(server, agent):
    server.play([call("get_todos", date=DAY)], then="")
    run = await agent().run("Go")
    assert (run.status, run.reason) == ("stopped", "empty")
    assert "Renew passport" in run.text


async def test_an_answer_cut_short_is_marked(server, agent):
    server.play({"content": "It is", "finish_reason": "length"})
    run = await agent().run("Go")
    assert (run.status, run.reason) == ("stopped", "length") and run.text.startswith("It is")


@pytest.mark.parametrize(
    ("limits", "reason", "ran"),
    [(Limits(), "rounds", 12), (Limits(calls=3), "calls", 3), (Limits(tokens=40), "tokens", 3)],
)
@pytest.mark.parametrize("obeys", [True, False])
async def test_a_limit_ends_with_a_last_answer(server, agent, office, limits, reason, ran, obeys):
    def model(request):
        if obeys and request.get("tool_choice") == "none":
            return "So far, so good."
        return [call("get_todos", date=f"2027-03-{len(server.requests):02}")]

    server.play(then=model)
    run = await agent(limits=limits).run("Go")
    assert (run.status, run.reason, len(office.ran)) == ("stopped", reason, ran)
    assert ("So far" if obeys else "Renew passport") in run.text and "limit" in run.text


async def test_the_time_limit_interrupts_a_slow_model(server, agent):
    server.play([call("get_todos", date=DAY)], lambda _: time.sleep(5), "So far, so good.")
    run = await agent(limits=Limits(seconds=1)).run("Go")
    assert (run.status, run.reason) == ("stopped", "time") and "So far" in run.text


async def test_streaming_shows_calls_results_and_text_in_order(server, agent):
    server.play({"content": "Looking.", "tool_calls": [call("get_todos", date=DAY)]}, "Here it is.")
    events = [event async for event in agent().stream("Go")]
    types = [event.type for event in events if event.type != "text"]
    assert types == ["start", "call", "result", "end"]
    assert "".join(e.text for e in events if e.type == "text") == "Looking.Here it is."
    assert events[-1].run.text == "Here it is."


async def test_leaving_a_stream_stops_the_run(server, agent, office):
    server.play(lambda _: time.sleep(0.2) or [call("get_todos", date=DAY)], "Okay.")
    stream = agent().stream("Go")
    await anext(stream)
    await stream.aclose()
    await asyncio.sleep(0.4)
    assert office.ran == []


async def test_run_sync_works_inside_a_running_loop_and_inside_a_tool(server, agent):
    caller = contextvars.ContextVar("caller")
    caller.set("notebook")

    @tool(effect="read")
    async def delegate():
        return f"{caller.get()}: {agent().run_sync('Inner').text}"

    server.play([call("delegate")], "inner", "outer")
    run = agent(delegate).run_sync("Go")
    assert (run.text, run.calls[0].result) == ("outer", "notebook: inner")


def test_bad_input_is_named(server, office):
    model = server.model()
    for mistake, named in [
        (lambda: Limits(rounds=0), "rounds"),
        (lambda: Agent(model, office.get_todos), "tools"),
        (lambda: Agent(model, timezone="Mars/Base"), "Mars/Base"),
        (lambda: Agent(model, store="mysql://db/x"), "mysql"),
        (lambda: Agent(model).run_sync("  "), "empty"),
        (lambda: Agent(model).run_sync("x" * 5_000_000), "limit"),
        (lambda: Agent(model).run_sync("Hi", sesion="s"), "sesion"),
        (lambda: Agent(model).resume_sync("nope"), "nope"),
    ]:
        with pytest.raises(UsageError, match=named):
            mistake()
    with pytest.raises(DefinitionError, match="get_todos"):
        Agent(model, [office.get_todos, office.get_todos])


def test_importing_loads_nothing_heavy():
    heavy = "{'aiohttp', 'pydantic', 'sqlalchemy', 'jsonschema', 'rich', 'numpy'}"
    program = f"import sys, steadyhand; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"set()"
