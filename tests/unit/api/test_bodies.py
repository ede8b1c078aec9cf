"""However samples and options are sent, the answer is the same."""

import json

import pytest

from tests.support.samples import (
    AXIS,
    CAR,
    CARS,
    answered,
    as_csv,
    fit_cars,
    fit_spectra,
    refused,
    spectra,
)
from tests.unit.readers import writers

VALUES, Y = spectra(30)
QUERIES = spectra(3, seed=1)[0]
AS_JSON = json.dumps({"samples": QUERIES.tolist()}).encode()


def labelled(content, label):
    return {"content": content, "headers": {"content-type": label}}


QUERY_BODIES = {
    "unlabelled": {"content": AS_JSON},
    "as curl -d labels it": labelled(AS_JSON, "application/x-www-form-urlencoded"),
    "as a browser labels it": labelled(AS_JSON, "text/plain;charset=UTF-8"),
    "with a BOM": labelled(b"\xef\xbb\xbf" + AS_JSON, "Application/JSON; charset=utf-8"),
    "a bare list": {"json": QUERIES.tolist()},
    "objects": {"json": {"samples": [{"Spectrum": row} for row in QUERIES.tolist()]}},
    "own axes": {
        "json": {
            "axis": [1, 2],
            "samples": [{"spectrum": r[::-1], "axis": list(AXIS[::-1])} for r in QUERIES.tolist()],
        }
    },
    "in chunks": {"content": (AS_JSON[:50], AS_JSON[50:])},
    "csv": labelled(as_csv(QUERIES), "text/csv"),
    "csv in another charset": labelled(
        as_csv(QUERIES).encode("utf-16"), "text/csv; charset=utf-16"
    ),
    "npy": labelled(writers.npy(QUERIES), "application/x-npy"),
    "npy as bytes": labelled(writers.npy(QUERIES), "application/octet-stream"),
    "a file": {"files": {"file": ("q.csv", as_csv(QUERIES))}},
    "a field": {"files": {"file": (None, as_csv(QUERIES))}},
    "files": {"files": [("file", (f"{n}.npy", writers.npy(row))) for n, row in enumerate(QUERIES)]},
}


@pytest.mark.parametrize("form", QUERY_BODIES)
def test_every_form_of_a_query(client, form):
    fit_spectra(client)
    replies = (client.post("/predict", **b) for b in (QUERY_BODIES[form], {"content": AS_JSON}))
    found, expected = ([p["value"] for p in answered(r)["predictions"]] for r in replies)
    assert found == expected
    assert len(found) == 3


RECIPE = {"k": 2, "preprocess": ["snv"]}
TEXT = {"model": "m", "recipe": json.dumps(RECIPE), "validation": "5"}
FIT_BODIES = {
    "form": {"files": {"file": ("t.csv", as_csv(VALUES, Y))}, "data": TEXT | {"target": "Y"}},
    "recipe in a file": {
        "files": {"file": ("t.csv", as_csv(VALUES, Y)), "recipe": ("r.json", TEXT["recipe"])},
        "params": {"model": "m", "validation": 5},
    },
    "raw csv": labelled(as_csv(VALUES, Y), "text/csv") | {"params": TEXT},
    "npy and lists": {
        "files": {"file": ("t.npy", writers.npy(VALUES))},
        "data": TEXT | {"y": json.dumps(Y.tolist()), "axis": json.dumps(AXIS.tolist())},
    },
    "npz": {
        "files": {"file": ("t.npz", writers.npz(spectra=VALUES, y=Y, axis=AXIS))},
        "data": TEXT,
    },
    "references": {
        "files": [
            *(("file", (f"s{n}.csv", as_csv(row[None]))) for n, row in enumerate(VALUES)),
            ("references", ("r.csv", "id;y\n" + "".join(f"S{n};{y}0\n" for n, y in enumerate(Y)))),
        ],
        "data": TEXT | {"decimal": "."},
    },
}


@pytest.mark.parametrize("form", FIT_BODIES)
def test_every_form_of_a_fit(client, form):
    expected = fit_spectra(client, recipe=RECIPE, validation=5)
    found = answered(client.post("/fit", **FIT_BODIES[form]), 201)
    assert found["model"] == "m"
    for field in "recipe", "spectrum", "validation":
        assert found[field] == expected[field]


def test_ignore_is_repeated_or_a_list(client):
    samples = [car | {"[Fe]": n, "b": -n} for n, car in enumerate(CARS)]
    for ignore in ["[Fe]", "b"], '["[Fe]", "b"]':
        reply = client.post("/fit", json=samples, params={"target": "price", "ignore": ignore})
        assert answered(reply, 201)["n_features"] == 2


def test_an_option_given_twice_must_agree(client):
    fit_cars(client)
    answered(client.post("/neighbours?k=2", json={"samples": [CAR], "k": 2}))
    assert "twice" in refused(client.post("/neighbours?k=3", json={"samples": [CAR], "k": 2}))
    assert "twice" in refused(client.post("/neighbours?k=3&k=2", json=[CAR]))


def test_keys_that_differ_in_case_are_one_column_unless_a_sample_has_both(client):
    samples = [{"Co": 1, "CO": 2, "pH": 3}, {"CO": 4, "PH ": 5}]
    shown = answered(client.post("/inspect", json=samples))["samples"]
    assert shown[1] == {"id": "1", "Co": None, "CO": 4, "pH": 5}


def test_an_extra_column_may_hold_anything_but_a_feature_may_not(client):
    fit_cars(client)
    assert answered(client.post("/predict", json=[CAR | {"log": {"a": [1]}}]))["predictions"]
    misspelt = [{"spectra": [n, 2], "y": n} for n in range(4)]
    assert "under `spectrum`" in refused(client.post("/fit?target=y", json=misspelt))


@pytest.mark.parametrize("value", ["null", "true", '"1.5"', "[1]", "NaN", "-Infinity", "9" * 400])
def test_a_spectrum_holds_numbers_only(client, value):
    detail = refused(client.post("/inspect", content=f"[[1, 2, 3], [1, 2, {value}]]"))
    assert "sample 1" in detail
    assert "channel 2" in detail


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "no samples"),
        ({"json": {"samples": []}}, "one or more"),
        ({"json": [1, 2]}, "[[1, 2, 3]]"),
        ({"json": [[1], {"a": 1}]}, "Sample 1 has no list"),
        ({"json": {"samples": [CAR], "axis": [1]}}, "no spectrum"),
        ({"json": {"samples": [CAR], "references": "r.csv"}}, "multipart"),
        ({"content": '{"samples": [{"note": NaN}]}'}, "'note'"),
        ({"content": '{"samples": ['}, "line 1 column 13"),
        ({"content": "[" * 9000}, "JSON"),
        ({"content": "a,b\n1,2\n"}, "text/csv"),
        ({"content": bytes(range(256))}, "JSON"),
        ({"content": b"x", "headers": {"content-encoding": "gzip"}}, "Content-Encoding"),
        (labelled("a,é\n1,2\n".encode("cp1252"), "text/csv"), "`encoding`"),
        (labelled("x", "multipart/form-data"), "boundary"),
        (
            labelled(
                '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\na\n1\n',
                "multipart/form-data; boundary=b",
            ),
            "cut short",
        ),
        ({"files": {"file": (None, "cars.csv")}}, "-F file=@"),
        ({"files": {"upload": ("a.csv", "a\n1\n")}}, "parts `file`"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(client, body, words):
    assert words in refused(client.post("/inspect", **body))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"taget": "price"}, "Did you mean `target`?"),
        ({"recipe": {"learner": {"kind": "neural_net", "hiden": 3}}}, "Did you mean `hidden`?"),
        ({"recipe": [{}, {"k": 0}]}, "`recipe[1].k` cannot be 0"),
        ({"recipe": {"learner": "svm"}}, "'kernel_ridge'"),
        ({"recipe": {"preprocess": ["crop"]}}, "`recipe.preprocess[0].ranges` is missing"),
        ({"recipe": "pls"}, '{"learner": "pls"}'),
        ({"columns": {"colour": {"kind": "text"}}}, "`columns.colour.kind`"),
        ({"columns": {"price": {"weight": 2}}}, "is the target"),
        ({"validation": "x" * 100_000}, "'leave_one_out'"),
        ({"model": "../outside"}, "cannot name a model"),
        ({"x" * 100_000: 1}, "Unknown option"),
    ],
)
def test_a_bad_option_is_named(client, options, words):
    body = {"samples": CARS, "target": "price", **options}
    assert words in refused(client.post("/fit", json=body))
    assert client.get("/models").json()["models"] == client.get("/jobs").json()["jobs"] == []
