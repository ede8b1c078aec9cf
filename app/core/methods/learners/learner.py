from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from ...numerics.arrays import Arrays, Floats
from ...numerics.kernels import Kernel
from ..method import Method
from ..space import Lookup, Space


class Learner(Method):
    """Its outputs have shape (queries, 1) for a number, else (queries, classes)."""

    uses_neighbours: ClassVar[bool] = False
    default_k: ClassVar[int | None] = 3
    """None: chosen by cross-validation."""
    tuning_rows: ClassVar[int] = 20_000
    """Open parameters are chosen on at most this many samples."""
    derived: ClassVar[tuple[str, ...]] = ()
    """The arrays of its state that have a row for each sample. Old versions do not store them."""

    def evidence_kernel(self) -> Kernel | None:
        """The kernel for which to learn attribute weights; None to learn them for neighbours."""
        return None

    def variants(self, n_rows: int, width: int) -> Sequence[Self]:
        """This learner with each "auto" parameter filled in, in every way worth trying."""
        return [self]

    def k_choices(self, n_rows: int) -> list[int]:
        return [min(3, n_rows)]

    def check(self, n_rows: int, width: int) -> None:
        """Refuse parameters that this much data cannot support."""

    @abstractmethod
    def fit(self, space: Space, seed: int) -> Arrays: ...

    def derive(self, state: Arrays, space: Space) -> Arrays:
        """Its `derived` arrays again, from the training samples and the rest of its state."""
        return {}

    @abstractmethod
    def predict(self, state: Arrays, lookup: Lookup) -> Floats: ...

    @classmethod
    @abstractmethod
    def sweep(
        cls, variants: Sequence[Self], ks: Sequence[int], lookup: Lookup, seed: int
    ) -> Floats:
        """(ks, variants, queries, outputs): what each would predict, sharing the work."""


def as_shares(outputs: Floats) -> Floats:
    """Fitted class indicators as probabilities: clipped at 0 and scaled to sum to 1."""
    shares = np.maximum(outputs, 0)
    shares += shares.sum(axis=-1, keepdims=True) == 0
    scaled: Floats = shares / shares.sum(axis=-1, keepdims=True)
    return scaled
