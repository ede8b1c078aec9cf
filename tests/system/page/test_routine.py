"""The record of results: reading it, checking it against the laboratory, and correcting it."""

import io

import openpyxl
import pytest
from playwright.sync_api import expect

from .answers import recorded
from .making import (
    AXIS,
    MARKUP,
    SUBSTANCES,
    ask,
    cars,
    fit,
    mixtures,
    report_of,
    stored,
    substance,
    without,
)
from .routine import RESULTS, SHEET, add_instrument, fit_sugar, record, row_of, sees_names, sheet_of


def change(user, name, how):
    user.press(f"Change {name}")
    user.press(how)


def test_results_are_found_checked_saved_and_added_to_the_model(user, server):
    fit_sugar(server, "daily")
    user.open("models/daily/results")
    user.sees("Nothing is recorded yet")
    rows = mixtures(12, seed=3, prefix="d")
    answers = record(server, "daily", without(rows, "sugar"))
    user.come_back()
    user.sees_without_scrolling(row_of(user, "d5"))
    user.field("Find a sample").fill("d1")
    user.sees("3 results")
    user.press("Save")
    saved = openpyxl.load_workbook(io.BytesIO(user.save("Excel"))).active
    assert {cell.value for cell in saved["A"][1:]} == {"d1", "d10", "d11"}
    user.field("Find a sample").fill("")

    user.choose_table([*sheet_of(rows[:3], 0.05), {"Sample": "d77", "sugar": 1}], SHEET)
    user.sees("3 samples matched.")
    user.sees("d77")
    user.press("Waiting")
    user.sees("9 results")
    user.press("Checked")
    sees_names(user, ["d2", "d1", "d0"])
    *_, reference, difference, _, _ = row_of(user, "d0").get_by_role("cell").all_inner_texts()
    sent = round(rows[0]["sugar"] + 0.05, 2)
    assert reference == f"{sent} %"
    assert float(difference.replace("−", "-")) == pytest.approx(
        answers[0]["value"] - sent, abs=1e-3
    )
    user.press("Save")
    scans = user.save("CSV, with spectra for fitting").decode().splitlines()
    assert (len(scans), scans[0].endswith(f",{AXIS[-1]}")) == (4, True)

    user.choose_table(sheet_of(rows[:3]), SHEET)
    user.sees(f"{rows[0]['sugar']} %")
    user.field("Choose all on this page").check()
    user.field("Choose d1").uncheck()
    user.press("Add to the model…")
    user.sees("To add")
    user.confirm("Add to the model")
    user.sees("from 32 known samples")
    assert {one["id"]: one["target"] for one in stored(server, "daily")[30:]} == {
        row["id"]: row["sugar"] for row in (rows[0], rows[2])
    }

    user.turn_to("Results")
    expect(row_of(user, "d0")).to_contain_text("In the model")
    change(user, "d0", "Void…")
    user.confirm("Void the result", "Mixed up")
    user.sees("came from results that have since been voided")


def test_each_row_has_its_own_unit_marks_and_notes(user, server):
    fit_sugar(server, "marked")
    first, second, third = mixtures(3, seed=3, prefix="d")
    scans = [first | {"batch": MARKUP}] * 2
    record(server, "marked", scans, average="true", keep="batch", specification="[0, 10]")
    record(server, "marked", without([second], "sugar"), check="true")
    fit_sugar(server, "marked", "g/kg")
    record(server, "marked", without([third], "sugar"))
    user.open("models/marked/results")
    expect(row_of(user, "d0")).to_contain_text(f"{first['sugar']} %")
    for words in "Mean of 2", "Pass", MARKUP:
        expect(row_of(user, "d0")).to_contain_text(words)
    expect(row_of(user, "d0")).not_to_contain_text("g/kg")
    expect(row_of(user, "d2")).to_contain_text("g/kg")
    user.press("Check samples")
    sees_names(user, ["d1"])
    expect(row_of(user, "d1")).to_contain_text("Check sample")


def test_each_result_has_one_word(user, server):
    fit_sugar(server, "judged")
    low, *_, odd, high = sorted(mixtures(8, seed=3), key=lambda row: row["sugar"])
    rows = [low | {"id": "low"}, high | {"id": "high"}, odd | {"id": "odd", AXIS[55]: 50}]
    record(server, "judged", rows, specification="[0, 5]")
    user.open("models/judged/results")
    for name, word in ("low", "Pass"), ("high", "Fail"), ("odd", "Outlier"):
        expect(row_of(user, name).locator(".badge").first).to_have_text(word)
    assert user.card(RESULTS).locator(".badge.good").all_inner_texts() == ["Pass"]
    user.press("odd")
    expect(user.dialog().locator(".badge")).to_have_text(["Outlier"])
    assert user.page.get_by_text("Undecided").count() == 0


def test_a_typed_value_reaches_that_result_alone(visit, server):
    fit_sugar(server, "typed")
    rows = without(mixtures(1, seed=3, prefix="d"), "sugar")
    for day in "2026-03-02T09:00:00.123456", "2026-03-03":
        record(server, "typed", rows, measured=day)
    user = visit(server.url, locale="de-DE")
    user.open("models/typed/results")
    user.page.get_by_role("button", name="Type the laboratory's value for d0").last.click()
    user.field("sugar (%)").fill("4,25")
    user.page.keyboard.press("Enter")
    user.sees("4,25 %")
    assert [one["references"] for one in recorded(server, "typed")] == [{}, {"sugar": 4.25}]
    expect(user.page.get_by_role("button", name="Change d0").last).to_be_focused()


def test_a_typed_class_is_compared_with_the_answer(user, server):
    fit(server, "doors", cars(40), "doors", task="classification")
    (answer,) = record(server, "doors", without([cars(1)[0] | {"id": "new", "km": 5}], "doors"))
    user.open("models/doors/results")
    for doors, words in (answer["value"], "Agrees"), (6 - answer["value"], "Differs"):
        change(user, "new", "Laboratory values…")
        user.field("doors").fill(str(doors))
        user.confirm("Save")
        expect(row_of(user, "new")).to_contain_text(words)


def test_a_recorded_identification_shows_a_label_that_was_not_confirmed(user, server):
    fit(server, "drums", [{"name": one} | substance(n) for n, one in enumerate(SUBSTANCES)], "name")
    first, second = substance(0, 1), substance(1, 1)
    blend = {x: first[x] + second[x] for x in first}
    scans = [{"id": "drum"} | first, {"id": "blend"} | blend]
    ask(server, "/identify", scans, model="drums", record="true", claimed="talc", mixture="2")
    user.open("models/drums/results")
    expect(row_of(user, "drum")).to_contain_text("caffeine")
    expect(row_of(user, "drum")).to_contain_text("Not confirmed")
    user.press("blend")
    for name in "talc", "caffeine (", "glucose (":
        expect(user.dialog()).to_contain_text(name)


def test_a_result_is_corrected_voided_and_put_back_with_its_history(visit, server):
    fit_sugar(server, "mended")
    add_instrument(server, "mended")
    rows = without(mixtures(2, seed=3, prefix="d"), "sugar")
    record(server, "mended", rows, measured="2026-03-02T09:00:30")
    user = visit(server.url, timezone_id="Asia/Tokyo")
    user.open("models/mended/results")
    change(user, "d0", "Correct…")
    expect(user.field("Measured")).to_have_value("2026-03-02T18:00")
    user.field("Name").fill(MARKUP)
    user.dialog().get_by_label("Instrument").select_option("line2")
    user.confirm("Save the correction")
    expect(user.field("Reason")).to_be_focused()
    user.confirm("Save the correction", "Wrong label")
    expect(row_of(user, MARKUP)).to_contain_text("on line2")
    assert recorded(server, "mended")[1]["measured"] == "2026-03-02T09:00:30Z"

    change(user, MARKUP, "Correct…")
    user.field("Measured").fill("2026-03-04T07:15")
    user.confirm("Save the correction", "Wrong clock")
    sees_names(user, [MARKUP, "d1"])
    assert recorded(server, "mended")[0]["measured"] == "2026-03-03T22:15:00Z"

    change(user, MARKUP, "Void…")
    user.confirm("Void the result", "Half empty")
    expect(row_of(user, MARKUP).locator(".badge")).to_have_text(["Corrected", "Void"])
    user.press("Filters")
    user.field("Instrument").select_option("The first")
    sees_names(user, ["d1"])
    user.page.emulate_media(media="print")
    user.sees("Only some results. Instrument: The first.")
    user.page.emulate_media(media="null")
    user.press("Clear the filters")
    change(user, MARKUP, "Undo the void…")
    user.confirm("Undo the void", "It was full")
    expect(row_of(user, MARKUP).locator(".badge")).to_have_text(["Corrected", "OK"])
    assert not recorded(server, "mended")[0]["void"]
    user.press(MARKUP)
    events = user.dialog().get_by_role("list", name="History").get_by_role("listitem")
    expect(events).to_contain_text(["It was full", "Half empty", "to 4 Mar 2026, 07:15", "from d0"])


def test_new_results_are_followed_but_wait_while_the_record_is_in_use(user, server):
    fit_sugar(server, "live")
    rows = mixtures(4, seed=3, prefix="d")
    record(server, "live", rows[:1])
    user.open("models/live/results")
    user.page.mouse.move(0, 0)
    user.page.get_by_role("button", name="d0", exact=True).focus()
    record(server, "live", rows[1:2])
    user.come_back()
    sees_names(user, ["d1", "d0"])
    expect(user.page.get_by_role("button", name="d0", exact=True)).to_be_focused()

    user.field("Choose d0").check()
    record(server, "live", rows[2:])
    user.come_back()
    user.sees("Show 2 new results")
    sees_names(user, ["d1", "d0"])
    user.press("Show 2 new results")
    sees_names(user, ["d3", "d2", "d1", "d0"])
    expect(user.field("Choose d0")).to_be_checked()


def test_chosen_results_adjust_the_bias_or_correct_an_instrument(user, server):
    fit_sugar(server, "chosen")
    rows = mixtures(8, seed=4, prefix="d")
    record(server, "chosen", [row | {"sugar": row["sugar"] + 0.5} for row in rows])
    user.open("models/chosen/results")
    user.field("Choose all on this page").check()
    user.press("Correct an instrument…")
    user.field("Instrument name").fill("mended")
    user.field("Correction").select_option("Bias")
    user.confirm("Add instrument")
    ((_, before, after, _),) = user.rows("Error on mended")
    assert float(after) < 0.1 < float(before)

    user.turn_to("Results")
    for name in "d1", "d2", "d3", "d4":
        user.field(f"Choose {name}").check()
    user.press("Adjust the bias…")
    user.sees("Measured on d1, d2, d3, d4.")
    user.confirm("Take the bias off")
    user.card("Bias adjustment").wait_for()
    assert report_of(server, "chosen")["change"]["ids"] == ["d1", "d2", "d3", "d4"]
