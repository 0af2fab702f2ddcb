"""A careless tool, and the same one mended. `steadyhand lint examples/lint.py` checks both."""

import datetime
from typing import Literal

from steadyhand import lint, tool


@tool(effect="read")
def orders(day: str, status: str) -> list[str]:
    """Orders."""
    return []


@tool(effect="read")
def list_orders(day: datetime.date, status: Literal["open", "shipped"]) -> list[str]:
    """List the orders of one day. Use it when the user asks what was ordered.

    Args:
        day: The day the order was placed.
        status: Keep only orders in this state.
    """
    return []


if __name__ == "__main__":
    for finding in lint([orders]):
        print(finding)
    print("Findings once it is mended:", len(lint([list_orders])))
