"""Reads Galactic (Thermo GRAMS) SPC, in the old and new layouts that its SPC.H describes."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.data.table import Spectra, Table
from ...core.data.units import Units
from ...core.numerics.arrays import Floats
from ..labels import units_in
from ..source import Source, as_floats, spectra_table

_SHORT_VALUES, _MULTIPLE, _OWN_LABELS, _AXIS_EACH, _AXIS_LISTED = 0x01, 0x04, 0x20, 0x40, 0x80
_BIG_ENDIAN, _OLD = 0x4C, 0x4D
_FLOAT_EXPONENT = -128
_NEW_HEADER, _OLD_HEADER, _SUBHEADER, _DIRECTORY_ENTRY = 512, 224, 32, 12
_LOG_POINTER = 248
_NEW_UNITS, _OLD_UNITS = 28, 16
_NEW_LABELS, _OLD_LABELS = 218, 194
_OLD_Z, _OLD_LABELLED = 19, 15
_CHANGES, _DERIVED = 252, 1 << 4
_TECHNIQUES = {11: "Raman"}
_AXIS_LABELS = {1: "cm-1", 2: "um", 3: "nm", 13: "Raman shift"}
_SIGNAL_LABELS = {
    2: "absorbance",
    3: "Kubelka-Munk",
    10: "log(1/R)",
    128: "transmittance",
    129: "reflectance",
    **dict.fromkeys((4, 12, 13, 130, 131), "intensity"),
}


@dataclass(frozen=True)
class _Coding:
    """How a file stores its values: as floats, or as fractions of a power of two."""

    flags: int
    exponent: int
    order: str = "<"
    old: bool = False

    def decode(self, source: Source, subheader: int, start: int, count: int) -> tuple[Floats, int]:
        """Read one spectrum, and give the offset at which it ends."""
        exponent = self.exponent
        # A single spectrum's own exponent is not kept up to date.
        if self.flags & _MULTIPLE and exponent != _FLOAT_EXPONENT:
            (exponent,) = source.fields("xb", subheader, "a spectrum's header")
        if exponent == _FLOAT_EXPONENT:
            floats = source.array(f"{self.order}f4", count, start, "a spectrum")
            return as_floats(floats), start + floats.nbytes
        size = 2 if self.flags & _SHORT_VALUES else 4
        whole = source.array(f"{self.order}i{size}", count, start, "a spectrum")
        if self.old and size == 4:  # The high half of each value comes first.
            whole = whole.view("<u2").reshape(-1, 2)[:, ::-1].copy().view("<i4").ravel()
        return np.ldexp(whole.astype(np.float64), exponent - 8 * size), start + whole.nbytes


def read(source: Source) -> Table:
    is_old = source.content[1] == _OLD
    blocks = _read_old(source) if is_old else _read_new(source)
    units = _read_units(source, is_old)
    return spectra_table("spc", [replace(block, units=units) for block in blocks])


def _read_units(source: Source, is_old: bool) -> Units:
    """Read the codes of the axis and the signal, and any labels that take their place."""
    x, y = source.fields("BB", _OLD_UNITS if is_old else _NEW_UNITS, "its header")
    labels = [_AXIS_LABELS.get(x, ""), _SIGNAL_LABELS.get(y, "")]
    if source.content[0] & _OWN_LABELS or (is_old and source.content[_OLD_Z] >> 4 == _OLD_LABELLED):
        (texts,) = source.fields("30s", _OLD_LABELS if is_old else _NEW_LABELS, "its header")
        own = [*texts.decode("cp1252", "replace").split("\0"), ""]
        labels = [text.strip() or label for text, label in zip(own, labels, strict=False)]
    if is_old:
        return units_in(*labels)
    order = ">" if source.content[1] == _BIG_ENDIAN else "<"
    (changes,) = source.fields(f"{order}I", _CHANGES, "its header")
    technique = _TECHNIQUES.get(source.content[2], "") + " derivative" * bool(changes & _DERIVED)
    return units_in(labels[0], labels[1], technique)


def _read_new(source: Source) -> list[Spectra]:
    order = ">" if source.content[1] == _BIG_ENDIAN else "<"
    source.require(0, _NEW_HEADER, "its header")
    flags, exponent, n_points, first, last, count = source.fields(f"{order}BxxbIddI", 0, "")
    (log,) = source.fields(f"{order}I", _LOG_POINTER, "its header")
    source.require(log, 0, "the data before its log")
    coding = _Coding(flags, exponent, order)
    count = count if flags & _MULTIPLE else 1
    source.require(_NEW_HEADER, count * _SUBHEADER, f"its {count} spectra")
    if flags & _AXIS_EACH:
        return _read_own_axes(source, coding, count, directory=n_points)
    source.require(_NEW_HEADER, count * n_points * 2, f"its {count} × {n_points} values")
    source.check_shape(count, n_points)
    start = _NEW_HEADER
    if flags & _AXIS_LISTED:
        axis: Floats = source.array(f"{order}f4", n_points, start, "its axis").astype(np.float64)
        start += 4 * n_points
    else:
        axis = source.even_axis(first, last, n_points)
    return [Spectra(_read_values(source, coding, start, count, n_points), axis)]


def _read_old(source: Source) -> list[Spectra]:
    flags, exponent, points, first, last = source.fields("<Bxhfff", 0, "its header")
    if not points.is_integer() or flags & (_AXIS_EACH | _AXIS_LISTED):
        raise source.damaged("its header is not that of an SPC file")
    n_points = int(points)
    size = _SUBHEADER + n_points * (2 if flags & _SHORT_VALUES else 4)
    source.require(_OLD_HEADER, size, "a spectrum")
    source.check_shape(1, n_points)
    count = 1
    if flags & _MULTIPLE:  # The old header has no count; the file's size gives it.
        count, rest = divmod(len(source.content) - _OLD_HEADER, size)
        if rest:
            raise source.damaged("it ends inside a spectrum")
        source.check_shape(count, n_points)
    coding = _Coding(flags, _FLOAT_EXPONENT if exponent == 0x80 else exponent, old=True)
    values = _read_values(source, coding, _OLD_HEADER, count, n_points)
    return [Spectra(values, source.even_axis(first, last, n_points))]


def _read_values(source: Source, coding: _Coding, start: int, count: int, n_points: int) -> Floats:
    rows = []
    for _ in range(count):
        row, start = coding.decode(source, start, start + _SUBHEADER, n_points)
        rows.append(row)
    return np.stack(rows)


def _read_own_axes(source: Source, coding: _Coding, count: int, directory: int) -> list[Spectra]:
    """Read spectra that each list their own axis, in sequence or where a directory puts them."""
    source.check_shape(count, 1)
    blocks = []
    start, n_bytes = _NEW_HEADER, 0
    for index in range(count):
        if directory and coding.flags & _MULTIPLE:
            entry = directory + index * _DIRECTORY_ENTRY
            (start,) = source.fields(f"{coding.order}I8x", entry, "its directory")
        (n_points,) = source.fields(f"{coding.order}16xI", start, "a spectrum's header")
        axis = source.array(f"{coding.order}f4", n_points, start + _SUBHEADER, "an axis")
        source.check_shape(count, n_points)
        row, end = coding.decode(source, start, start + _SUBHEADER + axis.nbytes, n_points)
        n_bytes += end - start
        source.require(0, n_bytes, "its spectra")  # Entries that overlap must not multiply them.
        blocks.append(Spectra(row[np.newaxis], axis.astype(np.float64)))
        start = end
    return blocks
