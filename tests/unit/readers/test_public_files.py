"""Real files, read in place."""

import csv
import json

import numpy as np
import pytest

from app.core.limits import Limits
from app.readers import ReadOptions, read_paths
from tests.support.shared import DATA, INSTRUMENTS, needs_data, needs_instruments

from .reading import assert_spectra, refusal

LISTING = INSTRUMENTS / "expected.json"
EXPECTED = json.loads(LISTING.read_text(encoding="utf-8")) if LISTING.exists() else []
# Two bare columns do not say who wrote them.
UNSIGNED = "horiba_txt/PST10_iR785_OP01_8000msx8.txt"


@needs_instruments
@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_an_instrument_file_gives_its_listed_values(expected):
    table = read_paths([INSTRUMENTS / expected["file"]], ReadOptions(), Limits())
    x, y = table.spectra[0].axis, table.spectra[0].values[0].astype(float)
    found = {"n_spectra": table.n_rows, "n_points": len(y), "x_first": x[0], "x_last": x[-1]}
    found |= {"y_first": y[0], "y_max": y.max(), "y_sum": y.sum()}
    assert found == pytest.approx({key: expected[key] for key in found}, rel=1e-6)
    assert table.format == ("text" if expected["file"] == UNSIGNED else expected["format"])
    assert not table.warnings


@needs_instruments
@pytest.mark.parametrize(
    "name", [e["file"] for e in EXPECTED if not e["format"].endswith(("txt", "csv"))]
)
def test_half_an_instrument_file_is_refused(name):
    content = (INSTRUMENTS / name).read_bytes()
    assert "cut short" in refusal(content[: len(content) // 2], name)


@needs_data
@pytest.mark.parametrize(
    "path", sorted(DATA.glob("*/*.csv")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_a_data_set_reads_as_the_csv_module_reads_it(path):
    with path.open(encoding="utf-8", newline="") as stream:
        written = {name: cells for name, *cells in zip(*csv.reader(stream), strict=True)}
    channels = {name: written.pop(name) for name in list(written) if not name[0].isalpha()}
    table = read_paths([path], ReadOptions(), Limits())
    assert table.columns == written
    assert not table.warnings
    if channels:
        rows = np.array(list(channels.values()), dtype=float).T
        assert_spectra(table, list(map(float, channels)), rows)
    else:
        assert not table.spectra
