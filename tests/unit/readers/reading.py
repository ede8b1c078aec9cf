"""Short ways to read bytes or text, and to see why they are refused."""

import numpy as np
import pytest

from app.core.data.cells import as_typed
from app.core.errors import InputError
from app.core.limits import Limits
from app.readers import ReadOptions, Upload, read_files


def upload(content, name="sample.dat"):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(content, name="sample.dat", limits=None, **options):
    return read_many({name: content}, limits, **options)


def read_many(files, limits=None, **options):
    uploads = [upload(content, name) for name, content in files.items()]
    return read_files(uploads, ReadOptions(**options), limits or Limits())


def refusal(content, name="sample.dat", **options):
    """The message with which a file is refused, which must name it."""
    with pytest.raises(InputError) as caught:
        read(content, name, **options)
    assert name in str(caught.value)
    return str(caught.value)


def columns(table):
    return {name: [as_typed(cell) for cell in cells] for name, cells in table.columns.items()}


def codes(table):
    return [warning.code for warning in table.warnings]


def assert_spectra(table, axis, rows):
    np.testing.assert_allclose(np.vstack([b.values for b in table.spectra]), np.atleast_2d(rows))
    assert table.n_rows == len(np.atleast_2d(rows))
    for block in table.spectra:
        if axis is None:
            assert block.axis is None
        else:
            np.testing.assert_allclose(block.axis, axis)
