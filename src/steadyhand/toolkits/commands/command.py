"""A command that the user permits, and how values become its arguments."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Literal

from steadyhand import UsageError

MAX_VALUE = 1000

_PLACEHOLDER = re.compile(r"\{(\{[^\W\d_]\w*\})\}|\{([^\W\d_]\w*)\}")  # {{word}} is a plain {word}
_NAMES_AN_OPTION = re.compile(r"(-|--[^=]*)\{[^\W\d_]\w*\}")
_SHELL = re.compile(r"((ba|da|z|k|c|tc|fi|a)?sh|cmd|powershell|pwsh)(\.exe)?", re.IGNORECASE)
_SCRIPT_FOLLOWS = re.compile(r"-[a-z]*c|/c|-command", re.IGNORECASE)


@dataclass(frozen=True)
class Command:
    """One program, with the arguments that it may be given.

    Args:
        name: The tool's name.
        description: What it does and when to use it, for the model.
        argv: The program and its arguments, which may hold `{placeholders}`.
        values: For each placeholder, a list of values or a pattern that must match in full.
        effect: "read" runs at once; "write" waits for approval.
        timeout: Seconds after which it is ended.
        folder: Where it runs. The default, and the base of a relative path, is the home folder.
    """

    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True}

    name: str
    description: str
    argv: list[str]
    values: dict[str, list[str] | str] = field(default_factory=dict)
    effect: Literal["read", "write"] = "write"
    timeout: float = 30
    folder: str | Path | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch("[A-Za-z0-9_-]{1,64}", self.name):
            raise UsageError("programs.bad_name", name=self.name)
        if not 0 < self.timeout < math.inf:
            raise UsageError("programs.bad_timeout", name=self.name)
        if not _are_words(self.argv) or not self.argv[0] or _placeholders(self.argv[0]):
            raise UsageError("programs.bad_argv", name=self.name)
        used = {key for word in self.argv for key in _placeholders(word)}
        for key in sorted(used ^ self.values.keys()):
            code = "programs.no_values" if key in used else "programs.unused_values"
            raise UsageError(code, name=self.name, key=key)
        for key, permitted in self.values.items():
            self._check_permitted(key, permitted)
        in_shell = False
        for before, word in pairwise(self.argv):
            in_shell = in_shell or bool(_SHELL.fullmatch(Path(before).name))
            if _NAMES_AN_OPTION.match(word):
                raise UsageError("programs.option_placeholder", name=self.name, word=word)
            if in_shell and _SCRIPT_FOLLOWS.fullmatch(before) and _placeholders(word):
                raise UsageError("programs.shell_placeholder", name=self.name, word=word)

    def fill(self, given: dict[str, str]) -> list[str]:
        """The exact argv for these values. Raises UsageError for one that is not permitted."""
        for key, permitted in self.values.items():
            value = given.get(key, "")
            if not (
                _is_plain(value) and re.fullmatch(permitted, value)
                if isinstance(permitted, str)
                else value in permitted
            ):
                raise UsageError("programs.bad_value", key=key, permitted=permitted)
        for key in self._leading():
            # Programs read "+x" as an option too, and "@x" as a file of further arguments.
            if isinstance(self.values[key], str) and given[key].startswith(("-", "+", "@")):
                raise UsageError("programs.option_value", name=self.name, key=key)
        return [_PLACEHOLDER.sub(lambda m: m[1] or given[m[2]], word) for word in self.argv]

    def _leading(self) -> set[str]:
        """The placeholders with which an argument begins."""
        return {match[2] for match in map(_PLACEHOLDER.match, self.argv) if match and match[2]}

    def _check_permitted(self, key: str, permitted: list[str] | str) -> None:
        if isinstance(permitted, str):
            try:
                re.compile(permitted)
            except re.error as error:
                raise UsageError(
                    "programs.bad_pattern", name=self.name, key=key, why=error
                ) from None
        elif not _are_words(permitted) or "" in permitted:
            raise UsageError("programs.no_values", name=self.name, key=key)
        elif key in self._leading() and any(value.startswith("-") for value in permitted):
            raise UsageError("programs.option_value", name=self.name, key=key)


def _placeholders(word: str) -> list[str]:
    return [key for _, key in _PLACEHOLDER.findall(word) if key]


def _are_words(words: object) -> bool:
    if not isinstance(words, (list, tuple)) or not words:
        return False
    return all(isinstance(word, str) and "\0" not in word for word in words)


def _is_plain(value: str) -> bool:
    """What holds however loose the pattern: one visible line that climbs out of no folder."""
    visible = value.replace("\u3000", " ").isprintable()
    return 0 < len(value) <= MAX_VALUE and visible and ".." not in re.split(r"[/\\]", value)
