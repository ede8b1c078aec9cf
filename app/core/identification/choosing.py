"""Choosing between class models and a search."""

from dataclasses import replace

import numpy as np

from ..data.folds import make_folds, others
from ..data.samples import Samples
from ..numerics.arrays import Integers
from .class_models import ClassModels
from .identifier import FEWEST_SUBSTANCES, Identifier
from .matching import Matcher
from .rows import draw_rows
from .summary import IdentificationMethod

_MOST_OVERLAP = 0.5
_MOST_COMPARED, _ENOUGH_HELD_OUT, _FOLDS = 1000, 40, 4
_CLEAR_GAIN = 0.2
"""A search must be right for this share more of the samples, since its limits are looser."""


def search_does_better(identifier: Identifier) -> bool:
    """Tell whether a search names clearly more held-out samples than these class models do.

    That is so for distinct substances that were measured on several instruments. Their specimens
    vary so much that the limits of the classes take in each other.
    """
    models, samples = identifier.limits, identifier.samples
    if not isinstance(models, ClassModels) or models.overlap <= _MOST_OVERLAP:
        return False
    if samples.n_classes < FEWEST_SUBSTANCES:
        return False
    few = samples.take(draw_rows(np.arange(len(samples)), _MOST_COMPARED), share=False)
    gains: list[int] = []
    for fold in make_folds(few, _FOLDS, 0):
        if len(gains) < _ENOUGH_HELD_OUT:
            rest = few.take(others(fold, len(few)), share=False)
            held = few.take(draw_rows(fold, _ENOUGH_HELD_OUT), share=False)
            by_search = _points(rest, held, identifier.matcher, "library")
            gains += (by_search - _points(rest, held, identifier.matcher, "class_models")).tolist()
    return bool(np.mean(gains) > _CLEAR_GAIN)


def _points(
    rest: Samples, held: Samples, matcher: Matcher, method: IdentificationMethod
) -> Integers:
    """Give 1 for each held-out sample that is named rightly, 0 if ambiguous, and otherwise -1."""
    # A class that the rest lacks can have no model, so those that remain are numbered again.
    classes, y = np.unique(rest.y, return_inverse=True)
    identifier = Identifier(
        replace(rest, y=y.astype(float), n_classes=len(classes)), matcher, method
    )
    findings = identifier.find(held.spectra, 1, 0.01)
    named = np.array([-1 if one.identity is None else classes[one.identity] for one in findings])
    ambiguous = np.array([one.decision == "ambiguous" for one in findings])
    return np.where(named == held.y, 1, np.where(ambiguous, 0, -1))
