"""The ways to prepare samples that are worth trying, and a quick ranking of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from ...data.layout import Layout
from ...methods.normalise import AnyNormaliser, MinMax, NoNormalising, ZScore
from ...methods.preprocess import AnyStep
from ...methods.preprocess.baseline import Baseline
from ...methods.preprocess.crop import Crop
from ...methods.preprocess.msc import MultiplicativeScatterCorrection
from ...methods.preprocess.savgol import SavitzkyGolay
from ...methods.preprocess.snv import StandardNormalVariate
from ...methods.recipe import Recipe
from .effort import Effort

FEWEST_CHANNELS = 24
"""A shorter spectrum is treated as a table."""

_TRIMS = ((1, 11), (0, 10), (2, 12))
_HALVES = ((0, 6), (3, 9), (6, 12))
"""In twelfths of the spectrum. Narrower crops fitted the noise of small sets."""
_MOST_ALIKE = 3


@dataclass(frozen=True)
class View:
    """A recipe's preprocessing and normalising."""

    normaliser: AnyNormaliser
    before: AnyStep | None = None
    filter: AnyStep | None = None
    crop: Crop | None = None
    after: AnyStep | None = None

    def recipe(self, **fields: object) -> Recipe:
        steps = [step for step in (self.before, self.filter, self.crop, self.after) if step]
        return Recipe.model_validate({"preprocess": steps, "normalise": self.normaliser, **fields})


def table_views() -> list[View]:
    return [View(ZScore()), View(MinMax())]


def spectrum_views(layout: Layout, effort: Effort) -> Iterator[View]:
    """Those that share their first steps follow each other."""
    snv, crops = StandardNormalVariate(), _crops(layout, effort)
    # Named columns have units of their own, so they cannot stay as they are.
    plain: AnyNormaliser = MinMax() if layout.columns else NoNormalising()
    normalisers: list[AnyNormaliser] = [plain, ZScore()]
    scalings: list[AnyStep | None] = [None, snv]
    scalings += [MultiplicativeScatterCorrection()] if effort.thorough else []
    for step in _filters(layout.n_channels, effort):
        for crop, after, normaliser in product(crops, scalings, normalisers):
            yield View(normaliser, None, step, crop, after)
        if isinstance(step, SavitzkyGolay) and step.derivative:
            yield from (View(plain, snv, step, crop) for crop in crops)


def _filters(n_channels: int, effort: Effort) -> list[AnyStep | None]:
    windows = (5, 11, 25, 51) if n_channels < 1500 else (11, 25, 51, 101)
    shapes = [(windows[1], 0), *((w, 1) for w in windows), *((w, 2) for w in windows[1:])]
    if effort.hasty:
        shapes = [(windows[1], 1), (windows[2], 1), (windows[2], 2)]
    filters: list[AnyStep | None] = [None]
    filters += [SavitzkyGolay(window=w, derivative=d) for w, d in shapes if 2 * w < n_channels]
    return [*filters, Baseline()] if effort.thorough else filters


def _crops(layout: Layout, effort: Effort) -> list[Crop | None]:
    positions, count = layout.axis.positions.tolist(), layout.n_channels
    return [None] + [
        Crop(ranges=[(positions[count * start // 12], positions[count * end // 12 - 1])])
        for start, end in (_TRIMS[:1] if effort.hasty else _TRIMS + _HALVES)
    ]


def best_of_each_crop(views: list[View]) -> list[View]:
    """For each crop and normaliser, in the order given but for the uncropped, which lead."""
    best: dict[tuple[str, str], View] = {}
    for view in views:
        best.setdefault((repr(view.crop), view.normaliser.kind), view)
    return sorted(best.values(), key=lambda view: view.crop is not None)


def varied(views: Iterable[View], count: int, *, one_each: bool = True) -> list[View]:
    """The first `count`, passing over near copies: a mean gains only from members that differ."""
    chosen: list[View] = []
    seen: Counter[tuple[str, str]] = Counter()
    most = max(_MOST_ALIKE, count // 2)
    for view in views:
        step, crop = repr(view.filter), repr(view.crop)
        limits = {(step, ""): most, ("", crop): most, (step, crop): 1 if one_each else 2}
        if len(chosen) < count and all(seen[key] < limit for key, limit in limits.items()):
            chosen.append(view)
            seen.update(limits.keys())
    return chosen
