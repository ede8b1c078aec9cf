"""One recipe with one learner, fitted."""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, State, nest, unnest
from .errors import InputError
from .features import FeatureMaker
from .layout import Layout
from .learners.learner import as_shares
from .recipe import Recipe
from .samples import Samples
from .space.project import Projection, check_components
from .space.space import Probe, Space
from .transform import restored, transformed
from .tuning import design_width, fit_spaces, tune


@dataclass(frozen=True, eq=False)
class Pipeline:
    recipe: Recipe
    """With nothing left open."""
    maker: FeatureMaker
    space: Space
    learned: State

    @classmethod
    def fit(cls, recipe: Recipe, samples: Samples, seed: int, *, in_fold: bool) -> "Pipeline":
        if isinstance(recipe.k, int) and recipe.k > len(samples):
            raise InputError(
                f"k is {recipe.k}, but there are only {len(samples)} samples. Use a smaller `k`."
            )
        maker, features = FeatureMaker.fit(recipe, samples, seed, in_fold=in_fold)
        recipe = tune(recipe, features, seed)
        if not recipe.select.learns:
            # After a search for features, components beyond their number are simply idle.
            if isinstance(recipe.project, Projection):
                size = int(recipe.project.components)
                check_components(size, len(features), design_width(features))
            recipe.sole_learner.check(len(features), design_width(features))
        [space] = fit_spaces(
            recipe, [recipe.project], transformed(features, recipe.transform), seed
        )
        return cls(recipe, maker, space, recipe.sole_learner.fit(space, seed))

    def save(self, *, searchable: bool) -> State:
        space = self.space.save(searchable=searchable or self.recipe.sole_learner.uses_neighbours)
        return self.maker.save() | nest("space", space) | nest("learner", self.learned)

    @classmethod
    def load(cls, recipe: Recipe, state: State, layout: Layout) -> "Pipeline":
        maker = FeatureMaker.load(recipe, state, layout)
        space = Space(maker.layout, recipe.distance, unnest("space", state))
        return cls(recipe, maker, space, unnest("learner", state))

    def place(self, values: Floats, k: int | None = None) -> tuple[Probe, Flags]:
        """The queries that have a place in the space, and which those are."""
        recipe, features = self.recipe, self.maker.apply(values)
        probe = Probe(self.space, features, k or int(recipe.k or 0), recipe.weighting)
        usable = self.space.metric.usable(probe.points)
        if self.space.projected and self.maker.layout.columns:
            usable &= ~np.isnan(features).all(axis=1)
            usable &= np.isfinite(features[:, : self.maker.layout.n_channels].sum(axis=1))
        if np.count_nonzero(usable) < len(usable):
            probe = Probe(self.space, features[usable], probe.k, probe.weighting)
        return probe, usable

    def predict(self, probe: Probe) -> Floats:
        outputs = self.recipe.sole_learner.predict(self.learned, probe)
        return (
            as_shares(outputs) if outputs.shape[1] > 1 else restored(outputs, self.recipe.transform)
        )
