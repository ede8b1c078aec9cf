"""The result of identifying one spectrum."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..numerics.arrays import Floats, Integers

Decision: TypeAlias = Literal["identified", "ambiguous", "mixture", "unknown"]


@dataclass(frozen=True)
class Composition:
    """The substances that a spectrum is a sum of, largest first, and without any background."""

    rows: Integers
    """A library spectrum of each component."""
    classes: Integers
    shares: Floats
    """Each component's part of the explained signal."""
    amounts: Floats
    """Each component's concentration, or NaN where the library gives none."""
    unexplained: float
    """The length of what is left, other than noise, over that of the spectrum's bands."""
    adds_up: bool
    """Whether the library's spectra sum to this one closely enough for amounts."""
    evidence: float
    """How much better the components fit than the best hit alone. Above 1, it is a mixture."""
    has_foreign_bands: bool
    """Whether the components fit their own bands closely, and yet other bands are left."""


@dataclass(frozen=True)
class Finding:
    decision: Decision
    rows: Integers
    """The nearest spectrum of each of the best substances, best first. A flat query has none."""
    classes: Integers
    """The substance of each of those rows."""
    scores: Floats
    n_fitting: int
    """How many of the hits, from the first, the query could be."""
    novelty: float
    """How unlike the library the query is. It is above 1 exactly for `unknown` and `mixture`."""
    reason: str
    """The figures that the decision rests on, as a sentence."""
    shift: float = 0.0
    """How many channels a search moved the query to meet its best hit."""
    composition: Composition | None = None
    """The query as a sum of substances, or None where the decision did not need that."""

    @classmethod
    def of_flat_spectrum(cls, novelty: float) -> "Finding":
        none = np.empty(0, int)
        return cls("unknown", none, none, np.empty(0), 0, novelty, "It is blank or flat.")

    @property
    def fitting(self) -> Integers:
        """The substances that the query could be."""
        return self.classes[: self.n_fitting]

    @property
    def identity(self) -> int | None:
        return int(self.classes[0]) if self.decision == "identified" else None
