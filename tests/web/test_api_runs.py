import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ag_ui.core import Event
from pydantic import TypeAdapter

from steadyhand import Agent
from steadyhand.toolkits.todos import Todos
from tests.cli.command import as_json, titles
from tests.scripted import Raw, call, chunk
from tests.web.site import events_of

AG_UI = TypeAdapter(Event)


@pytest.fixture
def api(shared_site):
    return shared_site.client()


@pytest.fixture
def model(shared_site):
    return shared_site.model


def add(title):
    return [call("add_todo", title=title, date="2031-05-06")]


def ask(api, text="Add a todo", **more):
    response = api.post("/api/runs", json={"text": text, **more})
    assert response.status_code == (200 if more.get("wait", True) else 202), response.text
    return response.json()


def resume(api, run, **decisions):
    return api.post(f"/api/runs/{run['id']}/resume", json=decisions)


def follow(api, run, **headers):
    with api.stream("GET", f"/api/runs/{run['id']}/events", headers=headers) as response:
        events = [event for _, event in events_of(response.iter_lines())]
    for event in events:
        assert not AG_UI.validate_python(event).model_extra
    return events


def kinds(events):
    return list(dict.fromkeys(event["type"] for event in events))


def text_of(events):
    return "".join(e["delta"] for e in events if e["type"] == "TEXT_MESSAGE_CONTENT")


def todos(api):
    return [todo["title"] for todo in api.get("/api/todos").json()]


def slowly(first, seconds, rest):
    return Raw(pieces=[chunk({"content": first}), seconds, chunk({"content": rest}, "stop")])


def test_a_write_waits_and_its_approval_streams_as_ag_ui(api, model):
    model.play(add("Buy milk"), "Added.")
    run = ask(api)
    [pending] = run["pending"]
    assert pending in api.get("/api/pending").json() and "Buy milk" not in todos(api)
    assert resume(api, run, approve=[pending["id"]], wait=False).status_code == 202
    events = follow(api, run)
    assert kinds(events) == [
        "RUN_STARTED",
        *(f"TOOL_CALL_{part}" for part in ("START", "ARGS", "END", "RESULT")),
        *(f"TEXT_MESSAGE_{part}" for part in ("START", "CONTENT", "END")),
        "RUN_FINISHED",
    ]
    assert events[-1]["result"] == api.get(f"/api/runs/{run['id']}").json()
    assert text_of(events) == "Added." and "Buy milk" in todos(api)
    [logged] = api.get("/api/calls", params={"run": run["id"], "since": "2020-01-01"}).json()
    [counted] = api.get("/api/statistics", params={"run": run["id"]}).json()
    assert (logged["outcome"], counted["outcomes"]) == ("ok", {"ok": 1})


def test_a_denial_reaches_the_model_and_stays_among_the_calls(api, model):
    model.play(add("Buy gold"), "As you wish.")
    run = ask(api)
    run = resume(api, run, deny={run["pending"][0]["id"]: "Too dear"}).json()
    assert [each["outcome"] for each in run["calls"]] == ["denied"] and "Too dear" in model.sent
    assert "TOOL_CALL_START" in kinds(follow(api, run)) and "Buy gold" not in todos(api)


def test_a_faulty_decision_is_refused_and_the_write_still_waits(api, model):
    model.play(add("Buy tea"), "Added.")
    run = ask(api)
    pending = run["pending"][0]["id"]
    refused = resume(api, run, edit={pending: {"date": "never"}}, wait=False)
    assert (refused.status_code, refused.json()["error"]["code"]) == (400, "run.bad_edit")
    assert resume(api, run, denny=[pending]).status_code == 400
    assert resume(api, run, edit={pending: {"title": "Buy rice"}}).json()["status"] == "done"
    assert "Buy rice" in todos(api) and "Buy tea" not in todos(api)


def test_many_approvals_at_once_make_one_write(api, model):
    model.play(add("Only once"), "Added.")
    run = ask(api)
    approval = {"approve": [run["pending"][0]["id"]]}
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda n: resume(api, run, **approval, always=n % 2 == 0), range(6))
    assert {each.json()["status"] for each in answers} == {"done"}
    assert todos(api).count("Only once") == 1


def test_a_dropped_stream_goes_on_where_it_stopped(api, model):
    model.play(slowly("Hello there, my friend, ", 0.5, "and welcome."))
    run, seen = ask(api, "Hi", wait=False), []
    with api.stream("GET", f"/api/runs/{run['id']}/events") as response:
        for last_id, event in events_of(response.iter_lines()):  # noqa: B007
            seen.append(event)
            if event["type"] == "TEXT_MESSAGE_CONTENT":
                break
    rest = follow(api, run, **{"Last-Event-ID": last_id})
    assert seen + rest == follow(api, run)
    assert text_of(seen + rest) == "Hello there, my friend, and welcome."


def test_a_false_claim_is_withdrawn(api, model):
    model.play("I have added the todo.", then="I have not added anything.")
    events = follow(api, ask(api, "Add a todo to buy milk"))
    reset = next(n for n, event in enumerate(events) if event.get("name") == "reset")
    assert text_of(events[reset:]) == events[-1]["result"]["text"] != "I have added the todo."


def test_cancelling_stops_a_running_and_a_waiting_run(api, model):
    model.play(add("Never"), slowly("Well", 30, "."))
    waiting, running = ask(api), ask(api, "Hi", wait=False)
    while len(model.requests) < 2:
        time.sleep(0.01)
    for run in (running, waiting):
        assert api.post(f"/api/runs/{run['id']}/cancel").json()["reason"] == "cancelled"
        assert follow(api, run)[-1]["result"]["status"] == "stopped"


def test_a_failed_model_names_the_run_to_resume(api, model):
    model.play()
    response = api.post("/api/runs", json={"text": "Hi"})
    run = {"id": response.json()["error"]["run_id"]}
    assert response.status_code == 502 and kinds(follow(api, run)) == ["RUN_STARTED", "RUN_ERROR"]
    model.play("Hello.")
    assert resume(api, run).json()["text"] == "Hello."


def test_a_conversation_is_listed_with_real_values_and_shown_masked(api, model):
    address = "li.lei@example.org"

    def repeat(request):
        return request["messages"][-1]["content"]

    model.play([call("get_email_drafts")], repeat, "Fine.", lambda r: model.results[0])
    asked = [ask(api, text, session="s") for text in ("List my mail drafts", "Hi", address)]
    assert api.get("/api/runs", params={"session": "s"}).json() == asked
    assert asked[2]["prompt"] == address and "team@example.com" in asked[2]["text"]
    assert api.get("/api/conversations").json()[0]["turns"] == 3
    timeline = api.get(f"/api/runs/{asked[2]['id']}/timeline").json()
    sent = [m["content"] for m in model.requests[-1]["messages"] if m["role"] != "system"]
    assert [m["content"] for m in timeline["shown"]][:-1] == sent
    assert "team@example.com" not in str(timeline)
    assert [entry["stage"] for entry in timeline["entries"]] == ["request", "decision", "answer"]


async def test_a_run_from_elsewhere_never_reaches_the_servers_model(api, model, shared_site):
    store, tools = shared_site.home / "runs.db", Todos(shared_site.home / "data.db")
    model.play(add("Private"), add("By MCP"))
    other = Agent(model.model(), [tools], store=store)
    private = await other.run("Add a todo", metadata={"assistant": {"model": "local"}})
    relayed = await other.run("Add a todo", metadata={"mcp_call": True})
    refused, done = (
        resume(api, {"id": run.id}, approve=[run.pending[0].id]).json()
        for run in (private, relayed)
    )
    assert (refused["error"]["code"], done["status"]) == ("web.other_model", "done")
    assert len(model.requests) == 2 and "By MCP" in todos(api) and "Private" not in todos(api)


def test_a_restart_loses_nothing_and_the_command_line_can_approve(site, server):
    server.play(add("After the crash"), "Added.")
    run, tokens = ask(site.client()), site.tokens
    site.restart()
    api = site.client()
    assert site.tokens == tokens and (site.home / "tokens.json").stat().st_mode & 0o077 == 0
    assert [event.get("result") for event in follow(api, run)] == [None, run]
    assert as_json("approve", run["pending"][0]["id"])["status"] == "done"
    assert "After the crash" in todos(api) and todos(api) == titles()
