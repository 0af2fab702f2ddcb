"""Todos from and to the user's spreadsheets."""

import datetime
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from steadyhand.catalogue import say
from steadyhand.errors import UsageError
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.todos.days import day_comes_first, read_day
from steadyhand.toolkits.todos.items import Todo, clean_title
from steadyhand.toolkits.todos.sheets import Merged, Sheet, read_sheets, write_sheet
from steadyhand.toolkits.todos.words import columns_of, is_state, read_status

_FAULTS_SHOWN = 10


class _Row(NamedTuple):
    sheet: str | None
    number: int
    title: str
    date: str
    status: str
    in_english: bool
    overflows: bool

    @property
    def place(self) -> str:
        key = "todos.sheet_row" if self.sheet else "todos.row"
        return say(key, sheet=self.sheet, row=self.number)


def read_todos(
    path: Path, now: datetime.datetime, day_first: bool | None = None
) -> tuple[list[Todo], list[str]]:
    """All the todos of a file, and remarks on how it was read; or UsageError naming the rows."""
    rows: list[_Row] = []
    remarks: list[str] = []
    has_header = False
    for sheet in read_sheets(path, columns_of):
        if any(map(columns_of, sheet.rows)):
            has_header = True
            rows += _rows(sheet, remarks)
        elif any(map(any, sheet.rows)):
            remarks.append(say("todos.skipped_sheet", sheet=sheet.name))
    if not has_header:
        raise UsageError("todos.no_header", path=path)
    if day_first is None:
        first_rows: dict[str, _Row] = {}
        for row in rows:
            first_rows.setdefault(row.date, row)
        day_first = day_comes_first({text: row.place for text, row in first_rows.items()}, now)
    return _todos(path, rows, now, day_first), list(dict.fromkeys(remarks))


def write_todos(path: Path, todos: Iterable[JsonObject], *, replace: bool = False) -> None:
    rows = [[todo[field] for field in Todo._fields] for todo in todos]
    write_sheet(path, [Todo._fields, *rows], replace)


def _rows(sheet: Sheet, remarks: list[str]) -> Iterator[_Row]:
    header: list[str] = []
    columns: dict[str, int] = {}
    for number, cells in enumerate(sheet.rows, 1):
        if "".join(cells).strip() in ("", "```"):  # a table copied from a chat ends in a fence
            continue
        # The header may come again, as on each printed page. A row with a date is never one.
        dated = columns and any(map(str.isdigit, _cell(cells, columns["date"])))
        if not dated and (found := columns_of(cells)):
            if cells != header:
                header, columns = cells, _with_status(found, len(cells), sheet.rows, number)
            if "status" not in columns:
                remarks.append(say("todos.no_status_column"))
        elif columns:
            title, date, status = (_cell(cells, columns.get(field)) for field in Todo._fields)
            if isinstance(title, Merged) and (isinstance(date, Merged) or not date):
                continue  # the lower part of a tall row
            overflows = any(map(str.strip, cells[len(header) :]))
            in_english = _cell(header, columns.get("status")).isascii()
            yield _Row(sheet.name, number, title, date.strip(), status, in_english, overflows)


def _with_status(
    columns: dict[str, int], width: int, rows: list[list[str]], start: int
) -> dict[str, int]:
    """Under a heading that is not known, a column of nothing but states is still the status."""
    if "status" in columns:
        return columns
    sample = rows[start : start + 1000]
    for at in range(width):
        values = {_cell(row, at).strip() for row in sample} - {""}
        if at not in columns.values() and values and all(map(is_state, values)):
            return {**columns, "status": at}
    return columns


def _cell(cells: list[str], at: int | None) -> str:
    return cells[at] if at is not None and at < len(cells) else ""


def _todos(
    path: Path, rows: list[_Row], now: datetime.datetime, day_first: bool | None
) -> list[Todo]:
    day_of = cache(lambda text: read_day(text, now, day_first))
    # An x ticks a box in English, but beside other marks, or in Chinese, it may mean no.
    only_x = {row.status.strip().lower() for row in rows} <= {"x", ""}
    todos, faults = [], []
    for row in rows:
        try:
            if row.overflows:
                raise UsageError("todos.extra_cells")
            title = clean_title(row.title)
            if not row.date:
                raise UsageError("todos.no_date", title=title[:80])
            status = read_status(row.status, x_ticks=only_x and row.in_english)
            todos.append(Todo(title, day_of(row.date), status))
        except UsageError as error:
            faults.append(say("todos.fault", place=row.place, why=error))
            if len(faults) == _FAULTS_SHOWN:
                faults.append(say("todos.more_faults"))
                break
    if faults:
        raise UsageError("todos.bad_rows", path=path, faults="\n".join(faults))
    return todos
