"""Saying what is wrong with a setting, and how to mend it, without quoting its value."""

import re
from difflib import get_close_matches
from pathlib import Path

from pydantic_core import ErrorDetails

from steadyhand import UsageError
from steadyhand.assistant.settings_file import key_name
from steadyhand.catalogue import say

_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
# What people call a setting, where its spelling gives no clue.
_SYNONYMS = {
    "from": "sender",
    "address": "sender",
    "server": "host",
    "smtp": "mail",
    "caldav": "calendar",
    "home_city": "city",
    "location": "city",
    "tz": "timezone",
}
# By the first word of pydantic's name for the error.
_TYPES = {
    "missing": "settings.missing",
    "bool": "settings.needs_boolean",
    "list": "settings.needs_list",
    "model": "settings.needs_section",
    "dataclass": "settings.needs_section",
    "dict": "settings.needs_table",
    **dict.fromkeys(["int", "float", "greater", "less"], "settings.needs_number"),
}
_CONTROL = re.compile("[\b\t\n\f\r]")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\b\t\n\f\r\\]")


def explain(faults: list[ErrorDetails], path: Path, keys: dict[str, list[str]]) -> UsageError:
    """`keys` lists those of each section, and under "" those of the top."""
    # A misspelt key comes first: it is why the right one is missing.
    fault = min(faults, key=lambda each: each["type"] not in _UNKNOWN)
    kind, details, place = fault["type"], fault.get("ctx", {}), fault["loc"]
    if kind in _UNKNOWN:
        fix = _unknown_key(str(place[-1]), str(place[0]) if len(place) > 1 else "", keys)
    else:
        # Below a key of ours, pydantic also names the member of a union that it tried.
        place = place[: 4 if "values" in place else 3]
        if isinstance(details.get("error"), UsageError):
            fix = str(details["error"])
        elif kind == "literal_error":
            choices = re.findall("'(.*?)'", details["expected"])
            fix = say("settings.needs_choice", choices=", ".join(f'"{c}"' for c in choices))
        else:
            fix = say(_TYPES.get(kind.partition("_")[0], "settings.needs_text"))
    return UsageError("settings.bad_key", path=path, key=key_name(place), fix=fix)


def _unknown_key(key: str, section: str, keys: dict[str, list[str]]) -> str:
    known = keys[section]
    if "api" in key and "key" in key and section != "http":
        return say("settings.key_in_environment")
    if section and key in keys[""]:
        return say("settings.move_up")
    if not section and (homes := [f"[{name}]" for name in keys if key in keys[name]]):
        return say("settings.move_down", sections=" / ".join(homes))
    if near := get_close_matches(_SYNONYMS.get(key, key), known, 1):
        return say("settings.misspelt", key=near[0])
    return say("settings.unknown", known=", ".join(known))


def refuse_escapes(value: object, path: Path, place: tuple[str | int, ...] = ()) -> None:
    r"""TOML reads "C:\temp\notes" without complaint, as text with a tab and a line break."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            refuse_escapes(item, path, (*place, key))
    elif isinstance(value, str) and _CONTROL.search(value):
        prose = place[-1] in ("instructions", "description")
        argument = ("argv" in place or "values" in place) and not _WINDOWS_PATH.search(value)
        if not (prose or argument):
            fix = say("settings.fix_backslash")
            raise UsageError("settings.bad_key", path=path, key=key_name(place), fix=fix)
