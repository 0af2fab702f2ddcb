"""`steadyhand mcp`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import get_args

import click

from steadyhand import Tool, UsageError
from steadyhand.assistant.build import drop_keys, own_tools, with_built_in
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings import ToolkitName
from steadyhand.assistant.toolkits import built_in_tools
from steadyhand.catalogue import say
from steadyhand.cli.options import home_option
from steadyhand.mcp import serve


@click.command()
@click.option(
    "--toolkit",
    "toolkits",
    type=click.Choice(get_args(ToolkitName), case_sensitive=False),
    multiple=True,
    help=say("options.toolkit"),
)
@click.option("--tools", metavar="FILE.py", multiple=True, help=say("options.tools"))
@home_option
def mcp(toolkits: list[str], tools: list[str], home: Home) -> None:
    drop_keys()
    choices = Choices(tools=[str(Path(path).expanduser().resolve()) for path in tools])
    with _quiet_stdout():
        served = with_built_in(own_tools(choices), _chosen(home, toolkits, everything=not tools))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a read of standard input cannot be cancelled
    serve(served, store=home.runs, timezone=home.settings.timezone, metadata=choices.metadata())


def _chosen(home: Home, names: list[str], everything: bool) -> list[Tool]:
    if not names:
        return built_in_tools(home) if everything else []
    by_toolkit: dict[str, list[Tool]] = {}
    for each in (tools := built_in_tools(home)):
        by_toolkit.setdefault((each.toolkit or "knowledge").lower(), []).append(each)
    if missing := set(names) - by_toolkit.keys():
        raise UsageError("mcp.toolkit_off", toolkit=min(missing), path=home.settings_file)
    wanted = {n for name in names for each in by_toolkit[name] for n in (each.name, *each.requires)}
    return [each for each in tools if each.name in wanted]


@contextmanager
def _quiet_stdout() -> Iterator[None]:
    """What a file of tools prints as it loads must not reach the client."""
    protocol = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(protocol, 1)
        os.close(protocol)
