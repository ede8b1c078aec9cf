"""A result that changes after a training sample or an adjustment was made from it."""

import pytest

from benchmarks.support.routine import Lab, make_samples, ok

SAMPLES = make_samples(8, 1, shift=2)
CHANGES = [{"void": True}, {"id": "other"}, {"instrument": "line2"}]


@pytest.fixture
def meat(client):
    lab = Lab(client)
    lab.fit()
    standards = make_samples(10, 0, offset=0.05)
    body = {"samples": standards, "method": "pds"}
    ok(client.put("/models/meat/instruments/line2", json=body))
    lab.day(1, SAMPLES)
    return lab


def correct(lab, sample, **change):
    number = lab.results(id=sample)["results"][-1]["result"]
    return ok(lab.client.patch(f"/models/meat/results/{number}", json=change | {"reason": "Why"}))


def adjust(lab, **options):
    ok(lab.client.post("/models/meat/adjustment", json={"since": "2026-01-01"} | options))


def told(reply):
    warnings = reply.get("warnings", [])
    return [one["detail"] for one in warnings if one["code"] == "used_result_changed"]


@pytest.mark.parametrize("change", CHANGES)
def test_a_training_sample_is_named_until_it_is_retired(meat, change):
    ok(meat.client.post("/models/meat/samples", json={"results": ["1-0", "1-1"]}))
    assert told(correct(meat, "1-2", **change)) == []
    assert told(correct(meat, "1-1", measured="2026-03-02")) == []
    (detail,) = told(correct(meat, "1-0", **change))
    assert "training samples '1-0' came" in detail
    assert told(meat.monitor()) == [detail]
    ok(meat.client.delete("/models/meat/samples/1-0"))
    assert told(meat.monitor()) == []


@pytest.mark.parametrize("change", CHANGES)
def test_an_adjustment_is_named_until_it_is_made_again(meat, change):
    adjust(meat)
    (detail,) = told(correct(meat, "1-0", **change))
    assert "adjustment was measured on '1-0'" in detail
    # Another scan of that specimen does not take the first one out of the adjustment.
    meat.day(1, [SAMPLES[0] | {"spectrum": [1.001 * y for y in SAMPLES[0]["spectrum"]]}])
    assert told(meat.monitor()) == [detail]
    adjust(meat)
    assert told(meat.monitor()) == []


def test_a_corrected_value_outdates_another_instruments_adjustment(meat):
    meat.day(2, samples := make_samples(6, 2, offset=0.05, shift=2), instrument="line2")
    adjust(meat, instrument="line2")
    assert told(meat.references(samples)) == []
    (detail,) = told(meat.references([samples[0] | {"fat": 20}]))
    assert "on 'line2' was measured on '2-0'" in detail
    assert told(meat.monitor()) == [detail]
    assert told(meat.references(samples)) == told(meat.monitor()) == []


def test_nothing_is_said_of_a_twin_or_of_a_void_that_was_undone(meat):
    meat.day(1, SAMPLES[:1])
    ok(meat.client.post("/models/meat/samples", json={"results": ["1-1"]}))
    ok(meat.client.post("/models/meat/adjustment", json={"results": ["1-0", "1-1", "1-2"]}))
    assert told(correct(meat, "1-0", void=True)) == []
    assert len(told(correct(meat, "1-1", void=True))) == 2
    assert told(correct(meat, "1-1", void=False)) == told(meat.monitor()) == []


def test_a_training_sample_that_was_only_scanned_again_is_not_named(meat):
    meat.day(2, make_samples(60, 0)[:1])
    assert told(correct(meat, "0-0", void=True)) == told(meat.monitor()) == []
