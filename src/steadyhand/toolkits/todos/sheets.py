"""CSV, TSV and xlsx files as rows of text."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from steadyhand.errors import UsageError, missing_extra
from steadyhand.textfiles import decode
from steadyhand.toolkits.transfer import read_import, write_export

_MEGABYTES = 200  # of a workbook, unpacked
_MOST_ROWS = 1_000_000
_ROWS_TO_HEADER = 100
_SEPARATORS = ",;\t|，；"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A leading apostrophe keeps a spreadsheet from running such a cell. One that the text already
# has is doubled, so that reading can always take one off.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


class Merged(str):
    """The value of a cell above, with which this one is merged."""


class Sheet(NamedTuple):
    name: str | None  # None for a text file
    rows: list[list[str]]


def read_sheets(path: Path, is_header: Callable[[list[str]], object]) -> list[Sheet]:
    """The content tells the format, and the header tells the separator."""
    data = read_import(path, _MEGABYTES << 20)
    _check_size(path, len(data))
    if data.startswith(_WORKBOOK_STARTS):
        return _read_workbook(path, data)
    if (text := decode(data)) is None:
        raise UsageError("sheets.not_a_table", path=path)
    if not text.strip():
        raise UsageError("sheets.empty", path=path)
    _check_size(path, rows=max(text.count("\n"), text.count("\r")))
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            if any(map(is_header, islice(_split(text, separator, False), _ROWS_TO_HEADER))):
                return [Sheet(None, _read_text(path, text, separator))]
    return []


def write_sheet(path: Path, rows: Sequence[Sequence[str | datetime.date]], replace: bool) -> None:
    if (kind := path.suffix.lower()) not in (".csv", ".tsv", ".xlsx"):
        raise UsageError("sheets.format", path=path)
    data = _workbook(rows) if kind == ".xlsx" else _text(rows, "," if kind == ".csv" else "\t")
    write_export(path, data, replace)


def _check_size(path: Path, size: int = 0, rows: int = 0) -> None:
    if size > _MEGABYTES << 20 or rows > _MOST_ROWS:
        raise UsageError("sheets.too_large", path=path, megabytes=_MEGABYTES, rows=_MOST_ROWS)


def _split(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _read_text(path: Path, text: str, separator: str) -> list[list[str]]:
    rows = []
    try:  # strictly, or a quote that is never closed would swallow the rows below it
        for row in _split(text, separator, True):
            rows.append([c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in row])
    except csv.Error:
        raise UsageError("sheets.bad_quotes", path=path, row=len(rows) + 1) from None
    return rows


def _read_workbook(path: Path, data: bytes) -> list[Sheet]:
    try:
        import python_calamine as calamine
    except ImportError as error:
        raise missing_extra("app", error) from error
    sheets = []
    try:
        if data.startswith(b"PK"):
            _check_size(path, sum(i.file_size for i in zipfile.ZipFile(io.BytesIO(data)).filelist))
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            if hidden or about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            _check_size(path, rows=sheet.height)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [list(map(_as_text, row)) for row in cells]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = map(Merged, rows[top][left : left + 1])
            sheets.append(Sheet(about.name, rows))
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise UsageError("sheets.not_a_table", path=path) from error
    return sheets


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as many digits as a spreadsheet shows
    return str(getattr(cell, "value", cell))  # an error has a value, such as #REF!


def _text(rows: Sequence[Sequence[object]], separator: str) -> bytes:
    text = io.StringIO()
    # Quoted, a cell stays one cell even where the spreadsheet expects another separator.
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([f"'{c}" if _FORMULA.match(c) else c for c in map(str, row)] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _workbook(rows: Sequence[Sequence[str | datetime.date]]) -> bytes:
    try:
        import xlsxwriter
    except ImportError as error:
        raise missing_extra("app", error) from error
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        text, day = (book.add_format({"num_format": each}) for each in ("@", "yyyy-mm-dd"))
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                if isinstance(cell, datetime.date) and cell.year > 1900:  # Excel has no earlier
                    sheet.write_datetime(y, x, cell, day)
                elif str(cell).startswith("<r>"):  # write_string would take it for markup
                    sheet.write_rich_string(y, x, "<", "r", str(cell)[2:], text)
                else:
                    sheet.write_string(y, x, str(cell), text)
        sheet.set_column(0, 0, 50)
        sheet.set_column(1, 2, 12)
    return data.getvalue()
