"""Asking about one answer of a file again: its `rows`, its sample as read, and its version."""

import numpy as np
import pytest

from .test_reporting import NEW, PLS, Y, fit, post, predict, rescans, samples, spiked

AXIS = list(range(400, 520, 2))


def table(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def ask(client, content, **options):
    reply = client.post("/predict", files={"file": ("new.csv", content)}, data=options)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_rows_lead_from_each_answer_back_to_its_scans(client):
    fit(client)
    spectra, ids = rescans(NEW[:2])
    spectra[4] = spiked(spectra[4])
    scans = [{"id": "bad", "spectrum": [1, 2]}, *samples(spectra, id=ids)]
    assert "rows" not in post(client, "/predict", samples=scans[1:])
    reply = post(client, "/predict", samples=scans, skip_bad=True)
    assert reply["rows"] == [[row] for row in range(1, 7)]

    options = {"samples": scans, "skip_bad": True, "average": True, "explain": True}
    reply = post(client, "/predict", **options, spectra=True)
    assert reply["rows"] == [[1, 3], [2, 4, 6]]
    [alone] = post(client, "/predict", **options, spectra=True, rows="2,4,6")["predictions"]
    among = reply["predictions"][1]
    assert alone["value"] == pytest.approx(among["value"])
    assert [one["id"] for one in alone["neighbours"]] == [one["id"] for one in among["neighbours"]]
    most_unusual = np.argmax([one["novelty"] for one in predict(client, scans[2::2])])
    assert among["spectrum"] == pytest.approx(scans[2::2][most_unusual]["spectrum"], abs=1e-6)


def test_a_spectrum_comes_back_on_the_models_axis_and_in_its_units(client):
    absorbances = np.abs(NEW) / np.abs(NEW).max()
    known = samples(absorbances, y=Y[: len(NEW)])
    post(client, "/fit", 201, samples=known, axis=AXIS, signal="absorbance", recipe=PLS)
    sent = {"samples": samples(100 * 10 ** -absorbances[:1, ::-1]), "axis": AXIS[::-1]}
    reply = post(client, "/predict", **sent, signal="transmittance", spectra=True, record=True)
    assert reply["axis"] == AXIS
    assert reply["predictions"][0]["spectrum"] == pytest.approx(absorbances[0], abs=1e-5)
    [result] = client.get("/models/default/results").json()["results"]
    assert not {"spectrum", "columns"} & set(result)


@pytest.fixture
def dated(client):
    rows = [(f"2024-{month:02}-01", f"{month} kg", "red", month) for month in range(1, 13)]
    rows[0] = (*rows[0][:2], "blue", 1)
    files = {"file": table([("made", "mass", "colour", "price"), *rows])}
    client.post("/fit", files=files, data={"target": "price"}).raise_for_status()
    return client


def test_features_come_back_as_they_were_read(dated):
    rows = [("MADE", "mass", "colour"), ("3 Feb 2024", "2 kg", "RED"), ("", "3 kg", "green")]
    reply = ask(dated, table(rows), spectra=True)
    assert "axis" not in reply
    assert [one["columns"] for one in reply["predictions"]] == [
        {"made": "2024-02-03", "mass": 2, "colour": "red"},
        {"made": None, "mass": 3, "colour": "green"},
    ]


def test_a_chosen_row_is_read_as_it_is_among_the_others(dated):
    content = table(
        [("made", "mass", "colour"), ("01/09/2024", 2, "red"), ("25/03/2024", 3, "red")]
    )
    [alone] = ask(dated, content, rows="0", spectra=True)["predictions"]
    assert alone["columns"]["made"] == "2024-09-01"
    assert alone["value"] == ask(dated, content)["predictions"][0]["value"]


@pytest.mark.parametrize("route", ["/predict", "/evaluate"])
def test_if_match_keeps_a_model_that_was_fitted_again_from_answering(client, route):
    seen = fit(client)["fingerprint"]
    body = {"samples": samples(NEW, y=Y[: len(NEW)]), "version": 1}
    headers = {"If-Match": f'"{seen}"'}
    fit(client, y=Y + 1)
    assert client.post(route, json=body, headers=headers).json()["fingerprint"] == seen

    client.delete("/models/default").raise_for_status()
    assert fit(client, y=2 * Y)["version"] == 1
    assert client.post(route, json=body | {"record": True}, headers=headers).status_code == 412
    assert client.get("/models/default/results").json()["total"] == 0
