"""A crash, or a full disk, at every single step of every kind of change."""

import errno
import json
import os
import shutil
import zipfile
from contextlib import closing, contextmanager
from itertools import count

import pytest

from app.core.errors import StorageError
from app.operations import COMMANDS
from app.service import Service
from app.service.batch import Batch
from app.service.replies import Started
from app.service.request import Request
from app.settings import Settings
from app.store import Store
from app.store.manifest import FORMAT_VERSION
from benchmarks.support.crashes import crash, leftovers
from tests.support.constant import publish, value_of
from tests.unit.store.make_fixtures import FIXTURES

BEFORE = {"m": ({1: (10, 6), 2: (20, 6)}, 2)}
"""Each model's versions, as their value and number of samples, and its current one."""


def with_third(version):
    return {"m": (BEFORE["m"][0] | {3: version}, 3)}


def change(command, name="m", samples=None, if_match=None, **options):
    def send(service):
        operation = COMMANDS[command]
        chosen = operation.options.model_validate(options)
        key = command if command in ("fit", "add", "release") else None
        request = Request(chosen, {"name": name, "version": "1"}, Batch(samples), if_match, key)
        reply = operation.perform(service, request)
        return reply.outcome.result() if isinstance(reply, Started) else reply

    return send


def fit(name):
    return change("fit", samples=[[1, 2, 3, 4]], model=name, y=[30.0], validation="none")


CHANGES = {
    "first fit": (fit("new"), BEFORE | {"new": ({1: (30, 1)}, 1)}),
    "second fit": (fit("m"), with_third((30, 1))),
    "add": (change("add", samples=[[1, 2, 3, 4]], y=[1]), with_third((20, 7))),
    "roll back": (change("rollback", version=1), {"m": (BEFORE["m"][0], 1)}),
    "delete a version": (change("delete-version"), {"m": ({2: (20, 6)}, 2)}),
    "delete": (change("delete"), {}),
}


def contents(models):
    store = Store(models)

    def versions(name):
        opened = {number: store.open(name, number) for number in store.versions(name)}
        return {n: (value_of(one), one.model.summary.n_samples) for n, one in opened.items()}

    return {name: (versions(name), store.look_up(name).version) for name in store.names()}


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


def restarts_after_kills(service, send, scratch):
    """A service for each step of the change, on the folder as a kill there would leave it."""
    copies = []

    def copy():
        """No process holds the locks in a copy, just as after a kill."""
        copies.append(shutil.copytree(service.store.root, scratch / str(len(copies))))

    with before_each(["fsync", "replace", "rmdir"], copy):
        send(service)
    copy()
    for folder in copies:
        with closing(Service(Settings(models=folder))) as restarted:
            restarted.sweep()
            assert not leftovers(folder)
            yield restarted


needs_copies = pytest.mark.skipif(os.name == "nt", reason="Windows cannot copy a locked file")


@needs_copies
@pytest.mark.parametrize("kind", CHANGES)
def test_a_crash_at_any_step_leaves_the_old_or_the_new(service, tmp_path, kind):
    send, after = CHANGES[kind]
    found = []
    for restarted in restarts_after_kills(service, send, tmp_path):
        found.append(contents(restarted.store.root))
        assert found[-1] in (BEFORE, after)
        for record in restarted.jobs.recent():
            assert record.state == ("done" if found[-1] == after else "failed")
        if kind in ("first fit", "second fit", "add"):
            # Sent again with its key, it is made exactly once.
            assert send(restarted).version == (1 if kind == "first fit" else 3)
            assert contents(restarted.store.root) == after
    assert (found[0], found[-1]) == (BEFORE, after)


@needs_copies
@pytest.mark.parametrize("earlier", [[], [2]], ids=["first", "later"])
def test_a_release_is_made_once_or_not_at_all_whenever_it_is_killed(service, tmp_path, earlier):
    def released(one):
        return [release.version for release in one.store.releases("m")]

    for version in earlier:
        options = COMMANDS["release"].options(version=version, reason="First", force=True)
        COMMANDS["release"].perform(service, Request(options, {"name": "m"}))
    current = service.store.look_up("m").fingerprint
    send, found = change("release", version=1, reason="Back", force=True, if_match=current), []
    for restarted in restarts_after_kills(service, send, tmp_path):
        found.append((released(restarted), restarted.store.look_up("m").version))
        assert found[-1] in ((earlier, 2), ([*earlier, 1], 1))
        assert send(restarted).time == restarted.store.releases("m")[-1].time
        assert (released(restarted), restarted.store.look_up("m").version) == ([*earlier, 1], 1)
    assert (found[0][1], found[-1][1]) == (2, 1)


@needs_copies
@pytest.mark.parametrize("kind", ["second fit", "add"])
def test_no_crash_puts_a_candidate_into_service(service, tmp_path, kind):
    change("release", reason="First")(service)
    send, after = CHANGES[kind]
    for restarted in restarts_after_kills(service, send, tmp_path):
        assert restarted.store.look_up("m").version == 2
        assert send(restarted).status == "candidate"
        assert contents(restarted.store.root) == {"m": (after["m"][0], 2)}


@needs_copies
def test_a_crash_while_a_model_in_format_1_is_changed_leaves_it_whole(service, models, tmp_path):
    def files(folder):
        kept = (path for path in (folder / "classic/1").iterdir() if "derived" not in path.name)
        return {path.name: path.read_bytes() for path in kept}

    with zipfile.ZipFile(FIXTURES / "format-1/models.zip") as archive:
        archive.extractall(
            models, [one for one in archive.namelist() if one.startswith("classic/")]
        )
    case = json.loads((FIXTURES / "format-1/expected.json").read_bytes())["classic"]
    before, size = files(models), len(service.store.open("classic").model.training)
    sent = case["queries"]
    add = change("add", "classic", **sent, force=True)
    predict = change(
        "predict", samples=sent["samples"], axis=sent.get("axis"), model="classic", version=1
    )
    seen = set()
    for restarted in restarts_after_kills(service, add, tmp_path):
        assert files(restarted.store.root) == before
        values = [one["value"] for one in predict(restarted)["predictions"]]
        assert values == pytest.approx([one["value"] for one in case["answers"]])
        current = restarted.store.open("classic")
        seen.add((current.manifest.format_version, len(current.model.training) - size))
    assert seen == {(1, 0), (FORMAT_VERSION, len(sent["samples"]))}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_full_disk_at_any_step_is_told_and_changes_nothing(service, models, kind):
    send, after = CHANGES[kind]
    for failing in count():
        steps = count()

        def fail(steps=steps, failing=failing):
            if next(steps) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        try:
            with before_each(["fsync", "replace"], fail):
                send(service)
        except StorageError as error:
            detail = str(error)
        else:
            if contents(models) == after and next(steps) <= failing:
                break
            # A job's last record, or a model's key for its results, does not undo the change.
            assert contents(models) == after
            shutil.rmtree(models)
            for value in 10, 20:
                publish(Store(models), value)
            continue
        assert "No space left on device. Free some disk space" in detail
        assert contents(models) == BEFORE
        service.sweep()
        assert not leftovers(models)
    assert failing


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a folder")
@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_whose_folder_fails_to_sync_is_refused_and_undone(
    service, models, monkeypatch, kind
):
    def failing_with(number):
        def fsync(descriptor):
            changed = models if kind in ("first fit", "delete") else models / "m"
            if os.path.samestat(os.fstat(descriptor), changed.stat()):
                raise OSError(number, os.strerror(number))

        return fsync

    send, after = CHANGES[kind]
    monkeypatch.setattr(os, "fsync", failing_with(errno.EIO))
    with pytest.raises(StorageError, match=os.strerror(errno.EIO)):
        send(service)
    assert contents(models) == BEFORE
    # This is how a file system says that it has no such operation.
    monkeypatch.setattr(os, "fsync", failing_with(errno.EINVAL))
    send(service)
    assert contents(models) == after


def test_a_server_killed_at_random_loses_nothing(tmp_path):
    counts = crash(tmp_path, kills=3, longest=2, workers=1)
    assert counts["absent"] + counts["made"] == 9
