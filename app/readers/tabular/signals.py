"""Chooses the columns of an export that are axes and spectra, and finds the spectra's names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ...core.data.cells import Cell, as_text, is_missing
from ...core.errors import quote
from ..labels import SIGNAL_ORDER, signal_in
from .grid import Grid, Row, is_steady, numbers_in
from .headings import Role, roles
from .summaries import find_summaries, is_mean_or_total

_FEWEST_PAIRED_POINTS = 8
_X = re.compile(r"(?i)(?<![a-z])(?:x|wl|wavelength|wavenumber)(?![a-z])")
_Y = re.compile(r"(?i)^y[\W_]+(?=\D)|[\W_]+y\W*$")
_BASELINE = re.compile(r"(?i)baseline(?: (?:10)?0 ?%[TR])?")
_LONG_DETECTOR = 400


@dataclass(frozen=True)
class Choice:
    roles: list[Role]
    axes: list[int]
    """There may be no axis, one for all spectra, or one before each."""
    signals: list[int]
    names: list[str]
    """The names of the spectra, if the file gives any."""
    note: str | None = None
    """What was taken, where more might be expected."""


def are_pairs(headings: list[str], body: list[Row]) -> bool:
    """Tell whether columns run x, y, x, y, with each spectrum beside its own axis."""
    width = body[0].extent
    if width < 4 or width % 2:
        return False
    rows = [row for row in body[:100] if row.is_numeric()]
    axes = []
    for column in range(0, width, 2):
        axes.append(numbers_in([row.cell(column) for row in rows]))
        if len(axes[-1]) < _FEWEST_PAIRED_POINTS or not is_steady(axes[-1]):
            return False
    if is_steady(numbers_in([row.cell(1) for row in rows])) and not any(headings):
        return False
    xs, ys = headings[:width:2], headings[1:width:2]
    are_named = all(_X.search(x) or roles([x])[0].is_axis for x in xs) and any(xs)
    if are_named or (any(xs) != any(ys)) or all(axis == axes[0] for axis in axes):
        return True
    return not any(headings) and max(map(min, axes)) < min(map(max, axes))


def choose_columns(grid: Grid, headings: list[str], start: int, above: Row | None) -> Choice:
    """Choose by the headings. Cary writes its samples' names in the row `above` them."""
    found = roles(headings) if any(headings) else [Role.OTHER] * len(headings)
    body = grid.head[start:]
    if len(found) == 1:
        return Choice(found, [], [0], [])
    if Role.PIXEL not in found and Role.POSITION not in found and are_pairs(headings, body):
        axes, signals = list(range(0, body[0].extent, 2)), list(range(1, body[0].extent, 2))
        # Wavelength, wavenumber and the like are one axis in two units.
        if not any(found[column].is_axis for column in signals):
            return _name_pairs(Choice(found, axes, signals, []), headings, above)
    filled = {c for c in range(len(found)) if any(row.cell(c) for row in body)}
    candidates = [column for column in sorted(filled) if found[column].is_axis]
    has_pixels = Role.PIXEL in found
    if has_pixels and len(body) > _LONG_DETECTOR:
        # An axis that is blank so far may begin further along the detector.
        candidates = [
            c for c, role in enumerate(found) if role.is_axis and _is_used(grid, start, c)
        ]
    best = min((found[column] for column in candidates), default=None)
    axes = [column for column in candidates if found[column] is best] or [0]
    others = {c: role for c, role in enumerate(found) if not role.is_axis and c != axes[0]}
    # Software writes the headings of results that it has not worked out.
    empty = {c for c in others.keys() - filled if found[c] in (Role.PROCESSED, Role.SIGNAL)}
    others = {c: role for c, role in others.items() if c not in empty or has_pixels}
    unnamed = [c for c in others if found[c] is Role.BLANK and c in filled and c > axes[0]]
    signals, note = _choose_signals(headings, others, unnamed, has_pixels)
    remarks = [c for c in signals if found[c] is Role.OTHER and _holds_remarks(c, body)]
    if 0 < len(remarks) < len(signals):
        signals = sorted({*signals} - {*remarks})
        note = f"each column of numbers, without the words under {quote(headings[remarks[0]])},"
    if means := [c for c in signals if len(signals) > 3 and _is_mean(c, signals, headings, body)]:
        signals = [column for column in signals if column not in means]
        note = f"each sample's spectrum, without the summary {quote(headings[means[0]])},"
    if len(axes) > 1 and signals == [column + 1 for column in axes]:
        return _name_pairs(Choice(found, axes, signals, []), headings, above)
    return Choice(found, axes, signals, _if_distinct([headings[c] for c in signals]), note)


def _holds_remarks(column: int, body: list[Row]) -> bool:
    """Tell a column of words from a spectrum, even from one that is all NA or #DIV/0!."""
    cells = (row.cell(column) for row in body if row.cell(column))
    are_words = (cell[0].isalpha() and not is_missing(cell) for cell in cells)
    return next(are_words, False) and all(are_words)


def _is_mean(column: int, signals: list[int], headings: list[str], body: list[Row]) -> bool:
    if not is_mean_or_total(headings[column]):
        return False
    labels = [headings[c] if c == column else "" for c in signals if c <= column]
    points = [[row.cell(c) for c in signals if c <= column] for row in body[:_FEWEST_PAIRED_POINTS]]
    return bool(find_summaries(labels, lambda: points))


def may_be_axis(heading: str, cells: Sequence[Cell]) -> bool:
    if not ((_X.search(heading) and len(heading) > 2) or roles([heading])[0].is_axis):
        return False
    positions = numbers_in(list(map(as_text, cells[:100])))
    return len(positions) >= 2 * _FEWEST_PAIRED_POINTS and is_steady(positions)


def _is_used(grid: Grid, start: int, column: int) -> bool:
    return any(row.cell(column) for row in islice(grid.rows(), start, None))


def _choose_signals(
    headings: list[str], others: dict[int, Role], unnamed: list[int], has_pixels: bool
) -> tuple[list[int], str | None]:
    def having(*wanted: Role) -> list[int]:
        return [column for column, role in others.items() if role in wanted]

    results, free = having(Role.SIGNAL), having(Role.OTHER)
    is_measurement = has_pixels or not free or (having(Role.RAW) and having(Role.BACKGROUND))
    if is_measurement and having(Role.PROCESSED):
        return having(Role.PROCESSED), None
    if free and not has_pixels and not (is_measurement and results):
        chosen = sorted(having(Role.PROCESSED, Role.SIGNAL, Role.OTHER, Role.RAW) + unnamed)
        if len(having(Role.BACKGROUND)) > 1:
            return chosen, "each sample's scan, without the dark and the reference,"
        # Beside columns with free names, "reference" is one more sample's name.
        return sorted(chosen + having(Role.BACKGROUND)), None
    results = [c for c in results if not headings[c].startswith("-log")] or results
    forms = {signal_in(headings[column]) for column in results}
    if len(forms) > 1:  # One measurement in several forms.
        best = min(forms, key=SIGNAL_ORDER.index)
        return [c for c in results if signal_in(headings[c]) == best], f"only the {best}"
    if chosen := sorted(results + free * has_pixels + unnamed):
        return chosen, None
    note = "the sample's own signal, without the reference," if having(Role.BACKGROUND) else None
    return having(Role.RAW), note


def _name_pairs(choice: Choice, headings: list[str], above: Row | None) -> Choice:
    pairs = list(zip(choice.axes, choice.signals, strict=True))
    names = _if_distinct([_Y.sub("", headings[y]) for _, y in pairs])
    if not any(headings[y] for _, y in pairs):
        names = _if_distinct([headings[x] for x, _ in pairs])
    if above and above.n_filled == len(pairs) and all(any(map(above.cell, p)) for p in pairs):
        names = [above.cell(x) or above.cell(y) for x, y in pairs]
    kept = [at for at in range(len(pairs)) if not names or not _BASELINE.fullmatch(names[at])]
    if len(kept) in (0, len(pairs)):
        return Choice(choice.roles, choice.axes, choice.signals, names * (len(names) > 1))
    axes, signals = ([columns[at] for at in kept] for columns in (choice.axes, choice.signals))
    names = [names[at] for at in kept if len(kept) > 1]
    return Choice(choice.roles, axes, signals, names, "each sample's scan, without the baselines,")


def _if_distinct(names: list[str]) -> list[str]:
    return names if len(set(names)) == len(names) > 1 and all(names) else []
