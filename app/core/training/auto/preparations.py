"""The ways to prepare samples that are worth trying."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest

from ...data.layout import Layout
from ...methods.normalise import AnyNormaliser, MinMax, NoNormalising, Relevance, ZScore
from ...methods.preprocess import AnyStep
from ...methods.preprocess.baseline import Baseline
from ...methods.preprocess.crop import Crop
from ...methods.preprocess.msc import MultiplicativeScatterCorrection
from ...methods.preprocess.savgol import SavitzkyGolay
from ...methods.preprocess.snv import StandardNormalVariate
from ...methods.recipe import Recipe
from .effort import Effort

_FEWEST_CHANNELS = 24
_TRIMS = ((1, 11), (0, 10), (2, 12))
_HALVES = ((0, 6), (3, 9), (6, 12))
"""In twelfths of the spectrum. Narrower crops fitted the noise of small sets."""
_SNV = StandardNormalVariate()


def is_spectral(layout: Layout) -> bool:
    """A short spectrum is treated as a table."""
    return layout.n_channels >= _FEWEST_CHANNELS


def unscaled(layout: Layout) -> AnyNormaliser:
    """Named columns have units of their own, so they cannot stay as they are."""
    return MinMax() if layout.columns else NoNormalising()


@dataclass(frozen=True)
class Preparation:
    """A recipe's preprocessing and normalising."""

    normaliser: AnyNormaliser
    before: AnyStep | None = None
    filter: AnyStep | None = None
    crop: Crop | None = None
    after: AnyStep | None = None

    @property
    def standardised(self) -> bool:
        return self.normaliser == ZScore()

    @property
    def detrended(self) -> bool:
        return isinstance(self.before, MultiplicativeScatterCorrection)

    @property
    def derivative(self) -> int:
        return self.filter.derivative if isinstance(self.filter, SavitzkyGolay) else 0

    def by_relevance(self, *bands: int) -> "Preparation":
        return replace(self, normaliser=Relevance(bands=list(bands), standardise=self.standardised))

    def recipe(self, **fields: object) -> Recipe:
        steps = [step for step in (self.before, self.filter, self.crop, self.after) if step]
        return Recipe.model_validate({"preprocess": steps, "normalise": self.normaliser, **fields})


def for_tables() -> list[Preparation]:
    return [Preparation(ZScore()), Preparation(MinMax())]


def for_amounts(layout: Layout, effort: Effort) -> Iterator[Preparation]:
    """Relevance finds the bands later, so crops only change what SNV and MSC scale by."""
    endings = [(None, step) for step in (None, *_scatter_corrections(effort))]
    yield from _of_spectra(layout, effort, endings, [None])
    normalisers, windows = [unscaled(layout), ZScore()], _windows(layout.n_channels)
    crops = _crops(layout, (_TRIMS if effort.thorough else _TRIMS[:1]) + _HALVES)[1:]
    for step in _usual_derivatives(windows)[: 1 if effort.hasty else 3]:
        for crop, normaliser in product(crops, normalisers):
            yield Preparation(normaliser, None, step, crop, _SNV)
    smooth, slope = (SavitzkyGolay(window=windows[n], derivative=n) for n in (0, 1))
    for (order, step), normaliser in product([(2, smooth), (5, smooth), (5, slope)], normalisers):
        yield Preparation(normaliser, MultiplicativeScatterCorrection(order=order), step)


def for_classes(layout: Layout, effort: Effort) -> Iterator[Preparation]:
    crops = _crops(layout, _TRIMS[:1] if effort.hasty else _TRIMS + _HALVES)
    endings = list(product(crops, [None, *_scatter_corrections(effort)]))
    return _of_spectra(layout, effort, endings, crops)


def _of_spectra(
    layout: Layout,
    effort: Effort,
    endings: Sequence[tuple[Crop | None, AnyStep | None]],
    crops_of_snv_first: list[Crop | None],
) -> Iterator[Preparation]:
    normalisers: list[AnyNormaliser] = [unscaled(layout), ZScore()]
    for step in _filters(layout.n_channels, effort):
        for (crop, after), normaliser in product(endings, normalisers):
            yield Preparation(normaliser, None, step, crop, after)
        if isinstance(step, SavitzkyGolay) and step.derivative:
            yield from (Preparation(normalisers[0], _SNV, step, c) for c in crops_of_snv_first)


def _scatter_corrections(effort: Effort) -> list[AnyStep]:
    return [_SNV, MultiplicativeScatterCorrection()] if effort.thorough else [_SNV]


def _windows(n_channels: int) -> tuple[int, ...]:
    return (5, 11, 25, 51) if n_channels < 1500 else (11, 25, 51, 101)


def _usual_derivatives(windows: tuple[int, ...]) -> list[SavitzkyGolay]:
    shapes = (windows[1], 1), (windows[2], 1), (windows[2], 2)
    return [SavitzkyGolay(window=window, derivative=order) for window, order in shapes]


def _filters(n_channels: int, effort: Effort) -> list[AnyStep | None]:
    windows = _windows(n_channels)
    shapes = [(windows[1], 0), *((w, 1) for w in windows), *((w, 2) for w in windows[1:])]
    steps = [SavitzkyGolay(window=window, derivative=order) for window, order in shapes]
    if effort.hasty:
        steps = _usual_derivatives(windows)
    filters: list[AnyStep | None] = [None, *(one for one in steps if 2 * one.window < n_channels)]
    return [*filters, Baseline()] if effort.thorough else filters


def _crops(layout: Layout, twelfths: Iterable[tuple[int, int]]) -> list[Crop | None]:
    positions, count = layout.axis.positions.tolist(), layout.n_channels
    return [None] + [
        Crop(ranges=[(positions[count * start // 12], positions[count * end // 12 - 1])])
        for start, end in twelfths
    ]


def best_of_each_crop(ranked: list[Preparation]) -> list[Preparation]:
    """For each crop and normaliser, in the order given but for the uncropped, which lead."""
    best: dict[tuple[str, bool], Preparation] = {}
    for one in ranked:
        best.setdefault((repr(one.crop), one.standardised), one)
    return sorted(best.values(), key=lambda one: one.crop is not None)


def varied(ranked: Iterable[Preparation], count: int, most_alike: int = 1) -> list[Preparation]:
    most = max(3, count // 2)

    def limits(one: Preparation) -> dict[str, int]:
        return {f"{one.filter=}": most, f"{one.crop=}": most, f"{one.filter, one.crop}": most_alike}

    return _within(limits, ranked, count)


def of_varied_filters(ranked: Iterable[Preparation], count: int) -> list[Preparation]:
    def limits(one: Preparation) -> dict[str, int]:
        if one.detrended or one.crop:
            return {"detrended" if one.detrended else "cropped": 1}
        smoothed = isinstance(one.filter, SavitzkyGolay) and not one.derivative
        step = None if smoothed else one.filter  # Smoothing alone changes little.
        return {f"{step}": 2, f"{step, bool(one.before or one.after), one.standardised}": 1}

    return _within(limits, ranked, count)


def of_other_scalings(ranked: list[Preparation], count: int) -> list[Preparation]:
    """The best by extended MSC and by the SNV of a region, in turns. They err unlike the rest."""
    detrended = [one for one in ranked if one.detrended][:count]
    cropped = _within(lambda one: {repr(one.crop): 1}, (one for one in ranked if one.crop), count)
    return [one for pair in zip_longest(detrended, cropped) for one in pair if one]


def without_scatter_correction(ranked: list[Preparation]) -> list[Preparation]:
    """The best for each order of derivative, from the lowest up."""
    plain = (one for one in ranked if not (one.before or one.after))
    best = _within(lambda one: {str(one.derivative): 1}, plain, len(ranked))
    return sorted(best, key=lambda one: one.derivative)


def _within(
    limits: Callable[[Preparation], dict[str, int]], ranked: Iterable[Preparation], count: int
) -> list[Preparation]:
    """The first `count`, passing over near copies: a mean gains only from members that differ."""
    chosen: list[Preparation] = []
    seen: Counter[str] = Counter()
    for one in ranked:
        if len(chosen) < count and all(seen[key] < most for key, most in limits(one).items()):
            chosen.append(one)
            seen.update(limits(one).keys())
    return chosen
