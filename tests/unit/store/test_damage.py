"""A damaged or foreign file is refused by name, and everything else keeps serving."""

import hashlib
import io
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from app.store import Store
from app.store.arrays import is_derived
from app.store.manifest import FORMAT_VERSION, read_manifest
from tests.support.constant import answer, ask, fit_constant, publish, refusal, rewrite_manifest


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[40 if path.suffix == ".sha256" else -3] ^= 64
    path.write_bytes(content)


DAMAGES = {
    "missing": Path.unlink,
    "empty": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "flipped": flip_a_bit,
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.fixture
def newest(models):
    """The folder of version 2 of `m`, which stands beside version 1 and the model `other`."""
    for value, name in (10, "m"), (20, "m"), (30, "other"):
        publish(Store(models), value, name)
    return models / "m" / "2"


def file_of(version, array):
    return read_manifest(version).arrays[array][0].path(version)


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_any_file_is_named(client, newest, damage):
    stored = [name for name in read_manifest(newest).arrays if not is_derived(name)]
    for path in {*newest.glob("manifest.*"), *(file_of(newest, name) for name in stored)}:
        content = path.read_bytes()
        DAMAGES[damage](path)
        detail = refusal(ask(client), 503)
        assert "Version 2 of the model 'm'" in detail
        assert path.name in detail
        if path.is_dir():
            path.rmdir()
        path.write_bytes(content)
    assert answer(client) == (2, 20)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_derived_array_is_computed_again(client, newest, damage):
    [path] = newest.glob("*points.npy")
    DAMAGES[damage](path)
    assert answer(client) == (2, 20)


def test_a_file_cut_short_while_it_is_mapped_is_named(client, models):
    publish(Store(models), 10, shape=(1100, 500))
    assert ask(client, width=500).is_success
    os.truncate(file_of(models / "m" / "1", "training.values"), 4096)
    assert "cut short" in refusal(ask(client, width=500), 503)
    assert "checksum" in refusal(ask(client, width=500), 503)


def test_fitting_again_mends_a_shared_file(client, newest):
    flip_a_bit(file_of(newest, "training.values"))
    refusal(ask(client, version=1), 503)
    publish(Store(newest.parents[1]), 40)
    assert [answer(client), answer(client, version=1)] == [(3, 40), (1, 10)]


@pytest.mark.parametrize("file", ["manifest.json", "manifest.sha256", "training.references"])
def test_the_rest_serves_and_the_damage_can_be_left_behind(start, newest, file):
    flip_a_bit(newest / file if file.startswith("manifest") else file_of(newest, file))
    client = start()
    assert answer(client, "other") == (1, 30)
    assert answer(client, version=1) == (1, 10)
    refusal(client.delete("/models/m/samples/0"), 503)
    if file.startswith("manifest"):
        listed = client.get("/models").json()
        assert [one["model"] for one in listed["models"] + listed["damaged"]] == ["other", "m"]
        assert [one["version"] for one in client.get("/models/m/versions").json()["damaged"]] == [2]
    assert client.put("/models/m/current", json={"version": 1}).is_success
    assert file in refusal(client.put("/models/m/current", json={"version": 2}), 503)
    assert answer(client) == (1, 10)
    assert fit_constant(client, 40) == 3
    assert client.delete("/models/m").is_success


def test_a_version_damaged_since_it_was_cached_is_not_made_current(client, newest):
    assert answer(client, version=1) == (1, 10)
    flip_a_bit(file_of(newest.with_name("1"), "training.references"))
    refusal(client.put("/models/m/current", json={"version": 1}), 503)
    assert answer(client) == (2, 20)


def test_a_changed_value_in_the_manifest_is_caught(client, newest):
    manifest = newest / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"k":3', '"k":2'))
    assert "checksum" in refusal(ask(client), 503)


@pytest.mark.parametrize("content", [b"", b"7\n", b"0", b"-1", b"two", b"\0\0", b"9" * 5000])
def test_a_damaged_record_of_the_current_version_is_not_guessed_at(client, newest, content):
    newest.with_name("current").write_bytes(content)
    assert "`current`" in refusal(ask(client), 503)
    assert client.get("/models/m/versions").json()["current"] is None
    client.put("/models/m/current", json={"version": 1})
    assert answer(client) == (1, 10)


def test_with_no_such_record_the_newest_is_current(client, newest):
    newest.with_name("current").unlink()
    assert answer(client) == (2, 20)


def test_a_newer_format_is_refused_by_name(client, newest):
    (newest / "manifest.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    for reply in ask(client), client.get("/models/m"):
        assert f"'m' is stored in format {FORMAT_VERSION + 1}" in refusal(reply, 503)
    assert "Upgrade" in client.get("/models").json()["damaged"][0]["detail"]
    assert answer(client, "other") == (1, 30)


def test_a_method_from_a_later_release_is_refused_by_name(client, newest):
    def edit(manifest):
        manifest["written_by"] = "vicinal 99.0"
        manifest["model"]["summary"]["recipe"]["learner"] = {"kind": "forest"}

    rewrite_manifest(newest, edit)
    detail = refusal(ask(client), 503)
    assert all(words in detail for words in ("vicinal 99.0", "recipe.learner", "Upgrade"))


def test_a_manifest_that_lacks_an_array_is_refused(client, newest):
    rewrite_manifest(newest, lambda manifest: manifest["arrays"].pop("training.references"))
    assert "damaged" in refusal(ask(client), 503)


def test_a_manifest_cannot_name_a_file_outside_its_folder(client, newest):
    def edit(manifest):
        manifest["arrays"]["training.ids"][0]["file"] = "../1/training.ids.npy"

    rewrite_manifest(newest, edit)
    assert "training.ids.0.file" in refusal(ask(client), 503)


class Tripwire:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("size", [100, 10**9], ids=["read", "mapped"])
@pytest.mark.parametrize("wrapping", ["pickle", "npy", "npz"])
def test_nothing_unpickles_a_stored_file(client, newest, tmp_path, wrapping, size):
    array, stream = np.array([Tripwire(tmp_path / "tripped")]), io.BytesIO()
    {"pickle": lambda file, one: pickle.dump(one, file), "npy": np.save, "npz": np.savez}[wrapping](
        stream, array
    )
    (newest / "ids.npy").write_bytes(stream.getvalue())
    entry = {"sha256": hashlib.sha256(stream.getvalue()).hexdigest(), "size": size}
    rewrite_manifest(
        newest, lambda manifest: manifest["arrays"]["training.ids"][0].update(entry, file="ids.npy")
    )
    assert "ids.npy" in refusal(ask(client), 503)
    assert not (tmp_path / "tripped").exists()
