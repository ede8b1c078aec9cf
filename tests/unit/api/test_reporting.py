import csv
import io

import numpy as np
import pytest

from benchmarks.support.simulate import Mixtures
from tests.support.samples import post

MIXTURES = Mixtures(channels=60)
SPECTRA, Y = MIXTURES.draw(80)
NEW, NEW_Y = MIXTURES.draw(12, 1)
PLS = {"learner": {"kind": "pls", "components": 4}}


def samples(spectra, **columns):
    cells = {name: np.asarray(column).tolist() for name, column in columns.items()}
    return [
        {"spectrum": list(spectrum)} | {name: column[row] for name, column in cells.items()}
        for row, spectrum in enumerate(np.asarray(spectra).tolist())
    ]


def fit(client, status=201, /, y=Y, **options):
    return post(client, "/fit", status, samples=samples(SPECTRA, y=y), recipe=PLS, **options)


def predict(client, scans, **options):
    return post(client, "/predict", samples=scans, **options)["predictions"]


def rescans(spectra, count=3):
    """Each spectrum `count` times, but not in a row, with a little more noise."""
    noise = np.random.default_rng(0).normal(0, 2e-4, (count, *spectra.shape))
    ids = [f"s{number}" for number in range(len(spectra))] * count
    return (spectra + noise).reshape(-1, spectra.shape[1]), ids


def spiked(spectrum):
    return spectrum + 5 * (np.arange(len(spectrum)) == 20)


def codes(answer):
    return [flag["code"] for flag in answer["flags"]]


def sheet(reply):
    assert reply.status_code == 200, reply.text
    return list(csv.DictReader(io.StringIO(reply.text)))


@pytest.fixture
def fitted(client):
    fit(client)
    return client


@pytest.fixture
def usual(fitted):
    """Some new spectra that the model finds ordinary, with their values."""
    ordinary = [one["novelty"] < 0.8 for one in predict(fitted, samples(NEW))]
    assert sum(ordinary) >= 6
    return NEW[ordinary], NEW_Y[ordinary]


def test_an_average_is_the_mean_of_its_scans_answers(fitted, usual):
    spectra, ids = rescans(usual[0])
    scans = samples(spectra, id=ids)
    single, averages = predict(fitted, scans), predict(fitted, scans, average=True)
    assert [one["id"] for one in averages] == ids[: len(usual[0])]
    assert not {"n_replicates", "spread", "notes", "conformity"} & single[0].keys()
    for average in averages:
        own = [one for one in single if one["id"] == average["id"]]
        values = [one["value"] for one in own]
        assert (average["n_replicates"], average["verdict"]) == (3, "ok")
        assert average["value"] == pytest.approx(np.mean(values))
        assert average["spread"] == pytest.approx(np.std(values, ddof=1))
        assert average["interval"] == pytest.approx(np.mean([one["interval"] for one in own], 0))
        assert average["novelty"] == pytest.approx(max(one["novelty"] for one in own))


def test_a_column_can_name_the_specimen_and_a_scan_without_one_stands_alone(fitted, usual):
    scans = samples(usual[0][[0, 1, 0, 2]], id=list("abcd"), No=["7", None, "7", None])
    found = predict(fitted, scans, average="no", explain=True, diagnostics=True)
    assert [(one["id"], one["n_replicates"]) for one in found] == [("7", 2), ("b", 1), ("d", 1)]
    alone = predict(fitted, scans, explain=True, diagnostics=True)[1]
    assert found[1]["spread"] is None
    for key in ("value", "interval", "neighbours", "diagnostics"):
        assert found[1][key] == alone[key]
    assert "`average`" in post(fitted, "/predict", 422, samples=scans, average="cup")["detail"]


def test_a_faulty_scan_is_left_out_unless_most_are_faulty(fitted, usual):
    good = usual[0][0]
    bad = spiked(good)
    scans = samples([good, bad, good, good, bad, bad], id=list("uvwxyz"), cup=list("AAABBB"))
    one_bad, mostly_bad = predict(fitted, scans, average="cup")
    assert (one_bad["verdict"], one_bad["n_replicates"]) == ("ok", 2)
    assert one_bad["value"] == pytest.approx(predict(fitted, samples([good]))[0]["value"])
    assert codes(one_bad) == ["replicate_left_out"]
    assert "'v'" in one_bad["flags"][0]["detail"]
    assert (mostly_bad["verdict"], mostly_bad["n_replicates"]) == ("outlier", 3)
    assert codes(mostly_bad).count("far_from_training") == 1


def test_unusable_scans_are_left_out_unless_there_is_no_other(client):
    rows = [{"a": a, "b": a % 7, "y": 2.5 * a} for a in range(40)]
    post(client, "/fit", 201, samples=rows, target="y", recipe={})
    blank, known = {"a": None, "b": None}, {"a": 10.2, "b": 3}
    scans = [{"id": "p"} | blank, {"id": "p"} | known, {"id": "q"} | blank, {"id": "q"} | blank]
    some, none = predict(client, scans, average=True)
    assert (some["value"], some["n_replicates"]) == (predict(client, [known])[0]["value"], 1)
    assert (none["value"], none["spread"], none["verdict"]) == (None, None, "unusable")


def test_scans_of_two_specimens_under_one_id_differ(fitted, usual):
    spectra, y = usual
    scans = samples(spectra[[y.argmin(), y.argmax()]], id=["mixed"] * 2)
    [found] = predict(fitted, scans, average=True, specification=[-1000, 1000])
    assert (found["verdict"], found["conformity"]) == ("outlier", "undecided")
    assert "replicates_differ" in codes(found)


def test_classes_are_averaged_by_vote(client):
    fit(client, y=np.where(Y > 50, "high", "low"))
    ok = [one["verdict"] == "ok" for one in predict(client, samples(NEW))]
    low, high = NEW[ok][NEW_Y[ok].argmin()], NEW[ok][NEW_Y[ok].argmax()]
    scans = samples([low, low, low, high, high], id=list("aabbb"))
    alike, mixed = predict(client, scans, average=True)
    assert (alike["value"], alike["verdict"], alike["spread"]) == ("low", "ok", None)
    assert (mixed["value"], mixed["verdict"], mixed["identity"]) == ("high", "outlier", None)
    assert "replicates_differ" in codes(mixed)
    assert sum(mixed["probabilities"].values()) == pytest.approx(1)
    labels = ["low", "low", "low", "high", "high"]
    refusal = post(client, "/evaluate", 422, samples=scans, y=labels, average=True)
    assert "'b' have different classes" in refusal["detail"]


def test_an_evaluation_scores_each_average_once(fitted, usual):
    (spectra, ids), y = rescans(usual[0]), usual[1]
    spectra[0] = spiked(spectra[0])
    # Only each specimen's first scan has its value, and the last specimen has none.
    scans = samples(spectra, id=ids, y=[*y[:-1], *[None] * (2 * len(y) + 1)])
    averages = predict(fitted, scans, average=True)[:-1]
    scores = post(fitted, "/evaluate", samples=scans, average=True)
    errors = np.array([one["value"] for one in averages]) - y[:-1]
    assert scores["n_samples"] == len(y) - 1
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    for key in ("n_replicates", "spread"):
        assert [one[key] for one in scores["samples"]] == [one[key] for one in averages]
    variances, freedom = np.array(
        [[one["spread"] ** 2, one["n_replicates"] - 1] for one in averages]
    ).T
    assert scores["repeatability"] == pytest.approx(np.average(variances, weights=freedom) ** 0.5)
    assert [one["code"] for one in scores["warnings"]] == ["replicate_left_out", "missing_target"]


def test_averaged_training_samples_are_still_held_out(client):
    report = fit(client)
    scores = post(client, "/evaluate", samples=samples(SPECTRA, y=Y), average=True)
    assert scores["n_in_training"] == len(Y)
    assert scores["rmse"] == pytest.approx(report["validation"]["rmse"])


def test_conformity_needs_the_whole_interval_on_one_side(fitted, usual):
    scans = samples([usual[0][0], spiked(usual[0][0])])
    plain = predict(fitted, scans)
    (low, high), value = plain[0]["interval"], plain[0]["value"]
    for limits, outcome in [
        ([low, high], "pass"),
        ([None, high + 1], "pass"),
        ([low - 1, None], "pass"),
        ([value, None], "undecided"),
        ([value - 1e-3, value + 1e-3], "undecided"),
        ([high, None], "undecided"),
        ([high + 1e-6, None], "fail"),
        ([low - 2, low - 1], "fail"),
    ]:
        good, outlier = predict(fitted, scans, specification=limits)
        assert (good["conformity"], outlier["conformity"]) == (outcome, "undecided")
        assert (good["value"], good["interval"]) == (value, [low, high])


def test_a_models_specification_outlives_changes_and_yields_to_the_requests(client):
    assert fit(client, columns={"y": {"specification": [None, 500]}})["specification"] == [
        None,
        500,
    ]
    post(client, "/models/default/refit", 201, seed=1)
    scans = samples(SPECTRA[:1])
    assert predict(client, scans)[0]["conformity"] == "pass"
    assert predict(client, scans, specification=[400, None])[0]["conformity"] == "fail"
    post(client, "/models/default/refit", 201, validation="none")
    assert predict(client, scans)[0]["conformity"] == "undecided"


def test_several_targets_are_judged_each_and_together(client):
    rows = samples(SPECTRA, fat=Y, water=100 - Y)
    post(client, "/fit", 201, samples=rows, target=["fat", "water"], recipe=PLS)
    scans, wide = samples(SPECTRA[:1]), [-500, 500]
    [found] = predict(client, scans, specification={"fat": wide, "Water": [400, None]})
    assert [one["conformity"] for one in (*found["targets"].values(), found)] == [
        "pass",
        "fail",
        "fail",
    ]
    [found] = predict(client, scans, specification={"water": wide})
    assert (found["conformity"], "conformity" in found["targets"]["fat"]) == ("pass", False)
    assert "by target" in post(client, "/predict", 422, samples=scans, specification=wide)["detail"]
    assert (
        "'ash'"
        in post(client, "/predict", 422, samples=scans, specification={"ash": wide})["detail"]
    )


@pytest.mark.parametrize("limits", [[2, 1], [None, None], [1], "high"])
def test_a_specification_that_means_nothing_is_refused(fitted, limits):
    refusal = post(fitted, "/predict", 422, samples=samples(NEW), specification=limits)
    assert "specification" in refusal["detail"]
    fit(fitted, 422, columns={"y": {"specification": limits}})


def test_notes_stay_with_their_samples_when_rows_are_skipped(client):
    fit(client, y=np.where(Y > 50, "high", "low"))
    scans = samples(NEW[:3], Batch=["007", "B2", None], shift=[1, 2, 3])
    scans[1]["spectrum"] = scans[1]["spectrum"][:7]
    notes = [{"batch": "007", "shift": 1}, {"batch": None, "shift": 3}]
    for route, key in ("/predict", "predictions"), ("/identify", "results"):
        found = post(client, route, samples=scans, keep=["batch", "shift"], skip_bad=True)[key]
        assert [one["notes"] for one in found] == notes
        assert "`keep`" in post(client, route, 422, samples=scans[:1], keep="lot")["detail"]
    refusal = post(client, "/predict", 422, samples=scans[:1], specification=[0, 1])
    assert "holds classes" in refusal["detail"]


def test_a_form_gives_a_sheet_and_a_record_with_everything(fitted, usual):
    spectra, text = rescans(usual[0][:1])[0], io.StringIO()
    rows = [["s1", "=1+1", name, *one] for name, one in zip("JJK", spectra, strict=True)]
    csv.writer(text).writerows([["id", "value", "operator", *range(60)], *rows])
    form = {"average": "true", "keep": ["value", "operator"], "specification": "[null, 500]"}
    form |= {"format": "csv", "record": "true"}
    [answered] = sheet(
        fitted.post("/predict", data=form, files={"file": ("a.csv", text.getvalue())})
    )
    [recorded] = sheet(fitted.get("/models/default/results?format=csv"))
    wanted = {"n_replicates": "3", "conformity": "pass", "lower_limit": "", "upper_limit": "500.0"}
    wanted |= {"notes.value": "'=1+1", "notes.operator": "J, K", "result": "1"}
    assert answered.items() >= wanted.items()
    assert (
        recorded.items() >= (wanted | {key: answered[key] for key in ("value", "spread")}).items()
    )
