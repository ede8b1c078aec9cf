import pytest

from .making import MARKUP, as_csv, cars, mixtures, write_scan, write_table

ERROR = "Expected error on new samples"


def test_fit_and_predict_with_markup_for_ids(user, server, tmp_path):
    rows = mixtures(30)
    rows[0]["id"] = MARKUP
    user.open("fit")
    user.choose(write_table(tmp_path / "known.csv", rows))
    assert user.rows("The first samples")[0] == [MARKUP, str(rows[0]["sugar"])]
    user.sees("60 channels, 400 to 518")
    user.fill_fit("marked", "sugar", "Auto")
    user.press("Fit model")

    rmse = float(user.figures(ERROR)["RMSE"])
    report = server.client.get("/models/marked").json()
    assert report["chosen_by"] == "auto"
    assert rmse == pytest.approx(report["validation"]["rmse"], rel=0.01)
    assert user.chart("Residuals").locator("circle").count() == 30
    assert MARKUP in user.chart("Predicted against reference").text_content()

    user.follow("Predict")
    user.card("New samples").wait_for()
    query = write_table(tmp_path / "new.csv", [rows[0] | {"id": f"{MARKUP}2"}])
    user.choose(query)
    shown = user.figures(f"Sample {MARKUP}2")
    reply = server.client.post("/predict?model=marked", files={"file": query.read_bytes()})
    (answer,) = reply.json()["predictions"]
    low, high = answer["interval"]
    close = {"abs": (high - low) / 100}
    assert float(shown["Predicted sugar"]) == pytest.approx(answer["value"], **close)
    ends = [float(end) for end in shown["95% interval"].split(" to ")]
    assert ends == pytest.approx([low, high], **close)
    assert user.rows("Neighbours")[0][0] == MARKUP
    assert user.chart("The sample's spectrum over its neighbours'").locator("polyline").count() > 1
    assert user.page.locator("main img, main b").count() == 0


def test_a_dropped_folder_is_joined_to_the_references_in_it(user, server, tmp_path):
    rows = mixtures(12)
    for row in rows:
        write_scan(tmp_path / f"{row['id']}.txt", row)
    grades = [{"file": row["id"], "grade": MARKUP if row["sugar"] > 5 else "low"} for row in rows]
    references = write_table(tmp_path / "grades.csv", grades)
    user.refusals = {422}
    user.open("fit")
    user.drop(tmp_path)
    user.sees_error("grades.csv")
    user.choose(references, "reference values")
    user.sees("12 samples")
    user.fill_fit("graded", "grade")
    user.press("Fit model")

    shown = user.rows("Counts by class")
    confusion = server.client.get("/models/graded").json()["validation"]["confusion"]
    assert [row[0] for row in shown] == confusion["labels"] == [MARKUP, "low"]
    assert [list(map(int, row[1:])) for row in shown] == confusion["matrix"]


def test_the_report_of_a_comparison_that_a_genetic_search_wins(user, server, tmp_path):
    genetic = {"select": {"kind": "genetic", "population": 20, "generations": 8}}
    user.open("fit")
    user.choose(write_table(tmp_path / "known.csv", mixtures(24)))
    user.fill_fit("compared", "sugar", [{}, genetic])
    user.press("Fit model")

    plain, selected = user.rows("Recipes compared")
    assert "Kept" in selected[0]
    assert "Kept" not in plain[0]
    report = server.client.get("/models/compared").json()
    assert int(selected[-1]) == len(report["selected"])
    stretches = sum(channel - 2 not in report["selected"] for channel in report["selected"])
    assert user.chart("Training spectra").locator(".band").count() == stretches
    best = user.chart("Fitness by generation").locator(".bold").get_attribute("points")
    assert len(best.split()) == len(report["selection"][0]["history"])
    assert report["warnings"]
    for warning in report["warnings"]:
        user.sees(warning["detail"].partition("`")[0])


def test_a_refused_fit_is_explained_and_the_form_kept(user, server, tmp_path):
    user.refusals = {422}
    user.open("fit")
    user.choose(write_table(tmp_path / "cars.csv", cars(12)))
    user.fill_fit("mended", "price", {"distanse": "manhattan"})
    user.page.get_by_role("checkbox", name="doors").uncheck()
    user.press("Fit model")
    user.sees_error("Did you mean distance?")
    user.field("Recipe as JSON").fill("{")
    user.press("Fit model")
    user.sees_error("not valid JSON")
    user.field("Recipe as JSON").fill("{}")
    user.press("Fit model")
    user.sees("version 1")

    user.follow("Fit again")
    user.page.get_by_role("radio", name="PLS").check()
    user.press("Fit model")
    user.sees("version 2")
    report = server.client.get("/models/mended").json()
    assert report["recipe"]["learner"]["kind"] == "pls"
    assert {column["name"] for column in report["columns"]} == {"km", "fuel"}


def test_a_long_fit_shows_progress_and_can_be_cancelled(user, server, tmp_path):
    slow = {"select": "genetic", "learner": "neural_net"}
    user.open("fit")
    user.choose(write_table(tmp_path / "known.csv", mixtures(200)))
    user.fill_fit("slow", "sugar", slow)
    user.press("Fit model")
    user.sees("Fitting, ")
    user.press("Cancel")
    user.sees("The fit was cancelled.")
    assert server.client.get("/models/slow").status_code == 404


def test_samples_are_added_and_retired_and_versions_rolled_back(user, server, tmp_path):
    def kept():
        return [one["id"] for one in server.client.get("/models/kept/samples").json()["samples"]]

    rows = cars(8)
    rows[0]["id"] = odd = "lot 7/8?#%"
    server.client.post("/fit?model=kept&target=price", files={"file": as_csv(rows[:6])})
    user.open("models/kept/samples")
    user.choose(write_table(tmp_path / "more.csv", rows[6:]))
    user.press("Add 2 samples")
    user.sees("from 8 known samples")
    user.press(f"Retire {odd}")
    user.sees("from 7 known samples")
    assert kept() == [row["id"] for row in rows[1:]]

    user.follow("Report")
    user.press("Roll back to 1")
    user.sees("from 6 known samples")
    assert kept() == [row["id"] for row in rows[:6]]
    user.follow("Version 3")
    user.sees("Version 3 is not in use.")

    user.press("Delete model")
    user.page.wait_for_url(lambda address: "kept" not in address)
    assert server.client.get("/models/kept").status_code == 404


def test_a_fit_that_ends_behind_another_view_is_announced(user, tmp_path):
    held = []
    user.page.route(f"{user.url}/jobs/*", lambda route: held.append(route), times=1)
    user.open("fit")
    user.choose(write_table(tmp_path / "cars.csv", cars(12)))
    user.fill_fit("behind", "price")
    user.press("Fit model")
    user.card("Fitting").wait_for()
    user.open("models/cars/predict")
    user.field("km").fill("123")
    held[0].continue_()
    user.sees("Version 1 of behind is fitted.")
    assert user.field("km").input_value() == "123"
