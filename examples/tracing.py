"""Print the spans of one run. Needs `pip install opentelemetry-sdk`."""

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

from steadyhand import Agent, tool
from steadyhand.testing import ScriptedModel, call

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter()))
trace.set_tracer_provider(provider)


@tool(effect="read")
def get_weather(city: str) -> str:
    """Get today's weather. Use it when the user asks about rain or temperature.

    Args:
        city: The city that the user named.
    """
    return "Rain"


model = ScriptedModel(call(get_weather, city="Oslo"), "It rains in Oslo.")
Agent(model, [get_weather]).run_sync("Do I need an umbrella in Oslo?")
