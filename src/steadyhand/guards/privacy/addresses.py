"""E-mail and street addresses, by their shape."""

import re
from collections.abc import Iterator

from steadyhand.guards.privacy.patterns import HAN, Span, compiled, words

_LOCAL = "A-Za-z0-9À-ɏ._%+'-"
_DOMAIN = r"(?:[A-Za-z0-9À-ɏ-]{1,63}\.){1,8}(?:[A-Za-z]{2,24}|中国)"
_EMAIL = rf"(?<![{_LOCAL}])[._%+'-]*+([{_LOCAL}]++@{_DOMAIN})"
_SPACED_EMAIL = rf"(?<![{_LOCAL}])([{_LOCAL}]++ ?@ {_DOMAIN}(?<=com|org|net|edu|\.cn|\.uk))"
_HAN_EMAIL = rf"({HAN}{{1,4}}@{_DOMAIN})"
_NOT_EMAIL = r"git@.*|.*@[1-4]x\.(?:png|jpe?g|webp|gif|svg)"

_NUMBER = "(?:[0-9]{1,5}(?:-[0-9]{1,4})?|[一二三四五六七八九十百零〇]{1,6})"
_PART = rf"(?:[A-Za-z]?{_NUMBER}|[A-Za-z])"
_BUILDING = rf"{_PART} ?(?:[号號][楼樓院]|[栋棟幢座])"
_UNIT = rf"{_PART} ?(?:[号號][楼樓院]?|单元|[栋棟幢座层楼樓室房户期区弄组门])"
_INSIDE = (
    rf"(?:[ -]?(?:(?:(?![的和与或在到是请]){HAN}|[A-Z]){{1,12}}?"
    r"(?:(?<=[厦心场园苑区寓城村际馆府庭湾A-Z]))"
    rf" ?)??{_UNIT}){{0,7}}(?:(?<=[元栋幢座楼层])-?[0-9]{{3,4}}(?![0-9年元]))?"
)
_CHINESE_CORE = (
    r"(?:(?:(?<![线铁电思网])路|街|(?<![知报频通渠轨跑车味难赛])道|[巷弄村]|胡同|[东西南北]里)"
    rf"[东西南北中]?(?:{_NUMBER}?[段条组巷])? ?[甲乙丙]?{_NUMBER} ?"
    r"(?:[号號](?!线|会议|出口|口|站台|航站|门)[楼樓院]?|弄)"
    rf"|(?:小区|[花家]园|公寓|大厦|[苑村城湾庭府里]|广场)(?:{_PART}[期区])? ?{_BUILDING}"
    rf"|(?:[号號]楼|[栋幢座]) ?{_PART}单元)"
)
_CHINESE_NAME = rf"(?:{HAN}{{2}})?(?:(?![到在于往至是为址的住去从]){HAN}|[A-Z0-9])*"

_SURE = "street st avenue ave road rd boulevard blvd"
_LIKELY = (
    "drive dr lane ln way court ct place pl square sq terrace parkway pkwy highway hwy circle "
    "crescent close gardens grove mews row loop plaza trail alley"
)
_LEADING = "rue avenue boulevard chemin via viale piazza calle avenida carrer paseo rua"
_STREET_WORDS = words(f"{_SURE} {_LIKELY} {_LEADING} broadway box")
_ENDINGS = "stra(?:ß|ss)e|str\\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vägen|vej"
_NO_NAME = (
    "the|an?|of|on|in|at|to|by|for|from|and|or|per|down|up|off|across|new(?= [a-z])|more|other"
    "|(?:mile|minute|min|hour|day|block|meter|metre|lane|way|year)s?|k?m|am|pm|is|are|was|were"
)
_HOUSE = r"(?<![\w:.$€£/-])(?:No\. ?)?[0-9]{1,6}[A-Za-z]?(?:[-/][0-9]{1,5})?"
_FLAT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|room|rm|floor|fl|building|bldg)\.? #?|# ?)"
    r"(?:[A-Z]?[0-9]{1,5}[A-Za-z]?|[A-Z]\b)"
)
_NAME = rf"(?:(?!(?i:{_NO_NAME}) )[A-ZÀ-Þ][\w'.-]{{0,24}}|[0-9]{{1,3}}(?:st|nd|rd|th))"
_ANY_CASE_NAME = rf"(?:(?!(?i:{_NO_NAME}) )[\w'.-]{{1,24}})"
_NO_NOUN = r"(?! (?!(?:in|on|at|and|or|by|for|to|near|is|was|before|after|today|tomorrow)\b)[a-z])"
_TOWN = r"(?:[A-Z][A-Za-z.'-]{1,20},? ){1,4}"
_POSTCODE = r"(?:[A-Z]{2} [0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z][A-Z0-9])"


def _any(names: str) -> str:
    return f"(?:{'|'.join(names.split())})"


_WESTERN = (
    rf"(?:{_FLAT},? ){{0,3}}(?:{_HOUSE},? (?:"
    rf"(?:{_NAME} ){{1,4}}(?:(?i:{_any(_SURE)})\b(?! Journal)"
    rf"|{_any(f'{_LIKELY.title()} {_LIKELY.upper()}')}\b{_NO_NOUN})"
    rf"|(?:{_ANY_CASE_NAME} ){{1,2}}{_any(_SURE)}\b{_NO_NOUN}"
    rf"|(?:{_NAME} )?Broadway\b{_NO_NOUN}"
    rf"|(?:bis )?(?i:rue|avenue|boulevard|chemin) (?:d[eu]s? |la |[dl]'){{0,2}}"
    rf"{_NAME}(?: {_NAME})?)"
    rf"|\b{_any(_LEADING.title())} (?:(?:de|del|della|di|da|la) ){{0,2}}"
    rf"(?:[A-Z][a-zß-ÿ]{{2,20}},? ){{1,3}}"
    r"[0-9]{1,4}\b(?![.:][0-9])"
    r"|\b(?i:p\.? ?o\.? box) [0-9]{1,6})"
    rf"(?:\.? (?:[NS][EW]?|[EW])\b)?(?:\.?,? {_FLAT}){{0,3}}(?:\.?[,\n] ?{_TOWN}{_POSTCODE}\b)?"
)
_COMPOUND = (
    rf"\b[A-ZÄÖÜ][\w-]{{2,30}}?(?: (?=[A-Z]))?(?i:{_ENDINGS}) [0-9]{{1,4}}[a-z]?\b(?![.:][0-9])"
)


def find_emails(text: str) -> Iterator[Span]:
    patterns = [_EMAIL] if text.isascii() else [_EMAIL, _HAN_EMAIL]
    for pattern in [*patterns, _SPACED_EMAIL] if "@ " in text else patterns:
        for match in compiled(pattern).finditer(text):
            if not compiled(_NOT_EMAIL).fullmatch(match[1]):
                yield *match.span(1), "EMAIL"


def find_streets(text: str, lowered: str) -> Iterator[Span]:
    if not text.isascii() and compiled("[号號弄栋棟幢座]").search(text):
        yield from _chinese(text)
    if " " not in text or not compiled("[0-9]").search(text):
        return
    if not _STREET_WORDS.isdisjoint(compiled("[a-z]+").findall(lowered)):
        yield from map(_address, compiled(_WESTERN).finditer(text))
    if compiled(f"(?:{_ENDINGS}) [0-9]").search(lowered):
        yield from map(_address, compiled(_COMPOUND).finditer(text))


def _address(match: re.Match[str]) -> Span:
    return *match.span(), "ADDRESS"


def _chinese(text: str) -> Iterator[Span]:
    end = 0
    while core := compiled(_CHINESE_CORE).search(text, end):
        # No space marks where it begins, so read backwards up to a word such as 到 or 在.
        before = text[max(end, core.start() - 32) : core.start()][::-1]
        name = compiled(_CHINESE_NAME).match(before)
        inside = compiled(_INSIDE).match(text, core.end())
        assert name and inside  # both may be empty
        end = inside.end()
        yield core.start() - name.end(), end, "ADDRESS"
