"""Versions, the cache, and what else may be in the folder or going on in it."""

import gc
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from app.core.errors import NotFoundError, StorageError
from app.store import Store, arrays, finding
from tests.support.constant import (
    answer,
    ask,
    ended,
    fit_body,
    fit_constant,
    publish,
    refusal,
    value_of,
)


def test_a_fit_after_a_roll_back_takes_a_new_number(client):
    assert [fit_constant(client, value) for value in (10, 20)] == [1, 2]
    client.put("/models/m/current", json={"version": 1})
    assert answer(client) == (1, 10)
    assert fit_constant(client, 30) == 3
    assert [answer(client, version=n) for n in (None, 1, 2)] == [(3, 30), (1, 10), (2, 20)]


@pytest.mark.parametrize("wait", [True, False])
def test_a_failed_fit_leaves_the_last_version_serving(client, models, wait):
    fit_constant(client, 10)
    reply = client.post("/fit", json=fit_body(20, recipe={"k": 9}, wait=wait))
    if wait:
        assert "k is 9" in refusal(reply, 422)
    else:
        assert "k is 9" in ended(client, reply)["error"]["detail"]
    assert answer(client) == (1, 10)
    assert fit_constant(client, 30) == 2


def test_a_deleted_model_is_served_from_no_cache(start):
    first, second = start(), start()
    fit_constant(first, 10)
    assert answer(second) == answer(second, version=1) == (1, 10)
    first.delete("/models/m")
    fit_constant(first, 20)
    assert answer(second) == answer(second, version=1) == answer(first) == (1, 20)
    first.delete("/models/m")
    assert ask(second).status_code == ask(second, version=1).status_code == 404


def loaded(references):
    gc.collect()
    return [name for name, reference in references.items() if reference()]


def test_the_cache_keeps_the_last_used_within_its_bound(models):
    store, held = Store(models, cache_mb=2), {}
    for value, name in enumerate("abcde"):
        publish(store, value, name)
        store.open("a")
        held[name] = weakref.ref(store.open(name).model)
    assert loaded(held) == ["a", "d", "e"]
    assert value_of(store.open("b")) == 1


def test_a_model_larger_than_the_cache_is_served_mapped(models):
    store = Store(models, cache_mb=1)
    publish(store, 1, "small")
    held = {"small": weakref.ref(store.open("small").model)}
    publish(store, 2, "large", (1100, 500))
    large = store.open("large")
    assert large is store.open("large")
    assert isinstance(large.model.training.values.base.base, np.memmap)
    assert not loaded(held)


def test_replaced_and_deleted_versions_leave_the_cache(models):
    store, other, held = Store(models), Store(models), {}
    for value in range(3):
        publish(other, value)
        held[value] = weakref.ref(store.open("m").model)
    assert loaded(held) == [2]
    other.delete("m")
    with pytest.raises(NotFoundError):
        store.open("m")
    assert not loaded(held)


def test_threads_share_one_load(models):
    publish(store := Store(models), 1)
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(store.open, ["m"] * 8))
    assert all(one is found[0] for one in found)


@pytest.mark.parametrize(
    ("module", "step"),
    [(finding, "_first_line"), (finding, "entries"), (arrays, "compare_checksums")],
)
@pytest.mark.parametrize("refitted", [False, True])
def test_a_model_deleted_at_any_step_of_a_read_is_old_new_or_absent(
    models, monkeypatch, module, step, refitted
):
    writer, original = Store(models), getattr(module, step)
    publish(writer, 10, "old")
    publish(writer, 20, "new")
    (models / "old" / "current").unlink()  # The slower way of finding it has more steps.

    def read_with_a_change_after(calls):
        def counted(*arguments):
            nonlocal calls
            result, calls = original(*arguments), calls - 1
            if calls == 0:
                writer.delete("m")
                if refitted:
                    shutil.copytree(models / "new", models / "m")
            return result

        shutil.rmtree(models / "m", ignore_errors=True)
        shutil.copytree(models / "old", models / "m")
        monkeypatch.setattr(module, step, counted)
        try:
            stored = Store(models).open("m")
        except NotFoundError:
            assert not refitted
        else:
            source = writer.open("old" if value_of(stored) == 10 else "new")
            assert stored.version_id.checksum == source.version_id.checksum
            assert stored.manifest == source.manifest
        return calls <= 0

    calls = 1
    while read_with_a_change_after(calls):
        calls += 1
    assert calls > 1


def test_another_programs_files_are_left_alone(start, models):
    (foreign := models / "resnet" / "1" / "saved_model.pb").parent.mkdir(parents=True)
    foreign.write_text("theirs")
    (models / "empty").mkdir()
    (models / "README.md").write_text("notes")
    (stray := models / ".work" / "claims" / ".DS_Store").parent.mkdir(parents=True)
    stray.touch()
    client = start()
    assert client.get("/models").json().items() >= {"models": [], "damaged": []}.items()
    assert client.delete("/models/resnet").status_code == 404
    for name in "resnet", "README.md":
        assert "not a model" in refusal(client.post("/fit", json=fit_body(1, name)), 409)
    assert (models / "empty").is_dir()
    assert fit_constant(client, 1, "empty") == 1
    assert foreign.read_text() == "theirs"


def test_names_that_differ_only_in_case_are_refused(client):
    fit_constant(client, 1, "meat")
    assert "'meat'" in refusal(client.post("/fit", json=fit_body(2, "Meat")), 409)


def test_a_model_is_restored_or_renamed_by_moving_its_folder_in(client, models, tmp_path):
    for value in 10, 20:
        fit_constant(client, value)
    client.put("/models/m/current", json={"version": 1})
    for copy in "m", "twin":
        shutil.copytree(models / "m", tmp_path / copy)
    client.delete("/models/m")
    fit_constant(client, 30)
    assert answer(client) == (1, 30)
    client.delete("/models/m")
    for copy in "m", "twin":
        (tmp_path / copy).rename(models / copy)
        assert [answer(client, copy), answer(client, copy, version=2)] == [(1, 10), (2, 20)]


def test_an_old_version_can_be_removed_by_hand(client, models):
    for value in 10, 20:
        fit_constant(client, value)
    answer(client, version=1)
    shutil.rmtree(models / "m" / "1")
    assert "no version 1" in refusal(ask(client, version=1), 404)
    assert fit_constant(client, 30) == 3


@pytest.mark.parametrize(("refusals", "current"), [(3, 1), (99, 2)])
def test_a_file_that_is_busy_as_on_windows_is_waited_for(models, monkeypatch, refusals, current):
    store, replace = Store(models), Path.replace
    publish(store, 10)
    publish(store, 20)
    attempts = iter(range(refusals))

    def busy(source, target):
        if next(attempts, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", busy)
    with suppress(StorageError):
        store.make_current("m", 1)
    assert store.look_up("m").version == current
