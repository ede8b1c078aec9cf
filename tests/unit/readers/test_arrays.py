from contextlib import suppress

import numpy as np
import pytest
from spectral.io import envi

from app.core.errors import InputError
from app.core.limits import Limits
from app.readers import ReadOptions, read_paths

from .reading import assert_spectra, codes, columns, read, read_many, refusal
from .writers import mat, npy, npz, zipped

ROWS = np.arange(6).reshape(2, 3)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4", "<f2", "<i4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy_holds_one_spectrum_a_row(dtype, order):
    assert_spectra(read(npy(ROWS.astype(dtype, order=order))), None, ROWS)


def test_a_vector_is_one_spectrum():
    assert_spectra(read(npy(ROWS[0])), None, ROWS[0])


def test_layout_turns_an_array():
    assert_spectra(read(npy(ROWS), layout="columns"), None, ROWS.T)


CUBE = np.arange(24).reshape(2, 3, 4)


def test_an_image_is_its_pixels_in_place(tmp_path):
    np.save(tmp_path / "leaf.npy", CUBE.astype("u2"))
    table = read_paths([tmp_path], ReadOptions(), Limits())
    assert_spectra(table, None, CUBE.reshape(6, 4))
    assert (table.shape, table.spectra[0].values.flags.owndata) == ((2, 3), False)


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
@pytest.mark.parametrize(("dtype", "order"), [("i2", 1), ("f4", 0)])
def test_an_envi_image_from_either_of_its_files_or_a_zip(tmp_path, interleave, dtype, order):
    metadata = {"wavelength": [1, 2, 3, 5], "wavelength units": "Micrometers"}
    options = {"dtype": dtype, "byteorder": order, "interleave": interleave, "metadata": metadata}
    envi.save_image(str(tmp_path / "leaf.hdr"), CUBE, **options)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    tables = [read_paths([tmp_path / name], ReadOptions(), Limits()) for name in files]
    for table in (*tables, read_many(files), read(zipped(files))):
        assert_spectra(table, [1, 2, 3, 5], CUBE.reshape(6, 4))
        assert (table.shape, table.spectra[0].units.axis_unit) == ((2, 3), "um")


@pytest.fixture
def library(tmp_path):
    header = {"wavelength": [7, 8, 9], "spectra names": ["leaf", "soil"]}
    envi.SpectralLibrary(np.array([[3, 1, 2], [4, 6, np.nan]]), header).save(str(tmp_path / "lib"))
    return {path.name: path.read_bytes() for path in tmp_path.iterdir()}


def test_an_envi_library_has_names_and_leaves_out_what_it_lacks(library):
    table = read_many(library)
    assert [block.values.tolist() for block in table.spectra] == [[[3, 1, 2]], [[4, 6]]]
    assert (table.names, codes(table)) == (["leaf", "soil"], ["empty_channels"])


def test_a_changed_envi_header_gives_a_table_or_a_clear_error(library):
    rng = np.random.default_rng(0)
    for _ in range(300):
        header = bytearray(library["lib.hdr"])
        header[rng.integers(len(header))] = rng.choice(list(b"0129-{},=\n"))
        with suppress(InputError):
            assert read_many(library | {"lib.hdr": bytes(header)}).n_rows == 2
    assert "size" in refusal(zipped(library | {"lib.sli": library["lib.sli"][:-1]}))


def test_matlab_spectra_come_with_their_axis_and_values():
    names = np.array(["a", "bb"], object)
    table = read(mat(X=ROWS.T, wavelength=[7, 8, 9], fat=[1.5, np.nan], id=names))
    assert_spectra(table, [7, 8, 9], ROWS)
    assert columns(table) == {"fat": [1.5, None], "id": ["a", "bb"]}


def test_sheet_chooses_among_matlabs_matrices():
    content = mat(m5=np.ones((2, 30)), mp5=np.zeros((2, 30)))
    assert "'m5', 'mp5'" in refusal(content)
    assert_spectra(read(content, sheet="mp5"), None, np.zeros((2, 30)))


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
