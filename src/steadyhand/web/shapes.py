"""The JSON that the API takes and gives."""

import datetime as dt
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from steadyhand import Outcome, Pending

if TYPE_CHECKING:
    from steadyhand.journal.log import Turn

View = Literal["todos", "calendar", "rooms", "mail", "trash"]


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt "deny" must not be ignored


class Shown(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class NewRun(Given):
    text: str
    session: str | None = Field(None, min_length=1, max_length=200)
    wait: StrictBool = True


class Resumption(Given):
    approve: list[str] = []
    deny: dict[str, str | None] | list[str] = {}
    edit: dict[str, dict[str, Any]] = {}
    happened: list[str] = []
    always: StrictBool = False
    wait: StrictBool = True


class Fault(Shown):
    code: str
    message: str
    run_id: str | None = Field(None, description="The run that can be resumed, if there is one.")


class Failure(Shown):
    error: Fault


class Health(Shown):
    status: Literal["ok"] = "ok"


class Me(Shown):
    user: str | None
    language: Literal["en", "zh"]
    model: str
    today: dt.date
    views: list[View]


class Accepted(Shown):
    id: str
    session: str | None


class Usage(Shown):
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    total_tokens: int
    requests: int


class Call(Shown):
    id: str
    name: str
    arguments: dict[str, Any]
    result: Any
    outcome: Outcome
    seconds: float
    cached: bool


class Run(Accepted):
    prompt: str
    status: Literal["running", "waiting", "done", "stopped"]
    text: str
    reason: str | None
    usage: Usage
    calls: list[Call]
    pending: list[Pending]
    plan: list[dict[str, str]]

    @classmethod
    def of(cls, turn: "Turn") -> Self:
        own = {"prompt": turn.prompt, "calls": turn.calls}
        rest = {name: getattr(turn.run, name) for name in cls.model_fields.keys() - own.keys()}
        return cls.model_validate(own | rest)


class Entry(Shown):
    at: float
    stage: str
    text: str
    seconds: float | None
    tokens: int | None
    guards: list[str]


class Timeline(Shown):
    entries: list[Entry]
    shown: list[dict[str, Any]]
