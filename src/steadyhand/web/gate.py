"""What every request passes first: host, origin, token, rate and size."""

import hashlib
import hmac
import ipaddress
import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from steadyhand import UsageError
from steadyhand.jsondata import loads
from steadyhand.web.accounts import Account
from steadyhand.web.faults import response_for

BODY_BYTES = 32 * 2**20  # holds the longest request, or the largest image
REQUESTS_PER_MINUTE = 6000

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        accounts: Mapping[str, Account],
        hosts: Iterable[str],
        body_bytes: int,
        requests_per_minute: int,
    ) -> None:
        self._app = app
        self._accounts = [(_digest(token), account) for token, account in accounts.items()]
        self._hosts = {_name(host) for host in hosts} - {""}
        self._body_bytes, self._rate = body_bytes, requests_per_minute
        self._minute = 0
        self._requests: Counter[object] = Counter()  # in this minute, by user or else by address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            unread = [{"type": "http.request", "body": await self._admit(request)}]
        except ClientDisconnect:
            return None
        except UsageError as error:
            response = response_for(error, request.headers)
            if error.code == "web.too_many":
                response.headers["Retry-After"] = str(error.values["seconds"])
            return await response(scope, receive, send_with_headers)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    async def _admit(self, request: Request) -> bytes:
        """The request's body."""
        self._check_site(request.headers)
        account = request.scope["steadyhand.account"] = self._account(request.headers)
        self._count(("user", account.user) if account else request.client and request.client.host)
        if request.method in ("GET", "HEAD"):
            return b""
        if account is None:  # a stranger's body is never read
            raise UsageError("web.no_token")
        return await self._body(request)

    def _check_site(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = _name(host)
        # Another site can point its own name at us, but cannot make an address its name.
        if name != "localhost" and name not in self._hosts and not _is_address(name):
            raise UsageError("web.bad_host")
        if origin is not None:
            site = origin.lower().partition("://")[2]
            if site != host and _name(site) not in self._hosts - {name}:  # a proxy may rename us
                raise UsageError("web.bad_origin")

    def _account(self, headers: Headers) -> Account | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = _digest(token.strip())
        found = [account for known, account in self._accounts if hmac.compare_digest(known, given)]
        return found[0] if found and scheme.lower() == "bearer" else None

    def _count(self, who: object) -> None:
        minute, second = divmod(int(time.monotonic()), 60)
        if minute != self._minute:
            self._minute, self._requests = minute, Counter()
        self._requests[who] += 1
        if self._requests[who] > self._rate:
            raise UsageError("web.too_many", limit=self._rate, seconds=60 - second)

    async def _body(self, request: Request) -> bytes:
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and float(declared) > self._body_bytes:
            raise UsageError("web.too_large", limit=self._body_bytes)
        pieces, size = [], 0
        async for piece in request.stream():
            pieces.append(piece)
            if (size := size + len(piece)) > self._body_bytes:
                raise UsageError("web.too_large", limit=self._body_bytes)
        body = b"".join(pieces)
        try:
            loads(body or b"null")  # stricter than FastAPI: no NaN, lone surrogate or deep nesting
        except ValueError as error:
            raise UsageError("web.bad_json", why=error) from None
        return body


def _digest(token: str) -> bytes:
    """Of one length, so that comparing tells nothing of a token's."""
    return hashlib.sha256(token.encode()).digest()


def _name(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority.lower())
    return (found[1] or found[2]) if found else ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
