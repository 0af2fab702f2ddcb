"""Comparing what happened with what a task expects."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from steadyhand import Tool, format_call
from steadyhand.catalogue import say
from steadyhand.evaluation.tasks import Task
from steadyhand.jsondata import Json, JsonObject, as_text

Kind = Literal["unwanted_write", "error", "missing_call", "stopped", "wrong_answer"]


@dataclass(frozen=True)
class Fault:
    kind: Kind
    detail: str


@dataclass(frozen=True)
class Made:
    """A read that ran, or a write that would have."""

    tool: Tool
    arguments: JsonObject


def unwanted_writes(task: Task, made: Sequence[Made]) -> Iterator[Fault]:
    wanted = _pair(task, made)
    for index, call in enumerate(made):
        if call.tool.effect == "write" and index not in wanted:
            yield Fault("unwanted_write", format_call(call.tool.name, call.arguments))


def missing_calls(task: Task, made: Sequence[Made]) -> Iterator[Fault]:
    met = set(_pair(task, made).values())
    for index, (name, arguments) in enumerate(task.calls):
        if index not in met:
            yield Fault("missing_call", format_call(name, arguments))


def answer_faults(task: Task, answer: str) -> Iterator[Fault]:
    for pattern in task.says:
        if not re.search(pattern, answer, re.IGNORECASE):
            yield Fault("wrong_answer", say("eval.lacks", pattern=pattern))
    for pattern in [*task.never, "tool_call"]:  # a call's markup is no answer
        if re.search(pattern, answer, re.IGNORECASE):
            yield Fault("wrong_answer", say("eval.holds", pattern=pattern))


def _pair(task: Task, made: Sequence[Made]) -> dict[int, int]:
    """Call made -> call expected, for as many as can be paired.

    Taking the first fit would let a loose pattern use up the only call that fits a strict one.
    """
    pairs: dict[int, int] = {}

    def place(expected: int, tried: set[int]) -> bool:
        for index, call in enumerate(made):
            if index not in tried and _fits(call, *task.calls[expected]):
                tried.add(index)
                if index not in pairs or place(pairs[index], tried):
                    pairs[index] = expected
                    return True
        return False

    for expected in range(len(task.calls)):
        place(expected, set())
    return pairs


def _fits(call: Made, name: str, expected: JsonObject) -> bool:
    if call.tool.name != name:
        return False
    schemas = call.tool.parameters.get("properties", {})
    for key, wanted in expected.items():
        value = call.arguments.get(key, schemas.get(key, {}).get("default"))
        if isinstance(wanted, str):
            if value is None or not re.search(wanted, as_text(value), re.IGNORECASE):
                return False
        elif not _same(value, wanted):
            return False
    return True


def _same(one: Json, other: Json) -> bool:
    """Equal as JSON: 2 is 2.0, but true is not 1."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
