from collections.abc import Sequence
from typing import Literal, Self

import numpy as np

from ..arrays import Floats, State
from ..method import Auto, Components
from ..numerics.pls import Factors, fit_pls
from ..space.project import check_components
from ..space.space import Probe, Space
from .learner import Learner

_MOST_TRIED = 25


class PartialLeastSquares(Learner):
    """PLS regression; for classes, on their indicators (PLS-DA)."""

    kind: Literal["pls"] = "pls"
    components: Components | Auto = "auto"

    def cost(self, n_rows: int, width: int) -> float:
        return 1e-3 + 2e-8 * n_rows * width

    def variants(self, n_rows: int, width: int) -> list[Self]:
        if self.components != "auto":
            return [self]
        most = max(1, min(_MOST_TRIED, n_rows - 2, width))
        return [self.model_copy(update={"components": count + 1}) for count in range(most)]

    def check(self, n_rows: int, width: int) -> None:
        check_components(int(self.components), n_rows, width)

    def _factors(self, space: Space) -> tuple[Factors, Floats]:
        targets = space.known.targets
        mean = targets.mean(axis=0)
        return fit_pls(space.inputs(space.known.values), targets - mean, int(self.components)), mean

    def fit(self, space: Space, seed: int) -> State:
        factors, mean = self._factors(space)
        return {"coefficients": factors.rotations.T @ factors.loadings, "mean": mean}

    def predict(self, state: State, probe: Probe) -> Floats:
        outputs: Floats = probe.space.inputs(probe.features) @ state["coefficients"] + state["mean"]
        return outputs

    @classmethod
    def sweep(cls, variants: Sequence[Self], ks: Sequence[int], probe: Probe, seed: int) -> Floats:
        factors, mean = variants[-1]._factors(probe.space)
        outputs = factors.predict(probe.space.inputs(probe.features)) + mean
        return outputs[np.newaxis, [int(variant.components) - 1 for variant in variants]]
