"""The built-in toolkits, set up as the settings say."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from steadyhand import Tool, Toolkit
from steadyhand.assistant.calendar import calendar_for
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings import ToolkitName
from steadyhand.toolkits.calculator import Calculator
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.commands import Commands
from steadyhand.toolkits.http import Http
from steadyhand.toolkits.mail import Mail
from steadyhand.toolkits.memory import Memory
from steadyhand.toolkits.rooms import Rooms
from steadyhand.toolkits.todos import Todos
from steadyhand.toolkits.trash import Trash
from steadyhand.toolkits.weather import Weather


def trash_for(home: Home) -> Trash:
    return Trash(home.data, _restorables(home))


def built_in_tools(home: Home) -> list[Tool]:
    return list(_tools(home))


def every_built_in_tool(scratch: Path) -> list[Tool]:
    """Whatever the settings say, to be looked at and not called."""
    from steadyhand.toolkits.files import Files
    from steadyhand.toolkits.knowledge import Knowledge

    store = scratch / "data.db"
    calendar = Calendar(store)
    toolkits: list[Toolkit] = [Todos(store), calendar, Weather(), Calculator()]
    toolkits += [Rooms(store, calendar), Mail(store), Memory(store), Files([scratch])]
    toolkits += [Http(["example.com"]), Trash(store, []), Knowledge(scratch / "knowledge.db")]
    return [tool for toolkit in toolkits for tool in toolkit]


def _restorables(home: Home) -> tuple[Todos, Calendar, Rooms, Mail, Memory]:
    """Every toolkit whose deletes go to the trash."""
    store, calendar = home.data, calendar_for(home)
    return Todos(store), calendar, Rooms(store, calendar), Mail(store), Memory(store)


def _tools(home: Home) -> Iterator[Tool]:
    settings, restorables = home.settings, _restorables(home)
    todos, calendar, rooms, mail, memory = restorables
    # In order of importance: a request that matches nothing is shown the first of each.
    toolkits: dict[ToolkitName, Iterable[Tool]] = {
        "todos": todos,
        "calendar": calendar,
        "weather": Weather(settings.city, **settings.weather.model_dump(exclude_none=True)),
        "calculator": Calculator(),
        "rooms": rooms,
        "mail": mail,
        "memory": memory,
        "files": _files(settings.folders),
        "http": Http(settings.http),
        "commands": Commands(settings.commands),
        "trash": Trash(home.data, restorables),
        "knowledge": _knowledge(home),
    }
    for name, toolkit in toolkits.items():
        if settings.uses(name) or (name == "calendar" and settings.uses("rooms")):
            yield from toolkit


def _files(folders: list[Path]) -> Iterator[Tool]:
    if folders:
        from steadyhand.toolkits.files import Files

        yield from Files(folders)


def _knowledge(home: Home) -> Iterator[Tool]:
    if home.knowledge.exists():
        from steadyhand.toolkits.knowledge import Knowledge

        # Documents can be about anything, so no word would select it. A loose tool is always shown.
        yield from (replace(tool, toolkit=None) for tool in Knowledge(home.knowledge))
