"""Sample data, dated around today."""

import datetime
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from steadyhand import Context
from steadyhand.catalogue import say
from steadyhand.toolkits.calendar import Calendar
from steadyhand.toolkits.knowledge import Knowledge
from steadyhand.toolkits.mail import Draft, Mail
from steadyhand.toolkits.rooms import Rooms
from steadyhand.toolkits.todos import Status, Todos

_TODOS: list[tuple[int, str, Status]] = [
    (-1, "Order printer paper", "done"),
    (0, "Renew passport", "pending"),
    (0, "Send the weekly report", "pending"),
    (0, "Call the dentist", "pending"),
    (1, "Prepare the budget slides", "pending"),
    (1, "Pick up the parcel", "pending"),
    (3, "Book train tickets", "pending"),
]
_EVENTS = [(0, 10, "Design review"), (1, 9, "Team meeting"), (3, 14, "Budget meeting")]
_ROOMS = {"Bamboo": 4, "Orchid": 8, "Pine": 20}


def fill(store: Path, now: datetime.datetime) -> Path:
    """Once for each store, so that what the user deletes stays deleted."""
    filled = store.with_suffix(".filled")
    if filled.exists():
        return store
    with FileLock(store.with_name("demo.lock"), mode=0o600):
        todos, calendar, today = Todos(store), Calendar(store), now.date()
        for days, title, status in _TODOS:
            todos.add(title, today + datetime.timedelta(days), status, key=f"demo.{title}")
        # The calendar comes with the "app" extra; the rest of the demo works without it.
        for days, hour, title in _EVENTS if find_spec("icalendar") else ():
            context = Context("demo", f"demo.{title}", now, "en")
            calendar.add_event(
                context, title, today + datetime.timedelta(days), datetime.time(hour)
            )
        rooms = Rooms(store, calendar)
        for name, capacity in _ROOMS.items():
            rooms.add_room(name, capacity)
        draft = Draft("team@example.com", "Budget slides", "The slides will be ready tomorrow.")
        Mail(store).add(draft, key="demo.draft")
        filled.touch(mode=0o600)
    return store


def index_handbook(index: Path) -> None:
    if not index.exists():
        handbook = index.with_name("handbook.md")
        handbook.touch(mode=0o600)
        handbook.write_text(f"{say('demo.handbook', 'en')}\n{say('demo.handbook', 'zh')}", "utf-8")
        Knowledge(index).add([handbook])
