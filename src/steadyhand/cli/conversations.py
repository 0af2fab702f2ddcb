"""`steadyhand conversations`."""

from dataclasses import asdict

import click

from steadyhand import Log
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import remark, show, show_json, show_table


@click.command()
@click.option("--last", type=click.IntRange(1, 2**31), default=20, help=say("options.last"))
@home_option
@json_option
def conversations(last: int, home: Home, as_json: bool) -> None:
    found = Log(home.runs).conversations(last)
    if as_json:
        show_json([asdict(each) for each in found])
    elif found:
        rows = [(c.session, f"{c.at:%Y-%m-%d %H:%M}", c.turns, c.opening[:60]) for c in found]
        show_table(say("cli.conversation_headings").split("|"), rows)
        remark(say("cli.how_to_continue"))
    else:
        show(say("cli.no_conversations"))
