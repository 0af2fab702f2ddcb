"""Serving tools on standard input and output."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Any

from steadyhand import Guard, Limits, Toolkit, tool
from steadyhand.errors import missing_extra
from steadyhand.jsondata import JsonObject
from steadyhand.mcp.relay import relay_agent


def serve(
    tools: Iterable[Callable[..., Any] | Toolkit],
    *,
    store: str | os.PathLike[str],
    name: str = "steadyhand",
    guards: Iterable[Guard] = (),
    limits: Limits | None = None,
    timezone: str | None = None,
    metadata: JsonObject | None = None,
) -> None:
    """Answer one MCP client until it leaves. The arguments not listed are those of `Agent`.

    Args:
        store: The SQLite file for the call log, and for writes that wait for a person.
        name: What the client is told that this server is called.
        metadata: Stored with each run.
    """
    try:
        from steadyhand.mcp.server import Handlers
    except ImportError as error:
        raise missing_extra("mcp", error) from error
    served = [t for each in tools for t in (each if isinstance(each, Toolkit) else [tool(each)])]
    agent = relay_agent(served, store, guards, limits=limits, timezone=timezone)
    asyncio.run(Handlers(agent, served, metadata or {}).serve_stdio(name))
