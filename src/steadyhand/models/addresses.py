"""Where a request goes: the URL, and the proxy on the way."""

import ipaddress
import re
from urllib.parse import SplitResult, unquote, urlsplit

from steadyhand.errors import UsageError
from steadyhand.models.keys import Secret


def checked_url(base_url: str) -> SplitResult:
    try:
        url = urlsplit(base_url.strip())
        host = (url.hostname or "").encode("idna")
        usable_host = re.fullmatch(rb"[\w.:%-]+", host) and url.port != 0
        if url.scheme in ("http", "https") and usable_host and url.username is None:
            return url
    except (ValueError, AttributeError):
        pass
    # The address is not repeated: it may hold a password, or be a key in the wrong place.
    raise UsageError("models.bad_url")


def endpoint_url(base: SplitResult, path: str) -> str:
    """`path` under the base, whether or not the base already ends with part of it."""
    prefix = base.path.rstrip("/").removesuffix(path)
    if path.startswith("/v1/"):
        prefix = prefix.removesuffix("/v1")
    return base._replace(path=prefix + path, fragment="").geturl()


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def proxy_for(url: SplitResult) -> str | None:
    """The proxy that the environment or the system names for this address."""
    if is_loopback(url.hostname or ""):
        return None
    from urllib.request import getproxies, proxy_bypass

    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parts = urlsplit(proxy)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            Secret(unquote(parts.password or ""))
            return proxy
    except ValueError:
        pass
    raise UsageError("models.bad_proxy")
