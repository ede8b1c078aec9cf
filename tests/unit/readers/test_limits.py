"""Each limit refuses by name, from a size that is stated before it is reached."""

import gzip
import re
import struct

import numpy as np
import pytest

from app.core.errors import LimitError
from app.core.limits import MEGABYTE, Limits
from app.readers import ReadOptions, read_paths

from . import writers
from .reading import read, read_many, refusal

AXIS, ROWS = np.arange(900.0, 906.0), np.array([[3, 1, 4, 1, 5, 9]] * 3)
SCAN = "900,1\n902,3\n904,2\n"
THREE_BY_SIX = {
    "rows": "id,900,901,902,903,904,905\n" + "a,3,1,4,1,5,9\n" * 3,
    "bare rows": "3,1,4,1,5,9\n" * 3,
    "columns": "nm,a,b,c\n" + "".join(f"{x},1,2,3\n" for x in AXIS),
    "xlsx": writers.xlsx(data=[AXIS.tolist(), *ROWS.tolist()]),
    "npy": writers.npy(ROWS),
    "npz": writers.npz(spectra=ROWS),
    "jcamp": writers.jcamp(AXIS, ROWS, "difdup"),
    "jcamp pairs": writers.jcamp(AXIS, ROWS, "pairs"),
    "spc": writers.spc(AXIS, ROWS),
    "old spc": writers.old_spc(AXIS, ROWS),
    "spa": writers.spa(AXIS, ROWS),
    "opus": writers.opus(AXIS, ROWS),
    "wdf": writers.wdf(AXIS, ROWS),
    "xls": writers.xls(data=[AXIS.tolist(), *ROWS.tolist()]),
    "mat": writers.mat(wavelength=AXIS, X=ROWS),
    "arff": writers.arff(AXIS, ROWS),
    "image": writers.npy(ROWS[:, np.newaxis]),
    "long": "id,nm,Abs\n" + "".join(f"{name},{x},1\n" for name in "abc" for x in AXIS),
    "zip": writers.zipped({f"{name}.sp": writers.pe_sp(AXIS, ROWS[:1]) for name in "abc"}),
}


def past(limit):
    return pytest.raises(LimitError, match=f"sample.dat.*VICINAL_{limit.upper()}")


def edited_sheet(pattern, replacement):
    parts = writers.unzipped(writers.xlsx(data=[["a"], [1]]))
    name = "xl/worksheets/sheet1.xml"
    return writers.zipped({**parts, name: re.sub(pattern, replacement, parts[name])})


@pytest.mark.parametrize("kind", THREE_BY_SIX)
@pytest.mark.parametrize(("limit", "size"), [("max_samples", 3), ("max_channels", 6)])
def test_samples_and_channels(kind, limit, size):
    assert read(THREE_BY_SIX[kind], limits=Limits(**{limit: size})).n_rows == 3
    with past(limit):
        read(THREE_BY_SIX[kind], limits=Limits(**{limit: size - 1}))


def test_a_line_is_measured_before_it_is_split():
    with pytest.raises(LimitError, match="cells in a line"):
        read("a," * 200_000)


def test_columns():
    limits = Limits(max_columns=2)
    assert read("a,b\n1,2\n", limits=limits).n_rows == 1
    with past("max_columns"):
        read("a,b,c\n1,2,3\n", limits=limits)
    with past("max_columns"):
        read_many({"first": "a,b\n1,2\n", "sample.dat": "c\n3\n"}, limits)


def test_files():
    files = dict.fromkeys("abc", SCAN)
    assert read(writers.zipped(files), limits=Limits(max_files=3)).n_rows == 3
    with past("max_files"):
        read(writers.zipped(files), limits=Limits(max_files=2))
    with pytest.raises(LimitError, match="VICINAL_MAX_FILES"):
        read_many(files, Limits(max_files=2))


@pytest.mark.parametrize(
    "make",
    [
        lambda: writers.zipped({"a.txt": "1" * 2 * MEGABYTE}),
        lambda: writers.npz(spectra=np.zeros((300, 1000))),
        lambda: edited_sheet(b"</sheetData>", b" " * 2 * MEGABYTE + b"</sheetData>"),
        lambda: edited_sheet(b'<c r="A2"', b'<c r="XFD1048576"'),
        lambda: edited_sheet(b'ref="A1:A2"', b'ref="A1:XFD1048576"'),
        lambda: writers.xlsx(data=[["x" * 30_000]] * 50),
        lambda: writers.jcamp_block("1AW0000", 50_000) * 2,
        lambda: gzip.compress(b"1" * 2 * MEGABYTE),
        lambda: (
            gzip.compress(b"1" * 1000) * 100 + gzip.compress(b"1" * MEGABYTE) + gzip.compress(b"1")
        ),
        lambda: writers.mat(True, X=np.zeros((300, 1000))),
        lambda: writers.mat(True, X=np.zeros(1000).astype(object)),
        lambda: writers.arff(range(200), []) + b"{}\n" * 1000,
    ],
    ids=[
        "zip",
        "npz",
        "xlsx",
        "far cell",
        "stated range",
        "shared strings",
        "jcamp repeats",
        "gzip",
        "gzip members",
        "mat",
        "mat cells",
        "sparse arff",
    ],
)
def test_unpacked_size(make):
    content = make()
    assert len(content) < MEGABYTE / 20
    with past("max_unpacked_mb"):
        read(content, limits=Limits(max_unpacked_mb=1))


def test_a_stream_that_hides_its_size_is_stopped_by_its_ratio():
    with pytest.raises(LimitError, match="100 times its size"):
        read(gzip.compress(b"1" * MEGABYTE) * 40)


def test_unpacked_sizes_add_up_over_a_request():
    content, limits = writers.npz(spectra=np.zeros((100, 1000))), Limits(max_unpacked_mb=1)
    assert read(content, limits=limits).n_rows == 100
    with past("max_unpacked_mb"):
        read_many({"first": content, "sample.dat": content}, limits)


def test_a_zip_that_understates_a_size_is_refused():
    content = writers.zipped({"a.txt": "1" * MEGABYTE})
    assert "damaged" in refusal(content.replace(struct.pack("<I", MEGABYTE), struct.pack("<I", 9)))


def test_the_size_of_a_local_file(tmp_path):
    (tmp_path / "sample.dat").write_text("1" * (MEGABYTE + 1))
    with past("max_body_mb"):
        read_paths([tmp_path], ReadOptions(), Limits(max_body_mb=1))
