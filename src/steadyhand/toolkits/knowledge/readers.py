"""From a file to its passages."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from steadyhand import UsageError, textfiles
from steadyhand.errors import missing_extra
from steadyhand.toolkits.knowledge.passages import Block, Outline, Passage, Unit, passages
from steadyhand.toolkits.knowledge.word import word_blocks
from steadyhand.toolkits.secret_files import holds_private_key, is_secret

_MAX_TEXT_MB = 20
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s|(?=[\u4e00-\u9fff]))(.*)")
_UNDERLINE = re.compile(r"(=+|--+)\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_NOT_TEXT = re.compile("\0|\x1b\\[[0-9;]*m")  # with the colours of a saved terminal session
_pdfium = threading.Lock()  # the library is not thread-safe


def is_readable_type(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read(path: Path) -> list[Passage]:
    """Raises OSError, or UsageError with the reason why there is nothing to index."""
    if is_secret(path):
        raise UsageError("knowledge.secret")
    reader, unit = _READERS[path.suffix.lower()]
    found, size = [], 0
    for passage in passages(reader(path), unit):
        found.append(passage)
        _check_size(size := size + len(passage.text))
    if not found:
        raise UsageError("knowledge.empty" if unit == "line" else "knowledge.scanned")
    if holds_private_key("".join(each.text for each in found).encode()):  # in a PDF or docx
        raise UsageError("knowledge.secret")
    return found


def _check_size(size: int) -> None:
    if size > _MAX_TEXT_MB << 20:
        raise UsageError("knowledge.too_large", limit=_MAX_TEXT_MB)


def _lines(path: Path) -> list[str]:
    _check_size(path.stat().st_size)
    text = textfiles.decode(path.read_bytes())
    if text is None or text.count("\0") > 1 + len(text) // 1000:  # a stray one is no reason
        raise UsageError("knowledge.binary")
    text = _NOT_TEXT.sub("", text)
    return re.split("\r\n|\r|\n", text)  # as editors count; `splitlines` also cuts at form feeds


def _plain_blocks(path: Path) -> Iterator[Block]:
    return (Block(line, number) for number, line in enumerate(_lines(path), 1))


def _markdown_blocks(path: Path) -> Iterator[Block]:
    lines, outline, fence, columns = _lines(path), Outline(), "", ""
    has_front_matter = lines[0] == "---" and "---" in lines[1:]
    body = lines.index("---", 1) + 1 if has_front_matter else 0
    for at, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        text = line.strip()
        if fence or at < body:
            fence = "" if text.startswith(fence) and not text.strip("`~") else fence
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif heading := _HEADING.match(line):
            title = heading[2].strip()
            outline.enter(len(heading[1]), title.rstrip("#") if " #" in title[-7:] else title)
        elif text and text[0] not in "-*|>=" and _UNDERLINE.fullmatch(below):
            outline.enter(1 if below[0] == "=" else 2, text)
        columns = (columns or text) if text.startswith("|") else ""
        yield Block(line, at + 1, outline.path, columns)


def _pdf_blocks(path: Path) -> Iterator[Block]:
    try:
        import pypdfium2 as pdfium
    except ImportError as error:
        raise missing_extra("app", error) from error
    locked = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
    texts, size = [], 0
    try:
        with _pdfium, path.open("rb") as file, closing(pdfium.PdfDocument(file)) as document:
            for page in document:
                with closing(page):
                    texts.append(page.get_textpage().get_text_bounded())
                _check_size(size := size + len(texts[-1]))
    except pdfium.PdfiumError as error:
        code = "knowledge.encrypted" if error.err_code in locked else "knowledge.damaged"
        raise UsageError(code) from error
    for number, text in enumerate(texts, 1):
        # PDFium marks where it joined a word that was hyphenated at the end of a line.
        for line in re.sub("[\0\x02\ufffe]", "", text).splitlines():
            yield Block(line, number)


_READERS: dict[str, tuple[Callable[[Path], Iterator[Block]], Unit]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), (_markdown_blocks, "line")),
    **dict.fromkeys((".txt", ".text", ".rst"), (_plain_blocks, "line")),
    ".pdf": (_pdf_blocks, "page"),
    ".docx": (word_blocks, "paragraph"),
}
