"""The dossier's plots, as coordinates. The template draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, floor, log10

import numpy as np
from numpy.typing import ArrayLike

from ....core.diagnostics.control_charts import Chart
from ....core.model.model import Model
from .words import AXES, AXIS_UNITS

LEFT, TOP, RIGHT, BOTTOM = 64, 8, 14, 38
_MOST_DOTS, _MOST_SPECTRA, _MOST_CHANNELS = 1000, 20, 700


@dataclass
class Plot:
    x_title: str
    y_title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    width: int = 680
    height: int = 170
    x_labels: dict[float, str] | None = None
    """The labels of the x axis, where round numbers will not do."""
    lines: list[tuple[str, str]] = field(default_factory=list)
    """The style and the points of each line."""
    dots: list[tuple[str, str]] = field(default_factory=list)

    def _x(self, values: ArrayLike) -> list[float]:
        return _scaled(values, self.x_range, LEFT, self.width - RIGHT)

    def _y(self, values: ArrayLike) -> list[float]:
        return _scaled(values, self.y_range, self.height - BOTTOM, TOP)

    def add_line(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        points = zip(self._x(x), self._y(y), strict=True)
        self.lines.append((style, " ".join(f"{a},{b}" for a, b in points)))

    def add_dots(self, style: str, x: ArrayLike, y: ArrayLike) -> None:
        """Add one path of strokes with no length, whose round caps are the dots."""
        points = zip(self._x(x), self._y(y), strict=True)
        self.dots.append((style, "".join(f"M{a},{b}h0" for a, b in points)))

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        labels = self.x_labels or _round_numbers(*self.x_range)
        return list(zip(self._x(list(labels)), labels.values(), strict=True))

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        labels = _round_numbers(*self.y_range)
        return list(zip(self._y(list(labels)), labels.values(), strict=True))


def _scaled(values: ArrayLike, span: tuple[float, float], start: int, end: int) -> list[float]:
    shares = np.clip((np.asarray(values, float) - span[0]) / (span[1] - span[0]), 0, 1)
    return list((start + shares * (end - start)).round(1).tolist())


def _span(values: ArrayLike) -> tuple[float, float]:
    low, high = float(np.min(values)), float(np.max(values))
    margin = max(0.04 * (high - low), 1e-6 * abs(high)) or 1.0
    return low - margin, high + margin


def _round_numbers(low: float, high: float) -> dict[float, str]:
    power = 10.0 ** floor(log10((high - low) / 6))
    step = next(power * one for one in (1, 2, 5, 10) if (high - low) / (power * one) <= 6.01)
    ticks = (step * n for n in range(ceil(low / step), floor(high / step) + 1))
    return {tick: f"{tick:.8g}" for tick in ticks}


def spectra(model: Model) -> Plot | None:
    training, shape = model.training, model.summary.spectrum
    if shape is None:
        return None
    rows = np.linspace(0, len(training) - 1, min(len(training), _MOST_SPECTRA)).astype(int)
    channels = slice(0, shape.channels, ceil(shape.channels / _MOST_CHANNELS))
    axis, values = training.schema.layout.axis.positions[channels], training.values[rows, channels]
    unit = shape.axis_unit
    across = f"{AXES[unit]} ({AXIS_UNITS[unit]})" if unit else "Spectral axis"
    plot = Plot(across, (shape.signal or "signal").capitalize(), _span(axis), _span(values))
    for spectrum in values:
        plot.add_line("spectrum", axis, spectrum)
    return plot


def agreement(pairs: Sequence[tuple[float, float | None]]) -> list[Plot]:
    """Plot pairs of reference and prediction against each other, and their differences."""
    if not (answered := [pair for pair in pairs if pair[1] is not None]):
        return []
    y, predicted = np.array(answered[:: ceil(len(answered) / _MOST_DOTS)], float).T
    span, errors = _span([y, predicted]), predicted - y
    against = Plot("Reference", "Predicted", span, span, 335, 220)
    against.add_line("centre", span, span)
    against.add_dots("dot", y, predicted)
    apart = Plot("Reference", "Difference", span, _span([errors, -errors]), 335, 220)
    apart.add_line("centre", span, [0, 0])
    apart.add_dots("dot", y, errors)
    return [against, apart]


def control_chart(chart: Chart) -> Plot:
    """Plot a control chart. A far point is drawn at the edge, so that the limits stay apart."""
    values = np.array([point["value"] for point in chart.points])
    levels = [("centre", chart.centre), *(("warning", one) for one in chart.warning or ())]
    levels += [("action", one) for one in chart.action or () if one is not None]
    reach = 2 * (chart.action[1] - chart.centre) if chart.action else np.inf
    near = np.clip(values, chart.centre - reach, chart.centre + reach)
    heights = _span([*near, *(level for _, level in levels)])
    places = np.arange(len(values))
    ticks = np.linspace(0.06, 0.94, 5) * (len(values) - 1)
    dates = {float(n): f"{chart.points[n]['measured']:%Y-%m-%d}" for n in map(round, ticks)}
    plot = Plot("Results, in order", chart.unit or "", _span(places), heights, x_labels=dates)
    for style, level in levels:
        plot.add_line(style, plot.x_range, [level, level])
    plot.add_line("trace", places, values)
    marked = np.array([bool(point["rules"]) for point in chart.points])
    plot.add_dots("dot", places[~marked], values[~marked])
    plot.add_dots("marked", places[marked], values[marked])
    return plot
