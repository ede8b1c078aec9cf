"""From recorded results to alarms."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.support.routine import AXIS, Lab, make_samples, ok
from tests.support.shared import LAB, needs_lab


@pytest.fixture
def meat(client):
    lab = Lab(client)
    lab.fit()
    return lab


def test_a_bias_raises_an_alarm_that_outlasts_a_new_version(lab):
    assert lab.monitor()["state"] == "no_data"
    lab.day(1, make_samples(30, 1))
    assert lab.monitor()["state"] == "in_control"
    assert 'vicinal_out_of_control{model="meat"} 0.0' in lab.client.get("/metrics").text
    lab.day(2, make_samples(12, 2, shift=3))
    (alarm,) = lab.monitor()["alarms"]
    assert (alarm["code"], alarm["target"], alarm["since"]) == (
        "bias",
        "fat",
        "2026-03-02T09:00:00Z",
    )
    assert "correct the bias" in alarm["detail"]
    assert "below" in alarm["detail"]
    assert 'vicinal_alarms{code="bias",model="meat"} 1.0' in lab.client.get("/metrics").text
    assert ok(lab.client.get("/monitor"))["models"][0]["alarms"] == [alarm]
    assert lab.monitor(since="2026-03-03")["state"] == "no_data"
    ok(lab.client.delete("/models/meat/samples/0-0"))
    (state,) = ok(lab.client.get("/monitor"))["models"]
    assert (state["version"], [one["code"] for one in state["alarms"]]) == (2, ["bias"])
    assert lab.alarms(version=1) == ["bias"]
    lab.day(3, make_samples(30, 3))
    assert lab.monitor()["state"] == "in_control"


def test_the_charts_statistics_are_scipys(meat):
    samples = make_samples(25, 1)
    values = [one["value"] for one in meat.record(samples)["predictions"]]
    meat.references(samples)
    errors = np.array(values) - [one["fat"] for one in samples]
    rmse = ok(meat.client.get("/models/meat"))["validation"]["rmse"]
    chart = meat.monitor()["charts"][0]
    assert [one["value"] for one in chart["points"]] == pytest.approx(errors)
    assert chart["warning"] + chart["action"] == pytest.approx(rmse * np.array([-2, 2, -3, 3]))
    assert chart["statistics"] == pytest.approx(
        {
            "n": 25,
            "bias": errors.mean(),
            "bias_limit": stats.ttest_1samp(errors, 0).confidence_interval().high - errors.mean(),
            "sep": stats.tstd(errors),
            "sep_limit": rmse * stats.f.ppf(0.95, 24, 60) ** 0.5,
        }
    )


def test_a_mistyped_reference_is_suspect_until_it_is_corrected(meat):
    samples = make_samples(10, 1)
    meat.day(1, samples + samples[-1:] * 2)
    meat.references([samples[-1] | {"fat": 10 * samples[-1]["fat"]}])
    found = meat.monitor()
    assert found["state"] == "in_control"
    assert [(one["code"], "'1-9'" in one["detail"]) for one in found["warnings"]] == [
        ("suspect_reference", True)
    ]
    meat.references(samples[-1:])
    assert meat.monitor()["warnings"] == []


def differences(lab, **options):
    chart = lab.monitor(**options)["charts"][0]
    return {one["id"]: one["value"] for one in chart["points"]}


def test_a_new_version_is_judged_on_the_recorded_spectra(meat):
    meat.day(1, samples := make_samples(20, 1))
    meat.fit(samples=[one | {"fat": one["fat"] + 2} for one in make_samples(60, 9)])
    answers = meat.record(samples, record=False)["predictions"]
    expected = {a["id"]: a["value"] - b["fat"] for a, b in zip(answers, samples, strict=True)}
    assert differences(meat) == pytest.approx(expected)
    assert (meat.alarms(), meat.alarms(version=1)) == (["bias"], [])


def test_training_samples_count_by_their_held_out_predictions(meat):
    meat.record(make_samples(60, 0)[:4], "/evaluate")
    meat.day(1, make_samples(6, 1))
    ok(meat.client.post("/models/meat/samples", json={"results": [f"1-{n}" for n in range(6)]}))
    held = ok(meat.client.get("/models/meat/validation"))["predictions"]
    errors, found = {one["id"]: one["value"] - one["target"] for one in held}, differences(meat)
    assert len(found) == 10
    assert found == pytest.approx({name: errors[name] for name in found})
    ok(meat.client.post("/models/meat/refit", json={"validation": "none"}))
    assert meat.monitor()["state"] == "unchecked"


def test_without_a_reference_value_the_model_is_unchecked(meat):
    meat.record(samples := make_samples(10, 1))
    assert meat.monitor()["state"] == "unchecked"
    assert meat.client.get("/models/meat/dossier").is_success
    meat.references(samples[:1])
    assert meat.monitor()["state"] == "in_control"


def test_ten_gross_errors_among_60_are_an_alarm_until_they_are_corrected(meat):
    meat.day(1, samples := make_samples(60, 1))
    slips = [one | {"fat": one["fat"] + 8 * (-1) ** n} for n, one in enumerate(samples[2::6])]
    meat.references(slips)
    (alarm,) = meat.monitor()["alarms"]
    assert (alarm["code"], "'1-8'" in alarm["detail"]) == ("gross_errors", True)
    meat.references(samples)
    assert meat.alarms() == []


def test_what_a_version_cannot_be_judged_on_is_named(meat):
    meat.fit(columns={"fat": {"unit": "%"}})
    meat.day(1, make_samples(20, 1))
    grams = [one | {"fat": 10 * one["fat"]} for one in make_samples(60, 0)]
    meat.fit(samples=grams, columns={"fat": {"unit": "g/kg"}})
    found = meat.monitor()
    assert (found["state"], found["warnings"][0]["code"]) == ("unchecked", "not_charted")
    assert "unit" in found["warnings"][0]["detail"]
    latest = meat.results()["results"][0]
    assert latest["targets"]["fat"]["unit"] == latest["reference_history"][0]["unit"] == "%"
    meat.fit(samples=[{"km": n, "fat": n} for n in range(12)], ignore=[], recipe={})
    found = meat.monitor()
    assert (found["state"], "'1-0'" in found["warnings"][0]["detail"]) == ("no_data", True)


def test_a_corrected_value_of_a_training_sample_is_stale(lab):
    lab.day(1, samples := make_samples(3, 1))
    ok(lab.client.post("/models/meat/samples", json={"results": ["1-0"]}))
    lab.references([one | {"fat": round(one["fat"], 1)} for one in samples])
    (alarm,) = lab.monitor()["alarms"]
    assert (alarm["code"], alarm["target"]) == ("stale_reference", "fat")
    assert alarm["sample"] == "1-0"
    assert "PATCH /models/meat/samples/1-0" in alarm["detail"]
    ok(lab.client.delete("/models/meat/samples/1-0"))
    assert lab.alarms() == []


def test_each_instrument_has_its_own_titles_and_warnings(meat):
    standards = make_samples(10, 9)
    ok(meat.client.put("/models/meat/instruments/line2", json={"samples": standards}))
    for seed, options in enumerate([{}, {"instrument": "line2"}], 1):
        samples = make_samples(12, seed)
        samples[5]["fat"] += 20
        meat.day(seed, samples, **options)
        meat.record(make_samples(1, 3, prefix="qc"), check=True, **options)
    found = meat.monitor()
    titles = [one["title"] for one in found["charts"]]
    assert titles[4:] == [f"{title}, on line2" for title in titles[:4]]
    assert [one["sample"] for one in found["charts"]] == [None, "qc-0", None, None] * 2
    suspects = [one["detail"] for one in found["warnings"] if one["code"] == "suspect_reference"]
    assert [one.startswith("On 'line2'") for one in suspects] == [False, True]


def test_scatter_is_told_from_bias(meat):
    meat.day(1, make_samples(40, 1, noise=1.6))
    assert meat.alarms() == ["precision"]


def test_drift_needs_no_references_and_ends_when_mended(meat):
    meat.record(make_samples(40, 1))
    meat.record(make_samples(1, 2, offset=50.0))
    assert meat.alarms() == []
    meat.record(make_samples(20, 3, offset=0.0025 * np.cos(60 * AXIS) / 0.7))
    assert "drift" in meat.alarms()
    meat.record(make_samples(40, 4, offset=0.5))
    assert meat.alarms() == ["drift", "outlier_rate"]
    meat.record(make_samples(40, 5))
    assert meat.alarms() == []


def test_imprecise_answers_are_recorded_and_counted_but_are_no_outliers(meat):
    noise = np.random.default_rng(0).normal(20, 5, 60).tolist()
    meat.fit(samples=[one | {"fat": y} for one, y in zip(make_samples(60, 0), noise, strict=True)])
    meat.record(make_samples(40, 1))
    assert meat.results(verdict="imprecise")["total"] > 35
    assert 'verdict="imprecise"' in meat.client.get("/metrics").text
    assert meat.alarms() == []


def test_one_check_sample_measured_again_and_again_is_no_drift(meat):
    meat.record([{"spectrum": make_samples(1, 1)[0]["spectrum"]}] * 30)
    assert meat.alarms() == []


def test_each_target_has_its_own_chart(meat):
    meat.fit(target=["fat", "water"], ignore=[])
    meat.day(1, [one | {"water": one["water"] + 2} for one in make_samples(20, 1)])
    assert [one["target"] for one in meat.monitor()["alarms"]] == ["water"]
    assert meat.alarms(target="FAT") == []
    assert meat.client.get("/models/meat/monitor?target=salt").status_code == 422


def test_each_instrument_has_its_own_charts(meat):
    offset = 0.05 * AXIS
    standards = make_samples(60, 0, offset=offset)[:10]
    ok(meat.client.put("/models/meat/instruments/line2", json={"samples": standards}))
    meat.day(1, make_samples(30, 1))
    meat.day(1, make_samples(30, 2, offset=offset), instrument="line2")
    assert meat.alarms() == []
    meat.day(2, make_samples(20, 3, offset=offset, shift=3), instrument="line2")
    assert [one["instrument"] for one in meat.monitor()["alarms"]] == ["line2"]
    assert {one["instrument"] for one in meat.monitor(instrument="line2")["charts"]} == {"line2"}
    assert meat.client.get("/models/meat/monitor?instrument=line3").status_code == 404
    ok(meat.client.post("/models/meat/samples", json={"results": ["1-0", "2-0"]}))
    added = ok(meat.client.get("/models/meat/samples?offset=61"))["samples"][0]
    assert added["spectrum"] == pytest.approx(make_samples(30, 2)[0]["spectrum"])


def test_wrong_classes_raise_an_alarm(meat):
    def labelled(samples, *names):
        return [one | {"fat": names[one["fat"] > 20]} for one in samples]

    meat.fit(samples=labelled(make_samples(60, 0, noise=0), "lean", "rich"))
    meat.day(1, labelled(make_samples(30, 1, noise=0), "lean", "rich"))
    assert meat.alarms() == []
    meat.day(2, labelled(make_samples(15, 2, noise=0), "rich", "lean"))
    assert meat.alarms() == ["precision"]


def test_a_model_that_was_not_validated_is_judged_by_its_results(meat):
    meat.fit(validation="none")
    meat.day(1, make_samples(20, 1, shift=3))
    assert meat.alarms() == ["bias"]


@needs_lab
def test_tablets_in_days_of_60(client):
    def samples(number, which, shift=0):
        table = pd.read_csv(LAB / "tablets" / f"instrument_{number}.csv").query("set == @which")
        rows = zip(table.id, table.assay + shift, table.iloc[:, 5:].to_numpy(), strict=True)
        return [{"id": f"{number}{a}{shift}", "fat": y, "spectrum": x.tolist()} for a, y, x in rows]

    lab, ordinary = Lab(client), samples(1, "test")
    recipe = {"learner": "pls", "preprocess": ["snv"]}
    lab.fit(samples=samples(1, "calibrate"), ignore=[], recipe=recipe)
    for day in range(4):
        lab.day(day + 1, ordinary[60 * day : 60 * day + 60])
        assert lab.alarms() == []
    lab.day(5, samples(1, "test", 5)[240:300])
    assert lab.alarms() == ["bias"]
    lab.record(samples(2, "test")[300:360], measured="2026-03-06")
    assert "drift" in lab.alarms()


def test_checked_results_as_standards_correct_a_bias(meat):
    samples = make_samples(12, 1, shift=3)
    meat.day(1, samples)
    body = {"results": [one["id"] for one in samples], "method": "bias"}
    ok(meat.client.put("/models/meat/instruments/march", json=body))
    meat.day(2, make_samples(30, 2, shift=3), instrument="march")
    assert meat.monitor(instrument="march")["state"] == "in_control"


def test_what_is_significant_but_no_alarm_yet_is_a_warning(meat):
    meat.day(1, make_samples(10, 1, shift=0.5, noise=0.1))
    found = meat.monitor()
    assert found["state"] == "in_control"
    assert [one["code"] for one in found["warnings"]] == ["past_confidence_limit"]


def test_identifications_are_recorded_and_monitored(client):
    axis = np.arange(200.0)
    library = [
        {
            "id": f"s{n}",
            "fat": f"substance {n}",
            "spectrum": np.exp(-(((axis - at) / 5) ** 2)).tolist(),
        }
        for n, at in enumerate(range(20, 140, 10))
    ]
    lab = Lab(client)
    lab.fit(samples=library, ignore=[], recipe="auto")
    partial = [one | {"spectrum": one["spectrum"][:160]} for one in library]
    answers = lab.record(partial, "/identify", axis=axis[:160].tolist(), spectra=True)["results"]
    assert lab.references(library)["matched"] == 12
    latest = lab.results()["results"][0]
    assert (latest["identity"], latest["verdict"]) == (answers[-1]["identity"], "ok")
    assert "spectrum" not in latest
    assert lab.monitor()["state"] == "in_control"
    assert "substance 11" in client.get("/models/meat/results?format=csv").text
    dossier = client.get("/models/meat/dossier").text
    assert "substance 11" in dossier
    assert "simulated copies" in dossier
    assert not re.search(r"accuracy\s+\d", dossier)
