"""The kinds of candidate. Each has its own places in the ensemble, as their errors differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...data.samples import Samples
from ...methods.recipe import Recipe
from ...methods.transform import Transform
from .effort import Effort
from .preparations import Preparation, of_other_scalings, without_scatter_correction
from .tuned_pls import tuned_pls

LearnerName: TypeAlias = Literal["knn", "pls", "ridge", "local_pls", "kernel_ridge", "neural_net"]

_MATERN: dict[str, object] = {"kind": "kernel_ridge", "kernel": "matern"}
_GAUSSIAN: dict[str, object] = {"kind": "kernel_ridge", "kernel": "rbf"}
_LEARNED: dict[str, object] = {"learner": _GAUSSIAN, "attribute_weights": "learned"}
_MOST_GENETIC_ROWS = 100
_PLENTY = 80
"""Among fewer groups, a kernel's own weights follow the noise."""
_CROWDED = 1000
"""Among fewer groups, local fits add nothing to the kernels."""


@dataclass(frozen=True)
class Family:
    recipes: list[Recipe]
    places: int


@dataclass(frozen=True)
class Candidates:
    screened: list[Preparation]
    """All of them, best first."""
    ranked: list[Preparation]
    """The best of those, without near copies."""
    regions: list[Preparation]
    """The best of each crop, the uncropped first: learned weights may find bands in any."""
    transforms: list[Transform]
    learners: list[LearnerName]
    effort: Effort
    seed: int

    @property
    def whole(self) -> Preparation:
        return self.regions[0]

    def _best(self, usual: int) -> list[Preparation]:
        # With kernel ridge barred, the other learners get its time.
        return self.ranked[: self.effort.count(usual * (1 + ("kernel_ridge" not in self.learners)))]

    def _family(self, places: int, recipes: list[Recipe]) -> Family:
        return Family(recipes, self.effort.count(places * (1 + (len(self.learners) == 1))))

    def for_amounts(self, samples: Samples, n_groups: int) -> Iterator[Family]:
        """Stiff members, which hold far from the data, and flexible ones, which fade there.

        `n_groups` is that of the whole set, of which `samples` may be a part.
        """
        flexible = [recipe.changed(fades=True) for recipe in self._flexible(samples, n_groups)]
        recipes = [*self._stiff(samples), *flexible]
        # Few samples cannot tell which of these is best, and their mean is better than that one.
        yield Family(recipes, len(recipes))
        if self.effort.thorough or "kernel_ridge" not in self.learners:
            yield from self._without_kernels(samples)

    def _stiff(self, samples: Samples) -> Iterator[Recipe]:
        yield tuned_pls(samples, self.seed)
        for way in self._best(2):
            yield way.recipe(learner="ridge")
            yield way.by_relevance(16, 64).recipe(learner=_robust(_GAUSSIAN, 6))
        # Where Beer's law holds, a few bands as they were measured can beat all else.
        measured = without_scatter_correction(self.screened)[: self.effort.count(2)]
        for way in measured + [way for way in self._best(1) if way not in measured]:
            yield way.by_relevance(8, 32).recipe(learner="ridge")
        for way in measured:
            yield way.by_relevance(16, 64).recipe(learner="ridge")

    def _flexible(self, samples: Samples, n_groups: int) -> Iterator[Recipe]:
        for others, learner in (1, _robust(_MATERN, 40)), (2, _robust(_GAUSSIAN, 2)):
            best, more = self._best(3), of_other_scalings(self.screened, self.effort.count(others))
            for way in best + [way for way in more if way not in best]:
                yield way.by_relevance(32).recipe(learner=learner)
        learned = _LEARNED | {"learner": _robust(_GAUSSIAN)}
        for way in self._best(2):
            yield way.by_relevance(32).recipe(project=_scores("pca", 15, samples), **learned)
            yield way.recipe(learner=_robust(_MATERN, 8))
        for way in self._best(1):
            for scale in self.transforms[:1]:
                yield way.by_relevance(32).recipe(learner=_robust(_MATERN, 8), transform=scale)
            if n_groups >= _PLENTY and not self.effort.hasty:
                yield way.recipe(**learned)
            if n_groups >= _CROWDED:
                yield way.recipe(learner="local_pls", project=_scores("pls", 8, samples))

    def for_classes(self, samples: Samples) -> Iterator[Family]:
        family, best = self._family, self._best
        plain = [way.recipe(learner=_MATERN) for way in best(6)]
        yield family(2, [*plain, *(way.recipe(learner=_GAUSSIAN) for way in best(1))])
        # Classes often differ in a few bands only, which the screening cannot see.
        # Z-scores magnify a new peak in a quiet band, so they never get all the places.
        for scaled in True, False:
            ways = [way for way in self.regions if way.standardised == scaled]
            ways = ways[: self.effort.count(7)]
            yield family(2, [way.recipe(**_LEARNED | {"learner": _MATERN}) for way in ways])
        scores = _scores("pca", 20, samples)
        yield family(1, [way.recipe(project=scores, **_LEARNED) for way in best(2)])
        if "pls" not in self.learners:
            yield family(1, [way.recipe(learner="ridge") for way in best(5)])
        yield from self._without_kernels(samples)

    def _without_kernels(self, samples: Samples) -> Iterator[Family]:
        family, best, latent = self._family, self._best, _scores("pls", 8, samples)
        yield family(2, [way.recipe(learner="local_pls", project=latent) for way in best(3)])
        yield family(1, [way.recipe(learner="pls") for way in best(5)])
        if self.effort.thorough or "kernel_ridge" not in self.learners:
            network = {"learner": "neural_net", "project": _scores("pca", 20, samples)}
            yield family(1, [way.recipe(**network) for way in best(1)])
        scores = {"kind": "pls", "whiten": True}
        yield family(1, [way.recipe(k="auto", project=scores) for way in best(2)])
        if samples.n_classes or self.effort.thorough or self.learners == ["knn"]:
            yield from self._spectral_neighbours(samples, latent)

    def _spectral_neighbours(self, samples: Samples, latent: dict[str, object]) -> Iterator[Family]:
        weighed = self._best(2) + [self.whole] * (self.whole not in self._best(2))
        distances = ["euclidean", "manhattan", *([] if samples.layout.columns else ["correlation"])]
        recipes = [
            way.recipe(k="auto", distance=distance) for way in weighed for distance in distances
        ]
        recipes += [way.recipe(k="auto", attribute_weights="learned") for way in weighed]
        yield self._family(1, recipes)
        if self.effort.thorough or self.learners == ["knn"]:
            tuned = {"k": "auto", "project": latent, "attribute_weights": "learned"}
            recipes = [way.recipe(**tuned) for way in self._best(1)]
            recipes.append(self.whole.recipe(k="auto", select="local_maxima"))
            if self.effort.thorough and len(samples) <= _MOST_GENETIC_ROWS:
                recipes.append(self.whole.recipe(select="genetic"))
            yield self._family(1, recipes)

    def for_tables(self) -> Iterator[Family]:
        family, way = self._family, self.whole
        scales: list[Transform] = ["none", *self.transforms[: self.effort.count(2)]]
        learned = {"attribute_weights": "learned"}
        yield family(1, [one.recipe(learner=_MATERN) for one in self._best(2)])
        for scale in scales:
            kernels = [_MATERN, _GAUSSIAN] if len(scales) == 1 else [_MATERN]
            yield family(2, [way.recipe(learner=k, transform=scale, **learned) for k in kernels])
        yield family(2, [way.recipe(learner="local_pls", transform=s, **learned) for s in scales])
        linear = "pls" if "pls" in self.learners else "ridge"
        yield family(1, [way.recipe(learner=linear, transform=scale) for scale in scales])
        networks = [{"kind": "neural_net", "hidden": hidden} for hidden in (8, 20)]
        yield family(2, [way.recipe(learner=net, transform=scales[-1]) for net in networks])
        neighbours = [
            one.recipe(k="auto", distance=distance, attribute_weights=weights)
            for one in self._best(2)
            for distance in ("euclidean", "manhattan")
            for weights in ("given", "learned")
        ]
        yield family(1, neighbours)


def _robust(kernel: dict[str, object], width: float | str = "auto") -> dict[str, object]:
    return kernel | {"width": width, "robust": True}


def _scores(kind: str, most: int, samples: Samples) -> dict[str, object]:
    count = max(1, min(most, len(samples) // 4, samples.layout.n_channels // 3))
    return {"kind": kind, "components": count, "whiten": True}
