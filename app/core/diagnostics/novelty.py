"""Whether a sample is unlike the training set.

It is judged as it was measured, before clipping, masking and projection, which hide exactly the
samples that matter. Each sign has a limit, set from training samples that were held out.
"""

from functools import cached_property

import numpy as np

from ..data.layout import Layout
from ..data.samples import Samples
from ..errors import quote
from ..frozen import Notice
from ..methods.normalise import MinMax, column_range
from ..neighbours.metric import Metric
from ..numerics.arrays import Arrays, Flags, Floats, Integers, row_squares
from .residuals import FEWEST_CHANNELS, fit_residuals, measure_residuals, peak_channel
from .training_neighbours import TrainingNeighbours

_DISTANCE, _RESIDUAL, _PEAK, _STRONG, _WEAK, _BEYOND = _SIGNS = range(6)
_NEAREST = 3
_INTENSITY_MARGIN = 2.5
_TINY = 1e-100


class Novelty:
    def __init__(self, state: Arrays, samples: Samples) -> None:
        self.state, self._values = state, samples.values
        self.needed: Flags = state["needed"]
        """The channels that a query must cover; only they are judged."""
        layout = samples.layout
        self._layout = layout.take(np.append(self.needed, np.ones(len(layout.columns), bool)))
        self._channels = slice(len(self.needed)) if self.needed.all() else self.needed.nonzero()[0]
        self._named = slice(len(self.needed), None)
        self._shape_only = bool(state["shape_only"])

    @classmethod
    def fit(
        cls,
        samples: Samples,
        needed: Flags,
        shape_only: bool,
        survey: TrainingNeighbours,
        seed: int,
    ) -> "Novelty":
        """With `shape_only`, spectra are compared at unit length, and intensity on its own."""
        low, high = column_range(samples.values)
        spread = MinMax().fit(np.array([low, high]), samples.layout)["spread"][len(needed) :]
        limits = np.full(len(_SIGNS), np.inf)
        state: Arrays = {"needed": needed, "shape_only": np.array(shape_only), "limits": limits}
        state |= {"low": low, "high": high, "spread": spread, "unit": np.array(1.0)}
        novelty = cls(state, samples)
        if not len(survey.rows):
            return novelty
        surveyed = samples.take(survey.rows, share=False)
        values, n_groups = surveyed.values, surveyed.n_groups
        spectra = novelty._spectra(values)
        reach = np.sqrt(row_squares(spectra - spectra.mean(axis=0)).max())
        state["unit"] = np.array(2 * reach if reach > _TINY else 1.0)
        distances = novelty._distances(values, spectra, survey.neighbours, survey.distances)
        limits[_DISTANCE], limits[_BEYOND] = _limit(distances, n_groups), 1 + 6 / n_groups
        if needed.sum() < FEWEST_CHANNELS:
            return novelty
        if (sizes := novelty._intensities(values)).any():
            weak, strong = np.quantile(sizes, [0.02, 0.98])
            limits[_STRONG] = _INTENSITY_MARGIN * (strong or sizes.max())
            limits[_WEAK] = _INTENSITY_MARGIN / weak if weak > _TINY else np.inf
        if n_groups >= 4:
            model, residuals, peaks = fit_residuals(spectra, surveyed, seed)
            state |= model
            limits[_RESIDUAL], limits[_PEAK] = _limit(residuals, n_groups), _limit(peaks, n_groups)
        return novelty

    @cached_property
    def _metric(self) -> Metric:
        """Of the named columns."""
        layout = self._layout
        named = Layout(layout.axis.take(np.zeros(layout.n_channels, bool)), layout.columns)
        return Metric("euclidean", named, layout.weights[layout.n_channels :])

    @cached_property
    def _per_range(self) -> Floats:
        """For each named column; 0 where it is constant, not continuous or of no weight."""
        counts = self._metric.layout.continuous & (self._metric.weights > 0)
        factors: Floats = counts / self.state["spread"]
        return factors

    def _spectra(self, values: Floats) -> Floats:
        spectra = np.asarray(values[..., self._channels], float)
        if not self._shape_only:
            return spectra
        shapes: Floats = spectra / (np.sqrt(row_squares(spectra)) + _TINY)[..., None]
        return shapes

    def _intensities(self, values: Floats) -> Floats:
        """The spread about the spectrum's own mean, so that a detector's offset adds nothing."""
        spectra = values[:, self._channels]
        means = np.add.reduce(spectra, axis=1, dtype=float, keepdims=True) / spectra.shape[1]
        return np.sqrt(row_squares(spectra - means))

    def _distances(self, values: Floats, spectra: Floats, rows: Integers, found: Floats) -> Floats:
        """To the closest of the model's own nearest samples."""
        near = self._values[rows[:, :_NEAREST]]
        squares = row_squares(self._spectra(near) - spectra[:, None])
        if self._layout.columns:
            spread, weight = self.state["spread"], self._layout.weights[: spectra.shape[1]].sum()
            sides = values[:, None, self._named] / spread, near[..., self._named] / spread
            squares *= weight / self.state["unit"] ** 2
            squares += self._metric.contributions(*sides).sum(axis=-1)
        squares[found[:, :_NEAREST] == np.inf] = np.inf
        distances: Floats = np.sqrt(squares.min(axis=1))
        return distances

    def _beyond(self, values: Floats) -> Floats:
        """How far each named value lies outside the training range, as a multiple of it."""
        named, state = values[:, self._named], self.state
        excess = np.maximum(named - state["high"][self._named], state["low"][self._named] - named)
        beyond: Floats = np.fmax(excess * self._per_range, 0)
        return beyond

    def judge(self, values: Floats, rows: Integers, found: Floats) -> dict[int, list[Notice]]:
        """The reasons against each query that is an outlier, given its nearest `rows`."""
        spectra, limits = self._spectra(values), self.state["limits"]
        signs = np.zeros((len(values), len(_SIGNS)))
        signs[:, _DISTANCE] = self._distances(values, spectra, rows, found)
        if "axes" in self.state:
            signs[:, _RESIDUAL], bands = measure_residuals(self.state, spectra)
            signs[:, _PEAK] = bands.max(axis=1)
        if spectra.shape[1] >= FEWEST_CHANNELS:
            signs[:, _STRONG] = sizes = self._intensities(values)
            signs[:, _WEAK] = 1 / (sizes + _TINY)
        if self._layout.columns:
            signs[:, _BEYOND] = self._beyond(values).max(axis=1)
        outliers = dict.fromkeys((signs > limits).nonzero()[0].tolist())
        return {row: self._reasons(values[row, None], signs[row] / limits) for row in outliers}

    def _reasons(self, query: Floats, ratios: Floats) -> list[Notice]:
        far = "It is unlike the training samples, so its value is not to be trusted."
        if (ratio := ratios[_DISTANCE]) > 1:
            far += f" Its distance from the nearest is {ratio:.3g} times the limit."
        if ratios[_BEYOND] > 1:
            name = self._layout.columns[self._beyond(query).argmax()].name
            far += f" {quote(name)} lies far outside the training range."
        residual, intensity = [], ""
        if (ratio := ratios[_RESIDUAL]) > 1:
            residual.append(
                f"What the training spectra cannot explain is {ratio:.3g} times the limit."
            )
        if (ratio := ratios[_PEAK]) > 1:
            bands = measure_residuals(self.state, self._spectra(query))[1]
            position = self._layout.axis.positions[peak_channel(bands)]
            residual.append(
                f"An unexplained band near {position:.6g} is {ratio:.3g} times the limit."
            )
        if (ratio := ratios[_STRONG]) > 1:
            intensity = f"Its intensity is {ratio:.3g} times the limit. Check the exposure."
        elif (ratio := ratios[_WEAK]) > 1:
            intensity = f"Its intensity is {1 / ratio:.0%} of the lower limit. Check the shutter."
        details = {
            "far_from_training": far,
            "spectral_residual": " ".join(residual),
            "unusual_intensity": intensity,
        }
        return [Notice(code=code, detail=detail) for code, detail in details.items() if detail]

    def out_of_range(self, values: Floats) -> list[tuple[int, Notice]]:
        """Named values beyond those of the training set, and spectra that mostly are."""
        low, high, details = self.state["low"], self.state["high"], []
        outside = (values < low) | (values > high)
        if not (count := np.count_nonzero(outside)):
            return []
        if 4 * count > self._layout.n_channels > 0 and not self._shape_only:
            shares = outside[:, self._channels].mean(axis=1)
            for row in (shares > 0.25).nonzero()[0]:
                detail = f"{shares[row]:.0%} of the channels are outside the training range."
                details.append((row, detail))
        for index, column in enumerate(self._layout.columns, len(self.needed)):
            for row in outside[:, index].nonzero()[0] if column.kind == "continuous" else ():
                detail = (
                    f"{quote(column.name)} is {values[row, index]:.7g}, outside the training "
                    f"range of {low[index]:.7g} to {high[index]:.7g}."
                )
                details.append((row, detail))
        return [(int(row), Notice(code="out_of_range", detail=detail)) for row, detail in details]


def _limit(signs: Floats, n_groups: int) -> float:
    """Well past what 95% of held-out samples show, and further where there are few."""
    signs = signs[(signs > 0) & (signs < np.inf)]
    if not len(signs):
        return np.inf
    return float(np.quantile(signs, 0.95) * (1.6 + 6 / n_groups))
