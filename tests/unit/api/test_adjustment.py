import numpy as np
import pytest

from tests.support.samples import warning_codes

from .test_reporting import MIXTURES, PLS, SPECTRA, Y, fit, post, predict, samples

CHECKED, CHECKED_Y = MIXTURES.draw(10, 2)
LATER = samples(MIXTURES.draw(5, 3)[0])
IDS = [f"c{number}" for number in range(10)]
ADJUST = "/models/default/adjustment"


def check(client, y=CHECKED_Y - 8, spectra=CHECKED, **options):
    """Record results, by default with reference values that are 8 lower than the model's."""
    found = predict(client, samples(spectra, id=IDS), record=True, **options)
    post(client, "/models/default/references", samples=samples_of(y))
    return np.array([one["value"] for one in found])


def samples_of(y):
    return [{"id": name, "y": value} for name, value in zip(IDS, y.tolist(), strict=True)]


def values(client, scans=LATER, **options):
    return np.array([one["value"] for one in predict(client, scans, **options)])


def transfer(client):
    standards = samples(SPECTRA[:8] + 0.02, id=list(map(str, range(8))))
    reply = client.put("/models/default/instruments/line2", json={"samples": standards})
    assert reply.status_code == 201, reply.text
    return reply.json()


@pytest.fixture
def fitted(client):
    fit(client)
    return client


def test_the_mean_error_is_taken_off_once_and_survives_a_restart(fitted, start):
    before, errors = predict(fitted, LATER), check(fitted) - (CHECKED_Y - 8)
    report = post(fitted, ADJUST, 201, results=IDS, reason="New lamp")
    assert report["change"].items() >= {"kind": "adjust", "ids": IDS, "reason": "New lamp"}.items()
    [bias] = report["adjustments"]
    assert (bias["instrument"], bias["target"], bias["n_samples"]) == (None, "y", 10)
    assert (bias["bias"], bias["sep"]) == pytest.approx((errors.mean(), errors.std(ddof=1)))
    assert not warning_codes(report) & {"bias_not_significant", "gross_error", "not_only_bias"}
    post(fitted, ADJUST, 201, since="2020-01-01")
    for old, new in zip(before, predict(start(), LATER), strict=True):
        assert new["value"] == pytest.approx(old["value"] - errors.mean())
        assert np.ptp(new["interval"]) == pytest.approx(np.ptp(old["interval"]) * 1.1**0.5)
        assert new["novelty"] == pytest.approx(old["novelty"])
    assert fitted.delete(ADJUST).json()["adjustments"] == []
    assert values(fitted) == pytest.approx([one["value"] for one in before])
    assert fitted.delete(ADJUST).status_code == 404


def test_a_dry_run_gives_the_very_bias_and_changes_nothing(fitted):
    check(fitted, CHECKED_Y - [8, 8, 8, 500, 8, 8, 8, 8, 8, 8])
    for version in (1, 2):  # An adjustment in force does not hide the bias that replaces it.
        tried = fitted.post(ADJUST, json={"since": "2020-01-01", "dry_run": True}).json()
        assert tried["version"] == fitted.get("/models/default").json()["version"] == version
        assert (tried["ids"], warning_codes(tried)) == (IDS, {"gross_error"})
        assert tried["adjustments"] == post(fitted, ADJUST, 201, results=IDS)["adjustments"]


def test_the_bias_is_measured_again_after_every_change(fitted):
    check(fitted)
    biases = [post(fitted, ADJUST, 201, results=IDS)["adjustments"][0]["bias"]]
    more, y = MIXTURES.draw(20, 4)
    for change in (
        lambda: post(
            fitted, "/models/default/samples", 201, samples=samples(more, y=y), force=True
        ),
        lambda: fitted.delete("/models/default/samples/30").json(),
        lambda: post(fitted, "/models/default/refit", 201, recipe={}),
        lambda: transfer(fitted),
    ):
        biases.append(change()["adjustments"][0]["bias"])
        assert np.mean(values(fitted, samples(CHECKED)) - (CHECKED_Y - 8)) == pytest.approx(
            0, abs=1e-4
        )
    assert len(set(biases)) == 4


def test_results_that_join_the_training_set_count_as_held_out(fitted):
    post(fitted, "/models/default/refit", 201, recipe={"k": 1})
    check(fitted)
    post(fitted, ADJUST, 201, results=IDS)
    report = post(fitted, "/models/default/samples", 201, results=IDS, force=True)
    held = fitted.get("/models/default/validation").json()["predictions"]
    errors = [one["value"] - one["target"] for one in held if one["id"] in IDS]
    assert report["adjustments"][0]["bias"] == pytest.approx(np.mean(errors))
    assert abs(np.mean(errors)) > 1


def test_a_refit_with_other_reference_values_drops_it_with_a_warning(fitted):
    check(fitted)
    post(fitted, ADJUST, 201, results=IDS)
    report = post(fitted, "/models/default/refit", 201, y=(10 * Y).tolist())
    assert (report["adjustments"], "adjustment_dropped" in warning_codes(report)) == ([], True)


def test_each_instrument_has_its_own(fitted):
    transfer(fitted)
    theirs = samples(np.array([one["spectrum"] for one in LATER]) + 0.02)
    own, other = values(fitted), values(fitted, theirs, instrument="line2")
    errors = check(fitted, spectra=CHECKED + 0.02, instrument="line2") - (CHECKED_Y - 8)
    assert "own instrument" in post(fitted, ADJUST, 422, results=IDS)["detail"]
    post(fitted, ADJUST, 404, results=IDS, instrument="line3")
    post(fitted, ADJUST, 201, results=IDS, instrument="line2")
    assert values(fitted) == pytest.approx(own)
    check(fitted)
    assert len(post(fitted, ADJUST, 201, results=IDS)["adjustments"]) == 2
    assert values(fitted, theirs, instrument="line2") == pytest.approx(other - errors.mean())
    report = transfer(fitted)
    assert [one["instrument"] for one in report["adjustments"]] == [None]
    assert "adjustment_dropped" in warning_codes(report)


def test_a_slip_is_left_out_and_more_than_a_bias_widens_the_intervals(fitted):
    slipped = CHECKED_Y - 8 + 500 * (np.arange(10) == 4)
    errors = check(fitted, slipped) - slipped
    report = post(fitted, ADJUST, 201, results=IDS)
    assert report["adjustments"][0]["bias"] == pytest.approx(np.delete(errors, 4).mean())
    assert (
        "'c4'" in next(one for one in report["warnings"] if one["code"] == "gross_error")["detail"]
    )
    scattered = CHECKED_Y + np.resize([20, -20], 10)
    post(fitted, "/models/default/references", samples=samples_of(scattered))
    report = post(fitted, ADJUST, 201, results=IDS)
    assert warning_codes(report) >= {"not_only_bias", "bias_not_significant"}
    assert all(np.ptp(one["interval"]) > 2 * 20 for one in predict(fitted, LATER))


def test_bounds_neither_hide_the_bias_nor_are_crossed(fitted):
    errors = check(fitted) - (CHECKED_Y - 8)
    post(fitted, "/models/default/refit", 201, columns={"y": {"bounds": [Y.min(), Y.max()]}})
    assert post(fitted, ADJUST, 201, results=IDS)["adjustments"][0]["bias"] == pytest.approx(
        errors.mean()
    )
    assert values(fitted, samples(SPECTRA)).min() == Y.min()


def test_what_cannot_give_a_bias_is_refused(fitted):
    assert "reference value" in post(fitted, ADJUST, 422, since="2020-01-01")["detail"]
    check(fitted)
    assert "at least 3" in post(fitted, ADJUST, 422, results=IDS[:2])["detail"]
    assert "'zz'" in post(fitted, ADJUST, 422, results=["zz"])["detail"]
    assert "`since`" in post(fitted, ADJUST, 422)["detail"]
    post(fitted, "/models/absent/adjustment", 404, results=IDS)
    assert fitted.get("/models/default").json()["version"] == 1


def test_it_ends_the_monitors_alarm_and_leaves_earlier_results_as_they_were(fitted):
    def alarms():
        return [one["code"] for one in fitted.get("/models/default/monitor").json()["alarms"]]

    for batch, shift, day in (5, 0, "2026-03-01"), (6, 12, "2026-03-02"):
        spectra, y = MIXTURES.draw(15, batch)
        scans = samples(spectra, id=[f"{day}-{row}" for row in range(15)], y=y - shift)
        predict(fitted, scans, record=True, measured=day)
    assert alarms()
    post(fitted, ADJUST, 201, since="2026-03-02")
    assert alarms() == []


def test_the_targets_that_a_later_adjustment_lacks_keep_theirs(client):
    rows = samples(SPECTRA, fat=Y, water=100 - Y)
    post(client, "/fit", 201, samples=rows, target=["fat", "water"], recipe=PLS)
    predict(client, samples(CHECKED, id=IDS, fat=CHECKED_Y - 8, water=90 - CHECKED_Y), record=True)
    first = {one["target"]: one for one in post(client, ADJUST, 201, results=IDS)["adjustments"]}
    ids, water = list("abcd"), [50, None, None, None]
    predict(client, samples(CHECKED[:4], id=ids, fat=CHECKED_Y[:4] + 8, water=water), record=True)
    report = post(client, ADJUST, 201, results=ids)
    second = {one["target"]: one for one in report["adjustments"]}
    assert second["water"] == first["water"]
    assert second["fat"]["bias"] < 0 < first["fat"]["bias"]
    assert "not_adjusted" in warning_codes(report)


def test_a_table_with_an_id_used_twice_is_adjusted_and_travels_in_a_zip(client):
    rows = [{"age": age, "fuel": "ab"[age % 2], "y": 100.0 - age} for age in range(40)]
    post(client, "/fit", 201, samples=rows, target="y", recipe={})
    errors = []
    for day, ages in ("2026-03-01", (5.5, 9.5)), ("2026-03-08", (20.5, 30.5)):
        cars = [
            {"id": name, "age": age, "fuel": "a", "y": 105 - age}
            for name, age in zip("pq", ages, strict=True)
        ]
        errors += list(values(client, cars, record=True, measured=day) - [one["y"] for one in cars])
    [bias] = post(client, ADJUST, 201, since="2026-03-01")["adjustments"]
    assert (bias["n_samples"], bias["bias"]) == (4, pytest.approx(np.mean(errors)))
    exported = client.get("/models/default/export").content
    assert client.post("/models/copy/versions", files={"file": ("a.zip", exported)}).is_success
    assert values(client, cars, model="copy") == pytest.approx(values(client, cars))
    assert post(client, "/models/copy/refit", 201, seed=1)["adjustments"] == [bias]
