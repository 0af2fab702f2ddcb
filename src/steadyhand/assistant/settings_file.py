"""From `settings.toml` to a table. The command line loads this at every start: keep it light."""

import re
import tomllib
from pathlib import Path
from typing import Any
from unicodedata import normalize

from steadyhand.catalogue import Language, say
from steadyhand.errors import UsageError

_MAX_BYTES = 2**20
_MAX_DEPTH = 8
_USERS_OWN_KEYS = ("headers", "values")  # tables whose keys are the user's, not ours
_LANGUAGES: dict[Language, str] = {
    "zh": r"(zh|cn|chinese|simplified chinese)([-_ .(].*)?|[简簡繁]?[体體]?中文.*|汉语|漢語",
    "en": r"(en|english)([-_ .(].*)?|英文|英语",
}
# Of a line that TOML refused, with its well-formed strings emptied: the first that matches.
_SYNTAX_FIXES = {
    "settings.fix_curly": "[“”‘’„«»「」＂＇]",
    "settings.fix_full_width": "[＝：，、；。【】［］＃\u3000\u00a0\u200b\ufeff]",
    "settings.fix_comment": r"(^|[\s\"])(;|//)",
    "settings.fix_equals": r"^\s*[\w-]+\s*:",
    "settings.fix_boolean": r"(?i)=\s*(true|false|yes|no|on|off)\s*$",
    "settings.fix_quotes": r"=\s*(\[\s*)?[^\s\"\[{]|=\s*$|^[^\"']*[\"'][^\"']*$",
}


def read_table(path: Path) -> dict[str, Any]:
    """The file's table, with keys in lower case; empty if there is no file. Raises UsageError."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UsageError("settings.unreadable", path=path, why=error.strerror) from None
    if len(data) > _MAX_BYTES:
        raise UsageError("settings.too_large", path=path)
    from steadyhand.textfiles import decode

    text = decode(data)
    if text is None or "\0" in text or text.startswith(r"{\rtf"):
        raise UsageError("settings.not_text", path=path)
    text = re.sub(r"\r+\n?", "\n", text)
    try:
        typed = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, str(error)) from None
    except (RecursionError, ValueError):  # nested too deeply, or a number of thousands of digits
        raise UsageError("settings.too_large", path=path) from None
    return dict(_tidied(typed, path, ()))


def language_named(name: object) -> Language | None:
    """Reads "zh-CN", "中文" and "English" too."""
    spelt = normalize("NFKC", str(name)).strip().lower()
    return next((code for code, names in _LANGUAGES.items() if re.fullmatch(names, spelt)), None)


def language_setting(path: Path) -> Language | None:
    """The language that the file names, if it can be read. Never raises."""
    try:
        return language_named(read_table(path).get("language"))
    except UsageError:
        return None


def key_name(place: tuple[str | int, ...]) -> str:
    """Such as mail.port, or http[2].host for the second [[http]]."""
    return "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")


def _tidied(value: Any, path: Path, place: tuple[str | int, ...]) -> Any:
    if len(place) > _MAX_DEPTH:
        raise UsageError("settings.too_large", path=path)
    if isinstance(value, list):
        return [_tidied(item, path, (*place, number)) for number, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    table, as_typed = {}, bool(place) and place[-1] in _USERS_OWN_KEYS
    for typed, item in value.items():
        key = typed if as_typed else re.sub("[- ]", "_", typed.strip().lower())
        if key in table:
            raise UsageError("settings.twice", path=path, key=key_name((*place, key)))
        table[key] = _tidied(item, path, (*place, key))
    return table


def _syntax_error(path: Path, text: str, complaint: str) -> UsageError:
    """Names the line without quoting it, since it may hold a password."""
    lines = text.rstrip().split("\n")
    at = re.search(r"\(at line (\d+)", complaint)
    number = min(int(at[1]), len(lines)) if at else len(lines)
    line = lines[number - 1][:2000]
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", '""', line).partition("#")[0]
    if complaint.startswith(("Cannot", "Duplicate")):
        fix = "settings.fix_twice"
    elif re.search(r"\\|hex value|scalar value", complaint.partition("character '")[0]):
        fix = "settings.fix_backslash"
    else:
        fixes = (key for key, sign in _SYNTAX_FIXES.items() if re.search(sign, bare))
        fix = next(fixes, "settings.fix_general")
    return UsageError("settings.syntax", path=path, line=number, fix=say(fix))
