"""Other instruments that run a model."""

import pytest
from playwright.sync_api import expect

from .making import AXIS, PLS, ask, fit, mixtures, report_of, without


def test_an_instrument_is_added_used_and_removed(user, server):
    def on_line_2(rows):
        return [row | {x: row[x] + 0.3 for x in AXIS} for row in without(rows, "sugar", "salt")]

    fit(server, "carried", mixtures(30), "sugar", recipe=PLS)
    standards = on_line_2(mixtures(30)[:11])
    standards[10][400] = "oops"
    user.open("models/carried/instruments")
    user.press("Add an instrument")
    user.choose_table(standards)
    user.chart("The spectra as read")
    user.field("Instrument name").fill("line/2")
    assert user.field("Instrument name").evaluate("field => field.validity.patternMismatch")
    user.field("Instrument name").fill("line2")
    user.field("Correction").select_option("Bias")
    user.confirm("Add instrument", "A second line")
    errors = user.page.get_by_role("group", name="Error on line2").locator(".error")
    user.sees_without_scrolling(errors.last)
    user.sees("Skipped 1")
    report = report_of(server, "carried")
    summary = report["instruments"]["line2"]
    expected = [
        one["rmse"] for one in (summary["uncorrected"], summary["validation"], report["validation"])
    ]
    assert list(map(float, errors.all_inner_texts())) == pytest.approx(expected, rel=0.01)
    (sample,) = mixtures(1, seed=5)
    answer = ask(server, "/predict", on_line_2([sample]), model="carried", instrument="line2")
    assert answer["predictions"][0]["value"] == pytest.approx(sample["sugar"], abs=0.06)

    user.tab_to(user.page.get_by_role("button", name="Remove line2"))
    user.page.keyboard.press("Enter")
    user.page.keyboard.type("Sold\n")
    user.sees("This model runs on one instrument")
    expect(user.page.locator("h1")).to_be_focused()
    assert report_of(server, "carried")["change"]["reason"] == "Sold"
    assert report_of(server, "carried")["instruments"] == {}
