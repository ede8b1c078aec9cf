"""How much each member of an ensemble counts for a query."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from app.core.methods.recipe import Recipe
from app.core.training.pooling import Pooling
from tests.support.making import fit, predict, stored_and_loaded, table_of, values


def pooled(stiff, flexible=(), remoteness=0.0, tolerance=1.0):
    members = [Recipe(tolerance=tolerance)] * len(stiff)
    members += [Recipe(tolerance=tolerance, fades=True)] * len(flexible)
    outputs = np.array([*stiff, *flexible], float)
    pooling = Pooling.of(members, [1 / len(members)] * len(members))
    return pooling.weights(outputs[:, None, None], np.array([remoteness]))[:, 0] @ outputs


def test_a_member_that_fades_counts_near_the_data_and_gives_way_far_from_it():
    x, queries = np.arange(21.0), np.array([10.25, 23, 120])
    members = [{"k": 1, "fades": True}, {"learner": "pls"}]
    recipe = {"normalise": "none", "learner": {"kind": "ensemble", "members": members}}
    model = stored_and_loaded(fit(table_of(x=x, y=2 * x), recipe, "none"))
    kept = 1 / (1 + np.array([0, 2, 99]) ** 2)
    expected = (kept * [20, 40, 40] + 2 * queries) / (kept + 1)
    assert values(model, table_of(x=queries)) == pytest.approx(expected)


def test_without_a_tolerance_it_is_the_plain_mean():
    assert pooled([1, 2, 60], tolerance=None) == pytest.approx(21)


def test_one_wild_member_pulls_as_in_a_pseudo_huber_mean():
    outputs = np.array([9.5, 10, 10.2, 10.4, 11, 10.1, 40])
    best = minimize_scalar(lambda mean: np.sqrt(1 + ((outputs - mean) / 2) ** 2).sum()).x
    assert pooled(outputs) == pytest.approx(best, abs=0.05)


def test_far_away_stiff_members_are_followed_only_if_they_agree():
    flexible = [20, 21, 19]
    assert pooled([50, 50.5, 49.5], flexible, remoteness=4) == pytest.approx(50, abs=1)
    assert pooled([50, 80, 35], flexible, remoteness=4) == pytest.approx(20, abs=1)


def test_a_rough_stiff_members_usual_error_does_not_count_against_a_precise_one():
    members = [Recipe(tolerance=0.1), Recipe(tolerance=3), Recipe(tolerance=0.5, fades=True)]
    outputs = np.array([10.0, 13.0, 10.5])[:, None, None]
    weights = Pooling.of(members, [0.9, 0.01, 0.09]).weights(outputs, np.zeros(1))
    assert weights[0, 0] > 0.9


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_unit_of_the_target_does_not_matter(unit):
    stiff, flexible = np.array([3, 5, 9]), np.array([4, 4.5])
    scaled = pooled(stiff * unit, flexible * unit, 2, tolerance=unit)
    assert scaled / unit == pytest.approx(pooled(stiff, flexible, 2))


def test_extreme_outputs_give_a_finite_answer():
    assert np.isfinite(pooled([1e150, -1e150], [0], np.inf, tolerance=1e-100))


def test_the_weights_that_explain_an_answer_are_those_that_made_it():
    x = np.arange(12.0)
    members = [{"k": 1, "fades": True}, {"k": 4}, {"k": 9}]
    recipe = {"tolerance": 1, "normalise": "none"}
    recipe["learner"] = {"kind": "ensemble", "members": members}
    [answer] = predict(fit(table_of(x=x, y=x**2), recipe, "none"), table_of(x=[14]), explain=True)
    made = sum(one["weight"] * one["target"] for one in answer["neighbours"])
    assert made == pytest.approx(answer["value"])
