"""The text of a Word document, in reading order.

Read from its XML, because python-docx leaves out tracked insertions, form fields and text boxes.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from steadyhand import UsageError
from steadyhand.toolkits.knowledge.passages import Block, Outline

_MAX_XML_MB = 100
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the wrapping of an encrypted document, or an old .doc
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BODY_TEXT = 9  # Word's outline level for what is no heading


def word_blocks(path: Path) -> Iterator[Block]:
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UsageError("knowledge.encrypted")
    try:
        with zipfile.ZipFile(path) as archive:
            body, styles = _part(archive, "document"), _part(archive, "styles")
            notes = [_part(archive, "footnotes"), _part(archive, "endnotes")]
        if not len(body):
            raise UsageError("knowledge.damaged")
        yield from _blocks(body, notes, _heading_levels(styles))
    except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, RuntimeError) as error:
        raise UsageError("knowledge.damaged") from error


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    for member in archive.infolist():
        if re.fullmatch(rf"word/{name}\d*\.xml", member.filename):
            if member.file_size > _MAX_XML_MB << 20:
                raise UsageError("knowledge.too_large", limit=_MAX_XML_MB)
            return fromstring(archive.read(member))
    return Element(name)


def _blocks(body: Element, notes: list[Element], levels: dict[str, int]) -> Iterator[Block]:
    number = 0
    for part in (body, *notes):
        outline = Outline()
        for element in _find(part, "p", "tbl"):
            if _name(element) == "tbl":
                rows = [" | ".join(map(_cell, _find(row, "tc"))) for row in _find(element, "tr")]
                for row in filter(lambda row: row.strip(" |"), rows):
                    yield Block(row, number := number + 1, outline.path, rows[0])
            elif text := _text(element).strip():
                style = _value(element, "pPr/{*}pStyle")
                if (level := _level(element, levels.get(style, _BODY_TEXT))) < _BODY_TEXT:
                    outline.enter(level, text)
                yield Block(text, number := number + 1, outline.path)


def _heading_levels(styles: Element) -> dict[str, int]:
    """By style id. Ids differ with Word's language; the names of built-in styles do not."""
    levels: dict[str, int] = {}
    for style in _find(styles, "style"):
        built_in = re.fullmatch("heading ([1-9])", _value(style, "name").lower())
        inherited = levels.get(_value(style, "basedOn"), _BODY_TEXT)
        level = int(built_in[1]) - 1 if built_in else inherited
        levels[_attribute(style, "styleId")] = _level(style, level)
    return levels


def _level(element: Element, default: int) -> int:
    level = _value(element, "pPr/{*}outlineLvl")
    return int(level) if re.fullmatch("[0-9]", level) else default


def _cell(cell: Element) -> str:
    return " ".join(_text(cell).split())


def _text(element: Element) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    inner = "" if name in _NOT_SHOWN else "".join(map(_text, element))
    return f"\n{inner}\n" if name == "p" else _SIGNS.get(name, inner)


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names."""
    for child in parent:
        if _name(child) in names:
            yield child
        elif _name(child) not in _NOT_SHOWN:
            yield from _find(child, *names)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]  # the namespace differs in Strict documents


def _value(element: Element, path: str) -> str:
    found = element.find(f"{{*}}{path}")
    return "" if found is None else _attribute(found, "val")


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
