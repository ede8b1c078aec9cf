import csv

import pytest

from app.examples import FOLDER, fit_examples
from app.service import Service
from app.settings import Settings

TARGETS = {"meat": "fat", "cars": "price", "penguins": "species"}


@pytest.fixture
def service(models):
    service = Service(Settings(models=models))
    yield service
    service.close()


def rows(name):
    with (FOLDER / f"{name}.csv").open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_each_example_predicts_its_new_samples(service, client):
    assert fit_examples(service) == list(TARGETS)
    for name, target in TARGETS.items():
        files = {"file": (FOLDER / f"{name}_new.csv").read_bytes()}
        found = client.post("/predict", data={"model": name}, files=files).json()["predictions"]
        for row, answer in zip(rows(f"{name}_new"), found, strict=True):
            assert (answer["id"], answer["verdict"]) == (row["id"], "ok")
            if name == "penguins":
                assert answer["value"] == row[target]
            else:
                low, high = answer["interval"]
                assert low < float(row[target]) < high


@pytest.mark.parametrize("name", TARGETS)
def test_new_samples_are_not_among_the_training_samples(name):
    def measured(table):
        return {tuple(row.values())[2:] for row in table}

    assert not measured(rows(name)) & measured(rows(f"{name}_new"))


@pytest.mark.parametrize("own", ["cars", "Cars"])
def test_a_users_model_is_left_alone(service, client, own):
    fit = {"model": own, "samples": [{"x": 1}, {"x": 2}], "y": [1.5, 2.5]}
    assert client.post("/fit", json=fit).status_code == 201
    assert fit_examples(service) == ["meat", "penguins"]
    assert fit_examples(service) == []
    listed = {one["model"]: one for one in client.get("/models").json()["models"]}
    assert set(listed) == {own, "meat", "penguins"}
    assert (listed[own]["version"], listed[own]["n_samples"]) == (1, 2)


def test_a_deleted_example_stays_deleted(service, client):
    fit_examples(service)
    assert client.delete("/models/cars").is_success
    assert fit_examples(service) == []
    assert [one["model"] for one in client.get("/models").json()["models"]] == ["meat", "penguins"]
