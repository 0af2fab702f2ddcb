"""Tools and instructions that use the caller's own objects, which the model never sees."""

import os
from dataclasses import dataclass

from steadyhand import Agent, Context, Model, tool

model = Model(
    os.environ.get("STEADYHAND_MODEL", "local"), base_url=os.environ.get("STEADYHAND_BASE_URL")
)


@dataclass
class Account:
    name: str
    balance: int


@tool(effect="read")
def get_balance(context: Context[Account]) -> str:
    """Get the balance of the user's account."""
    return f"{context.deps.balance} euros"


def instructions(context: Context[Account]) -> str:
    return f"The user's name is {context.deps.name}."


agent = Agent(model, [get_balance], instructions=instructions)
print(agent.run_sync("What is my balance?", deps=Account("Ann", 120)))
