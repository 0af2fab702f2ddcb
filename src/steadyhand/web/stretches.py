"""Runs under way. A stretch takes one to its next pause, whether or not anyone listens."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from steadyhand import SteadyhandError, StreamEvent, UsageError
from steadyhand.jsondata import JsonObject, dumps
from steadyhand.web.accounts import Account
from steadyhand.web.agui import Translator
from steadyhand.web.shapes import Run

KEEP_ALIVE = b": waiting\n\n"
QUIET_SECONDS = 15  # proxies drop a connection that says nothing for long
_KEPT_STRETCHES, _KEPT_BYTES = 1000, 32 * 2**20  # of those that have ended


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, content: AsyncIterator[bytes], status_code: int = 200) -> None:
        super().__init__(content, status_code, {"X-Accel-Buffering": "no"})


class Stretch:
    def __init__(self, run_id: str, session: str | None, cause: object = None) -> None:
        self.run_id, self.session = run_id, session
        self.cause = cause  # the decisions that began it
        self.end: Run | Exception | None = None
        self.size = 0
        self._key = os.urandom(4).hex()
        self._frames: list[bytes] = []
        self._news, self._over = asyncio.Event(), asyncio.Event()
        self._translator = Translator(run_id, session)
        self._reading: asyncio.Task[None] | None = None
        self._cancelled = False
        self._add(self._translator.started())

    async def perform(self, account: Account, events: AsyncIterator[StreamEvent]) -> None:
        try:
            if not self._cancelled:
                self._reading = asyncio.create_task(self._read(events))
                await asyncio.wait([self._reading])
                if not self._reading.cancelled():
                    self._reading.result()
            if self._cancelled:
                if isinstance(events, AsyncGenerator):  # it may not have been read at all
                    await events.aclose()
                await account.agent.cancel(self.run_id)
            self.finish(await look_up(account, self.run_id))
        except SteadyhandError as error:
            self.finish(UsageError("web.other_store") if error.code == "run.unknown_run" else error)
        except Exception as error:
            logging.getLogger("uvicorn.error").exception("run %s", self.run_id)
            self.finish(error)

    def cancel(self) -> None:
        if self._reading and not self._cancelled:
            self._reading.cancel()
        self._cancelled = True

    def finish(self, end: Run | Exception) -> None:
        # Without its traceback, which would keep the whole conversation in memory.
        self.end = end.with_traceback(None) if isinstance(end, Exception) else end
        self._reading = self.cause = None
        self._add(self._translator.finished(end))
        self._over.set()

    async def over(self, seconds: float | None = None) -> bool:
        return await _within(seconds, self._over)

    async def under_way(self, seconds: float) -> None:
        """Wait for the first sign of work, and raise if it failed instead."""
        if len(self._frames) == 1:
            await _within(seconds, self._news)
        if isinstance(self.end, Exception):
            raise self.end

    async def result(self) -> Run:
        await self.over()
        if isinstance(self.end, Exception):
            raise self.end
        assert self.end
        return self.end

    async def follow(self, last_id: str = "") -> AsyncIterator[bytes]:
        """What came after that event; all, if it belongs to another stretch."""
        key, _, number = last_id.partition("-")
        known = key == self._key and number.isdecimal() and len(number) < 10
        sent = min(int(number), len(self._frames)) if known else 0
        while True:
            if fresh := self._frames[sent:]:
                sent += len(fresh)
                yield b"".join(fresh)
            elif self.end is not None:
                return
            elif not await _within(QUIET_SECONDS, self._news):
                yield KEEP_ALIVE

    async def _read(self, events: AsyncIterator[StreamEvent]) -> None:
        async for event in events:
            self._add(self._translator.translate(event))

    def _add(self, events: Iterable[JsonObject]) -> None:
        before = len(self._frames)
        for number, event in enumerate(events, before + 1):
            frame = b"id: %s-%d\ndata: %s\n\n" % (self._key.encode(), number, dumps(event))
            self._frames.append(frame)
            self.size += len(frame)
        if len(self._frames) > before:
            self._news.set()
            self._news = asyncio.Event()


class Stretches:
    """The latest stretch of each run. Whoever asks for one has checked whose run it is."""

    def __init__(self) -> None:
        self._live: dict[str, Stretch] = {}
        self._ended: dict[str, Stretch] = {}  # oldest first
        self._ended_bytes = 0
        self._tasks: set[asyncio.Task[None]] = set()

    def live(self, run_id: str) -> Stretch | None:
        return self._live.get(run_id)

    def latest(self, run_id: str) -> Stretch | None:
        return self._live.get(run_id) or self._ended.get(run_id)

    async def start(
        self, account: Account, events: AsyncIterator[StreamEvent], session: str | None
    ) -> Stretch:
        """A request that the agent refuses raises here."""
        first = await anext(events)
        assert first.type == "start"
        return self.launch(Stretch(first.run_id, session), account, events)

    def launch(
        self, stretch: Stretch, account: Account, events: AsyncIterator[StreamEvent]
    ) -> Stretch:
        self._forget(stretch.run_id)
        self._live[stretch.run_id] = stretch
        task = asyncio.create_task(self._perform(stretch, account, events))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return stretch

    async def _perform(
        self, stretch: Stretch, account: Account, events: AsyncIterator[StreamEvent]
    ) -> None:
        await stretch.perform(account, events)
        self._ended[stretch.run_id] = self._live.pop(stretch.run_id)
        self._ended_bytes += stretch.size
        while len(self._ended) > _KEPT_STRETCHES or self._ended_bytes > _KEPT_BYTES:
            self._forget(next(iter(self._ended)))

    def _forget(self, run_id: str) -> None:
        if ended := self._ended.pop(run_id, None):
            self._ended_bytes -= ended.size


async def look_up(account: Account, run_id: str) -> Run:
    return Run.of(await run_in_threadpool(account.log.turn, run_id))


async def _within(seconds: float | None, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _of_the_app(request: Request) -> Stretches:
    stretches: Stretches = request.app.state.stretches
    return stretches


Running = Annotated[Stretches, Depends(_of_the_app)]
