"""A reply's body as a model can read it."""

import contextlib
import re
from html.parser import HTMLParser
from urllib.parse import urljoin

from steadyhand import jsondata
from steadyhand.jsondata import JsonObject
from steadyhand.textfiles import decode

_BINARY = re.compile(r"(image|audio|video|font)/(?!svg)|application/(pdf|zip|gzip)$")
_DECLARED = re.compile(rb"""(?:<meta[^>]{0,200}charset|<\?xml[^>]{0,40}encoding)=["']?([\w-]+)""")
# Not every codec of Python is a charset: "punycode" takes quadratic time.
_WEB_CHARSET = re.compile(r"utf-?(8|16)|gb|big5|shift|euc|iso|latin|windows|cp\d|koi8")
_HIDDEN = {"script", "style", "template", "svg"}
_BLOCKS = re.compile(
    r"p|div|br|hr|h[1-6]|[uod]l|li|d[td]|table|tr|caption|pre|blockquote|section|article|main"
    r"|header|footer|nav|aside|form|option|figcaption|summary|address|title"
)
_MAX_LINKS = 1000  # each may grow by the length of the page's own address
_SPACES = re.compile(r"\s+")


def text_of(body: bytes, kind: str, charset: str | None) -> str | None:
    """None if the body is not text."""
    if _BINARY.match(kind):
        return None
    if not charset and "ml" in kind and (declared := _DECLARED.search(body[:2048].lower())):
        charset = declared[1].decode()
    if charset and _WEB_CHARSET.match(charset.lower()):
        with contextlib.suppress(LookupError, ValueError):
            return body.decode(charset).removeprefix("\ufeff")
    return decode(body)


def read_body(text: str, kind: str, url: str) -> JsonObject:
    """JSON as data, a page as its text, and anything else as it is."""
    with contextlib.suppress(ValueError):
        # Many APIs label their JSON as text or HTML.
        if kind.endswith("json") or text.lstrip().startswith(("{", "[")):
            data = jsondata.loads(text)
            if not jsondata.too_deep([[data]]):
                return {"data": data}
    with contextlib.suppress(ValueError):
        if "html" in kind:
            return {"text": _Page(url).read(text)}
    return {"text": text}


class _Page(HTMLParser):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._url = url
        self._pieces: list[str] = []
        self._hidden = 0
        self._preformatted = False
        self._link = ""
        self._links = 0

    def read(self, markup: str) -> str:
        # The tag flushes the last text. close() would too, but is quadratic on unclosed tags.
        self.feed(f"{markup}<br>")
        lines = (line.rstrip() for line in "".join(self._pieces).splitlines())
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden += tag in _HIDDEN
        self._preformatted |= tag == "pre"
        if _BLOCKS.fullmatch(tag):
            self._pieces.append("\n")
        if tag == "li":
            self.handle_data("- ")
        elif tag in ("td", "th"):
            self.handle_data(" | ")
        elif tag == "img":
            self.handle_data(dict(attrs).get("alt") or "")
        elif tag == "a":
            self._link = dict(attrs).get("href") or ""

    def handle_endtag(self, tag: str) -> None:
        self._hidden = max(0, self._hidden - (tag in _HIDDEN))
        self._preformatted &= tag != "pre"
        if _BLOCKS.fullmatch(tag):
            self._pieces.append("\n")
        elif tag == "a" and self._link and self._links < _MAX_LINKS:
            self._links += 1
            link, self._link = self._link, ""
            if not link.startswith(("#", "javascript:", "data:")):
                with contextlib.suppress(ValueError):
                    self.handle_data(f" ({urljoin(self._url, link)})")

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        if not self._preformatted:
            data = _SPACES.sub(" ", data)
            if not self._pieces or self._pieces[-1].endswith(("\n", " ")):
                data = data.lstrip()
        if data:
            self._pieces.append(data)

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """As a browser does; the inherited one raises on what it does not know."""
        return self.parse_bogus_comment(i, bool(report))
