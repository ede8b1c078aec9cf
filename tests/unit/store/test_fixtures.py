"""Models that earlier releases stored still give the answers that they gave then."""

import json
import re
import zipfile
from typing import get_args

import pytest
from pydantic import BaseModel

from app.core.data.layout import Kind
from app.core.methods.recipe import Recipe
from app.store import Manifest
from app.store.manifest import FORMAT_VERSION
from tests.support.paths import ROOT

from .make_fixtures import FIXTURES, answers, make_fixtures

KEPT = sorted(FIXTURES.glob("*/"))
MANUAL = ROOT / "docs" / "storage.md"


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    make_fixtures(folder := tmp_path_factory.mktemp("fixtures") / "fresh")
    return folder


def manifests(folders):
    for folder in folders:
        with zipfile.ZipFile(folder / "models.zip") as archive:
            names = [name for name in archive.namelist() if name.endswith("manifest.json")]
            yield from (Manifest.model_validate_json(archive.read(name)) for name in names)


def close_to(expected):
    if isinstance(expected, dict):
        return {key: close_to(value) for key, value in expected.items()}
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
        before = client.get(f"/models/{name}").json()
        added = client.post(f"/models/{name}/samples", json=case["queries"])
        assert added.status_code == 201, added.text
        assert added.json()["n_samples"] == before["n_samples"] + len(case["answers"])
        assert added.json()["recipe"] == before["recipe"]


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


@pytest.mark.parametrize("kept", [True, False], ids=["kept", "as they would be made now"])
def test_the_fixtures_cover_every_method(fresh, kept):
    found = list(manifests(KEPT if kept else [fresh]))
    formats = {manifest.format_version for manifest in found}
    assert FORMAT_VERSION in formats, "Run `python -m tests.store.make_fixtures`"
    summaries = [manifest.model.summary for manifest in found]
    assert not set(every_choice()) - set(choices_in([one.recipe for one in summaries]))
    assert {column.kind for one in summaries for column in one.columns} == set(get_args(Kind))
    learned = {
        (leaf.learner.kind, one.task) for one in summaries for leaf, _ in one.recipe.leaves()
    }
    assert len(learned) == 2 * len({kind for kind, _ in learned})
    arrays = {name for manifest in found for name in manifest.arrays}
    assert "predictor.0.space.index.sketch.matrix" in arrays


def test_fixtures_are_never_overwritten(fresh):
    with pytest.raises(SystemExit, match="exists"):
        make_fixtures(fresh)


def test_the_manual_names_every_field_and_group_of_arrays(fresh):
    told = set(re.findall(r"`([\w.]+?)(?:\.\*)?`", MANUAL.read_text(encoding="utf-8")))
    for manifest in manifests([fresh]):
        fields = {*Manifest.model_fields, *dict(manifest.model.training)}
        assert not fields - told
        for array in manifest.arrays:
            parts = re.sub(r"^predictor\.\d+\.", "predictor.N.", array).split(".")
            assert told & {".".join(parts[:end]) for end in range(1, len(parts) + 1)}, array
