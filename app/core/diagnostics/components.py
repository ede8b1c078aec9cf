"""A sample against the training set's principal components: Hotelling's T², and the Q residual."""

from dataclasses import dataclass

import numpy as np

from ..data.folds import others
from ..numerics.arrays import Arrays, Floats, Integers, divide_or_zero, row_squares
from ..numerics.pca import principal_axes
from .as_measured import FEWEST_CHANNELS, TINY

_MOST_AXES = 20
_ABOVE_NOISE = 3
_MOST_BETWEEN = 2.5


@dataclass(frozen=True, eq=False)
class Components:
    centre: Floats
    axes: Floats
    precisions: Floats
    band_noise: Floats | None = None
    """Of a spectrum: the usual height of each residual band."""

    def project(self, vectors: Floats) -> tuple[Floats, Floats]:
        """T² and the residuals, of as many leading dimensions as the components have."""
        residuals = vectors[:, : self.centre.size] - self.centre
        # Row by row, as a matrix product would round a query differently beside others.
        scores = np.matvec(self.axes, residuals)
        residuals -= np.vecmat(scores, self.axes)
        scores *= scores
        return np.vecdot(scores, self.precisions), residuals

    def measure(self, vectors: Floats) -> tuple[list[float], list[float], Floats | None]:
        """T², Q, and a spectrum's residual bands as multiples of what is usual at each."""
        (t2, residuals), bands = self.project(vectors), None
        if self.band_noise is not None:
            bands = _bands(residuals, self.band_noise.size)
            bands /= self.band_noise
        return t2.tolist(), row_squares(residuals).tolist(), bands


def fit_components(
    vectors: Floats, n_channels: int, folds: list[Integers]
) -> tuple[Arrays, Floats]:
    """The model, and each row's T², Q and tallest band while it was held out."""
    fewest = len(vectors) - max(map(len, folds))
    # Few columns have few relations, and each is kept; most of a spectrum's channels are noise.
    width = vectors.shape[1] // 4 if n_channels >= FEWEST_CHANNELS else vectors.shape[1] - 1
    count = max(1, min(_MOST_AXES, fewest // 3, width))
    if n_channels >= FEWEST_CHANNELS:
        # Components that do not stand out from the noise would only dilute T².
        variances = principal_axes(vectors - vectors.mean(axis=0), count + 1)[0]
        count = max(1, int(np.count_nonzero(variances[:count] > _ABOVE_NOISE * variances[-1])))
    # Noise-free data leave only rounding, which must not become the yardstick.
    floor = 1e-8 * row_squares(vectors).max() + TINY

    def fit(rows: Floats) -> Arrays:
        centre = rows.mean(axis=0)
        variances, axes = principal_axes(rows - centre, count)
        precisions = divide_or_zero(1.0, variances * (variances > floor / len(rows)))
        return {"centre": centre, "axes": axes, "precisions": precisions}

    def usual(bands: Floats) -> Floats:
        noise = np.sqrt(np.mean(bands**2, axis=0))
        raised: Floats = np.maximum(noise, np.median(noise)) + np.sqrt(floor / len(noise))
        return raised

    state, held_out = fit(vectors), np.zeros((len(vectors), 3))
    residuals = np.empty(vectors.shape)
    for held in folds:
        rest = Components(**fit(vectors[others(held, len(vectors))]))
        held_out[held, 0], residuals[held] = rest.project(vectors[held])
    held_out[:, 1] = np.maximum(row_squares(residuals), floor)
    if n_channels >= FEWEST_CHANNELS:
        bands = _bands(residuals, n_channels - 2)
        for held in folds:
            tallest = (bands[held] / usual(bands[others(held, len(bands))])).max(axis=1)
            held_out[held, 2] = np.maximum(tallest, 1.0)
        state["band_noise"] = usual(bands)
    return state, held_out


def between_groups(
    vectors: Floats, n_channels: int, folds: list[Integers], within: Floats
) -> Floats:
    """The factors by which T², Q and the band grow for a new group, within reason."""
    apart = np.median(fit_components(vectors, n_channels, folds)[1][:, :2], axis=0)
    t2, q = np.clip(apart / (np.median(within[:, :2], axis=0) + TINY), 1, _MOST_BETWEEN**2)
    return np.array([t2, q, np.sqrt(q)])


def _bands(residuals: Floats, count: int) -> Floats:
    """The first sums of three channels, in which a peak stands out from the noise."""
    sums = residuals[:, :count] + residuals[:, 1 : count + 1]
    sums += residuals[:, 2 : count + 2]
    return np.abs(sums, sums)
