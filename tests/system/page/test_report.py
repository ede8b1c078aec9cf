"""The report, on screen and on paper."""

import itertools

import pytest
from playwright.sync_api import expect

from .making import (
    MARKUP,
    PLS,
    SUBSTANCES,
    ask,
    cars,
    fit,
    mixtures,
    release,
    report_of,
    substance,
)

ERROR = "Error on new samples"
TYPICAL = "Typical error (RMSE)"


@pytest.fixture(scope="module")
def judged(server):
    """One target serves its purpose, and the other does not."""
    columns = {
        "sugar": {"unit": "%", "allowed_error": 0.5, "reference_error": 0.005},
        "salt": {"unit": "g/l", "allowed_error": 0.001},
    }
    rows = mixtures(30)
    rows.append(rows[0] | {"id": "unmeasured", "sugar": "", "salt": ""})
    return fit(server, "judged", rows, ["sugar", "salt"], recipe=PLS, columns=columns)


def number_in(text):
    return float(text.split()[0].strip("±%"))


def test_the_answer_is_in_view(user, judged):
    user.open("models/judged/report")
    warning = user.page.get_by_text("Rows with no reference value were left out")
    plot = user.chart("Predicted against reference")
    for _ in user.at_each_size():
        for part in user.card(ERROR), user.card("Fitness for purpose"), warning, plot:
            user.sees_without_scrolling(part)


def test_each_target_has_its_error_and_its_verdict(user, judged):
    user.open("models/judged/report")
    user.sees("Not fit for purpose: salt.")
    for name, verdict in ("sugar", "Fit for purpose"), ("salt", "Not fit for purpose"):
        own = judged["targets"][name]
        user.field("Report on").select_option(name)
        expect(user.card("Fitness for purpose").locator(".badge")).to_have_text(verdict)
        rmse, fitness = user.figures(ERROR)[TYPICAL], user.figures("Fitness for purpose")
        assert rmse.endswith(own["unit"])
        assert number_in(rmse) == pytest.approx(own["validation"]["rmse"], rel=0.01)
        assert number_in(fitness["Allowed error"]) == own["allowed_error"]
        assert number_in(fitness["Answers within it"]) == round(100 * own["fitness"]["usable"])
        assert number_in(fitness["RPD"]) == pytest.approx(own["fitness"]["rpd"], rel=0.01)
    user.press("Errors")
    expect(user.chart("Residuals")).to_contain_text("Reference salt (g/l)")
    user.press("All targets")
    assert [row[-1] for row in user.rows("Each target's error")] == [
        "Fit for purpose",
        "Not fit for purpose",
    ]


def test_a_search_is_compared_with_pls_and_told_in_words(user, server):
    report = fit(server, "tuned", mixtures(16), "sugar", validation=3)
    user.open("models/tuned/report")
    expect(user.card("Fitness for purpose").locator(".badge")).to_have_text("No limit stated")
    peers = user.page.get_by_role("group", name="Errors on the same folds")
    assert list(map(float, peers.locator(".numeric").all_inner_texts())) == pytest.approx(
        [report[key]["rmse"] for key in ("validation", "tuned_pls", "classic_knn")], rel=0.01
    )
    for view in "Method", "Summary":
        user.press(view)
        assert not set("{`_") & set(user.page.locator("main").inner_text())


def test_a_library_and_a_model_of_one_class_claim_no_accuracy(user, server):
    rows = [{"name": name} | substance(number) for number, name in enumerate(SUBSTANCES)]
    fit(server, "cabinet", rows, "name")
    user.open("models/cabinet/report")
    assert user.figures("A library of substances") == {"Substances": "8"}
    user.sees_rows("Substances", SUBSTANCES)
    user.sees_without_scrolling(user.chart("Training spectra"))

    rows = [{"name": "talc"} | substance(5, seed) for seed in range(12)]
    fit(server, "talc", rows, "name", recipe="knn")
    user.open("models/talc/report")
    assert user.figures("A model of one class") == {"Known samples": "12"}


def test_a_candidate_shows_its_adjustment_and_leads_to_its_release(user, server):
    fit(server, "shifted", mixtures(30), "sugar", recipe=PLS, columns={"sugar": {"unit": "%"}})
    later = [row | {"sugar": row["sugar"] - 0.05} for row in mixtures(12, seed=1, prefix="n")]
    ask(server, "/evaluate", later, model="shifted", record=True)
    release(server, "shifted", version=1)
    ids = [row["id"] for row in later]
    candidate = server.client.post("/models/shifted/adjustment", json={"results": ids}).json()
    user.open("models/shifted/report?version=2")
    user.sees(f"Answers are lowered by {candidate['adjustments'][0]['bias']:.3g}")
    expect(user.page.locator(".primary:visible")).to_have_text(["Compare and release"])
    user.follow("Fit again")
    user.page.wait_for_url("**/shifted/refit?version=2")
    user.page.go_back()
    user.follow("Compare and release")
    user.page.wait_for_url("**/shifted/versions")


def test_importance_and_t2_against_q_are_the_services(user, server):
    user.open("models/mixtures/report")
    user.press("Spectra")
    curve = user.chart("Importance along the spectrum").locator("polyline").get_attribute("points")
    heights = [-float(point.split(",")[1]) for point in curve.split()]
    shares = server.client.get("/models/mixtures/importance").json()["importance"]
    assert heights.index(max(heights)) == shares.index(max(shares))
    held = server.client.get("/models/mixtures/validation").json()
    beyond = [
        one
        for one in held["predictions"]
        if any(one[key] > held["limits"][key] for key in ("t2", "q"))
    ]
    user.press("Outliers")
    plot = user.chart("T² against Q")
    assert (plot.locator("circle").count(), plot.locator("circle.tone-bad").count()) == (
        30,
        len(beyond),
    )


def test_a_point_and_a_worst_error_lead_to_their_sample(user, server):
    held = server.client.get("/models/mixtures/validation").json()["predictions"]
    user.open("models/mixtures/report")
    user.press("Errors")
    user.chart("Residuals").locator("circle").nth(7).click(force=True)
    figures = user.figures("Sample s7")
    assert float(figures["Reference sugar"]) == held[7]["target"]
    assert float(figures["Predicted, held out"]) == pytest.approx(held[7]["value"], abs=0.001)
    user.chart("The sample's spectrum among the others")

    user.page.go_back()
    worst = max(held, key=lambda one: abs(one["value"] - one["target"]))["id"]
    user.card("Largest errors").get_by_role("link").first.click()
    user.card(f"Sample {worst}").wait_for()


def test_the_dossier_is_saved(user, server):
    user.open("models/both/report")
    assert report_of(server, "both")["fingerprint"] in user.save("Save dossier").decode()


def test_a_comparison_that_a_genetic_search_wins(user, server):
    genetic = {"select": {"kind": "genetic", "population": 20, "generations": 8}}
    report = fit(server, "compared", mixtures(24), "sugar", recipe=[{}, genetic], validation=4)
    user.open("models/compared/report")
    user.press("Method")
    plain, selected = user.rows("Recipes compared")
    assert ("Kept" in plain[0], "Kept" in selected[0]) == (False, True)
    assert int(selected[-1]) == len(report["selected"])
    stretches = sum(channel - 2 not in report["selected"] for channel in report["selected"])
    user.press("Spectra")
    assert user.chart("Training spectra").locator(".band").count() == stretches
    user.press("Selection")
    best = user.chart("Score by generation").locator(".bold").get_attribute("points")
    assert len(best.split()) == len(report["selection"][0]["history"])


def test_more_classes_than_a_matrix_can_show_are_listed_by_their_confusions(user, server):
    rows = [row | {"kind": f"k{n % 45}"} for n, row in enumerate(cars(135))]
    confusion = fit(server, "varieties", rows, "kind")["validation"]["confusion"]
    labels, matrix = confusion["labels"], confusion["matrix"]
    user.open("models/varieties/report")
    user.sees_without_scrolling(user.card("Most often confused"))
    shown = user.rows("Confused classes")
    wrong = sorted(n for i, row in enumerate(matrix) for j, n in enumerate(row) if i != j)
    assert [int(n) for *_, n in shown] == wrong[::-1][: len(shown)]
    for reference, taken_for, n in shown:
        assert matrix[labels.index(reference)][labels.index(taken_for)] == int(n)


def on_paper(user):
    """A4, less its margins."""
    user.page.set_viewport_size({"width": 680, "height": 1009})
    user.page.emulate_media(media="print")


@pytest.mark.parametrize(
    ("view", "label"),
    [
        ("Summary", "Predicted against reference"),
        ("Errors", "Residuals"),
        ("Spectra", "Training spectra"),
    ],
)
def test_the_printed_report_has_its_charts_and_no_controls(user, view, label):
    user.open("models/mixtures/report")
    user.press(view)
    user.chart(label)
    on_paper(user)
    assert user.chart(label).bounding_box()["width"] > 200
    assert user.page.locator("button:visible, nav:visible, .button:visible").count() == 0


@pytest.mark.parametrize("n_classes", [4, 5, 30])
def test_a_printed_confusion_matrix_stays_in_its_card(user, server, n_classes):
    names = [MARKUP, *(f"Unpronounceable variety {n}" for n in range(1, n_classes))]
    rows = [row | {"kind": name} for row, name in zip(cars(90), itertools.cycle(names))]
    confusion = fit(server, f"kinds{n_classes}", rows, "kind")["validation"]["confusion"]
    user.open(f"models/kinds{n_classes}/report")
    shown = user.rows("Counts by class")
    assert [row[0] for row in shown] == confusion["labels"]
    assert [list(map(int, row[1:])) for row in shown] == confusion["matrix"]
    user.sees_without_scrolling(user.card("Confusion matrix"))
    right = {name: share for name, _, share in user.rows("Classes")}
    for place, (name, counts) in enumerate(zip(*confusion.values(), strict=True)):
        assert number_in(right[name]) == pytest.approx(100 * counts[place] / sum(counts), abs=0.1)
    on_paper(user)
    card = user.card("Confusion matrix")
    outer, inner = card.bounding_box(), card.locator("table").bounding_box()
    assert inner["x"] + inner["width"] <= outer["x"] + outer["width"] <= 680
    spilling = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"
    assert card.locator("th, td").evaluate_all(spilling) == 0
