"""Notes of the writes that a conversation has made, kept beside its runs.

A checkpoint cannot hold what an older turn does afterwards, when its approval finally comes.
"""

from steadyhand.core.active import ActiveRun
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool
from steadyhand.jsondata import digest

_A_YEAR = 365 * 86400.0


async def note_made(run: ActiveRun, tool: Tool, call: Call) -> None:
    if key := _key(run, tool, call):
        await run.setup.journal.remember(key, True, _A_YEAR)


async def was_made(run: ActiveRun, tool: Tool, call: Call) -> bool:
    key = _key(run, tool, call)
    return bool(key and await run.setup.journal.recall(key))


def _key(run: ActiveRun, tool: Tool, call: Call) -> str | None:
    start = run.state.start
    if start.session is None or tool.repeatable:
        return None
    arguments = tool.with_defaults(run.vault.reveal(call.arguments))
    return digest([start.session, start.user, start.salt, tool.name, arguments])
