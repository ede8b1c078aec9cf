import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from benchmarks.support.faults import faulty
from benchmarks.support.simulate import Mixtures
from tests.support.samples import post, warning_codes

MIXTURES = Mixtures(channels=120)
SPECTRA, Y = MIXTURES.draw(80)
IDS = [f"s{row}" for row in range(80)]


def scans(spectra=SPECTRA, ids=None, **columns):
    ids = ids or [f"s{row}" for row in range(len(spectra))]
    return [
        {"id": ids[row], "spectrum": one.tolist()} | {k: cells[row] for k, cells in columns.items()}
        for row, one in enumerate(spectra)
    ]


def explore(client, samples, status=200, **options):
    return post(client, "/explore", status, samples=samples, **options)


def not_ok(reply):
    return {one["id"]: one["verdict"] for one in reply["samples"] if one["verdict"] != "ok"}


def kennard_stone(points, count, known=()):
    distances = cdist(points, points)
    chosen = list(known or np.unravel_index(distances.argmax(), distances.shape))
    while len(chosen) < count + len(known):
        chosen.append(distances[chosen].min(axis=0).argmax())
    return chosen[len(known) :]


def test_scores_are_those_of_a_pca_and_nothing_is_stored(client):
    reply, peer = explore(client, scans(), components=4), PCA(4, svd_solver="full").fit(SPECTRA)
    assert reply["explained"] == pytest.approx(peer.explained_variance_ratio_)
    assert np.allclose([one["scores"] for one in reply["samples"]], peer.transform(SPECTRA))
    assert (reply["selected"], reply["duplicates"], reply["warnings"]) == ([], [], [])
    assert not_ok(reply) == {}
    assert client.get("/models").json()["models"] == []


def test_kennard_stone_equals_brute_force(client):
    reply = explore(client, scans(), select=30, method="kennard_stone")
    assert reply["selected"] == [IDS[row] for row in kennard_stone(SPECTRA, 30)]


@pytest.mark.parametrize("method", ["auto", "kennard_stone"])
def test_a_short_list_begins_a_longer_one_in_any_order_of_rows(client, method):
    whole = explore(client, scans(), select=80, method=method)["selected"]
    assert sorted(whole) == sorted(IDS)
    assert explore(client, scans(), select=1, method=method)["selected"] == whole[:1]
    assert set(explore(client, scans()[::-1], select=9, method=method)["selected"]) == {*whole[:9]}


@pytest.mark.parametrize("fault", ["Foreign peak", "Intensity × 10", "Closed shutter", "Reversed"])
@pytest.mark.parametrize("count", [1, 5])
def test_faulty_scans_are_named_and_never_chosen(client, fault, count):
    spectra = SPECTRA.copy()
    spectra[:count] = faulty(spectra[:count])[fault]
    reply = explore(client, scans(spectra), select=80)
    assert list(not_ok(reply)) == IDS[:count]
    assert all(one["flags"] for one in reply["samples"][:count])
    assert sorted(reply["selected"]) == sorted(IDS[count:])
    assert warning_codes(reply) == {"fewer_selected"}


def test_scans_with_the_very_same_foreign_band_do_not_vouch_for_each_other(client):
    spectra = SPECTRA.copy()
    spectra[:4, 60:62] += 0.5
    reply = explore(client, scans(spectra))
    assert not_ok(reply) == dict.fromkeys(IDS[:4], "outlier")
    assert "near 6" in reply["samples"][0]["flags"][0]["detail"]


def test_a_copy_is_never_chosen_and_its_original_comes_last(client):
    best = IDS.index(explore(client, scans(), select=1)["selected"][0])
    reply = explore(client, scans(np.vstack([SPECTRA, SPECTRA[best]])), select=81)
    assert reply["duplicates"] == [[IDS[best], "s80"]]
    assert (len(reply["selected"]), reply["selected"][-1]) == (80, IDS[best])


@pytest.mark.parametrize("marked_by", ["id", "group", "nothing"])
def test_replicates_count_once(client, marked_by):
    spectra = np.repeat(Mixtures(channels=120, noise=0.03).draw(20)[0], 3, axis=0)
    spectra += np.random.default_rng(0).normal(0, 0.001, spectra.shape)
    ids = [str(row // 3 * 3 if marked_by == "id" else row) for row in range(60)]
    options = {"group": "jar"} if marked_by == "group" else {}
    reply = explore(
        client, scans(spectra, ids, jar=[n // 3 for n in range(60)]), select=20, **options
    )
    assert sorted(int(one) // 3 for one in reply["selected"]) == list(range(20))
    assert warning_codes(reply) == ({"likely_replicates"} if marked_by == "nothing" else set())


@pytest.mark.parametrize("method", ["auto", "kennard_stone"])
def test_awkward_sets_get_a_clear_answer(client, method):
    for count in 1, 2, 3:
        few = explore(client, scans(SPECTRA[:count]), select=5, method=method)
        assert (len(few["selected"]), len(few["explained"])) == (count, count - 1)
        assert warning_codes(few) == {"too_few_samples", "fewer_selected"}
    alike = explore(client, scans(SPECTRA[[0] * 30]), select=5, method=method)
    assert (alike["selected"], alike["duplicates"], alike["explained"]) == (["s0"], [IDS[:30]], [])
    assert warning_codes(alike) == {"all_alike", "fewer_selected"}
    blank = explore(client, scans(0 * SPECTRA), select=5, method=method)
    assert (blank["selected"], set(not_ok(blank).values())) == ([], {"unusable"})


def test_a_table_is_covered_and_its_faulty_rows_are_named(client):
    draws = np.random.default_rng(0)
    rows = [
        {"id": f"s{n}", "kind": "abc"[n % 3], "length": size, "mass": size * draws.normal(5, 0.1)}
        for n, size in enumerate(draws.uniform(10, 20, 90))
    ]
    rows[0]["mass"] *= 1000
    rows[1] = {"id": "s1", "kind": "a"}
    reply = explore(client, rows, select=9)
    assert not_ok(reply) == {"s0": "outlier", "s1": "unusable"}
    assert "'mass'" in reply["samples"][0]["flags"][0]["detail"]
    chosen = [one for one in rows if one["id"] in reply["selected"]]
    for kind in "abc":
        lengths = [one["length"] for one in chosen if one["kind"] == kind]
        assert min(lengths) < 14 < 16 < max(lengths)


def test_a_file_with_a_bad_row_is_explored_under_skip_bad(client):
    lines = [
        ["id", *map(str, MIXTURES.axis)],
        *([a, *b] for a, b in zip(IDS, SPECTRA, strict=True)),
    ]
    lines[1][5] = "oops"
    files = {"file": ("scans.csv", "\n".join(",".join(map(str, line)) for line in lines))}
    assert client.post("/explore", files=files).status_code == 422
    reply = client.post("/explore", files=files, data={"skip_bad": "true", "select": "3"}).json()
    assert (len(reply["samples"]), len(reply["skipped"]), len(reply["selected"])) == (79, 1, 3)


@pytest.fixture
def fitted(client):
    post(client, "/fit", 201, samples=scans(SPECTRA[:50], IDS[:50]), y=Y[:50].tolist(), recipe={})
    return client


def test_with_a_model_the_new_kind_of_sample_comes_first_but_not_a_faulty_scan(fitted):
    new = SPECTRA[50:].copy()
    new[:10] += np.linspace(0.1, 0.5, 10)[:, None] * Mixtures(1, 120).pure_spectra()[0]
    new[10], new[11] = new[10, ::-1], SPECTRA[3]
    reply = explore(fitted, scans(new, IDS[50:]), model="default", select=30)
    assert reply["selected"][0] in IDS[50:60]
    assert (not_ok(reply), reply["duplicates"]) == ({"s60": "outlier"}, [["s3", "s61"]])
    assert set(reply["selected"]) == set(IDS[50:]) - {"s60", "s61"}


def test_with_a_model_kennard_stone_goes_on_from_its_samples(fitted):
    options = {"model": "default", "select": 10, "method": "kennard_stone"}
    reply = explore(fitted, scans()[50:], **options)
    assert reply["selected"] == [IDS[row] for row in kennard_stone(SPECTRA, 10, range(50))]


def test_the_loop_from_recorded_results_to_an_addition(fitted):
    assert "`record`" in post(fitted, "/explore", 422, results=True)["detail"]
    post(fitted, "/predict", samples=scans()[50:], record=True)
    chosen = post(fitted, "/explore", results=True, select=5)["selected"]
    assert chosen == explore(fitted, scans()[50:], model="default", select=5)["selected"]
    values = [{"id": one, "y": Y[IDS.index(one)]} for one in chosen]
    post(fitted, "/models/default/references", samples=values)
    assert post(fitted, "/models/default/samples", 201, results=chosen)["n_samples"] == 55
    rest = fitted.post("/explore?results=true&select=5", json={}).json()
    assert {one["id"] for one in rest["samples"]} == set(IDS[50:]) - set(chosen)


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        ({"select": 0}, 422, "select"),
        ({"method": "best"}, 422, "kennard_stone"),
        ({"model": "absent"}, 404, "absent"),
        ({"results": True}, 422, "alone"),
        ({"since": "2026-01-01"}, 422, "results"),
        ({"model": "default", "ignore": ["id"]}, 422, "ignore"),
    ],
)
def test_a_bad_request_names_its_cause(fitted, options, status, word):
    assert word in explore(fitted, scans(SPECTRA[:3]), status, **options)["detail"]
