"""What happened: the user's conversations, waiting writes, timelines and call log."""

import datetime as dt
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from steadyhand import Pending, UsageError, now_in
from steadyhand.journal.log import Conversation, Filters, LoggedCall, ToolStatistics
from steadyhand.web.accounts import Caller
from steadyhand.web.runs import OwnRun
from steadyhand.web.shapes import Run, Timeline

router = APIRouter(prefix="/api")

_MOST = 10_000
Last = Annotated[int, Query(ge=1, le=_MOST, description="Only this many of the newest.")]


def _filters(
    account: Caller,
    tool: str = "",
    outcome: str = "",
    run: str = "",
    since: Annotated[
        dt.datetime | None, Query(description="ISO 8601, or seconds since 1970.")
    ] = None,
) -> Filters:
    if since and since.tzinfo is None:
        since = since.replace(tzinfo=now_in(account.timezone).tzinfo)
    if since and not 1 < since.year < 9999:
        raise UsageError("web.bad_request", why=f"since: {since}")
    user = account.user or ""
    return Filters(
        user=user, tool=tool or None, outcome=outcome or None, run=run or None, since=since
    )


Chosen = Annotated[Filters, Depends(_filters)]


@router.get("/conversations")
def list_conversations(account: Caller, last: Last = 200) -> list[Conversation]:
    """Newest first."""
    return account.log.conversations(last, account.user)


@router.get("/runs")
def list_runs(account: Caller, session: str = "", last: Last | None = None) -> list[Run]:
    """Newest last. By default a whole conversation, or else the last 50 runs."""
    last = last or (_MOST if session else 50)
    return [Run.of(turn) for turn in account.log.turns(last, account.user, session or None)]


@router.get("/pending")
def list_pending(account: Caller) -> list[Pending]:
    turns = account.log.turns(_MOST, account.user, open=True)
    return [call for turn in turns for call in turn.run.pending]


@router.get("/runs/{id}/timeline")
def get_timeline(run_id: OwnRun, account: Caller) -> Timeline:
    log = account.log
    return Timeline.model_validate({"entries": log.timeline(run_id), "shown": log.shown(run_id)})


@router.get("/calls")
def list_calls(account: Caller, filters: Chosen, last: Last = 200) -> list[LoggedCall]:
    """Newest last."""
    return list(account.log.calls(last=last, **filters))


@router.get("/statistics")
def get_statistics(account: Caller, filters: Chosen) -> list[ToolStatistics]:
    return account.log.statistics(**filters)
