"""An answer as a validated object, worked out with a tool."""

import os

from pydantic import BaseModel

from steadyhand import Agent, Model, tool

model = Model(
    os.environ.get("STEADYHAND_MODEL", "local"), base_url=os.environ.get("STEADYHAND_BASE_URL")
)


class Forecast(BaseModel):
    city: str
    celsius: int


@tool(effect="read")
def get_weather(city: str) -> str:
    """Get today's weather in a city."""
    return f"{city}: 21 °C, sunny"


run = Agent(model, [get_weather], output=Forecast).run_sync("What is the weather in Lisbon?")
print(repr(run.output) if run.status == "done" else run.text)
