import numpy as np
import pytest
from scipy.stats import linregress
from sklearn import metrics

from app.core.model.evaluation import evaluate
from tests.support.making import fit, predict, spectra_table, table_of


def evaluated(model, table):
    target, y = model.training.schema.target.encode(table, "y")
    predictions = predict(model, table)
    return evaluate("name", 1, target, y, predictions), predictions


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
        "coverage": np.mean((low <= y) & (y <= high)),
    }
    assert result.model_dump(include=set(expected)) == pytest.approx(expected)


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
