"""Reads NumPy's .npy: one spectrum a row, or an image, viewed in place."""

import io
import math
import mmap
from typing import Any

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic
from numpy.typing import NDArray

from ...core.data.table import Spectra, Table
from ...core.numerics.arrays import Floats
from ..source import Source, as_floats, image_table

_HEADER_READERS = {1: read_array_header_1_0, 2: read_array_header_2_0, 3: read_array_header_2_0}
_LONGEST_HEADER = 4096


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
    """View the array in a .npy file. Objects are refused, so nothing is unpickled."""
    header = io.BytesIO(buffer[:_LONGEST_HEADER])
    try:
        shape, is_fortran, dtype = _HEADER_READERS[read_magic(header)[0]](header)
    except Exception as error:  # The header is a Python literal, which can fail in many ways.
        raise source.damaged("its array header is wrong") from error
    if dtype.kind not in "biufUS" or not dtype.itemsize or dtype.char == "g":
        raise source.refuse(
            "it holds objects, records, dates or complex numbers. Save a plain array, "
            "such as array.astype(float), or array.astype(str) for labels."
        )
    count = math.prod(shape)
    if min(shape, default=1) < 1:
        raise source.refuse("it holds an empty array.")
    if header.tell() + count * dtype.itemsize != len(buffer) or len(shape) > 8:
        raise source.damaged(f"its size is not that of an array of shape {shape}")
    flat = np.frombuffer(buffer, dtype, count, header.tell())
    return flat.reshape(shape, order="F" if is_fortran else "C")


def as_spectra(source: Source, array: NDArray[Any]) -> Floats:
    if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
        raise source.refuse(
            f"spectra must be numbers, one spectrum a row, not {array.dtype.name} "
            f"of shape {array.shape}."
        )
    rows = np.atleast_2d(array.T if source.options.layout == "columns" else array)
    source.check_shape(*rows.shape)
    return as_floats(rows)
