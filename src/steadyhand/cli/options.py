"""Options that several commands share."""

import logging
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say

Command = Callable[..., None]

home_option = click.option(
    "--demo",
    "home",
    is_flag=True,
    callback=lambda _, __, demo: Home(demo),
    help=say("options.demo"),
)
json_option = click.option("--json", "as_json", is_flag=True, help=say("options.json"))
store_option = click.option(
    "--store",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=say("options.store"),
)


def agent_options(command: Command) -> Command:
    """Hands the command `choices` and `home`."""

    @click.option("--model", metavar="NAME", help=say("options.model"))
    @click.option("--base-url", metavar="URL", help=say("options.base_url"))
    @click.option("--guided/--native", default=None, help=say("options.guided"))
    @click.option("--tools", metavar="FILE.py", multiple=True, help=say("options.tools"))
    @click.option("--mcp", metavar='"COMMAND"', multiple=True, help=say("options.mcp"))
    @home_option
    @wraps(command)
    def with_choices(
        model: str | None,
        base_url: str | None,
        guided: bool | None,
        tools: list[str],
        mcp: list[str],
        **rest: Any,
    ) -> None:
        if not tools:  # a tool's traceback is for the person who is writing that tool
            logging.getLogger("steadyhand").addHandler(logging.NullHandler())
        paths = [str(Path(path).expanduser().resolve()) for path in tools]
        folder = str(Path.cwd()) if mcp else None
        command(choices=Choices(model, base_url, guided, paths, list(mcp), folder), **rest)

    return with_choices
