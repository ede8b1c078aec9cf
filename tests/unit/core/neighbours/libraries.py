"""Seeded libraries that are hard on a search, each in its own way."""

import numpy as np

from app.core.data.layout import Axis, Feature, Layout


def _low_rank(draws, n, width, noise=0.01):
    rank = min(4, width)
    spectra = draws.uniform(size=(n, rank)) @ draws.uniform(size=(rank, width))
    return spectra + draws.normal(0, noise, spectra.shape)


def _duplicates(draws, n, width):
    return _low_rank(draws, n // 7, width)[draws.integers(n // 7, size=n)]


def _lattice(draws, n, width):
    """Many different rows at exactly the same distance."""
    return 1.0 + draws.integers(3, size=(n, 5)) @ draws.integers(-1, 3, size=(5, width))


def _near_ties(draws, n, width):
    """Rows that float32 cannot tell apart."""
    rows = _duplicates(draws, n, width)
    return rows + draws.normal(size=rows.shape) * 10.0 ** draws.integers(-12, -5, (n, 1))


def _crowded(draws, n, width):
    rows = _low_rank(draws, n, width, noise=0)
    for start, stop in (0, n // 3), (n // 3, n // 3 + n // 40):
        rows[start:stop] = rows[start]
    return draws.permutation(rows + draws.normal(0, 0.01, rows.shape))


def _with_blanks(draws, n, width):
    rows = _low_rank(draws, n, width)
    rows[n // 2 :: 9] = 0
    return rows


def _one_wild_row(draws, n, width):
    rows = _low_rank(draws, n, width)
    rows[-1] *= 1e30
    return rows


SPECTRA = {
    "low_rank": _low_rank,
    "noiseless": lambda draws, n, width: _low_rank(draws, n, width, noise=0),
    "no_structure": lambda draws, n, width: draws.normal(size=(n, width)),
    "duplicates": _duplicates,
    "lattice": _lattice,
    "near_ties": _near_ties,
    "crowded": _crowded,
    "blanks": _with_blanks,
    "one_wild_row": _one_wild_row,
    "all_the_same": lambda draws, n, width: np.tile(draws.uniform(size=width), (n, 1)),
    "sorted": lambda draws, n, width: np.sort(_low_rank(draws, n, width), axis=0),
    "large_offset": lambda draws, n, width: _low_rank(draws, n, width) + 1e9,
    "two_offsets": lambda draws, n, width: (
        _low_rank(draws, n, width) + 1e7 * draws.choice([-1, 1], (n, 1))
    ),
    "tiny": lambda draws, n, width: _low_rank(draws, n, width) * 1e-120,
    "huge": lambda draws, n, width: _low_rank(draws, n, width) * 1e48,
}


def mixed_table(draws, n, *, channels, missing, continuous_only=False):
    """A random layout and its rows: weights, ordinal, nominal and partly ordered columns."""
    weighted = draws.random() < 0.5
    kinds = ["continuous"] * 4 if continuous_only else ["continuous", "ordinal", "nominal"]
    kinds += [] if continuous_only else list(draws.choice(kinds, 3))
    columns, values = [], [_low_rank(draws, n, channels)]
    for number, kind in enumerate(kinds):
        levels = tuple(map(str, range(draws.choice([2, 3, 5, 40], p=[0.3, 0.3, 0.3, 0.1]))))
        codes = draws.integers(len(levels), size=n).astype(float)
        differences = ()
        if kind == "nominal" and len(levels) > 2 and draws.random() < 0.5:
            differences = ("0", "1", draws.choice([0, 0.3])), ("2", "1", 0.7)
        elif kind == "ordinal":
            codes /= len(levels) - 1
        elif kind == "continuous":
            levels, codes = (), draws.uniform(0.1, 1, n).round(draws.choice([2, 12]))
        weight = draws.choice([0, 0.01, 1, 30]) if weighted and number > 2 else None
        columns.append(
            Feature(
                name=f"c{number}", kind=kind, levels=levels, differences=differences, weight=weight
            )
        )
        if number > continuous_only:
            codes[draws.random(n) < missing] = np.nan
        values.append(codes[:, None])
    return Layout(Axis.of(np.arange(float(channels))), tuple(columns)), np.hstack(values)
