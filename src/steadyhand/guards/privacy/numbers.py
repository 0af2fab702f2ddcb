"""Phone, ID and card numbers, by their shape."""

from collections.abc import Callable, Iterator

from steadyhand.guards.privacy.labels import follows_plain_label
from steadyhand.guards.privacy.patterns import TEN_DIGITS, Span, compiled

_ENOUGH_DIGITS = r"[0-9](?:[ ().-]{0,3}[0-9]){8}|\+[1-9]"
_START = r"[0-9+(](?<![0-9A-Za-z].)(?<![0-9]\..)(?<![$¥€£].)(?=[0-9 ().+-]{8})"
_END = r"(?![0-9A-Za-z]|\.(?!0(?![0-9]))[0-9]| ?[元%])"
_EXTENSION = r"(?: ?(?:x|ext\.? ?|转|分机)[0-9]{1,6})?"
# Not a piece of a UUID, or of another code in several groups.
_ALONE = r"(?<![0-9a-fA-F]{3}-)(?<![0-9]{4} [0-9]{4} )"
_BIRTHDAY = r"[ -]?(?:0[1-9]|1[0-2])[ -]?(?:0[1-9]|[12][0-9]|3[01])[ -]?"
_REGION = r"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])[0-9]{4}[ -]?"
_CHINA = r"(?:\(?(?:\+|00)? ?86\)?[ -]{0,2})"
_ISSUERS = {  # by the number's length
    14: "3[0689]",
    15: "3[47]",
    16: "4|5[1-5]|2(?:2[2-9]|[3-6]|7[0-2])|35|6(?:011|2|4[4-9]|5)",
    17: "62",
    18: "62",
    19: "62|4|9558",
}
_IBAN = r"(?<![0-9A-Za-z])[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?(?![0-9A-Za-z])"


def _digits(text: str) -> str:
    return text if text.isdigit() else "".join(filter(str.isdigit, text))


def _is_card(text: str) -> bool:
    digits = _digits(text)
    if len(digits) not in _ISSUERS or not compiled(_ISSUERS[len(digits)]).match(digits):
        return False
    if digits.startswith("62") and len(digits) in (
        16,
        19,
    ):  # not every UnionPay card has a checksum
        return True
    if (
        digits[0] in "45" and not text.isdigit()
    ):  # its groups say enough, even with a digit mistyped
        return True
    doubled = (int("0246813579"[int(digit)]) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _is_international(text: str) -> bool:
    if text.count(".") == 1:  # a signed decimal, unless in the form that registrars use
        return bool(compiled(r"\+[0-9]{1,3}\.[0-9]{9,}").fullmatch(text))
    if compiled(r"\+[0-9]{1,3}(?:[ .][0-9]{3})*[ .]000|.*\.[0-9]{5}.*").fullmatch(text):
        return False  # an amount or coordinates
    return len(text) > 10 or not text[1:].isdigit()


def _is_national(text: str) -> bool:
    return 10 <= len(_digits(text)) <= 12


def _is_unsorted(text: str) -> bool:
    pairs = text.replace(".", " ").split()
    return (
        pairs != sorted(pairs) or pairs[-1] > "60"
    )  # days, hours and lottery numbers come in order


# The first that fits wins.
_SHAPES: list[tuple[str, str, Callable[[str], bool]]] = [
    ("PHONE", rf"{_CHINA}?1[3-9][0-9](?:[ .-]{{0,3}}[0-9]{{4}}){{2}}{_EXTENSION}", bool),
    ("ID", rf"{_REGION}(?:19|20)[0-9]{{2}}{_BIRTHDAY}[0-9]{{3}}[0-9Xx]", bool),
    ("CARD", rf"{_ALONE}[2-69][0-9]{{3}}(?:[ -][0-9]{{4}}){{3}}[ -][0-9]{{3}}", _is_card),
    ("CARD", rf"{_ALONE}[2-6][0-9]{{3}}(?:[ .-]{{1,2}}[0-9]{{4}}){{3}}(?!-\w)", _is_card),
    ("CARD", r"[2-69][0-9]{13,18}|3[0-9]{3}[ -][0-9]{6}[ -][0-9]{4,5}|62[0-9]{4} [0-9]+", _is_card),
    ("ID", rf"{_REGION}[2-9][0-9]{_BIRTHDAY}[0-9]{{3}}", str.isdigit),
    ("ID", rf"{_ALONE}(?!000|666)[0-9]{{3}}([ -])(?!00)[0-9]{{2}}\1[0-9]{{4}}(?!-\w)", bool),
    (
        "PHONE",  # North America
        rf"{_ALONE}(?:\+?1[ .-]?)?(?:\([0-9]{{3}}\)[ -]?[0-9]{{3}}[ .-]?"
        rf"|[0-9]{{3}}([.-])[0-9]{{3}}\1"
        rf"|(?<![0-9] )[2-9][0-9]{{2}} [0-9]{{3}}(?:-|(?<!00) ))[0-9]{{4}}{_EXTENSION}(?!-\w)",
        bool,
    ),
    (
        "PHONE",
        rf"(?:\(\+|\+|{_ALONE}00(?=86|[0-9]{{1,3}} ))"
        rf"[1-9](?:[ ().-]{{0,2}}[0-9]){{7,14}}(?!:[0-9])",
        _is_international,
    ),
    (
        "PHONE",
        r"(?<![0-9] )(?:1 [3-9](?: [0-9]){9}|[0-9]{3} - [0-9]{3} - [0-9]{4})(?! [0-9])",
        bool,
    ),
    ("PHONE", r"(?<![0-9] )1[3-9][0-9]{2}[ -][0-9]{3}[ -][0-9]{4}", bool),
    *(
        (
            "PHONE",  # with a trunk prefix, as in China, Britain and much of the world
            rf"{_ALONE}(?:\(0[1-9][0-9]{{0,3}}\)[ -]?|0[1-9][0-9]{{0,3}}[ /-]){rest}(?!:[0-9])",
            _is_national,
        )
        for rest in ("[0-9]{6,8}", "[0-9]{3,4}[ -][0-9]{3,4}(?!-[0-9])")
    ),
    ("PHONE", rf"{_ALONE}0(?:(?:10|2[0-9]|[3-9][0-9]{{2}})[2-9][0-9]{{7}}|[3-9][0-9]{{9}})", bool),
    ("PHONE", r"(?<![0-9][ .])0[1-9](?:[ .][0-9]{2}){4}(?![ .:][0-9])", _is_unsorted),
]
_BOUNDED = [(kind, f"(?:{shape}){_END}", fits) for kind, shape, fits in _SHAPES]
# Dates with a time, and Unix times: the commonest long numbers.
_TIME = (
    r"(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9](?![0-9])|1[0-9]{9}(?:[0-9]{3})*(?![0-9Xx])(?<!\d{18})"
)


_BEFORE_PHONE = (
    r"(?:(?i:\b(?:call|dial|ring|text|sms|reach|contact|voicemail|(?:my|his|her|their|s) number)"
    r"(?:ed|ing)?\b)|联系|拨打|[致回来]电|短信)[^0-9\n.;=#$]{0,24}\Z"
    r"|[A-Z][a-z]+ (?!Corp|Inc|Ltd|Co\b)[A-Z][a-z]+(?:, ?| \(| - )\Z"  # a person's name
)
_NO_UNIT = r"(?! (?:[a-z]{3,}s|USD|EUR|GBP|CNY)\b)"
# British insurance numbers, and Hong Kong's identity cards
_LETTERED_ID = r"[A-Z](?<![A-Za-z0-9].)(?:[A-Z](?: [0-9]{2}){3} [A-D]\b|[A-Z]?[0-9]{6}\([0-9A]\))"


def find_numbers(text: str) -> Iterator[Span]:
    if compiled(_ENOUGH_DIGITS).search(text):
        at = 0
        while start := compiled(_START).search(text, at):
            at = start.end()
            if time := compiled(_TIME).match(text, start.start()):
                at = time.end()
            elif span := _number_at(text, start.start()):
                at = span[1]
                if start[0] in "+(" or not follows_plain_label(text, span[0]):
                    yield span
    if " " in text or "(" in text:
        yield from ((*match.span(), "ID") for match in compiled(_LETTERED_ID).finditer(text))
    if len(text) >= 15:
        yield from _ibans(text)


def _number_at(text: str, at: int) -> Span | None:
    for kind, shape, fits in _BOUNDED:
        if (match := compiled(shape).match(text, at)) and fits(match[0]):
            return at, match.end(), kind
    if match := compiled(TEN_DIGITS + _END + _NO_UNIT).match(text, at):
        is_key = text.startswith('":', match.end())
        if is_key or compiled(_BEFORE_PHONE).search(text[max(0, at - 40) : at]):
            return at, match.end(), "PHONE"
    return None


def _ibans(text: str) -> Iterator[Span]:
    if not compiled("[A-Z][A-Z][0-9][0-9]").search(text):
        return
    for match in compiled(_IBAN).finditer(text):
        groups = match[0].split()
        while len(code := "".join(groups)) >= 15:
            if int("".join(str(int(each, 36)) for each in code[4:] + code[:4])) % 97 == 1:
                yield match.start(), match.start() + len(" ".join(groups)), "CARD"
                break
            groups.pop()  # it may be the next word
