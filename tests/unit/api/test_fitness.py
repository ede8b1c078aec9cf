import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.stats import linregress, norm, t

from app.core.diagnostics.purpose import detection_limit
from benchmarks.support.simulate import Mixtures
from tests.support.samples import post

MIXTURES = Mixtures(channels=60)
SPECTRA, Y = MIXTURES.draw(60)
QUERIES = MIXTURES.draw(40, 1)[0]
PLS = {"learner": {"kind": "pls", "components": 4}}


def fit(client, status=201, y=Y, recipe=PLS, **settings):
    body = {"samples": SPECTRA.tolist(), "y": np.asarray(y).tolist(), "recipe": recipe}
    return post(client, "/fit", status, **body, columns={"y": settings})


def predict(client):
    return post(client, "/predict", samples=QUERIES.tolist())["predictions"]


def test_the_figures_follow_from_the_held_out_answers(client):
    fitness = fit(client, allowed_error=1.0, reference_error=0.5, unit="%")["fitness"]
    held = client.get("/models/default/validation").json()["predictions"]
    errors = np.array([one["value"] - one["target"] for one in held])
    rmse = np.sqrt(np.mean(errors**2))
    assert fitness["rpd"] == pytest.approx(Y.std(ddof=1) / rmse)
    assert fitness["own_error"] == pytest.approx(np.sqrt(rmse**2 - 0.25))
    assert 0 < fitness["usable"] == np.mean(np.abs(errors) <= 1) < 0.9
    assert fitness["summary"].startswith("The model does not serve its purpose")
    assert f"causes {0.25 / rmse**2:.0%} of its squared error." in fitness["summary"]


def test_the_summary_for_other_purposes_and_models(client):
    ample = fit(client, allowed_error=20, reference_error=10)["fitness"]
    assert (ample["usable"], ample["own_error"]) == (1, 0)
    assert ample["summary"].startswith("The model serves its purpose")
    unstated = fit(client, y=Y + 500)["fitness"]
    assert [unstated[key] for key in ("usable", "own_error", "detection_limit")] == [None] * 3
    assert unstated["summary"].startswith("No allowed error is stated")
    assert "`" not in unstated["summary"]
    shuffled = fit(client, y=np.random.default_rng(0).permutation(Y), allowed_error=1000)["fitness"]
    assert "no better" in shuffled["summary"]
    assert shuffled["detection_limit"] is None
    assert fit(client, y=np.where(Y > 50, "high", "low"))["fitness"] is None


def test_an_interval_wider_than_allowed_is_imprecise_and_stays_so_after_a_change(client):
    fit(client)
    usual = [one for one in predict(client) if one["verdict"] == "ok"]
    allowed = float(np.median([np.ptp(one["interval"]) / 2 for one in usual])) * 1.0001
    fit(client, allowed_error=allowed, reference_error=0.1)
    answers = [one for one in predict(client) if one["verdict"] != "outlier"]
    wide = [bool(np.ptp(one["interval"]) / 2 > allowed) for one in answers]
    assert [one["verdict"] == "imprecise" for one in answers] == wide
    assert 10 < sum(wide) < 30
    assert "`allowed_error`" in str(answers[wide.index(True)]["flags"])
    for report in (
        client.delete("/models/default/samples/0").json(),
        post(client, "/models/default/refit", 201),
    ):
        assert (report["allowed_error"], report["reference_error"]) == (allowed, 0.1)


def test_only_a_numeric_target_takes_a_positive_allowed_error(client):
    assert "allowed_error" in fit(client, 422, allowed_error=0)["detail"]
    assert "classes" in fit(client, 422, y=np.where(Y > 50, "a", "b"), allowed_error=1)["detail"]


@pytest.mark.parametrize(("slope", "growth"), [(1, 0), (0.7, 0), (1, 0.02)])
def test_a_simulated_sample_at_the_detection_limit_is_detected_19_times_in_20(slope, growth):
    draws, limits = np.random.default_rng(0), []

    def noise(y):
        return np.hypot(1, growth * y)

    for _ in range(200):
        y = draws.uniform(0, 100, 300)
        limits.append(detection_limit(y, 3 + slope * y + draws.normal(0, noise(y))))
    # An answer counts as a detection if it is above those of 95% of the blanks.
    detected = norm.sf(norm.ppf(0.95), slope * np.array(limits), noise(np.array(limits)))
    assert 0.94 < detected.mean() < 0.975


def test_the_detection_limit_equals_the_calibration_line_formula():
    y = np.linspace(0.05, 0.5, 10)
    answers = y + np.random.default_rng(0).normal(0, 0.02, 10)
    line = linregress(y, answers)
    scatter = line.stderr * y.std() * np.sqrt(10)
    expected = 2 * t.ppf(0.95, 8) * np.hypot(scatter, line.intercept_stderr) / line.slope
    assert detection_limit(y, answers) == pytest.approx(expected)


def test_a_fitted_model_detects_simulated_spectra_at_its_limit(client):
    draws, pure = np.random.default_rng(0), MIXTURES.pure_spectra()

    def spectra(y):
        amounts = np.column_stack([y / 100, draws.uniform(size=(len(y), 3))])
        return (amounts @ pure + draws.normal(0, 0.02, (len(y), 60))).tolist()

    def answers(value):
        reply = post(client, "/predict", samples=spectra(np.full(1000, value)))
        return np.array([one["value"] for one in reply["predictions"]])

    y = draws.uniform(0, 100, 300)
    report = post(client, "/fit", 201, samples=spectra(y), y=y.tolist(), recipe=PLS)
    at_limit = answers(report["fitness"]["detection_limit"])
    assert 0.9 < np.mean(at_limit > np.quantile(answers(0), 0.95)) < 0.99


@pytest.mark.parametrize("learner", ["pls", "ridge"])
@pytest.mark.parametrize("derivative", [False, True])
def test_the_equation_reproduces_a_linear_models_answers(client, learner, derivative):
    steps = [{"kind": "savgol", "window": 7, "derivative": 1}, "snv"] * derivative
    fit(client, recipe={"learner": learner, "preprocess": steps})
    equation, values = client.get("/models/default/importance").json(), QUERIES
    if derivative:
        values = savgol_filter(values, 7, 2, deriv=1)
        values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    typed = values @ equation["coefficients"] + equation["intercept"]
    assert typed == pytest.approx([one["value"] for one in predict(client)])
