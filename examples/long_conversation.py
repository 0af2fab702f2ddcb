"""Go on from imported messages inside a small window, then export the conversation."""

import asyncio
import os

from steadyhand import Agent, Limits, Model

model = Model(
    os.environ.get("STEADYHAND_MODEL", "local"), base_url=os.environ.get("STEADYHAND_BASE_URL")
)
history = []
for day in range(1, 201):
    history.append({"role": "user", "content": f"On day {day} I ran {day % 9 + 2} km."})
    history.append({"role": "assistant", "content": "Well done."})


async def main() -> None:
    agent = Agent(model, limits=Limits(window=4000))
    run = await agent.run("How far did I run on day 200?", history=history, session="diary")
    print(run.text)
    print(len(history), "messages became", len(await agent.messages(run.id)))


asyncio.run(main())
