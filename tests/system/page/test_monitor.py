"""The monitor: its state, alarms and charts, and adjusting a bias."""

import re

import pytest
from playwright.sync_api import expect

from .making import NO_CONNECTION, mixtures, release, report_of, without
from .routine import SHEET, add_instrument, fit_sugar, record, sees_names, sheet_of

ROWS = mixtures(25, seed=4, prefix="d")
BIASED = [row | {"sugar": round(row["sugar"] + 0.5, 2)} for row in ROWS]
DIFFERENCES = "sugar: prediction − reference"


def state(user):
    return user.card("State").get_by_role("heading")


def test_a_bias_raises_an_alarm_and_is_taken_off_and_put_back(user, server):
    fit_sugar(server, "biased")
    user.open("models/biased/monitor")
    expect(state(user)).to_have_text("No results yet")
    record(server, "biased", without(ROWS, "sugar"))
    user.come_back()
    user.follow("Add laboratory values")
    user.choose_table(sheet_of(BIASED), SHEET)
    user.follow("See the control charts.")

    expect(state(user)).to_have_text("Out of control")
    user.sees("Biased against the laboratory")
    drawn = server.client.get("/models/biased/monitor").json()["charts"][0]
    plot = user.chart(DIFFERENCES)
    assert plot.locator("circle").count() == len(drawn["points"]) == 25
    assert plot.locator("circle.tone-bad").count() == sum(
        bool(one["rules"]) for one in drawn["points"]
    )
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.card(DIFFERENCES))
    user.follow("Vicinal")
    user.card("biased").get_by_role("link", name="Out of control").click()

    user.press("Adjust the bias…")
    expect(user.dialog().locator("dt")).to_have_text("sugar reads too low by")
    shown = float(user.dialog().locator("dd").inner_text().split()[0])
    user.confirm("Take the bias off", "New lamp")
    expect(state(user)).to_have_text("In control")
    report = report_of(server, "biased")
    assert report["change"]["reason"] == "New lamp"
    assert report["adjustments"][0]["bias"] == pytest.approx(-shown, abs=1e-3)
    expect(user.card("Bias adjustment")).to_contain_text(f"sugar raised by {shown} %")

    user.press("Remove")
    user.confirm("Remove the adjustment")
    expect(state(user)).to_have_text("Out of control")
    assert report_of(server, "biased")["adjustments"] == []


def test_an_adjustment_of_a_released_model_is_a_candidate(user, server):
    fit_sugar(server, "signed")
    release(server, "signed")
    record(server, "signed", BIASED, measured="2026-03-02")
    user.refusals.add(422)
    user.open("models/signed/monitor")
    user.press("Adjust the bias…")
    user.sees("this makes a candidate")
    user.field("Checked results from").fill("2026-03-05T00:00")
    user.sees_error("has a reference value since that time")
    user.confirm("Take the bias off")
    user.sees_error("No bias has been measured")
    user.field("Checked results from").fill("2026-03-01T00:00")
    user.sees("25 samples")
    user.confirm("Take the bias off")
    expect(user.page).to_have_url(re.compile(r"/versions\?version=2$"))
    assert report_of(server, "signed")["version"] == 1
    user.open("models/signed/monitor")
    expect(state(user)).to_have_text("Out of control")
    user.sees("See the candidate")


def test_an_open_monitor_follows_the_service_and_says_when_it_cannot(visit, server):
    fit_sugar(server, "watched")
    record(server, "watched", ROWS[:10])
    user = visit(server.url)
    user.page.clock.install()
    user.refusals.add(NO_CONNECTION)
    user.open("models/watched/monitor")
    expect(state(user)).to_have_text("In control")
    point = user.chart(DIFFERENCES).locator("circle").first.element_handle()
    user.page.clock.set_system_time("2040-01-01T12:00:00Z")
    user.come_back()
    user.sees("Updated 1 Jan 2040")
    assert point.evaluate("one => one.isConnected")

    user.page.context.set_offline(True)
    user.come_back()
    expect(state(user)).to_have_text("State unknown")
    user.page.context.set_offline(False)
    expect(state(user)).to_have_text("In control")

    record(server, "watched", BIASED[10:])
    user.page.clock.fast_forward(20_000)
    expect(state(user)).to_have_text("Out of control")
    expect(user.chart(DIFFERENCES).locator("circle")).to_have_count(25)

    # A hidden page asks for no news, so what it showed runs out.
    user.page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    # A reply that was on its way makes it fresh once more.
    for _ in range(50):
        user.page.clock.fast_forward(70_000)
        if state(user).inner_text() == "State unknown":
            return
    pytest.fail("The state stayed fresh.")


def test_instruments_charts_are_told_apart_and_alarms_lead_to_their_remedies(user, server):
    fit_sugar(server, "twins")
    add_instrument(server, "twins")
    record(server, "twins", ROWS[:10])
    # The sound results of the same minute must stay out of the adjustment.
    for rows, second in (ROWS[10:14], 10), (BIASED[14:], 40):
        record(server, "twins", rows, instrument="line2", measured=f"2026-03-02T09:00:{second}")
    for scan in [ROWS[0]] * 5 + [ROWS[1]] * 3:
        record(server, "twins", without([scan | {"id": "qc"}], "sugar"), check="true")
    server.client.post("/models/twins/samples", json={"results": ["d2"]}).raise_for_status()
    corrected = [{"id": "d2", "sugar": ROWS[2]["sugar"] + 0.01}]
    server.client.post("/models/twins/references", json={"samples": corrected}).raise_for_status()

    user.open("models/twins/monitor")
    user.chart("sugar: the check sample qc")
    first, second = (
        user.page.get_by_role("group", name=name).get_by_role("button", name="Differences")
        for name in ("The first instrument", "line2")
    )
    expect(second).to_contain_text("Alarm")
    expect(first).not_to_contain_text("Alarm")
    first.click()
    user.chart(DIFFERENCES)
    second.click()
    user.chart(f"{DIFFERENCES}, on line2")
    expect(second).to_be_focused()

    assert "PATCH" not in user.card("State").text_content()
    user.press("Adjust the bias…")
    expect(user.field("Instrument")).to_have_value("line2")
    user.sees("Measured on d14, ")
    user.press("Cancel")
    user.follow("See the results")
    sees_names(user, ["qc"] * 8)
    user.turn_to("Monitor")
    user.follow("Edit the sample")
    user.page.get_by_role("button", name="Edit d2").wait_for()
