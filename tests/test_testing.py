import asyncio
import datetime

import pytest

from steadyhand import (
    Agent,
    Correction,
    Guard,
    Limits,
    Log,
    ModelError,
    OutcomeUnknown,
    ToolError,
    UsageError,
    tool,
)
from steadyhand.guards import Policy, Privacy
from steadyhand.testing import ScriptedModel, call, failure, replay
from tests.examples_runner import run_example

PHONE = "+1 415 555 0134"


class Desk:
    def __init__(self, store):
        self.store, self.ran, self.phone = store, [], PHONE

        def find_contact(name: str):
            self.ran.append("find")
            if name != "Ann":
                raise ToolError("No such person.")
            return {"name": name, "phone": self.phone}

        def send_text(phone: str, day: datetime.date):
            self.ran.append("send")
            return "Sent."

        self.find, self.send = tool(find_contact, effect="read"), tool(send_text)
        self.tools = [self.find, self.send]

    def agent(self, *steps, tools=None, **options):
        return Agent(ScriptedModel(*steps), tools or self.tools, store=self.store, **options)

    def texting(self, answer="I sent the text.", **options):
        def send(request):
            phone = request.messages[-1].results[0].value["phone"]
            return call("send_text", phone=phone, day="tomorrow")

        return self.agent(call(self.find, name="Ann"), send, answer, **options)

    def recorded(self):
        run = self.texting(approve=lambda _: True).run_sync("Text Ann about tomorrow")
        assert self.ran == ["find", "send"]
        self.ran.clear()
        return run

    def difference(self, run, today, **options):
        with pytest.raises(AssertionError) as raised:
            replay(self.store, run.id, today, **options)
        return str(raised.value)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "runs.db")


async def test_a_script_streams_and_keeps_each_request_as_it_was(desk):
    steps = ["Looking.", call("find_contact", name="Ann"), call(desk.find, name="Bo")]
    with ScriptedModel(steps, "Ann is there.\nBo is not.") as model:
        events = [event async for event in Agent(model, desk.tools).stream("Who is there?")]
    pieces = [event.text for event in events if event.type == "text"]
    assert len(pieces) > 2 and "".join(pieces) == "Looking.Ann is there.\nBo is not."
    assert [len(request.messages) for request in model.requests] == [1, 3]
    assert "[PHONE_" in model.results[0] and "No such person." in model.results[1]


def test_a_scripted_failure_can_be_resumed(desk):
    agent = desk.agent(failure("overloaded"), "Hello.")
    with pytest.raises(ModelError, match="overloaded") as raised:
        agent.run_sync("Hi")
    assert agent.resume_sync(raised.value.run_id).text == "Hello."


def test_a_script_that_does_not_fit_says_where(desk):
    with pytest.raises(AssertionError, match=r"(?s)request 2.*find_contact \(invalid\)"):
        desk.agent(call("find_contact")).run_sync("Hi")
    unused = pytest.raises(AssertionError, match=r'never used:\n  send_text\(phone="1"\)')
    with unused, ScriptedModel("Hello.", call("send_text", phone="1")) as model:
        Agent(model).run_sync("Hi")
    with pytest.raises(UsageError, match="not a step"):
        ScriptedModel({"name": "send_text"})


def test_a_replay_on_another_day_runs_and_stores_nothing(desk, monkeypatch):
    with monkeypatch.context() as past:
        then = datetime.datetime(2024, 2, 28, 9, tzinfo=datetime.UTC)
        past.setattr("steadyhand.agent.now_in", lambda zone: then)
        run = desk.recorded()
    again = replay(desk.store, run.id, desk.agent())
    assert again.calls[1].arguments == run.calls[1].arguments
    assert again.calls[1].arguments["day"] == "2024-02-29" and again.text == run.text
    assert desk.ran == [] and len(list(Log(desk.store).calls())) == 2
    replay(desk.store, run.id, desk.agent(guards=[Privacy(kinds=[])]))


def test_reads_run_only_when_asked_and_writes_never(desk):
    run = desk.recorded()
    replay(desk.store, run.id, desk.tools, run_reads=True)
    desk.phone = "none"
    found = desk.difference(run, desk.tools, run_reads=True)
    assert "The result of call 1" in found and '"none"' in found and PHONE not in found
    misdeclared = [desk.find, tool(desk.send.function, effect="read")]
    assert "→ read" in desk.difference(run, misdeclared, run_reads=True)
    assert desk.ran == ["find"] * 3


def test_changed_tools_and_guards_are_differences(desk):
    class Strict(Guard):
        async def check_answer(self, text, run):
            return Correction("Say it in French.")

    def send_text(phone: str, day: datetime.date, body: str): ...

    run = desk.recorded()
    assert "body" in desk.difference(run, [desk.find, send_text])
    unasked = desk.difference(run, [desk.find, tool(desk.send, ask=lambda: False)])
    assert "write, a person is asked, ok" in unasked and "→ write, ok" in unasked
    policy = Policy(lambda call, _: call.effect == "read")
    assert "write, refused" in desk.difference(run, desk.agent(guards=[policy]))
    assert "Say it in French." in desk.difference(run, desk.agent(guards=[Strict()]))
    assert "(stopped)" in desk.difference(run, desk.agent(limits=Limits(rounds=2)))
    assert desk.ran == []


@pytest.mark.parametrize("decision", ["wait", "deny", "edit", "cancel", "expire"])
async def test_each_decision_is_played_again(desk, decision):
    limits = Limits(approval_seconds=1e-6 if decision == "expire" else None)
    agent = desk.texting("That is all.", limits=limits)
    run = await agent.run("Text Ann")
    waiting = run.pending[0].id
    if decision == "cancel":
        run = await agent.cancel(run.id)
    elif decision != "wait":
        decided = {"deny": {waiting: "No."}, "edit": {waiting: {"day": "2030-01-01"}}}
        run = await agent.resume(run.id, **{k: v for k, v in decided.items() if k == decision})
    again = replay(desk.store, run.id, agent)
    assert (again.status, again.text) == (run.status, run.text)


def test_an_interrupted_write_and_a_refusing_preview(desk):
    items = {1}

    def preview(id):
        if id not in items:
            raise ToolError("No such item.")

    @tool(preview=preview)
    def delete_item(id: int):
        items.remove(id)
        raise OutcomeUnknown("The line dropped.")

    steps = call(delete_item, id=2), call(delete_item, id=1), "That is all."
    agent = desk.agent(*steps, tools=[delete_item], approve=lambda _: True)
    run = agent.run_sync("Delete it")
    assert replay(desk.store, run.id, agent).pending[0].reason == "outcome_unknown"
    agent.resume_sync(run.id, happened=[run.pending[0].id])
    assert replay(desk.store, run.id, agent).text == "That is all."


def test_a_run_that_ran_out_of_time(desk):
    @tool(effect="read")
    async def wait():
        await asyncio.sleep(5)

    agent = desk.agent(call(wait), "Too slow.", tools=[wait], limits=Limits(seconds=0.05))
    assert replay(desk.store, agent.run_sync("Wait").id, agent).reason == "time"


def test_a_later_turn_has_the_placeholders_of_the_earlier(desk):
    first = desk.agent(call(desk.find, name="Ann"), "Here.").run_sync("Find Ann", session="s")
    phone = first.calls[0].result["phone"]
    steps = call(desk.send, phone=phone, day="today"), f"I sent it to {phone}."
    run = desk.agent(*steps, approve=lambda _: True).run_sync("Text her", session="s")
    assert replay(desk.store, run.id, desk.tools).text == f"I sent it to {PHONE}."


def test_a_sub_agents_model_and_writes_are_played_too(desk):
    def boss(*steps, clerk, **options):
        return desk.agent(*steps, tools=[clerk.as_tool("ask_clerk", "Sends texts.")], **options)

    steps = call("ask_clerk", task="Text Ann"), "I sent the text."
    run = boss(*steps, clerk=desk.texting(), approve=lambda _: True).run_sync("Text Ann")
    assert desk.ran == ["find", "send"]
    assert replay(desk.store, run.id, boss(clerk=desk.agent())).text == run.text
    unasked = desk.agent(tools=[desk.find, tool(desk.send, ask=lambda: False)])
    assert "Call 2, send_text" in desk.difference(run, boss(clerk=unasked))
    assert desk.ran == ["find", "send"]


def test_an_imported_and_summarised_history_is_no_difference(desk):
    turn = [{"role": "user", "content": "Hi " * 200}, {"role": "assistant", "content": "Hello."}]
    steps = "They greeted.", call(desk.find, name="Ann"), "Ann is there."
    agent = desk.agent(*steps, limits=Limits(window=3000))
    run = agent.run_sync("Find Ann", history=turn * 40)
    assert run.usage.requests == 3
    assert replay(desk.store, run.id, agent).text == "Ann is there."


def test_todays_output_type_judges_the_recorded_answer(desk):
    run = desk.agent('["a"]', output=list[str]).run_sync("List letters")
    assert replay(desk.store, run.id, desk.agent(output=list[str])).output == ["a"]
    assert "asked once more" in desk.difference(run, desk.agent(output=list[int]))


def test_a_write_that_a_guard_offers_does_not_run(desk):
    class Offers(Guard):
        def offer(self, tools, run):
            return [*tools, desk.send]

    agent = desk.texting(tools=[desk.find], guards=[Offers()], approve=lambda _: True)
    replay(desk.store, agent.run_sync("Text Ann").id, agent, run_reads=True)
    assert desk.ran == ["find", "send", "find"]


def test_what_cannot_be_replayed(desk):
    with pytest.raises(UsageError, match="no store"):
        replay(desk.store, "abc", [])
    with pytest.raises(ModelError) as raised:
        desk.agent(failure("down")).run_sync("Hi")
    with pytest.raises(UsageError, match="Resume or cancel"):
        replay(desk.store, raised.value.run_id, [])


def test_the_example():
    printed = run_example("testing")
    assert "Todos after the replay: 1" in printed and "goes differently today" in printed
