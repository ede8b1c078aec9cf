"""Whether a sample is unlike the training set.

It is judged as it was measured, before clipping, masking and projection, which hide exactly the
samples that matter. Each sign has a limit, set from training samples that were held out.
"""

from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Integers, State, divide_or_zero, row_squares
from ..folds import make_folds, others
from ..layout import Layout
from ..normalise import MinMax, column_range
from ..numerics.pca import principal_axes
from ..samples import Samples
from ..search.metric import Metric
from ..strict import Notice
from .survey import Survey

SIGNS = ("distance", "residual", "peak", "too_strong", "too_weak")
_WORDS = (
    ("far_from_training", "Its distance from its nearest training samples"),
    ("spectral_residual", "The part of its spectrum that the training spectra cannot explain"),
    ("spectral_residual", "An unexplained peak near {position:.6g}"),
    ("unusual_intensity", "Its intensity"),
)
_MOST_AXES = 20
_FEWEST_CHANNELS = 16
_BAND = 3
_NEAREST = 3


class Novelty:
    def __init__(self, state: State, samples: Samples) -> None:
        self.state, self._samples = state, samples
        self.needed: Flags = state["needed"]
        """The channels that a query must cover; only they are judged."""
        layout = samples.layout
        self._layout = layout.take(np.append(self.needed, np.ones(len(layout.columns), bool)))
        self._channels = slice(len(self.needed)) if self.needed.all() else self.needed.nonzero()[0]
        self._shape_only = bool(state["shape_only"])

    @cached_property
    def _metric(self) -> Metric:
        named = Layout(self._layout.axis.take(np.zeros(self._layout.n_channels, bool)), self._layout.columns)
        weights = self._layout.weights[self._layout.n_channels :]
        return Metric("euclidean", named, weights)

    @classmethod
    def fit(
        cls, samples: Samples, needed: Flags, shape_only: bool, survey: Survey, seed: int
    ) -> "Novelty":
        """With `shape_only`, spectra are compared at unit length, and intensity on its own."""
        low, high = column_range(samples.values)
        state: State = {"needed": needed, "shape_only": np.array(shape_only), "low": low, "high": high}
        named = slice(samples.layout.n_channels, None)
        state["spread"] = MinMax().fit(np.array([low, high]), samples.layout)["spread"][named]
        state["limits"], state["unit"] = np.full(len(SIGNS), np.inf), np.array(1.0)
        novelty = cls(state, samples)
        if not len(survey.rows):
            return novelty
        surveyed = samples.take(survey.rows, share=False)
        signs = np.zeros((len(surveyed), len(SIGNS)))
        spectra, sizes = novelty._spectra(surveyed.values)
        if needed.any():
            reach = np.sqrt(row_squares(spectra - spectra.mean(axis=0)).max())
            state["unit"] = np.array(2 * reach if reach > 1e-100 else 1.0)
        signs[:, 0] = novelty._distances(surveyed.values, spectra, survey.neighbours, survey.distances)
        if needed.sum() >= _FEWEST_CHANNELS and surveyed.n_groups >= 4:
            signs[:, 1], signs[:, 2] = _fit_residuals(state, spectra, surveyed, seed)
        state["limits"] = np.array([_limit(column, surveyed.n_groups) for column in signs.T])
        if shape_only and sizes.max() > 0:
            low_size, high_size = np.quantile(sizes[sizes > 0], [0.02, 0.98])
            state["limits"][3:] = 2.5 * high_size, 2.5 / low_size
        return novelty

    def _spectra(self, values: Floats) -> tuple[Floats, Floats]:
        """The judged channels, and the length that was divided out of each row."""
        spectra = np.asarray(values[..., self._channels], float)
        if not self._shape_only:
            return spectra, np.ones(spectra.shape[:-1])
        sizes = np.sqrt(row_squares(spectra))
        return divide_or_zero(spectra, sizes[..., None]), sizes

    def _distances(self, values: Floats, spectra: Floats, rows: Integers, found: Floats) -> Floats:
        """To the closest of the model's own nearest samples."""
        near, n_channels = self._samples.values[rows[:, :_NEAREST]], len(self.needed)
        squares = row_squares(self._spectra(near)[0] - spectra[:, None]) / self.state["unit"] ** 2
        if self._layout.columns:
            spread = self.state["spread"]
            sides = values[:, None, n_channels:] / spread, near[..., n_channels:] / spread
            weights = self._layout.weights[: self._layout.n_channels].sum()
            squares = weights * squares + self._metric.contributions(*sides).sum(axis=-1)
        distances: Floats = np.sqrt(np.where(found[:, :_NEAREST] < np.inf, squares, np.inf).min(1))
        return distances

    def judge(self, values: Floats, rows: Integers, found: Floats) -> dict[int, list[Notice]]:
        """The reasons against each query that is an outlier, given its nearest `rows`."""
        spectra, sizes = self._spectra(values)
        signs, bands = np.zeros((len(values), len(SIGNS))), None
        signs[:, 0] = self._distances(values, spectra, rows, found)
        if "axes" in self.state:
            residuals = _residuals(spectra, self.state["centre"], self.state["axes"])
            bands = np.abs(_smooth(residuals)) / self.state["band_noise"]
            signs[:, 1], signs[:, 2] = np.sqrt(row_squares(residuals)), bands.max(axis=1)
        if self._shape_only:
            signs[:, 3], signs[:, 4] = sizes, 1 / (sizes + 1e-100)
        reasons: dict[int, list[Notice]] = {}
        for row, sign in zip(*(signs > self.state["limits"]).nonzero(), strict=True):
            channel = 0 if bands is None else bands[row].argmax() + _BAND // 2
            position = self._layout.axis.positions[channel] if self._layout.n_channels else 0
            code, subject = _WORDS[min(sign, 3)]
            ratio = signs[row, sign] / self.state["limits"][sign]
            detail = f"{subject.format(position=position)} is {ratio:.3g} times the limit."
            if SIGNS[sign] == "too_weak":
                detail = f"{subject} is only {1 / ratio:.2g} of the lower limit."
            reasons.setdefault(int(row), []).append(Notice(code=code, detail=detail))
        return reasons

    def out_of_range(self, values: Floats) -> list[tuple[int, Notice]]:
        """Named values beyond those of the training set, and spectra that mostly are."""
        low, high, n_channels = self.state["low"], self.state["high"], len(self.needed)
        outside = (values < low) | (values > high)
        if not outside.any():
            return []
        notices = []
        if n_channels and not self._shape_only:
            shares = outside[:, self._channels].mean(axis=1)
            for row in (shares > 0.25).nonzero()[0]:
                detail = f"{shares[row]:.0%} of the channels are outside the training range."
                notices.append((int(row), Notice(code="out_of_range", detail=detail)))
        for index, column in enumerate(self._layout.columns, n_channels):
            if column.kind == "continuous":
                for row in outside[:, index].nonzero()[0]:
                    detail = (
                        f"{column.name!r} is {values[row, index]:.7g}, outside the training range "
                        f"of {low[index]:.7g} to {high[index]:.7g}."
                    )
                    notices.append((int(row), Notice(code="out_of_range", detail=detail)))
        return notices


def _residuals(spectra: Floats, centre: Floats, axes: Floats) -> Floats:
    centred = spectra - centre
    centred -= (centred @ axes.T) @ axes
    return centred


def _smooth(residuals: Floats) -> Floats:
    """Sums of three channels, in which a peak stands out from the noise."""
    return residuals[:, :-2] + residuals[:, 1:-1] + residuals[:, 2:]


def _fit_residuals(
    state: State, spectra: Floats, samples: Samples, seed: int
) -> tuple[Floats, Floats]:
    """Adds the principal axes to `state`; gives each row's held-out residual and tallest peak."""
    count = max(1, min(_MOST_AXES, samples.n_groups // 3, spectra.shape[1] // 4))

    def fit(rows: Floats) -> tuple[Floats, Floats]:
        centre = rows.mean(axis=0)
        return centre, principal_axes(rows - centre, count)[1]

    residuals = np.empty(spectra.shape)
    for held in make_folds(samples, 10 if len(samples) < 100 else 4, seed):
        residuals[held] = _residuals(spectra[held], *fit(spectra[others(held, len(spectra))]))
    state["centre"], state["axes"] = fit(spectra)
    # Noise-free data leave only rounding, which must not become the yardstick.
    floor = 1e-4 * float(state["unit"])
    bands = np.abs(_smooth(residuals))
    noise = np.quantile(bands, 0.8, axis=0)
    state["band_noise"] = np.maximum(noise, np.median(noise)) + floor / np.sqrt(len(noise))
    peaks = (bands / state["band_noise"]).max(axis=1)
    return np.maximum(np.sqrt(row_squares(residuals)), floor), np.maximum(peaks, 1.0)


def _limit(signs: Floats, n_groups: int) -> float:
    """Well past what 95% of held-out samples show, and further where there are few."""
    signs = signs[(signs > 0) & (signs < np.inf)]
    if not len(signs):
        return np.inf
    return float(np.quantile(signs, 0.95) * (1.6 + 6 / n_groups))
