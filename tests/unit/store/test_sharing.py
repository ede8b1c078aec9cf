"""Versions share their samples, and each still opens whole."""

import os

import numpy as np
import pytest

from app.core.data.references import LabelOptions
from app.core.errors import ConflictError, NotFoundError
from app.core.model.fitting import Update
from app.store import Store, arrays
from tests.support.constant import publish, store_model
from tests.support.making import fit, rows_of, spectra_table, values

EVERY_KIND = {
    "preprocess": ["snv"],
    "learner": {
        "kind": "ensemble",
        "members": [
            {"project": {"kind": "pca", "components": 3}},
            {"learner": {"kind": "kernel_ridge", "width": 2, "penalty": 0.01}},
            {"learner": {"kind": "local_pls", "components": 2}, "k": 10, "transform": "sqrt"},
        ],
    },
}


@pytest.fixture
def store(models, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return Store(models)


def add(store, table):
    base = store.open("m")
    model = Update.adding(base.model, base.version_id.version, table, LabelOptions()).run()
    store_model(store, model, base=base)
    return model


def retire(store, sample):
    base = store.open("m")
    model = Update.retiring(base.model, base.version_id.version, sample).run()
    store_model(store, model, base=base)
    return model


def shared_bytes(store):
    return sum(path.stat().st_size for path in (store.root / "m" / "arrays").iterdir())


@pytest.mark.parametrize("most_parts", [3, 256])
def test_after_random_changes_every_version_holds_its_own_samples(store, monkeypatch, most_parts):
    monkeypatch.setattr(arrays, "_MOST_PARTS", most_parts)
    monkeypatch.setattr(arrays, "_SHARED_FROM", 0)
    draws, table = np.random.default_rng(1), spectra_table(60)
    made = [fit(rows_of(table, range(30)), validation="none")]
    store_model(store, made[0])
    for row in range(30, 50):
        if draws.random() < 0.4:
            made.append(retire(store, str(draws.choice(made[-1].training.ids))))
        else:
            made.append(add(store, rows_of(table, [row])))
    for number in draws.permutation(len(made) - 1)[:8]:
        store.delete_version("m", int(number) + 1)
    for number in store.versions("m"):
        found, expected = Store(store.root).open("m", number).model, made[number - 1]
        for name, array in expected.training.save()[1].items():
            np.testing.assert_array_equal(found.training.save()[1][name], array)
        assert values(found, table) == values(expected, table)


def test_a_change_writes_no_row_again(store):
    store_model(store, model := fit(spectra_table(400), validation="none"))
    before = shared_bytes(store)
    add(store, spectra_table(1, batch=1))
    retire(store, "200")
    assert shared_bytes(store) - before < model.training.values.nbytes / 2


def test_an_old_version_answers_the_same_without_its_derived_arrays(store):
    table, queries = spectra_table(30), spectra_table(5, batch=1)
    store_model(store, first := fit(table, EVERY_KIND, validation="none"))
    assert list((store.root / "m" / "1").glob("*.npy"))
    add(store, queries)
    assert not list((store.root / "m" / "1").glob("*.npy"))
    found = Store(store.root).open("m", 1).model
    assert values(found, queries) == pytest.approx(values(first, queries), rel=1e-12)


def test_a_deleted_version_frees_its_files_and_keeps_its_number(store):
    publish(store, 1)
    alone = shared_bytes(store)
    publish(store, 2, shape=(50, 40))
    with pytest.raises(ConflictError, match="current"):
        store.delete_version("m", 2)
    store.make_current("m", 1)
    store.delete_version("m", 2)
    assert shared_bytes(store) == alone
    with pytest.raises(NotFoundError):
        store.open("m", 2)
    assert publish(store, 3).version == 3


def test_files_that_a_killed_change_brought_in_are_swept(store):
    publish(store, 1)
    alone, shared = shared_bytes(store), store.root / "m" / "arrays"
    (shared / "unswept").touch()
    (shared / f"{'0' * 32}.npy").write_bytes(b"orphan")
    store.sweep()
    assert shared_bytes(store) == alone
    assert not (shared / "unswept").exists()
