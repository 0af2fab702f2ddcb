import copy
import datetime
import enum
from contextlib import suppress
from typing import Annotated, Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import AfterValidator, BaseModel, Field

from steadyhand.core.tool import InvalidArguments
from steadyhand.jsondata import dumps
from steadyhand.tools import tool
from tests.tools.support import bind, defined, normalize, refusal


class Colour(enum.Enum):
    RED = "red"


class Cat(BaseModel):
    kind: Literal["cat"]
    n: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]
    pet: "Cat | Dog | None" = None


@tool
def hinted(
    n: Annotated[int, Field(ge=0)] = 1,
    x: float = float("inf"),
    on: bool = False,
    text: str = "",
    day: datetime.date | None = None,
    at: datetime.datetime | None = None,
    colour: Colour | None = None,
    case: Literal["a", "A", "bb", "BB", 1] = "a",
    ids: list[int] = [],  # noqa: B006
    either: int | str = 0,
    pet: Annotated[Cat | Dog, Field(discriminator="kind")] | None = None,
    pair: tuple[int, str] | None = None,
    free: dict[str, Any] | None = None,
    odd: Annotated[int, AfterValidator(lambda n: 1 // n)] = 1,
): ...


written = defined(hinted.parameters["properties"], **{"$defs": hinted.parameters["$defs"]})
both = pytest.mark.parametrize("made", [hinted, written], ids=["hinted", "written"])


@both
@pytest.mark.parametrize(
    ("sent", "mended"),
    [
        (
            {"n": "3", "x": "2.5", "on": "true", "text": 7},
            {"n": 3, "x": 2.5, "on": True, "text": "7"},
        ),
        ({"n": 3.0, "ids": '["1", 2]'}, {"n": 3, "ids": [1, 2]}),
        ({"colour": "RED"}, {"colour": "red"}),
        ({"pet": '{"kind": "Cat", "n": "9"}'}, {"pet": {"kind": "cat", "n": 9}}),
        ({"arguments": '{"n": "2"}'}, {"n": 2}),
        ({"n": None, "day": None, "on": "false"}, {"day": None, "on": False}),
    ],
)
def test_mended(made, sent, mended):
    assert dumps(normalize(made, sent)) == dumps(mended)


@both
@pytest.mark.parametrize(
    "sent",
    [
        {"n": "[PHONE_1a2b3c]"},
        {"n": "007"},
        {"n": 2.5},
        {"n": 1e22},
        {"n": True},
        {"n": -1},
        {"on": 1},
        {"x": "NaN"},
        {"x": "1e999"},
        {"text": 1.5},
        {"case": "Bb"},
        {"case": True},
        {"day": 86400},
        {"day": "86400"},
        {"day": "2027-02-30"},
        {"at": "2027-02-03"},
        {"pair": [1]},
        {"pet": {"kind": "dog", "pet": {"kind": "cat", "extra": 1}}},
    ],
)
def test_left_alone_and_refused(made, sent):
    assert dumps(normalize(made, sent)) == dumps(sent)
    for language in ("en", "zh"):
        assert refusal(made, sent, language).startswith(next(iter(sent)))


def test_real_values_and_nothing_shared():
    sent = {"day": "2027-01-04", "colour": "red", "pet": {"kind": "cat"}, "free": {"a": []}}
    values = bind(hinted, sent | {"either": "3"})
    assert (values["day"], values["colour"]) == (datetime.date(2027, 1, 4), Colour.RED)
    assert (values["pet"], values["either"]) == (Cat(kind="cat"), "3")
    for made in (hinted, written):
        values = bind(made, sent)
        values["ids"].append(1)
        values["free"]["a"].append(1)
        assert bind(made, sent)["ids"] == sent["free"]["a"] == []


@both
def test_every_fault_at_once(made):
    sent = {
        "color": "red",
        "day": "soon",
        "case": "c",
        "ids": [1, "x"],
        "pet": {"kind": "cat", "n": []},
        "n": -1,
    }
    assert refusal(made, sent).splitlines() == [
        "color: unknown name. Did you mean colour?",
        'day: got "soon", expected a valid date as YYYY-MM-DD or null.',
        'case: got "c", expected one of "a", "A", "bb", "BB", 1.',
        'ids[1]: got "x", expected an integer.',
        "pet.n: got [], expected an integer.",
        "n: got -1, expected at least 0.",
    ]
    assert refusal(made, {"n": "x"}, "zh") == 'n：收到 "x"，应为整数。'
    long = refusal(made, {"ids": ["x" * 9000] * 50})
    assert len(long) < 1000
    assert long.endswith("And 42 more.")


def test_a_crashing_validator_is_a_fault():
    lines = refusal(hinted, {"odd": 0, "n": -1}).splitlines()
    assert lines[0].startswith("odd: got 0, which is not accepted: ZeroDivisionError")
    assert lines[1].startswith("n: got -1")


def test_patterns():
    made = defined({"a": {"pattern": r"^\p{L}+$"}, "b": {"pattern": "^(?!x)"}})
    assert bind(made, {"a": "张é", "b": "y"}) == {"a": "张é", "b": "y"}
    assert refusal(made, {"a": "1", "b": "x"}).count("pattern") == 2


def test_composed_objects_are_closed_as_a_whole():
    halves = [{"properties": {"a": {"type": "integer"}}}, {"properties": {"b": {}}}]
    made = defined({"it": {"allOf": halves}})
    assert bind(made, {"it": {"a": 1, "b": 2}}) == {"it": {"a": 1, "b": 2}}
    assert "'c'" in refusal(made, {"it": {"a": 1, "c": 2}})


@both
def test_deep_nesting(made):
    pet = {"kind": "cat"}
    for depth in range(2000):
        pet = {"kind": "dog", "pet": pet}
        if depth == 30:
            assert bind(made, {"pet": pet})["pet"]
    assert "too deeply" in refusal(made, {"pet": pet})


names = st.sampled_from([*hinted.parameters["properties"], "kind", "arguments"]) | st.text(
    max_size=3
)
words = st.sampled_from(["cat", "DOG", "Red", "true", "3", "3.0", "2027-01-04", "null"])
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
values = st.recursive(
    st.none() | st.booleans() | numbers | words | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(names, inner, max_size=3)
        | st.fixed_dictionaries({"kind": words}, optional={"n": inner, "pet": inner})
        | inner.map(lambda value: dumps(value).decode())
    ),
    max_leaves=8,
)


@both
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(sent=st.dictionaries(names, values, max_size=3))
def test_any_json(made, sent):
    before = copy.deepcopy(sent)
    once = normalize(made, sent)
    assert dumps(normalize(made, once)) == dumps(once)
    with suppress(InvalidArguments):
        bind(made, sent)
    assert sent == before
