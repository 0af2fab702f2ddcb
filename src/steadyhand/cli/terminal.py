"""A turn with a person at the terminal: streamed Markdown, calls as they run, approvals."""

import asyncio
import sys
from collections.abc import AsyncIterator

import click
from markdown_it import MarkdownIt
from prompt_toolkit import prompt
from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown

from steadyhand import Agent, Decisions, Pending, Run, StreamEvent, UsageError, format_call
from steadyhand.assistant.home import person
from steadyhand.catalogue import say
from steadyhand.cli.output import complain, one_line, safe
from steadyhand.cli.report import call_line, outcome_line
from steadyhand.jsondata import as_text, loads

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_ANSWERS = {
    word: meaning
    for meaning in ("yes", "no", "always", "edit", "happened")
    for language in ("en", "zh")
    for word in say(f"cli.words_{meaning}", language).split()
}


class Terminal:
    def __init__(self, agent: Agent, runner: asyncio.Runner) -> None:
        self._agent = agent
        self._runner = runner
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._run_id: str | None = None
        self._text: list[str] = []
        self._live: Live | None = None

    def turn(self, events: AsyncIterator[StreamEvent]) -> None:
        """Follow a run to its end, asking about each write. Ctrl-C cancels it."""
        self._run_id = None
        try:
            run = self._runner.run(self._follow(events))
            while run.pending:
                try:
                    events = self._agent.resume_stream(run.id, **self._ask(run.pending[0]))
                    run = self._runner.run(self._follow(events))
                except UsageError as error:
                    if not error.code.startswith(("run.bad_edit", "run.edit_")):
                        raise
                    complain(error)
        except (KeyboardInterrupt, EOFError):
            self._console.print(f"\n{say('cli.cancelled')}", style="yellow")
            if self._run_id:
                self._cancel(self._run_id)

    def _cancel(self, run_id: str) -> None:
        try:
            run = self._runner.run(self._agent.cancel(run_id))
        except UsageError:  # stopped before anything was recorded
            return
        if run.pending or any(call.effect == "write" for call in run.calls):
            self._console.print(safe(run.text))

    async def _follow(self, events: AsyncIterator[StreamEvent]) -> Run:
        try:
            async for event in events:
                if event.type == "start":
                    self._run_id = event.run_id
                elif event.type == "text":
                    self._write(event.text)
                elif event.type == "reset":
                    self._text.clear()
                elif event.type == "call":
                    self._end_text()
                    self._console.print(call_line(event.call), style="cyan")
                elif event.type == "result":
                    self._end_text()
                    line = one_line(f"  {event.call.name} {outcome_line(event.call)}")
                    self._console.print(line, style="dim")
                elif event.type == "end":
                    run = event.run
            return run
        finally:
            self._end_text()

    def _write(self, text: str) -> None:
        self._text.append(text)
        if self._live is None:
            self._live = Live(
                console=self._console,
                get_renderable=self._markdown,
                refresh_per_second=8,
                transient=True,
            )
            self._live.start()

    def _end_text(self) -> None:
        if self._live:
            self._live.stop()
            self._console.print(self._markdown())
        self._live, self._text = None, []

    def _markdown(self) -> Markdown:
        # Our own parse: rich's drops anything like an HTML tag, and joins separate lines.
        markdown = Markdown("", hyperlinks=False)
        markdown.parsed = _PARSER.parse(safe("".join(self._text)))
        for token in (child for block in markdown.parsed for child in block.children or ()):
            token.content = safe(token.content)  # an entity may have spelt a control character
            if token.type == "softbreak":
                token.type = "hardbreak"
        return markdown

    def _ask(self, call: Pending) -> Decisions:
        unknown = call.reason == "outcome_unknown"
        self._console.print(say(f"cli.ask_{call.reason}"), style="bold yellow")
        if call.preview:
            self._console.print(f"  {one_line(call.preview)}", style="bold")
        click.echo(f"  {one_line(format_call(call.name, call.arguments))}")
        if call.note:
            click.echo(f"  {one_line(call.note)}")
        while True:
            _drop_typeahead()
            typed = input(say("cli.choices_unknown" if unknown else "cli.choices")).strip()
            meaning = _ANSWERS.get(typed.lower())
            if meaning == "yes" or (meaning == "always" and not unknown):
                return Decisions(approve=[call.id], always=meaning == "always", by=person())
            if meaning == "happened" and unknown:
                return Decisions(happened=[call.id], by=person())
            if meaning == "edit" and not unknown and (changes := _edit(call)):
                return Decisions(edit={call.id: changes}, by=person())
            if meaning == "no" or (meaning is None and len(typed) > 1):
                return Decisions(deny={call.id: None if meaning else typed}, by=person())


def _edit(call: Pending) -> dict[str, object]:
    changes = {}
    for name, value in call.arguments.items():
        typed = prompt(f"  {one_line(name)}: ", default=as_text(value))
        try:
            changes[name] = typed if isinstance(value, str) else loads(typed)
        except ValueError:
            changes[name] = typed  # validation will say what is wrong with it
    return changes


def _drop_typeahead() -> None:
    """A "y" typed before the question was on screen must not answer it."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
