import contextlib
import csv
import datetime
import zipfile
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand import UsageError
from steadyhand.toolkits.todos import Todo, Todos
from steadyhand.toolkits.todos.files import read_todos, write_todos
from steadyhand.toolkits.todos.items import clean_title

NOW = datetime.datetime(2027, 1, 2, tzinfo=datetime.UTC)
TWO = [Todo("写周报", date(2027, 3, 15), "pending"), Todo("Tea", date(2027, 4, 2), "done")]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        path = tmp_path / "todos.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return read_todos(path, NOW, **options)[0]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "标题,日期,状态\r\n写周报,2027年3月15日,未完成\r\nTea,2027/4/2,已完成\r\n",
        "任务ID\t待办事项\t截止日期\t是否完成\n1\t写周报\t46461\t否\n2\tTea\t20270402\t是",
        "sep=;\nMy list\n\nSTATUS;Due Date;Task;\nTo Do;15/03/2027;写周报;\n;;;\nDone.;2/4/27;Tea;",
        "Created,Name,Due (m/d/y),Done?\n1/1/2027,写周报,3/15/2027 9:00 AM,\n,Tea,4/2/2027,x",
        "title, date, stage\n写周报, 15 Mar 2027, open\nTea, 02.04.2027, closed",
        "标题 Title,日期 Date\n写周报,2027-03-15\ndate,title,status\n2027-04-02 00:00:00,Tea,done",
    ],
)
def test_files_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == TWO


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,date\nA,2027-03-15\n\nB,2027-02-30", "Row 4: There is no such date"),
        ("title,date\nA,tomorrow", "Row 2.*tomorrow"),
        ("title,date\nA,", "Row 2.*has no date"),
        ("title,date\n,2027-03-15", "Row 2: The title is empty"),
        ("title,date,status\nA,2027-03-15,maybe", "Row 2.*maybe"),
        ("date,title\n2027-03-15,Milk, eggs", "Row 2.*more cells"),
        ('date,title\n2027-03-15,"A\n2027-03-16,B', "row 2: a quotation mark"),
        ("title,date\nA,01/02/2027", "Row 2.*2027-02-01 or 2027-01-02"),
        ("title,date\nA,13/02/2027\nB,02/13/2027", "Row 2.*Row 3"),
        ("title,date\nA,27/03/15", "year may come first"),
        ("title,date,Date\nA,2027-03-15,2027-03-16", "Two columns"),
        ("A,2027-03-15", "no header"),
        ("", "is empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        pytest.param("title,date" + "\n" * 1_000_001, "Split it", id="rows"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(UsageError, match=f"(?s){message}"):
        read(content)


def test_a_workbook_with_date_cells_merged_cells_and_other_sheets(tmp_path):
    path = tmp_path / "todos.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "d/m/yy"}) as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["日期", "事项", "完成"])
        sheet.merge_range("B4:B5", "")
        sheet.write_row("B4", [datetime.datetime(2027, 3, 15, 3, 30), "写周报", False])
        sheet.write_row("C5", [42, True])
    todos, remarks = read_todos(path, NOW)
    assert todos == [TWO[0], Todo("42", date(2027, 3, 15), "done")]
    assert len(remarks) == 1 and "Notes" in remarks[0]


def test_importing_again_adds_nothing_whatever_changed(tmp_path):
    todos, file = Todos(tmp_path / "data.db"), [*TWO, TWO[0]]
    assert todos.merge(file) == (3, 0, 0)
    todos.change(1, status="done")
    todos.change(2, "Coffee", date(2027, 5, 1))
    assert todos.merge(file) == (0, 3, 1)
    assert todos.merge([*file, TWO[1]]).added == 1
    assert todos.merge(file, user="other").added == 3


def test_exported_cells_are_no_formulas(tmp_path):
    rows = [TWO[0]._replace(title=t)._asdict() for t in ("=1+1", "+1", "-1", "@A1", "{=A1}")]
    write_todos(tmp_path / "a.csv", rows)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert not any(row[0].startswith(tuple("=+-@")) for row in csv.reader(file))
    write_todos(tmp_path / "a.xlsx", rows)
    assert b"<f" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


PIECES = [*"'=\",;\t\n \x1b写é", "_x0041_", "<r>", "</r>", "&", "date", "007"]
TITLES = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@settings(max_examples=60)
@given(st.lists(st.tuples(TITLES, st.dates(), st.sampled_from(["pending", "done"])), max_size=5))
def test_an_export_imports_back_unchanged(tmp_path_factory, suffix, rows):
    todos = []
    for title, day, status in rows:
        with contextlib.suppress(UsageError):
            todos.append(Todo(clean_title(title), day, status))
    path = tmp_path_factory.getbasetemp() / f"export.{suffix}"
    write_todos(path, [todo._asdict() for todo in todos], replace=True)
    assert read_todos(path, NOW)[0] == todos
