"""Reusing the results of reads that declare a lifetime."""

import asyncio
import os
import time
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from uuid import UUID

from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Guard, Proceed, Result
from steadyhand.core.state import Call
from steadyhand.guards.privacy import redact_credentials
from steadyhand.jsondata import Json, digest

# Part of every key, and changed by every write: a read that was under way meanwhile files its
# result under a key that nobody will ask for again.
_GENERATION = "generation"
_SECONDS_IN_DOUBT = 3600  # a write that was abandoned may still land, so nothing is kept meanwhile
_FOR_EVER = 100 * 365 * 86400.0


class Cache(Guard):
    def __init__(self) -> None:
        self._under_way: dict[tuple[object, str], asyncio.Future[Result | None]] = {}

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        journal = run.setup.journal
        if call.effect == "write":
            await journal.remember(_GENERATION, [time.time(), "writing"], _FOR_EVER)
            result = await proceed(call)
            if result.outcome != "timeout":
                await journal.remember(_GENERATION, [time.time(), os.urandom(8).hex()], _FOR_EVER)
            return result
        tool = run.find_tool(call.name)
        if tool is None or not tool.cache or (owner := owner_of(run)) is None:
            return await proceed(call)
        since, generation = await journal.recall(_GENERATION) or (0, "")
        if generation == "writing" and time.time() < since + _SECONDS_IN_DOUBT:
            return await proceed(call)
        arguments = tool.with_defaults(call.arguments)
        key = digest(
            [
                [since, generation, owner, run.state.language],
                [tool.name, tool.description, getattr(tool.function, "__qualname__", "")],
                run.vault.reveal(arguments) if tool.local else arguments,
            ]
        )

        loop = asyncio.get_running_loop()
        while leader := self._under_way.get((loop, key)):
            if shared := await asyncio.shield(leader):  # None: the leader was cancelled
                return Result(shared.value, shared.outcome, cached=True)
        ours = self._under_way[loop, key] = loop.create_future()
        shared = None
        try:
            if entry := await journal.recall(key):
                shared = Result(entry["value"], cached=True)
            else:
                shared = await proceed(call)
                if shared.outcome == "ok":
                    value = redact_credentials(shared.value)
                    await journal.remember(key, {"value": value}, tool.cache)
            # A copy, since the guards further out change it for this conversation.
            return Result(shared.value, shared.outcome, cached=shared.cached)
        finally:
            del self._under_way[loop, key]
            ours.set_result(shared)


def owner_of(run: ActiveRun) -> Json:
    """Whose entries a run may use; None if its `deps` cannot be told from another tenant's."""
    try:
        return [run.state.start.user, run.setup.instructions, _by_value(run.setup.deps)]
    except (TypeError, AttributeError, RecursionError):
        return None


def _by_value(value: object) -> Json:
    """Neither identity nor `repr` would do: an object may change, and may hide its fields."""
    kind = type(value)
    content: Json
    if value is None or kind in (str, int, float, bool, bytes):
        return repr(value)
    if isinstance(value, UUID | PurePath | Decimal | date | Enum):
        content = repr(value)
    elif isinstance(value, dict) and kind is dict:
        content = [_by_value(item) for item in value.items()]
    elif isinstance(value, list | tuple | set | frozenset):
        content = [_by_value(item) for item in (*value, *getattr(value, "__dict__", {}).items())]
    elif is_dataclass(value):
        declared = {each.name: getattr(value, each.name) for each in fields(value)}
        content = _by_value(declared | getattr(value, "__dict__", {}))
    else:
        raise TypeError(kind)
    return [kind.__module__, kind.__qualname__, content]
