"""Redrawn and extrapolating splits of every measured regression target among the public spectra."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias
from zlib import crc32

import numpy as np

from app.core.data.layout import Axis, Layout
from app.core.data.samples import Samples
from app.core.numerics.arrays import Floats, Integers
from tests.support.paths import SHARED

Half: TypeAlias = Literal["development", "held back"]

SIZES = (30, 60, 100)
_MOST_FITTED = 300
_MOST_TESTED = 300


@dataclass(frozen=True)
class Source:
    name: str
    files: str
    """A pattern; the files that match it are pooled."""
    targets: tuple[str, ...]


_CORN, _TABLETS = ("moisture", "oil", "protein", "starch"), ("assay", "weight", "hardness")
_DIESEL = "bp50", "cetane", "density", "flash", "freeze", "aromatics", "viscosity"

# The materials were put in order, NIR before Raman and then by name, and dealt out in turn.
# `nir_shootout` is part of the first instrument's tablets.
HALVES: dict[Half, list[Source]] = {
    "development": [
        Source("cassava", "lab/cassava/all.csv", ("tbc",)),
        Source("diesel", "lab/diesel/all.csv", _DIESEL),
        Source("soil", "data/nir_soil/*.csv", ("Ciso", "Nt", "CEC")),
        Source("tecator", "data/nir_tecator/*.csv", ("fat", "water", "protein")),
        Source("glucose", "data/raman_glucose/*.csv", ("glucose", "Na_acetate", "Mg_SO4")),
    ],
    "held back": [
        Source("corn m5", "lab/corn/m5.csv", _CORN),
        Source("corn mp5", "lab/corn/mp5.csv", _CORN),
        Source("gasoline", "data/nir_gasoline/*.csv", ("octane",)),
        Source("tablets 1", "lab/tablets/instrument_1.csv", _TABLETS),
        Source("tablets 2", "lab/tablets/instrument_2.csv", _TABLETS),
        Source("fish oil", "data/raman_fishoil/*.csv", ("iodine",)),
        Source("pufa", "data/raman_pufa/*.csv", ("pufa_pct_sample", "pufa_pct_fat")),
    ],
}


@dataclass(frozen=True)
class Split:
    target: str
    kind: str
    """One of `SIZES`, "most", "range" or "year"."""
    fitted: Samples
    tested: Samples


def splits(half: Half, draws: int) -> Iterator[Split]:
    for source in HALVES[half]:
        named, positions, spectra = _read(sorted(SHARED.glob(source.files)))
        # Replicates stay together, and so do exact copies.
        groups = np.unique(named.get("group", spectra), axis=0, return_inverse=True)[1]
        for target in source.targets:
            known = named[target] != ""
            y, layout = named[target][known].astype(float), Layout(Axis.of(positions))
            samples = Samples(spectra[known], layout, y, 0, groups[known], named["id"][known])
            name = f"{source.name}: {target}"
            years = named["year"][known].astype(float) if "year" in named else None
            for kind, fitted, tested in _rows(samples, years, draws, crc32(name.encode())):
                parts = (samples.take(np.sort(rows), share=False) for rows in (fitted, tested))
                yield Split(name, kind, *parts)


def _read(paths: list[Path]) -> tuple[dict[str, Floats], Floats, Floats]:
    """The named columns as text, the axis, and the spectra."""
    tables = [list(csv.reader(path.read_text("utf-8").splitlines())) for path in paths]
    header, cells = tables[0][0], np.array([row for table in tables for row in table[1:]])
    first = next(number for number, name in enumerate(header) if not name[0].isalpha())
    named = dict(zip(header[:first], cells.T, strict=False))
    return named, np.array(header[first:], float), cells[:, first:].astype(float)


def _rows(
    samples: Samples, years: Floats | None, draws: int, seed: int
) -> Iterator[tuple[str, Integers, Integers]]:
    groups, n_rows = samples.groups, len(samples)

    def shuffled(*key: int) -> Integers:
        places = np.random.default_rng([seed, *key]).permutation(groups.max() + 1)
        return places[groups].argsort(kind="stable")

    sizes = {str(size): size for size in SIZES if size <= 0.8 * n_rows}
    if (most := min(_MOST_FITTED, 3 * n_rows // 4)) > 1.2 * max(sizes.values()):
        sizes["most"] = most
    for kind, size in sizes.items():
        for draw in range(draws if kind != "most" else (draws + 1) // 2):
            order = shuffled(size, draw)
            rest = order[~np.isin(groups[order], groups[order[:size]])]
            yield kind, order[:size], rest[:_MOST_TESTED]
    order = shuffled(0)
    levels = (np.bincount(groups, samples.y) / np.maximum(np.bincount(groups), 1))[groups][order]
    for signed in levels, -levels:
        beyond = signed >= np.quantile(signed, 0.8)
        yield "range", order[~beyond][: SIZES[-1]], order[beyond]
    if years is not None:
        for year in np.unique(years)[2:]:
            yield "year", np.flatnonzero(years < year), np.flatnonzero(years == year)
