"""Sample data, dated around today."""

import datetime
from pathlib import Path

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


def fill(store: Path, today: datetime.date) -> Path:
    todos = Todos(store)
    for number, (days, title, status) in enumerate(_TODOS):
        todos.add(title, today + datetime.timedelta(days), status, key=f"demo.{number}")
    return store
