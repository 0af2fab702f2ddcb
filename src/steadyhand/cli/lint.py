"""`steadyhand lint`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import steadyhand
from steadyhand.assistant.user_tools import load_tools
from steadyhand.catalogue import say
from steadyhand.cli.options import json_option
from steadyhand.cli.output import show, show_json


@click.command()
@click.argument("files", metavar="[FILE.py]...", nargs=-1, type=click.Path(path_type=Path))
@json_option
def lint(files: tuple[Path, ...], as_json: bool) -> None:
    with redirect_stdout(sys.stderr):  # what a file prints as it loads is no part of the report
        tools = [tool for path in files for tool in load_tools(path.expanduser().resolve())]
    tools = tools or _built_in()
    findings = steadyhand.lint(tools)
    if as_json:
        show_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            show(finding)
        show(say("lint.summary", tools=len(tools), findings=len(findings)))
    sys.exit(1 if findings else 0)


def _built_in() -> list[steadyhand.Tool]:
    from steadyhand.assistant.toolkits import every_built_in_tool

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        return every_built_in_tool(Path(folder))
