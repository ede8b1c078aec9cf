"""Naming the substance of a spectrum, or saying that it is ambiguous, a mixture or unknown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Arrays, Flags, Floats, Integers, blocks
from ..numerics.state import Given, derived, from_arrays, to_arrays, with_derived
from .class_models import ClassModels
from .finding import Finding
from .library import MOST_SCORED_WHOLE, Library, outline_metric
from .library_limits import LibraryLimits
from .matching import FEWEST_CHANNELS, Matcher, Matching
from .mixtures import MOST_COMPONENTS, Unmixer
from .rows import groups_by_class
from .summary import IdentificationMethod
from .trials import Trials

FEWEST_SUBSTANCES = 5
"""Fewer classes are more often broad kinds than substances, and a search would see mixtures."""
_FEWEST_TO_MODEL = 6
_MOST_MODELLED = 300
_MANY_SUBSTANCES = 10
_LEAST_COVERED = 0.1
_MOST_RANGES = 4
_RANGE_STEPS = 50
_VALUES_AT_ONCE = 1 << 17


def method_for(samples: Samples) -> IdentificationMethod:
    """Give class models where most classes have enough specimens, and otherwise a search."""
    enough = np.median(groups_by_class(samples)) >= _FEWEST_TO_MODEL
    return "class_models" if enough and samples.n_classes <= _MOST_MODELLED else "library"


def is_library(samples: Samples) -> bool:
    """Tell whether the classes have too few specimens for a classifier to learn them."""
    if samples.n_classes < 2 or samples.layout.n_channels < FEWEST_CHANNELS:
        return False
    few_each = np.median(groups_by_class(samples)) <= 2
    return bool(
        few_each or (samples.n_classes >= _MANY_SUBSTANCES and method_for(samples) == "library")
    )


def can_identify(samples: Samples, matcher: Matcher) -> bool:
    """Tell whether the samples are classes of spectra with bands, on enough channels."""
    some = samples.spectra[:: 1 + len(samples) // 16]
    return bool(samples.n_classes) and matcher.has_room and matcher.finds_bands(some)


@dataclass(frozen=True, eq=False)
class Identifier:
    samples: Given[Samples]
    matcher: Given[Matcher]
    method: IdentificationMethod
    amounts: Floats | None = None
    """The concentration of each sample, or NaN, if the library gives them."""
    background: tuple[int, ...] = ()
    """The substances that may be in any spectrum."""

    @classmethod
    def load(
        cls, samples: Samples, used: Flags, matching: Matching | None, arrays: Arrays
    ) -> "Identifier | None":
        """Restore an identifier, or give None where there is nothing to identify.

        `used` marks the channels that were not cropped.
        """
        if not samples.n_classes or not used.any():
            return None
        matcher = Matcher(matching or Matching.standard(len(used)), used)
        if not can_identify(samples, matcher):
            return None
        given = {"classes": samples.y.astype(int), "metric": outline_metric()}
        arrays = {"method": np.array(method_for(samples))} | arrays
        return from_arrays(cls, arrays, samples=samples, matcher=matcher, **given)

    def save(self) -> Arrays:
        return to_arrays(self)

    @derived
    def library(self) -> Library | None:
        """The spectra as they are searched. Class models have none."""
        return Library.of(self.samples, self.matcher) if self.method == "library" else None

    @derived
    def limits(self) -> LibraryLimits | ClassModels:
        if self.library:
            return LibraryLimits.learn(self.samples, self.library)
        return ClassModels.learn(self.samples, self.matcher)

    @derived
    def least_evidence(self) -> float:
        """How many times better than chance a mixture must explain a spectrum."""
        return self.unmixer.least_evidence() if self.library else 1.0

    def reusing(self, earlier: "Identifier", kept: Integers) -> "Identifier":
        """Take over the shapes of an earlier library's `kept` rows, which come first here."""
        if self.method != "library" or not earlier.library:
            return self
        new = self.matcher.shapes(self.samples.spectra[len(kept) :])
        shapes = np.vstack([earlier.library.shapes[kept], new])
        return with_derived(self, library=Library(self.matcher, self.samples.y.astype(int), shapes))

    @cached_property
    def is_library(self) -> bool:
        return is_library(self.samples)

    @property
    def searches_substances(self) -> bool:
        """Whether it is a library, or one that has gained enough repeats for a classifier."""
        many = self.samples.n_classes >= FEWEST_SUBSTANCES
        return self.is_library or (many and self.method == "library")

    @cached_property
    def unmixer(self) -> Unmixer:
        large = self.library if self.library and self.library.outlines else None
        return Unmixer(self.samples, self.matcher, self.amounts, self.background, large)

    @property
    def query_seconds(self) -> float:
        """Roughly how long one query takes."""
        if self.method == "library":
            return 4e-3
        return 1e-4 + 2e-5 * self.samples.n_classes

    def held_out(self) -> tuple[Floats, Floats] | None:
        """Give the classes of real held-out spectra, and the classes that came first for them."""
        if isinstance(self.limits, ClassModels):
            return self.limits.held_classes, self.limits.held_named
        if self.library and (trials := Trials.repeats(self.samples)):
            return self.samples.y[trials.rows], trials.named(self.library)
        return None

    def find(
        self, spectra: Floats, count: int, alarm_rate: float, components: int | None = None
    ) -> list[Finding]:
        """Decide on each spectrum, with `count` hits or more if there are so many substances.

        With `components`, each finding has a composition of at most so many.
        """
        findings: list[Finding] = []
        for rows in blocks(len(spectra), spectra.shape[1], _VALUES_AT_ONCE):
            searched = spectra[rows]
            if self.background:
                searched = np.array([self.unmixer.without_background(one) for one in searched])
            found = zip(spectra[rows], self._search(searched, count, alarm_rate), strict=True)
            findings += (self._checked_for_mixture(*one, components) for one in found)
        return findings

    def _search(self, spectra: Floats, count: int, alarm_rate: float) -> list[Finding]:
        if isinstance(self.limits, ClassModels):
            return self.limits.find(spectra, count, alarm_rate)
        return self.limits.find(cast(Library, self.library), spectra, count, alarm_rate)

    def _checked_for_mixture(self, spectrum: Floats, finding: Finding, most: int | None) -> Finding:
        if not finding.n_fitting and spectrum.max() == spectrum.min():
            return Finding.of_flat_spectrum(finding.novelty)
        # A class model knows what its own specimens may hold.
        in_class = finding.n_fitting and self.method == "class_models"
        if not most and (in_class or self.unmixer.can_skip(spectrum, finding)):
            return finding
        composition = self.unmixer.unmix(
            spectrum, finding, most or MOST_COMPONENTS, self.least_evidence
        )
        finding = replace(finding, composition=composition)
        if in_class:
            return finding
        if composition.evidence > 1:
            novelty = max(finding.novelty, composition.evidence**0.5)
            reason = "Their sum fits clearly better than any one substance."
            return replace(finding, decision="mixture", n_fitting=0, novelty=novelty, reason=reason)
        if finding.decision == "identified" and composition.has_foreign_bands:
            reason = "Its own bands fit closely, but the spectrum has others too."
            return replace(finding, decision="ambiguous", reason=reason)
        return finding

    @cached_property
    def _by_range(self) -> dict[bytes, "Identifier"]:
        return {}

    def within(self, covered: Flags) -> "Identifier | None":
        """Give an identifier whose limits were learnt on just the `covered` part of the axis.

        It is None if that part is too small.
        """
        used, matching = self.matcher.used, self.matcher.matching
        if np.count_nonzero(used & ~covered) <= matching.shift:
            return self
        if len(self.samples) > MOST_SCORED_WHOLE:
            # Each range is a pass over the library, so those that are nearly the same share one.
            step = max(1, len(used) // _RANGE_STEPS)
            whole = np.logical_and.reduceat(covered, np.arange(0, len(used), step))
            covered = whole.repeat(step)[: len(used)]
        if np.count_nonzero(used & covered) < _LEAST_COVERED * np.count_nonzero(used):
            return None
        key = (used := used & covered).tobytes()
        if (found := self._by_range.get(key)) is None:
            if not can_identify(self.samples, matcher := Matcher(matching, used)):
                return None
            for old in list(self._by_range)[: 1 - _MOST_RANGES]:
                self._by_range.pop(old, None)
            found = self._by_range[key] = replace(self, matcher=matcher)
        return found
