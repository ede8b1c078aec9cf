"""The outcome of comparing two versions, over all the targets that both have."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from ...data.table import Skipped
from ...errors import quote, quote_some
from ...frozen import Frozen, Notice
from ..model import Model
from .differences import VersionDifferences, describe_targets
from .evidence import Evidence
from .paired import FEWEST_TO_DECIDE, Side, Statistics, TargetComparison, compare_target

Basis: TypeAlias = Literal["samples", "results", "validation"]


class Comparison(Frozen):
    """Its `n_samples`, `a` and `b` describe `target`, but `better` covers all the targets."""

    basis: Basis
    """What the versions were scored on: the samples sent, checked results, or held-out errors."""
    target: str | None
    """The first target that has any samples. It is null if the versions have none in common."""
    n_samples: int
    """How many specimens were scored. Replicates count once."""
    n_in_training: int
    """How many rows were left out, because a version was fitted on their specimen."""
    a: Statistics | None
    b: Statistics | None
    better: Side | None
    """The version that a paired test finds better at 95%, on some target and worse on none."""
    targets: dict[str, TargetComparison]
    differences: VersionDifferences
    warnings: list[Notice]
    skipped: list[Skipped]


def compare(
    a: Model,
    b: Model,
    numbers: tuple[int, int],
    basis: Basis,
    evidence: Evidence,
    differences: VersionDifferences,
) -> Comparison:
    """Judge the evidence on two versions. The warnings call them by their `numbers`."""
    scored = sum(bool((one.a.is_scored & one.b.is_scored).any()) for one in evidence.targets)
    targets = {one.a.target.name: compare_target(one, scored) for one in evidence.targets}
    name = max(targets, key=lambda name: targets[name].n_samples > 0, default=None)
    first = None if name is None else targets[name]
    sides = {one.better for one in targets.values()} - {None}
    n_samples = first.n_samples if first else 0
    return Comparison(
        basis=basis,
        target=name,
        n_samples=n_samples,
        n_in_training=evidence.n_in_training,
        a=first and first.a,
        b=first and first.b,
        better=sides.pop() if len(sides) == 1 else None,
        targets=targets,
        differences=differences,
        warnings=[
            *_version_warnings(a, b, numbers),
            *_evidence_warnings(evidence, numbers, n_samples),
            *evidence.warnings,
        ],
        skipped=evidence.skipped,
    )


def _version_warnings(a: Model, b: Model, numbers: tuple[int, int]) -> Iterator[Notice]:
    if (first := describe_targets(a)) != (second := describe_targets(b)):
        detail = (
            f"Version {numbers[0]} gives {quote_some(sorted(first))}, but version {numbers[1]} "
            f"gives {quote_some(sorted(second))}. Only what they share is compared."
        )
        yield Notice(code="other_targets", detail=detail)
    if lost := [name for name in a.instruments if name not in b.instruments]:
        detail = (
            f"Version {numbers[1]} could not answer for the instruments {quote_some(lost)}, as "
            f"version {numbers[0]} does."
        )
        yield Notice(code="other_instruments", detail=detail)


def _evidence_warnings(
    evidence: Evidence, numbers: tuple[int, int], n_samples: int
) -> Iterator[Notice]:
    if count := evidence.n_in_training:
        detail = (
            f"A version was fitted on {count} of these samples, so they were left out for both."
        )
        yield Notice(code="in_training", detail=detail)
    for pairs in evidence.targets:
        known = ~np.isnan(pairs.a.y + pairs.b.y)
        for number, own, other in (numbers[0], pairs.a, pairs.b), (numbers[1], pairs.b, pairs.a):
            if count := int(np.count_nonzero(known & other.is_scored & ~own.is_scored)):
                detail = (
                    f"Version {number} has no prediction of {quote(own.target.name)} for {count} "
                    "of these samples, so they were left out for both."
                )
                yield Notice(code="not_answered", detail=detail)
    if evidence.targets and n_samples < FEWEST_TO_DECIDE:
        detail = (
            f"It takes at least {FEWEST_TO_DECIDE} samples to tell two versions apart, and the "
            f"number that could be used is {n_samples}. Send more that neither was fitted on."
        )
        yield Notice(code="too_few_samples", detail=detail)
