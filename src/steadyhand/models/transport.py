"""One HTTP request, for every wire format."""

import asyncio
import atexit
import contextlib
import os
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from steadyhand.jsondata import Json, loads
from steadyhand.models.draft import Draft
from steadyhand.models.failures import Failure, from_response, raise_if_error
from steadyhand.models.sse import EventDecoder

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

MAX_REPLY_BYTES = 64 * 2**20  # a stream spends about 300 bytes on each token
_MAX_ERROR_BYTES = 2**18
_CONNECT_SECONDS = 10
_LINGER_SECONDS = 0.5  # for the server to end a complete stream, so the connection can be reused

_HEARTBEAT = re.compile(rb"(?i)null|:.*|\W*(ping|keep.?alive|heartbeat)\W*")
_HIGH, _LOW = rb"\\u[dD][89abAB]\w\w", rb"\\u[dD][c-fC-F]\w\w"
_ESCAPE = re.compile(rb"%s%s|(%s)|(%s)|\\." % (_HIGH, _LOW, _HIGH, _LOW))

# What reading JSON of an unexpected shape raises.
GARBAGE = (ValueError, TypeError, LookupError, AttributeError)

_sessions: dict[asyncio.AbstractEventLoop, tuple["ClientSession", AsyncGenerator[None, None]]] = {}
_inherited: list[object] = []


class Transport:
    def __init__(
        self, url: str, headers: dict[str, str], proxy: str | None, timeout: float
    ) -> None:
        self._timeout = timeout

        def post(
            session: "ClientSession", body: bytes
        ) -> AbstractAsyncContextManager["ClientResponse"]:
            # A closure, so that the key is no attribute of anything.
            return session.post(url, data=body, headers=headers, proxy=proxy, allow_redirects=False)

        self._post = post

    async def exchange(self, body: bytes, draft: Draft, after_read: Callable[[], None]) -> None:
        """Send `body` and read the response into `draft`. Raises Failure."""
        loop = asyncio.get_running_loop()
        session = _sessions[loop][0] if loop in _sessions else await _open_session(loop)
        try:
            async with (
                asyncio.timeout(self._timeout) as deadline,
                self._post(session, body) as response,
            ):
                await self._read(response, draft, after_read, deadline)
        except Exception as error:
            if (failure := _network_failure(error, self._timeout)) is None:
                raise
            if not draft.finished:
                raise failure from None

    async def _read(
        self,
        response: "ClientResponse",
        draft: Draft,
        after_read: Callable[[], None],
        deadline: asyncio.Timeout,
    ) -> None:
        read = response.content.readany
        if response.status >= 300:
            content = bytearray()
            while len(content) < _MAX_ERROR_BYTES and (received := await read()):
                content += received
            raise from_response(response.status, response.headers, bytes(content))

        # Servers stream when not asked to, and the reverse, under either content type.
        size, received = 0, b""
        while not received and (received := await read()):
            size = _within_limit(size + len(received))
            received = received.lstrip(b" \t\r\n\xef\xbb\xbf")  # keep-alive space, byte order mark
        if received.startswith((b"{", b"[")):
            pieces = [received]
            while received := await read():
                size = _within_limit(size + len(received))
                pieces.append(received)
            _take(draft, [b"".join(pieces)], draft.take_whole)
            draft.finished = True
            return

        start, decoder, clock = received[:2000], EventDecoder(), asyncio.get_running_loop().time
        extended, any_event = 0.0, False
        while received:
            if _take(draft, decoder.feed(received), draft.take_event):
                any_event = True
                after_read()
                if draft.closed:
                    deadline.reschedule(clock() + _LINGER_SECONDS)
                elif clock() - extended > self._timeout / 20:  # a timer per chunk costs too much
                    extended = clock()
                    deadline.reschedule(extended + self._timeout * 1.05)
            received = await read()
            size = _within_limit(size + len(received))
        try:
            any_event |= _take(draft, decoder.close(), draft.take_event)
        except Failure as failure:
            if failure.code != "models.unreadable":  # half an event: the stream broke off
                raise
        if not draft.finished:
            code = "models.interrupted" if any_event else "models.unreadable"
            raise Failure(code, "" if any_event else start.decode(errors="replace"), None)


def _take(draft: Draft, payloads: list[bytes], take: Callable[..., None]) -> bool:
    """Whether the reply moved on. Comments and pings keep a stalled stream open for ever."""
    moved = False
    for payload in payloads:
        if draft.closed or not payload:
            continue
        if payload == b"[DONE]":
            moved = draft.finished = draft.closed = True
            continue
        try:
            try:
                value = loads(payload)
            except ValueError:
                value = _with_whole_characters(payload, draft)
            if b'"error"' in payload or b'"base_resp"' in payload:
                raise_if_error(value)
            moved = moved or value.get("type") not in ("ping", "keepalive")
            take(value)
        except GARBAGE as error:
            if _HEARTBEAT.fullmatch(payload):
                continue
            if "recursion limit" in str(error):
                raise Failure("models.too_deep") from None
            raise Failure("models.unreadable", payload.decode(errors="replace"), 1) from None
    return moved


def _with_whole_characters(payload: bytes, draft: Draft) -> Json:
    """Servers that count in UTF-16 may end a chunk between the two escapes of an emoji."""

    def mend(escape: re.Match[bytes]) -> bytes:
        if escape[1]:
            draft.half_character = escape[1]
            return b""
        if escape[2]:
            first, draft.half_character = draft.half_character, b""
            return first and first + escape[2]
        return escape[0]

    return loads(_ESCAPE.sub(mend, payload))


def _within_limit(size: int) -> int:
    if size > MAX_REPLY_BYTES:
        raise Failure("models.too_large", f"{MAX_REPLY_BYTES // 2**20} MiB")
    return size


def _network_failure(error: Exception, timeout: float) -> Failure | None:
    import aiohttp
    from aiohttp.http import HttpProcessingError

    if isinstance(error, aiohttp.ClientResponseError):  # its own text may hold a proxy's password
        return Failure("models.unreachable", f"{error.status} {error.message}", 1)
    if isinstance(error, (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)):
        return Failure("models.unreachable", str(error), 1)
    if isinstance(error, TimeoutError):
        return Failure("models.timeout", f"{timeout:g}", 1)
    if isinstance(error, (aiohttp.ClientError, HttpProcessingError)):
        return Failure("models.interrupted", type(error).__name__, None)
    return None


async def _open_session(loop: asyncio.AbstractEventLoop) -> "ClientSession":
    import aiohttp

    _close_abandoned(lambda other: other.is_closed())
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
    )

    async def lifetime() -> AsyncGenerator[None, None]:
        # asyncio has no hook for the end of a loop, but it does close suspended generators.
        try:
            yield
        finally:
            if _sessions.pop(loop, None):
                await session.close()

    _sessions[loop] = session, (parked := lifetime())
    await anext(parked)
    return session


@atexit.register
def _close_abandoned(
    abandoned: Callable[[asyncio.AbstractEventLoop], bool] = lambda loop: not loop.is_running(),
) -> None:
    """Close the sessions of loops that ended without closing their generators."""
    for loop in filter(abandoned, list(_sessions)):
        if entry := _sessions.pop(loop, None):
            if loop.is_closed():  # then closing waits for nothing, and needs no loop
                with contextlib.suppress(StopIteration):
                    entry[0].close().send(None)
            else:
                loop.run_until_complete(entry[0].close())
            with contextlib.suppress(StopIteration):
                entry[1].aclose().send(None)


def _leave_to_parent() -> None:
    """A forked child must neither use nor close its parent's connections."""
    _inherited.extend(_sessions.values())
    _sessions.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
