"""What is found for one query."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..numerics.arrays import Floats, Integers

Decision: TypeAlias = Literal["identified", "ambiguous", "unknown"]


@dataclass(frozen=True)
class Finding:
    rows: Integers
    """A library spectrum of each of the best substances, best first; none for a flat query."""
    scores: Floats
    n_fitting: int
    """How many of them, from the first, the query could be."""
    novelty: float
    """Above 1, none fits."""
    figures: str
    """What the decision rests on, in words."""

    @property
    def decision(self) -> Decision:
        return "identified" if self.n_fitting == 1 else "ambiguous" if self.n_fitting else "unknown"
