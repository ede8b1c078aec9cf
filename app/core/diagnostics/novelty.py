"""How unlike the training set a sample is, check by check."""

from functools import cached_property
from math import sqrt

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import (
    Arrays,
    Floats,
    Integers,
    as_rows,
    nest,
    row_maxima,
    row_squares,
    take_rows,
    unnest,
)
from .as_measured import TINY, AsMeasured
from .components import Components, between_groups, fit_components
from .limits import DISTANCE, N_STATISTICAL, T2
from .training_neighbours import TrainingNeighbours

_NEAREST = 3
_FEWEST_ROWS = 4


class Novelty:
    def __init__(self, state: Arrays, measured: AsMeasured, samples: Samples) -> None:
        self.state, self.measured, self._values = state, measured, samples.values
        components, self._k = unnest("components", state), int(state["k"])
        self._components = Components(**as_rows(components)) if components else None

    @classmethod
    def fit(
        cls,
        measured: AsMeasured,
        samples: Samples,
        neighbours: TrainingNeighbours,
        k: int,
        folds: list[Integers],
        finer: list[Integers] | None,
    ) -> "Novelty":
        """On the rows of `neighbours`, which the folds divide. A query has `k` neighbours."""
        values, k = samples.values[neighbours.rows], min(k, _NEAREST)
        held_out = np.zeros((len(values), N_STATISTICAL))
        state: Arrays = {"rows": neighbours.rows, "held_out": held_out, "k": np.array(k)}
        if not len(values):
            return cls(state, measured, samples)
        # A copy says nothing of how far a new sample lies from its neighbours.
        places = (neighbours.distances == 0).argsort(axis=1, kind="stable")[:, :k]
        rows = np.take_along_axis(neighbours.neighbours, places, 1)
        found = np.take_along_axis(neighbours.distances, places, 1)
        # Where it has too few neighbours in other groups, the nearest stands in for the rest.
        rows = np.where(found < np.inf, rows, rows[:, :1])
        vectors, held_out[:, DISTANCE] = cls(state, measured, samples)._place(values, rows)
        held_out[found[:, 0] == np.inf, DISTANCE] = 0
        vectors = vectors[:, : measured.n_amounts]
        if len(finer or folds) > 1 and len(values) >= _FEWEST_ROWS and vectors.shape[1] > 1:
            n_channels = measured.layout.n_channels
            components, held_out[:, T2:] = fit_components(vectors, n_channels, finer or folds)
            if finer and len(folds) > 1:
                held_out[:, T2:] *= between_groups(vectors, n_channels, folds, held_out[:, T2:])
            state |= nest("components", components)
        novelty = cls(state, measured, samples)
        if measured.has_spectrum:
            state["interpolation"] = novelty._cost_of_interpolation(values, rows)
        return novelty

    def _cost_of_interpolation(self, values: Floats, rows: Integers) -> Floats:
        """The factor by which each check grows where every second channel is interpolated."""
        coarse = self.measured.coarser(values)
        grown, usual = np.transpose(self.measure(coarse, rows)[1]), self.state["held_out"]
        factors: Floats = np.median(grown, axis=0) / (np.median(usual, axis=0) + TINY)
        return np.clip(factors, 1, 1 / TINY)

    def _place(self, values: Floats, rows: Integers) -> tuple[Floats, list[float]]:
        """Queries as vectors, and how far each is from the closest of its nearest `rows`."""
        measured, near = self.measured, take_rows(self._values, rows[:, : self._k])
        if measured.layout.columns:
            # A gap is not a novelty: it has a check of its own.
            values = np.where(np.isnan(values), near[:, 0], values)
        vectors, differences = measured.vectors(values), measured.vectors(near)
        differences -= vectors[:, None]
        return vectors, list(map(sqrt, map(min, row_squares(differences).tolist())))

    def measure(self, values: Floats, rows: Integers) -> tuple[Floats, list[list[float]]]:
        """The queries as vectors, and for each statistical check their values."""
        vectors, distances = self._place(values, rows)
        t2 = q = peaks = [0.0] * len(values)
        if self._components:
            t2, q, bands = self._components.measure(vectors)
            if bands is not None:
                peaks = row_maxima(bands)
        return vectors, [distances, t2, q, peaks]

    def tallest_band(self, query: Floats) -> float:
        """Its position on the axis."""
        vectors = self.measured.vectors(query[None])
        bands = self._components.measure(vectors)[2] if self._components else None
        channel = 0 if bands is None else bands.argmax() + 1
        return float(self.measured.layout.axis.positions[channel])

    @cached_property
    def _per_range(self) -> Floats:
        """For each named column; 0 where it is constant, not continuous or of no weight."""
        layout = self.measured.layout
        factors = (layout.continuous & (layout.weights > 0)) / self.measured.state["spread"]
        named: Floats = factors[layout.n_channels :]
        return named

    def beyond_range(self, values: Floats) -> Floats:
        """How far each named value lies outside the training range, as a multiple of it."""
        named, state = self.measured.named, self.measured.state
        values = values[:, named]
        excess = np.maximum(values - state["high"][named], state["low"][named] - values)
        beyond: Floats = np.fmax(excess * self._per_range, 0)
        return beyond
