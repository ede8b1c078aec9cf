"""Finding the substances of a library that a spectrum is a sum of, and how much of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.samples import Samples
from ..numerics.arrays import Floats, Integers, divide_or_zero, row_squares
from .blend import Blend, Entries, QueryBands, left_by
from .finding import Composition, Finding
from .library import Library
from .matching import Matcher
from .rows import draw_rows, rows_by_class
from .trials import Trials

MOST_COMPONENTS = 10

_SPECTRA_A_SUBSTANCE = 20
_ROUNDS, _SHORTLIST = 4, 60
_MOST_STILL_LEFT = 0.7
"""An unknown spectrum is a mixture only if that leaves under this share of what one hit does."""
_MOST_ALWAYS_UNMIXED, _LEAST_SEARCHED = 300, 0.03
"""A library with more spectra is unmixed only if its best hit leaves this share of the signal."""
_MOST_LEFT_BY_A_SUM = 0.02
"""Where more of the signal is left, the spectra do not add up."""
_MOST_TRIALS, _REPEATS_SPLIT = 60, 0.05
"""So many repeats are unmixed, and this share of them may pass as mixtures."""
_NO_ROWS = np.empty(0, int)
_LEAST_LEFT = 0.1
"""A spectrum is only background if that leaves less of it than this."""


@dataclass(frozen=True, eq=False)
class Unmixer:
    samples: Samples
    matcher: Matcher
    amounts: Floats | None
    background: tuple[int, ...]
    large_library: Library | None
    """It nominates the candidates where there are too many spectra to try them all."""

    def unmix(
        self, spectrum: Floats, finding: Finding, most: int, least_evidence: float
    ) -> Composition:
        """Explain a spectrum by its best hit alone, unless several substances do clearly better."""
        query = self._query(spectrum)
        hit = query.blend(self._entries(self._rows_of(finding.classes[:1])))
        best = self._select(query, spectrum, finding.rows)
        evidence = _evidence(best, hit) / least_evidence
        if finding.n_fitting:
            return self._composition(best if evidence > 1 else hit, evidence, most)
        # The mean of several relatives is nearer to an unknown one than any of them is.
        explains = best.unexplained < _MOST_STILL_LEFT * hit.unexplained
        return self._composition(best, evidence * explains, most)

    def least_evidence(self) -> float:
        """Give the evidence of a mixture that the library's own repeats seldom show.

        A pigment in two polymers, for example, makes each look like a mixture with the other.
        """
        if self.large_library or not (trials := Trials.repeats(self.samples)):
            return 1.0
        found, entries, groups = [], self._all_entries, self.samples.groups
        for row in draw_rows(trials.rows, _MOST_TRIALS):
            query = self._query(self.samples.spectra[row])
            rest = entries[groups[entries.rows] != groups[row]]
            own = query.blend(rest[rest.classes == self.samples.y[row]])
            found.append(_evidence(query.select(rest, MOST_COMPONENTS).pruned(), own))
        return max(1.0, float(np.quantile(found, 1 - _REPEATS_SPLIT)))

    def can_skip(self, spectrum: Floats, finding: Finding) -> bool:
        """Tell whether the best hit leaves too little to search so many spectra for."""
        if len(self.samples) <= _MOST_ALWAYS_UNMIXED or not finding.n_fitting:
            return False
        channels = np.arange(len(spectrum))
        aligned = np.interp(channels + finding.shift, channels, spectrum)
        pair = self.matcher.bands(np.array([aligned, self.samples.spectra[finding.rows[0]]]))
        return left_by(*pair) < _LEAST_SEARCHED

    def without_background(self, spectrum: Floats) -> Floats:
        """Subtract the background from a spectrum, unless it holds nothing else."""
        blend = self._select(self._query(spectrum), spectrum, _NO_ROWS).plain()
        if not len(blend.present) and blend.unexplained < _LEAST_LEFT:
            return spectrum
        rest: Floats = spectrum - blend.background_weights @ self._background_spectra
        return rest

    def _query(self, spectrum: Floats) -> QueryBands:
        shifted = self.matcher.shifted_bands(spectrum)
        return QueryBands(shifted, self._background_bands, self.samples.n_classes)

    @cached_property
    def _background_spectra(self) -> Floats:
        spectra, y = self.samples.spectra, self.samples.y
        means = [spectra[y == number].mean(axis=0) for number in self.background]
        return np.reshape(means, (len(means), spectra.shape[1]))

    @cached_property
    def _background_bands(self) -> Floats:
        return self.matcher.bands(self._background_spectra)

    @cached_property
    def _members(self) -> list[Integers]:
        return rows_by_class(self.samples)

    def _rows_of(self, classes: Integers) -> Integers:
        """List some spectra of each of these substances, but none of a background."""
        wanted = (number for number in classes.tolist() if number not in self.background)
        rows = [_spread_over(self._members[number]) for number in wanted]
        return np.concatenate([_NO_ROWS, *rows])

    def _entries(self, rows: Integers) -> Entries:
        bands = self.matcher.bands(self.samples.spectra[rows])
        return Entries(rows, self.samples.y[rows].astype(int), bands)

    @cached_property
    def _all_entries(self) -> Entries:
        return self._entries(self._rows_of(np.arange(self.samples.n_classes)))

    def _select(self, query: QueryBands, spectrum: Floats, hits: Integers) -> Blend:
        """Find the substances that are needed.

        In a large library, the candidates are the hits for what is left, a few times over.
        """
        if not (library := self.large_library):
            return query.select(self._all_entries, MOST_COMPONENTS).pruned()
        rows, left = hits, spectrum
        for count in range(1, _ROUNDS + 1):
            shapes = self.matcher.shifted_shapes(left[None])[0]
            rows = np.union1d(rows, library.shortlist(shapes, _SHORTLIST))
            entries = self._entries(rows[~np.isin(library.classes[rows], self.background)])
            blend = query.select(entries, count).plain()
            left = spectrum - blend.weights @ self.samples.spectra[blend.entries.rows]
            left -= blend.background_weights @ self._background_spectra
        return query.select(entries, MOST_COMPONENTS).pruned()

    def _composition(self, blend: Blend, evidence: float, most: int) -> Composition:
        while len(blend.present) > most:
            blend = blend.without_least_certain()
        plain = blend.plain()
        rows = plain.entries.rows[[own.argmax() for own in plain.weights_by_class]]
        sizes = np.ones(len(rows))
        if len(rows) > 1:
            # Broad bands were filtered out of the fit, but they count toward a share.
            spectra = self.samples.spectra[plain.entries.rows]
            whole = self.matcher.signals(spectra, degree=1, detail=2)
            sizes = np.sqrt(row_squares(plain.weights_by_class @ whole))
        order = (-sizes).argsort(kind="stable")
        return Composition(
            rows=rows[order],
            classes=plain.present[order],
            shares=divide_or_zero(sizes, sizes.sum())[order],
            amounts=self._amounts(plain)[order],
            unexplained=plain.unexplained,
            adds_up=plain.unexplained <= _MOST_LEFT_BY_A_SUM,
            evidence=evidence,
            has_foreign_bands=blend.has_foreign_bands,
        )

    def _amounts(self, plain: Blend) -> Floats:
        """Fit the components again, by those of their spectra whose concentration is known."""
        if self.amounts is None or not len(plain.present):
            return np.full(len(plain.present), np.nan)
        members = (self._members[number] for number in plain.present)
        chosen = [
            _spread_over(known if len(known := own[self.amounts[own] > 0]) else own)
            for own in members
        ]
        entries = self._entries(np.concatenate(chosen))
        parts = plain.plain(entries).weights * self.amounts[entries.rows]
        return np.array([parts[entries.classes == number].sum() for number in plain.present])


def _evidence(best: Blend, hit: Blend) -> float:
    return best.evidence_over(hit) if len(best.present) > 1 else 0.0


def _spread_over(rows: Integers) -> Integers:
    return rows[:: 1 + (len(rows) - 1) // _SPECTRA_A_SUBSTANCE]
