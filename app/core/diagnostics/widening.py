"""By how much an interval must grow for a sample that is harder than the validated ones."""

import numpy as np

from ..numerics.arrays import Floats
from ..training.predictor import Answers
from .as_measured import TINY
from .checks import Checks, Measures
from .intervals import Intervals
from .limits import N_STATISTICAL, POWERS

CAUSES = (
    "the sample is less like the training set than most",
    "a linear estimate differs from the value",
    "the recipe's members disagree",
    "the model erred more on samples like it",
    "a value that matters is missing or new",
)
_NOVELTY, _DISSENT, _MEMBERS, _HARD, _GAPS = range(len(CAUSES))
_ROOTS = 1 / POWERS[:N_STATISTICAL]
P = {"nov": 1.0, "dis": 3.0, "ov": 3.0, "cmp": 2.0, "mem": 3.0, "d0": 1.1}


def widening(
    checks: Checks,
    intervals: Intervals,
    usual_bounds: Floats,
    values: Floats,
    answers: Answers,
    scales: Floats,
    measures: Measures,
) -> Floats:
    """(measured queries, causes): factors on the width, of which the largest counts."""
    rows = measures.rows
    predicted, scales = answers.values[rows], scales[rows]
    usual = intervals.usual_half_width + TINY
    factors, widths = np.ones((len(scales), len(CAUSES))), usual * scales
    ratios = np.minimum(measures.checks[:, :N_STATISTICAL], 1e100) / usual_bounds
    factors[:, _NOVELTY] = np.maximum.reduce(ratios**_ROOTS, axis=1) ** P["nov"]
    if measures.estimates is not None:
        dissent = checks.linear.dissent(measures.estimates, predicted, scales)
        factors[:, _DISSENT] += P["dis"] * (dissent - P["d0"])
        low, high = checks.target_range
        lows, highs = checks.linear.state["usual_ends"]; errors=checks.linear.state["usual_errors"]
        beyond = np.maximum(measures.estimates - np.maximum(highs, high), np.minimum(lows, low) - measures.estimates)
        reach = np.abs(measures.estimates - predicted[:, None]) + errors + P["ov"] * beyond
        reach = np.maximum.reduce(reach * (beyond > 0) * (errors < P["cmp"] * widths[:, None]), axis=1)
        factors[:, _DISSENT] = np.maximum(factors[:, _DISSENT], reach / widths * (P["ov"] > 0))
        if "hard" in checks.linear.state:
            factors[:, _HARD] = checks.linear.hard(measures.vectors) / usual
    if answers.members is not None:
        factors[:, _MEMBERS] = P["mem"] * answers.members[:, rows, 0].std(axis=0) / widths
    if (layout := checks.samples.layout).columns:
        named = values[rows, layout.n_channels :]
        unseen = [len(one.levels) if one.kind == "nominal" else np.nan for one in layout.columns]
        added = checks.missing.added_error(np.isnan(named) | (named == unseen))
        factors[:, _GAPS] = np.hypot(1, added / (intervals.usual_error + TINY))
    # Wider than the whole known range says nothing more.
    low, high = checks.target_range
    return np.minimum(factors, 2 + 2 * (high - low) / widths[:, None])
