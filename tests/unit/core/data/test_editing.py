"""Adding and retiring samples gives the training set that sending them all at once would."""

from dataclasses import replace

import numpy as np
import pytest

from app.core.data.editing import add_samples, retire_sample
from app.core.data.references import LabelOptions
from app.core.errors import ConflictError, InputError, NotFoundError
from tests.support.making import (
    MIXED_COLUMNS,
    codes,
    fit,
    mixed_table,
    rows_of,
    spectra_table,
    stored_and_loaded,
    table_of,
    training_set,
)

NAMES = [f"s{row:02}" for row in range(24)]
PAIRS = [f"pair {row // 2}" for row in range(24)]


def with_columns(table, **columns):
    return replace(table, columns=table.columns | columns)


def descending(table):
    [block] = table.spectra
    return table_of(block.values[:, ::-1], block.axis[::-1], **table.columns)


SETS = {
    "spectra": (spectra_table(), {}),
    "descending": (descending(spectra_table()), {}),
    "classes": (spectra_table(classes=True, id=NAMES), {}),
    "groups and notes": (
        spectra_table(name=NAMES, pair=PAIRS, water=range(24), id=range(24), Spectrum=NAMES),
        {"id": "name", "group": "pair"},
    ),
    "group is the id": (spectra_table(id=NAMES), {"group": "id"}),
    "spectrum beside a column": (
        spectra_table(solvent=["water", "oil"] * 12),
        {"columns": {"solvent": {"weight": 2}, "spectrum": {"weight": 5}}},
    ),
    "mixed": (mixed_table(), {"columns": MIXED_COLUMNS | {"size": {"weight": 3}}}),
    "mixed classes": (
        with_columns(mixed_table(classes=True), id=NAMES, pair=PAIRS, spectrum=NAMES),
        {"columns": MIXED_COLUMNS, "group": "pair", "ignore": ["age", "spectrum"]},
    ),
}


def assert_same(changed, expected):
    (record, state), (expected_record, expected_state) = changed.save(), expected.save()
    assert record == expected_record.model_copy(update={"n_received": record.n_received})
    assert changed.notes() == expected.notes()
    for name in state.keys() - {"notes"}:
        np.testing.assert_array_equal(state[name], expected_state[name], name)


@pytest.mark.parametrize(("table", "options"), SETS.values(), ids=SETS)
def test_adding_equals_sending_all(table, options):
    first = stored_and_loaded(fit(rows_of(table, range(3)), **options)).training
    grown = add_samples(first, rows_of(table, range(3, 24)), LabelOptions())
    assert_same(grown, training_set(table, **options))


@pytest.mark.parametrize(("table", "options"), SETS.values(), ids=SETS)
def test_retiring_equals_never_sending(table, options):
    whole = training_set(table, **options)
    shrunk = retire_sample(whole, str(whole.samples.ids[-1]))
    assert_same(shrunk, training_set(rows_of(table, range(23)), **options))


def test_a_row_number_is_never_given_twice():
    shrunk = retire_sample(training_set(table_of(x=[1, 2, 3], y=[1, 2, 3])), "2")
    grown = add_samples(shrunk, table_of(x=[4]), LabelOptions(y=[4]))
    assert grown.samples.ids.tolist() == ["0", "1", "3"]


def test_new_samples_take_the_known_spelling():
    known = training_set(table_of(fuel=["Gas", "Oil"], y=["A", "B"]))
    grown = add_samples(known, table_of(FUEL=["gas", "Coal"], Y=["b", "C"]), LabelOptions())
    assert grown.schema.layout.columns[0].levels == ("Coal", "Gas", "Oil")
    assert grown.schema.target.classes == ("A", "B", "C")
    assert grown.samples.y.tolist() == [0, 1, 1, 2]


def test_a_new_spectrum_on_another_axis_is_resampled():
    known = training_set(table_of([[1, 2], [3, 4]], [10, 20], y=[1, 2]))
    grown = add_samples(known, table_of([[8, 4, 0]], [25, 15, 5], y=[3]), LabelOptions())
    assert grown.samples.values[-1].tolist() == [2, 6]
    assert "resampled" in codes(grown.warnings)


def test_refusals_name_their_cause():
    known = training_set(table_of(id=["a"], x=[1], y=[1]))
    with pytest.raises(ConflictError, match="'a'"):
        add_samples(known, table_of(id=["a"], x=[2], y=[2]), LabelOptions())
    with pytest.raises(InputError, match="no column 'x'"):
        add_samples(known, table_of(y=[2]), LabelOptions())
    with pytest.raises(InputError, match="reference values are missing"):
        add_samples(known, table_of(x=[2]), LabelOptions())
    with pytest.raises(NotFoundError, match="'b'"):
        retire_sample(known, "b")
    with pytest.raises(InputError, match="last training sample"):
        retire_sample(known, "a")
