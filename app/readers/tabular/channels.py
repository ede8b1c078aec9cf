"""Finds the headings that are the channels of a spectrum: 850, 850 nm, band850, 850_refl, wl1."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from ...core.data.cells import fold, is_missing
from ...core.data.units import UNSTATED, Units
from ...core.errors import quote, quote_some
from ...core.frozen import Notice
from ..labels import units_in
from ..source import Source
from .grid import YEARS, is_monotonic, is_smooth
from .notation import rough_number, rough_value

_UNIT = r"[ _.]?[(\[]?(?P<unit>nm|[uµμ]m|cm[-.]1|cm\^-1|cm⁻¹|1/cm)[)\]]?(?![a-z])"
_WITH_UNIT = re.compile(rf"([-+−0-9.,]+){_UNIT}", re.I)
_POSITION = r"(?P<position>\d{1,9}(?:\.\d+|,\d\d?)?)"
_WORD_FIRST = re.compile(
    rf"(?P<before>[^\W\d].{{0,39}}?)(?<!\d){_POSITION}(?:{_UNIT})?(?P<after>\D{{0,30}})", re.I
)
_WORD_LAST = re.compile(rf"(?P<before>){_POSITION}(?:{_UNIT})?(?P<after>\D.{{0,30}})", re.I)
_SPECTRAL_WORD = re.compile(
    r"wave|lambda|λ|band|spectr|absorb|reflect|transmi|raman|shift|channel|pixel|"
    r"(?<![a-z])(?:wl|wvl?|wn|nm|cm|abs|refl?|spc|spec|nirs?|mir|ftir|vis)(?![a-z])"
)
_PUNCTUATION = " _.-:()[]="
_FEWEST_NAMED, _FEWEST_UNNAMED = 10, 16
"""The channels that make a spectrum, under a word such as `band` and under any other."""


@dataclass(frozen=True)
class Channels:
    positions: dict[int, str] = field(default_factory=dict)
    """The number in each channel's heading, by its column, in the order of the spectrum."""
    units: Units = UNSTATED
    headings: tuple[str, ...] = ()
    """The headings themselves, if they hold a word beside the number."""
    is_axis: bool = True
    """False where the headings only count the channels (wl1, wl2)."""
    warnings: tuple[Notice, ...] = ()
    ambiguity: str | None = None
    """Why no run of headings could be chosen."""


class _Heading(NamedTuple):
    text: str
    position: float
    unit: str


_Run: TypeAlias = dict[int, _Heading]
"""Headings that differ only in their number, by column."""


def find_channels(
    source: Source, headings: Mapping[int, str], examples: Sequence[Sequence[str]]
) -> Channels:
    """Find the spectrum among `headings`, by column. `examples` are the first samples' cells."""
    wanted = source.options.spectrum_prefix
    word = _word(wanted or "")
    if word in ("", "none"):
        plain = _plain_channels(headings)
        if word or len(plain.positions) >= _FEWEST_NAMED:
            return plain
    runs = _find_runs(headings)
    if word and word not in runs:
        raise source.refuse(
            f"no heading is the `spectrum_prefix` {quote(wanted)} and a number. "
            f"Its prefixes are: {quote_some(runs)}."
        )
    found = [word] if word else [w for w, run in runs.items() if _is_spectrum(w, run, examples)]
    if len(found) == 1:
        return _worded_channels(source, found[0], runs[found[0]])
    ambiguity = (
        f"{source.label} has several runs of headings that may be a spectrum: {quote_some(found)}. "
        "Choose one with `spectrum_prefix`, or set that to none to keep them as named columns."
    )
    return Channels(ambiguity=ambiguity) if found else plain


def _plain_channels(headings: Mapping[int, str]) -> Channels:
    bare = {column: cell for column, cell in headings.items() if rough_number(cell) is not None}
    matches = {c: match for c, cell in headings.items() if (match := _WITH_UNIT.fullmatch(cell))}
    units = {match["unit"].lower() for match in matches.values()}
    # One or two columns such as "254 nm" are readings of their own, not a spectrum.
    if bare or len(matches) < 3 or len(units) > 1:
        return Channels(bare)
    return Channels({c: match[1] for c, match in matches.items()}, units_in(units.pop(), ""))


def _word(*parts: str) -> str:
    return " ".join(filter(None, (fold(part).strip(_PUNCTUATION) for part in parts)))


def _find_runs(headings: Mapping[int, str]) -> dict[str, _Run]:
    """Group the headings by the words that stand before and after their number."""
    runs: dict[str, _Run] = {}
    for column, text in headings.items():
        match = _WORD_FIRST.fullmatch(text) or _WORD_LAST.fullmatch(text)
        is_plain = rough_number(text) is not None or _WITH_UNIT.fullmatch(text)
        if match and not is_plain and (word := _word(match["before"], match["after"])):
            position = float(match["position"].replace(",", "."))
            runs.setdefault(word, {})[column] = _Heading(text, position, match["unit"] or "")
    return runs


def counts_channels(numbers: Sequence[float]) -> bool:
    """Tell whether numbers only count from 0 or 1, and so are no positions."""
    first = min(numbers)
    return first <= 1 and sorted(numbers) == [first + n for n in range(len(numbers))]


def _says_spectrum(word: str, run: _Run) -> bool:
    return bool(_SPECTRAL_WORD.search(word)) or all(heading.unit for heading in run.values())


def _is_spectrum(word: str, run: _Run, examples: Sequence[Sequence[str]]) -> bool:
    numbers = {heading.position: column for column, heading in run.items()}
    is_named = _says_spectrum(word, run)
    if len(run) < (_FEWEST_NAMED if is_named else _FEWEST_UNNAMED) or len(numbers) < len(run):
        return False
    columns = [numbers[number] for number in sorted(numbers)]
    cells = [
        [row[c] for c in columns if c < len(row) and not is_missing(row[c])] for row in examples
    ]
    rows = [[value for value in map(rough_value, row) if value is not None] for row in cells]
    if sum(map(len, rows)) <= 0.9 * sum(map(len, cells)):
        return False
    if is_named:
        return True
    is_dense = max(numbers) - min(numbers) == len(numbers) - 1
    if is_dense and min(numbers) in YEARS and max(numbers) in YEARS:
        return False
    # R writes X1100, X1102. Under x1, x2 or q101, q102, only the values can tell.
    steps = np.diff(sorted(numbers))
    if not is_dense and min(numbers) >= 100 and steps.max() <= 3 * steps.min():
        return True
    smooth = [is_smooth(row) for row in rows if row[1:]]
    return 2 * sum(smooth) > len(smooth)


def _worded_channels(source: Source, word: str, run: _Run) -> Channels:
    numbers = [heading.position for heading in run.values()]
    is_axis = not counts_channels(numbers)
    if not (is_axis and is_monotonic(numbers)):
        run = dict(sorted(run.items(), key=lambda item: item[1].position))
    headings = list(run.values())
    first, last = headings[0], headings[-1]
    detail = (
        f"In {source.label}, the columns {quote(first.text)} to {quote(last.text)} were taken as "
        "a spectrum. If they are separate values, set `spectrum_prefix` to none."
    )
    is_sure = source.options.spectrum_prefix or _says_spectrum(word, run) or min(numbers) >= 100
    return Channels(
        {column: repr(heading.position) for column, heading in run.items()},
        units_in(f"{word} {first.unit}" if is_axis else "", word if len(word) > 1 else ""),
        tuple(heading.text for heading in headings),
        is_axis,
        () if is_sure else (Notice(code="spectrum_guessed", detail=detail),),
    )
