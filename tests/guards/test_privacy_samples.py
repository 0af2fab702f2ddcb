"""Made-up, model-labelled tool results, one a line. What must go stands between « and »."""

import json
import re
from pathlib import Path

import pytest

from tests.guards.test_privacy_detection import mask


def samples(name):
    path = Path(__file__).with_name("privacy_samples") / f"{name}.txt"
    return path.read_text(encoding="utf-8").splitlines()


def forms(text):
    """A tool may return JSON as text or as data."""
    return [text, json.loads(text)] if text.startswith("{") else [text]


@pytest.mark.parametrize("sample", samples("masked"))
def test_no_part_of_a_private_value_is_left(sample):
    before, real, after = re.split("[«»]", sample)
    for value in forms(before + real + after):
        left = re.sub(r"\[[A-Z]+_\w{6}\]", "", json.dumps(mask(value), ensure_ascii=False))
        pieces = [real[:5], real[-4:]]
        assert [piece for piece in pieces if piece in left and piece not in before + after] == []


@pytest.mark.parametrize("sample", samples("untouched"))
def test_other_values_are_untouched(sample):
    for value in forms(sample):
        assert mask(value) == value
