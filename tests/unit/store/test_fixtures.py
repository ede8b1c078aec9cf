"""Models that earlier releases stored still give the answers that they gave then."""

import json
import re
import zipfile
from typing import get_args

import pytest
from pydantic import BaseModel

from app.core.data.layout import Kind
from app.core.methods.recipe import Recipe
from app.core.training.transfer import TransferMethod
from app.store.manifest import FORMAT_VERSION, Manifest, read_manifest
from benchmarks.support.paths import ROOT

from . import make_fixtures
from .make_fixtures import FIXTURES, answers

KEPT = sorted(FIXTURES.glob("*/"))
MANUAL = ROOT / "docs" / "storage.md"
MAY_CHANGE = ("interval", "verdict")


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    found = []
    for folder in KEPT:
        with zipfile.ZipFile(folder / "models.zip") as archive:
            archive.extractall(unpacked := tmp_path_factory.mktemp(folder.name))
        found += [read_manifest(path.parent) for path in unpacked.rglob("manifest.json")]
    return found


def close_to(expected):
    if isinstance(expected, dict):
        return {key: close_to(value) for key, value in expected.items() if key not in MAY_CHANGE}
    if isinstance(expected, list):
        return [close_to(value) for value in expected]
    return pytest.approx(expected, rel=1e-6, abs=1e-9) if isinstance(expected, float) else expected


@pytest.mark.parametrize("folder", KEPT, ids=lambda folder: folder.name)
def test_stored_models_answer_as_they_did_and_take_samples(start, models, folder):
    with zipfile.ZipFile(folder / "models.zip") as archive:
        archive.extractall(models)
    client, cases = start(), json.loads((folder / "expected.json").read_bytes())
    assert {one["model"] for one in client.get("/models").json()["models"]} == set(cases)
    for name, case in cases.items():
        assert answers(client, name, case["queries"]) == close_to(case["answers"]), name
        for instrument, expected in case.get("instruments", {}).items():
            assert answers(client, name, case["queries"], instrument) == close_to(expected)
        before = client.get(f"/models/{name}").json()
        # The first query is faulty on purpose, and an addition that does harm is refused.
        sound = case["queries"] | {"samples": case["queries"]["samples"][1:]}
        added = client.post(f"/models/{name}/samples", json=sound)
        assert added.status_code == 201, added.text
        assert added.json()["n_samples"] == before["n_samples"] + len(sound["samples"])
        assert added.json()["recipe"] == before["recipe"]


@pytest.mark.parametrize("folder", KEPT, ids=lambda folder: folder.name)
def test_every_stored_version_has_a_dossier(start, models, folder):
    with zipfile.ZipFile(folder / "models.zip") as archive:
        archive.extractall(models)
    client = start()
    for name in json.loads((folder / "expected.json").read_bytes()):
        for one in client.get(f"/models/{name}/versions").json()["versions"]:
            dossier = client.get(f"/models/{name}/dossier", params={"version": one["version"]})
            assert one["fingerprint"] in dossier.text, name


def test_every_method_answers_the_same_from_its_export(start, models):
    with zipfile.ZipFile(FIXTURES / "format-2" / "models.zip") as archive:
        archive.extractall(models)
    client, cases = start(), json.loads((FIXTURES / "format-2" / "expected.json").read_bytes())
    for name, case in cases.items():
        file = "model.zip", client.get(f"/models/{name}/export").content
        published = client.post("/models/copy/versions", files={"file": file})
        assert published.status_code == 201, (name, published.text)
        assert answers(client, "copy", case["queries"]) == close_to(case["answers"]), name


def choices_in(value):
    """(class, field, value) for each word and switch in a recipe, at any depth."""
    if isinstance(value, list):
        for part in value:
            yield from choices_in(part)
    elif isinstance(value, BaseModel):
        for field, part in value:
            if isinstance(part, str | bool):
                yield type(value).__name__, field, part
            yield from choices_in(part)


def every_choice():
    for name, method in Recipe.model_json_schema()["$defs"].items():
        for field, schema in method.get("properties", {}).items():
            values = [schema["const"]] if "const" in schema else schema.get("enum", [])
            values = [False, True] if schema.get("type") == "boolean" else values
            yield from ((name, field, value) for value in values)


def test_the_fixtures_cover_every_method(manifests):
    found = [one for one in manifests if one.format_version == FORMAT_VERSION]
    assert found, "Run `python -m tests.unit.store.make_fixtures`"
    summaries = [manifest.model.summary for manifest in found]
    assert not set(every_choice()) - set(choices_in([one.recipe for one in summaries]))
    assert {column.kind for one in summaries for column in one.columns} == set(get_args(Kind))
    learned = {
        (leaf.learner.kind, one.task) for one in summaries for leaf, _ in one.recipe.leaves()
    }
    assert len(learned) == 2 * len({kind for kind, _ in learned})
    arrays = {name for manifest in found for name in manifest.arrays}
    assert any(".Cells." in name for name in arrays)
    methods = {each.method for one in summaries for each in one.instruments.values()}
    assert methods == set(get_args(TransferMethod))


def test_fixtures_are_made_once_and_never_overwritten(tmp_path):
    make_fixtures.make_fixtures(tmp_path / "new", ["classic"])
    assert json.loads((tmp_path / "new" / "expected.json").read_bytes())["classic"]["answers"]
    with pytest.raises(SystemExit, match="exists"):
        make_fixtures.make_fixtures(tmp_path / "new", ["classic"])


def test_the_manual_names_every_field_and_group_of_arrays(manifests):
    told = set(re.findall(r"`([\w.]+?)(?:\.\*)?`", MANUAL.read_text(encoding="utf-8")))
    for manifest in (one for one in manifests if one.format_version == FORMAT_VERSION):
        fields = {*Manifest.model_fields, *dict(manifest.model.training)}
        assert not fields - told
        for array in manifest.arrays:
            parts = re.sub(r"\.\d+\.", ".N.", array).removeprefix("targets.N.").split(".")
            assert told & {".".join(parts[:end]) for end in range(1, len(parts) + 1)}, array
