"""Fractions that stay exact while they are small, and know when they no longer are."""

import decimal
import math
from decimal import Decimal
from fractions import Fraction

from steadyhand.errors import UsageError

MOST_DIGITS = 1000  # before the decimal point, or zeros after it
_EXACT_BITS = 8000
_WORKING_DIGITS = 100
_SHOWN_DIGITS = 20
_LARGEST = Fraction(10**MOST_DIGITS)


class Arithmetic:
    """The operations of one calculation."""

    def __init__(self) -> None:
        self.rounded = False
        self._context = _context(_WORKING_DIGITS)

    def bounded(self, value: Fraction) -> Fraction:
        if value and not 1 / _LARGEST <= abs(value) < _LARGEST:
            raise OverflowError
        if _bits(value) <= _EXACT_BITS:
            return value
        self.rounded = True
        return Fraction(_decimal(value, self._context))

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        up, root = exponent.numerator, exponent.denominator
        if not base and up < 0:
            raise ZeroDivisionError
        if base < 0:
            if root % 2 == 0:
                raise UsageError("calculator.not_real")
            return self.power(-base, exponent) * (-1 if up % 2 else 1)
        if base == 1 or (not base and up):
            return base
        small = abs(up) * _bits(base) <= _EXACT_BITS
        if small and root == 1:
            return self.bounded(base**up)
        context = self._context
        # A large exponent magnifies whatever is cut off the base.
        precise = _decimal(base, _context(_WORKING_DIGITS + len(str(int(exponent)))))
        result = Fraction(context.power(precise, _decimal(exponent, context)))
        simple = result.limit_denominator(10**40)  # a root may come out even, as that of 6.25 does
        if small and root * _bits(simple) <= _EXACT_BITS and simple**root == base**up:
            return self.bounded(simple)
        self.rounded = True
        return self.bounded(result)

    def round(self, value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
        """Halves go away from zero, as at school and on invoices."""
        if places.denominator != 1:
            raise UsageError("calculator.places")
        scale = self.power(Fraction(10), places)
        whole = math.floor(abs(value) * scale + Fraction(1, 2))
        result = (whole if value >= 0 else -whole) / scale
        self.rounded |= result != value
        return result

    def write(self, value: Fraction) -> str:
        """All its digits, if they end soon enough."""
        whole_digits = len(str(abs(int(value))))
        number = _decimal(value, _context(whole_digits + _WORKING_DIGITS))
        if self.rounded or Fraction(number) != value:
            self.rounded = True
            # Cents are kept, but no more digits than were worked with.
            shown = whole_digits + 2 if whole_digits < _WORKING_DIGITS // 2 else 0
            number = _context(max(_SHOWN_DIGITS, shown)).normalize(number)
            if not -_SHOWN_DIGITS < number.adjusted() < _WORKING_DIGITS // 2:
                return f"{number:e}"
        return f"{number:f}"


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _decimal(value: Fraction, context: decimal.Context) -> Decimal:
    return context.divide(value.numerator, value.denominator)


def _context(digits: int) -> decimal.Context:
    traps = [decimal.Overflow, decimal.Underflow, decimal.InvalidOperation]
    limit = 2 * MOST_DIGITS
    return decimal.Context(digits, decimal.ROUND_HALF_UP, -limit, limit, traps=traps)
