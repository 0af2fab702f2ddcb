"""Reading arithmetic as people type it."""

import re
from collections.abc import Callable
from fractions import Fraction

from steadyhand.errors import UsageError
from steadyhand.toolkits.calculator.numbers import MOST_DIGITS, Arithmetic

_LONGEST = 2000
_DEEPEST = 50

# Not NFKC, which would turn 2² into 22.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(typed): ord(plain) for typed, plain in zip("×✕·÷−–。", "***/--.", strict=True)
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = {"**": "^", "x": "*", "of": "*", "√": "sqrt", "[": "(", "]": ")"}
_SCALES = {"万": 10**4, "亿": 10**8}
_TOKEN = re.compile(
    r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+|(?=\.[0-9]))(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?"
    r"|[a-z]+|\*\*|[^\s$¥￥€£]"
)
_DATE = re.compile(r"(?<![\d.])(?:19|20)\d\d([-/])(?:0\d|1[0-2])\1[0-3]\d(?![\d.])")


def evaluate(expression: str) -> tuple[str, bool]:
    """The result in decimal digits, and whether it is rounded. Raises UsageError."""
    if len(expression) > _LONGEST:
        raise UsageError("calculator.too_long", limit=_LONGEST)
    text = expression.translate(_PLAIN).lower().strip().rstrip("=? ").lstrip("=")
    if date := _DATE.search(text):
        raise UsageError("calculator.date", date=date[0])
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text)
    parser = _Parser([_SPELLINGS.get(token, token) for token in _TOKEN.findall(text)])
    try:
        value = parser.sum()
        parser.expect("")
        return parser.numbers.write(value), parser.numbers.rounded
    except ZeroDivisionError:
        raise UsageError("calculator.by_zero") from None
    except ArithmeticError:
        raise UsageError("calculator.too_large", limit=MOST_DIGITS) from None


class _Parser:
    """Recursive descent, a method for each level of precedence, working out values as it goes."""

    def __init__(self, tokens: list[str]) -> None:
        self.numbers = Arithmetic()
        self._tokens = [*tokens, "", ""]
        self._at = self._depth = 0

    def sum(self) -> Fraction:
        value, percentage = self._term()
        of_a_whole = percentage or value == 1  # as in 10% + 5%, or 1 + 5%
        while sign := self._take("+", "-"):
            term, percentage = self._term()
            if percentage and not of_a_whole:  # 200 + 10% is 220 to some and 200.1 to others
                raise UsageError("calculator.percent_of_what")
            value = self.numbers.bounded(value + term if sign == "+" else value - term)
        return value

    def expect(self, token: str) -> None:
        if self._tokens[self._at] != token:
            raise self._unexpected()
        self._at += 1

    def _term(self) -> tuple[Fraction, bool]:
        """A product, and whether it is a percentage and nothing else."""
        value = self._nested(self._signed)
        percentage = self._tokens[self._at - 1] == "%"
        while operator := self._take("*", "/", "%", "mod"):
            other, percentage = self._nested(self._signed), False
            if operator == "*":
                value *= other
            else:
                value = value / other if operator == "/" else value % other
            value = self.numbers.bounded(value)
        return value, percentage

    def _signed(self) -> Fraction:
        if sign := self._take("+", "-"):
            value = self._nested(self._signed)
            return -value if sign == "-" else value
        value = self._operand()
        while scale := self._take(*_SCALES):
            value = self.numbers.bounded(value * _SCALES[scale])
        # Before a number, % is the remainder.
        if not _is_number(self._tokens[self._at + 1]) and self._take("%"):
            value /= 100
        return self.numbers.power(value, self._nested(self._signed)) if self._take("^") else value

    def _operand(self) -> Fraction:
        if self._take("sqrt"):
            return self.numbers.power(self._nested(self._operand), Fraction(1, 2))
        name = self._take("abs", "round")
        if self._take("("):
            arguments = [self.sum()]
            if name == "round" and self._take(","):
                arguments.append(self.sum())
            self.expect(")")
            if name == "round":
                return self.numbers.round(*arguments)
            return abs(arguments[0]) if name else arguments[0]
        if name or not _is_number(token := self._tokens[self._at]):
            raise self._unexpected()
        self._at += 1
        if abs(int(token.partition("e")[2] or 0)) > _LONGEST:
            raise OverflowError
        return self.numbers.bounded(Fraction(token.replace(",", "")))

    def _nested(self, read: Callable[[], Fraction]) -> Fraction:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UsageError("calculator.too_deep", limit=_DEEPEST)
        value = read()
        self._depth -= 1
        return value

    def _take(self, *wanted: str) -> str | None:
        if (token := self._tokens[self._at]) not in wanted:
            return None
        self._at += 1
        return token

    def _unexpected(self) -> UsageError:
        if not (token := self._tokens[self._at]):
            return UsageError("calculator.unfinished")
        if token == ",":
            return UsageError("calculator.comma")
        return UsageError("calculator.unexpected", token=token[:40])


def _is_number(token: str) -> bool:
    return token.isascii() and token[-1:].isdigit()
