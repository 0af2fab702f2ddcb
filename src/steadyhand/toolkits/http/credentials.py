"""Filling in a host's headers, and keeping their values out of what comes back."""

import base64
import contextlib
import html
import os
import re
from urllib.parse import quote, quote_plus

from steadyhand import ToolError, jsondata
from steadyhand.catalogue import Language, say
from steadyhand.toolkits.http.hosts import Host

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NO_SECRET = re.compile(r"accept(-.*)?|content-.*|user-agent|referer|origin|.*-version")
_SHORTEST = 4  # anything shorter would match all over ordinary text


class Credentials:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._spellings: list[str] = []  # longest first, since one may contain another

    def headers_for(self, host: Host) -> dict[str, str]:
        return {name: self._fill(name, template) for name, template in host.headers.items()}

    def scrub(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, "[CREDENTIAL]")
        return text

    def _fill(self, header: str, template: str) -> str:
        variables = {name: os.environ.get(name, "").strip() for name in _VARIABLE.findall(template)}
        for name, secret in variables.items():
            if not secret:
                raise ToolError(
                    say("http.no_variable", self._language, header=header, variable=name)
                )
        value = _VARIABLE.sub(lambda match: variables[match[1]], template).strip()
        if not value.isprintable():
            raise ToolError(say("http.bad_header_value", self._language, header=header))
        secrets = list(variables.values())
        if not _NO_SECRET.fullmatch(header.lower()):
            secrets += _parts(header.lower(), value)
        spellings = {s for secret in secrets if len(secret) >= _SHORTEST for s in _spell(secret)}
        self._spellings = sorted({*self._spellings, *spellings}, key=len, reverse=True)
        return value


def _parts(header: str, value: str) -> list[str]:
    """The value, and the pieces of it that a server may quote alone."""
    scheme, _, token = value.rpartition(" ")
    parts = [value, token]
    if header == "cookie":
        parts += [pair.partition("=")[2].strip() for pair in value.split(";")]
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(token).decode().partition(":")
            parts.append(password or user)
    return parts


def _spell(secret: str) -> set[str]:
    """How it looks in a URL, a page, JSON or Base64."""
    in_json = jsondata.dumps(secret).decode()[1:-1]
    return {
        *(secret, quote(secret), quote(secret, safe=""), quote_plus(secret), html.escape(secret)),
        *(in_json, in_json.replace("/", "\\/")),
        base64.b64encode(secret.encode()).decode().rstrip("="),
    }
