"""Rounding a result to the digits that mean something. The page's format.js has the same rule."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from math import floor, log10

_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-6, 1e12
_MOST_DECIMALS = 8


def to_decimals(value: float, decimals: int) -> Decimal:
    """Round as a browser does, with a tie away from zero. Trailing zeros stay."""
    # Adding zero turns -0.0 into 0.0.
    return Decimal(value).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP) + 0


def to_digits(value: float, digits: int) -> Decimal | float:
    """Keep so many significant digits, but never fewer than the whole part has."""
    if not _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        return float(f"{value:.{digits}g}")
    return to_decimals(value, max(0, digits - 1 - floor(log10(abs(value)))))


def to_interval(value: float, interval: Sequence[float] | None) -> Decimal | float:
    """Round a value, or an end of its interval, to two digits of the interval's half-width."""
    half_width = (interval[1] - interval[0]) / 2 if interval else 0
    if not 0 < half_width < _LARGEST_PLAIN or abs(value) >= _LARGEST_PLAIN:
        return to_digits(value, 4)
    decimals = max(0, 1 - floor(log10(half_width)))
    return to_decimals(value, decimals) if decimals <= _MOST_DECIMALS else to_digits(value, 6)
