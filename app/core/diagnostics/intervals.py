"""Conformal intervals from out-of-fold errors (Vovk's cross-conformal method)."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from ..numerics.arrays import Arrays, Floats

_FEWEST_TO_SCALE = 100


def error_growth(y: Floats, predicted: Floats) -> tuple[float, float]:
    """A power and a floor such that errors grow as max(value, floor) ** power.

    The power is 0 unless they clearly grow with a positive value, as those of prices do.
    """
    if len(y) < _FEWEST_TO_SCALE or y.min() < 0:
        return 0.0, 1.0
    errors, floor = np.abs(predicted - y), float(np.quantile(predicted, 0.1))
    if floor <= 0:
        return 0.0, 1.0

    def typical_width(power: float) -> float:
        scales = np.maximum(predicted, floor) ** power
        return float(np.quantile(errors / scales, 0.9) * np.exp(np.log(scales).mean()))

    best = min((0.5, 1.0), key=typical_width)
    return best if typical_width(best) < 0.85 * typical_width(0.0) else 0.0, floor


@dataclass(frozen=True)
class Intervals:
    state: Arrays

    @classmethod
    def fit(cls, y: Floats, predicted: Floats, n_groups: int) -> "Intervals":
        power, floor = error_growth(y, predicted)
        scores = np.sort(np.abs(predicted - y) / np.maximum(predicted, floor) ** power)
        shape = np.array([power, floor])
        return cls({"scores": scores, "shape": shape, "n_groups": np.array(n_groups)})

    def why_not(self, confidence: float) -> str | None:
        # Replicates share their error, so the guarantee counts specimens.
        have, need = int(self.state["n_groups"]), ceil(confidence / (1 - confidence) - 1e-9)
        if not have:
            return "The model was not validated, so its error is unknown. Fit it with validation."
        if have < need:
            return (
                f"A {100 * confidence:g}% interval needs {need} validated samples or groups, and "
                f"the model has {have}. Add samples, or lower `confidence`."
            )
        return None

    def half_widths(self, values: Floats, confidence: float) -> Floats:
        scores, n_groups = self.state["scores"], int(self.state["n_groups"])
        share = ceil((n_groups + 1) * confidence - 1e-9) / n_groups
        score = scores[min(max(ceil(share * len(scores) - 1e-9), 1), len(scores)) - 1]
        power, floor = self.state["shape"].tolist()
        widths: Floats = score * np.maximum(values, floor) ** power
        return widths
