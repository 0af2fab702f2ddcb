"""The Model Context Protocol: use a server's tools, or serve your own.

The SDK takes a second to import, so it is loaded only once a connection is made.
"""

from steadyhand.mcp.config import McpServer, load_servers
from steadyhand.mcp.relay import relay_agent
from steadyhand.mcp.serving import serve
from steadyhand.mcp.toolkit import McpTools

__all__ = ["McpServer", "McpTools", "load_servers", "relay_agent", "serve"]
