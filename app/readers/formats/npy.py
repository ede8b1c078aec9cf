"""NumPy's .npy: one spectrum a row, or an image, viewed in place."""

import math
import mmap
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.data.table import Spectra, Table
from ...core.numerics.arrays import Floats
from ..recognise import NPY_SIGNATURE
from ..source import Source, as_floats, image_table

# numpy's own parser evaluates the header as Python and warns about old or odd ones.
_TYPE = re.compile(
    rb"""['"]descr['"]: *['"]([<>|=](?:b1|[iu][1248]|f[248]|[US][1-9]\d{0,5}))['"]"""
)
_ORDER = re.compile(rb"""['"]fortran_order['"]: *(True|False)""")
_SHAPE = re.compile(rb"""['"]shape['"]: *\(((?:\d{1,18}L?(?:, ?|(?=\)))){0,8})\)""")


def read(source: Source) -> Table:
    return read_buffer(source, source.content)


def read_buffer(source: Source, buffer: bytes | mmap.mmap) -> Table:
    array = parse_array(source, buffer)
    if array.ndim == 3 and array.dtype.kind in "fiu":
        bands_first = source.options.layout == "columns"
        return image_table(
            source, "npy", Spectra(np.moveaxis(array, 0, 2) if bands_first else array)
        )
    values = as_spectra(source, array)
    return Table(n_rows=len(values), spectra=(Spectra(values),), format="npy")


def parse_array(source: Source, buffer: bytes | mmap.mmap) -> NDArray[Any]:
    """A view of the array in a .npy file. Objects are refused, so nothing is unpickled."""
    header_start = 10 if buffer[6:7] == b"\x01" else 12
    start = header_start + int.from_bytes(buffer[8:header_start], "little")
    header = buffer[header_start : min(start, 4096)]
    kind, order, sizes = _TYPE.search(header), _ORDER.search(header), _SHAPE.search(header)
    if buffer[:6] != NPY_SIGNATURE or order is None or sizes is None:
        raise source.damaged("its array header is wrong")
    if kind is None:
        raise source.refuse(
            "it holds objects, records, dates or complex numbers. Save a plain array, "
            "such as array.astype(float), or array.astype(str) for labels."
        )
    dtype = np.dtype(kind[1].decode())
    shape = tuple(map(int, re.findall(rb"\d+", sizes[1])))
    count = math.prod(shape)
    if count == 0:
        raise source.refuse("it holds an empty array.")
    if start + count * dtype.itemsize != len(buffer):
        raise source.damaged(f"its size is not that of an array of shape {shape}")
    flat = np.frombuffer(buffer, dtype, count, start)
    return flat.reshape(shape, order="F" if order[1] == b"True" else "C")


def as_spectra(source: Source, array: NDArray[Any]) -> Floats:
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise source.refuse(
            f"spectra must be numbers, one spectrum a row, not {array.dtype.name} "
            f"of shape {array.shape}."
        )
    rows = np.atleast_2d(array.T if source.options.layout == "columns" else array)
    source.check_shape(*rows.shape)
    return as_floats(rows)
