"""Serve two tools to any MCP client: python mcp_server.py STORE.db"""

import sys

from steadyhand import tool
from steadyhand.mcp import serve


@tool(effect="read")
def count_stock(item: str) -> int:
    """Count how many of an item are in stock.

    Args:
        item: The item's name, such as "pens".
    """
    return {"pens": 12}.get(item, 0)


@tool(preview=lambda item, count: f"Order {count} {item}")
def order_stock(item: str, count: int) -> str:
    """Order more of an item.

    Args:
        item: The item's name.
        count: How many to order.
    """
    return f"Ordered {count} {item}."


if __name__ == "__main__":
    serve([count_stock, order_stock], store=sys.argv[1], name="stock")
