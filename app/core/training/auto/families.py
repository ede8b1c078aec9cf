"""The kinds of candidate. Each has its own places in the ensemble, as their errors differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...data.samples import Samples
from ...methods.normalise import ZScore
from ...methods.recipe import Recipe
from ...methods.transform import Transform
from .effort import Effort
from .preprocessings import View

LearnerName: TypeAlias = Literal["knn", "pls", "local_pls", "kernel_ridge", "neural_net"]

_MATERN = {"kind": "kernel_ridge", "kernel": "matern"}
_GAUSSIAN = {"kind": "kernel_ridge", "kernel": "rbf"}
_MOST_GENETIC_ROWS = 100


@dataclass(frozen=True)
class Family:
    recipes: list[Recipe]
    places: int


@dataclass(frozen=True)
class Candidates:
    views: list[View]
    """Best first."""
    regions: list[View]
    """The best of each crop, the uncropped first: learned weights may find bands in any."""
    transforms: list[Transform]
    learners: list[LearnerName]
    effort: Effort

    @property
    def whole(self) -> View:
        return self.regions[0]

    def _best(self, usual: int) -> list[View]:
        # With kernel ridge barred, the other learners get its time.
        return self.views[: self.effort.count(usual * (1 + ("kernel_ridge" not in self.learners)))]

    def _family(self, places: int, recipes: list[Recipe]) -> Family:
        return Family(recipes, self.effort.count(places * (1 + (len(self.learners) == 1))))

    def for_spectra(self, samples: Samples) -> Iterator[Family]:
        family, best = self._family, self._best
        most = max(1, min(len(samples) // 4, samples.layout.n_channels // 3))
        principal = {"kind": "pca", "components": min(20, most), "whiten": True}
        latent = {"kind": "pls", "components": min(8, most), "whiten": True}
        weighed = _distinct([*best(2), self.whole])
        learned = {"learner": _GAUSSIAN, "attribute_weights": "learned"}
        plain = [view.recipe(learner=_MATERN) for view in best(6)]
        plain += [view.recipe(learner=_GAUSSIAN) for view in best(1)]
        yield family(2 if samples.n_classes else 4, plain)
        for scale in self.transforms[:1]:
            yield family(1, [view.recipe(learner=_MATERN, transform=scale) for view in best(2)])
        if samples.n_classes:
            # Classes often differ in a few bands only, which the ranking of views cannot see.
            # Z-scores magnify a new peak in a quiet band, so they never get all the places.
            for scaled in True, False:
                views = [v for v in self.regions if isinstance(v.normaliser, ZScore) == scaled]
                views = views[: self.effort.count(7)]
                yield family(2, [view.recipe(**learned | {"learner": _MATERN}) for view in views])
        else:
            yield family(2, [view.recipe(**learned) for view in weighed])
        yield family(1, [view.recipe(project=principal, **learned) for view in best(2)])
        yield family(2, [view.recipe(learner="local_pls", project=latent) for view in best(3)])
        yield family(1, [view.recipe(learner="pls") for view in best(5)])
        if self.effort.thorough or "kernel_ridge" not in self.learners:
            networks = [view.recipe(learner="neural_net", project=principal) for view in best(1)]
            yield family(1, networks)
        scores = {"kind": "pls", "whiten": True}
        yield family(1, [view.recipe(k="auto", project=scores) for view in best(2)])
        if samples.n_classes or self.effort.thorough or self.learners == ["knn"]:
            yield from self._spectral_neighbours(samples, weighed, latent)

    def _spectral_neighbours(
        self, samples: Samples, weighed: list[View], latent: dict[str, object]
    ) -> Iterator[Family]:
        distances = ["euclidean", "manhattan", *([] if samples.layout.columns else ["correlation"])]
        recipes = [
            view.recipe(k="auto", distance=distance) for view in weighed for distance in distances
        ]
        recipes += [view.recipe(k="auto", attribute_weights="learned") for view in weighed]
        yield self._family(1, recipes)
        if self.effort.thorough or self.learners == ["knn"]:
            tuned = {"k": "auto", "project": latent, "attribute_weights": "learned"}
            recipes = [view.recipe(**tuned) for view in self._best(1)]
            recipes.append(self.whole.recipe(k="auto", select="local_maxima"))
            if self.effort.thorough and len(samples) <= _MOST_GENETIC_ROWS:
                recipes.append(self.whole.recipe(select="genetic"))
            yield self._family(1, recipes)

    def for_tables(self) -> Iterator[Family]:
        family, view = self._family, self.whole
        scales: list[Transform] = ["none", *self.transforms[: self.effort.count(2)]]
        learned = {"attribute_weights": "learned"}
        yield family(1, [one.recipe(learner=_MATERN) for one in self._best(2)])
        for scale in scales:
            kernels = [_MATERN, _GAUSSIAN] if len(scales) == 1 else [_MATERN]
            yield family(2, [view.recipe(learner=k, transform=scale, **learned) for k in kernels])
        yield family(2, [view.recipe(learner="local_pls", transform=s, **learned) for s in scales])
        yield family(1, [view.recipe(learner="pls", transform=scale) for scale in scales])
        networks = [{"kind": "neural_net", "hidden": hidden} for hidden in (8, 20)]
        yield family(2, [view.recipe(learner=net, transform=scales[-1]) for net in networks])
        neighbours = [
            one.recipe(k="auto", distance=distance, attribute_weights=weights)
            for one in self._best(2)
            for distance in ("euclidean", "manhattan")
            for weights in ("given", "learned")
        ]
        yield family(1, neighbours)


def _distinct(views: list[View]) -> list[View]:
    return [view for number, view in enumerate(views) if view not in views[:number]]
