"""The tools of MCP servers, as ordinary tools."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import blake2s
from typing import TYPE_CHECKING, Any, Self

from steadyhand import DefinitionError, Tool, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.errors import missing_extra
from steadyhand.guards.results.pages import TOOL as PAGING_TOOL
from steadyhand.jsondata import Json, dumps
from steadyhand.mcp.config import McpServer, Source, servers_in
from steadyhand.mcp.drafts import modernise

if TYPE_CHECKING:
    from mcp import types

    from steadyhand.mcp.remote import Remote

_LONGEST_NAME = 64
_logger = logging.getLogger("steadyhand")


class McpTools(Toolkit):
    """Connects at once, and stays connected until `close` or the end of this process.

    Args:
        sources: Commands, URLs, paths of `mcpServers` files, or `McpServer`s.
        reserved: The names of your other tools. A name that is reserved, or that two servers
            share, gets its server's name in front.
        start_seconds: How long a server may take to start and list its tools.
        on_skip: Is told of each tool whose schema cannot be used; by default, the log.

    Raises:
        UsageError: A server did not start. The message has its last lines of standard error.
    """

    def __init__(
        self,
        *sources: Source | McpServer,
        reserved: Iterable[str] = (),
        start_seconds: float = 60,
        on_skip: Callable[[str], object] = _logger.warning,
    ) -> None:
        try:
            from steadyhand.mcp.remote import Remote
        except ImportError as error:
            raise missing_extra("mcp", error) from error
        servers = [s for e in sources for s in ([e] if isinstance(e, McpServer) else servers_in(e))]
        self._remotes = [Remote(server, start_seconds) for server in servers]  # start side by side
        try:
            listed = [(r, each) for r in self._remotes for each in r.connection.tools.result()]
        except BaseException:
            self.close()
            raise
        self._tools: list[Tool] = []
        taken = {*reserved, PAGING_TOOL}
        names = _names([(remote.server.name, each.name) for remote, each in listed], taken)
        for name, (remote, each) in zip(names, listed, strict=True):
            try:
                self._tools.append(_tool(name, remote, each))
            except (DefinitionError, RecursionError) as error:
                on_skip(say("mcp.skipped", tool=each.name, server=remote.server.name, why=error))

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools)

    def close(self) -> None:
        """End the servers. A later call starts its server again."""
        for remote in self._remotes:
            remote.connection.stop()
        for remote in self._remotes:
            remote.connection.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _tool(name: str, remote: "Remote", listed: "types.Tool") -> Tool:
    is_write = not (listed.annotations and listed.annotations.read_only_hint)

    async def call(**arguments: Any) -> Json:
        # Defaults are the server's to fill in: some declare one that they would not accept.
        given = {key: v for key, v in arguments.items() if defaults.get(key) != dumps(v)}
        return await remote.call(listed.name, given, is_write=is_write)

    definition = {
        "name": name,
        "description": listed.description or listed.title or listed.name,
        "parameters": modernise(listed.input_schema),
    }
    made = tool(call, definition=definition, effect="write" if is_write else "read")
    defaults = {
        key: dumps(part["default"])
        for key, part in made.parameters["properties"].items()
        if type(part) is dict and "default" in part
        if key not in made.parameters.get("required", ())
    }
    return replace(made, toolkit=remote.server.name)


def _names(listed: list[tuple[str, str]], reserved: set[str]) -> Iterator[str]:
    """Both sides of a clash are renamed, so that the bare name never reaches the wrong server."""
    uses = Counter([*reserved, *(_legal(name) for _, name in listed)])
    taken = {name for name, count in uses.items() if count == 1} | reserved
    for server, original in listed:
        if uses[name := _legal(original)] > 1:
            name, number = _legal(f"{server}_{original}"), 1
            while name in taken:
                number += 1
                name = _legal(f"{server}_{original}_{number}")
            taken.add(name)
        yield name


def _legal(name: str) -> str:
    legal = re.sub("[^A-Za-z0-9_-]+", "_", name)
    if not re.match("[A-Za-z_]", legal):  # some providers refuse a leading digit
        legal = f"_{legal}"
    if name.isascii() and len(legal) <= _LONGEST_NAME:
        return legal
    digest = blake2s(name.encode(errors="replace"), digest_size=3).hexdigest()
    return f"{legal[: _LONGEST_NAME - 7].strip('_') or 'tool'}_{digest}"
