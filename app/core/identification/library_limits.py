"""Deciding whether a library's best hit is the query's substance, or only a relative of it.

A score alone cannot tell: two proteins match each other better than a sugar matches its own
repeat. So the best hit must lead the next one by more than it does for an unknown substance. Each
substance of the library, searched for among the others, shows what lead that is.
"""

from dataclasses import dataclass

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Floats
from .finding import Decision, Finding
from .library import Hits, Library
from .limits import LogNormal
from .trials import Trials

_FEWEST_HITS = 5

_WORST = 0.5
"""A hit with a larger mismatch is unlike the query, however the library's substances differ."""
_CLOSE = 0.2
"""Another instrument alone can cause this mismatch, however well the library's repeats agree."""
_ALIKE = 0.003
"""Noise alone can cause this mismatch."""
_RIVAL = 1.15
"""A hit with up to this many times the best one's mismatch always fits as well."""
_POWER = 0.6
"""A lead takes the runner-up's mismatch to this power. It is under 1, so that a close hit need
not be as far ahead as a poor one."""
_UNKNOWNS_NAMED = 0.08
"""The share of unknown relatives that may be named, at the default alarm rate."""
_REPEATS_MISNAMED = 0.05
"""The share of the library's repeats that may be given a wrong name."""
_SET_ASIDE = 5
"""This many of the highest leads are passed over first. In a small library, a few pairs of close
relatives would otherwise set a limit that no other laboratory's spectra pass."""
_LONE_LEAD = 5.0
"""The lead that a library of one substance asks for. It falls with the root of their number."""


def leads(mismatches: Floats) -> Floats:
    """Compute how far the best hit is ahead of each later one, and at last of a score of 0."""
    ahead: Floats = np.abs(np.append(mismatches[1:], 1)) ** _POWER / max(mismatches[0], 1e-7)
    return ahead


@dataclass(frozen=True, eq=False)
class LibraryLimits:
    unknown_leads: Floats
    """The best hit's lead for each substance that was tried as an unknown, in rising order."""
    n_substances: int
    repeats: LogNormal | None
    """The mismatches of the library's repeats, if it has enough of them."""
    wrong_lead: float
    """The lead that a wrong name has for only a few of those repeats."""

    @classmethod
    def learn(cls, samples: Samples, library: Library) -> "LibraryLimits":
        unknowns, by_substance = Trials.unknowns(samples), dict[float, list[float]]()
        for row, hits in zip(unknowns.rows, unknowns.run(library, 2), strict=True):
            # A substance that is in the library under two names is not unknown.
            if len(hits.rows) and hits.mismatches[0] > _ALIKE:
                by_substance.setdefault(samples.y[row], []).append(leads(hits.mismatches)[0])
        repeats, wrong_lead = None, 0.0
        if trials := Trials.repeats(samples):
            found = trials.run(library, 2)
            repeats = LogNormal.fit(np.array([hits.mismatches[0] for hits in found]), len(found))
            wrong = [
                leads(hits.mismatches)[0] * (hits.classes[0] != truth)
                for hits, truth in zip(found, samples.y[trials.rows], strict=True)
            ]
            wrong_lead = float(np.quantile(wrong, 1 - _REPEATS_MISNAMED))
        medians = np.sort([np.median(own) for own in by_substance.values()])
        return cls(medians, samples.n_classes, repeats, wrong_lead)

    def least_lead(self, alarm_rate: float) -> float:
        """Give the lead over the runner-up that proves a hit."""
        least = max(_LONE_LEAD / self.n_substances**0.5, self.wrong_lead)
        if len(usual := self.unknown_leads[:-_SET_ASIDE]):
            share = _UNKNOWNS_NAMED * (0.01 / alarm_rate) ** 0.25
            place = (1 - share) * (len(usual) - 1)
            return max(least, float(np.interp(place, np.arange(len(usual)), usual)))
        return float(least)

    def most_mismatch(self, alarm_rate: float) -> float:
        """Give the largest mismatch at which a hit can be proven."""
        of_repeats = self.repeats.upper_limit(alarm_rate) if self.repeats else _WORST
        return min(max(of_repeats, _CLOSE), _WORST)

    def find(
        self, library: Library, spectra: Floats, count: int, alarm_rate: float
    ) -> list[Finding]:
        limits = self.least_lead(alarm_rate), self.most_mismatch(alarm_rate)
        return [
            _decide(library.search(shapes, max(count, _FEWEST_HITS)), *limits)
            for shapes in library.matcher.shifted_shapes(spectra)
        ]


def _decide(hits: Hits, least_lead: float, most_mismatch: float) -> Finding:
    mismatches, ahead = hits.mismatches, leads(hits.mismatches)
    best = float(mismatches[0])
    rivals = (ahead[:-1] < least_lead) | (mismatches[1:] <= _RIVAL * best + _ALIKE / 2)
    n_fitting = 1 + int(np.count_nonzero(rivals & (mismatches[1:] <= _WORST)))
    decision: Decision = "ambiguous"
    reason = f"The best score is {1 - best:.3f}"
    if best > _WORST:
        decision, n_fitting = "unknown", 0
        reason += f", which is under the limit of {1 - _WORST:.3f}."
    elif rivals.any():
        reason += f" and the next is {1 - mismatches[1]:.3f}. An unknown substance can lead as far."
    elif ahead[0] < least_lead:
        reason += ", which an unknown relative could reach too."
    elif best > most_mismatch:
        reason += f", but the library's repeats reach {1 - most_mismatch:.3f} or more."
    else:
        decision, reason = "identified", f"{reason}."
    scores, novelty = 1 - mismatches, best / _WORST
    return Finding(
        decision, hits.rows, hits.classes, scores, n_fitting, novelty, reason, hits.shift
    )
