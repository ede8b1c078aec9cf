import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.stats import multivariate_normal
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsRegressor

from app.core.errors import InputError
from app.core.methods import attribute_weights as weights
from app.core.numerics.kernels import squared_distances
from app.core.numerics.ridge import RidgePath
from tests.support.making import fit, table_of, training_set, values


def curved(n_rows, seed=0, width=5):
    """Only the first two features count."""
    draws = np.random.default_rng(seed)
    rows = draws.normal(size=(n_rows, width)) * np.linspace(1, 2, width)
    return rows, np.sin(rows[:, 0]) + rows[:, 1] / 2 + draws.normal(0, 0.05, n_rows)


def answers(rows, y, queries, **recipe):
    model = fit(table_of(rows, y=y), {"normalise": "none", **recipe}, "none")
    return np.array(values(model, table_of(queries)))


@pytest.mark.parametrize(("kernel", "oracle"), [("rbf", RBF), ("matern", Matern)])
def test_kernel_ridge_agrees_with_scikit_learn(kernel, oracle):
    (rows, y), (queries, _) = curved(40), curved(9, 1)
    learner = {"kind": "kernel_ridge", "kernel": kernel, "width": 0.8, "penalty": 0.05}
    similar = oracle(0.8 * np.sqrt(2 * rows.var(axis=0).sum()))
    peer = KernelRidge(alpha=0.05, kernel="precomputed").fit(similar(rows), y - y.mean())
    expected = peer.predict(similar(queries, rows)) + y.mean()
    assert answers(rows, y, queries, learner=learner) == pytest.approx(expected)


def test_kernel_ridge_on_centres_is_close_to_the_exact_fit():
    (rows, y), (queries, _) = curved(2600, width=2), curved(30, 1, width=2)
    learner = {"kind": "kernel_ridge", "width": 0.6, "penalty": 0.01}
    similar = RBF(0.6 * np.sqrt(2 * rows.var(axis=0).sum()))
    duals = np.linalg.solve(similar(rows) + 0.01 * np.eye(2600), y - y.mean())
    expected = similar(queries, rows) @ duals + y.mean()
    assert answers(rows, y, queries, learner=learner) == pytest.approx(expected, abs=0.01)


def test_a_robust_kernel_is_little_moved_by_wrong_reference_values():
    (rows, y), (queries, truth) = curved(120, width=2), curved(100, 1, 2)
    mistyped = y + 3 * (np.arange(120) % 30 == 0)

    def error(targets, robust):
        learner = {"kind": "kernel_ridge", "width": 0.6, "penalty": 0.01, "robust": robust}
        return np.std(answers(rows, targets, queries, learner=learner) - truth)

    assert error(mistyped, robust=True) < 0.5 * error(mistyped, robust=False)
    assert error(y, robust=True) < 1.1 * error(y, robust=False)


def test_closed_form_residuals_and_deviance_agree_with_refitting():
    rows, y = curved(14)
    groups = np.array([9, 9, 9, 1, 2, 7, 7, 3, 4, 4, 5, 9, 6, 8])
    kernel, penalties = RBF(3.0)(rows), np.array([1.0, 1e-3])
    path = RidgePath.of(kernel, penalties)
    residuals, deviances = path.residuals(y[:, None], groups), path.deviances(y[:, None])
    evidence = []
    for penalty, own in zip(penalties, residuals, strict=True):
        for held in groups == np.unique(groups)[:, None]:
            peer = KernelRidge(alpha=penalty, kernel="precomputed")
            peer.fit(kernel[~held][:, ~held], y[~held])
            assert own[held, 0] == pytest.approx(y[held] - peer.predict(kernel[held][:, ~held]))
        covariance = kernel + penalty * np.eye(14)
        scale = y @ np.linalg.solve(covariance, y) / 14
        evidence.append(multivariate_normal(cov=scale * covariance).logpdf(y))
    assert np.diff(deviances) == pytest.approx(-2 / 14 * np.diff(evidence))


@pytest.mark.parametrize(
    ("project", "oracle"),
    [
        ({"kind": "pca"}, PCA(3)),
        ({"kind": "pca", "whiten": True}, PCA(3, whiten=True)),
        ({"kind": "pls"}, PLSRegression(3, scale=False)),
    ],
)
@pytest.mark.parametrize("width", [5, 60])
def test_neighbours_among_scores_agree_with_scikit_learn(project, oracle, width):
    (rows, y), (queries, _) = curved(40, width=width), curved(9, 1, width)
    scores = oracle.fit(rows, y).transform
    peer = KNeighborsRegressor(3, weights="distance").fit(scores(rows), y)
    found = answers(rows, y, queries, project=project | {"components": 3})
    assert found == pytest.approx(peer.predict(scores(queries)))


@pytest.mark.parametrize("width", [5, 30])
def test_local_pls_is_a_weighted_pls_on_the_neighbours(width):
    (rows, y), (queries, _) = curved(60, width=width), curved(4, 1, width)
    expected = []
    for query in queries:
        distances = np.linalg.norm(rows - query, axis=1)
        near = distances.argsort()[:20]
        shares = (1 - (distances[near] / distances[near].max() / 1.1) ** 3) ** 3
        centre, mean = (np.average(part[near], 0, shares) for part in (rows, y))
        # With each row mirrored the means are 0, so scikit-learn's own centring does nothing.
        local = np.column_stack([rows[near] - centre, y[near] - mean]) * shares[:, None] ** 0.5
        local = np.vstack([local, -local])
        fits = [PLSRegression(n, scale=False).fit(local[:, :-1], local[:, -1]) for n in (2, 3, 4)]
        expected.append(mean + np.mean([one.predict([query - centre]) for one in fits]))
    learner = {"kind": "local_pls", "components": 4}
    assert answers(rows, y, queries, k=20, learner=learner) == pytest.approx(expected)


@pytest.mark.parametrize("learner", ["knn", "kernel_ridge"])
def test_learned_weights_shed_features_that_do_not_count(learner):
    (rows, y), (queries, truth) = curved(120, width=8), curved(100, 1, 8)
    given, learned = (
        np.std(answers(rows, y, queries, learner=learner, attribute_weights=how) - truth)
        for how in ("given", "learned")
    )
    assert learned < 0.5 * given


@pytest.mark.parametrize("kernel", [None, "rbf", "matern"])
def test_the_slopes_of_weight_learning_match_differences(kernel):
    rows, y = curved(12)
    samples, targets = training_set(table_of(rows, y=y)).samples, y[:, None]
    loss = (
        weights._evidence(targets, kernel) if kernel else weights._soft_neighbours(targets, samples)
    )
    squares = squared_distances(rows, rows) / 10 * (1 - np.eye(12))
    towards = squared_distances(rows[:, :1], rows[:, :1]) * (1 - np.eye(12))

    def at(point):
        return loss(squares + point[0] * towards, point[1])

    def slopes(point):
        return np.array([np.sum(at(point)[1] * towards), at(point)[2]])

    assert check_grad(lambda point: at(point)[0], slopes, np.array([0.1, -2.0])) < 1e-4


@pytest.mark.parametrize(("transform", "undo"), [("log", np.exp), ("sqrt", np.square)])
def test_a_transform_straightens_the_target_and_answers_in_its_units(transform, undo):
    rows = np.linspace(1, 3, 12)[:, None]
    found = answers(rows, undo(rows[:, 0]), [[1.7]], learner="pls", transform=transform)
    assert found == pytest.approx(undo(1.7))


def test_a_target_with_no_logarithm_is_refused_by_name():
    with pytest.raises(InputError, match="'b' has the target 0"):
        fit(table_of(a=[1, 2, 3], y=[1, 0, 2], id=["a", "b", "c"]), {"transform": "log"})
