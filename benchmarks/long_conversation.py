"""1,000 turns, each with a call, in a window of 8,000 tokens: the largest request, and the cost.

The scripted server refuses an illegal history. The CPU time is that of the agent's threads.
"""

import asyncio
import json
import tempfile
import time
from pathlib import Path

from steadyhand import Agent, Limits, tool
from steadyhand.core.tokens import tokens_in
from tests.scripted import ScriptedServer, call

TURNS, PART = 1000, 200


@tool(effect="read")
async def get_order(number: int):
    """Look up an order."""
    return {"number": number, "note": "易碎物品，请轻放。" * 10, "phone": f"138{number:08}"}


async def measure(store):
    sizes, server_seconds = [], {}

    def reply(request):
        server.requests.clear()
        messages = request["messages"]
        sizes.append(tokens_in(json.dumps([messages, request.get("tools")], ensure_ascii=False)))
        server_seconds["all"] = time.thread_time()
        if "tools" not in request:
            return "The user asked about many orders, and each was fragile. " * 8
        if messages[-1]["role"] == "tool":
            return "It is fragile."
        return [call("get_order", number=int(messages[-1]["content"].split()[1]))]

    def spent():
        return time.process_time() - server_seconds.get("all", 0)

    with ScriptedServer() as server:
        server.play(then=reply)
        agent = Agent(server.model(), [get_order], store=store, limits=Limits(window=8000))
        await agent.run("Order 0 please")
        costs = []
        for first in range(0, TURNS, PART):
            began = spent()
            for turn in range(first, first + PART):
                run = await agent.run(f"Order {turn} please", session="long")
                assert run.text == "It is fragile."
            costs.append(f"{(spent() - began) / PART * 1000:.1f}")
    print(f"{'SQLite' if store else 'memory'}: ms of CPU per turn, by {PART}: {' '.join(costs)}")
    print(f"  largest request: {max(sizes)} tokens; summaries: {len(sizes) - 2 * TURNS - 2}")


with tempfile.TemporaryDirectory() as folder:
    for store in (None, Path(folder) / "runs.db"):
        asyncio.run(measure(store))
