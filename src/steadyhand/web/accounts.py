"""Who is asking, and what is theirs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from steadyhand import Agent, Log, UsageError
from steadyhand.jsondata import JsonObject

if TYPE_CHECKING:
    from steadyhand.web.data import Data

_LONGEST_NAME = 64


@dataclass(frozen=True)
class Account:
    user: str | None  # None is the default user, as in the library
    agent: Agent
    log: Log
    model: str
    timezone: str | None = None
    metadata: JsonObject = field(default_factory=dict)  # stored with each run
    data: "Data | None" = None  # only the assistant has it
    resumer: Callable[[JsonObject], Agent] | None = None  # for a stored run, by its metadata

    def __post_init__(self) -> None:
        if self.user is not None:
            check_name(self.user)


def check_name(name: object) -> None:
    """The toolkits keep the default user's data under the empty name."""
    printable = isinstance(name, str) and name.isprintable() and name == name.strip()
    if not (printable and 0 < len(str(name)) <= _LONGEST_NAME):
        raise UsageError("web.bad_user", user=f"{name!r:.80}")


async def _caller(
    request: Request, _documented: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> Account:
    account: Account | None = request.scope["steadyhand.account"]  # the gate has read the token
    if account is None:
        raise UsageError("web.no_token")
    return account


Caller = Annotated[Account, Depends(_caller)]
