"""What is left of a spectrum after the training set's principal components (the Q statistic)."""

import numpy as np

from ..data.folds import make_folds, others
from ..data.samples import Samples
from ..numerics.arrays import Arrays, Floats, row_squares
from ..numerics.pca import principal_axes

FEWEST_CHANNELS = 16
_MOST_AXES = 20


def fit_residuals(spectra: Floats, samples: Samples, seed: int) -> tuple[Arrays, Floats, Floats]:
    """The model, and each row's residual and tallest peak while it was held out."""
    count = max(1, min(_MOST_AXES, samples.n_groups // 3, spectra.shape[1] // 4))

    def fit(rows: Floats) -> Arrays:
        centre = rows.mean(axis=0)
        return {"centre": centre, "axes": principal_axes(rows - centre, count)[1]}

    folds = make_folds(samples, 10 if len(samples) < 100 else 4, seed)
    residuals = np.empty(spectra.shape)
    for held in folds:
        residuals[held] = _residuals(fit(spectra[others(held, len(spectra))]), spectra[held])
    # Noise-free data leave only rounding, which must not become the yardstick.
    floor = 1e-4 * np.sqrt(row_squares(spectra - spectra.mean(axis=0)).max()) + 1e-100

    def usual(bands: Floats) -> Floats:
        noise = np.sqrt(np.mean(bands**2, axis=0))
        raised: Floats = np.maximum(noise, np.median(noise)) + floor / np.sqrt(len(noise))
        return raised

    bands, peaks = _bands(residuals), np.empty(len(spectra))
    for held in folds:
        peaks[held] = (bands[held] / usual(bands[others(held, len(bands))])).max(axis=1)
    state = fit(spectra) | {"band_noise": usual(bands)}
    return state, np.maximum(np.sqrt(row_squares(residuals)), floor), np.maximum(peaks, 1.0)


def measure_residuals(state: Arrays, spectra: Floats) -> tuple[Floats, Floats]:
    """Each residual's length, and its bands as multiples of what is usual at each."""
    residuals = _residuals(state, spectra)
    return np.sqrt(row_squares(residuals)), _bands(residuals) / state["band_noise"]


def peak_channel(bands: Floats) -> int:
    return int(bands.argmax()) + 1


def _residuals(state: Arrays, spectra: Floats) -> Floats:
    centred: Floats = spectra - state["centre"]
    centred -= (centred @ state["axes"].T) @ state["axes"]
    return centred


def _bands(residuals: Floats) -> Floats:
    """Sums of three channels, in which a peak stands out from the noise."""
    sums = residuals[:, :-2] + residuals[:, 1:-1]
    sums += residuals[:, 2:]
    return np.abs(sums, out=sums)
