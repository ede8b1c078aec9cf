"""ENVI spectral libraries and images: bare numbers, and a text header that describes them.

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
from ...core.frozen import Notice
from ...core.numerics.arrays import Floats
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


def read_pair(source: Source, buffer: bytes | mmap.mmap, description: Source) -> Table:
    header = _Header(description)
    cube = _view(source, buffer, header)
    is_library = "library" in header.text("file type").lower()
    axis = header.numbers("wavelength", cube.shape[1 if is_library else 2])
    if not is_library:
        return image_table(source, "envi", Spectra(cube, axis, _units(header)))
    if cube.shape[2] != 1:
        raise description.damaged("a library has one band")
    source.check_shape(*cube.shape[:2])
    names = header.items("spectra names")
    blocks = _without_gaps(Spectra(as_floats(cube[:, :, 0]), axis, _units(header)), header)
    warnings = []
    if any(block.values.shape[1] < cube.shape[1] for block in blocks):
        detail = f"Channels that have no value in {source.label} were left out."
        warnings.append(Notice(code="empty_channels", detail=detail))
    named = len(names) == len(cube) and all(names)
    return spectra_table("envi", blocks, names if named else (), warnings)


def _view(source: Source, buffer: bytes | mmap.mmap, header: _Header) -> NDArray[Any]:
    """(lines, samples, bands), in place."""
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


def _without_gaps(library: Spectra, header: _Header) -> list[Spectra]:
    """Each spectrum without the channels that it lacks. With no axis, none can be left out."""
    values, axis = library.values, library.axis
    present = values > _DELETED
    if (ignored := header.numbers("data ignore value", 1)) is not None and ignored[0]:
        present &= values != ignored.astype(values.dtype)[0]
    if axis is None or present.all():
        return [replace(library, values=np.where(present, values, np.nan))]
    blocks = []
    for _, alike in groupby(range(len(values)), lambda row: present[row].tobytes()):
        rows = list(alike)
        kept = present[rows[0]]
        blocks.append(replace(library, values=values[rows][:, kept], axis=axis[kept]))
    return blocks
