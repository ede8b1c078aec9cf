import numpy as np
import pytest

from tests.support.making import fit, mixed_table, neighbours, predict, spectra_table, table_of

MEMBERS = [{"k": 2}, {"k": 5, "distance": "manhattan", "weighting": "uniform"}]
BY_NEIGHBOURS = [
    {},
    {"k": 4, "weighting": "uniform"},
    {"attribute_weights": "learned"},
    {"project": {"kind": "pls", "components": 2}},
    {"learner": {"kind": "ensemble", "members": MEMBERS, "weights": [1, 3]}},
]


@pytest.mark.parametrize("recipe", BY_NEIGHBOURS)
@pytest.mark.parametrize("make", [spectra_table, mixed_table])
def test_a_knn_answer_can_be_recomputed(recipe, make):
    for one in predict(fit(make(), recipe, "none"), make(6, 1), explain=True):
        assert sum(near["weight"] for near in one["neighbours"]) == pytest.approx(1)
        terms = [near["weight"] * near["target"] for near in one["neighbours"]]
        assert sum(terms) == pytest.approx(one["value"])


def test_a_vote_can_be_recomputed():
    for one in predict(fit(mixed_table(classes=True)), mixed_table(6, 1), explain=True):
        for label, share in one["probabilities"].items():
            votes = [near["weight"] for near in one["neighbours"] if near["target"] == label]
            assert sum(votes) == pytest.approx(share)


def test_other_learners_show_their_neighbours_without_weights():
    model, query = fit(spectra_table(), {"learner": "pls"}, "none"), spectra_table(1, 1)
    shown, [found] = (
        predict(model, query, explain=True)[0]["neighbours"],
        neighbours(model, query, 3),
    )
    assert [(near["id"], near["weight"]) for near in shown] == [(n["id"], None) for n in found]
    assert [near["distance"] for near in shown] == pytest.approx([n["distance"] for n in found])


def test_columns_share_the_squared_distance():
    model = fit(table_of(a=[0, 10], b=[0, 10], c=["x", "y"], y=[1.5, 2.5]), {"k": 1})
    [near] = predict(model, table_of(a=[3], b=[4], c=["x"]), explain=True)[0]["neighbours"]
    assert near["distance"] == pytest.approx(0.5)
    shares = [(cause["column"], cause["share"]) for cause in near["contributions"]]
    assert shares == [("b", pytest.approx(0.64)), ("a", pytest.approx(0.36))]


@pytest.mark.parametrize("project", ["none", {"kind": "pca", "components": 20}])
def test_the_band_behind_a_distance_is_named(project):
    table = spectra_table()
    [block], recipe = table.spectra, {"normalise": "none", "k": 1, "project": project}
    channel = block.values.std(axis=0).argmax()
    query = block.values[:1] + 0.05 * (np.arange(80) == channel)
    [near] = predict(fit(table, recipe, "none"), table_of(query), explain=True)[0]["neighbours"]
    low, high = near["contributions"][0]["band"]
    assert low <= block.axis[channel] <= high


def test_an_unusable_sample_does_not_shift_the_others():
    model, [block] = fit(spectra_table(), {"preprocess": ["snv"]}), spectra_table().spectra
    blank, known = predict(model, table_of([np.zeros(80), block.values[5]]), explain=True)
    assert (blank["neighbours"], known["neighbours"][0]["index"]) == ([], 5)
