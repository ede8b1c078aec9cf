from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from ..arrays import Flags, Floats, Integers, State
from ..errors import InputError
from .selector import Evidence, Selector

Rate: TypeAlias = Annotated[float, Field(ge=0, le=1)]

_STARTING_FEATURES = 15
_PROGRESS = 1e-3
"""An improvement smaller than this share does not count against a steady state."""


class Genetic(Selector):
    """Evolves masks, one bit a feature, towards few features and a low cross-validated error."""

    kind: Literal["genetic"] = "genetic"
    population: Annotated[int, Field(ge=4, le=10_000)] = 60
    generations: Annotated[int, Field(ge=1, le=100_000)] = 80
    """The most that are run."""
    patience: Annotated[int, Field(ge=1, le=100_000)] = 15
    """Steady state: stop after this many generations with no improvement."""
    elite: Rate = 0.1
    """The share of the fittest that is carried forward unchanged; at least one is."""
    crossover_rate: Rate = 0.9
    """The share of children that have two parents."""
    mutation_rate: Rate = 0.1
    """The chance that a set bit is cleared. About as many others are set."""
    size_penalty: Annotated[float, Field(ge=0, le=10)] = 0.02
    """Fitness is the error times 1 + size_penalty × bits set; lower is fitter."""
    max_features: Annotated[int, Field(ge=1)] | None = None
    """No mask ever keeps more channels and columns than this."""
    band_width: Annotated[int, Field(ge=1, le=100_000)] = 1
    """This many neighbouring channels share a bit."""

    def fit(self, evidence: Evidence) -> State:
        bands = evidence.preprocessed.layout.bands(self.band_width)
        sizes = np.bincount(bands)
        if self.max_features is not None and self.max_features < sizes.max():
            raise InputError(
                f"`max_features` is {self.max_features}, less than one band of {sizes.max()} "
                "channels. Raise it, or lower `band_width`."
            )
        fitness, draws = evidence.fitness(), np.random.default_rng(evidence.seed)
        density = min(0.5, _STARTING_FEATURES / len(sizes))
        bits = self._repair(draws.random((self.population, len(sizes))) < density, sizes, draws)
        known: dict[bytes, float] = {}
        history: list[tuple[float, float, float]] = []
        for generation in range(self.generations):
            keys = [row.tobytes() for row in np.packbits(bits, axis=1)]
            if fresh := {key: row for row, key in enumerate(keys) if key not in known}:
                known.update(zip(fresh, fitness(bits[list(fresh.values())][:, bands]), strict=True))
            counts = bits.sum(axis=1)
            scores = np.array([known[key] for key in keys]) * (1 + self.size_penalty * counts)
            order = np.lexsort((counts, scores))
            bits, scores = bits[order], scores[order]
            history.append((scores[0], float(np.median(scores)), bits[0] @ sizes))
            earlier = (
                history[generation - self.patience][0] if generation >= self.patience else None
            )
            if earlier is not None and scores[0] >= earlier * (1 - _PROGRESS):
                break
            bits = self._breed(bits, sizes, draws)
        recorded: Floats = np.nan_to_num(np.array(history))
        return {"mask": bits[0][bands], "history": recorded}

    def _breed(self, ranked: Flags, sizes: Integers, draws: np.random.Generator) -> Flags:
        n_elite = min(max(1, round(self.elite * self.population)), self.population - 1)
        shape = self.population - n_elite, len(sizes)
        # Each parent wins a tournament of three.
        mothers, fathers = ranked[draws.integers(self.population, size=(2, shape[0], 3)).min(-1)]
        crossed = draws.random((shape[0], 1)) < self.crossover_rate
        children = np.where(crossed & (draws.random(shape) < 0.5), fathers, mothers)
        counts = children.sum(axis=1, keepdims=True)
        setting = np.minimum(np.maximum(counts, 5) / np.maximum(len(sizes) - counts, 1), 1)
        children ^= draws.random(shape) < self.mutation_rate * np.where(children, 1, setting)
        return np.vstack([ranked[:n_elite], self._repair(children, sizes, draws)])

    def _repair(self, bits: Flags, sizes: Integers, draws: np.random.Generator) -> Flags:
        """Every mask keeps something, and no more than `max_features`."""
        empty = np.flatnonzero(~bits.any(axis=1))
        bits[empty, draws.integers(len(sizes), size=len(empty))] = True
        if self.max_features is not None:
            for row in np.flatnonzero(bits @ sizes > self.max_features):
                chosen = draws.permutation(np.flatnonzero(bits[row]))
                bits[row, chosen[sizes[chosen].cumsum() > self.max_features]] = False
        return bits
