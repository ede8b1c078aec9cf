"""A crash, or a full disk, at every single step of every kind of change."""

import errno
import os
import shutil
from contextlib import closing, contextmanager
from itertools import count

import pytest

from app.core.errors import StorageError
from app.jobs.queue import JobQueue
from app.service import Service
from app.service.batch import Batch
from app.service.options import AdditionOptions, FitOptions
from app.settings import Settings
from app.store import Store
from tests.support.constant import publish, value_of
from tests.support.crashes import crash, leftovers

BEFORE = {"m": ({1: (10, 6), 2: (20, 6)}, 2)}
"""Each model's versions, as their value and number of samples, and its current one."""


def with_third(version):
    return {"m": (BEFORE["m"][0] | {3: version}, 3)}


def fit(changes, name):
    options = FitOptions(model=name, y=[30.0], validation="none")
    return changes.fit(Batch([[1, 2, 3, 4]]), options).outcome.result()


def add(changes):
    return changes.add("m", Batch([[1, 2, 3, 4]]), AdditionOptions(y=[1])).outcome.result()


CHANGES = {
    "first fit": (lambda changes: fit(changes, "new"), BEFORE | {"new": ({1: (30, 1)}, 1)}),
    "refit": (lambda changes: fit(changes, "m"), with_third((30, 1))),
    "add": (add, with_third((20, 7))),
    "roll back": (lambda changes: changes.make_current("m", 1), {"m": (BEFORE["m"][0], 1)}),
    "delete": (lambda changes: changes.delete("m"), {}),
}


def contents(models):
    store = Store(models)

    def versions(name):
        opened = {number: store.open(name, number) for number in store.versions(name)}
        return {n: (value_of(one), one.model.summary.n_samples) for n, one in opened.items()}

    return {name: (versions(name), store.identify(name).version) for name in store.names()}


@pytest.fixture
def service(models, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # Thousands of them take long.
    for value in 10, 20:
        publish(Store(models), value)
    with closing(Service(Settings(models=models))) as service:
        yield service


@contextmanager
def before_each(steps, hook):
    """Call `hook` before each of these functions of `os`, but not for its own calls."""
    busy = False

    def hooked(original):
        def call(*arguments, **options):
            nonlocal busy
            if not busy:
                busy = True
                try:
                    hook()
                finally:
                    busy = False
            return original(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for step in steps:
            patch.setattr(os, step, hooked(getattr(os, step)))
        yield


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot copy a file that is locked")
@pytest.mark.parametrize("kind", CHANGES)
def test_a_crash_at_any_step_leaves_the_old_or_the_new(service, models, tmp_path, kind):
    change, after = CHANGES[kind]
    copies = []

    def copy():
        """No process holds the locks in a copy, just as after a kill."""
        copies.append(shutil.copytree(models, tmp_path / str(len(copies))))

    with before_each(["fsync", "replace", "rmdir"], copy):
        change(service.changes)
    copy()
    stored_only = {"m": (after["m"][0], 2)} if after else BEFORE
    found = []
    for folder in copies:
        (store := Store(folder)).sweep()
        assert not leftovers(folder)
        found.append(contents(folder))
        assert found[-1] in (BEFORE, stored_only, after)
        for record in folder.glob(".work/jobs/*"):
            state = JobQueue(store.workspace, 1, 1).read(record.stem).state
            assert state == "failed" or (state, found[-1]) == ("done", after)
    assert (found[0], found[-1]) == (BEFORE, after)


@pytest.mark.parametrize("kind", CHANGES)
def test_a_full_disk_at_any_step_is_told_and_changes_nothing(service, models, kind):
    change, after = CHANGES[kind]
    for failing in count():
        steps = count()

        def fail(steps=steps, failing=failing):
            if next(steps) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        try:
            with before_each(["fsync", "replace"], fail):
                change(service.changes)
        except StorageError as error:
            detail = str(error)
        else:
            if contents(models) == after and next(steps) <= failing:
                break
            # A folder that cannot be synced, or a job's last record, does not undo the change.
            assert contents(models) == after
            shutil.rmtree(models)
            for value in 10, 20:
                publish(Store(models), value)
            continue
        assert "No space left on device. Free some disk space" in detail
        assert contents(models) == BEFORE
        assert not leftovers(models)
    assert failing


def test_a_server_killed_at_random_loses_nothing(tmp_path):
    counts = crash(tmp_path, kills=3, longest=2, workers=1)
    assert counts["absent"] + counts["made"] + counts["stored"] == 9
