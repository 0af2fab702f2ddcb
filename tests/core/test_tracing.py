import asyncio
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions

from steadyhand import Agent, ModelError, ToolError, tool
from steadyhand.core import tracing
from tests.examples_runner import run_example
from tests.scripted import Raw, call


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # the public way works only once
    return exporter.get_finished_spans


@tool(effect="read")
def look(word: str):
    with trace.get_tracer("app").start_as_current_span("query"):
        return "secret result"


@tool(effect="read")
async def fail():
    await asyncio.sleep(0)
    raise ToolError("secret error")


def family(spans):
    names = {span.context.span_id: span.name for span in spans}
    return sorted((span.name, span.parent and names[span.parent.span_id]) for span in spans)


@pytest.mark.parametrize("way", ["async", "sync", "stream"])
async def test_spans_nest_and_hold_no_content(server, spans, way):
    server.play([call("look", word="secret word"), call("fail")], "A secret answer.")
    agent = Agent(server.model(), [look, fail])
    with trace.get_tracer("app").start_as_current_span("request"):
        if way == "stream":
            run = [event async for event in agent.stream("secret", session="s")][-1].run
        elif way == "sync":
            run = agent.run_sync("secret", session="s")
        else:
            run = await agent.run("secret", session="s")
    assert family(spans()) == [
        *[("chat test-model", "invoke_agent")] * 2,
        ("execute_tool fail", "invoke_agent"),
        ("execute_tool look", "invoke_agent"),
        ("invoke_agent", "request"),
        ("query", "execute_tool look"),
        ("request", None),
    ]
    assert not any("secret" in span.to_json() for span in spans())
    named = {span.name: span for span in spans()}
    whole, chat = named["invoke_agent"].attributes, named["chat test-model"].attributes
    assert (whole["gen_ai.usage.input_tokens"], chat["gen_ai.usage.input_tokens"]) == (20, 10)
    assert (whole["steadyhand.run.id"], whole["gen_ai.conversation.id"]) == (run.id, "s")
    assert chat["gen_ai.provider.name"] == "compatible"
    assert [span.name for span in spans() if not span.status.is_ok] == ["execute_tool fail"]
    used = {key for span in spans() for key in span.attributes if key.startswith("gen_ai.")}
    assert used <= {value for name, value in vars(conventions).items() if name.startswith("GEN_AI")}


def test_a_provider_failure_is_named_and_not_quoted(server, spans):
    server.play(Raw({"error": {"message": "bad secret"}}, 400))
    with pytest.raises(ModelError) as raised:
        Agent(server.model()).run_sync("Hi")
    assert [span.attributes["error.type"] for span in spans()] == [raised.value.code] * 2
    assert not any(span.status.is_ok or "secret" in span.to_json() for span in spans())


def test_a_resumed_run_counts_each_token_once(server, spans):
    server.play([call("save")], "Saved.")
    agent = Agent(server.model(), [tool(lambda: None, name="save")])
    run = agent.run_sync("Save it")
    agent.resume_sync(run.id, approve=[run.pending[0].id])
    parts = [span.attributes for span in spans() if span.name == "invoke_agent"]
    told = [(part["steadyhand.run.status"], part["gen_ai.usage.output_tokens"]) for part in parts]
    assert told == [("waiting", 5), ("done", 5)]


def test_a_sub_agent_nests_under_its_parent(server, spans):
    server.play([call("ask_clerk", task="Look")], [call("look", word="a")], "Seen.", "Seen.")
    clerk = Agent(server.model(), [look]).as_tool("ask_clerk", "Looks.")
    Agent(server.model(), [clerk]).run_sync("Look")
    assert set(family(spans())) == {
        ("invoke_agent", None),
        ("chat test-model", "invoke_agent"),
        ("invoke_agent ask_clerk", "invoke_agent"),
        ("chat test-model", "invoke_agent ask_clerk"),
        ("execute_tool look", "invoke_agent ask_clerk"),
        ("query", "execute_tool look"),
    }
    agents = [span for span in spans() if span.name.startswith("invoke_agent")]
    assert [span.attributes["gen_ai.usage.output_tokens"] for span in agents] == [10, 20]


def test_without_a_provider_nothing_is_wrapped_or_imported():
    work = object()
    assert tracing.chat(None, work) is work
    program = (
        "import sys; from steadyhand import Agent, testing;"
        "Agent(testing.ScriptedModel('Hi')).run_sync('Hi');"
        "assert 'opentelemetry' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_example():
    printed = run_example("tracing")
    assert '"execute_tool get_weather"' in printed and "Oslo" not in printed
