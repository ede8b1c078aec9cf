"""Which bands of features a linear model needs: automatic relevance determination (MacKay)."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Integers, row_squares, sum_by
from .ridge import OFFSET, PENALTIES, RidgePath

_PULL = 0.1
"""The precision of the prior on a band's log variance, which holds all bands together."""
_LONGEST_STEP = 1.5
_STEPS = 8


def band_variances(
    rows: Floats, targets: Floats, passes: Sequence[Integers]
) -> tuple[Floats, float]:
    """The prior variance of each column's coefficient that makes the targets likeliest.

    `rows` and `targets` are centred, and of mean square length 1. Each pass gives every column's
    band, and refines the pass before. Also returned is Occam's factor for what was fitted, on the
    scale of the deviance.
    """
    from scipy.linalg.blas import dtrmm
    from scipy.linalg.lapack import dpotrf, dtrtri

    n_rows = len(rows)
    path = RidgePath.of(rows @ rows.T + OFFSET, np.array(PENALTIES))
    noise = PENALTIES[int(path.deviances(targets).argmin())]
    variances, sizes, occam = np.ones(rows.shape[1]), (rows**2).mean(axis=0), 0.0
    for bands in passes:
        n_bands = int(bands.max()) + 1
        logs = np.zeros(n_bands)
        for _ in range(_STEPS if len(passes) == 1 else _STEPS * 2 // 3):
            scaled = rows * np.sqrt(variances)
            covariance = scaled @ scaled.T + OFFSET
            covariance.flat[:: n_rows + 1] += noise
            whitener = dtrtri(dpotrf(covariance.T, lower=1, overwrite_a=1)[0], lower=1)[0]
            white = whitener @ targets
            columns = dtrmm(1.0, whitener, scaled.T, side=1, lower=1, trans_a=1, overwrite_b=1).T
            white *= np.sqrt(n_rows / np.vdot(white, white))
            # At the optimum, each band explains as much as chance would let it.
            by_chance = sum_by(bands, np.einsum("rc,rc->c", columns, columns), n_bands)
            explained = sum_by(bands, row_squares(columns.T @ white), n_bands)
            curvature = (by_chance + explained) / 4 + _PULL
            slope = (explained - by_chance) / 2 - _PULL * (logs - logs.mean())
            step = np.clip(slope / curvature, -_LONGEST_STEP, _LONGEST_STEP)
            logs += step
            variances *= np.exp(step)[bands]
            noise *= float(np.sum((whitener.T @ white) ** 2) / np.vdot(whitener, whitener))
            total = float(variances @ sizes)
            variances, noise = variances / total, min(max(noise / total, PENALTIES[-1]), 1e6)
        occam += _PULL * np.sum((logs - logs.mean()) ** 2) + np.log(curvature / _PULL).sum()
    return variances, occam / n_rows
