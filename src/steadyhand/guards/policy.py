"""Refusing calls outright."""

import asyncio
from collections.abc import Awaitable, Callable
from copy import deepcopy
from dataclasses import replace

from steadyhand import threads
from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Guard, Refusal
from steadyhand.core.screening import logger
from steadyhand.core.state import Call
from steadyhand.core.tool import Context


class Policy(Guard):
    """`allow(call, context)` sees real values and defaults, and returns True to let a call go on.

    Anything else refuses it, an exception too; a string is given to the model as the reason.
    """

    def __init__(
        self, allow: Callable[[Call, Context], bool | str | Awaitable[bool | str]]
    ) -> None:
        self._allow = allow

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        arguments = tool.with_defaults(call.arguments) if tool else call.arguments
        revealed = replace(call, arguments=run.vault.reveal(deepcopy(arguments)))
        try:
            async with asyncio.timeout(run.setup.limits.call_seconds):
                verdict = await threads.call(self._allow, revealed, run.context(call))
        except Exception:
            logger.exception("The policy raised, so %s is refused", call.name)
            verdict = False
        if verdict is True:
            return None
        reason = verdict if isinstance(verdict, str) else ""
        return Refusal(run.say("guards.no_permission", name=call.name, reason=reason).rstrip())
