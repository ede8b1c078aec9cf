"""Identifying queries, which may cover only a part of the axis, and looking up claimed names."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from ...data.cells import as_text, fold
from ...data.schema import Queries
from ...data.target import Target
from ...errors import InputError, quote
from ...frozen import Notice
from ...identification.finding import Finding
from ...identification.identifier import Identifier
from ...identification.matching import FEWEST_CHANNELS
from ...identification.mixtures import MOST_COMPONENTS
from ...numerics.arrays import Flags
from ..calibration import Calibration

_MOST_NAMES_COMPARED = 5000


@dataclass(frozen=True)
class LibraryQuestion:
    """What is asked about each spectrum."""

    k: int = 5
    alarm_rate: float = 0.01
    mixture: int | None = None
    """The most components to list, if they are wanted whatever the decision."""


def identifier_of(calibration: Calibration) -> Identifier:
    if calibration.identifier:
        return calibration.identifier
    name = quote(calibration.target.name)
    if not calibration.target.classes:
        raise InputError(
            f"The model's target {name} is a number, so there is nothing to identify. Use "
            '/predict, or fit a model whose target is a class (`task` "classification").'
        )
    raise InputError(
        f"Identification compares spectra with bands, of at least {FEWEST_CHANNELS} channels, and "
        f"the model of {name} has none. Use /predict."
    )


def identify(
    calibration: Calibration, queries: Queries, question: LibraryQuestion
) -> list[tuple[Finding, list[Notice]]]:
    """Give each query's finding, and a flag if it was compared on a part of the axis.

    A finding has a composition if it is a mixture, if that was asked for, or if the library has
    amounts.
    """
    whole = identifier_of(calibration)
    spectra = queries.values[:, : len(whole.matcher.used)]
    covered = np.ones(spectra.shape, bool) if queries.covered is None else queries.covered
    ranges: dict[bytes, list[int]] = {}
    for row, channels in enumerate(covered):
        ranges.setdefault(channels.tobytes(), []).append(row)
    most = question.mixture or (None if whole.amounts is None else MOST_COMPONENTS)
    results: dict[int, tuple[Finding, list[Notice]]] = {}
    for rows in ranges.values():
        identifier, flags = _within(whole, covered[rows[0]], queries.ids[rows[0]])
        findings = identifier.find(spectra[rows], question.k, question.alarm_rate, most)
        for row, finding in zip(rows, findings, strict=True):
            listed = most or finding.decision == "mixture"
            results[row] = finding if listed else replace(finding, composition=None), flags
    return [results[row] for row in range(len(spectra))]


def _within(whole: Identifier, covered: Flags, sample: str) -> tuple[Identifier, list[Notice]]:
    if (identifier := whole.within(covered)) is whole:
        return whole, []
    axis, used = whole.samples.layout.axis.positions, whole.matcher.used
    share = np.count_nonzero(covered & used) / np.count_nonzero(used)
    if identifier is None:
        raise InputError(
            f"The spectrum of {quote(sample)} covers only {share:.0%} of the library's range, "
            f"{axis[used][0]:.7g} to {axis[used][-1]:.7g}. Measure more of it, or check the axis."
        )
    compared = axis[identifier.matcher.used]
    detail = (
        f"The spectrum covers {share:.0%} of the library's range. It was compared from "
        f"{compared[0]:.7g} to {compared[-1]:.7g}, with limits learnt on that part."
    )
    return identifier, [Notice(code="partial_range", detail=detail)]


def nearest_names(target: Target, claim: str) -> list[str]:
    """List the classes that are spelt most like a claim, or that contain it."""
    names = {fold(text): text for text in map(as_text, target.classes)}
    wanted = fold(claim[:100])
    pairs = {wanted[start : start + 2] for start in range(len(wanted))}
    likely = sorted(names, key=lambda name: -sum(pair in name for pair in pairs))
    holding = sorted((name for name in names if wanted in name), key=len)[:2]
    close = get_close_matches(wanted, likely[:_MOST_NAMES_COMPARED], 5, cutoff=0)
    return [names[name] for name in dict.fromkeys(close[:1] + holding + close)][:5]
