"""`steadyhand doctor`."""

import sys
from dataclasses import asdict

import click

from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings_checks import checks, public_settings
from steadyhand.catalogue import say
from steadyhand.cli.options import agent_options, json_option
from steadyhand.cli.output import one_line, show, show_json


@click.command()
@agent_options
@json_option
def doctor(choices: Choices, home: Home, as_json: bool) -> None:
    done = []
    for check in checks(home, choices):
        done.append(check)
        if not as_json:  # at once, since the next may wait for a server
            words = {part: say(f"doctor.{getattr(check, part)}") for part in ("status", "name")}
            show(say("doctor.line", **words, message=one_line(check.message)))
    healthy = all(check.status != "fail" for check in done)
    if as_json:
        show_json(
            {
                "ok": healthy,
                "settings_file": str(home.settings_file),
                "settings": public_settings(home, choices),
                "checks": [asdict(check) for check in done],
            }
        )
    sys.exit(0 if healthy else 1)
