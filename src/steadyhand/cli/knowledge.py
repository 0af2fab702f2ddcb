"""`steadyhand knowledge`."""

import sys
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path

import click

from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import one_line, remark, show, show_json
from steadyhand.toolkits.knowledge import Knowledge

_paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)


@click.group()
def knowledge() -> None:
    pass


@knowledge.command(help=say("knowledge.add"))
@_paths
@home_option
def add(paths: Sequence[str], home: Home) -> None:
    try:
        report = _documents(home).add(paths, progress=_progress)
    except KeyboardInterrupt:
        remark(say("knowledge.interrupted"))
        sys.exit(130)
    for path, why in report.skipped.items():
        remark(say("knowledge.skipped", path=one_line(path), why=why))
    if report.other_types:
        remark(say("knowledge.other_types", count=report.other_types))
    show(say("knowledge.report", **{**vars(report), "skipped": len(report.skipped)}))
    if not (report.added or report.updated or report.unchanged or report.dropped):
        sys.exit(1)


@knowledge.command("list", help=say("knowledge.list"))
@home_option
@json_option
def list_documents(home: Home, as_json: bool) -> None:
    rows, cells = _documents(home).documents(), itemgetter("passages", "file")
    show_rows(rows, as_json, say("knowledge.headings"), say("knowledge.none"), cells)


@knowledge.command(help=say("knowledge.search"))
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=5, help=say("knowledge.limit"))
@home_option
@json_option
def search(query: Sequence[str], limit: int, home: Home, as_json: bool) -> None:
    found = _documents(home).search(" ".join(query), limit)
    if as_json:
        return show_json(found)
    for passage in found:
        show(one_line(" · ".join(value for key, value in passage.items() if key != "text")))
        show("".join(f"    {line}\n" for line in passage["text"].splitlines()))
    return None if found else show(say("knowledge.no_match"))


@knowledge.command(help=say("knowledge.remove"))
@_paths
@home_option
def remove(paths: Sequence[str], home: Home) -> None:
    show(say("knowledge.removed", count=_documents(home).remove(paths)))


def _documents(home: Home) -> Knowledge:
    return Knowledge(home.knowledge)  # apart, so that indexing blocks no other write


def _progress(files: Sequence[Path]) -> Iterator[Path]:
    label = say("knowledge.progress", count=len(files))
    with click.progressbar(files, label=label, show_pos=True, file=sys.stderr) as bar:
        yield from bar
