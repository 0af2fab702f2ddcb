"""The commands that the user listed, each as a tool."""

import shlex
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from steadyhand import Context, OutcomeUnknown, Tool, ToolError, Toolkit, UsageError, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject
from steadyhand.textfiles import decode
from steadyhand.toolkits.commands.command import MAX_VALUE, Command
from steadyhand.toolkits.commands.process import MAX_BYTES, Process, clean_environment
from steadyhand.toolkits.wording import worded_in

__all__ = ["Command", "Commands"]

_FAILURE_CHARACTERS = 400


class Commands(Toolkit):
    keywords = "command run execute script program terminal 命令 运行 执行 脚本 程序 终端"

    def __init__(self, commands: Iterable[Command] = ()) -> None:
        self._commands: dict[str, Command] = {}
        for command in commands:
            if command.name in self._commands:
                raise UsageError("programs.twice", name=command.name)
            self._commands[command.name] = command

    def __iter__(self) -> Iterator[Tool]:
        for command in self._commands.values():
            yield replace(_tool(command), toolkit=type(self).__name__, keywords=self.keywords)


def _tool(command: Command) -> Tool:
    # No placeholder starts with an underscore, so none can take the context's name.
    async def run(_context: Context, **values: str) -> JsonObject:
        return await _run(command, values, _context.language)

    def preview(_context: Context, **values: str) -> str:
        _, argv, folder = _prepare(command, values, _context.language)
        return say("programs.preview", _context.language, argv=shlex.join(argv), folder=folder)

    definition = {
        "name": command.name,
        "description": command.description,
        "parameters": {
            "type": "object",
            "properties": {key: _schema(permitted) for key, permitted in command.values.items()},
            "required": list(command.values),
            "additionalProperties": False,
        },
    }
    return tool(
        run,
        definition=definition,
        effect=command.effect,
        timeout=command.timeout + 5,  # ours comes first, and ends the processes
        preview=preview if command.effect == "write" else None,
    )


def _schema(permitted: list[str] | str) -> JsonObject:
    if isinstance(permitted, str):
        description = say("programs.pattern", "en", pattern=permitted)
        return {"type": "string", "description": description, "maxLength": MAX_VALUE}
    return {"type": "string", "description": say("programs.choice", "en"), "enum": list(permitted)}


def _prepare(
    command: Command, values: dict[str, str], language: Language
) -> tuple[str, list[str], Path]:
    """The program's file, the argv and the working folder."""
    with worded_in(language):
        argv = command.fill(values)
    # Not the current folder: the process that approves may be in another than the one that asked.
    folder = Path.home() / Path(command.folder or "").expanduser()
    if not folder.is_dir():
        raise ToolError(say("programs.no_folder", language, folder=folder))
    is_bare = Path(argv[0]).name == argv[0]
    named = argv[0] if is_bare else str(folder / Path(argv[0]).expanduser())
    program = shutil.which(named, path=clean_environment()["PATH"])
    if not program or program.lower().endswith((".bat", ".cmd")):  # Windows gives those to a shell
        raise ToolError(say("programs.no_program", language, program=argv[0]))
    return program, argv, folder


async def _run(command: Command, values: dict[str, str], language: Language) -> JsonObject:
    program, argv, folder = _prepare(command, values, language)
    writes = command.effect == "write"
    process = Process(stop_when_full=not writes)  # a write is not broken off for saying too much
    try:
        await process.run(program, argv[1:], folder, command.timeout)
    except OSError as error:
        why = error.strerror
        raise ToolError(say("programs.not_started", language, program=argv[0], why=why)) from None
    output, errors = _text(process.output, language), _text(process.errors, language)
    code, note = process.code, ""
    if code is None and process.full and not writes:
        note = say("programs.output_stopped", language, megabytes=MAX_BYTES // 1_000_000)
    elif code is None or code < 0:
        why = (
            say("programs.killed", language, signal=-code)
            if code
            else say("programs.timeout", language, seconds=command.timeout)
        )
        if writes:
            raise OutcomeUnknown(say("programs.unknown", language, why=why))
        raise ToolError(f"{why} {_last_lines(errors or output)}".strip())
    elif code and writes:  # for a read, such as grep or diff, the code is part of the answer
        last = _last_lines(errors or output)
        raise ToolError(say("programs.failed", language, code=code, output=last).strip())
    elif process.full:
        note = say("programs.output_cut", language, megabytes=MAX_BYTES // 1_000_000)
    result = {"exit_code": code, "note": note, "output": output, "errors": errors}
    return {key: value for key, value in result.items() if value not in (None, "")}


def _text(data: bytearray, language: Language) -> str:
    if len(data) == MAX_BYTES:  # cut at a line end, not within a character or a number
        data = data[: data.rfind(b"\n") + 1] or data
    text = decode(bytes(data))
    return say("programs.binary", language, size=len(data)) if text is None else text.rstrip()


def _last_lines(text: str) -> str:
    """Whole lines, since privacy masking would not recognise half a value."""
    return text[text.rfind("\n", 0, max(0, len(text) - _FAILURE_CHARACTERS)) + 1 :]
