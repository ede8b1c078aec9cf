import numpy as np
import pytest

from app.core.diagnostics.intervals import Intervals
from tests.support.making import codes, fit, predict, spectra_table


def test_the_width_is_the_conformal_quantile_of_the_errors():
    errors = np.random.default_rng(0).permutation(39) + 1.0
    intervals = Intervals.fit(np.zeros(39), errors, 39)
    widths = [intervals.half_widths(np.zeros(1), level)[0] for level in (0.5, 0.9, 0.95, 0.975)]
    assert widths == [20, 36, 38, 39]


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_coverage_is_as_asked_with_heavy_tails(confidence):
    draws, covered = np.random.default_rng(0), []
    for _ in range(300):
        intervals = Intervals.fit(draws.standard_t(2, 39), np.zeros(39), 39)
        covered.append(
            np.abs(draws.standard_t(2, 50)) <= intervals.half_widths(np.zeros(50), confidence)
        )
    assert np.mean(covered) == pytest.approx(confidence, abs=0.015)


def test_widths_grow_with_the_value_only_where_errors_do():
    draws = np.random.default_rng(0)
    prices, noise, ends = draws.uniform(1, 100, 900), draws.normal(0, 0.1, 900), np.array([20, 80])
    growing = Intervals.fit(prices * (1 + noise), prices, 900).half_widths(ends, 0.95)
    even = Intervals.fit(prices + noise, prices, 900).half_widths(ends, 0.95)
    assert growing == pytest.approx(0.196 * ends, rel=0.1)
    assert even == pytest.approx([0.196, 0.196], rel=0.1)


@pytest.mark.parametrize("recipe", [{}, {"learner": "pls"}])
def test_a_model_covers_fresh_samples(recipe):
    model, fresh = fit(spectra_table(80), recipe), spectra_table(400, 1)
    low, high = np.array([one["interval"] for one in predict(model, fresh)]).T
    assert 0.84 <= np.mean((low <= fresh.columns["y"]) & (fresh.columns["y"] <= high)) <= 0.97


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (spectra_table(8), {}, "needs 9 validated samples"),
        (spectra_table(24, g=np.arange(24) // 4), {"group": "g"}, "the model has 6"),
        (spectra_table(24), {"validation": "none"}, "not validated"),
    ],
)
def test_a_missing_interval_comes_with_its_reason(table, options, words):
    [one] = predict(fit(table, **options), spectra_table(1, 1))
    assert one["interval"] is None
    assert any(flag.code == "no_interval" and words in flag.detail for flag in one["flags"])


def test_just_enough_samples_give_an_interval():
    [one] = predict(fit(spectra_table(9)), spectra_table(1, 1))
    assert one["interval"][0] < one["value"] < one["interval"][1]
    assert "no_interval" not in codes(one["flags"])
