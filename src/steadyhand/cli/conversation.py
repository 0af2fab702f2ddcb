"""`steadyhand ask` and `steadyhand chat`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from steadyhand import SteadyhandError
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.options import agent_options, json_option
from steadyhand.cli.output import complain, remark
from steadyhand.cli.report import report
from steadyhand.errors import missing_extra

if TYPE_CHECKING:
    from steadyhand import Agent
    from steadyhand.cli.terminal import Terminal

_session_option = click.option("--session", metavar="NAME", help=say("options.session"))


@click.command()
@click.argument("text", nargs=-1, required=True)
@agent_options
@_session_option
@json_option
def ask(text: list[str], choices: Choices, home: Home, session: str | None, as_json: bool) -> None:
    from importlib.util import find_spec

    from steadyhand.assistant.build import build_agent

    session = session or _new_session()
    request = sys.stdin.read() if list(text) == ["-"] else " ".join(text)
    agent, metadata = build_agent(home, choices), choices.under(home.settings).metadata()
    if as_json or not _at_terminal() or not all(map(find_spec, ("rich", "prompt_toolkit"))):
        report(agent.run_sync(request, session=session, metadata=metadata), as_json)
        return
    with _terminal(agent) as terminal:
        terminal.turn(agent.stream(request, session=session, metadata=metadata))


@click.command()
@agent_options
@_session_option
def chat(choices: Choices, home: Home, session: str | None) -> None:
    from steadyhand.assistant.build import build_agent

    agent, metadata = build_agent(home, choices), choices.under(home.settings).metadata()
    session = session or _new_session()
    if not _at_terminal():
        for line in filter(str.strip, sys.stdin):
            report(agent.run_sync(line.strip(), session=session, metadata=metadata), as_json=False)
        return
    with _terminal(agent) as terminal:
        remark(say("cli.welcome", model=choices.under(home.settings).model, session=session))
        for line in _typed_lines(home):
            try:
                terminal.turn(agent.stream(line, session=session, metadata=metadata))
            except SteadyhandError as error:
                complain(error)


def _new_session() -> str:
    return os.urandom(4).hex()


def _at_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


@contextmanager
def _terminal(agent: "Agent") -> Iterator["Terminal"]:
    import asyncio

    try:
        from steadyhand.cli.terminal import Terminal
    except ImportError as error:
        raise missing_extra("app", error) from error
    with asyncio.Runner() as runner:
        yield Terminal(agent, runner)


def _typed_lines(home: Home) -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.history import FileHistory

    history = home.file("history")
    history.touch(mode=0o600)
    editor: PromptSession[str] = PromptSession("> ", history=FileHistory(history))
    while True:
        try:
            line = editor.prompt().strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if line.lower() in ("exit", "quit", "/exit", "/quit", "退出"):
            return
        if line:
            yield line
