"""Finds the rows of means, totals and standard deviations that people put under their samples."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby

import numpy as np

from ...core.data.numerals import OTHER_MARK, respell
from ...core.numerics.arrays import Floats
from .grid import numbers_in

_LAST_ROWS = 8
"""A table that has statistics anywhere has some this near to its end."""
_MEAN = "mean|average|avg|mittel(?:wert)?|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde|平均"
_TOTAL = "(?:grand |sub)?totals?|sum|summe|gesamt|somme|suma|totale|totaal|合計|合计"
_SPREAD = r"s\.?d|st(?:an)?d?(?:ard)?[. _]*(?:dev(?:iation)?|abw)|std|standardabweichung|écart.type"
_STATISTICS: dict[str, Callable[[Floats], list[float]]] = {
    f"{_MEAN}|{_TOTAL}": lambda values: [values.mean(), values.sum()],
    _SPREAD: lambda values: [values.std(ddof=1), values.std()],
    "median": lambda values: [float(np.median(values))],
    "min(?:imum)?": lambda values: [values.min()],
    "max(?:imum)?": lambda values: [values.max()],
    "n|count": lambda values: [len(values)],
}
_FOLLOWERS = r"%? ?(?:cv|rsd) ?(?:%|\(%\))?|sem?|var(?:iance)?|range|\d\d%"
"""These labels are not checked, and count only below one that is."""
_LABEL = re.compile(rf"(?i)(?:{'|'.join(_STATISTICS)}|{_FOLLOWERS})[.:]?")
_MEAN_OR_TOTAL = re.compile(rf"(?i)(?:{_MEAN}|{_TOTAL})[.:]?")


def is_mean_or_total(label: str) -> bool:
    return _MEAN_OR_TOTAL.fullmatch(label) is not None


def find_summaries(labels: list[str], columns: Callable[[], Sequence[list[str]]]) -> list[int]:
    """Give the rows that `labels` calls statistics, if the numbers in `columns` bear them out.

    A word alone proves nothing, since Total sells oil and SD is a state. So each run of such rows
    must start with the statistic that it names, of its own group or of all the rows above.
    """
    if not any(map(_LABEL.fullmatch, labels[-_LAST_ROWS:])):
        return []
    is_labelled = [_LABEL.fullmatch(label) is not None for label in labels]
    numbers, found, samples = columns(), [], []
    group: list[int] = []
    for labelled, run in groupby(range(len(labels)), is_labelled.__getitem__):
        rows = list(run)
        if not labelled:
            group = rows
            samples += rows
            continue
        scopes = [group, samples] if rows[-1] >= len(labels) - _LAST_ROWS else [group]
        if not any(_sums_up(labels[rows[0]], rows[0], scope, numbers) for scope in scopes):
            return []
        found += rows
    return found


def _sums_up(label: str, row: int, samples: list[int], columns: Sequence[list[str]]) -> bool:
    """Tell whether most of a row's numbers are the statistic of `samples` that it names."""
    names = (name for name in _STATISTICS if re.fullmatch(rf"(?i)(?:{name})[.:]?", label))
    if (name := next(names, None)) is None:
        return False
    votes = [
        any(_rounds_to(value, cells[row]) for value in _STATISTICS[name](np.array(above)))
        for cells in columns
        if numbers_in([cells[row]]) and len({*(above := _numbers(cells, samples))}) > 1
    ]
    return 2 * sum(votes) > len(votes)


def _numbers(cells: list[str], rows: list[int]) -> list[float]:
    return numbers_in([cells[row] for row in rows])


def _rounds_to(value: float, cell: str) -> bool:
    """Allow for the rounding of the cell, and a little for that of the numbers above it."""
    for written in filter(None, (respell(cell, mark) for mark in OTHER_MARK)):
        last_digit = 10.0 ** min(int(Decimal(written).as_tuple().exponent), 0)
        if abs(value - float(written)) <= max(0.51 * last_digit, 1e-3 * abs(value)):
            return True
    return False
