"""Text that is a list: bullets, numbered lines, a table, or plain lines of one kind."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress

from steadyhand.jsondata import Json, loads

_MARKER = re.compile(
    r"[-*+–] |[•·▪●○◦☐☑✓✔✅□■]|\[[ xX✓]\] |\d{1,7}(?:\. |\.(?=[^\d\s.a-z])|[)、）．])"
    r"|[(（\[]\d{1,7}[)）\]]|[一二三四五六七八九十]{1,3}、|[①-⑳]"
)
_RULE = re.compile(r"[-=+|:─━ \t]{3,}")
_TITLE = re.compile(r"#{1,6} |【[^】]*】$|\*\*[^*]*\*\*$|={2,} |.*[:：]$")
_SUMMARY = re.compile(
    r"\(?(?:found|showing|total|you have|there are|here are)\b\D{0,20}\d"
    r"|\(?\d+ (?:rows?|results?|items?|records?|match(?:es)?)(?: found| in set| total)?[.)]?$"
    r"|(?:\.{3}|…) ?(?:and )?\d+ more"
    r"|[^共]{0,12}共(?:有|计|找到)? ?\d|(?:找到|总计|合计|还有)\D{0,3}\d",
    re.I,
)
_STATED = re.compile(
    r"(?:\d of|\bfound|\btotal:?(?= \d+ ?(?:rows|results|items|records))|共[有计]?|找到) ?"
    r"(\d[\d,]{0,12})(?![\d,.]| ?[元页])",
    re.I,
)
_FIELD = re.compile(r"([^\W\d][^\d:：=]{0,30})(?:: |：|=)")
_SENTENCE = re.compile(r"[a-z]{2}[.!?] [A-Z]|[。！？].|[.。!！?？,，;；{}]$")
_ONE_SENTENCE = re.compile(r"[^.。!！?？,，;；{}]{1,60}[.。]")
_CODE = re.compile(r"<[!/a-zA-Z]|(?:def|class|import|from|return|function|const) |[{}]$")
_NOT_OUTLINE = re.compile(r"[^\d\W]+| |(?<=\d)\d+")
_DIGIT = re.compile(r"\d")
_COLUMN_NAME = re.compile(
    r"id|name|title|status|date|type|e-?mail|city|姓名|名称|标题|状态|日期|编号", re.I
)
_BETWEEN_PARTS = re.compile(r"[|\t,，;()（）【】\[\]]|: |：| - | (?=\w{1,30}=)")
_SAMPLE = 200
_LONGEST_ITEM = 300


def rows_of_text(text: str) -> tuple[list[Json], int] | None:
    """The items and their total; None for prose, code or a single record."""
    if "\n" not in text:
        return None
    lines = [line.rstrip() for line in text.lstrip("\ufeff").split("\n") if line.strip()]
    frame: list[str] = []
    while len(lines) > 1 and len(frame) < 3 and _is_frame(lines[0]):
        frame.append(lines.pop(0))
    titled = bool(frame)
    if len(lines) > 1 and _SUMMARY.match(lines[-1]):
        frame.append(lines.pop())
    if not lines:
        return None
    rows = _json_lines(lines) or _marked(lines, titled) or _records(lines) or _table(lines)
    rows = rows or _plain(lines, titled)
    if not rows:
        return None
    stated = [int(n.replace(",", "")) for line in frame for n in _STATED.findall(line)]
    return rows, max([len(rows), *stated])


def _is_frame(line: str) -> bool:
    if len(line) > _LONGEST_ITEM or _MARKER.match(line):
        return False
    return bool(_TITLE.match(line) or _SUMMARY.match(line) or _RULE.fullmatch(line))


def _json_lines(lines: list[str]) -> list[Json] | None:
    with suppress(ValueError):
        return [loads(line) for line in lines] if lines[0].startswith("{") else None
    return None


def _marked(lines: list[str], titled: bool) -> list[Json] | None:
    indent = min((_indent(line) for line in lines if _MARKER.match(line.lstrip())), default=-1)
    if indent < 0:
        return None
    items: list[list[str]] = []
    others: list[str] = []  # headings, or the prose around a few bullets
    for line in lines:
        if items and _indent(line) > indent:
            items[-1].append(line)
        elif _MARKER.match(line, indent):
            items.append([line.strip()])
        else:
            others.append(line)
    prose = sum(len(line) for line in others if len(line) > 80)
    if len(items) < max(len(others), 1 if titled or others else 2) or prose > 40 * len(items):
        return None
    return ["\n".join(item) for item in items]


def _records(lines: list[str]) -> list[Json] | None:
    """Records of a field a line, each of which begins with the same field."""
    records: list[dict[str, str]] = []
    first = None
    for line in lines:
        if _RULE.fullmatch(line):
            continue
        if not (field := _FIELD.match(line)):
            return None
        if field[1] == (first := first or field[1]):
            records.append({})
        if field[1] in records[-1]:
            return None
        records[-1][field[1]] = line[field.end() :]
    return list(records) if len(records) > 1 and all(len(each) > 1 for each in records) else None


def fields_of(row: Json) -> dict[str, Json]:
    """A row as a record. The parts of a line are its columns: `7 | Rent (open)` has three."""
    if isinstance(row, dict):
        return row
    parts = _BETWEEN_PARTS.split(row, 12) if isinstance(row, str) else []
    cells = [cell for part in parts if (cell := part.strip(" -*"))]
    if len(cells) < 2:
        return {"value": row}
    named = (cell.partition("=") for cell in cells)
    return {
        name if value else f"column_{n}": value or name
        for n, (name, _, value) in enumerate(named, 1)
    }


def _table(lines: list[str]) -> list[Json] | None:
    for start in (0, 1):  # a title may stand above the header
        ruled = len(lines) > start + 1 and bool(_RULE.fullmatch(lines[start + 1]))
        body = [line for line in lines[start:] if not _RULE.fullmatch(line)]
        for split in _splitters(body[0]) if len(body) > 1 else ():
            with suppress(csv.Error):
                header, *sample = split(body[:_SAMPLE])
                fitting = sum(len(row) == len(header) for row in sample)
                if fitting > 0.8 * len(sample) and (ruled or _is_header(header, sample)):
                    return [_record(header, row) for row in split(body)[1:] if any(row)]
    return None


def _splitters(header: str) -> list[Callable[[list[str]], list[list[str]]]]:
    def by(mark: str) -> Callable[[list[str]], list[list[str]]]:
        if mark == "  ":
            return lambda lines: [re.split(" {2,}", line.strip()) for line in lines]
        edge = "| " if mark == "|" else ""
        return lambda lines: [
            [cell.strip() for cell in row]
            for row in csv.reader((f"{line.strip(edge)}\n" for line in lines), delimiter=mark)
        ]

    return [by(mark) for mark in ("|", "\t", ",", ";", "，", "  ") if mark in header.strip()]


def _is_header(header: list[str], rows: list[list[str]]) -> bool:
    if any(len(cell) > 30 or cell[:1].isdigit() or _SENTENCE.search(cell) for cell in header):
        return False
    return len(set(header)) == len(header) and any(
        _COLUMN_NAME.fullmatch(name)
        or (not _DIGIT.search(name) and all(_DIGIT.search("".join(row[n : n + 1])) for row in rows))
        for n, name in enumerate(header)
    )


def _record(header: list[str], row: list[str]) -> Json:
    extra = {str(n + 1): cell for n, cell in enumerate(row) if n >= len(header)}
    return dict(zip(header, row, strict=False)) | extra


def _plain(lines: list[str], titled: bool) -> list[Json] | None:
    if len(lines) > 2 and _RULE.fullmatch(lines[1]):
        lines, titled = lines[2:], True
    outlines = [_NOT_OUTLINE.sub("", line[:80]) for line in lines[:_SAMPLE]]
    shapes = [_DIGIT.sub("0", outline)[:2] for outline in outlines]
    alike = len(shapes) > 2 and len(set(shapes[1:])) == 1 and shapes[1].strip(".,。，!?")
    if alike and not titled and shapes[0] != shapes[1]:
        lines = lines[1:]  # a title, since it lacks what all the others share
    sample = lines[:_SAMPLE]
    if len(lines) < (1 if titled else 2) or any(_CODE.match(line.lstrip()) for line in sample):
        return None
    labels = [match[1] for line in sample if (match := _FIELD.match(line))]
    if 2 * len(labels) > len(sample) and len(set(labels)) > 1 and not titled:
        return None  # the fields of a record
    prose = sum(len(line) > _LONGEST_ITEM or bool(_SENTENCE.search(line)) for line in sample)
    ragged = len({_indent(line) for line in sample}) > 1
    if len(sample) > 2 and all(_ONE_SENTENCE.fullmatch(line) for line in sample):
        prose = 0
    if not alike and (ragged or 4 * prose >= len(sample)):
        return None
    return [line.strip() for line in lines]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
