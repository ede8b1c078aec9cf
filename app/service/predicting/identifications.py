"""The answers of /identify, made from the engine's findings."""

from collections.abc import Iterator
from math import isnan
from typing import NotRequired

from typing_extensions import TypedDict

from ...core.data.cells import Cell
from ...core.data.columns import Label
from ...core.data.schema import Queries
from ...core.frozen import Notice
from ...core.identification.finding import Composition, Decision, Finding
from ...core.model.calibration import Calibration
from ...core.model.identifying.flags import identity_flags
from ...core.model.identifying.queries import LibraryQuestion, identify
from ...core.numerics.arrays import Integers
from .as_read import measured_spectrum

_NOTABLE = 0.15
"""More of the signal than this is flagged if it is left unexplained."""


class _LibrarySpectrum(TypedDict):
    name: Label
    id: str
    index: int


class Hit(_LibrarySpectrum):
    """A substance and its nearest spectrum. `fits` says that the sample could be this one."""

    score: float
    fits: bool
    spectrum: NotRequired[list[float]]


class Component(_LibrarySpectrum):
    """A substance in the sample. Shares are of the explained signal, and are not mass fractions.

    `amount` is in the unit of the library's concentrations, and is null where it has none.
    """

    share: float
    amount: float | None


class Identification(TypedDict):
    """The answer for one sample.

    `confirmed` is null with no claim. `components` and `unexplained` are given for a mixture, with
    the option `mixture`, and by a library with amounts. `notes` holds the columns of `keep`, and
    `result` is the number under which it was recorded.
    """

    id: str
    identity: Label | None
    decision: Decision
    claimed: Label | None
    confirmed: bool | None
    novelty: float | None
    hits: list[Hit]
    components: list[Component] | None
    unexplained: float | None
    flags: list[Notice]
    spectrum: NotRequired[list[float | None]]
    notes: NotRequired[dict[str, Cell]]
    result: NotRequired[int]


def identifications(
    calibration: Calibration, queries: Queries, search: LibraryQuestion, spectra: bool = False
) -> list[Identification]:
    """Identify the queries. With `spectra`, each answer and hit has its spectrum."""
    answers, target = list[Identification](), calibration.target
    for row, (finding, flags) in enumerate(identify(calibration, queries, search)):
        answer: Identification = {
            "id": queries.ids[row],
            "identity": None if finding.identity is None else target.label(finding.identity),
            "decision": finding.decision,
            "claimed": None,
            "confirmed": None,
            "novelty": finding.novelty if len(finding.rows) else None,
            "hits": _hits(calibration, finding, search.k, spectra),
            "components": None,
            "unexplained": None,
            "flags": queries.flags[row] + flags + identity_flags(finding, target),
        }
        if composition := finding.composition:
            answer["components"] = _components(calibration, composition)
            answer["unexplained"] = composition.unexplained
            answer["flags"] += _composition_flags(composition)
        if spectra:
            answer["spectrum"] = measured_spectrum(
                queries, row, calibration.samples.layout.n_channels
            )
        answers.append(answer)
    return answers


def _library_spectra(calibration: Calibration, rows: Integers) -> list[tuple[Label, str, int]]:
    """Give the name, id and index of each of these rows."""
    samples, label = calibration.samples, calibration.target.label
    columns = samples.y[rows].tolist(), samples.ids[rows].tolist(), calibration.rows[rows].tolist()
    return [(label(y), own, index) for y, own, index in zip(*columns, strict=True)]


def _hits(calibration: Calibration, finding: Finding, k: int, spectra: bool) -> list[Hit]:
    rows, scores = finding.rows[:k], finding.scores.tolist()
    hits: list[Hit] = [
        {
            "name": name,
            "score": scores[rank],
            "id": own,
            "index": index,
            "fits": rank < finding.n_fitting,
        }
        for rank, (name, own, index) in enumerate(_library_spectra(calibration, rows))
    ]
    if spectra:
        for hit, row in zip(hits, rows, strict=True):
            hit["spectrum"] = calibration.samples.spectra[row].tolist()
    return hits


def _components(calibration: Calibration, composition: Composition) -> list[Component]:
    entries = _library_spectra(calibration, composition.rows)
    parts = zip(entries, composition.shares.tolist(), composition.amounts.tolist(), strict=True)
    return [
        {
            "name": name,
            "share": share,
            "amount": None if isnan(amount) else amount,
            "id": own,
            "index": index,
        }
        for (name, own, index), share, amount in parts
    ]


def _composition_flags(composition: Composition) -> Iterator[Notice]:
    left = f"{composition.unexplained:.0%} of the signal"
    if composition.unexplained > _NOTABLE:
        detail = (
            f"{left} is unexplained. The sample may hold something that is not in the library, or "
            "more components than `mixture` allows."
        )
        yield Notice(code="unexplained", detail=detail)
    if not composition.adds_up and not all(map(isnan, composition.amounts)):
        detail = (
            f"The amounts may be far off: the library's spectra leave {left} over. If the "
            "substances interact, calibrate on known mixtures instead."
        )
        yield Notice(code="not_additive", detail=detail)
