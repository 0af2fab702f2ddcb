"""One life of a connection to a server.

The SDK's client must be opened and closed by one task, while tools are called from any thread or
event loop. So each connection has a thread and a loop of its own.
"""

import asyncio
import atexit
import logging
import os
import tempfile
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import IO, Any, TextIO, cast

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from steadyhand import UsageError
from steadyhand.catalogue import say
from steadyhand.jsondata import JsonObject
from steadyhand.mcp.config import McpServer

_MOST_PAGES = 1000
_STDERR_BYTES, _STDERR_LINES = 4000, 8
_INHERITED = ("LANG", "LC_ALL", "TZ", "TMPDIR")  # the SDK adds PATH, HOME and a few more

_open: set["Connection"] = set()
# Otherwise a server's start-up banner would be printed with a traceback.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    def __init__(self, server: McpServer, start_seconds: float) -> None:
        self.server = server
        self.tools: Future[list[types.Tool]] = Future()  # done once it has started, or failed to
        self.tools.set_running_or_notify_cancel()  # so that no impatient caller can cancel it
        self.ended = False
        self._start_seconds = start_seconds
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._starting: anyio.CancelScope | None = None
        self._status = 0  # of the latest HTTP response, which the SDK's errors leave out
        self._stderr: IO[bytes] | None = None
        self._thread = threading.Thread(target=self._run, name="steadyhand-mcp", daemon=True)
        _open.add(self)
        self._thread.start()

    async def call(self, name: str, arguments: JsonObject) -> types.CallToolResult:
        """From any loop, once `tools` is done. Raises what the SDK raises."""
        calling = self._client.call_tool(name, arguments)
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(calling, self._loop))

    def stop(self) -> None:
        self.ended = True
        with suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(self._interrupt)

    def wait(self) -> None:
        self._thread.join(10)  # the SDK kills a server that lingers well before this

    def _interrupt(self) -> None:
        self._stop.set()
        if self._starting and not self.tools.done():
            self._starting.cancel()

    def _run(self) -> None:
        with tempfile.TemporaryFile("a+b") as self._stderr:
            try:
                with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                    runner.run(self._live())
            except Exception as error:
                if not self.tools.done():
                    self.ended = True
                    self.tools.set_exception(self._not_started(error, self._stderr))
            finally:
                self.ended = True
                _open.discard(self)

    async def _live(self) -> None:
        with anyio.move_on_after(self._start_seconds) as self._starting:
            try:
                # The handshake first: a program on an early SDK hangs or exits when it is probed.
                await self._connect("auto" if self.server.url else "legacy", self._starting)
            except Exception as error:
                if self.tools.done() or self.server.url or type(_first(error)) is not MCPError:
                    raise
                await self._connect("auto", self._starting)  # it may know only the new protocol
        if not self.tools.done():
            raise TimeoutError(say("mcp.silent", seconds=self._start_seconds))

    async def _connect(self, mode: str, starting: anyio.CancelScope) -> None:
        # Unvalidated, because a write whose result breaks its own schema has still happened.
        client = Client(self._transport(), mode=mode, cache=None, validate_tool_results=False)
        async with client as self._client:
            tools = await _list_tools(client)
            starting.deadline = float("inf")
            self.tools.set_result(tools)
            await self._stop.wait()

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[Any]:
        """The SDK's streams, watched: a call must not be sent to a server that is known dead."""
        server = self.server
        async with AsyncExitStack() as stack:
            if server.url:
                timeout = httpx2.Timeout(30, read=None)  # the tool's own time limit applies
                http = httpx2.AsyncClient(headers=dict(server.headers), timeout=timeout)
                http.event_hooks["response"].append(self._note_status)
                transport = streamable_http_client(
                    server.url,
                    http_client=await stack.enter_async_context(http),
                    max_sse_event_size=64 * 2**20,
                    keep_open_on_network_error=True,
                )
            else:
                env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
                program = StdioServerParameters(
                    command=server.command or "",
                    args=list(server.args),
                    env={**env, **server.env},
                    cwd=server.cwd,
                )
                transport = stdio_client(program, cast(TextIO, self._stderr))
            incoming, outgoing = await stack.enter_async_context(transport)
            passed, received = anyio.create_memory_object_stream[Any]()

            async def pass_on() -> None:
                with passed, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                    async for message in incoming:
                        await passed.send(message)
                    self.ended = self.ended or self.tools.done()
                # The calls in flight are told first; then the connection is taken down.
                self._loop.call_later(0.1, self._stop.set if self.ended else lambda: None)

            group = await stack.enter_async_context(anyio.create_task_group())
            stack.callback(group.cancel_scope.cancel)
            group.start_soon(pass_on)
            yield received, outgoing

    async def _note_status(self, response: httpx2.Response) -> None:
        self._status = response.status_code

    def _not_started(self, error: BaseException, stderr: IO[bytes]) -> UsageError:
        clean, name = self.server.without_secrets, self.server.name
        why = f"HTTP {self._status}" if self._status >= 400 else clean(describe(_first(error)))
        stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - _STDERR_BYTES))
        lines = clean(stderr.read().decode(errors="replace")).strip().splitlines()[-_STDERR_LINES:]
        if lines:
            why += "\n" + say("mcp.last_lines", lines="\n  ".join(lines))
        if self.server.url:
            return UsageError("mcp.not_reached", server=name, why=why)
        return UsageError("mcp.not_started", server=name, why=why)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def describe(error: BaseException) -> str:
    return str(error.__cause__ or "") or str(error) or type(error).__name__


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursors: list[str | None] = [None]
    while client.server_capabilities.tools is not None:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {each.name: each for each in page.tools}
        if not page.next_cursor or page.next_cursor in cursors:
            break
        if len(cursors) == _MOST_PAGES:
            raise UsageError("mcp.endless_list", pages=_MOST_PAGES)
        cursors.append(page.next_cursor)
    return list(tools.values())


@atexit.register
def _close_all() -> None:
    connections = list(_open)
    for each in connections:
        each.stop()
    for each in connections:
        each.wait()


if hasattr(os, "register_at_fork"):  # the threads, and so the servers, stay with the parent

    def _disown() -> None:
        while _open:
            _open.pop().ended = True

    os.register_at_fork(after_in_child=_disown)
