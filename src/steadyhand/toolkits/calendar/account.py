"""A calendar on a CalDAV server, as a set of iCalendar files."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from steadyhand.errors import missing_extra
from steadyhand.toolkits.calendar.times import DAY, Slot
from steadyhand.toolkits.wording import CodedError

_TIMEOUT_SECONDS = 10
_QUERY = """<?xml version="1.0" encoding="utf-8"?>
<c:calendar-query xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
<d:prop><d:getetag/><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">{}</c:comp-filter>
</c:comp-filter></c:filter></c:calendar-query>"""


@dataclass(frozen=True)
class Resource:
    path: str
    etag: str | None
    text: str


class CalDAV:
    """`url` is the server's or one calendar's; `name` chooses among several calendars."""

    def __init__(
        self,
        url: str,
        username: str | None = None,
        password: str | Callable[[], str] | None = None,
        name: str | None = None,
    ) -> None:
        self._url, self._username, self._password, self._name = url, username, password, name

    def check(self) -> None:
        """Raises ToolError, saying what to mend, unless the calendar can be read."""
        self.__dict__.pop("address", None)
        self.search(Slot.days(dt.date.today(), None, dt.UTC))

    def search(self, within: Slot | None) -> list[Resource]:
        condition = ""
        if within:  # wider, because the server cannot know the user's zone
            start, end = within.local(dt.UTC)
            stamps = (f"{moment:%Y%m%dT%H%M%SZ}" for moment in (start - DAY, end + DAY))
            condition = '<c:time-range start="{}" end="{}"/>'.format(*stamps)
        headers = {"Depth": "1", "Content-Type": "application/xml; charset=utf-8"}
        reply = self._send("REPORT", "", _QUERY.format(condition), headers)
        if reply.status != 207 or reply.tree is None:
            raise CodedError("calendar.server_error", host=self._host, why=reply.status)
        found = []
        for each in reply.tree.iter("{DAV:}response"):
            text = each.findtext(".//{urn:ietf:params:xml:ns:caldav}calendar-data")
            path = urlsplit(each.findtext("{DAV:}href", "")).path
            if text:
                found.append(Resource(path, each.findtext(".//{DAV:}getetag"), text))
            elif not path.endswith("/"):  # a missing event must not pass for free time
                raise CodedError("calendar.server_error", host=self._host, why=path)
        return found

    def get(self, path: str) -> Resource | None:
        reply = self._send("GET", path, "", {"Accept": "text/calendar"}, also=(404, 410))
        if reply.status in (404, 410):
            return None
        return Resource(path, reply.headers.get("ETag"), reply.raw)

    def put(self, path: str, text: str | None, before: Resource | None) -> None:
        """Write the file, or delete it, unless someone has changed it since `before`."""
        headers = {"Content-Type": "text/calendar; charset=utf-8"}
        if before is None:
            headers["If-None-Match"] = "*"
        elif before.etag:
            headers["If-Match"] = before.etag.removeprefix("W/")
        try:
            self._send("DELETE" if text is None else "PUT", path, text or "", headers)
        except CodedError as error:
            if error.code == "calendar.unreachable":
                raise CodedError("calendar.unconfirmed", host=self._host) from error
            raise

    @cached_property
    def address(self) -> str:
        """The calendar's own URL."""
        with self._explaining():
            calendars = [
                each
                for each in self._client.principal().calendars()
                if "VEVENT" in (each.get_supported_components() or ["VEVENT"])
            ]
            names = {str(each.url): each.get_display_name() or "" for each in calendars}
        if self._name:
            wanted = self._name.strip().casefold()
            chosen = [url for url, name in names.items() if name.strip().casefold() == wanted]
        else:
            chosen = [url for url in names if _path(url) == _path(self._url)] or list(names)
        if not names:
            raise CodedError("calendar.no_calendars", host=self._host)
        if len(chosen) != 1:
            raise CodedError("calendar.which_calendar", names=", ".join(sorted(names.values())))
        return chosen[0].rstrip("/") + "/"

    @cached_property
    def _host(self) -> str:
        try:
            parts = urlsplit(self._url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise CodedError("calendar.bad_url")
        return parts.netloc.rpartition("@")[2]

    @cached_property
    def _client(self) -> Any:
        try:
            from caldav.davclient import DAVClient
        except ImportError as error:
            raise missing_extra("app", error) from error
        from steadyhand.models.addresses import is_loopback

        parts = urlsplit(self._url)
        in_clear = parts.scheme == "http" and not is_loopback(parts.hostname or "")
        if in_clear and (self._password or parts.password):
            raise CodedError("calendar.needs_tls", host=self._host)
        return DAVClient(
            self._url,
            username=self._username,
            password=self._password() if callable(self._password) else self._password,
            timeout=_TIMEOUT_SECONDS,
            enable_rfc6764=False,
        )

    def _send(
        self, method: str, path: str, body: str, headers: dict[str, str], also: tuple[int, ...] = ()
    ) -> Any:
        url = urljoin(self.address, "/" + path.lstrip("/")) if path else self.address
        with self._explaining():
            reply = self._client.request(url, method, body, headers)
        if reply.status == 412:
            raise CodedError("calendar.changed_meanwhile")
        if reply.status >= 300 and reply.status not in also:
            raise CodedError("calendar.server_error", host=self._host, why=reply.status)
        return reply

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        host, _ = self._host, self._client
        from caldav.lib.error import AuthorizationError

        try:
            yield
        except AuthorizationError as error:
            raise CodedError("calendar.refused", host=host) from error
        except OSError as error:
            why = type(error).__name__  # the message may hold a URL with a password
            raise CodedError("calendar.unreachable", host=host, why=why) from error
        except Exception as error:  # caldav fails in many ways on a reply that is not CalDAV
            why = type(error).__name__
            raise CodedError("calendar.server_error", host=host, why=why) from error


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")
