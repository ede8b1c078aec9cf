"""A model's samples: adding, editing and retiring them, and the screen of one."""

import pytest
from playwright.sync_api import expect

from .making import (
    AXIS,
    NO_CONNECTION,
    PLS,
    ask,
    cars,
    fit,
    mixtures,
    release,
    report_of,
    stored,
    without,
)

ADD = "Add to the model"


def offer(user, model, rows):
    user.open(f"models/{model}/samples")
    user.page.get_by_role("heading", name=model).wait_for()
    user.press("Add samples")
    user.choose_table(rows)
    user.dialog().get_by_text("To add").wait_for()


def test_samples_are_added_found_and_retired_for_a_reason(user, server):
    rows = cars(13)
    rows[0]["id"] = odd = "lot 7/8?#%"
    fit(server, "upkept", rows[:10], "price")
    offer(user, "upkept", [*rows[10:12], rows[12] | {"km": "far"}])
    expect(user.dialog().locator(".figures")).to_contain_text("2 samples")
    expect(user.dialog().locator(".notices")).to_contain_text("'far'")
    user.confirm(ADD, "New stock")
    user.sees("from 12 known samples")
    user.sees_without_scrolling(user.page.locator(".notices", has_text="Skipped 1"))
    assert report_of(server, "upkept")["change"]["reason"] == "New stock"

    user.field("Find a sample").fill("C1")
    user.sees_rows("Samples", ["c1", "c10", "c11"])
    user.field("Find a sample").fill("7/8")
    user.sees_rows("Samples", [odd])
    user.press(f"Retire {odd}")
    user.confirm("Retire", "Sold")
    user.sees("from 11 known samples")
    assert [one["id"] for one in stored(server, "upkept")] == [row["id"] for row in rows[1:12]]
    assert report_of(server, "upkept")["change"]["reason"] == "Sold"


def test_a_dry_run_gives_the_error_in_every_target(user, server):
    rows = mixtures(6, seed=1, prefix="new")
    added = ask(server, "/models/both/samples", rows, dry_run=True)["added"]["targets"]
    offer(user, "both", rows)
    shown = {name: float(error) for name, error, _ in user.rows("The model's error on these")}
    expected = {"sugar (%)": added["sugar"]["rmse"], "salt (g/l)": added["salt"]["rmse"]}
    assert shown == pytest.approx(expected, rel=0.01)
    user.sees_without_scrolling(user.field("Reason"))


def test_retiring_from_a_stale_list_changes_nothing(user, server):
    fit(server, "outdated", without(cars(8), "id"), "price")
    user.refusals = {412}
    user.open("models/outdated/samples")
    user.field("Find a sample").fill("3")
    user.sees_rows("Samples", ["3"])
    fit(server, "outdated", without(cars(8), "id")[::-1], "price")
    user.press("Retire 3")
    user.confirm("Retire")
    user.sees_error("changed elsewhere")
    assert report_of(server, "outdated")["version"] == 2


def test_an_addition_that_is_tried_again_is_stored_once(user, server):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    fit(server, "repeated", without(cars(8), "id"), "price")
    user.refusals = {NO_CONNECTION}
    offer(user, "repeated", without(cars(10), "id")[8:])
    user.page.route("**/samples?wait=false", lose_the_reply, times=1)
    user.confirm(ADD)
    user.sees_error("did not answer")
    user.confirm(ADD)
    user.sees("from 10 known samples")
    assert report_of(server, "repeated")["version"] == 2


def test_a_dry_run_shows_a_misspelt_class_and_another_signal(user, server):
    fit(server, "misspelt", cars(30), "fuel")
    (scan,) = mixtures(1, seed=1, prefix="new")
    for model, row, words in [
        ("misspelt", cars(1)[0] | {"id": "new0", "fuel": "deisel"}, "A new class."),
        ("mixtures", scan | {x: 100 * 10 ** -scan[x] for x in AXIS}, "unlike the known ones."),
    ]:
        offer(user, model, [row])
        expect(user.dialog()).to_contain_text(words)
        user.confirm("Cancel")
        assert report_of(server, model)["version"] == 1


def test_a_harmful_addition_shows_its_figures_and_must_be_forced(user, server):
    fit(server, "harmed", mixtures(30), "sugar", recipe=PLS)
    user.refusals = {409}
    rows = [row | {"sugar": 10 * row["sugar"]} for row in mixtures(6, seed=1, prefix="new")]
    offer(user, "harmed", rows)
    user.confirm(ADD)
    expect(user.dialog()).to_contain_text("This change was refused")
    expect(user.dialog()).to_contain_text("held out, grows from")
    user.confirm("Cancel")
    expect(user.dialog()).to_contain_text("Add samples")
    assert report_of(server, "harmed")["version"] == 1
    user.confirm(ADD)
    user.force("The unit is right")
    user.sees("from 36 known samples")
    user.sees("The other samples would be predicted worse")
    assert report_of(server, "harmed")["change"]["reason"] == "The unit is right"


def test_an_edit_from_the_list_of_a_released_model_makes_a_candidate(user, server):
    rows = [row | {"lot": f"L{n // 2}", "by": "Ann"} for n, row in enumerate(mixtures(12))]
    fit(server, "audited", rows, "sugar", recipe=PLS, group="lot")
    release(server, "audited")
    user.open("models/audited/samples")
    user.press("Edit s3")
    user.confirm("Save")
    user.sees_error("No value has been changed.")
    new = {"sugar": round(rows[3]["sugar"] + 0.01, 2), "lot": "L9", "by": None}
    for label, text in ("sugar", str(new["sugar"])), ("Group (lot)", "L9"), ("by", ""):
        user.field(label).fill(text)
    user.confirm("Save", "Typing error")
    user.sees("answers nothing until it is released")
    change = server.client.get("/models/audited?version=2").json()["change"]
    assert (change["new"], change["reason"]) == (new, "Typing error")
    assert report_of(server, "audited")["version"] == 1

    user.open("models/audited/samples")
    user.sees("Changes are made to")
    expect(user.page.get_by_role("button", name="Edit s3")).to_have_count(0)


def test_a_samples_screen_shows_it_at_once_and_a_gross_edit_must_be_forced(user, server):
    rows = mixtures(30)
    fit(server, "edited", rows, "sugar", recipe=PLS)
    held_out = server.client.get("/models/edited/validation").json()["predictions"][4]["value"]
    user.refusals = {409}
    user.open("models/edited/samples")
    user.follow("s4")
    figures = user.figures("Sample s4")
    assert float(figures["Reference sugar"]) == rows[4]["sugar"]
    assert float(figures["Predicted, held out"]) == pytest.approx(held_out, abs=0.001)
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.chart("The sample's spectrum among the others"))

    user.press("Edit s4")
    user.field("sugar").fill("500")
    user.confirm("Save")
    expect(user.dialog()).to_contain_text("This change was refused")
    assert report_of(server, "edited")["version"] == 1
    user.force("Spiked on purpose")
    user.sees("Version 2, in use")
    assert user.figures("Sample s4")["Reference sugar"] == "500"


def test_replicates_keep_the_values_that_differ_and_are_retired_together(user, server):
    rows = [row | {"id": f"p{n // 3}", "by": "Ann"} for n, row in enumerate(cars(15))]
    fit(server, "triple", rows, "price", ignore=["by"])
    user.open("models/triple/sample?id=p1")
    user.press("Edit p1")
    user.field("price").fill("1")
    user.field("price").fill("")
    user.field("by").fill("Bo")
    user.confirm("Save")
    user.sees("Version 2, in use")
    assert report_of(server, "triple")["change"]["new"] == {"by": "Bo"}
    user.press("Retire p1")
    user.sees("all 3 samples named “p1”")
    user.confirm("Retire")
    user.sees("from 12 known samples")
