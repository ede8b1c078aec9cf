"""The report, on screen and on paper."""

import itertools

import pytest

from .making import MARKUP, cars, fit, mixtures, report_of


def test_importance_and_t2_against_q_are_the_services(user, server):
    user.open("models/mixtures/report")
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
    plot = user.chart("T² against Q")
    assert (plot.locator("circle").count(), plot.locator("circle.tone-bad").count()) == (
        30,
        len(beyond),
    )


def test_a_point_and_a_worst_error_lead_to_their_sample(user, server):
    held = server.client.get("/models/mixtures/validation").json()["predictions"]
    user.open("models/mixtures/report")
    user.chart("Residuals").locator("circle").nth(7).click(force=True)
    user.card("Sample s7").wait_for()
    facts = dict(user.rows("The sample's values"))
    assert float(facts["sugar"]) == held[7]["target"]
    assert float(facts["sugar, predicted while held out"]) == pytest.approx(
        held[7]["value"], abs=0.001
    )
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
    plain, selected = user.rows("Recipes compared")
    assert ("Kept" in plain[0], "Kept" in selected[0]) == (False, True)
    assert int(selected[-1]) == len(report["selected"])
    stretches = sum(channel - 2 not in report["selected"] for channel in report["selected"])
    assert user.chart("Training spectra").locator(".band").count() == stretches
    best = user.chart("Fitness by generation").locator(".bold").get_attribute("points")
    assert len(best.split()) == len(report["selection"][0]["history"])


def on_paper(user):
    """A4, less its margins."""
    user.page.set_viewport_size({"width": 680, "height": 1009})
    user.page.emulate_media(media="print")


def test_the_printed_report_has_its_charts_and_no_controls(user):
    user.open("models/mixtures/report")
    user.chart("T² against Q")
    on_paper(user)
    for label in "Predicted against reference", "Residuals", "Training spectra":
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
    on_paper(user)
    card = user.card("Confusion matrix")
    outer, inner = card.bounding_box(), card.locator("table").bounding_box()
    assert inner["x"] + inner["width"] <= outer["x"] + outer["width"] <= 680
    spilling = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"
    assert card.locator("th, td").evaluate_all(spilling) == 0
