"""What holds for every format that has a structure: round trips, cuts and changed bytes."""

import gzip
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from app.core.errors import InputError, LimitError
from app.core.limits import Limits

from . import writers
from .reading import assert_spectra, codes, read, refusal

WRITERS = {
    **{
        f"jcamp {form}": partial(writers.jcamp, form=form)
        for form in ("affn", "pac", "sqz", "sqzdup", "dif", "difdup", "pairs")
    },
    "spc floats": writers.spc,
    "spc 32 bits": partial(writers.spc, kind="i4"),
    "spc 16 bits": partial(writers.spc, kind="i2"),
    "spc big-endian": partial(writers.spc, kind="i4", order=">"),
    "spc listed axis": partial(writers.spc, axes="listed"),
    "spc own axes": partial(writers.spc, axes="each"),
    "spc old": writers.old_spc,
    "spa": writers.spa,
    "opus": writers.opus,
    "wdf": writers.wdf,
    "pe_sp": writers.pe_sp,
    "asd": writers.asd,
    "asd first version": partial(writers.asd, version=b"ASD"),
    "mat": lambda axis, rows: writers.mat(wavelength=axis, X=rows),
    "mat packed": lambda axis, rows: writers.mat(True, scans={"nm": axis, "X": rows}),
    "arff": writers.arff,
    "xls": lambda axis, rows: writers.xls(data=[axis.tolist(), *rows.tolist()]),
    "spc gzipped": lambda axis, rows: gzip.compress(writers.spc(axis, rows), mtime=0),
    "npz": lambda axis, rows: writers.npz(spectra=rows, axis=axis),
    "xlsx": lambda axis, rows: writers.xlsx(data=[axis.tolist(), *rows.tolist()]),
}
each_format = pytest.mark.parametrize("kind", WRITERS)
AXIS = np.arange(900.0, 906.0)


def made(kind, seed, n_rows):
    rng = np.random.default_rng(seed)
    n_channels = rng.integers(6, 60)
    axis = 1000.5 + rng.choice([-2, 0.5, 4]) * np.arange(n_channels)
    # Runs of equal values and of equal steps, which compress.
    steps = np.repeat(rng.choice([0, 0, 1, -5, 55, -130], 180), rng.integers(1, 12, 180))
    n_rows = 1 if kind.startswith(("pe_sp", "asd")) else n_rows
    rows = steps[: n_rows * n_channels].reshape(n_rows, n_channels).cumsum(axis=1)
    return WRITERS[kind](axis, rows), axis, rows


@each_format
def test_round_trip(kind):
    for seed in range(24):
        content, axis, rows = made(kind, seed, n_rows=1 + seed % 3)
        table = read(content)
        assert table.format == kind.split()[0]
        assert_spectra(table, axis, rows)


# Plain text does not state its length, xls ends in padding, and MATLAB's variables stand alone.
@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind not in ("arff", "xls", "mat")])
@pytest.mark.parametrize("n_rows", [1, 3])
def test_a_cut_file_is_refused_by_name(kind, n_rows):
    content, _, _ = made(kind, 0, n_rows)
    first, end = 18, len(content)
    if "jcamp" in kind:  # Its first lines alone are any text, and its last add nothing.
        first, end = content.index(b"##FIRSTX"), len(content.rstrip(b"#END=\n"))
    for size in [*np.random.default_rng(0).integers(first, end, 60), end - 1]:
        assert "Cannot read" in refusal(content[:size])


@each_format
def test_changed_bytes_give_a_table_or_a_clear_error(kind):
    rng = np.random.default_rng(0)
    for trial in range(200):
        if trial % 100 == 0:
            content, _, _ = made(kind, 0, n_rows=1 + trial // 100)
            # Most of a header is padding, so changes are aimed at and beside the rest.
            used = np.flatnonzero(np.frombuffer(content, np.uint8))
        changed = np.frombuffer(content, np.uint8).copy()
        at = (rng.choice(used, 3) + rng.integers(0, 4, 3)) % len(content)
        changed[at] = rng.choice([0, 0x7F, 0x80, 0xFF, *rng.integers(0, 256, 4)], 3)
        assert_read_or_refused(changed.tobytes())


def assert_read_or_refused(content, **options):
    try:
        table = read(content, limits=Limits(max_unpacked_mb=8), **options)
    except (InputError, LimitError) as error:
        message = str(error)
    else:
        assert sum(len(block.values) for block in table.spectra) in (0, table.n_rows)
        assert all(len(cells) == table.n_rows for cells in table.columns.values())
        return
    assert "sample.dat" in message


@pytest.mark.parametrize("kind", ["xls", "mat"])
def test_a_cut_file_never_gives_other_values(kind):
    content, _, rows = made(kind, 0, 3)
    for size in np.random.default_rng(0).integers(1, len(content), 60):
        with suppress(InputError):
            np.testing.assert_array_equal(read(content[:size]).spectra[0].values, rows)


def test_changed_workbook_parts_give_a_table_or_a_clear_error():
    parts = writers.unzipped(writers.xlsx(data=[["id", "a"], ["x", 1.5], ["y", "#DIV/0!"]]))
    names = [name for name in parts if "sheet" in name or "workbook" in name or "Strings" in name]
    rng = np.random.default_rng(0)
    for name in names * 40:
        part = bytearray(parts[name])
        part[rng.integers(len(part))] = rng.choice(list(b'019AZ-"<'))
        assert_read_or_refused(writers.zipped({**parts, name: bytes(part)}))


def test_jumbled_text_gives_a_table_or_a_clear_error():
    cells = ["", "1", "2", "3,5", "1.234", "id", "x", "nm", "Pixel", "#X", "Raw", "# a", '"', "NA"]
    cells += ["wl1", "Abs", "Sample", "Dark", "continuous", "meta", "[nm]", "a x", "<0.5"]
    rng = np.random.default_rng(0)
    for _ in range(800):
        width, separator = rng.integers(1, 7), rng.choice(list(",;\t "))
        rows = [[str(900 + 2 * row), *["7"] * (width - 1)] for row in range(rng.integers(0, 12))]
        for _ in range(rng.integers(1, 4)):
            at = rng.choice([0, 0, rng.integers(len(rows) + 1)])
            rows.insert(at, rng.choice(cells, width + rng.choice([0, 0, 0, -1, 1])))
        text = "\n".join(map(separator.join, rows))
        assert_read_or_refused(text.encode(), skip_bad=bool(rng.integers(2)))


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("1 1 2 3 3 2 1 0 -1 -2 -3", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1+1+2+3+3+2+1+0-1-2-3", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1ABCCBA@abc", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1AJT%jX", [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]),
        ("1E12\n2E13", [512, 513]),
        ("1 1.5E+2 -2e-1", [150, -0.2]),
        ("1A0JS\n2@", [10, 11]),
    ],
)
def test_jcamp_forms(table, values):
    content = writers.jcamp_block(table, len(values), more="##Y_FACTOR= 0,5\n")
    assert_spectra(read(content), np.linspace(1, 2, len(values)), np.multiply(values, 0.5))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("1AJ\n2CJ", "check value"),
        ("1 1 2", "2 points where ##NPOINTS states 3"),
        ("1 1 2 3 4", "more points"),
        ("1As999999999999", "more points"),
        ("1 1 ? 3", "invalid"),
    ],
)
def test_jcamp_that_contradicts_itself_is_refused(table, cause):
    assert cause in refusal(writers.jcamp_block(table, 3))


def test_a_jcamp_peak_table_is_not_a_spectrum():
    content = "##TITLE=a\n##JCAMP-DX=5\n##PEAK TABLE=(XY..XY)\n1,2\n##END=\n"
    assert "Peak tables" in refusal(content)


def test_oceans_jcamp_gives_the_sample_without_its_dark_and_reference():
    blocks = [
        f"##TITLE= SPECTRASUITE EXPORTED SPECTRA: {word} SPECTRUM\n##JCAMP-DX= 5\n##NPOINTS= 2\n"
        f"##XYPOINTS= (XY..XY)\n176,36, {y},5\n176,58, {y},25\n##END=\n"
        for y, word in enumerate(["PROCESSED", "DARK", "REFERENCE"], 1)
    ]
    table = read("".join(blocks))
    assert_spectra(table, [176.36, 176.58], [1.5, 1.25])
    assert codes(table) == ["signal_taken"]


@pytest.mark.parametrize(
    ("block", "quantity", "said"),
    [
        (4 << 10, "absorbance", None),
        (4 << 10 | 1 << 17, "derivative", "derivative"),
        (1 << 10, "intensity", "raw"),
    ],
)
def test_opus_says_which_block_was_taken(block, quantity, said):
    table = read(writers.opus(AXIS, np.ones((1, 6)), quantity=block))
    assert table.spectra[0].units.quantity == quantity
    assert [said in warning.detail for warning in table.warnings] == [True] * bool(said)


def test_an_asd_file_of_radiance_says_that_it_gives_counts():
    table = read(writers.asd(AXIS, np.ones((1, 6)), kind=2))
    assert_spectra(table, AXIS, [1024] * 6)
    assert (table.spectra[0].units.signal, codes(table)) == ("intensity", ["signal_taken"])


def test_an_opus_background_is_not_a_sample():
    assert "no sample spectrum" in refusal(writers.opus(AXIS, np.ones((1, 6)), role=2))


def test_a_wdf_whose_tail_is_zeros_is_refused():
    content = writers.wdf(AXIS, np.ones((2, 6)))
    assert "damaged" in refusal(content[:530].ljust(len(content), b"\0"))


def test_a_stopped_wdf_measurement_gives_what_was_collected():
    table = read(writers.wdf(AXIS, np.ones((2, 6)), planned=5))
    assert (table.n_rows, codes(table)) == (2, ["measurement_stopped"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "a picture"),
        (b"\x01\x02" + bytes(40), "none of the known formats"),
        (b"\xd0\xcf\x11\xe0" + bytes(40), "no workbook"),
        (b"MATLAB 7.3 MAT-file", "'-v7'"),
        (b"WIT_PR06", "WITec project"),
        (gzip.compress(bytes(257) + b"ustar\0"), "Pack the files as a zip"),
        (b"ENVI\nsamples = 3\n", "Send its data file"),
        (writers.zipped({"META-INF/manifest.xml": ""}), "OpenDocument"),
    ],
    ids=["empty", "png", "unknown", "xls", "hdf5", "witec", "tar", "hdr", "ods"],
)
def test_unsupported_files_are_refused(content, cause):
    assert cause in refusal(content)
