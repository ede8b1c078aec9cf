"""Two versions are compared on samples that neither has seen."""

import pytest

from benchmarks.support.routine import Lab, make_samples, ok
from tests.support.making import mixed_table
from tests.support.samples import refused, warning_codes

POOR = {"learner": {"kind": "pls", "components": 1}}
NEW = make_samples(30, 1)


def compare(client, **options):
    return ok(client.post("/models/meat/compare", json={"a": 1} | options))


def rescanned(samples):
    return [one | {"spectrum": [x + 1e-4 for x in one["spectrum"]]} for one in samples]


@pytest.fixture
def lab(client):
    return Lab(client)


def test_sent_samples_are_scored_as_evaluate_scores_them(client, lab):
    lab.fit(recipe=POOR)
    ok(client.post("/models/meat/releases", json={"reason": "First."}))
    lab.fit()
    found = ok(client.post("/models/meat/compare", json=NEW))
    assert (found["basis"], found["n_samples"], found["better"]) == ("samples", 30, "b")
    assert (found["a"]["status"], found["b"]["status"]) == ("current", "candidate")
    for side, version in ("a", 1), ("b", 2):
        body = {"model": "meat", "version": version, "samples": NEW}
        scores = ok(client.post("/evaluate", json=body))
        for name in "version", "n", "rmse", "bias", "max_error", "r2":
            assert found[side][name] == pytest.approx(scores[name])
    [(field, learners)] = found["differences"]["recipe"].items()
    assert (field, learners["a"]["components"], learners["b"]["components"]) == ("learner", 1, 3)
    assert compare(client, samples=NEW, a=2, b=1)["better"] == "a"
    assert compare(client, samples=NEW, b=1)["better"] is None


def test_no_version_is_scored_on_a_specimen_that_it_was_fitted_on(client, lab):
    lab.fit(recipe={})
    ok(client.post("/models/meat/samples", json=NEW[:20]))
    fair = compare(client, samples=NEW[20:])
    renamed = [one | {"id": f"x{one['id']}"} for one in NEW[:10]]
    found = compare(client, samples=[*renamed, *rescanned(NEW[10:20]), *NEW[20:]])
    assert (found["n_samples"], found["n_in_training"]) == (10, 20)
    assert found["b"]["rmse"] == pytest.approx(fair["b"]["rmse"])
    none = compare(client, samples=NEW[:20])
    assert (none["n_samples"], none["better"], none["a"]["rmse"]) == (0, None, None)
    assert warning_codes(none) == {"in_training", "too_few_samples"}
    # The ids of training samples, given to other specimens, are no reason to leave those out.
    assert compare(client, samples=make_samples(9, 7, prefix="1"))["n_samples"] == 9


def test_replicates_are_no_further_evidence(client, lab):
    lab.fit(recipe=POOR)
    lab.fit()
    scans = [
        one | {"spectrum": [x + 1e-4 * scan for x in one["spectrum"]], "cup": one["id"]}
        for one in NEW[:4]
        for scan in range(10)
    ]
    numbered = [one | {"id": str(row)} for row, one in enumerate(scans)]
    for found in compare(client, samples=scans), compare(client, samples=numbered, group="cup"):
        assert (found["n_samples"], found["a"]["n"], found["better"]) == (4, 40, None)
    assert compare(client, samples=numbered)["better"] is None


def test_with_no_samples_it_uses_checked_results_or_else_validation(client, lab):
    reports = lab.fit(recipe=POOR), lab.fit()
    found = compare(client)
    assert (found["basis"], found["n_samples"], found["better"]) == ("validation", 60, "b")
    for side, report in zip("ab", reports, strict=True):
        assert found[side]["rmse"] == pytest.approx(report["validation"]["rmse"])
    lab.record(NEW, "/evaluate")
    lab.record([{"spectrum": one["spectrum"]} for one in make_samples(5, 2)])
    found = compare(client)
    assert (found["basis"], found["n_samples"], found["better"]) == ("results", 30, "b")
    assert found["b"]["rmse"] == pytest.approx(compare(client, samples=NEW)["b"]["rmse"])
    ok(client.post("/models/meat/samples", json={"results": [one["id"] for one in NEW[:10]]}))
    assert compare(client)["n_samples"] == 20
    ok(client.post("/models/meat/samples", json={"results": [one["id"] for one in NEW[10:]]}))
    assert compare(client)["basis"] == "validation"


def test_another_instruments_results_count_but_not_its_standards(client, lab):
    lab.fit(recipe=POOR)
    other = make_samples(30, 1, offset=0.1)
    ok(client.put("/models/meat/instruments/line2", json=other[:10]))
    ok(client.post("/models/meat/refit", json={"recipe": {"learner": "pls"}}))
    lab.record(other, "/evaluate", instrument="line2")
    found = compare(client, a=2)
    assert (found["basis"], found["n_samples"], found["better"]) == ("results", 20, "b")
    assert "other_instruments" in warning_codes(compare(client, a=2, b=1))
    refused(client.post("/models/meat/compare?a=1&instrument=line2"), 404)


def test_an_adjustment_is_not_scored_on_the_results_that_it_was_measured_on(client, lab):
    lab.fit()
    lab.record(make_samples(30, 1, shift=2), "/evaluate")
    ids = [one["id"] for one in NEW[:12]]
    [adjustment] = ok(client.post("/models/meat/adjustment", json={"results": ids}))["adjustments"]
    assert f"{adjustment['bias']:.4g}" in client.get("/models/meat/dossier").text
    found = compare(client)
    assert (found["n_samples"], found["n_in_training"], found["better"]) == (18, 12, "b")
    ok(client.post("/models/meat/references", json=[{"id": ids[0], "fat": 1.5}]))
    assert compare(client)["n_in_training"] == 12


def test_differences_name_what_was_added_retired_and_edited(client, lab):
    lab.fit()
    ok(client.post("/models/meat/samples", json=NEW[:2]))
    ok(client.delete("/models/meat/samples/0-1"))
    fat = round(make_samples(60, 0)[5]["fat"], 1)
    ok(client.patch("/models/meat/samples/0-5", json={"values": {"fat": fat}}))
    ok(client.patch("/models/meat/samples/0-6", json={"values": {"water": None}}))
    found = compare(client)
    changed = {"added": ["1-0", "1-1"], "retired": ["0-1"], "edited": ["0-5", "0-6"], "recipe": {}}
    assert (found["differences"], found["n_samples"]) == (changed, 59)
    old = make_samples(60, 0)
    assert found["edits"] == [
        {"id": "0-5", "column": "fat", "a": old[5]["fat"], "b": fat},
        {"id": "0-6", "column": "water", "a": old[6]["water"], "b": None},
    ]
    assert warning_codes(found) == {"references_differ"}


@pytest.mark.parametrize("factor", [0.1, 10])
def test_values_on_another_scale_are_no_better_and_are_not_released(client, factor):
    samples = make_samples(60, 0)
    fit = {"model": "meat", "target": "fat", "recipe": {"learner": "pls"}}
    ok(client.post("/fit", json=fit | {"samples": samples}))
    ok(client.post("/models/meat/releases", json={"reason": "First"}))
    scaled = [one | {"fat": factor * one["fat"]} for one in samples]
    ok(client.post("/fit", json=fit | {"samples": scaled}))
    found = compare(client)
    assert (found["better"], warning_codes(found)) == (None, {"references_differ", "other_scale"})
    refused(client.post("/models/meat/releases", json={"reason": "Second"}), 409)
    ok(client.post("/models/meat/releases", json={"reason": "Second", "force": True}))


def test_a_copy_under_a_new_id_was_added_and_not_edited(client, lab):
    lab.fit()
    first = make_samples(60, 0)[0]
    ok(
        client.post(
            "/models/meat/samples", json=[first | {"id": "copy", "fat": first["fat"] + 0.1}]
        )
    )
    differences = compare(client)["differences"]
    assert (differences["added"], differences["edited"]) == (["copy"], [])


def test_held_out_errors_that_were_carried_over_are_said_to_show_nothing(client, lab):
    lab.fit(recipe=[POOR, {}])
    ok(client.post("/models/meat/samples", json=NEW[:2]))
    found = compare(client)
    assert (found["better"], warning_codes(found)) == (None, {"validation_kept"})


def test_rows_are_paired_by_their_measurements_and_not_by_their_numbers(client, lab):
    rows = [{"spectrum": one["spectrum"], "fat": one["fat"]} for one in make_samples(60, 0)]
    lab.fit(samples=rows[:40], ignore=[])
    lab.fit(samples=rows[:19:-1], ignore=[])
    found = compare(client)
    assert (found["n_samples"], len(found["differences"]["added"]), warning_codes(found)) == (
        20,
        20,
        set(),
    )


def test_each_target_and_classes_have_their_own_verdict(client, lab):
    def graded(samples):
        return [one | {"grade": "B" if one["fat"] > 20 else "A"} for one in samples]

    common = {"samples": graded(make_samples(60, 0)), "target": ["fat", "grade"]}
    lab.fit(**common, recipe={"k": 59, "weighting": "uniform"})
    lab.fit(**common, recipe={})
    new = graded(make_samples(60, 1))
    new[0]["grade"] = "unheard of"
    for found in compare(client), compare(client, samples=new):
        assert [one["better"] for one in found["targets"].values()] == ["b", "b"]
        assert found["targets"]["grade"]["b"]["accuracy"] > 0.8
    assert "grade.k" in found["differences"]["recipe"]
    lab.fit(**common | {"target": "grade"}, recipe={})
    found = compare(client, samples=new, a=2)
    assert (found["target"], found["better"], warning_codes(found)) == (
        "grade",
        None,
        {"other_targets"},
    )
    lab.fit(target="water", ignore=[])
    found = compare(client)
    assert (found["targets"], found["n_samples"], found["a"]["version"]) == ({}, 0, 1)


def test_tables_with_other_features_are_compared_too(client, lab):
    def rows(table):
        return [
            dict(zip(table.columns, row, strict=True))
            for row in zip(*table.columns.values(), strict=True)
        ]

    lab.fit(samples=rows(mixed_table(80)), target="y", ignore=[], recipe={})
    ok(client.post("/models/meat/refit", json={"ignore": ["size"]}))
    found = compare(client)
    assert (found["n_samples"], found["differences"]["added"]) == (80, [])
    assert compare(client, samples=rows(mixed_table(20, 1)))["n_samples"] == 20


def test_bad_input_is_refused_or_skipped(client, lab):
    lab.fit()
    refused(client.post("/models/meat/compare?b=2"), 404)
    assert "none were sent" in refused(client.post("/models/meat/compare?target=fat"))
    bare = [one["spectrum"] for one in NEW]
    assert "reference values are missing" in refused(client.post("/models/meat/compare", json=bare))
    spoilt = [NEW[0] | {"fat": "much"}, *NEW[1:]]
    assert "'much'" in refused(client.post("/models/meat/compare", json=spoilt))
    found = compare(client, samples=spoilt, skip_bad=True)
    assert (found["n_samples"], len(found["skipped"])) == (29, 1)
    assert compare(client, samples=bare[:1], y=[20])["n_samples"] == 1
