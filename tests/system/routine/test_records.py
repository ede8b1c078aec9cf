"""A record that stays true: specimens, corrections, dates, check samples and spectra."""

import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from benchmarks.support.routine import AXIS, Lab, make_samples, ok
from tests.support.constant import refusal


@pytest.fixture
def meat(client):
    lab = Lab(client)
    lab.fit()
    return lab


def named(samples, *ids):
    return [one | {"id": name} for one, name in zip(samples, ids, strict=True)]


def fats(lab):
    return [one["references"].get("fat") for one in lab.results()["results"]][::-1]


def send_sheet(lab, text, **options):
    return lab.client.post("/models/meat/references", data=options, files={"file": ("l.csv", text)})


def correct(lab, result, **changes):
    return lab.client.patch(f"/models/meat/results/{result}", json={"reason": "A slip"} | changes)


def test_an_id_that_is_measured_again_after_its_value_came_is_a_new_specimen(lab):
    first, second, again = named(make_samples(3, 1), "S1", "S1", "S1")
    lab.day(2, [first | {"fat": 11}])
    lab.record([second], measured="2026-03-09T09:00")
    lab.record([again], measured="2026-03-10T09:00")
    assert lab.references([{"id": "S1", "fat": 22}])["n_results"] == 2
    assert fats(lab) == [11, 22, 22]
    lab.references([{"id": "S1", "fat": 23}])
    lab.references([{"id": "S1", "fat": 12}], until="2026-03-03")
    assert fats(lab) == [12, 23, 23]


def test_two_specimens_of_one_id_stay_two_in_the_training_set(meat):
    first, second = named(make_samples(2, 1), "S1", "S1")
    for day, sample in (2, first), (9, second):
        meat.day(day, [sample])
        assert not meat.results()["results"][0]["in_training"]
        ok(meat.client.post("/models/meat/samples", json={"results": ["S1"]}))
    added = ok(meat.client.get("/models/meat/samples?offset=60"))["samples"]
    expected = [("S1", first["fat"]), ("S1@2026-03-09", second["fat"])]
    assert [(one["id"], one["target"]) for one in added] == expected
    assert all(one["in_training"] for one in meat.results()["results"])


def test_numbered_scans_get_their_specimens_value_and_are_one_point(lab):
    ids = "S1_1", "s1_2", "S10_1", "S1 (3)", "S1_4", "S1_1_1", "S1_2026"
    lab.record(named(make_samples(7, 1), *ids))
    reply = lab.references([{"id": "S1", "fat": 11}, {"id": "S1_4", "fat": 12}])
    assert (reply["n_results"], reply["warnings"][0]["code"]) == (4, "numbered_scans")
    assert fats(lab) == [11, 11, None, 11, 12, None, None]
    assert [one["id"] for one in lab.monitor()["charts"][0]["points"]] == ["S1", "S1_4"]
    body = {"results": ["S1"], "force": True}
    ok(lab.client.post("/models/meat/samples", json=body))
    added = ok(lab.client.get("/models/meat/samples?offset=60"))["samples"]
    assert [one["id"] for one in added] == ["S1"] * 3


def test_what_a_sheet_holds_in_vain_is_named(meat):
    meat.fit(target=["fat", "water"], ignore=[], columns={"fat": {"unit": "%"}})
    meat.record(make_samples(3, 1))
    sheet = "id,Fat (%),water,Protien\n1-0,11,pending,3\n1-1,12,<0.5,4\n1-2,1O,5,5\n"
    assert "'1O'" in refusal(send_sheet(meat, sheet), 422)
    reply = ok(send_sheet(meat, sheet, skip_bad="true"))
    details = {one["code"]: one["detail"] for one in reply["warnings"]}
    assert "1-0, water: pending" in details["unread_reference"]
    assert "'1-1'" in details["censored_target"]
    assert "'Protien'" in details["unused_column"]
    assert "'1O'" in reply["skipped"][0]["detail"]
    assert fats(meat) == [11, 12, None]
    assert "not in '%'" in refusal(send_sheet(meat, "id,fat [g/kg]\n1-0,110\n"), 422)


def test_known_values_in_a_recorded_file_are_its_references(meat):
    table = pd.DataFrame([one["spectrum"] for one in make_samples(4, 1)])
    table.insert(0, "Fat (%)", ["11.5", "", "pending", "oops"])
    table.insert(0, "id", [*"abcd"])
    file = "day.csv", table.to_csv(index=False)
    reply = ok(meat.client.post("/predict?model=meat&record=true", files={"file": file}))
    unread = [
        any(f["code"] == "unread_reference" for f in a["flags"]) for a in reply["predictions"]
    ]
    assert (fats(meat), unread) == ([11.5, None, None, None], [False, False, False, True])


def test_a_void_result_stays_in_the_list_and_counts_nowhere(lab):
    lab.day(1, samples := make_samples(12, 1, shift=3))
    numbers = [one["result"] for one in lab.results()["results"]]
    assert ok(lab.client.get("/monitor"))["models"][0]["state"] == "out_of_control"
    for number in numbers:
        voided = ok(correct(lab, number, void=True))
    assert voided == lab.results()["results"][-1]
    (change,) = voided["history"]
    assert (change["reason"], change["old"], voided["void"]) == ("A slip", {"void": False}, True)
    assert [lab.results(void=void)["total"] for void in (True, False)] == [12, 0]
    assert ok(lab.client.get("/monitor"))["models"][0]["state"] == "no_data"
    assert lab.references(samples)["matched"] == 0
    assert "void" in refusal(
        lab.client.post("/models/meat/samples", json={"results": ["1-0"]}), 422
    )
    for _ in range(2):
        restored = ok(correct(lab, numbers[0], void=False))
    assert len(restored["history"]) == 2
    assert lab.monitor()["state"] == "in_control"
    assert ok(lab.client.delete("/models/meat/results"))["deleted"] == 12


def test_a_corrected_id_loses_the_other_specimens_value(lab):
    (answer,) = lab.record(named(make_samples(1, 1), "S7"), measured="2026-03-01")["predictions"]
    lab.references([{"id": "S7", "fat": 11}])
    assert ok(correct(lab, answer["result"], id="s7"))["references"] == {"fat": 11}
    found = ok(correct(lab, answer["result"], id="S1", measured="2026-03-02"))
    old = found["history"][1]["old"]
    assert (old["id"], old["measured"]) == ("s7", "2026-03-01T00:00:00Z")
    assert (old["reference_history"][0]["value"], found["references"]) == (11, {})
    assert lab.results(referenced=False, since="2026-03-02", id="S1")["results"] == [found]
    assert lab.references([{"id": "S7", "fat": 11}, {"id": "S1", "fat": 12}])["unmatched"] == ["S7"]


def test_a_result_of_the_wrong_instrument_is_judged_on_the_right_one(meat):
    standards = make_samples(60, 0, offset=0.2)[:10]
    ok(meat.client.put("/models/meat/instruments/line2", json={"samples": standards}))
    meat.day(1, samples := make_samples(1, 1, offset=0.2))
    assert ok(correct(meat, 1, instrument="line2"))["instrument"] == "line2"
    (right,) = meat.record(samples, record=False, instrument="line2")["predictions"]
    chart = meat.monitor()["charts"][0]
    assert chart["instrument"] == "line2"
    assert chart["points"][0]["value"] == pytest.approx(right["value"] - samples[0]["fat"])
    assert ok(correct(meat, 1, instrument=None))["instrument"] is None


def test_a_bad_correction_is_refused(meat):
    assert correct(meat, 1, void=True).status_code == 404
    meat.record(make_samples(1, 1))
    for number in 2, "x", "9" * 30, "²":
        assert correct(meat, number, void=True).status_code == 404
    assert correct(meat, 1, instrument="line9").status_code == 404
    for changes in {}, {"void": True, "reason": " "}, {"id": " "}, {"measured": "2999-01-01"}:
        assert correct(meat, 1, **changes).status_code == 422
    assert meat.results()["results"][0]["history"] == []


def test_a_column_dates_each_sample(meat):
    def dated(*times, **options):
        samples = [a | {"Date": b} for a, b in zip(make_samples(2, 1), times, strict=True)]
        return meat.try_to_record(samples, measured_column="date", **options)

    ahead = (datetime.now(UTC) + timedelta(hours=25)).isoformat()
    assert "day_first" in refusal(dated("01/03/2026", "02/03/2026"), 422)
    assert "no date" in refusal(dated("2026-03-01", None), 422)
    assert "ahead" in refusal(dated("2026-03-01", ahead), 422)
    assert "ahead" in refusal(meat.try_to_record(make_samples(1, 1), measured=ahead), 422)
    ok(dated("02/03/2026 08:30", "01/03/2026", day_first=True))
    assert len(ok(dated("2026-03-03T10:00:01+01:00", "soon", skip_bad=True))["skipped"]) == 1
    times = [one["measured"] for one in meat.results()["results"]]
    assert times == ["2026-03-03T09:00:01Z", "2026-03-02T08:30:00Z", "2026-03-01T00:00:00Z"]


def test_a_columns_times_are_in_the_zone_that_is_named(meat):
    times = "2025-07-02 08:30", "2025-05-01T08:30Z", "2025-01-01"
    samples = [a | {"when": b} for a, b in zip(make_samples(3, 1), times, strict=True)]
    for zone in "Berlin", "Europe", "../UTC":
        reply = meat.try_to_record(samples, measured_column="when", measured_zone=zone)
        assert "no time zone" in refusal(reply, 422)
    ok(meat.try_to_record(samples, measured_column="when", measured_zone="America/Chicago"))
    found = [one["measured"] for one in meat.results()["results"]]
    assert found == ["2025-07-02T13:30:00Z", "2025-05-01T08:30:00Z", "2025-01-01T06:00:00Z"]


def test_results_that_were_dated_in_the_future_blind_nothing(meat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("app.service.records.options._AHEAD", timedelta(days=40_000))
        meat.record(make_samples(30, 2), "/evaluate", measured="2099-03-01")
    meat.day(1, make_samples(12, 1, shift=3))
    assert meat.alarms() == ["bias"]
    assert meat.monitor()["warnings"][-1]["code"] == "future_result"


def test_a_recording_that_is_sent_again_after_a_new_version_gets_its_first_reply(lab):
    def send():
        body = {"model": "meat", "record": True, "samples": make_samples(2, 1)}
        return ok(lab.client.post("/predict", json=body, headers={"Idempotency-Key": "scan-1"}))

    first = send()
    ok(lab.client.delete("/models/meat/samples/0-0"))
    assert send() == first
    assert [one["result"] for one in lab.results()["results"]] == [2, 1]


def test_only_the_rows_asked_for_are_answered(meat):
    samples = [{"spectrum": one["spectrum"]} for one in make_samples(6, 1)]
    meat.record(samples, rows="0,3-4")
    assert meat.ids() == ["4", "3", "0"]
    assert "0 to 5" in refusal(meat.try_to_record(samples, rows="5-6"), 422)


def scans_of_one_sample(count, seed, offset=0.0):
    noise = np.random.default_rng(seed).normal(offset, 0.002, (count, len(AXIS)))
    spectra = np.array(make_samples(1, 1)[0]["spectrum"]) + noise
    return [{"id": "QC", "spectrum": one} for one in spectra.tolist()]


def test_a_check_sample_is_charted_against_its_own_first_results(lab, monkeypatch):
    monkeypatch.setattr("app.service.records.charting.CHARTED", 6)
    first = lab.record(scans_of_one_sample(30, 1), check=True)["predictions"][:20]
    found, values = lab.monitor(), [one["value"] for one in first]
    (chart,) = found["charts"]
    assert (found["state"], chart["kind"]) == ("in_control", "check_sample")
    limits = np.mean(values) + np.std(values, ddof=1) * np.array([-3, 3])
    assert chart["action"] == pytest.approx(limits)
    lab.fit(samples=make_samples(60, 7, shift=1))
    lab.record(scans_of_one_sample(3, 2), check=True)
    assert lab.alarms() == []
    lab.record(scans_of_one_sample(3, 3, offset=0.01), check=True)
    assert lab.alarms() == ["check_sample"]
    assert "the check sample QC" in lab.client.get("/models/meat/dossier").text
    lab.record(scans_of_one_sample(3, 4), check=True)
    assert lab.alarms() == []
    assert lab.results(check=True)["total"] == 39
    assert "`record`" in refusal(
        lab.try_to_record(make_samples(1, 1), check=True, record=False), 422
    )


def test_spectra_come_back_out_as_a_file_that_fit_takes(meat):
    weeks = [named(make_samples(15, seed), *map(str, range(15))) for seed in (1, 2)]
    meat.day(2, [one | {"batch": "B7"} for one in weeks[0]])
    meat.day(9, weeks[1])
    meat.record(make_samples(2, 3), measured="2026-03-10")
    meat.record(scans_of_one_sample(1, 1), check=True, measured="2026-03-01")
    ok(correct(meat, meat.results()["results"][0]["result"], void=True))
    listed = meat.results(spectra=True, until="2026-03-03")["results"][0]
    assert (listed["spectrum"], listed["columns"]) == (weeks[0][-1]["spectrum"], {"batch": "B7"})
    file = meat.client.get("/models/meat/results?spectra=true&format=csv").content
    assert len(pd.read_csv(io.BytesIO(file))) == 31
    ok(meat.client.post("/fit?model=again&target=fat&recipe=knn", files={"file": ("r.csv", file)}))
    fitted = ok(meat.client.get("/models/again/samples"))["samples"]
    sent = [(one["fat"], one["spectrum"]) for week in weeks for one in week]
    assert [(one["target"], one["spectrum"]) for one in fitted] == sent
    assert len({one["id"] for one in fitted}) == 30
