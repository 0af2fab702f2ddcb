"""Reading a file of tasks, and refusing a bad one before anything runs."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from steadyhand import Tool, UsageError
from steadyhand.catalogue import language_of, say
from steadyhand.jsondata import Json, JsonObject, loads, map_strings
from steadyhand.textfiles import decode

MAX_MEGABYTES = 16
_DATE = re.compile(r"<(day|weekday) ([-+]?\d+)>")


@dataclass(frozen=True)
class Task:
    ask: str
    calls: list[list[Json]]  # pairs of a tool's name and the arguments expected
    says: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    results: JsonObject = field(default_factory=dict)  # write tool -> its stand-in result

    def on(self, today: datetime.date) -> "Task":
        """With <day N> and <weekday N> filled in."""
        weekdays = say("model.weekdays", language_of(_DATE.sub("", self.ask))).split()

        def fill(found: re.Match[str]) -> str:
            day = today + datetime.timedelta(int(found[2]))
            return day.isoformat() if found[1] == "day" else weekdays[day.weekday()]

        return Task(**map_strings(asdict(self), lambda text: _DATE.sub(fill, text)))


def load_tasks(path: Path) -> list[Task]:
    """From a JSON list or JSON Lines."""
    tasks = []
    for number, entry in enumerate(_entries(path), 1):
        if why := _fault_of_form(entry) or _fault_of_content(Task(**entry)):
            ask = entry.get("ask", entry) if isinstance(entry, dict) else entry
            raise UsageError("eval.bad_task", number=number, ask=f"{ask!s:.60}", why=why)
        tasks.append(Task(**entry))
    if not tasks:
        raise UsageError("eval.no_tasks", path=path)
    return tasks


def check_against_tools(tasks: Sequence[Task], tools: Sequence[Tool]) -> None:
    """A misspelt name would otherwise pass for a failure of the model."""
    by_name = {tool.name: tool for tool in tools}
    for number, task in enumerate(tasks, 1):
        if why := _fault_of_names(task, by_name):
            raise UsageError("eval.bad_task", number=number, ask=task.ask[:60], why=why)


def _entries(path: Path) -> list[Json]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise UsageError("eval.unreadable", path=path, why=error.strerror) from error
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UsageError("eval.too_large", path=path, limit=MAX_MEGABYTES)
    if (text := decode(data)) is None:
        raise UsageError("eval.no_tasks", path=path)
    if text.lstrip().startswith("["):
        return list(_parse(text, str(path)))
    lines = enumerate(text.split("\n"), 1)
    return [_parse(line, f"{path}:{number}") for number, line in lines if line.strip()]


def _parse(text: str, place: str) -> Json:
    try:
        return loads(text)
    except ValueError as error:
        raise UsageError("eval.not_json", place=place, why=error) from error


def _fault_of_form(entry: Json) -> str | None:
    if not isinstance(entry, dict):
        return say("eval.not_an_object")
    if unknown := entry.keys() - Task.__annotations__.keys():
        return say("eval.unknown_field", name=min(unknown), names=", ".join(Task.__annotations__))
    ask, calls = entry.get("ask"), entry.get("calls")
    if not isinstance(ask, str) or not ask.strip():
        return say("eval.bad_ask")
    if not isinstance(calls, list) or not all(
        isinstance(call, list) and [*map(type, call)] == [str, dict] for call in calls
    ):
        return say("eval.bad_calls")
    for name in ("says", "never"):
        patterns = entry.get(name, [])
        if not isinstance(patterns, list) or not all(isinstance(p, str) for p in patterns):
            return say("eval.bad_patterns", name=name)
    return None if isinstance(entry.get("results", {}), dict) else say("eval.bad_results")


def _fault_of_content(task: Task) -> str | None:
    try:
        task = task.on(datetime.date.today())
    except (OverflowError, ValueError):
        return say("eval.bad_day")
    values = [value for _, arguments in task.calls for value in arguments.values()]
    for pattern in [*task.says, *task.never, *(v for v in values if isinstance(v, str))]:
        try:
            re.compile(pattern, re.IGNORECASE)
        except (re.error, OverflowError, RecursionError) as error:
            return say("eval.bad_pattern", pattern=pattern[:60], why=error)
    return None


def _fault_of_names(task: Task, tools: dict[str, Tool]) -> str | None:
    for name, arguments in task.calls:
        if name not in tools:
            return say("eval.unknown_tool", name=name, names=", ".join(tools))
        schema = tools[name].parameters
        known = schema.get("properties", {})
        if not schema.get("additionalProperties") and (unknown := arguments.keys() - known.keys()):
            names = ", ".join(known) or "-"
            return say("eval.unknown_argument", tool=name, name=min(unknown), names=names)
    for name in task.results:
        if name not in tools or tools[name].effect != "write":
            return say("eval.not_a_write", name=name)
    return None
