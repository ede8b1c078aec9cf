"""A new model, and one that is fitted again."""

import zipfile

import pytest

from .making import (
    AXIS,
    MARKUP,
    PLS,
    ask,
    cars,
    fit,
    mixtures,
    report_of,
    stored,
    without,
    write_scan,
    write_table,
)

ERROR = "Expected error on new samples"


def fitted(user, server, model, version=1):
    user.press("Fit model")
    user.sees(f"· version {version} ·")
    return report_of(server, model)


def test_fit_and_predict_with_markup_for_ids(user, server):
    rows = mixtures(30)
    rows[0]["id"] = MARKUP
    user.open("fit")
    user.choose_table(rows, name=f"{MARKUP}.csv")
    assert user.rows("The first samples")[0] == [
        MARKUP,
        str(rows[0]["sugar"]),
        str(rows[0]["salt"]),
    ]
    user.sees("60 channels, 400 to 518")
    user.fill_fit("marked", "sugar")
    report = fitted(user, server, "marked")
    assert float(user.figures(ERROR)["RMSE"]) == pytest.approx(
        report["validation"]["rmse"], rel=0.01
    )
    assert user.chart("Residuals").locator("circle").count() == 30

    user.turn_to("Predict")
    user.choose_table([rows[0] | {"id": f"{MARKUP}2"}])
    user.card(f"Sample {MARKUP}2").wait_for()
    assert user.rows("Neighbours")[0][0] == MARKUP
    assert user.chart("The sample's spectrum over its neighbours'").locator("polyline").count() > 1
    assert user.page.locator("main img, main b").count() == 0


def test_several_analytes_with_units_on_a_spectrum_cropped_by_dragging(user, server):
    user.open("fit")
    user.choose_table(mixtures(20))
    user.fill_fit("cropped", "sugar", "PLS")
    user.field("Unit").fill("%")
    user.field("Lowest").fill("0")
    user.press("Add another target")
    user.field("Target 2").select_option("salt")
    user.field("Unit 2").fill("g/l")
    plot = user.chart("The spectra, to crop")
    plot.scroll_into_view_if_needed()
    ticks = [plot.get_by_text(x, exact=True).bounding_box() for x in ("420", "500")]
    start, end = [(box["x"] + box["width"] / 2, box["y"] - 60) for box in ticks]
    user.page.mouse.move(*start)
    user.page.mouse.down()
    user.page.mouse.move(*end)
    user.page.mouse.up()
    assert float(user.field("Keep from").input_value()) == pytest.approx(420, abs=1)
    assert float(user.field("Keep to").input_value()) == pytest.approx(500, abs=1)
    user.field("Keep from").fill("410")
    user.field("Keep to").fill("496")

    report = fitted(user, server, "cropped")
    assert {name: (one["unit"], one["bounds"]) for name, one in report["targets"].items()} == {
        "sugar": ("%", [0, None]),
        "salt": ("g/l", None),
    }
    assert report["spectrum"]["needed_range"] == [410, 496]
    user.sees_rows("Each target's error", ["sugar (%)", "salt (g/l)"])
    user.field("Report on").select_option("salt")
    shown = float(user.figures(f"{ERROR}: salt (g/l)")["RMSE"])
    assert shown == pytest.approx(report["targets"]["salt"]["validation"]["rmse"], rel=0.01)


def test_auto_takes_a_crop(user, server):
    user.open("fit")
    user.choose_table(mixtures(12))
    user.fill_fit("searched", "sugar", "Auto")
    user.press("Type a range")
    user.field("Keep to").fill("450")
    user.page.get_by_text("Validation and seed").click()
    user.field("Validation").select_option("None")
    report = fitted(user, server, "searched")
    assert (report["chosen_by"], report["spectrum"]["needed_range"][1]) == ("auto", 450)


def test_each_columns_kind_order_and_weight(user, server):
    rows = [
        row | {"note": "x", "wear": ["low", "high", "middle"][row["km"] % 3]} for row in cars(20)
    ]
    user.open("fit")
    user.choose_table(rows)
    user.fill_fit("described", "price")
    user.field("note").uncheck()
    user.field("Kind of doors").select_option("Category")
    user.field("Kind of wear").select_option("Ordered category")
    user.field("Order of wear").fill("low\nmiddle\nhigh")
    user.field("Weight of km").fill("2.5")
    columns = fitted(user, server, "described")["columns"]
    assert {one["name"]: (one["kind"], one["weight"]) for one in columns} == {
        "doors": ("nominal", None),
        "fuel": ("nominal", None),
        "km": ("continuous", 2.5),
        "wear": ("ordinal", None),
    }
    assert columns[-1]["levels"] == ["low", "middle", "high"]


def test_fit_again_keeps_the_settings_and_the_changes_of_samples(user, server):
    rows = [row | {"lot": f"L{place // 2}"} for place, row in enumerate(cars(16))]
    columns = {"km": {"weight": 3}, "fuel": {"levels": ["petrol", "diesel", "driver's gas"]}}
    options = {"group": "lot", "columns": columns, "ignore": ["doors"], "recipe": {"k": 2}}
    first = fit(server, "again", rows[:14], "price", **options)
    ask(server, "/models/again/samples", rows[14:])
    server.client.delete("/models/again/samples/c0").raise_for_status()

    user.open("models/again/report")
    user.follow("Fit again")
    assert user.field("Group").input_value() == "lot"
    assert user.field("Weight of km").input_value() == "3"
    report = fitted(user, server, "again", 4)
    assert report["change"]["kind"] == "refit"
    assert [report[key] for key in ("group", "columns", "recipe")] == [
        first[key] for key in ("group", "columns", "recipe")
    ]
    assert [one["id"] for one in stored(server, "again")] == [row["id"] for row in rows[1:]]

    user.follow("Fit again")
    user.field("doors").check()
    user.field("Group").select_option("None")
    user.pick_recipe("PLS")
    report = fitted(user, server, "again", 5)
    assert (report["group"], report["recipe"]["learner"]["kind"]) == (None, "pls")
    assert report["columns"][0]["name"] == "doors"
    assert report["columns"][1:] == first["columns"]


def test_fit_again_keeps_the_crop_under_another_recipe(user, server):
    crop = {"kind": "crop", "ranges": [[410, 450]]}
    fit(server, "narrow", mixtures(12), "sugar", recipe=PLS | {"preprocess": [crop]})
    user.open("models/narrow/refit")
    user.pick_recipe("Classic kNN")
    recipe = fitted(user, server, "narrow", 2)["recipe"]
    assert (recipe["preprocess"], recipe["learner"]["kind"]) == ([crop], "knn")


def assert_joined(server, model, rows):
    """Each spectrum has its own value."""
    found = {tuple(one["spectrum"]): one["target"] for one in stored(server, model)}
    assert found == {tuple(row[x] for x in AXIS): row["sugar"] for row in rows}


def test_a_folder_is_joined_to_its_sheet_and_what_is_unmatched_is_shown(user, server, tmp_path):
    rows = mixtures(12)
    for row in rows:
        write_scan(tmp_path / f"{row['id']}.txt", row)
    sheet = [{"Sample": row["id"], "sugar": row["sugar"]} for row in rows[1:]]
    write_table(tmp_path / "values.csv", [*sheet, {"Sample": "s99", "sugar": 1}])
    user.open("fit")
    user.drop(tmp_path)
    user.sees("“Sample” of values.csv names 11 samples")
    assert user.card("Reference values").locator("dd").all_inner_texts() == ["s0", "s99"]
    user.sees_rows("The first samples", ["s1", "s2", "s3", "s4", "s5"])
    user.fill_fit("joined", "sugar")
    fitted(user, server, "joined")
    assert_joined(server, "joined", rows[1:])


def test_the_user_says_which_of_two_columns_names_the_spectra(user, server, tmp_path):
    rows = mixtures(8)
    scans = [write_scan(tmp_path / f"{8 - n}.txt", row) for n, row in enumerate(rows)]
    sheet = [{"ID": n + 1, "file": 8 - n, "sugar": row["sugar"]} for n, row in enumerate(rows)]
    user.refusals = {422}
    user.open("fit")
    user.choose_table(sheet, "reference values")
    user.choose(scans)
    user.field("Join on").select_option("ID")
    user.sees("“ID” of table.csv names 8 samples")
    user.field("Join on").select_option("file")
    user.sees("“file” of table.csv names 8 samples")
    user.fill_fit("chosen", "sugar")
    fitted(user, server, "chosen")
    assert_joined(server, "chosen", rows)


def test_a_zip_holds_its_own_sheet(user, server, tmp_path):
    rows = mixtures(8)
    sheet = [
        {"ID": n + 1, "file": f"{row['id']}.txt", "sugar": row["sugar"]}
        for n, row in enumerate(rows)
    ]
    paths = [write_scan(tmp_path / f"{row['id']}.txt", row) for row in rows]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in [*paths, write_table(tmp_path / "values.csv", sheet)]:
            archive.write(path, path.name)
    user.open("fit")
    user.choose(tmp_path / "all.zip")
    assert user.field("Join on").input_value() == "file"
    user.fill_fit("zipped", "sugar")
    fitted(user, server, "zipped")
    assert_joined(server, "zipped", rows)


def test_files_are_added_and_taken_away_one_by_one(user):
    user.open("fit")
    for prefix, count in ("a", 3), ("b", 4), ("c", 5):
        user.choose_table(mixtures(count, prefix=prefix), name=f"{prefix}.csv")
    user.sees("12 samples (")
    user.press("Remove b.csv")
    user.sees("8 samples (")
    user.choose_table(mixtures(2, prefix="a"), name="a.csv")
    user.sees("7 samples (")
    user.press("Remove all")
    user.card("Recipe").wait_for(state="hidden")


def test_the_id_is_the_group_and_blank_targets_are_left_out(user, server):
    rows = [row | {"id": f"p{place // 2}"} for place, row in enumerate(mixtures(16))]
    rows[0]["sugar"] = rows[1]["sugar"] = ""
    user.open("fit")
    user.choose_table(rows)
    user.fill_fit("replicated", "sugar")
    user.field("Group").select_option("id")
    report = fitted(user, server, "replicated")
    assert (report["group"], report["n_samples"], report["validation"]["folds"]) == ("id", 14, 7)
    user.sees("Missing target.")


def test_a_table_with_columns_named_sample_and_spectrum(user, server):
    rows = [{"Sample": row["id"], "spectrum": "ab"[row["km"] % 2]} | row for row in cars(10)]
    user.open("fit")
    user.choose_table(without(rows, "id"))
    assert user.rows("The first samples")[0][:2] == ["c0", rows[0]["spectrum"]]
    user.fill_fit("worded", "price")
    report = fitted(user, server, "worded")
    assert [one["name"] for one in report["columns"]] == ["doors", "fuel", "km", "spectrum"]
    user.turn_to("Predict")
    user.choose_table(without(rows[3:4], "id", "price"))
    assert user.rows("Neighbours")[0][0] == "c3"


def test_a_refused_fit_is_explained_and_the_form_kept(user, server):
    user.refusals = {422}
    user.open("fit")
    user.choose_table(cars(12))
    user.fill_fit("mended", "price", {"distanse": "manhattan"})
    user.field("doors").uncheck()
    user.press("Fit model")
    user.sees_error("Did you mean distance?")
    user.field("Recipe as JSON").fill("{")
    user.press("Fit model")
    user.sees_error("not valid JSON")
    user.field("Recipe as JSON").fill("{}")
    assert [one["name"] for one in fitted(user, server, "mended")["columns"]] == ["fuel", "km"]
