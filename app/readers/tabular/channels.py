"""Which of a table's headings are the channels of a spectrum: 850, 850 nm, band850, wl1."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.data.cells import fold, is_missing
from ...core.data.units import UNSTATED, Units
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ..labels import units_in
from ..source import Source
from .grid import is_monotonic, numbers_in
from .notation import rough_number

_UNIT = r"[ _.]?[(\[]?(nm|[uµμ]m|cm[-.]1|cm\^-1|cm⁻¹|1/cm)[)\]]?"
_WITH_UNIT = re.compile(rf"([-+−0-9.,]+){_UNIT}", re.I)
_PREFIXED = re.compile(rf"([^\W\d].{{0,39}}?)(?<!\d)(\d{{1,9}}(?:\.\d+)?)(?:{_UNIT})?[)\]]?", re.I)
_SPECTRAL_WORD = re.compile(
    r"wave|lambda|λ|band|spectr|absorb|reflect|transmi|raman|shift|channel|pixel|"
    r"(?<![a-z])(?:wl|wvl?|wn|nm|cm|abs|refl?|spc|spec|nirs?|mir|ftir|vis)(?![a-z])"
)
_PUNCTUATION = " _.-:([="
_FEWEST_NAMED, _FEWEST_UNNAMED = 10, 16
"""The channels that make a spectrum, under a word such as `band` and under any other."""
_YEARS = range(1900, 2101)
_ROUGHEST = 0.25
"""Neighbouring channels' mean squared difference, as a share of that of unrelated values."""


@dataclass(frozen=True)
class Channels:
    positions: dict[int, str] = field(default_factory=dict)
    """By column, in the order of the spectrum: the number in its heading, as written."""
    units: Units = UNSTATED
    headings: tuple[str, ...] = ()
    """Only where they have a prefix."""
    is_axis: bool = True
    """False where the headings only count the channels (wl1, wl2)."""
    warnings: tuple[Notice, ...] = ()
    doubt: str | None = None
    """Why no run of headings could be chosen."""


def find_channels(
    source: Source, headings: Mapping[int, str], examples: Sequence[Sequence[str]]
) -> Channels:
    """`headings` are by column, and `examples` are the cells of the first few samples."""
    wanted = source.options.spectrum_prefix
    prefix = fold(wanted or "").strip(_PUNCTUATION)
    if prefix in ("", "none"):
        plain = _plain_channels(headings)
        if prefix or len(plain.positions) >= _FEWEST_NAMED:
            return plain
    runs: dict[str, dict[int, re.Match[str]]] = {}
    for column, heading in headings.items():
        if match := _PREFIXED.fullmatch(heading):
            runs.setdefault(fold(match[1]).strip(_PUNCTUATION), {})[column] = match
    if prefix and prefix not in runs:
        raise source.refuse(
            f"no heading is the `spectrum_prefix` {quote(wanted)} and a number. "
            f"Its prefixes are: {quote_some(runs)}."
        )
    found = [prefix] if prefix else [p for p, run in runs.items() if _is_spectrum(p, run, examples)]
    if len(found) == 1:
        return _prefixed_channels(source, found[0], runs[found[0]])
    doubt = (
        f"{source.label} has several runs of headings that may be a spectrum: {quote_some(found)}. "
        "Choose one with `spectrum_prefix`, or set that to none to keep them as named columns."
    )
    return Channels(doubt=doubt) if found else plain


def _plain_channels(headings: Mapping[int, str]) -> Channels:
    bare = {column: cell for column, cell in headings.items() if rough_number(cell) is not None}
    matches = {c: match for c, cell in headings.items() if (match := _WITH_UNIT.fullmatch(cell))}
    units = {match[2].lower() for match in matches.values()}
    # One or two columns such as "254 nm" are readings of their own, not a spectrum.
    if bare or len(matches) < 3 or len(units) > 1:
        return Channels(bare)
    return Channels({c: match[1] for c, match in matches.items()}, units_in(units.pop(), ""))


def _counts(numbers: list[float]) -> bool:
    return min(numbers) <= 1 and sorted(numbers) == [min(numbers) + n for n in range(len(numbers))]


def _says_spectrum(prefix: str, run: dict[int, re.Match[str]]) -> bool:
    return bool(_SPECTRAL_WORD.search(prefix)) or all(match[3] for match in run.values())


def _is_spectrum(
    prefix: str, run: dict[int, re.Match[str]], examples: Sequence[Sequence[str]]
) -> bool:
    numbers = {float(match[2]): column for column, match in run.items()}
    is_named = _says_spectrum(prefix, run)
    if len(run) < (_FEWEST_NAMED if is_named else _FEWEST_UNNAMED) or len(numbers) < len(run):
        return False
    columns = [numbers[number] for number in sorted(numbers)]
    cells = [
        [row[c] for c in columns if c < len(row) and not is_missing(row[c])] for row in examples
    ]
    rows = list(map(numbers_in, cells))
    if sum(map(len, rows)) <= 0.9 * sum(map(len, cells)):
        return False
    if is_named:
        return True
    is_dense = max(numbers) - min(numbers) == len(numbers) - 1
    if is_dense and min(numbers) in _YEARS and max(numbers) in _YEARS:
        return False
    # R writes X1100, X1102. Under x1, x2 or q101, q102, only the values can tell.
    steps = np.diff(sorted(numbers))
    if not is_dense and min(numbers) >= 100 and steps.max() <= 3 * steps.min():
        return True
    smooth = [np.mean(np.diff(row) ** 2) < 2 * _ROUGHEST * np.var(row) for row in rows if row[1:]]
    return 2 * sum(smooth) > len(smooth)


def _prefixed_channels(source: Source, prefix: str, run: dict[int, re.Match[str]]) -> Channels:
    numbers = [float(match[2]) for match in run.values()]
    is_axis = not _counts(numbers)
    if not (is_axis and is_monotonic(numbers)):
        run = dict(sorted(run.items(), key=lambda item: float(item[1][2])))
    first, *_, last = [*run.values()] * 2
    detail = (
        f"In {source.label}, the columns {quote(first[0])} to {quote(last[0])} were taken as a "
        "spectrum. If they are separate values, set `spectrum_prefix` to none."
    )
    is_sure = source.options.spectrum_prefix or _says_spectrum(prefix, run) or min(numbers) >= 100
    return Channels(
        {column: match[2] for column, match in run.items()},
        units_in(f"{prefix} {first[3] or ''}" * is_axis, prefix * (len(prefix) > 1)),
        tuple(match[0] for match in run.values()),
        is_axis,
        () if is_sure else (Notice(code="spectrum_guessed", detail=detail),),
    )
