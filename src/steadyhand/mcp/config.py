"""Which servers are meant: a command, a URL, or an `mcpServers` file."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from steadyhand import UsageError
from steadyhand.guards.privacy import redact_credentials
from steadyhand.jsondata import Json, as_text, loads, map_strings
from steadyhand.models import KEY_VARIABLES, scrub_keys
from steadyhand.textfiles import decode

Source = str | os.PathLike[str]

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_URL = re.compile("(?i)https?://")
_LAUNCHER = re.compile(r"python[\d.]*|py|uvx?|pipx|npx|node|bunx?|deno|docker|run|env|cmd")
_SECRET_NAME = re.compile("(?i)key|token|secret|pass|pwd|auth|credential|bearer|cookie|header")
_LONG_WORD = re.compile("[A-Za-z0-9]{12,}")
_FIELDS = {"command": str, "args": list, "env": dict, "cwd": str, "url": str, "headers": dict}


@dataclass(frozen=True)
class McpServer:
    """A program to start (`command`), or an address that speaks streamable HTTP (`url`)."""

    name: str
    command: str | None = None
    args: Sequence[str] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str | None = None
    url: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url) or (self.url and not _host(self.url)):
            raise UsageError("mcp.command_or_url", server=self.name)

    def without_secrets(self, text: str) -> str:
        """`text`, which came from this server or its transport, made fit to show."""
        given = [self.url or "", *self.env.values(), *self.headers.values()]
        for value in [*given, *filter(_looks_random, self.args)]:
            text = text.replace(value, "…") if len(value) >= 8 else text
        return str(redact_credentials(scrub_keys(text)))


def servers_in(source: Source, cwd: str | None = None) -> list[McpServer]:
    """What a command line, a URL or a file's path names. Commands start in `cwd`."""
    text = os.fspath(source).strip()
    if _URL.match(text):
        url = _expand(text)
        return [McpServer(_host(url) or "mcp", url=url)]
    path = Path(cwd or "", os.path.expanduser(text))  # noqa: PTH111  (it must not raise)
    if not isinstance(source, str) or (
        text.lower().endswith(".json") and (" " not in text or os.path.isfile(path))  # noqa: PTH113
    ):
        return load_servers(path, cwd)
    words = [os.path.expanduser(_expand(word)) for word in _words(text)]  # noqa: PTH111
    env = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, env[name] = words.pop(0).partition("=")
    if not words:
        raise UsageError("mcp.bad_command")
    stems = (Path(word).stem.partition("@")[0] for word in words if word[:1] != "-")
    name = next((stem for stem in stems if not _LAUNCHER.fullmatch(stem)), "")
    name = name if re.fullmatch(r"[\w-]{1,40}", name) and not _looks_random(name) else "mcp"
    return [McpServer(name, words[0], words[1:], env, cwd)]


def load_servers(path: Source, cwd: str | None = None) -> list[McpServer]:
    """The enabled servers of an `mcpServers` file, with `${VAR}` and `${VAR:-default}` filled."""
    try:
        data = loads(decode(Path(path).expanduser().read_bytes()) or "")
    except (OSError, ValueError) as error:
        raise UsageError("mcp.bad_file", path=path, why=error) from None
    entries = data.get("mcpServers", data.get("servers")) if isinstance(data, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise UsageError("mcp.no_servers", path=path)
    return [
        _server(name, entry, cwd)
        for name, entry in entries.items()
        if not entry.get("disabled") and entry.get("enabled", True)
    ]


def may_hold_secret(source: str) -> bool:
    """Whether this command or URL must not be stored. A `${VAR}` in it holds nothing."""
    words = _words(source) if not _URL.match(source) else [source]
    for before, whole in zip(["", *words], words, strict=False):
        word = _VARIABLE.sub(lambda found: found[2] or "", whole)
        label, has_value, value = word.partition("=")
        if not word or os.path.exists(value or word):  # noqa: PTH110  (it must not raise)
            continue
        after_flag = before[:1] == "-" and "=" not in before and _SECRET_NAME.search(before)
        labelled = has_value and value and _SECRET_NAME.search(label)
        header = ":" in word and "://" not in word and _SECRET_NAME.search(word)
        in_url = "://" in word and re.search(r":[^/@:]+@|//[^/@:]+@|=[^&]", word.split(":", 1)[1])
        if labelled or in_url or _looks_random(word) or redact_credentials(word) != word:
            return True
        if word == whole and (after_flag or header):
            return True
    return False


def _looks_random(word: str) -> bool:
    return any(not run.isalpha() or not run[1:].islower() for run in _LONG_WORD.findall(word))


def _server(name: str, entry: Json, cwd: str | None) -> McpServer:
    if entry.get("type", entry.get("transport")) == "sse":
        raise UsageError("mcp.sse", server=name)
    entry = {"url": entry.get("serverUrl", entry.get("httpUrl")), **entry}
    given = {key: entry[key] for key in _FIELDS if entry.get(key) is not None}
    for key, value in given.items():
        if not isinstance(value, _FIELDS[key]):
            example = as_text([_FIELDS[key]()])[1:-1]
            raise UsageError("mcp.bad_field", server=name, field=key, example=example)
    given = map_strings(given, _expand)
    given["args"] = [as_text(each) for each in given.get("args", ())]
    for key in ("env", "headers"):
        given[key] = {name: as_text(value) for name, value in given.get(key, {}).items()}
    if "cwd" in given:
        cwd = str(Path(cwd or "", given.pop("cwd")))
    return McpServer(name, cwd=cwd, **given)


def _expand(text: str) -> str:
    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if name in KEY_VARIABLES:
            raise UsageError("mcp.provider_key", variable=name)
        if default is None and name not in os.environ:
            raise UsageError("mcp.unset_variable", variable=name)
        return os.environ.get(name) or default or ""

    return _VARIABLE.sub(value, text)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError:
        raise UsageError("mcp.bad_command") from None


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname if _URL.match(url) else None
    except ValueError:
        return None
