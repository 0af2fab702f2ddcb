"""One call of a tool: the checks on each address, the redirects, and what the outcome means."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from steadyhand import OutcomeUnknown, ToolError, jsondata
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject
from steadyhand.threads import in_thread
from steadyhand.toolkits.http.credentials import Credentials
from steadyhand.toolkits.http.hosts import Host, host_for, parse_url

if TYPE_CHECKING:
    from yarl import URL

    from steadyhand.toolkits.http.wire import Attempt

MAX_REDIRECTS = 5
MAX_URL = 8000
_GATEWAY_LOST_IT = (502, 504, 520, 524)  # the server behind may have done the work


class Exchange:
    def __init__(self, hosts: Sequence[Host], seconds: float, language: Language) -> None:
        self._hosts = hosts
        self._seconds = seconds
        self._language = language
        self._credentials = Credentials(language)
        self._deadline: float | None = None

    def admit(self, address: str, base: "URL | None" = None) -> tuple["URL", Host]:
        """The address and its host, if a request may go there. `base` is what redirected to it."""
        address = address.strip()
        if base is None and "://" not in address.partition("?")[0]:
            address = self._with_scheme(address)
        url = parse_url(address, base) if len(address) <= MAX_URL else None
        if url is None:
            raise ToolError(self._say("http.bad_url"))
        host = host_for(url, self._hosts)
        if host is None:
            names = ", ".join(each.host for each in self._hosts)
            raise ToolError(self._say("http.not_allowed", origin=url.origin(), hosts=names))
        if host.headers and url.scheme == "http":
            downgraded = base is not None and base.scheme == "https"
            if downgraded or not host.trusts_plain_http:
                raise ToolError(self._say("http.needs_https", host=url.host))
        leaves = base is not None and (base.host, base.port) != (url.host, url.port)
        if leaves and self._credentials.scrub(address) != address:
            raise ToolError(self._say("http.redirect_leaks"))
        self._credentials.headers_for(host)  # a missing variable shows before anyone is asked
        return url, host

    async def get(self, address: str) -> JsonObject:
        url, host = self.admit(address)
        for redirects in range(MAX_REDIRECTS + 1):
            attempt, failure = await self._request("GET", url, host, {}, b"")
            if failure:
                raise ToolError(self._say("http.unreachable", host=url.host, why=failure))
            if not attempt.location:
                moved = {"url": self._credentials.scrub(str(url))} if redirects else {}
                return moved | await self._result(attempt, url)
            try:
                url, host = self.admit(attempt.location, url)
            except ToolError as refusal:
                raise ToolError(self._say("http.redirect_refused", why=refusal)) from None
        raise ToolError(self._say("http.redirects", most=MAX_REDIRECTS))

    async def send(
        self, method: str, address: str, headers: dict[str, str], body: bytes
    ) -> JsonObject:
        url, host = self.admit(address)
        attempt, failure = await self._request(method, url, host, headers, body)
        status = attempt.status
        if not attempt.connected:
            raise ToolError(self._say("http.unreachable", host=url.host, why=failure))
        if not status or status in _GATEWAY_LOST_IT:
            why = f"HTTP {status}" if status else failure
            raise OutcomeUnknown(self._say("http.unknown", host=url.host, why=why))
        if location := attempt.location:
            if status not in (302, 303):  # those two are how a form says "received, now look here"
                raise ToolError(self._say("http.write_moved", status=status, location=location))
            return {"status": status, "note": self._say("http.write_redirected", location=location)}
        result = await self._result(attempt, url)
        # With a good status the write has happened, whatever became of the body.
        return result | {"note": self._say("http.unread", why=failure)} if failure else result

    async def _request(
        self, method: str, url: "URL", host: Host, headers: dict[str, str], body: bytes
    ) -> tuple["Attempt", str | None]:
        """How far the request came, and why no further."""
        from steadyhand.toolkits.http import wire

        self._deadline = self._deadline or asyncio.get_running_loop().time() + self._seconds
        own = self._credentials.headers_for(host)
        attempt = wire.Attempt()
        try:
            async with asyncio.timeout_at(self._deadline):
                await attempt.make(method, url, headers | own, body, host.may_be_private)
        except wire.PrivateAddress:
            raise ToolError(self._say("http.private", host=url.host)) from None
        except wire.TooLarge:
            return attempt, self._say("http.too_large", megabytes=wire.MAX_BYTES // 1_000_000)
        except TimeoutError:
            return attempt, self._say("http.timeout", seconds=self._seconds)
        except wire.Broken as error:
            return attempt, str(error) or type(error).__name__
        return attempt, None

    async def _result(self, attempt: "Attempt", url: "URL") -> JsonObject:
        content = await in_thread(self._content, attempt, url) if attempt.body else {}
        if attempt.status >= 300:
            body = " ".join(map(jsondata.as_text, content.values()))
            raise ToolError(self._say("http.status", status=attempt.status, body=body).strip())
        return {"status": attempt.status, **content}

    def _content(self, attempt: "Attempt", url: "URL") -> JsonObject:
        from steadyhand.toolkits.http.pages import read_body, text_of

        text = text_of(attempt.body, attempt.kind, attempt.charset)
        if text is None:
            return {"note": self._say("http.binary", kind=attempt.kind, size=len(attempt.body))}
        # Scrubbed before and after: parsing undoes escapes, but also changes spaces and numbers.
        scrub = self._credentials.scrub
        content = read_body(scrub(text), attempt.kind, str(url))
        return {key: jsondata.map_strings(value, scrub) for key, value in content.items()}

    def _with_scheme(self, address: str) -> str:
        for scheme in ("https", "http"):
            url = parse_url(f"{scheme}://{address}")
            if url and (host := host_for(url, self._hosts)):
                return f"{host.default_scheme}://{address}"
        return f"https://{address}"

    def _say(self, key: str, **values: object) -> str:
        return jsondata.well_formed(self._credentials.scrub(say(key, self._language, **values)))
