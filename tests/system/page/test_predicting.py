import csv

import pytest

from .making import AXIS, mixtures, write_scan, write_table


@pytest.mark.usefixtures("curl")
def test_typed_columns_and_their_curl_command(user, server, tmp_path):
    user.refusals = {422}
    user.open("models/cars/predict")
    user.field("km").fill("far")
    user.field("fuel").fill("driver's gas")
    user.press("Predict")
    user.sees_error("'far' is not a number")

    user.field("km").fill("30000")
    user.press("Predict")
    shown = user.figures("The typed sample")
    user.sees("'doors' is missing")
    sample = {"km": 30000, "fuel": "driver's gas", "doors": None}
    reply = server.client.post("/predict", json={"model": "cars", "samples": [sample]}).json()
    assert float(shown["Predicted price"]) == pytest.approx(reply["predictions"][0]["value"], abs=1)
    assert user.run_copied_command(tmp_path) == reply


@pytest.mark.usefixtures("curl")
def test_the_curl_command_for_a_file_with_an_awkward_name(user, tmp_path):
    scan = write_scan(tmp_path / "Ann's scan; $HOME, é.txt", mixtures(1, seed=1)[0])
    user.open("models/mixtures/predict")
    user.field("Confidence of the interval").select_option("80%")
    user.drop(scan)
    shown = user.figures(f"Sample {scan.stem}")
    (answer,) = user.run_copied_command(tmp_path)["predictions"]
    assert answer["id"] == scan.stem
    ends = [float(end) for end in shown["80% interval"].split(" to ")]
    assert ends == pytest.approx(answer["interval"], abs=0.01)


def test_a_batch_is_filtered_saved_and_printed_whole(user, server, tmp_path):
    rows = mixtures(60, seed=1)
    rows[0]["id"] = '=HYPERLINK("x"),1'
    rows[-1] |= {x: 10 * rows[-1][x] for x in AXIS}
    batch = write_table(tmp_path / "batch.csv", rows)
    reply = server.client.post("/predict?model=mixtures", files={"file": batch.read_bytes()})
    answers = reply.json()["predictions"]
    user.open("models/mixtures/predict")
    user.choose(batch)

    with user.page.expect_download() as download:
        user.press("Save as CSV")
    saved = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert saved[0]["id"] == "'" + rows[0]["id"]
    assert [(float(row["sugar"]), float(row["lower 95%"]), row["verdict"]) for row in saved] == [
        (one["value"], one["interval"][0], one["verdict"]) for one in answers
    ]

    user.page.emulate_media(media="print")
    assert [row[0] for row in user.rows("Predictions")] == [row["id"] for row in rows]
    user.page.emulate_media(media="screen")

    user.page.get_by_label("not ok").check()
    doubtful = [one["id"] for one in answers if one["verdict"] != "ok"]
    assert [row[0] for row in user.rows("Predictions")] == doubtful
    user.press("s59")
    user.sees("Do not trust the value.")
    reply = server.client.post("/neighbours?model=mixtures", files={"file": batch.read_bytes()})
    nearest = [one["id"] for one in reply.json()["results"][-1]["neighbours"]]
    assert [row[0] for row in user.rows("Neighbours")] == nearest


def test_an_error_replaces_the_last_answer(user, tmp_path):
    user.refusals = {404, 422}
    user.open("models/mixtures/predict")
    user.choose(write_scan(tmp_path / "good.txt", mixtures(1)[0]))
    user.chart("The sample's spectrum over its neighbours'")
    (cut := tmp_path / "cut.spc").write_bytes(b"\x00\x4b" + bytes(100))
    user.choose(cut)
    user.sees_error("cut.spc")
    assert user.card("Sample good").count() == 0
    user.open("models/absent")
    user.sees_error("absent")
