"""Fitting a model again, which keeps whatever is not touched."""

from playwright.sync_api import expect

from .making import PLS, ask, cars, fit, mixtures, stored, substance

SETTINGS = "target", "task", "group", "id_column", "columns", "spectrum", "requested", "procedure"
LIMITS = {"bounds": [0, None], "allowed_error": 900, "reference_error": 5, "specification": [1, 2]}


def settings_of(report):
    of_targets = {
        name: [one[key] for key in ("unit", "classes", *LIMITS)]
        for name, one in report["targets"].items()
    }
    return {key: report[key] for key in SETTINGS} | {"targets": of_targets}


def weigh(user, column, weight):
    user.open_setting("Columns")
    user.field(f"Weight of {column}").fill(weight)
    user.confirm("Done")


def test_a_table_keeps_every_setting_but_the_one_that_is_touched(user, server):
    rows = [
        row
        | {"lot": f"L{n // 2}", "wear": ["low", "high"][n % 2], "gears": 4 + n % 3, "seats": n % 5}
        | {"code": "aAb"[n % 3], "plate": f"P{n}x", "owner": f"O{n}x"}
        for n, row in enumerate(cars(16))
    ]
    columns = {
        "price": LIMITS | {"unit": "€"},
        "km": {"weight": 3},
        "doors": {"kind": "nominal"},
        "gears": {"levels": [6, 4, 5]},
        "wear": {"levels": ["low", "middle", "high"]},
        "fuel": {"differences": [["petrol", "diesel", 0.3]]},
        "code": {"kind": "nominal", "levels": ["a", "A"]},
        "plate": {},
    }
    recipes = [{"k": 2, "distance": "manhattan"}, {"k": 1}]
    options = {"group": "lot", "columns": columns, "ignore": ["seats"], "validation": 3, "seed": 7}
    fit(server, "again", rows[:14], "price", recipe=recipes, **options)
    ask(server, "/models/again/samples", rows[14:], force="true")
    expected = settings_of(server.client.delete("/models/again/samples/c0").json())

    user.open("models/again/refit")
    expect(user.field("Group")).to_have_value("lot")
    user.field("Reason").fill("Yearly review")
    user.sees_without_scrolling(user.page.get_by_role("button", name="Fit model"))
    report = user.fit_model(server, "again", 4)
    assert (report["change"]["kind"], report["change"]["reason"]) == ("refit", "Yearly review")
    assert settings_of(report) == expected
    assert [one["id"] for one in stored(server, "again")] == [row["id"] for row in rows[1:]]

    user.open("models/again/refit")
    weigh(user, "km", "2")
    next(one for one in expected["columns"] if one["name"] == "km")["weight"] = 2
    assert settings_of(user.fit_model(server, "again", 5)) == expected

    user.open("models/again/refit")
    user.open_setting("Columns")
    user.field("owner").check()
    user.field("Kind of wear").select_option("Category")
    user.confirm("Done")
    user.field("Group").select_option("None")
    user.pick_recipe("PLS")
    report = user.fit_model(server, "again", 6)
    assert (report["group"], report["recipe"]["learner"]["kind"]) == (None, "pls")
    *others, owner, plate, wear = report["columns"]
    assert (owner["name"], wear["kind"]) == ("owner", "nominal")
    assert [*others, plate] == expected["columns"][:-1]


def test_a_spectrum_keeps_its_crop_and_columns_under_another_recipe_and_target(user, server):
    crop = {"kind": "crop", "ranges": [[410, 450]]}
    rows = [row | {"cell": 1 + n % 2} for n, row in enumerate(mixtures(12))]
    columns = {"cell": {"kind": "nominal"}, "spectrum": {"weight": 5}}
    columns["sugar"] = {"unit": "%", "bounds": [0, 100]}
    first = fit(
        server, "narrow", rows, "sugar", recipe=PLS | {"preprocess": [crop]}, columns=columns
    )
    user.open("models/narrow/refit")
    user.pick_recipe("Classic kNN")
    user.field("Target").select_option("salt")
    report = user.fit_model(server, "narrow", 2)
    assert (report["recipe"]["preprocess"], report["recipe"]["learner"]["kind"]) == ([crop], "knn")
    assert (report["columns"], report["spectrum"]) == (first["columns"], first["spectrum"])
    assert (report["target"], report["unit"], report["bounds"]) == ("salt", None, None)


def test_a_library_of_numbered_classes_keeps_its_options(user, server):
    rows = [{"code": n, "molar": n + 1} | substance(n) for n in range(4)]
    options = {"task": "classification", "amount": "molar", "background": [2]}
    expected = settings_of(fit(server, "coded", rows, "code", **options))
    user.open("models/coded/refit")
    user.sees("Concentrations in molar · Background: 2")
    user.open_setting("Library")
    user.confirm("Done")
    user.open_setting("Validation")
    user.field("Seed").fill("3")
    user.confirm("Done")
    expected["procedure"]["seed"] = 3
    assert settings_of(user.fit_model(server, "coded", 2)) == expected


def test_other_files_are_fitted_with_the_models_settings(user, server):
    columns = {"doors": {"kind": "nominal", "weight": 2}, "price": LIMITS}
    first = fit(server, "renewed", cars(10), "price", columns=columns, ignore=["fuel"])
    user.open("models/renewed/refit")
    user.follow("Fit on other files")
    user.choose_table(cars(14))
    report = user.fit_model(server, "renewed", 2)
    assert (report["n_samples"], settings_of(report)) == (14, settings_of(first))


def test_the_whole_form_of_four_targets_is_in_view(user, server):
    rows = [row | {"ash": row["salt"] + 1, "fat": row["sugar"] + 1} for row in mixtures(12)]
    fit(server, "four", rows, ["sugar", "salt", "ash", "fat"], recipe=PLS, validation=3)
    user.open("models/four/refit")
    user.sees_without_scrolling(user.card("What to predict"))
