"""Two versions' predictions of the same samples, which neither may have seen."""

from dataclasses import dataclass, field

from ...data.table import Skipped
from ...frozen import Notice
from .paired import Pairs


@dataclass(frozen=True)
class Evidence:
    targets: list[Pairs]
    """One entry for each target that both versions have."""
    n_in_training: int = 0
    """How many rows were left out, because a version was fitted on their specimen."""
    warnings: list[Notice] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
