import numpy as np
import pytest

from .reading import assert_spectra, read, refusal
from .writers import npy, npz

ROWS = np.arange(6).reshape(2, 3)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2", "<i4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy_holds_one_spectrum_a_row(dtype, order):
    assert_spectra(read(npy(ROWS.astype(dtype, order=order))), None, ROWS)


def test_a_vector_is_one_spectrum():
    assert_spectra(read(npy(ROWS[0])), None, ROWS[0])


def test_layout_turns_an_array():
    assert_spectra(read(npy(ROWS), layout="columns"), None, ROWS.T)


def test_every_cut_of_a_npy_is_refused():
    content = npy(ROWS)
    for size in range(len(content)):
        assert "Cannot read" in refusal(content[:size])


@pytest.mark.parametrize("y", [[1.5, 2.5], [1, 2], ["é", "b"], [True, False]])
def test_npz_keeps_the_type_of_y(y):
    table = read(npz(spectra=ROWS, y=y, axis=[9, 8, 7]))
    assert_spectra(table, [9, 8, 7], ROWS)
    assert repr(table.columns["y"]) == repr(y)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (npy(ROWS.astype(object)), "pickled.npy", "objects"),
        (npz(spectra=ROWS, y=np.array([{}, {}])), "pickled.npz", "objects"),
        (npy(ROWS.astype(str)), "text.npy", "must be numbers"),
        (npy(np.ones((2, 2, 2, 2))), "film.npy", "one spectrum a row"),
        (npy(np.ones((0, 2))), "none.npy", "empty"),
        (npy(ROWS).replace(b"(2, 3), }" + b" " * 9, b"(2000000000, 3), }"), "huge.npy", "size"),
        (npz(X=ROWS), "keys.npz", "this has 'X'"),
        (npz(spectra=ROWS, y=[1]), "y.npz", "needs 2 values"),
        (npz(spectra=ROWS, y=[1, np.inf]), "inf.npz", "y[1]"),
        (npz(spectra=ROWS, axis=[1, 2]), "axis.npz", "needs 3 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_arrays_are_refused(content, name, cause):
    assert cause in refusal(content, name)
