"""Watch a model write a plan and tick it off. It needs a model that calls tools natively."""

import asyncio
import os

from steadyhand import Agent, Model, tool
from steadyhand.guards import Planning


@tool(effect="read")
def get_stock(product: str) -> int:
    """Count the units in stock. Use it when the user asks how many there are.

    Args:
        product: Its name, in the singular.
    """
    return {"pen": 120, "notebook": 8, "stapler": 31}.get(product.lower(), 0)


async def main() -> None:
    name = os.environ.get("STEADYHAND_MODEL", "local")
    model = Model(name, base_url=os.environ.get("STEADYHAND_BASE_URL"))
    agent = Agent(model, [get_stock], guards=[Planning()])
    async for event in agent.stream("Check pens, notebooks and staplers. Which is running out?"):
        if event.type == "plan":
            print(" | ".join(f"{step['title']}: {step['status']}" for step in event.steps))
        elif event.type == "end":
            print(event.run.text)


asyncio.run(main())
