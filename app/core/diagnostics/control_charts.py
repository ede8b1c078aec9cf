"""Control charts of a calibration in use, and their alarms, each with its remedy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias

import numpy as np
from typing_extensions import TypedDict

from ..data.statistics import bias_limit, unexplained_error_limit
from ..data.target import Target
from ..errors import quote, quote_some
from ..frozen import Frozen, Notice
from ..numerics.arrays import Flags, Floats, Integers
from . import control_limits as limits
from .control_limits import ACTION, WARNING, Rule
from .drift import FEWEST, WINDOW, Drift

AlarmCode: TypeAlias = Literal[
    "bias", "precision", "gross_errors", "drift", "outlier_rate", "check_sample", "stale_reference"
]
ChartKind: TypeAlias = Literal[
    "difference", "wrong_class_rate", "drift", "outlier_rate", "check_sample"
]

_FEWEST_FOR_OWN_ERROR = 8
_MEDIAN_MOVING_RANGE = 0.954
"""The median distance between two standard normal values."""
_TOLERATED_RATE = 0.05
_DETAILS = {
    "bias": (
        "The last {n} predictions of {name} are {size:.3g}{unit} {side} their references on "
        "average, where the model's error is {error:.3g}{unit}. Check the reference method and the "
        "instrument. If both are sound, correct the bias with an adjustment, or add the checked "
        "`results` to the model."
    ),
    "precision": (
        "The last {n} predictions of {name} differ from their references by {rmse:.3g}{unit} "
        "(RMSE), where the model's error is {error:.3g}{unit}. Check the instrument, the "
        "sample preparation and the reference method. If they are sound, add samples like these."
    ),
}
_GROSS = (
    "Of the last {n} reference values of {name}, {count} differ from the prediction by over three "
    "times the model's error of {error:.3g}{unit}: {ids}. Look for mixed-up labels, mistyped "
    "values and bad scans, and correct or void those results."
)
_SUSPECT = (
    "The reference value of {name} for {id} is suspect: it differs from the prediction by "
    "{size:.3g}{unit}, and the samples around it do not. It counts towards no bias. Check the "
    "value, the label and the sample's verdict, measure again, and send a correction."
)
_PAST_LIMIT = (
    "The last {n} predictions of {name} are {size:.3g}{unit} {side} their references, with an SEP "
    "of {sep:.3g}{unit}, where the model's error is {error:.3g}{unit}. That is past a limit at "
    "95%, but chance or one odd day could still explain it. Check more samples, on other days."
)


class Point(TypedDict):
    id: str
    measured: datetime
    value: float
    rules: list[Rule]
    """The run rules that this point breaks. They ask for a look, and need not raise an alarm."""


class Differences(Frozen):
    """ISO 12099's statistics of the chart's points, with their confidence limits at 95%."""

    n: int
    bias: float
    bias_limit: float
    sep: float
    sep_limit: float | None


class Chart(Frozen):
    kind: ChartKind
    title: str
    """It names the instrument too, if that is not the one that the model was fitted on."""
    target: str | None
    instrument: str | None
    sample: str | None = None
    """The id of the check sample that it charts."""
    unit: str | None = None
    centre: float = 0.0
    warning: tuple[float, float] | None = None
    action: tuple[float | None, float] | None
    """The action limits. They are null with no validated error and too few points to give one."""
    statistics: Differences | None = None
    points: list[Point]
    """The points, oldest first."""


class Alarm(Frozen):
    code: AlarmCode
    detail: str
    """What was seen, and the remedy."""
    target: str | None
    instrument: str | None
    sample: str | None = None
    """The id of the check sample that has moved, or of the training sample that is stale."""
    since: datetime
    """When the first of the results behind it was measured."""


@dataclass(frozen=True)
class Series:
    """The ids and times of one instrument's results, oldest first."""

    instrument: str | None
    ids: Sequence[str]
    measured: Sequence[datetime]

    @property
    def days(self) -> Integers:
        return np.array([time.toordinal() for time in self.measured], int)

    def points(self, values: Floats, rules: dict[Rule, Flags]) -> list[Point]:
        """Make the points of a chart, whose `values` belong to the last results."""
        first = len(self.ids) - len(values)
        return [
            {
                "id": self.ids[first + place],
                "measured": self.measured[first + place],
                "value": value,
                "rules": [rule for rule, broken in rules.items() if broken[place]],
            }
            for place, value in enumerate(values.tolist())
        ]

    def title(self, subject: str) -> str:
        return f"{subject}, on {self.instrument}" if self.instrument else subject

    def warning(self, code: str, detail: str) -> Notice:
        return Notice(code=code, detail=self._with_instrument(detail))

    def alarm(
        self,
        code: AlarmCode,
        target: str | None,
        start: int,
        detail: str,
        sample: str | None = None,
    ) -> Alarm:
        return Alarm(
            code=code,
            detail=self._with_instrument(detail),
            target=target,
            instrument=self.instrument,
            sample=sample,
            since=self.measured[start],
        )

    def _with_instrument(self, detail: str) -> str:
        if not self.instrument:
            return detail
        return f"On {quote(self.instrument)}: {detail[0].lower()}{detail[1:]}"


@dataclass(frozen=True)
class ChartReview:
    """A chart, with the alarms and warnings that its points raise."""

    chart: Chart
    alarms: list[Alarm] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def chart_differences(
    series: Series, target: Target, differences: Floats, validated: tuple[float, int] | None
) -> ChartReview:
    """Chart prediction − reference. `validated` is the model's RMSE and its number of samples."""
    error, freedom = validated or _own_error(differences)
    scaled = differences / error if error else np.zeros(len(differences))
    chart = Chart(
        kind="difference",
        title=series.title(f"{target.name}: prediction − reference"),
        target=target.name,
        instrument=series.instrument,
        unit=target.unit,
        warning=(-WARNING * error, WARNING * error) if error else None,
        action=(-ACTION * error, ACTION * error) if error else None,
        statistics=_statistics(differences, validated),
        points=series.points(differences, limits.run_rules(scaled)),
    )
    lone, days = limits.lone_gross(scaled), series.days
    kept = np.flatnonzero(~lone)
    starts: dict[AlarmCode, int | None] = {}
    if len(kept) > 1:
        starts["bias"] = limits.find_bias(scaled[kept], days[kept], freedom)
    if validated and len(kept) > 2:
        starts["precision"] = limits.find_scatter(scaled[kept], freedom)
        if starts["precision"] is None and starts["bias"] is None:
            starts["precision"] = limits.find_poor_day(scaled[kept], days[kept], freedom)
    unit = f" {target.unit}" if target.unit else ""
    words = {"name": quote(target.name), "unit": unit, "error": error}
    alarms = []
    for code, start in starts.items():
        if start is not None:
            detail = _DETAILS[code].format(**words, **_figures(differences[kept[start:]]))
            alarms.append(series.alarm(code, target.name, kept[start], detail))
            lone[kept[start] :] &= code != "precision"
    gross = limits.gross_errors(scaled)
    # Where the scatter has grown, errors past the action limit are only a part of that.
    if starts.get("precision") is None and (start := limits.find_gross_excess(gross)) is not None:
        named = [series.ids[row] for row in np.flatnonzero(gross).tolist() if row >= start]
        figures = {"n": len(gross) - start, "count": len(named), "ids": quote_some(named)}
        detail = _GROSS.format(**words, **figures)
        alarms.append(series.alarm("gross_errors", target.name, start, detail))
    warnings = [
        series.warning(
            "suspect_reference",
            _SUSPECT.format(**words, id=quote(series.ids[row]), size=abs(differences[row])),
        )
        for row in np.flatnonzero(lone).tolist()
    ]
    if (
        not alarms
        and error
        and _is_past_confidence_limit(_statistics(differences[kept], validated), error)
    ):
        detail = _PAST_LIMIT.format(**words, **_figures(differences[kept]))
        warnings.append(series.warning("past_confidence_limit", detail))
    return ChartReview(chart, alarms, warnings)


def _figures(differences: Floats) -> dict[str, object]:
    bias, sep = differences.mean(), differences.std(ddof=int(len(differences) > 1))
    return {
        "n": len(differences),
        "size": abs(bias),
        "side": "above" if bias > 0 else "below",
        "sep": sep,
        "rmse": np.sqrt(np.mean(differences**2)),
    }


def _is_past_confidence_limit(found: Differences | None, error: float) -> bool:
    return found is not None and (
        abs(found.bias) > max(found.bias_limit, limits.TOLERATED_BIAS * error)
        or found.sep > max(found.sep_limit or np.inf, limits.TOLERATED_SPREAD * error)
    )


def _own_error(differences: Floats) -> tuple[float, int]:
    """Estimate an unvalidated model's error, and its degrees of freedom, by the moving range."""
    if len(differences) < _FEWEST_FOR_OWN_ERROR:
        return 0.0, 1
    return float(np.median(np.abs(np.diff(differences)))) / _MEDIAN_MOVING_RANGE, len(
        differences
    ) // 2


def _statistics(differences: Floats, validated: tuple[float, int] | None) -> Differences | None:
    if (n := len(differences)) < 2:
        return None
    sep = float(differences.std(ddof=1))
    return Differences(
        n=n,
        bias=float(differences.mean()),
        bias_limit=bias_limit(sep, n),
        sep=sep,
        sep_limit=unexplained_error_limit(*validated, n) if validated else None,
    )


def chart_outliers(series: Series, flagged: Flags, alarm_rate: float) -> ChartReview:
    detail = (
        "Of the last {n} results, {count} are outliers or unusable, where {usual:.1%} is usual. "
        "Check the instrument, and that `instrument` names the right one. If the samples "
        "themselves have changed, have some analysed and add them to the model."
    )
    title = f"Share of outliers in the last {WINDOW} results"
    return _chart_rate(series, flagged, alarm_rate, ("outlier_rate", title, None), detail)


def chart_wrong_classes(series: Series, target: Target, wrong: Flags, usual: float) -> ChartReview:
    detail = (
        "Of the last {n} checked results, {count} name the wrong class, where {usual:.1%} is "
        "usual. Check the instrument and the labels. If they are sound, add these samples."
    )
    title = f"{target.name}: share of wrong classes in the last {WINDOW} checked results"
    return _chart_rate(series, wrong, usual, ("wrong_class_rate", title, target.name), detail)


def _chart_rate(
    series: Series, marks: Flags, usual: float, what: tuple[ChartKind, str, str | None], detail: str
) -> ChartReview:
    kind, title, target = what
    tolerated = min(max(_TOLERATED_RATE, min(2 * usual, usual + 0.1)), 0.99)
    shares = np.convolve(marks, np.ones(WINDOW))[: len(marks)] / WINDOW
    action = float(limits.rate_limits(np.arange(WINDOW), tolerated)[0])
    chart = Chart(
        kind=kind,
        title=series.title(title),
        target=target,
        instrument=series.instrument,
        centre=usual,
        action=(None, action),
        points=series.points(shares, {"action": shares > action}),
    )
    start = limits.find_excess(marks * 1.0, limits.rate_limits(series.days, tolerated), usual)
    if start is None:
        return ChartReview(chart)
    detail = detail.format(n=len(marks) - start, count=marks[start:].sum(), usual=usual)
    code: AlarmCode = "outlier_rate" if target is None else "precision"
    return ChartReview(chart, [series.alarm(code, target, start, detail)])


def chart_drift(series: Series, drift: Drift, values: Floats, one_kind: bool) -> ChartReview:
    """Chart the samples' moving mean. With `one_kind` they may all be alike, as in one class."""
    contents = [row.tobytes() for row in values]
    windows = (slice(max(0, end - WINDOW), end) for end in range(FEWEST, len(values) + 1))
    specimens = [min(len({*series.ids[one]}), len({*contents[one]})) for one in windows]
    both = drift.ratios(values, np.array(specimens, float) ** (not one_kind))
    ratios = both.max(axis=1)
    chart = Chart(
        kind="drift",
        title=series.title(
            f"Drift: the mean of the last {WINDOW} samples, as a multiple of its limit"
        ),
        target=None,
        instrument=series.instrument,
        action=(None, 1.0),
        points=series.points(ratios, {"action": ratios > 1}),
    )
    if not len(ratios) or ratios[-1] <= 1:
        return ChartReview(chart)
    detail = (
        "The samples share something that no training sample has: their mean's residual is "
        f"{both[-1, 1]:.2g} times its limit. Check the instrument with a known sample. If it is "
        "another one, or has been repaired, send standards from it as an instrument."
        if both[-1, 1] > 1
        else f"The samples' mean has moved to the edge of the training set, at {ratios[-1]:.2g} "
        "times its limit. Check the instrument. If it is sound, add samples like these."
    )
    within = np.flatnonzero(ratios <= 1)
    start = FEWEST + int(within[-1]) if len(within) else 0
    return ChartReview(chart, [series.alarm("drift", None, start, detail)])
