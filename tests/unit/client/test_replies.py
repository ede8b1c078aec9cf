"""Replies, errors, progress and Ctrl-C, on a folder of models."""

import inspect
import json
import pickle
from datetime import datetime

import numpy as np
import pytest

import app
from tests.support.frames import AXIS, spectra_frame
from tests.support.lab import SLOW_RECIPE


@pytest.fixture
def meat(lab):
    return lab.fit(spectra_frame(), model="meat", target=["fat", "water"])


def test_a_reply_has_attributes_and_is_the_routes_json(lab, meat, client):
    new = spectra_frame(3, seed=1)
    reply = lab.predict(new, model="meat", confidence=0.8)
    body = {"model": "meat", "confidence": 0.8, "axis": AXIS.tolist()}
    body["samples"] = [{"id": row["id"], "spectrum": list(row[AXIS])} for _, row in new.iterrows()]
    assert reply.to_dict() == client.post("/predict", json=body).json()
    first = reply.predictions[0]
    assert first.interval == first.targets["fat"].interval == tuple(first.to_dict()["interval"])
    assert {"value", "verdict"} <= set(dir(first))
    assert isinstance(meat.created, datetime)
    assert pickle.loads(pickle.dumps([reply, first])) == [reply, first]
    with pytest.raises(AttributeError, match="no field 'vlaue'"):
        _ = first.vlaue


def test_a_reports_recipe_can_be_sent_again(lab, meat):
    again = lab.fit(spectra_frame(), target="fat", recipe=meat.recipe, group=None)
    assert again.validation == meat.validation
    assert type(meat.recipe) is type(meat.targets["water"].recipe) is dict


def test_tables_become_frames_of_either_library(lab, meat):
    new = spectra_frame(25, seed=1)
    reply = lab.predict(new, model="meat")
    water = [one.targets["water"].value for one in reply.predictions]
    assert list(reply.to_frame()["value.water"]) == list(reply.to_frame("polars")["value.water"])
    assert list(reply.to_frame()["value.water"]) == water
    others = {
        2: [meat, lab.evaluate(new, model="meat"), lab.add("meat", new, dry_run=True)],
        30: [lab.validation("meat"), lab.samples("meat"), lab.importance("meat")],
        25: [lab.neighbours(new, model="meat", k=1), lab.inspect(new)],
        1: [lab.models(), lab.versions("meat"), lab.jobs(), lab.job(lab.jobs().jobs[0].job)],
        0: [lab.results("meat"), lab.monitor("meat"), lab.alarms()],
    }
    for n_rows, replies in others.items():
        for one in replies:
            assert len(one.to_frame()) == len(one.to_frame("polars")) == n_rows, repr(one)
            assert len(str(one).splitlines()) > min(n_rows, 1)
            assert "<table>" in one._repr_html_()


def test_a_notebook_shows_a_short_table_in_which_text_stays_text(lab, meat):
    new = spectra_frame(500, seed=1).assign(id="<script>")
    reply = lab.predict(new, model="meat")
    assert "&lt;script&gt;" in reply._repr_html_()
    assert "<script>" not in reply._repr_html_()
    assert "480 more rows" in str(reply)
    assert len(repr(reply)) < 300


def test_files_are_documents(lab, meat, tmp_path):
    lab.samples("meat", format="csv").save(tmp_path / "all.csv")
    assert lab.fit(tmp_path / "all.csv", target="fat").validation == meat.validation
    assert meat.fingerprint in lab.dossier(model="meat").text
    assert lab.delete("meat") is None


def test_errors_carry_the_problems_code_and_detail(lab, meat, client):
    with pytest.raises(app.NotFoundError) as caught:
        lab.report("meet")
    problem = client.get("/models/meet").json()
    assert (caught.value.code, caught.value.detail) == (problem["code"], problem["detail"])
    with pytest.raises(app.InputError, match="Did you mean `confidence`"):
        lab.predict(np.ones(30), model="meat", confidense=0.9)
    with pytest.raises(app.PreconditionError):
        lab.retire("meat", "s0-1", if_match="0" * 64)
    with pytest.raises(app.PreconditionError, match="If-None-Match"):
        lab.fit(spectra_frame(), model="meat", target="fat", if_none_match="*")
    with pytest.raises(TypeError, match="version"):
        lab.rollback("meat")


def test_a_key_makes_a_repeated_change_harmless(lab, meat):
    new = spectra_frame(3, seed=1)
    first, again = (lab.add("meat", new, idempotency_key="once") for _ in range(2))
    assert first.fingerprint == again.fingerprint == lab.report("meat").fingerprint


def test_a_question_can_insist_on_a_version_and_be_recorded_once(lab, meat):
    new = spectra_frame(1, seed=1)
    for _ in range(2):
        lab.predict(new, model="meat", record=True, if_match=meat.fingerprint, idempotency_key="k")
    assert lab.results("meat").total == 1
    with pytest.raises(app.PreconditionError):
        lab.predict(new, model="meat", if_match="0" * 64)


def test_a_notebook_sees_the_options_of_a_method(lab):
    parameters = inspect.signature(lab.add).parameters
    assert list(parameters)[:2] == ["model", "samples"]
    assert {"dry_run", "results", "wait"} <= parameters.keys()
    assert lab.add.__doc__.startswith("Add training samples")


def test_an_interrupt_cancels_the_fit_whose_progress_was_shown(models):
    def interrupt(state, share):
        if state == "running":
            raise KeyboardInterrupt

    with app.Client(models=models, progress=interrupt) as lab:
        with pytest.raises(KeyboardInterrupt, match="was cancelled"):
            lab.fit(spectra_frame(), target="fat", recipe=json.loads(SLOW_RECIPE))
        assert [job.state for job in lab.jobs().jobs] == ["cancelled"]
        assert lab.models().models == []
