"""Decodes JCAMP-DX tables: plain numbers (AFFN, PAC) and compressed ones (SQZ, DIF, DUP)."""

import math
import re

import numpy as np

from ...core.errors import quote
from ...core.numerics.arrays import Floats
from ..source import Source

_DIGITS = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_PLAIN = re.compile(rf"[+-]?{_DIGITS}(?:[eE][+-]?[0-9]+)?|[^\s,;]")
# Among compressed values E is the digit 5, so an exponent needs a sign and two digits.
_COMPRESSED = re.compile(
    rf"[+-]?{_DIGITS}(?:[eE][+-][0-9]{{2}}[0-9]*)?|[@%A-Za-s][0-9]*\.?[0-9]*|[^\s,;]"
)
_ONLY_COMPRESSED = re.compile(r"[@%A-DF-Za-df-s]|(?:^|[\s,])[Ee]|[Ee][0-9]*[Ee]|[Ee](?![-+0-9])")
_COMMA_PAIRS = re.compile(r"\s*+(?:-?\d++,\d++,[ \t]++-?\d++,\d++\s*+)++")


def _leading_digits(positive: str, negative: str) -> dict[str, str]:
    return {letter: str(digit) for digit, letter in enumerate(positive)} | {
        letter: str(-digit) for digit, letter in enumerate(negative, 1)
    }


_SQUEEZED = _leading_digits("@ABCDEFGHI", "abcdefghi")
_DIFFERENCE = _leading_digits("%JKLMNOPQR", "jklmnopqr")
_REPEAT = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}


def decode_pairs(source: Source, table: str) -> Floats:
    """Decode an (XY..XY) table into an array of shape (points, 2)."""
    # Ocean's writer follows the locale: "176,36, 1479,043".
    if _COMMA_PAIRS.fullmatch(table):
        table = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", table)
    numbers = []
    for token in _PLAIN.finditer(table):
        numbers.append(_plain(source, token[0]))
        if len(numbers) > 2 * source.limits.max_channels + 1:
            source.check_shape(1, len(numbers) // 2)
    if len(numbers) % 2:
        raise source.damaged("an x has no y")
    return np.array(numbers).reshape(-1, 2)


def decode_ordinates(source: Source, table: str, n_points: int) -> Floats:
    """Decode the y values of an (X++(Y..Y)) table, which may not run past `n_points`."""
    lines = [line for line in table.split("\n") if line.strip()]
    squeezed = _ONLY_COMPRESSED.search(table) or any(map(_is_one_number_with_e, lines))
    tokens = _COMPRESSED if squeezed else _PLAIN
    values: list[float] = []
    checked = False
    for line in lines:
        decoded, ends_in_difference = _decode_line(source, tokens, line, n_points + 1)
        if not decoded:
            continue
        # After a difference, the next line repeats the last value as a check.
        if checked:
            check = decoded.pop(0)
            # Some writers end the table with a check of zero.
            is_filler = check == 0 and not decoded and len(values) == n_points
            if not is_filler and not math.isclose(check, values[-1], abs_tol=1e-6):
                raise source.damaged(f"the check value fails at the line {quote(line, 20)}")
        values += decoded
        checked = ends_in_difference
        if len(values) > n_points:
            raise source.damaged(f"it has more points than the {n_points} of ##NPOINTS")
    return np.array(values)


def _is_one_number_with_e(line: str) -> bool:
    """Spot a line such as 450E12, which is 450 and 512, since a line holds an x and a y."""
    return re.fullmatch(r"\s*-?[0-9.]+[Ee][0-9]+\s*", line) is not None


def _decode_line(
    source: Source, tokens: re.Pattern[str], line: str, most: int
) -> tuple[list[float], bool]:
    """Decode a line's y values, and tell whether the last was given as a difference."""
    found = (match[0] for match in tokens.finditer(line))
    next(found, None)  # The x, which FIRSTX, LASTX and NPOINTS give more exactly.
    values: list[float] = []
    step: float | None = None
    for token in found:
        letter, rest = token[0], token[1:]
        count = 1
        if letter in _SQUEEZED:
            values.append(float(_SQUEEZED[letter] + rest))
            step, count = None, 0
        elif letter in _DIFFERENCE and values:
            step = float(_DIFFERENCE[letter] + rest)
        elif letter in _REPEAT and values:
            count = int(min(float(_REPEAT[letter] + rest), most + 1)) - 1
        else:
            values.append(_plain(source, token))
            step, count = None, 0
        if len(values) + count > most:
            raise source.damaged(f"it has more points than the {most - 1} of ##NPOINTS")
        for _ in range(count):
            values.append(values[-1] + (step or 0))
    return values, step is not None


def _plain(source: Source, token: str) -> float:
    if token == "?":
        raise source.refuse("it marks some points as invalid (?). Export a range without them.")
    try:
        return float(token)
    except ValueError:
        raise source.damaged(f"its data hold {quote(token)} where a number belongs") from None
