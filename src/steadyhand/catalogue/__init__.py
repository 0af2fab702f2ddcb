"""Every sentence for a model or a person, in English and Chinese.

The key `calls.timeout` is the table `[timeout]` of `calls.toml`, beside this file.
"""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_LATIN_WORD = re.compile("[A-Za-z]+")


def say(key: str, language: Language | None = None, /, **values: object) -> str:
    """The sentence for `key` with `values` filled in; by default in the user's language."""
    topic, _, name = key.partition(".")
    return sentences(topic)[name][language or user_language()].format(**values)


def user_language() -> Language:
    """The language of the person at this machine."""
    for variable in ("STEADYHAND_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return "zh" if value.lower().startswith("zh") else "en"
    return "en"


def language_of(text: str) -> Language:
    """The language a request is written in. A Chinese name in an English sentence is English."""
    sample = text[:2000]
    if sample.isascii() or _KANA.search(sample):
        return "en"
    characters = len(_HAN.findall(sample))
    return "zh" if characters > len(_LATIN_WORD.findall(sample)) else "en"


@cache
def sentences(topic: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{topic}.toml").read_text(encoding="utf-8"))
