"""Crossing between blocking code and asyncio, in both directions."""

import asyncio
import atexit
import contextlib
import contextvars
import inspect
import os
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 30
_Job = tuple[Callable[[], Any], "asyncio.Future[Any]"]

_idle_workers: list[SimpleQueue[_Job]] = []
_background_loop: asyncio.AbstractEventLoop | None = None
_background_lock = threading.Lock()


def in_thread(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> "asyncio.Future[T]":
    """Start a blocking function at once, on a thread of its own.

    Not asyncio.to_thread: its pool is small, so slow tools would queue, and it is joined at
    exit, so one tool that never returns would keep the process alive.
    """
    future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    try:
        inbox = _idle_workers.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_work, args=(inbox,), name="steadyhand", daemon=True).start()
    inbox.put((partial(contextvars.copy_context().run, function, *args, **kwargs), future))
    return future


async def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a user's function, sync or async, without blocking the event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    value = await in_thread(function, *args, **kwargs)
    return await value if inspect.isawaitable(value) else value


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from blocking code, even where a loop is running, as in Jupyter.

    All such calls share one background loop, so connections stay open between them.
    """
    loop = _shared_loop()
    if asyncio._get_running_loop() is loop:  # an async tool calls run_sync: waiting would deadlock
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as helper:
            return helper.submit(asyncio.run, coroutine).result()
    future = asyncio.run_coroutine_threadsafe(_sparing_the_loop(coroutine), loop)
    try:
        outcome = future.result()
    finally:
        future.cancel()  # on Ctrl-C
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


async def _sparing_the_loop(coroutine: Coroutine[Any, Any, T]) -> T | BaseException:
    """A sys.exit() in a callback is meant for the caller; in a task it would stop the loop."""
    try:
        return await coroutine
    except (SystemExit, KeyboardInterrupt) as leaving:
        return leaving


def _work(inbox: SimpleQueue[_Job]) -> None:
    while True:
        try:
            _perform(inbox, *inbox.get(timeout=_IDLE_SECONDS))
        except Empty:
            with contextlib.suppress(ValueError):  # just taken: a job is on its way
                _idle_workers.remove(inbox)
                return


def _perform(inbox: SimpleQueue[_Job], job: Callable[[], Any], future: asyncio.Future[Any]) -> None:
    value = None
    error: BaseException | None = None
    try:
        value = job()
    except StopIteration as stop:  # a future cannot hold this one
        error = RuntimeError(repr(stop))
    except BaseException as raised:
        error = raised
    _idle_workers.append(inbox)
    with contextlib.suppress(RuntimeError):  # the loop closed while we worked
        future.get_loop().call_soon_threadsafe(_settle, future, value, error)


def _settle(future: asyncio.Future[Any], value: Any, error: BaseException | None) -> None:
    if future.cancelled():
        return
    if error is None:
        future.set_result(value)
    else:
        future.set_exception(error)


def _shared_loop() -> asyncio.AbstractEventLoop:
    global _background_loop
    with _background_lock:
        if _background_loop is None:
            _background_loop = asyncio.new_event_loop()
            threading.Thread(
                target=_background_loop.run_forever, name="steadyhand-loop", daemon=True
            ).start()
        return _background_loop


@atexit.register
def _shut_down() -> None:
    """Let what lives as long as the loop, such as open connections, close."""
    if loop := _background_loop:
        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(timeout=2)


def _forget_threads() -> None:
    global _background_loop, _background_lock
    _idle_workers.clear()
    _background_loop, _background_lock = None, threading.Lock()


if hasattr(os, "register_at_fork"):  # threads do not survive a fork
    os.register_at_fork(after_in_child=_forget_threads)
