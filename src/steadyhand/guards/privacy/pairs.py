"""Labels within text: `tel: 555 0134`, KEY=value, JSON, markup, and the columns of tables."""

from collections.abc import Iterator

from steadyhand.guards.privacy.labels import KEY, PART, STEMS, TOKEN, label_of, labelled
from steadyhand.guards.privacy.patterns import PLAIN, SECRET, Span, compiled

_KEY_START = r"[\w-]{0,30}(?: [A-Za-z']{2,12})?"  # matched backwards
_KEY_END = (
    r"(?:(?<=[ -~])[A-Za-z_-]{1,24})?(?:[0-9](?![0-9]))?"
    r"(?i: (?:security|number|no|num|line [12])\b){0,2}"
    r"(?:[号號][码碼]?)?"
)
_JOINT = (
    r"""(?P<firm>["'*\]]{0,2}(?:</\w{1,8}>)?\.? {0,8}(?::(?!//)|=>?)(?:\*\*)?[ \t]{0,40}"""
    r"""(?:</?\w{1,8}[^<>]{0,80}>\s{0,40}){0,3}|["'][^<>]{0,80}? (?:value|content)="""
    r"""|(?P<tag>["']?>)|(?:</\w{1,8}>\s{0,40}){1,2}<(?:td|dd|span)[^<>]{0,80}>)"""
    r"|(?: is|[是为]|\.)? {0,2}#?"
)
_QUOTED = r"""[\[(]?[bu]?(?:"((?:[^"\\\n]|\\.){0,4000})"|'((?:[^'\\\n]|\\.){0,4000})')"""
_NEXT_PAIR = r"[,;&| ] {0,2}[\w-]{1,30}(?: [A-Za-z]{1,12}(?==))?[:=]"
_BARE = {
    "ADDRESS": rf"""(?:(?!{_NEXT_PAIR}|(?<=[a-z]{{4}})\. |(?<![ -~]),|,[^ -~])"""
    rf"""[^\n\r<"|;。\x00]){{1,200}}""",
    SECRET: r"""(?![\[{(])(?:(?i:bearer|basic|token) )?(?:(?![,;&][\w ]{1,30}[:=])[!#-&(-;=?-~])+"""
    r"(?<![,;)}])",
}
_NUMBER = r"[0-9A-Za-z +().,/-]{1,60}"
_REST_OF_LINE = rf"""(?![\[{{(|>])(?:(?!{_NEXT_PAIR}| #|</)[^\n\r\x00]){{1,4000}}"""
_DELIMITERS = "|\t,;"


def find_pairs(text: str, lowered: str) -> Iterator[Span]:
    at = 0
    while stem := compiled(STEMS).search(lowered, at):
        before = compiled(_KEY_START).match(text[max(0, stem.start() - 44) : stem.start()][::-1])
        after = compiled(_KEY_END).match(text, stem.end())
        assert before and after  # both may be empty
        start, at = stem.start() - before.end(), after.end()
        if (label := label_of(text[start:at])) and label not in (PLAIN, PART):
            for span in _value(text, label, start, at):
                yield span
                at = span[1]


def _value(text: str, label: str, key_start: int, key_end: int) -> Iterator[Span]:
    joint = compiled(_JOINT).match(text, key_end)
    assert joint  # it may be empty
    at, firm, secret = joint.end(), joint["firm"], label in (SECRET, TOKEN, KEY)
    if joint["tag"] and "/" in text[max(0, key_start - 1) : key_start]:
        return  # a closing tag
    if (firm or joint[0]) and (quoted := compiled(_QUOTED).match(text, at)):
        group = quoted.lastindex or 0
        yield from labelled(label, quoted[group], quoted.start(group))
        return
    pattern = _BARE.get(SECRET if secret else label, _NUMBER)
    begins_line = text[max(0, key_start - 1) : key_start] in ("", "\n")
    if firm and label == SECRET and begins_line and " " not in text[key_start:key_end]:
        pattern = _REST_OF_LINE
    elif firm and text[key_end - 6 : key_end].lower() == "cookie":
        label, pattern = SECRET, r"""[^\s=]{1,80}=[^\n\r"'<]*"""
    if not (bare := compiled(pattern).match(text, at)):
        return
    # After 密码, Latin letters are no part of the sentence.
    stands_out = label == SECRET and text[key_start:key_end].endswith("密码") and bare[0].isalpha()
    if not (
        firm or (stands_out and len(bare[0]) > 4)
    ):  # in running text, a label is often just a word
        if secret and not compiled("[0-9]").search(bare[0]):
            return
        if (secret and not joint[0] and text[key_end - 1].isascii()) or label == "ADDRESS":
            return
        if secret and (
            len(bare[0]) < 6 or compiled(r"\w+-[a-z]+|[0-9-]{10}\.?").fullmatch(bare[0])
        ):
            return
    for span in labelled(label, bare[0], at):
        if span[0] > at + 1:
            break
        yield span


def find_columns(text: str) -> Iterator[Span]:
    """The cells under a telling header, in delimited text and in HTML."""
    if "<tr" in text:
        cells = compiled(r"<t[dh][^<>]{0,200}>(?:<[^/<>]{1,200}>){0,3}([^<]*)")
        rows = compiled(r"<tr(?:[^<]|<(?!tr))*+").finditer(text)
        yield from _under_headers(
            text, ([c.span(1) for c in cells.finditer(text, *r.span())] for r in rows)
        )
    if "\n" not in text:
        return
    head = text[:2000].split("\n")[:-1] or [""]
    for mark in _DELIMITERS:
        if any(
            header_labels([cell.strip('" \r\ufeff') for cell in line.split(mark)])
            for line in head[:6]
        ):
            yield from _under_headers(text, _delimited(text, mark))


def _delimited(text: str, mark: str) -> Iterator[list[tuple[int, int]]]:
    row = []
    cell = rf' *+(?:"((?:[^"]|""){{0,2000}}+)"|([^{mark}\r\n]*+))[^{mark}\n]*+([{mark}\n]|\Z)'
    for match in compiled(cell).finditer(text):
        row.append(match.span(2 if match[1] is None else 1))
        if match[3] != mark:
            yield row
            row = []


def _under_headers(text: str, rows: Iterator[list[tuple[int, int]]]) -> Iterator[Span]:
    labels: list[str | None] = []
    for row in rows:
        cells = [text[start:end] for start, end in row]
        if len(row) != len(labels):
            labels = header_labels(cells) or (labels if len(row) > 1 else [])
            continue
        for label, cell, (start, _) in zip(labels, cells, row, strict=True):
            if label and cell.strip("-: "):
                yield from labelled(label, cell, start)


def header_labels(cells: list[str]) -> list[str | None]:
    """The label of each column; empty if these cells are no header that says anything."""
    if len(cells) < 2 or any(
        len(cell) > 40 or compiled("[0-9]{2}|[:=]").search(cell) for cell in cells
    ):
        return []
    labels = [None if (label := label_of(cell.strip())) == PART else label for cell in cells]
    return labels if any(labels) else []
