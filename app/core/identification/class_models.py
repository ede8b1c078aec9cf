"""A model of each class's own variation, so that a sample can belong to none or to several.

It is SIMCA (Wold) with three changes. Spectra are first whitened by the variation that all classes
share, which no one class has samples enough to learn. The limits come from held-out samples. And
where limits overlap, a class is ruled out if its own samples never lean so far toward another.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.folds import make_folds, others
from ..data.samples import Samples
from ..numerics.arrays import Flags, Floats, Integers, row_squares
from ..numerics.pca import principal_axes
from ..numerics.state import Given
from .distortions import on_another_day
from .finding import Decision, Finding
from .limits import LogNormal, prediction_bound
from .matching import Matcher, unit
from .rows import draw_rows, rows_by_class

_RIDGES = 1e-3, 1e-4, 1e-5, 1e-6
"""Directions with less than this share of the variance within classes are not trusted to vary so
little. A later ridge is taken only if fewer held-out samples then fit another class."""
_CLEAR_GAIN = 0.01
_OWN_AXES = 10
_NUISANCE_AXES = 16
_SIMULATED = 60
_FOLDS = 10
_MOST_A_CLASS = 500
_POOLED_WEIGHT = 2
"""The other classes count as this many samples in a class's limit."""
_FEWEST_TO_COMPARE = 3
_TINY = 1e-3


@dataclass(frozen=True, eq=False)
class Subspaces:
    """Each class's mean and main axes, in a space that is whitened for all of them."""

    whitening: Floats
    means: Floats
    axes: Floats
    """Each class's principal axes, with the shape (classes, axes, width)."""

    @classmethod
    def fit(cls, vectors: Floats, classes: Integers, nuisance: Floats, ridge: float) -> "Subspaces":
        n_classes, width = len(nuisance), vectors.shape[1]
        counts, means = np.bincount(classes, minlength=n_classes), np.zeros((n_classes, width))
        np.add.at(means, classes, vectors / counts[classes, None])
        deviations = vectors - means[classes]
        variances, directions = np.linalg.eigh(deviations.T @ deviations / max(len(vectors), 1))
        whitening = directions / np.sqrt(variances.clip(0) + ridge * variances.sum() + 1e-10)
        deviations = deviations @ whitening
        axes = []
        for number in range(n_classes):
            own = _scaled_axes(deviations[classes == number], _OWN_AXES)
            spread = np.vstack([own, nuisance[number] @ whitening])
            squares, turn = np.linalg.eigh(spread @ spread.T)
            # By Woodbury's identity, these take a class's own covariance out of a squared length.
            axes.append(turn.T @ spread / np.sqrt(1 + squares.clip(0))[:, None])
        return cls(whitening, means @ whitening, np.array(axes))

    def distances(self, vectors: Floats) -> Floats:
        """Give T² along each class's own axes plus Q beyond them: (vectors, classes)."""
        whitened, columns = vectors @ self.whitening, []
        for mean, axes in zip(self.means, self.axes, strict=True):
            deviations = whitened - mean
            columns.append(row_squares(deviations) - row_squares(deviations @ axes.T))
        return np.column_stack(columns).clip(0)


@dataclass(frozen=True, eq=False)
class ClassLimits:
    """What the distances of held-out samples show of each class."""

    typical: Floats
    """The usual distance of a class's own samples."""
    spread: LogNormal
    """The distances over those typical ones, which all classes share."""
    lean: Floats
    """The mean logarithm of a sample's distance from its own class over that from another one:
    (own, other). It is infinite where a class has too few samples to tell."""
    lean_deviation: Floats
    n_compared: int
    """The usual number of samples in a pair of classes."""

    @classmethod
    def fit(cls, held: Floats, samples: Samples) -> "ClassLimits":
        """Learn from held-out distances, (samples, classes), which are NaN for an absent class."""
        logs, classes, n_classes = np.log(held + _TINY), samples.y.astype(int), samples.n_classes
        own = logs[np.arange(len(logs)), classes]
        known = ~np.isnan(own)
        medians = np.full(n_classes, pooled := np.median(own[known]))
        lean, variances = np.full((n_classes, n_classes), np.inf), np.zeros((n_classes, n_classes))
        for number in np.unique(classes[known]):
            rows = np.flatnonzero(known & (classes == number))
            weights = [len(rows), _POOLED_WEIGHT]
            medians[number] = np.average([np.median(own[rows]), pooled], weights=weights)
            if len(rows) >= _FEWEST_TO_COMPARE:
                leans = own[rows, None] - logs[rows]
                lean[number], variances[number] = leans.mean(axis=0), leans.var(axis=0, ddof=1)
        spread = LogNormal.fit(np.exp(own - medians[classes])[known], samples.n_groups)
        deviation = np.sqrt((variances + variances.T) / 2)
        return cls(np.exp(medians), spread, lean, deviation, 2 * samples.n_groups // n_classes)

    def ratios(self, distances: Floats, alarm_rate: float) -> Floats:
        """Give each squared distance over its class's limit."""
        ratios: Floats = distances / (self.typical * self.spread.upper_limit(alarm_rate))
        return ratios

    def ruled_out(self, distances: Floats, classes: Integers, alarm_rate: float) -> Flags:
        """Mark those of the classes whose own samples would not lean so far toward another."""
        logs, pairs = np.log(distances[classes] + _TINY), np.ix_(classes, classes)
        bound = prediction_bound(self.n_compared, alarm_rate)
        too_far = logs[:, None] - logs > self.lean[pairs] + bound * self.lean_deviation[pairs]
        ruled_out: Flags = too_far.any(axis=1)
        return ruled_out


@dataclass(frozen=True, eq=False)
class ClassModels:
    samples: Given[Samples]
    matcher: Given[Matcher]
    subspaces: Subspaces
    limits: ClassLimits
    held_classes: Floats
    held_named: Floats
    """The class that came first for each of the held-out samples."""
    overlap: float
    """How many other classes' limits a held-out sample is within, on average."""

    @classmethod
    def learn(cls, samples: Samples, matcher: Matcher) -> "ClassModels":
        few = samples.take(np.sort(np.concatenate(_members(samples))), share=False)
        vectors, classes = _vectors(matcher, few.spectra), few.y.astype(int)
        nuisance = np.array([_nuisance(matcher, few.spectra[rows]) for rows in _members(few)])
        folds, least_overlap = make_folds(few, _FOLDS if few.n_classes < 30 else 3, 0), np.inf
        for ridge in _RIDGES:
            held = np.full((len(few), few.n_classes), np.nan)
            for rows in folds:
                rest = others(rows, len(few))
                subspaces = Subspaces.fit(vectors[rest], classes[rest], nuisance, ridge)
                present = np.unique(classes[rest])
                held[np.ix_(rows, present)] = subspaces.distances(vectors[rows])[:, present]
            limits = ClassLimits.fit(held, few)
            ratios = np.nan_to_num(limits.ratios(held, 0.01), nan=np.inf)
            accepted = ratios <= 1
            accepted[np.arange(len(few)), classes] = False
            if (overlap := accepted.sum() / len(few)) < least_overlap - _CLEAR_GAIN:
                least_overlap, best = overlap, (ridge, limits, ratios.argmin(axis=1))
            if least_overlap <= _CLEAR_GAIN:
                break
        ridge, limits, named = best
        subspaces = Subspaces.fit(vectors, classes, nuisance, ridge)
        return cls(
            samples, matcher, subspaces, limits, few.y, named.astype(float), float(least_overlap)
        )

    @cached_property
    def _member_vectors(self) -> list[tuple[Integers, Floats]]:
        spectra = self.samples.spectra
        return [(rows, _vectors(self.matcher, spectra[rows])) for rows in _members(self.samples)]

    def find(self, spectra: Floats, count: int, alarm_rate: float) -> list[Finding]:
        vectors = _vectors(self.matcher, spectra)
        distances = self.subspaces.distances(vectors)
        return [
            self._decide(*one, count, alarm_rate) for one in zip(vectors, distances, strict=True)
        ]

    def _decide(self, vector: Floats, distances: Floats, count: int, alarm_rate: float) -> Finding:
        ratios = np.sqrt(self.limits.ratios(distances, alarm_rate))
        order, n_fitting = ratios.argsort(kind="stable"), int(np.count_nonzero(ratios <= 1))
        if n_fitting > 1:
            # A sample that lies between classes is ruled out of each, and then stays ambiguous.
            kept = np.flatnonzero(~self.limits.ruled_out(distances, order[:n_fitting], alarm_rate))
            n_fitting = int(kept[-1]) + 1 if len(kept) else n_fitting
        best = order[: max(count, n_fitting)]
        members = (self._member_vectors[number] for number in best)
        rows = np.array([rows[(vectors @ vector).argmax()] for rows, vectors in members])
        shown = ", ".join(f"{ratio:.3g}" for ratio in ratios[best[: max(1, min(n_fitting, 5))]])
        decision: Decision = "identified" if n_fitting else "unknown"
        reason = f"The distance from the nearest class model is {shown} times its limit."
        if n_fitting > 1:
            decision = "ambiguous"
            reason = f"The distances from their class models are {shown} times the limits."
        scores = 1 / (1 + ratios[best] ** 2)
        return Finding(decision, rows, best, scores, n_fitting, float(ratios.min()), reason)


def _members(samples: Samples) -> list[Integers]:
    """List as many rows of each class as its model needs."""
    return [draw_rows(rows, _MOST_A_CLASS) for rows in rows_by_class(samples)]


def _vectors(matcher: Matcher, spectra: Floats) -> Floats:
    return unit(matcher.signals(spectra, degree=2, detail=1))


def _nuisance(matcher: Matcher, spectra: Floats) -> Floats:
    """Give the axes along which another shift, resolution or baseline would move a class's mean."""
    mean = spectra.mean(axis=0, keepdims=True)
    moved = on_another_day(mean.repeat(_SIMULATED, axis=0), np.random.default_rng(0))
    # They are halved, since a limit lies several standard deviations out.
    return _scaled_axes(_vectors(matcher, moved) - _vectors(matcher, mean), _NUISANCE_AXES) / 2


def _scaled_axes(deviations: Floats, count: int) -> Floats:
    """Give principal axes, each as long as its standard deviation: (count, width)."""
    scaled = np.zeros((count, deviations.shape[1]))
    if len(deviations):
        variances, axes = principal_axes(deviations, count)
        scaled[: len(axes)] = axes * np.sqrt(variances)[:, None]
    return scaled
