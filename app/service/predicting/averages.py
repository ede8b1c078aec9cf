"""The option `average`: one answer for all the scans of a specimen."""

from math import isfinite

import numpy as np

from ...core.data.cells import as_text, find_name, fold, is_missing
from ...core.data.groups import stated_groups
from ...core.data.schema import Queries
from ...core.data.table import Table
from ...core.errors import quote
from ...core.frozen import Notice
from ...core.model.answering.answers import Question, estimate
from ...core.model.answering.averaging import AveragedScans
from ...core.model.answering.estimates import OUTLIER, Estimates
from ...core.numerics.arrays import Integers
from .answers import as_predictions, sample_flags
from .as_read import add_samples_as_read
from .shapes import Prediction
from .submission import Submission


def specimen_column(table: Table, option: bool | str) -> str | None:
    """Return the column that names each scan's specimen, or None if its id does."""
    if isinstance(option, bool) or (fold(option) == "id" and not find_name(option, table.columns)):
        return None
    return table.require(option, "average")


def find_specimens(table: Table, column: str | None, ids: list[str]) -> tuple[Integers, list[str]]:
    """Return each scan's specimen as a number, and the specimens' names."""
    specimens = stated_groups(table, column, ids)
    first = np.unique(specimens, return_index=True)[1].tolist()
    cells = table.columns[column] if column else ids
    return specimens, [ids[row] if is_missing(cells[row]) else as_text(cells[row]) for row in first]


def left_out(table: Table, ids: list[str], replicates: AveragedScans) -> list[tuple[int, Notice]]:
    """Name each scan that is not in its specimen's average. Each flag comes with that specimen."""
    flags = []
    for row in np.flatnonzero(~replicates.kept).tolist():
        place, name = table.place(row), quote(ids[row])
        scan = name if place == f"sample {name}" else f"{name} ({place})"
        fault = "an outlier" if replicates.verdicts[row] == OUTLIER else "unusable"
        detail = f"The scan {scan} is {fault}, and was left out of the average."
        notice = Notice(code="replicate_left_out", detail=detail)
        flags.append((int(replicates.specimens[row]), notice))
    return flags


def averaged_predictions(
    submission: Submission, question: Question, option: bool | str
) -> tuple[Submission, list[Prediction], list[list[int]]]:
    """Predict each specimen, and list the rows of the table that went into each answer."""
    model, column = submission.model, specimen_column(submission.table, option)
    held_at_once = 16 * model.n_classes * submission.table.n_rows
    submission.service.settings.check_unpacked(held_at_once, "the probabilities to average")

    def answer(block: Queries) -> list[tuple[Queries, list[Estimates]]]:
        # Only an explanation needs the spectra again.
        values = block.values if question.explain else np.empty((len(block.ids), 0))
        scans = Queries(values, block.ids, sample_flags(model, block))
        return [(scans, estimate(model, block, question))]

    submission, parts = submission.answer(answer)
    blocks, of_blocks = zip(*parts, strict=True)
    ids = [name for block in blocks for name in block.ids]
    scans = [Estimates.join([*own]) for own in zip(*of_blocks, strict=True)]
    specimens, names = find_specimens(submission.table, column, ids)
    replicates = AveragedScans.of(specimens, scans)

    of_scans = enumerate(own for block in blocks for own in block.flags)
    merged = replicates.merge_flags((row, flag) for row, own in of_scans for flag in own)
    flags: list[list[Notice]] = [[] for _ in names]
    for specimen, flag in [*left_out(submission.table, ids, replicates), *merged]:
        flags[specimen].append(flag)
    targets = model.training.schema.targets
    averages = [replicates.average(*pair, question) for pair in zip(targets, scans, strict=True)]
    values = np.concatenate([block.values for block in blocks])[replicates.worst]
    found = as_predictions(model, Queries(values, names, flags), averages, question)
    if question.spectra:
        add_samples_as_read(found, submission, replicates.worst.tolist())

    for target, own in zip(targets, scans, strict=True):
        for prediction, spread in zip(found, replicates.spreads(own.values).tolist(), strict=True):
            known = isfinite(spread) and not target.classes
            prediction["targets"][target.name]["spread"] = spread if known else None
    for prediction, rows in zip(found, replicates.scans, strict=True):
        prediction["n_replicates"] = len(rows)
        prediction["spread"] = prediction["targets"][targets[0].name]["spread"]
    return submission, found, replicates.scans
