"""A router hands the request to a specialist, whose write waits for approval at the top."""

import os

from steadyhand import Agent, Model, Toolkit, tool

model = Model(
    os.environ.get("STEADYHAND_MODEL", "local"), base_url=os.environ.get("STEADYHAND_BASE_URL")
)


class Shopping(Toolkit):
    @tool(effect="write")
    def add_item(self, item: str) -> str:
        """Add an item to the shopping list."""
        return f"Added {item}."


class Weather(Toolkit):
    @tool(effect="read")
    def get_weather(self, city: str) -> str:
        """Get today's weather in a city."""
        return f"Sunny in {city}."


router = Agent(model, [Shopping(), Weather()]).as_router()
run = router.run_sync("Add milk to the shopping list")
while run.pending:
    print("Approving", run.pending[0])
    run = router.resume_sync(run.id, approve=[run.pending[0].id])
print(run.text)
