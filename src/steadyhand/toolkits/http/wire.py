"""One request on one connection: no proxy, cookie, redirect or second attempt."""

import socket
from dataclasses import dataclass

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from steadyhand.toolkits.http.hosts import is_public

MAX_BYTES = 5_000_000


class PrivateAddress(Exception):
    """The name resolves to an address that is not public."""


class TooLarge(Exception):
    """The body, once decompressed, is larger than MAX_BYTES."""


class Broken(Exception):
    """The connection or the protocol failed."""


@dataclass
class Attempt:
    """What is known of a request so far. It outlives a failure or a time-out."""

    connected: bool = False  # from here on, the server may have the request
    status: int = 0
    location: str = ""
    kind: str = ""
    charset: str | None = None
    body: bytes = b""

    async def make(
        self, method: str, url: URL, headers: dict[str, str], body: bytes, may_be_private: bool
    ) -> None:
        trace = aiohttp.TraceConfig()
        trace.on_connection_create_end.append(self._on_connected)
        resolver = aiohttp.ThreadedResolver() if may_be_private else _PublicResolver()
        try:
            async with (
                aiohttp.ClientSession(
                    connector=aiohttp.TCPConnector(resolver=resolver, use_dns_cache=False),
                    cookie_jar=aiohttp.DummyCookieJar(),
                    timeout=aiohttp.ClientTimeout(),
                    headers={"User-Agent": "steadyhand"},
                    trace_configs=[trace],
                    middlewares=[_only_once],
                ) as session,
                session.request(
                    method, url, headers=headers, data=body or None, allow_redirects=False
                ) as response,
            ):
                await self._read(response)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, UnicodeError) as error:
            raise Broken(_describe(error)) from None

    async def _on_connected(self, *_: object) -> None:
        self.connected = True

    async def _read(self, response: aiohttp.ClientResponse) -> None:
        self.status = response.status
        self.kind, self.charset = response.content_type, response.charset
        if self.status in (301, 302, 303, 307, 308):
            self.location = response.headers.get("Location", "")
        if self.location:
            return
        if (response.content_length or 0) > MAX_BYTES:
            raise TooLarge
        body = bytearray()
        async for piece in response.content.iter_any():  # aiohttp decompresses a piece at a time
            body += piece
            if len(body) > MAX_BYTES:
                raise TooLarge
        self.body = bytes(body)


class _PublicResolver(aiohttp.ThreadedResolver):
    """The connector uses the very addresses that are checked here: there is no second look-up."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if public := [each for each in found if is_public(each["host"])]:
            return public
        raise PrivateAddress


async def _only_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a PUT or DELETE whose connection drops, unless the error is not its own."""
    try:
        return await send(request)
    except (aiohttp.ClientError, OSError) as error:
        raise Broken(_describe(error)) from None


def _describe(error: Exception) -> str:
    # These quote a cut piece of the reply, in which an echoed credential cannot be recognised.
    quotes_reply = (
        aiohttp.ClientResponseError,
        aiohttp.ClientPayloadError,
        aiohttp.ServerDisconnectedError,
        aiohttp.http.HttpProcessingError,
    )
    return type(error).__name__ if isinstance(error, quotes_reply) else str(error)
