"""Which hosts and addresses a request may go to."""

import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from steadyhand import UsageError

if TYPE_CHECKING:
    from yarl import URL

_NAME = re.compile(r"([a-z0-9_-]+\.)*(?!(\d+|0x[0-9a-f]*)$)[a-z0-9_-]+")  # no 127.1 or 0x7f000001
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
# All public IPv6 is in here; IPv4-mapped and NAT64 addresses are not.
_IPV6_UNICAST = ipaddress.ip_network("2000::/3")
# What `is_global` lets through in some versions of Python: tunnels, relays, Azure's host service.
_SPECIAL = [
    ipaddress.ip_network(network)
    for network in ("2002::/16", "2001::/23", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")
]


@dataclass(frozen=True)
class Host:
    """A host that requests may go to.

    Args:
        host: "example.com", "*.example.com" or "10.0.0.5:8080". Without a port, only the usual
            one. With "https://" or "http://" in front, only that scheme.
        headers: Sent to this host alone. `${VARIABLE}` is read from the environment per request.
        allow_private: The name may resolve to a private address.
    """

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    host: str
    headers: dict[str, str] = field(default_factory=dict, repr=False, hash=False)
    allow_private: bool = False

    def __post_init__(self) -> None:
        _ = self._rule
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and isinstance(value, str)):
                raise UsageError("http.bad_header", host=self.host)

    @property
    def may_be_private(self) -> bool:
        return self.allow_private or self._rule.is_private

    @property
    def trusts_plain_http(self) -> bool:
        """Whether its headers may travel unencrypted."""
        return self._rule.scheme == "http" or self._rule.is_private

    @property
    def default_scheme(self) -> str:
        rule = self._rule
        return rule.scheme or ("http" if rule.is_private and rule.port != 443 else "https")

    @cached_property
    def _rule(self) -> "_Rule":
        scheme, _, rest = self.host.strip().lower().rpartition("://")
        wildcard = rest.startswith("*.")
        url = parse_url(f"http://{rest.removeprefix('*.')}")
        if (
            url is None
            or scheme not in ("", "http", "https")
            or url.raw_path_qs != "/"
            or (wildcard and not _NAME.fullmatch(_name(url)))
        ):
            raise UsageError("http.bad_host", host=self.host.rpartition("@")[2].partition("?")[0])
        return _Rule(scheme, _name(url), url.explicit_port, wildcard)


@dataclass(frozen=True)
class _Rule:
    scheme: str
    name: str
    port: int | None
    wildcard: bool

    @property
    def is_private(self) -> bool:
        if _NAME.fullmatch(self.name):
            return f".{self.name}".endswith(".localhost")
        return not is_public(self.name)

    def covers(self, url: "URL") -> bool:
        name = _name(url)
        return (
            (name.endswith(f".{self.name}") if self.wildcard else name == self.name)
            and (url.port == self.port if self.port else url.is_default_port())
            and self.scheme in ("", url.scheme)
        )


def host_for(url: "URL", hosts: Iterable[Host]) -> Host | None:
    """The most specific of the hosts that cover this address."""
    covering = [host for host in hosts if host._rule.covers(url)]
    return max(covering, key=lambda host: (len(host._rule.name), bool(host.headers)), default=None)


def parse_url(text: str, base: "URL | None" = None) -> "URL | None":
    """An http(s) address with a plainly spelt host and no user name, or None.

    The object that is checked is the one that is sent, so no two parsers can disagree.
    """
    from yarl import URL

    try:
        url = base.join(URL(text)) if base else URL(text)
        if url.scheme not in ("http", "https") or "@" in url.raw_authority or not url.port:
            return None
        name = _name(url)
        if len(name) > 253 or "%" in name:
            return None
        if not _NAME.fullmatch(name):
            ipaddress.ip_address(url.raw_host or "")
        return url.with_fragment(None)
    except (ValueError, IndexError):
        return None


def is_public(address: str) -> bool:
    """Whether this is a plainly spelt address on the public internet."""
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return False
    if ip.is_multicast or (ip.version == 6 and ip not in _IPV6_UNICAST):
        return False
    return ip.is_global and not any(ip in network for network in _SPECIAL)


def _name(url: "URL") -> str:
    return (url.raw_host or "").lower().removesuffix(".")
