import re
import string
import tomllib
from pathlib import Path

import pytest

from steadyhand import catalogue

FOLDER = Path(catalogue.__file__).parent
SENTENCES = {
    f"{path.stem}.{name}": texts
    for path in FOLDER.glob("*.toml")
    for name, texts in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def test_every_sentence_has_both_languages_with_the_same_blanks():
    assert [key for key, t in SENTENCES.items() if fields(t["en"]) != fields(t["zh"])] == []


def test_every_key_in_the_source_exists():
    source = "\n".join(path.read_text(encoding="utf-8") for path in FOLDER.parent.rglob("*.py"))
    used = set(re.findall(r'(?:say|Error)\(\s*"(\w+\.\w+)"', source))
    assert len(used) > 100 and used - SENTENCES.keys() == set()


@pytest.mark.parametrize(
    ("text", "language"),
    [("Hi", "en"), ("帮我看看 todo list", "zh"), ("Will it rain in 上海 today?", "en")],
)
def test_a_requests_language(text, language):
    assert catalogue.language_of(text) == language
