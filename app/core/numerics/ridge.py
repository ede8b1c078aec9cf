"""Kernel ridge regression judged without refitting: one eigendecomposition serves every penalty."""

import numpy as np

from .arrays import Floats, Integers


def judge_ridge(
    kernel: Floats, centred: Floats, groups: Integers, penalties: Floats
) -> tuple[Floats, Floats]:
    """For each penalty, every row's residual while its group is left out, and the surprise.

    The residuals are (penalties, rows, outputs). The surprise is −2/n times the log marginal
    likelihood of a Gaussian process (Rasmussen and Williams, 5.4), up to a constant, so it is on
    the scale of the logarithm of a squared error.
    """
    strengths, axes = np.linalg.eigh(kernel)
    inverses = 1 / (np.maximum(strengths, 0) + penalties[:, None])
    rotated = axes.T @ centred
    residuals: Floats = axes @ (inverses[..., None] * rotated)
    order = groups.argsort(kind="stable")
    counts = np.unique(groups, return_counts=True)[1]
    sizes = counts.repeat(counts)
    for size in np.unique(counts):
        rows = order[sizes == size]
        if size == 1:
            residuals[:, rows] /= (inverses @ (axes[rows] ** 2).T)[..., None]
            continue
        rows = rows.reshape(-1, size)
        own = axes[rows]
        for duals, inverse in zip(residuals, inverses, strict=True):
            duals[rows] = np.linalg.solve((own * inverse) @ own.mT, duals[rows])
    misfit = inverses @ (rotated**2).sum(axis=1)
    return residuals, np.log(misfit + 1e-300) - np.log(inverses).mean(axis=1)
