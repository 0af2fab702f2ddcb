"""Playing a stored run again, against today's tools and guards."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from steadyhand.agent import Agent
from steadyhand.catalogue import say
from steadyhand.core.active import ActiveRun, Setup
from steadyhand.core.driver import drive
from steadyhand.core.folding import apply, begin
from steadyhand.core.journal import Journal, conversation_of, load
from steadyhand.core.views import Run, view
from steadyhand.errors import ModelError, UsageError
from steadyhand.journal import open_journal
from steadyhand.testing.differences import differences
from steadyhand.testing.playback import Playback, Recording
from steadyhand.testing.scripts import ScriptedModel
from steadyhand.threads import run_blocking
from steadyhand.tools.toolkit import Toolkit


def replay(
    store: str | os.PathLike[str],
    run_id: str,
    agent: Agent | Iterable[Callable[..., Any] | Toolkit],
    *,
    run_reads: bool = False,
) -> Run:
    """Play a run's recorded replies and decisions again. No write runs, and no model is asked.

    Args:
        store: The SQLite file that holds the run.
        agent: Whose tools, guards and limits to test; or only the tools.
        run_reads: Run the reads and compare their results, in place of using the recorded ones.

    Raises:
        AssertionError: A call, an outcome or the answer differs. The message shows how.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not Path(store).is_file():
        raise UsageError("testing.no_store", path=store)
    if not isinstance(agent, Agent):
        agent = Agent(ScriptedModel(), agent)
    run, found = run_blocking(_replay(open_journal(store), run_id, agent._setup, run_reads))
    if found:
        raise AssertionError("\n".join([say("testing.differs", id=run_id), *found]))
    return run


async def _replay(
    journal: Journal, run_id: str, setup: Setup, run_reads: bool
) -> tuple[Run, list[str]]:
    recordings = await _recordings(journal, run_id)
    then = recordings[run_id].then
    if then.start.parent:
        raise UsageError("testing.sub_agent", id=run_id, parent=then.root)
    if then.status == "running":
        raise UsageError("testing.unfinished", id=run_id)
    # The recorded start brings its date, and the salt that makes the same placeholders.
    conversation = await conversation_of(journal, then.start.session, then.start.user, run_id)
    conversation.vault.values.update(then.conversation.vault.values)
    now = recordings[run_id].now = begin(run_id, then.start, conversation)
    setup = replace(Playback(recordings, run_reads).harmless(setup), journal=open_journal(None))
    run = ActiveRun(setup, now, None, new=True)
    if history := recordings[run_id].history:
        run.record(history)
    cancelled = then.end is not None and then.end.reason == "cancelled"
    asked_again = []
    try:
        await drive(run)
        while await _decide(recordings.values(), setup.journal):
            await drive(run)
    except ModelError as error:
        error.run_id = None  # there is nothing to resume
        asked_again = [] if cancelled else [str(error)]
    if cancelled:
        await drive(run, cancel=True)
    found = [
        difference
        for each in recordings.values()
        if each.now  # a sub-agent that never began shows as a difference in its call
        for difference in differences(each.then, each.now, each.really_read)
    ]
    return view(now, setup.output), [*found, *asked_again]


async def _recordings(journal: Journal, run_id: str) -> dict[str, Recording]:
    """The run and its sub-agents' runs, whose ids follow from its own."""
    state = await load(journal, run_id)
    found = {run_id: Recording(state, await journal.read(run_id))}
    for call in state.calls:
        if call.run_id and await journal.read(call.run_id):
            found |= await _recordings(journal, call.run_id)
    return found


async def _decide(recordings: Iterable[Recording], journal: Journal) -> bool:
    """Answer the open questions as they were answered then. False if none was."""
    decided = False
    for recording in recordings:
        if (state := recording.now) and (decisions := recording.take_decisions()):
            for decision in decisions:
                apply(state, decision)
            await journal.append(state, decisions)
            decided = True
    return decided
