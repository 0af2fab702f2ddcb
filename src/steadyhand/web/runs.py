"""Starting, deciding, stopping and following runs."""

import os
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Response
from fastapi.concurrency import run_in_threadpool

from steadyhand import UsageError
from steadyhand.web.accounts import Caller
from steadyhand.web.shapes import Accepted, NewRun, Resumption, Run
from steadyhand.web.stretches import EventStream, Running, Stretch, look_up

router = APIRouter(prefix="/api/runs")

_ENDED = ("done", "stopped")
_ANSWERS: dict[int | str, dict[str, Any]] = {200: {"model": Run}, 202: {"model": Accepted}}


def _own_run(id: str, account: Caller) -> str:
    """Another user's run is answered exactly as one that does not exist."""
    if root := account.log.root_of(id, account.user):
        return root
    raise UsageError("web.no_such_run")


OwnRun = Annotated[str, Depends(_own_run)]


@router.post("", response_model=None, responses=_ANSWERS)
async def start_run(new: NewRun, account: Caller, running: Running, response: Response) -> Accepted:
    """Answers at the run's next pause; with `wait: false`, as soon as the request is stored."""
    session = new.session or os.urandom(6).hex()
    events = account.agent.stream(
        new.text, session=session, user=account.user, metadata=account.metadata
    )
    stretch = await running.start(account, events, session)
    pause = 0.01
    while not (new.wait or await stretch.over(pause)):
        if await run_in_threadpool(account.log.root_of, stretch.run_id, account.user):
            break
        pause = min(pause * 2, 1)
    if isinstance(stretch.end, Exception) and not getattr(stretch.end, "run_id", None):
        raise stretch.end
    return await _answer(stretch, new.wait, response)


@router.get("/{id}")
async def get_run(run_id: OwnRun, account: Caller) -> Run:
    return await look_up(account, run_id)


@router.post("/{id}/resume", response_model=None, responses=_ANSWERS)
async def resume_run(
    run_id: OwnRun, given: Resumption, account: Caller, running: Running, response: Response
) -> Accepted:
    """Decide waiting writes, or go on after a failure. Safe to repeat."""
    decisions: Any = given.model_dump(exclude={"wait"}, exclude_defaults=True)
    turn = await run_in_threadpool(account.log.turn, run_id)
    run = Run.of(turn)
    while (stretch := running.live(run_id)) and decisions and stretch.cause != decisions:
        await stretch.over()
        run = await look_up(account, run_id)
    if stretch is None and run.status in _ENDED:
        stretch = _from_store(run)
    elif stretch is None:
        agent = account.resumer(turn.run.metadata) if account.resumer else account.agent
        events = agent.resume_stream(run_id, **decisions)
        stretch = running.launch(Stretch(run_id, run.session, decisions), account, events)
    if decisions:  # so that a faulty edit is refused here, not only in the stream
        await stretch.under_way(2)
    return await _answer(stretch, given.wait, response)


@router.post("/{id}/cancel")
async def cancel_run(run_id: OwnRun, account: Caller, running: Running) -> Run:
    """Nothing more runs. A write that may have happened still waits for a person."""
    run = await look_up(account, run_id)
    if stretch := running.live(run_id):
        stretch.cancel()
        await stretch.over()
    elif run.status in _ENDED:
        return run
    await account.agent.cancel(run_id)  # the stretch may have paused by itself meanwhile
    return await look_up(account, run_id)


@router.get("/{id}/events", response_class=EventStream)
async def follow_run(
    run_id: OwnRun, account: Caller, running: Running, last_event_id: Annotated[str, Header()] = ""
) -> EventStream:
    """The AG-UI events of the stretch that is running or ran last."""
    stretch = running.latest(run_id)
    if stretch is None or (isinstance(stretch.end, Run) and stretch.end.status not in _ENDED):
        run = await look_up(account, run_id)  # it may have been decided elsewhere since
        stretch = running.latest(run_id)
        if stretch is None or (isinstance(stretch.end, Run) and stretch.end != run):
            stretch = _from_store(run)
    return EventStream(stretch.follow(last_event_id))


def _from_store(run: Run) -> Stretch:
    stretch = Stretch(run.id, run.session)
    stretch.finish(run)
    return stretch


async def _answer(stretch: Stretch, wait: bool, response: Response) -> Accepted:
    if wait:
        return await stretch.result()
    response.status_code = 202
    return Accepted(id=stretch.run_id, session=stretch.session)
