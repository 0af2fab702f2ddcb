"""The built-in toolkits, set up as the settings say."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from steadyhand import Tool, Toolkit
from steadyhand.assistant.calendar import calendar_for
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings import ToolkitName
from steadyhand.toolkits.calculator import Calculator
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.commands import Commands
from steadyhand.toolkits.files import Files
from steadyhand.toolkits.http import Http
from steadyhand.toolkits.knowledge import Knowledge
from steadyhand.toolkits.mail import Mail
from steadyhand.toolkits.memory import Memory
from steadyhand.toolkits.rooms import Rooms
from steadyhand.toolkits.store import Restorable
from steadyhand.toolkits.todos import Todos
from steadyhand.toolkits.trash import Trash
from steadyhand.toolkits.weather import Weather


def restorables(home: Home) -> list[Restorable]:
    """Every toolkit whose deletes go to the trash."""
    store, calendar = home.data, calendar_for(home)
    return [Todos(store), calendar, Rooms(store, calendar), Mail(store), Memory(store)]


def built_in_tools(home: Home) -> list[Tool]:
    return list(_tools(home))


def every_built_in_tool(scratch: Path) -> list[Tool]:
    """Whatever the settings say, to be looked at and not called."""
    store = scratch / "data.db"
    calendar = Calendar(store)
    toolkits: list[Toolkit] = [Todos(store), calendar, Weather(), Calculator()]
    toolkits += [Rooms(store, calendar), Mail(store), Memory(store), Files([scratch])]
    toolkits += [Http(["example.com"]), Trash(store, []), Knowledge(scratch / "knowledge.db")]
    return [tool for toolkit in toolkits for tool in toolkit]


def _tools(home: Home) -> Iterator[Tool]:
    settings, store, calendar = home.settings, home.data, calendar_for(home)
    # In order of importance: a request that matches nothing is shown the first of each.
    toolkits: dict[ToolkitName, Toolkit] = {
        "todos": Todos(store),
        "calendar": calendar,
        "weather": Weather(settings.city, **settings.weather.model_dump()),
        "calculator": Calculator(),
        "rooms": Rooms(store, calendar),
        "mail": Mail(store),
        "memory": Memory(store),
        "files": Files(settings.folders),
        "http": Http(settings.http),
        "commands": Commands(settings.commands),
        "trash": Trash(store, restorables(home)),
    }
    for name, toolkit in toolkits.items():
        if settings.uses(name) or (name == "calendar" and settings.uses("rooms")):
            yield from toolkit
    if settings.uses("knowledge") and home.knowledge.exists():
        # Documents can be about anything, so no word would select it. A loose tool is always shown.
        yield from (replace(tool, toolkit=None) for tool in Knowledge(home.knowledge))
