"""The `steadyhand` command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from steadyhand import SteadyhandError, ToolError
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings_file import language_setting
from steadyhand.catalogue import say
from steadyhand.cli.output import complain
from steadyhand.cli.translation import translate_click

# Command -> its module, imported only when it runs, so that each command starts quickly.
_COMMANDS = {
    "chat": "conversation",
    "ask": "conversation",
    "serve": "serve",
    "pending": "approvals",
    "approve": "approvals",
    "deny": "approvals",
    "resume": "approvals",
    "log": "log",
    "todos": "todos",
    "calendar": "calendar",
    "rooms": "rooms",
    "mail": "mail",
    "knowledge": "knowledge",
    "memory": "memory",
    "trash": "trash",
    "conversations": "conversations",
    "lint": "lint",
    "eval": "eval",
    "doctor": "doctor",
    "mcp": "mcp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"steadyhand.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        command.help = say(f"commands.{cmd_name}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(say("commands.heading")):
            summaries = [(name, say(f"commands.{name}").split("\n")[0]) for name in _COMMANDS]
            formatter.write_dl(summaries)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No command means `chat`, and options may stand before the command."""
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            at = next((n for n, word in enumerate(args) if word in _COMMANDS), None)
            args = ["chat", *args] if at is None else [*args[at:], *args[:at]]
        return super().parse_args(ctx, args)


def main() -> None:
    # Starting is mostly importing, which makes many objects and no garbage: a third of its time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console that cannot show Chinese
    if "STEADYHAND_LANG" not in os.environ and (chosen := language_setting(Home().settings_file)):
        os.environ["STEADYHAND_LANG"] = chosen
    translate_click()
    group = _Commands(
        "steadyhand",
        help=say("commands.steadyhand"),
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    click.version_option(package_name="steadyhand")(group)
    try:
        group(prog_name="steadyhand")
    except (SteadyhandError, ToolError) as error:
        complain(error)
        sys.exit(1)
