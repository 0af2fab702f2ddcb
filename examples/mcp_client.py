"""Use the tools of an MCP server: here, the one in mcp_server.py."""

import sys
import tempfile
from pathlib import Path

from steadyhand import Agent
from steadyhand.mcp import McpServer, McpTools
from steadyhand.testing import ScriptedModel, call

script = Path(__file__).with_name("mcp_server.py")
# In place of a real model, such as "local".
model = ScriptedModel([call("count_stock", item="pens")], "There are 12 pens.")

with tempfile.TemporaryDirectory() as folder:
    server = McpServer("stock", sys.executable, [str(script), "runs.db"], cwd=folder)
    with McpTools(server) as stock:
        print([(each.name, each.effect) for each in stock])
        run = Agent(model, [stock]).run_sync("How many pens are there?")
        print(run.calls[0].result)
