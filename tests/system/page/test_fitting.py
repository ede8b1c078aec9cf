"""A new model: from its files, through its settings, to its first version."""

import pytest
from playwright.sync_api import expect

from .making import MARKUP, cars, mixtures, substance, without
from .pointing import drag


def start(user, rows, *fit):
    user.open("fit")
    user.choose_table(rows)
    user.fill_fit(*fit)


def test_what_was_read_and_the_button_are_in_view_with_markup_for_ids(user, server):
    rows = mixtures(30)
    rows[0]["id"], rows[1][400] = MARKUP, "oops"
    user.open("fit")
    user.choose_table(rows, name=f"{MARKUP}.csv")
    assert user.figures("Known samples") == {
        "Samples": "29",
        "Skipped": "1",
        "Channels": "60",
        "Range": "400 to 518",
        "Columns": "2",
    }
    user.sees("oops")
    user.fill_fit("marked", "sugar")
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.chart("The spectra as read"))
        user.sees_without_scrolling(user.page.get_by_role("button", name="Fit model"))
    user.press("First rows")
    first = user.rows("The first samples")[0]
    assert first == [MARKUP, str(rows[0]["sugar"]), str(rows[0]["salt"])]
    assert user.page.locator("main img, main b").count() == 0
    report = user.fit_model(server, "marked")
    assert report["n_samples"] == 29
    error = user.figures("Error on new samples")["Typical error (RMSE)"]
    assert float(error) == pytest.approx(report["validation"]["rmse"], rel=0.01)
    assert user.page.locator("main img, main b").count() == 0

    user.turn_to("Predict")
    user.choose_table([without(rows, "sugar")[0] | {"id": "new"}])
    expect(user.card("Nearest known samples").get_by_role("link").first).to_have_text(MARKUP)
    assert user.page.locator("main img, main b").count() == 0


def test_several_analytes_with_limits_on_a_spectrum_cropped_by_dragging(user, server):
    start(user, mixtures(20), "cropped", "sugar", "PLS")
    user.field("Unit").fill("%")
    user.open_setting("Limits")
    limits = {"Lowest": "0", "Allowed error": "0.5", "Laboratory's error": "0.01"}
    for label, text in (limits | {"Specification from": "7", "Specification to": "6"}).items():
        user.field(label).fill(text)
    user.confirm("Done")
    user.sees_error("must go from low to high")
    user.field("Specification from").fill("2")
    user.confirm("Done")
    user.press("Add a target")
    user.field("Target 2").select_option("salt")
    user.field("Unit 2").fill("g/l")

    user.open_setting("Crop")
    plot = user.chart("The spectra, to crop")
    ticks = [plot.get_by_text(x, exact=True).bounding_box() for x in ("420", "500")]
    begin, end = [(box["x"] + box["width"] / 2, box["y"] - 60) for box in ticks]
    drag(user, begin, end)
    assert float(user.field("Keep from").input_value()) == pytest.approx(420, abs=1)
    assert float(user.field("Keep to").input_value()) == pytest.approx(500, abs=1)
    user.field("Keep from").fill("410")
    user.field("Keep to").fill("496")
    user.confirm("Done")
    user.sees("410 to 496")

    report = user.fit_model(server, "cropped")
    keys = "unit", "bounds", "allowed_error", "reference_error", "specification"
    assert {name: [one[key] for key in keys] for name, one in report["targets"].items()} == {
        "sugar": ["%", [0, None], 0.5, 0.01, [2, 6]],
        "salt": ["g/l", None, None, None, None],
    }
    assert report["spectrum"]["needed_range"] == [410, 496]


def test_another_target_has_neither_the_unit_nor_the_limits_of_the_last(user, server):
    start(user, cars(12), "switched", "km")
    user.field("Unit").fill("km")
    user.field("Task").select_option("A quantity")
    user.open_setting("Limits")
    user.field("Highest").fill("100")
    user.confirm("Done")
    user.field("Target").select_option("price")
    expect(user.field("Task")).to_have_value("")
    report = user.fit_model(server, "switched")
    assert (report["target"], report["unit"], report["bounds"]) == ("price", None, None)


def test_auto_takes_a_crop_and_a_cancelled_dialog_changes_nothing(user, server):
    start(user, mixtures(12), "searched", "sugar", "Auto")
    for end, answer in ("450", "Done"), ("420", "Cancel"):
        user.open_setting("Crop")
        if answer == "Done":
            user.press("Type a range")
        user.field("Keep to").fill(end)
        user.confirm(answer)
    user.open_setting("Validation")
    user.field("Validation").select_option("None")
    user.confirm("Done")
    report = user.fit_model(server, "searched")
    assert (report["chosen_by"], report["spectrum"]["needed_range"][1]) == ("auto", 450)
    assert report["procedure"]["validation"] == "none"


def test_each_columns_kind_order_and_weight(user, server):
    rows = [
        row | {"note": "x", "wear": ["low", "high"][n % 2], "plate": f"P{n}x", "owner": f"O{n}x"}
        for n, row in enumerate(cars(20))
    ]
    rows[7]["wear"] = "middle"
    start(user, rows, "described", "price")
    user.open_setting("Columns")
    user.field("note").uncheck()
    expect(user.field("owner")).not_to_be_checked()
    user.field("plate").check()
    user.field("Kind of doors").select_option("Category")
    user.field("Weight of km").fill("2.5")
    user.field("Kind of wear").select_option("Ordered category")
    user.field("Order of wear").fill("low\nhigh")
    user.confirm("Done")
    user.sees_error("The order of “wear” leaves out “middle”.")
    user.field("Order of wear").fill("low\nmiddle\nhigh")
    user.confirm("Done")
    report = user.fit_model(server, "described")
    assert {one["name"]: (one["kind"], one["weight"]) for one in report["columns"]} == {
        "doors": ("nominal", None),
        "fuel": ("nominal", None),
        "km": ("continuous", 2.5),
        "plate": ("nominal", None),
        "wear": ("ordinal", None),
    }
    assert (report["columns"][-1]["levels"], report["n_samples"]) == (["low", "middle", "high"], 20)


def test_a_column_named_group_is_the_group_unless_it_is_the_target(user, server):
    rows = [{"Group": n // 2} | row for n, row in enumerate(cars(16))]
    start(user, rows, "grouped", "Group")
    expect(user.field("Group")).to_have_value("")
    user.field("Target").select_option("price")
    expect(user.field("Group")).to_have_value("Group")
    report = user.fit_model(server, "grouped")
    assert (report["group"], report["validation"]["folds"]) == ("Group", 8)


def test_the_id_is_the_group_and_blank_targets_are_left_out(user, server):
    rows = [row | {"id": f"p{place // 2}"} for place, row in enumerate(mixtures(16))]
    rows[0]["sugar"] = rows[1]["sugar"] = ""
    start(user, rows, "replicated", "sugar")
    user.field("Group").select_option("id")
    report = user.fit_model(server, "replicated")
    assert (report["group"], report["n_samples"], report["validation"]["folds"]) == ("id", 14, 7)
    assert "missing_target" in [one["code"] for one in report["warnings"]]


def test_a_library_takes_its_concentrations_and_background(user, server):
    names = ["urea", "talc", "water", "starch"]
    rows = [{"substance": name, "molar": n + 1} | substance(n) for n, name in enumerate(names)]
    start(user, rows, "dosed", "substance", "Standard")
    user.open_setting("Library")
    user.field("Concentration column").select_option("molar")
    user.field("Background").fill("water; talc")
    user.confirm("Done")
    procedure = user.fit_model(server, "dosed")["procedure"]
    assert (procedure["amount"], procedure["background"]) == ("molar", ["water", "talc"])


def test_a_table_with_columns_named_sample_and_spectrum(user, server):
    rows = [{"Sample": row["id"], "spectrum": "ab"[row["km"] % 2]} | row for row in cars(10)]
    start(user, without(rows, "id"), "worded", "price")
    assert user.rows("The first samples")[0][:2] == ["c0", rows[0]["spectrum"]]
    report = user.fit_model(server, "worded")
    assert [one["name"] for one in report["columns"]] == ["doors", "fuel", "km", "spectrum"]
    assert report["id_column"] == "Sample"


def test_a_refused_fit_is_explained_and_the_form_kept(user, server):
    user.refusals = {422}
    start(user, cars(12), "mended", "price", {"distanse": "manhattan"})
    user.open_setting("Columns")
    user.field("doors").uncheck()
    user.confirm("Done")
    user.press("Fit model")
    user.sees_error("Did you mean “distance”?")
    user.field("Recipe as JSON").fill("{")
    user.press("Fit model")
    user.sees_error("not valid JSON")
    user.field("Recipe as JSON").fill('{"k": 2}')
    report = user.fit_model(server, "mended")
    assert [one["name"] for one in report["columns"]] == ["fuel", "km"]
    assert report["recipe"]["k"] == 2


def test_the_keyboard_keeps_its_place_in_the_form(user):
    keys = user.page.keyboard
    user.open("fit")
    user.choose_table(mixtures(8))
    user.tab_to(user.field("Target"))
    keys.type("sa")
    expect(user.field("Target")).to_have_value("salt")
    user.tab_to(user.page.get_by_role("button", name="Add a target"))
    keys.press("Enter")
    expect(user.field("Target 2")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")
    expect(user.field("Target")).to_be_focused()

    limits = user.page.get_by_role("button", name="Limits")
    user.tab_to(limits)
    keys.press("Enter")
    keys.type("0.5\n")
    expect(limits).to_contain_text("Allowed error")
    expect(limits).to_be_focused()
    user.tab_to(user.page.get_by_role("button", name="Remove table.csv"))
    keys.press("Enter")
    expect(user.field("Drop or choose sample files")).to_be_focused()
