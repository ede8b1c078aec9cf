"""A quick ranking of preparations, by ridge regressions that need no folds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from ...data.samples import Samples
from ...errors import InputError
from ...methods.learners.kernel_ridge import KernelRidge
from ...methods.learners.learner import Learner
from ...methods.learners.ridge import Ridge
from ...methods.preprocess.chain import Chain
from ...numerics.ridge import RidgePath
from ..features import FeatureMaker
from .preparations import Preparation
from .trials import judge, products_of

_MOST_SHARED_ROWS = 200


def _matern(width: float, steps: range) -> list[KernelRidge]:
    return [KernelRidge(kernel="matern", width=width, penalty=10 ** (-n / 2)) for n in steps]


def _judges(samples: Samples) -> list[Sequence[Learner]]:
    """A stiff one and a flexible one."""
    if samples.n_classes:
        return [_matern(1.5, range(9)), _matern(15.0, range(5, 17))]
    return [Ridge().variants(*samples.values.shape), _matern(4.0, range(1, 15))]


def ranked(preparations: list[Preparation], samples: Samples, seed: int) -> list[Preparation]:
    """Best first, without those that cannot be applied."""
    key, paths = repr(preparations), _paths(preparations, samples, seed)
    if not samples.n_classes and len(samples) <= _MOST_SHARED_ROWS:
        # The paths are most of the work, and serve every target that these samples have.
        paths = iter(samples.shared.get(key) or samples.shared.setdefault(key, list(paths)))
    ranks = [(judge(own, samples)[1].min(), one) for one, own in paths]
    return [one for _, one in sorted(ranks, key=lambda pair: pair[0])]


def _paths(
    preparations: list[Preparation], samples: Samples, seed: int
) -> Iterator[tuple[Preparation, list[RidgePath]]]:
    judges = _judges(samples)
    for first, alike in groupby(preparations, key=lambda one: (one.before, one.filter)):
        try:
            filtered = Chain.fit([step for step in first if step], samples)[1]
        except InputError:
            continue
        # What the later steps make of this copy is let go with it.
        filtered = replace(filtered, origin=None, shared={})
        for one in alike:
            recipe = replace(one, before=None, filter=None).recipe()
            with suppress(InputError):
                products = products_of(recipe, FeatureMaker.fit(recipe, filtered, seed)[1], seed)
                yield one, [path for own in judges for path in own[0].paths(own, products)]
