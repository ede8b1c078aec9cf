"""Checking spectra and bringing them onto one ascending axis."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np

from ..errors import InputError, quote_some
from ..frozen import Notice, read_only
from ..numerics.arrays import Flags, Floats, blocks
from .cells import LARGEST_NUMBER
from .table import Spectra, Table
from .units import UNSTATED, Units, commonest, convert_axis, convert_signal

Result = TypeVar("Result")

_SAME_POSITION = 0.01
"""Positions this share of a channel apart are equal: exports round the axis."""
_HOLE = 10
"""A step this many times the usual one is a hole in the axis, not a coarser grid."""
_FLOATS = np.dtype(np.float64), np.dtype(np.float32)
_RESAMPLED = Notice(
    code="resampled",
    detail="The spectrum is on another axis and was interpolated onto the model's.",
)


@read_only
class Aligned:
    """Spectra on one axis, in one signal."""

    values: Floats
    resampled: list[int]
    """The rows that were interpolated."""
    converted: dict[int, str]
    """The rows whose units were changed, and from what to what."""
    covered: Flags | None
    """(samples, channels): where each was measured. None for everywhere."""

    def flags(self) -> Iterator[tuple[int, Notice]]:
        for row, change in self.converted.items():
            yield row, _converted(change)
        for row in self.resampled:
            yield row, _RESAMPLED

    def warnings(self, axis: Floats, ids: Sequence[str]) -> list[Notice]:
        notices = conversion_warnings((ids[row], flag) for row, flag in self.flags())
        if count := len(self.resampled):
            detail = (
                f"The spectra are not all on one axis. {count} were interpolated onto their "
                f"common range, {axis[0]:.7g} to {axis[-1]:.7g}. Check the calibration of the "
                "instrument if you did not expect that."
            )
            notices.append(Notice(code="resampled", detail=detail))
        return notices


@lru_cache(64)
def _converted(change: str) -> Notice:
    return Notice(code="converted", detail=f"The spectrum was converted {change}.")


def conversion_warnings(flags: Iterable[tuple[str, Notice]]) -> list[Notice]:
    """From samples' ids and flags: one warning for each conversion, which names its samples."""
    samples: dict[str, list[str]] = {}
    for name, flag in flags:
        if flag.code == "converted":
            samples.setdefault(flag.detail, []).append(name)
    return [
        Notice(code="converted", detail=f"For {quote_some(names, 30)}: {detail}")
        for detail, names in samples.items()
    ]


def _each_block(table: Table, work: Callable[[Spectra, str], Result]) -> list[tuple[range, Result]]:
    """Each block's rows, and what `work` makes of it and its place. What fails is refused."""
    results = []
    reasons: dict[int, str] = {}
    rows = range(0)
    for block in table.spectra:
        rows = range(rows.stop, rows.stop + len(block.values))
        try:
            results.append((rows, work(block, table.place(rows.start))))
        except InputError as error:
            reasons |= dict.fromkeys(rows if table.skip_bad else rows[:1], str(error))
            if not table.skip_bad:
                break
    if reasons:
        table.refuse(reasons.items())
    return results


def check_spectra(table: Table) -> None:
    _check_values(table)
    _each_block(table, _check_block)


def _check_values(table: Table) -> None:
    if not all(map(_holds_numbers, table.spectra)):
        table.refuse(_bad_values(table))


def _holds_numbers(block: Spectra) -> bool:
    """`argmax` finds a NaN first, and is quicker than `max`. It may copy, hence the parts."""
    for rows in blocks(*block.values.shape) if block.values.size else ():
        part = block.values[rows]
        lowest, highest = part.item(part.argmin()), part.item(part.argmax())
        if not -LARGEST_NUMBER <= lowest <= highest <= LARGEST_NUMBER:
            return False
    return True


def _bad_values(table: Table) -> Iterator[tuple[int, str]]:
    first_row = 0
    for block in table.spectra:
        if not _holds_numbers(block):
            for row, spectrum in enumerate(block.values, first_row):
                if (bad := ~(np.abs(spectrum, dtype=float) <= LARGEST_NUMBER)).any():
                    at = int(bad.argmax())
                    name = block.headings[at] if block.headings else f"channel {at}"
                    found = f"The spectrum of {table.place(row)} holds {spectrum[at]} at {name}"
                    yield row, f"{found}. Every value must be a number within ±{LARGEST_NUMBER:g}."
        first_row += len(block.values)


def _check_block(block: Spectra, place: str) -> None:
    if not block.values.shape[1]:
        raise InputError(f"The spectrum of {place} is empty.")
    if block.axis is not None:
        _check_axis(block.axis, block.values.shape[1], place)


def _check_axis(axis: Floats, n_channels: int, place: str) -> None:
    if len(axis) != n_channels:
        raise InputError(
            f"The spectrum of {place} has {n_channels} values but its axis has {len(axis)}."
        )
    if not (np.abs(axis) <= LARGEST_NUMBER).all():
        raise InputError(f"The axis of {place} must hold numbers within ±{LARGEST_NUMBER:g}.")
    steps = np.diff(axis) * (1 if axis[-1] > axis[0] else -1)
    if not (steps > 0).all():
        raise InputError(
            f"The axis of {place} repeats or turns back at {axis[np.argmin(steps > 0) + 1]:g}. "
            "It must rise or fall throughout."
        )


def _ascending(values: Floats, axis: Floats) -> tuple[Floats, Floats]:
    return (values[:, ::-1], axis[::-1]) if axis[0] > axis[-1] else (values, axis)


def _tolerance(axis: Floats) -> float:
    return _SAME_POSITION * float(np.diff(axis).min()) if len(axis) > 1 else 0.0


def _convert(block: Spectra, units: Units, place: str) -> tuple[Spectra, str]:
    """The block in these units, and what changed, in words."""
    own, dtype, changes = block.units, block.values.dtype, []
    if dtype not in _FLOATS:
        block = replace(block, values=block.values.astype(np.result_type(dtype.type, np.float32)))
    if own is UNSTATED or own == units:
        return block, ""
    if block.axis is not None and (axis := convert_axis(block.axis, own, units, place)) is not None:
        block = replace(block, axis=axis)
        changes.append(f"from {own.axis_unit} to {units.axis_unit}")
    if (values := convert_signal(block.values, own, units, place)) is not None:
        block = replace(block, values=values)
        changes.append(f"from {own.quantity} to {units.quantity}")
    return block, " and ".join(changes)


def _align(
    block: Spectra, target: Floats, descending: bool, needed: Flags, place: str
) -> tuple[Floats, Flags | None]:
    """The block on the ascending axis `target`; and if that took interpolation, what it covers.

    Channels that are not `needed` may lie outside the block's range; they repeat its ends.
    """
    if block.axis is None:
        if block.values.shape[1] != len(target):
            raise InputError(
                f"The spectrum of {place} has {block.values.shape[1]} values where "
                f"{len(target)} are expected. Send all of them, or send its `axis` too."
            )
        return (block.values[:, ::-1] if descending else block.values), None
    values, axis = _ascending(block.values, block.axis)
    tolerance = _tolerance(target)
    if len(axis) == len(target) and np.abs(axis - target).max() <= tolerance:
        return values, None
    _check_coverage(axis, target[needed], tolerance, place)
    covered = (target >= axis[0] - tolerance) & (target <= axis[-1] + tolerance)
    for _, _, inside in _holes(axis, target):
        covered &= ~inside
    return np.array([np.interp(target, axis, spectrum) for spectrum in values]), covered


def _holes(axis: Floats, target: Floats) -> Iterator[tuple[float, float, Flags]]:
    """The ends of each gap in `axis` that is too wide to bridge, and the targets that lie in it."""
    steps = np.diff(axis)
    for hole in np.flatnonzero(steps > _HOLE * np.median(steps)) if len(steps) else ():
        inside = (target > axis[hole]) & (target < axis[hole + 1])
        if np.count_nonzero(inside) >= _HOLE:
            yield axis[hole], axis[hole + 1], inside


def _check_coverage(axis: Floats, needed: Floats, tolerance: float, place: str) -> None:
    if not len(needed):
        return
    if axis[0] > needed[0] + tolerance or axis[-1] < needed[-1] - tolerance:
        raise InputError(
            f"The spectrum of {place} covers {axis[0]:.7g} to {axis[-1]:.7g}, but the model needs "
            f"{needed[0]:.7g} to {needed[-1]:.7g}. Measure that range, or fit with a `crop`."
        )
    for start, end, _ in _holes(axis, needed):
        raise InputError(
            f"The spectrum of {place} has no values between {start:.7g} and {end:.7g}, "
            "which the model needs. Measure that range, or fit with a `crop`."
        )


def common_units(table: Table) -> Units:
    return commonest((block.units, len(block.values)) for block in table.spectra)


def assumed_units(table: Table, units: Units) -> list[Notice]:
    """A warning where only some spectra state their signal, as the rest may be in another."""
    unstated = sum(len(block.values) for block in table.spectra if not block.units.quantity)
    if not unstated or not units.quantity:
        return []
    detail = (
        f"{unstated} spectra do not state their signal, and were taken to be {units.quantity} like "
        "the others. If they are not, state theirs with `signal`."
    )
    return [Notice(code="units_assumed", detail=detail)]


def common_axis(table: Table, units: Units) -> tuple[Floats, bool]:
    """The commonest axis, cut to the range that all cover; and whether it was sent descending."""

    def positions(block: Spectra, place: str) -> Floats:
        _check_block(block, place)
        if block.axis is None:
            return np.arange(float(block.values.shape[1]))
        converted = convert_axis(block.axis, block.units, units, place)
        return block.axis if converted is None else converted

    found = zip(_each_block(table, positions), table.spectra, strict=True)
    sent = [(rows.start, block, axis) for (rows, axis), block in found]
    counts: Counter[bytes] = Counter()
    for _, block, axis in sent:
        counts[np.asarray(axis, float).tobytes()] += len(block.values)
    axis = np.frombuffer(max(counts, key=lambda key: (counts[key], key)))
    descending = bool(axis[0] > axis[-1])
    axis = np.sort(axis)
    ranges = [(row, own.min(), own.max()) for row, block, own in sent if block.axis is not None]
    if not ranges:
        return axis, descending
    if table.skip_bad:
        table.refuse(
            (row, f"The spectrum of {table.place(row)} covers less than half of the usual range.")
            for first, block, own in sent
            if block.axis is not None and 2 * np.ptp(axis.searchsorted(own)) < len(axis) - 1
            for row in range(first, first + len(block.values))
        )
    late, low, _ = max(ranges, key=lambda entry: entry[1])
    early, _, high = min(ranges, key=lambda entry: entry[2])
    tolerance = _tolerance(axis)
    shared = axis[(axis >= low - tolerance) & (axis <= high + tolerance)]
    if 2 * len(shared) < len(axis):
        raise InputError(
            f"The spectra share less than half of their range: {table.place(late)} starts at "
            f"{low:.7g} and {table.place(early)} ends at {high:.7g}. Leave out the odd one."
        )
    return shared, descending


def _conform(
    target: Floats, descending: bool, needed: Flags, units: Units, block: Spectra, place: str
) -> tuple[str, tuple[Floats, Flags | None]]:
    _check_block(block, place)
    block, change = _convert(block, units, place)
    return change, _align(block, target, descending, needed, place)


def align_all(table: Table, axis: Floats, descending: bool, needed: Flags, units: Units) -> Aligned:
    _check_values(table)
    parts, converted, covered = [], {}, None
    resampled: list[int] = []
    conform = partial(_conform, axis, descending, needed, units)
    for rows, (change, (values, own)) in _each_block(table, conform):
        parts.append(values)
        if change:
            converted.update(dict.fromkeys(rows, change))
        if own is not None:
            resampled += rows
        if own is not None and not own.all():
            covered = np.ones((table.n_rows, len(axis)), bool) if covered is None else covered
            covered[rows.start : rows.stop] = own
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return Aligned(values, resampled, converted, covered)
