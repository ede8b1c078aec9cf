"""The control chart of a check sample, which is measured again and again."""

from typing import NamedTuple

import numpy as np

from ..data.target import Target
from ..errors import quote
from ..numerics.arrays import Floats
from .control_charts import Chart, ChartReview, Series
from .control_limits import ACTION, WARNING, run_rules

FEWEST_FIRST, MOST_FIRST = 5, 20
"""The numbers of first results that are enough for limits, and that make them final."""

_RISK, _EARLY_RISK = 0.002, 0.0002
"""The risk of passing a limit on one side by chance: with three results or more, and with fewer."""
_ROUNDING = 1e-6
"""A relative change this small is arithmetic, even where the first results are all equal."""


class _Baseline(NamedTuple):
    n: int
    mean: float
    deviation: float

    @classmethod
    def of(cls, first: Floats) -> "_Baseline":
        spread = float(first.std(ddof=1)) if len(first) > 1 else 0.0
        floor = _ROUNDING * (float(np.abs(first).max()) or 1.0)
        return cls(len(first), float(first.mean()), max(spread, floor))


def find_shift(values: Floats) -> int | None:
    """Find the place from which a check sample's results differ from its first ones, or None.

    Each stretch that ends with the newest result meets the first results before it in a t test.
    The shift must also show in the last three, so the alarm ends when the sample is back.
    """
    from scipy.special import stdtrit

    starts = np.arange(FEWEST_FIRST, len(values))
    if not len(starts):
        return None
    baselines = [_Baseline.of(values[:n]) for n in range(FEWEST_FIRST, MOST_FIRST + 1)]
    n, mean, deviation = np.array(baselines)[np.minimum(starts, MOST_FIRST) - FEWEST_FIRST].T
    sizes = len(values) - starts
    means = values[::-1].cumsum()[::-1][starts] / sizes
    shifts = (means - mean) / deviation
    medians = np.array([np.median(values[-size:]) for size in (1, 2, 3)])
    # A longer stretch counts as three, as it shares whatever slowly changes in any laboratory.
    counts = np.minimum(sizes, 3)
    latest = (medians[counts - 1] - mean) / deviation * np.sign(shifts)
    limits = stdtrit(n - 1, 1 - np.where(sizes < 3, _EARLY_RISK, _RISK))
    moved = (np.abs(shifts) > limits * np.sqrt(1 / counts + 1 / n)) & (latest > WARNING)
    # The likeliest start is the one at which a step explains most of the variance.
    explained = (means - values.mean()) ** 2 * sizes / starts
    return int(starts[moved][explained[moved].argmax()]) if moved.any() else None


def chart_check_sample(series: Series, target: Target, values: Floats) -> ChartReview:
    """Chart one check sample. For classes, `values` are 1 where its first class was not named."""
    start, name = find_shift(values), series.ids[0]
    n, mean, deviation = _Baseline.of(values[: min(start or MOST_FIRST, MOST_FIRST)])
    has_limits = n >= FEWEST_FIRST
    rules = run_rules((values - mean) / deviation * has_limits)
    chart = Chart(
        kind="check_sample",
        title=series.title(f"{target.name}: the check sample {name}"),
        target=target.name,
        instrument=series.instrument,
        sample=name,
        unit=target.unit,
        centre=mean,
        warning=(mean - WARNING * deviation, mean + WARNING * deviation) if has_limits else None,
        action=(mean - ACTION * deviation, mean + ACTION * deviation) if has_limits else None,
        points=series.points(values, {"action": rules["action"]}),
    )
    if start is None:
        return ChartReview(chart)
    unit = f" {target.unit}" if target.unit else ""
    seen = (
        f"now gives {values[start:].mean():.4g}{unit} of {quote(target.name)}, where its first {n} "
        f"results gave {mean:.4g}{unit} with a standard deviation of {deviation:.2g}"
    )
    if target.classes:
        seen = f"no longer gets the {quote(target.name)} that its first {n} results got"
    detail = (
        f"The check sample {quote(name)} {seen}. Check the instrument. If the sample itself has "
        "aged, take a fresh one under a new id, and void this one's last results."
    )
    return ChartReview(chart, [series.alarm("check_sample", target.name, start, detail, name)])
