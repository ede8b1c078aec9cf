"""The gallery of models, and the rail and news that every screen has."""

from playwright.sync_api import expect

from benchmarks.support.routine import ok

from .answers import put_out_of_control, value_of
from .making import PLS, cars, fit, mixtures, release, report_of


def test_an_empty_service_leads_to_a_first_model(visit, own_server):
    server = own_server()
    user = visit(server.url)
    user.open("")
    user.sees("There is no model yet")
    fit(server, "first", cars(8), "price")
    user.come_back()
    user.follow("first")
    expect(user.page).to_have_title("first · Predict · Vicinal")


def test_a_card_has_the_models_error_release_and_alarm(user, server):
    fit(server, "watched", mixtures(30), "sugar", recipe=PLS, columns={"sugar": {"unit": "%"}})
    release(server, "watched")
    ok(server.client.delete("/models/watched/samples/s0"))
    put_out_of_control(server, "watched")
    user.open("")
    card = user.card("watched")
    for words in "Version 1, released", "Candidate 2", "Out of control":
        expect(card).to_contain_text(words)
    shown = user.figures("watched")["Typical error"]
    assert value_of(shown) == float(f"{report_of(server, 'watched')['validation']['rmse']:.3g}")
    assert shown.endswith("%")

    user.follow("watched")
    rail = user.page.get_by_role("navigation", name="Screens")
    expect(rail.locator("[aria-current]")).to_have_text("Monitor: out of control")
    expect(rail).to_contain_text("Versions: a candidate is waiting")
    server.client.delete("/models/watched?force=true").raise_for_status()


def test_a_failure_stays_on_other_screens_until_it_is_dismissed(user):
    user.refusals = {503}
    user.page.route(
        "**/dossier*", lambda route: route.fulfill(status=503, json={"detail": "Down."})
    )
    user.open("models/cars/report")
    user.press("Save dossier")
    user.sees_error("Down.")
    user.turn_to("Samples")
    user.sees_error("Down.")
    user.press("Dismiss")
    expect(user.page.get_by_role("alert")).to_have_count(0)


def test_going_back_closes_a_question_about_the_screen_that_is_left(user):
    user.open("models/both/report")
    user.settle()
    user.open("models/cars/samples")
    user.press("Retire c0")
    user.dialog().wait_for()
    user.page.go_back()
    expect(user.page.get_by_role("dialog")).to_have_count(0)


def test_an_unknown_model_is_said_to_be_so(user):
    user.refusals = {404}
    user.open("models/absent/report")
    user.sees_error("There is no model 'absent'.")
    user.turn_to("Models")
    user.card("cars").wait_for()
