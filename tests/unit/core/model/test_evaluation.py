import numpy as np
import pytest
from scipy.stats import linregress, t, ttest_1samp
from sklearn import metrics

from app.core.data.references import LabelOptions, read_references
from app.core.data.statistics import bias_is_significant, fit_line
from app.core.model.evaluation import evaluate_targets, find_groups
from tests.support.making import codes, fit, predict, spectra_table, table_of


def evaluated(model, table, group=None):
    schema = model.training.schema
    references = read_references(table, LabelOptions(), schema.targets)
    predictions, groups = predict(model, table), find_groups(table, schema, group)
    names = {"model": "name", "version": 1, "fingerprint": "f"}
    return evaluate_targets(references, predictions, groups, **names), predictions


def test_numbers_agree_with_scipy_and_scikit_learn():
    table = spectra_table(50, 1)
    result, predictions = evaluated(fit(spectra_table()), table)
    y, predicted = np.array(table.columns["y"]), np.array([one["value"] for one in predictions])
    low, high = np.transpose([one["interval"] for one in predictions])
    expected = {
        "rmse": metrics.root_mean_squared_error(y, predicted),
        "r2": metrics.r2_score(y, predicted),
        "sep": np.std(predicted - y, ddof=1),
        "slope": linregress(predicted, y).slope,
        "intercept": linregress(predicted, y).intercept,
        "rpd": np.std(y, ddof=1) / np.std(predicted - y, ddof=1),
        "repeatability": None,
        "coverage": np.mean((low <= y) & (y <= high)),
    }
    assert result.model_dump(include=set(expected)) == pytest.approx(expected)
    assert result.samples[7] == {
        "id": "7",
        "reference": y[7],
        "value": predicted[7],
        "verdict": predictions[7]["verdict"],
    }


def test_the_t_tests_agree_with_scipy():
    draws, outcomes = np.random.default_rng(0), set()
    for size in draws.integers(3, 30, 200):
        predicted = draws.normal(0, 3, size)
        y = 1.12 * predicted + draws.normal(0.5, 1, size)
        line = linregress(predicted, y)
        slope = 2 * t.sf(abs(line.slope - 1) / line.stderr, size - 2) < 0.05
        bias = ttest_1samp(predicted - y, 0).pvalue < 0.05
        assert fit_line(y, predicted).slope_significant == slope
        assert bias_is_significant(y, predicted) == bias
        outcomes.add((slope, bias))
    assert len(outcomes) == 4


def test_rounding_is_no_bias_and_an_exact_offset_is_one():
    y = np.linspace(0.1, 9, 20)
    assert not bias_is_significant(y, y * (1 + 4e-16))
    assert not fit_line(y, y * (1 + 4e-16)).slope_significant
    assert bias_is_significant(y, y + 1)


def test_repeatability_pools_the_groups_and_defaults_to_those_of_the_model():
    model = fit(table_of(x=range(9), y=range(9), cup=[*"aabbccdde"]), {"k": 1}, group="cup")
    table = table_of(
        x=[1, 3, 4, 5, 6, 8, 0],
        y=[2, 2, 5, 5, 5, 8, 0],
        Cup=[*"ppqqq", None, None],
        day=[1, 2, 3, 4, 5, 6, 6],
    )
    assert evaluated(model, table)[0].repeatability == pytest.approx(np.sqrt(4 / 3))
    assert evaluated(model, table, "day")[0].repeatability == pytest.approx(np.sqrt(32))


def test_a_bias_that_only_replicates_make_significant_is_said_to_be_so():
    model = fit(table_of(x=range(9), y=range(9)), {"k": 1})
    x, y = np.repeat([1, 4, 7], 8), np.repeat([2, 3.9, 8], 8)
    result, _ = evaluated(model, table_of(x=x, y=y, cup=x), "cup")
    assert result.bias_significant
    assert codes(result.warnings) == {"replicates_counted"}


def test_each_target_is_scored_on_the_samples_that_have_it():
    training = table_of(x=range(9), y=range(9), kind=[*"aaaabbbbb"])
    model = fit(training, {"k": 1}, target=["y", "kind"])
    result, _ = evaluated(model, table_of(x=[1, 2, 8], y=[2, None, 9], kind=["a", "b", None]))
    assert (result.target, result.n, result.bias) == ("y", 2, -1)
    assert [one["id"] for one in result.targets["y"].samples] == ["0", "2"]
    assert (result.targets["kind"].n_samples, result.targets["kind"].accuracy) == (2, 0.5)
    result, _ = evaluated(model, table_of(x=[1], kind=["a"]))
    assert (result.target, result.accuracy, result.targets["y"].n_samples) == ("kind", 1, 0)


def test_classes_agree_with_scikit_learn_also_for_a_class_never_seen():
    table = spectra_table(50, 1, classes=True)
    table.columns["y"][:2] = "foreign", "foreign"
    result, predictions = evaluated(fit(spectra_table(classes=True)), table)
    y, predicted = table.columns["y"], [one["value"] for one in predictions]
    assert result.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    assert result.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    matrix = metrics.confusion_matrix(y, predicted, labels=list(result.confusion.labels))
    assert result.confusion.matrix == matrix.tolist()


def test_an_undefined_statistic_is_null():
    model = fit(table_of(x=range(5), y=[5] * 5))
    assert model.summary.validation.r2 is None
    result, _ = evaluated(model, table_of(x=[1, None], y=[6, 6]))
    assert (result.n, result.n_unusable, result.rmse) == (1, 1, pytest.approx(1))
    assert (result.r2, result.sep, result.slope) == (None, None, None)
    result, _ = evaluated(model, table_of(x=[None], y=[6]))
    assert (result.n, result.rmse) == (0, None)
