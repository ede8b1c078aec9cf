"""Reads ENVI libraries and images: bare numbers, and a text header that describes them.

The `spectral` package opens only files on disk, so it serves as the tests' oracle instead.
"""

import mmap
import re
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.data.table import Spectra, Table
from ...core.data.units import Units
from ...core.errors import quote
from ...core.numerics.arrays import Flags, Floats
from ..labels import units_in
from ..source import Source, as_floats, image_table, spectra_table

_FIELD = re.compile(r"(?m)^([^=\n;{}]{1,80})=[ \t]*+(?:\{([^{}]*+)\}|([^\n]*+))")
_NUMBER_TYPES = {
    1: "u1",
    2: "i2",
    3: "i4",
    4: "f4",
    5: "f8",
    12: "u2",
    13: "u4",
    14: "i8",
    15: "u8",
}
_ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
"""The order in which lines (0), samples (1) and bands (2) are stored."""
_IGNORE_VALUE = "data ignore value"
_DELETED = -1e33
"""The USGS libraries mark a deleted value as -1.23e34."""


class _Header:
    def __init__(self, source: Source) -> None:
        self.source = source
        text = source.content.decode(errors="replace").replace("\r", "\n")
        if not text.lstrip("\ufeff").startswith("ENVI"):
            raise source.refuse("it is not an ENVI header.")
        self._fields: dict[str, str] = {
            " ".join(key.lower().split()): (listed or plain).strip()
            for key, listed, plain in _FIELD.findall(text)
        }

    def text(self, key: str) -> str:
        return self._fields.get(key, "")

    def items(self, key: str) -> list[str]:
        return [item.strip() for item in self.text(key).rstrip(", \n").split(",") if self.text(key)]

    def count(self, key: str, default: str = "") -> int:
        text = self.text(key) or default
        if not re.fullmatch("[0-9]{1,18}", text):
            raise self.source.damaged(f"{quote(key)} is missing or not a whole number")
        return int(text)

    def numbers(self, key: str, length: int) -> Floats | None:
        if not self.text(key):
            return None
        try:
            return np.array(self.items(key), float).reshape(length)
        except ValueError:
            raise self.source.damaged(f"{quote(key)} does not hold {length} numbers") from None

    def factors(self, key: str, length: int, default: float) -> Floats:
        """Give a number for each channel. A library has one band, so it may state just one."""
        numbers = self.numbers(key, 1 if len(self.items(key)) == 1 else length)
        return np.full(length, default if numbers is None else numbers, float)


def read_pair(source: Source, buffer: bytes | mmap.mmap, description: Source) -> Table:
    header = _Header(description)
    cube = _view(source, buffer, header)
    is_library = "library" in header.text("file type").lower()
    if is_library and cube.shape[2] != 1:
        raise description.damaged("a library has one band")
    stored = cube[:, :, 0] if is_library else cube
    axis = header.numbers("wavelength", stored.shape[-1])
    spectra = Spectra(stored, axis, _units(header))
    good = header.factors("bbl", stored.shape[-1], 1) != 0
    with np.errstate(all="ignore"):
        table = (_read_library if is_library else _read_image)(source, header, spectra, good)
    if any(block.values.shape[1] < stored.shape[-1] for block in table.spectra):
        detail = f"Channels that have no value in {source.label}, or are marked bad, were left out."
        return table.warn("empty_channels", detail)
    return table


def _read_library(source: Source, header: _Header, library: Spectra, good: Flags) -> Table:
    """Give each spectrum the channels that it has. With no axis, a gap has to stay."""
    source.check_shape(*library.values.shape)
    present = ~_ignored(header, library.values) & (as_floats(library.values) > _DELETED)
    library = _calibrated(source, header, library, good)
    values, present = as_floats(library.values), present[:, good]
    blocks = []
    for _, alike in groupby(range(len(values)), lambda row: present[row].tobytes()):
        rows = list(alike)
        block, kept = replace(library, values=values[rows[0] : rows[-1] + 1]), present[rows[0]]
        if library.axis is None and not kept.all():
            block = replace(block, values=np.where(kept, block.values, np.nan))
        blocks.append(block if library.axis is None or kept.all() else block.take_channels(kept))
    names = header.items("spectra names")
    return spectra_table("envi", blocks, names if len(names) == len(values) and all(names) else ())


def _read_image(source: Source, header: _Header, image: Spectra, good: Flags) -> Table:
    """Leave out the bands that are empty in every pixel, and then the pixels that have a gap."""
    lines = image.values
    source.check_shape(lines.shape[0] * lines.shape[1], lines.shape[2])
    if not header.text(_IGNORE_VALUE):
        return image_table(source, "envi", _calibrated(source, header, image, good))
    # Line by line, as an image may be larger than the memory.
    good = good & ~np.logical_and.reduce([_ignored(header, line).all(axis=0) for line in lines])
    has_gap = np.concatenate([_ignored(header, line)[:, good].any(axis=1) for line in lines])
    table = image_table(source, "envi", _calibrated(source, header, image, good))
    if has_gap.all():
        raise source.refuse(f"each of its pixels holds its {_IGNORE_VALUE}.")
    detail = (
        f"{has_gap.sum()} pixels of {source.label} hold its {_IGNORE_VALUE}, and were left out."
    )
    kept = np.flatnonzero(~has_gap)
    return table.take(kept).warn("samples_excluded", detail) if has_gap.any() else table


def _ignored(header: _Header, values: NDArray[Any]) -> Flags:
    """Mark the values (spectra, channels) that stand for no data."""
    if (ignored := header.numbers(_IGNORE_VALUE, 1)) is None:
        return np.zeros(values.shape, bool)
    stored = ignored.astype(values.dtype) if values.dtype.kind == "f" else ignored
    found: Flags = np.isnan(values) if np.isnan(ignored[0]) else values == stored[0]
    # A dark channel may measure zero, so zero counts only where it fills the spectrum.
    return found if ignored[0] else found & found.all(axis=1, keepdims=True)


def _calibrated(source: Source, header: _Header, spectra: Spectra, good: Flags) -> Spectra:
    """Keep the good bands, times their gains plus their offsets. Only a change makes a copy."""
    if not good.any():
        raise source.refuse("all its bands are empty, or marked bad.")
    has_plain = header.text("data gain values") or header.text("data offset values")
    prefix = "data" if has_plain else "data reflectance"
    gains = header.factors(f"{prefix} gain values", len(good), 1)[good]
    offsets = header.factors(f"{prefix} offset values", len(good), 0)[good]
    is_scaled = (gains != 1).any() or offsets.any()
    if good.all() and not is_scaled:
        return spectra
    dtype = np.result_type(spectra.values.dtype.type, np.float32 if is_scaled else np.uint8)
    source.budget.add_unpacked(spectra.values.size * dtype.itemsize, source.label)
    spectra = spectra.take_channels(good)
    if not is_scaled:
        return spectra
    values = spectra.values.astype(dtype, copy=False)
    values *= gains
    values += offsets
    signal = spectra.units.signal if prefix == "data" else "reflectance"
    return replace(
        spectra, values=values, units=replace(spectra.units, signal=signal, full_scale=None)
    )


def _view(source: Source, buffer: bytes | mmap.mmap, header: _Header) -> NDArray[Any]:
    """View the values in place, with the shape (lines, samples, bands)."""
    shape = [header.count(key) for key in ("lines", "samples", "bands")]
    number_type = _NUMBER_TYPES.get(header.count("data type"))
    order = _ORDERS.get(header.text("interleave").lower() or "bsq")
    if number_type is None or order is None or header.count("file compression", "0"):
        raise source.refuse(
            "its header names a data type, interleave or compression not supported."
        )
    dtype = np.dtype((">" if header.count("byte order", "0") else "<") + number_type)
    offset, count = header.count("header offset", "0"), shape[0] * shape[1] * shape[2]
    if not count or offset + count * dtype.itemsize != len(buffer):
        sizes = " × ".join(map(str, shape))
        raise source.damaged(f"its size is not that of the {sizes} values that its header states")
    stored = np.frombuffer(buffer, dtype, count, offset).reshape([shape[axis] for axis in order])
    return stored.transpose(np.argsort(order))


def _units(header: _Header) -> Units:
    scale = header.numbers("reflectance scale factor", 1)
    titles = header.items("z plot titles")
    units = units_in(header.text("wavelength units"), titles[-1] if titles else "")
    if scale is None or not 0 < scale[0] < np.inf or units.signal not in (None, "reflectance"):
        return units
    # Writers put a factor of 1 on data of any kind.
    if scale[0] == 1:
        return units
    return replace(units, signal="reflectance", full_scale=float(scale[0]))
