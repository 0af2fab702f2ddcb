import contextlib
import json
from dataclasses import dataclass
from typing import Literal, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, field_validator

from steadyhand import Agent, DefinitionError, tool
from steadyhand.core.output import InvalidOutput
from steadyhand.core.vault import Vault
from steadyhand.tools.output import output_of
from tests.scripted import call

PHONE = "13812345678"


@dataclass
class Point:
    x: int = 0


class Row(TypedDict):
    name: str


@pytest.mark.parametrize(
    ("kind", "answer", "output"),
    [
        (Point, 'Here it is:\n```json\n{"x": 1}\n```\nAnything else?', Point(1)),
        (Point, '结果[见下]是 {"x": "2"}，请查收 [1]。', Point(2)),
        (list[Row], 'The "rows": [{"name": "a]\\"}"}]', [{"name": 'a]"}'}]),
        (int, "```\n42\n```", 42),
        (Literal["yes", "no"], "yes", "yes"),
    ],
)
def test_the_json_is_found_in_the_answer(server, kind, answer, output):
    server.play(answer)
    assert Agent(server.model(), output=kind).run_sync("Go").output == output
    assert server.requests[0].keys() == {"model", "messages"} and "JSON Schema" in server.sent


@pytest.mark.parametrize("answer", ["No idea.", '{"x": "a"}', '{"y": {"x": 1}, "x": '])
def test_an_answer_that_never_fits_stops_the_run(server, answer):
    server.play(then=answer)
    run = Agent(server.model(), output=Point).run_sync("Go")
    assert (run.status, run.reason, run.output) == ("stopped", "output", None)
    assert "does not fit" in run.text and len(server.requests) == 4


async def test_it_is_corrected_and_restored_across_a_resume(server, agent, office):
    class Contact(BaseModel):
        phone: str
        kind: str

        @field_validator("kind")
        @classmethod
        def known(cls, kind):
            if kind != "mobile":
                raise ValueError(f"{kind} is no kind")
            return kind

    def answer(kind):
        def reply(_):
            label = json.loads(server.results[0])["phone"]
            return json.dumps({"phone": label, "kind": kind or label})

        return reply

    find = tool(lambda: {"phone": PHONE}, name="find", effect="read")
    server.play([call("find"), call("add_todo", title="a")], answer(None), answer("mobile"))
    typed = agent(find, office.add_todo, output=Contact)
    run = await typed.run("Go")
    assert run.output is None
    run = await typed.resume(run.id, approve=[run.pending[0].id])
    assert run.output == Contact(phone=PHONE, kind="mobile") == (await typed.get(run.id)).output
    assert "is no kind" in server.sent and PHONE not in json.dumps(server.requests)


def test_a_type_that_json_cannot_carry_is_refused(server):
    with pytest.raises(DefinitionError, match="cannot be read from JSON"):
        Agent(server.model(), output=type("Opaque", (), {}))


@given(st.lists(st.sampled_from([*'[]{}",:\\ 1', "```", '{"x": 1}', "\n"])).map("".join))
def test_any_answer_gives_an_output_or_a_fault(text):
    with contextlib.suppress(InvalidOutput):
        assert isinstance(json.loads(output_of(Point).find(text, Vault(), "en")), dict)
