"""Recording, listing and deleting, on both databases."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from benchmarks.support.routine import Lab, make_samples, ok


def test_an_answer_is_kept_as_it_was_given(lab):
    reply = lab.record(make_samples(3, 1), measured="2026-03-01T10:30:00+02:00")
    origin = {"version": 1, "fingerprint": reply["fingerprint"], "instrument": None}
    rest = {"references": {}, "reference_history": [], "in_training": False, "history": []}
    rest |= dict.fromkeys(("candidate", "check", "void"), False)
    expected = [
        one | origin | rest | {"measured": "2026-03-01T08:30:00Z"} for one in reply["predictions"]
    ]
    assert reply["recorded"]
    assert lab.results() == {"model": "meat", "total": 3, "results": expected[::-1]}


def test_the_setting_is_the_default_and_the_predict_key_may_record(database_url, start):
    keys = {"api_key": "a" * 20, "predict_key": "p" * 20}
    lab = Lab(start(database_url=database_url, record=True, **keys))
    lab.client.headers["Authorization"] = f"Bearer {keys['api_key']}"
    lab.fit()
    lab.client.headers["Authorization"] = f"Bearer {keys['predict_key']}"
    assert lab.record(make_samples(1, 1), record=None)["recorded"]
    assert not lab.record(make_samples(1, 2), record=False)["recorded"]
    assert lab.ids() == ["1-0"]
    assert lab.try_references(make_samples(1, 1)).status_code == 403
    assert lab.client.delete("/models/meat/results").status_code == 403


def test_every_filter_agrees_with_going_through_all_results(lab):
    for day in 3, 1, 2:
        samples = make_samples(4, day) + make_samples(2, 9, prefix="Odd_", offset=3.0)
        lab.record(samples, measured=f"2026-03-0{day}")
    lab.references(make_samples(3, 2))
    everything = lab.results()["results"]
    assert [one["measured"][9] for one in everything] == [*"333333222222111111"]
    filters = [
        ({"id": "Odd_-1"}, lambda one: one["id"] == "Odd_-1"),
        ({"id": "odd_-1"}, lambda one: False),
        ({"search": "oDD"}, lambda one: "Odd" in one["id"]),
        ({"search": "_"}, lambda one: "_" in one["id"]),
        ({"verdict": "outlier"}, lambda one: one["verdict"] == "outlier"),
        ({"referenced": True}, lambda one: one["references"]),
        (
            {"referenced": False, "verdict": "ok"},
            lambda one: one["verdict"] == "ok" and not one["references"],
        ),
        ({"since": "2026-03-02", "until": "2026-03-02"}, lambda one: one["measured"][9] == "2"),
        ({"since": "2026-03-03T00:30+01:00"}, lambda one: one["measured"][9] == "3"),
        ({"instrument": "line2"}, lambda one: False),
    ]
    for options, passes in filters:
        expected = list(filter(passes, everything))
        page = lab.results(offset=1, limit=4, **options)
        assert (page["total"], page["results"]) == (len(expected), expected[1:5]), options


def test_deleting_up_to_a_time(lab, monkeypatch):
    monkeypatch.setattr("app.store.results.writing._DELETED_AT_ONCE", 2)
    for day in 1, 2:
        lab.day(day, make_samples(5, day))
    reply = lab.client.delete("/models/meat/results?until=2026-03-02")
    assert ok(reply)["deleted"] == 5
    assert lab.results(referenced=True)["total"] == 5
    assert {name[0] for name in lab.ids()} == {"2"}
    assert ok(lab.client.delete("/models/meat/results"))["deleted"] == 5
    assert lab.monitor()["state"] == "no_data"


def test_a_request_sent_again_with_its_key_is_recorded_once(lab):
    lab.client.headers["Idempotency-Key"] = "scan-1"
    for seed in 1, 1, 2:
        assert lab.record(make_samples(1, seed))["recorded"]
    assert lab.ids() == ["2-0", "1-0"]


def test_an_evaluation_records_its_references(lab):
    samples = make_samples(4, 1)
    assert lab.record(samples, "/evaluate")["recorded"]
    found = [one["references"] for one in lab.results()["results"]]
    assert found[::-1] == [{"fat": one["fat"]} for one in samples]


def test_users_text_stays_text(lab):
    ids = ["007", "=1+1", "1e5", "{=A1}", "http://x", "<r>&</r>", "größe\0", "a;=b", "'; --"]
    samples = [one | {"id": name} for one, name in zip(make_samples(9, 1), ids, strict=True)]
    lab.record(samples)
    assert lab.ids()[::-1] == ids
    assert all(lab.ids(id=name) == [name] for name in ids)
    book = lab.client.get("/models/meat/results?format=xlsx").content
    _, *cells = openpyxl.load_workbook(io.BytesIO(book)).active["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[::-1]] == [name.replace("\0", "\\x00") for name in ids]
    text = lab.client.get("/models/meat/results?format=csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))[::-1]
    assert [rows[row]["id"] for row in (0, 1, 7)] == ["007", "'=1+1", "a;'=b"]
    assert float(rows[0]["value"]) == lab.results(id="007")["results"][0]["value"]


def test_the_laboratorys_values_are_matched_and_corrected(lab):
    lab.record(make_samples(3, 1))
    rows = [{"id": "1-0", "fat": 11.5}, {"id": "1-1", "fat": None}, {"id": "lost", "fat": 2}]
    reply = lab.references(rows)
    assert (reply["matched"], reply["unmatched"]) == (1, ["lost"])
    assert "1-1" in reply["warnings"][0]["detail"]
    for _ in range(2):
        lab.references([{"id": "1-0", "fat": 12.5}])
    (result,) = lab.results(referenced=True)["results"]
    assert result["references"] == {"fat": 12.5}
    assert [one["value"] for one in result["reference_history"]] == [11.5, 12.5]


def test_a_sheet_as_people_save_it(lab):
    for name, sample in zip(("Scan1", "007"), make_samples(2, 1), strict=True):
        text = "".join(f"{x}\t{y}\n" for x, y in enumerate(sample["spectrum"]))
        options = {"model": "meat", "record": "true"}
        ok(lab.client.post("/predict", data=options, files={"file": (f"{name}.txt", text)}))
    sheet = "By;Sample;FAT\nAB;SCAN1.txt;12,5\n\nAB;007;13,5\nCD;7;1,5\n"
    reply = ok(lab.client.post("/models/meat/references", files={"file": ("lab.csv", sheet)}))
    assert (reply["matched"], reply["unmatched"]) == (2, ["7"])
    assert [one["references"]["fat"] for one in lab.results()["results"]] == [13.5, 12.5]


def test_an_id_that_is_used_again(lab):
    (sample,) = make_samples(1, 1)
    for month in 1, 3:
        lab.record([sample], measured=f"2026-0{month}-01")
        lab.record([{"spectrum": sample["spectrum"]}], measured=f"2026-0{month}-02")
    reply = lab.references([sample, {"id": 0, "fat": 1}])
    assert (reply["n_results"], reply["warnings"][0]["code"]) == (3, "repeated_id")
    lab.references([sample | {"fat": 2}], until="2026-02-01")
    found = [one["references"].get("fat") for one in lab.results()["results"]]
    assert found == [1, sample["fat"], None, 2]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([{"id": "1-0", "fat": 1}, {"id": "1-0", "fat": 2}], "two values"),
        ([{"id": "1-0", "fat": 1}, {"id": "", "fat": 2}], "no id"),
        ([{"id": "1-0", "fat": 1}, {"id": "1-1", "fat": "much"}], "much"),
        ([{"id": "1-0", "salt": 1}], "fat"),
        ([{"fat": 1}], "ids"),
    ],
)
def test_a_bad_sheet_changes_nothing(start, rows, words):
    lab = Lab(start())
    lab.fit()
    lab.record(make_samples(2, 1))
    reply = lab.try_references(rows)
    assert (reply.status_code, words in reply.json()["detail"]) == (422, True)
    assert lab.results(referenced=True)["total"] == 0


def test_checked_results_become_the_samples_that_sending_them_would_make(lab):
    samples = make_samples(4, 1)
    lab.record(samples)
    lab.references(samples[:3])
    for ids, words in (["1-3"], "no reference"), (["lost"], "No recorded"):
        reply = lab.client.post("/models/meat/samples", json={"results": ids})
        assert (reply.status_code, words in reply.json()["detail"]) == (422, True)
    report = ok(lab.client.post("/models/meat/samples?results=1-0&results=1-2"))
    assert report["change"]["ids"] == ["1-0", "1-2"]
    added = ok(lab.client.get("/models/meat/samples?offset=60"))["samples"]
    for stored, sent in zip(added, samples[::2], strict=True):
        assert stored["target"] == sent["fat"]
        np.testing.assert_array_equal(stored["spectrum"], sent["spectrum"])
    assert [one["in_training"] for one in lab.results()["results"]] == [False, True, False, True]


def test_results_of_a_table_from_a_file_become_samples(lab):
    rows = [{"id": f"t{n}", "km": n * 1.5, "fuel": "ab"[n % 2], "fat": n} for n in range(12)]
    lab.fit(samples=rows, ignore=[], recipe={})
    text = "ID;KM;Fuel;note\n01;2,5;b;old\n02;;A;\n"
    ok(lab.client.post("/predict?model=meat&record=true", files={"file": ("new.csv", text)}))
    lab.references([{"id": "01", "fat": 1}, {"id": "02", "fat": 2}])
    ok(lab.client.post("/models/meat/samples", json={"results": ["01", "02"]}))
    added = ok(lab.client.get("/models/meat/samples?offset=12"))["samples"]
    found = [(one["id"], *map(one["columns"].get, ("km", "fuel", "note"))) for one in added]
    assert found == [("01", 2.5, "b", "old"), ("02", None, "a", None)]


def test_a_time_that_is_not_iso_8601_is_refused(client):
    lab = Lab(client)
    lab.fit()
    for time in "01/03/2026", 1772323200, "0001-01-01T00:00+05:00":
        assert "ISO 8601" in lab.try_to_record(make_samples(1, 1), measured=time).json()["detail"]


def test_predictions_as_a_workbook(client):
    lab = Lab(client)
    lab.fit(target=["fat", "water"], ignore=[])
    samples = [make_samples(1, 1)[0] | {"id": "007"}]
    (answer,) = lab.record(samples, record=False)["predictions"]
    book = lab.try_to_record(samples, record=False, format="xlsx").content
    row = dict(zip(*openpyxl.load_workbook(io.BytesIO(book)).active.values, strict=True))
    assert (row["id"], row["target"], row["verdict.water"]) == ("007", "fat", "ok")
    assert row["upper.water"] == pytest.approx(answer["targets"]["water"]["interval"][1])
