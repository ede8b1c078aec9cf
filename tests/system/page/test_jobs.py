"""Fits that take a while."""

from .making import NO_CONNECTION, SLOW, cars, mixtures


def test_a_long_fit_is_found_again_after_a_reload_or_a_break(user, visit, server):
    user.refusals = {NO_CONNECTION}
    user.open("fit")
    user.choose_table(mixtures(200))
    user.fill_fit("slow", "sugar", SLOW)
    user.press("Fit model")
    user.sees("Fitting, ")
    user.page.reload()
    user.sees("Fitting, ")
    user.page.context.set_offline(True)
    user.sees("No connection.")
    user.page.context.set_offline(False)
    user.sees("Fitting, ")

    colleague = visit(server.url)
    colleague.open("models/cars/predict")
    colleague.press("Cancel")
    user.sees("The fit of slow was cancelled.")
    assert server.client.get("/models/slow").status_code == 404


def test_a_fit_that_ends_behind_another_screen_is_announced(user):
    held = []
    user.page.route(f"{user.url}/jobs/*", lambda route: held.append(route), times=1)
    user.open("fit")
    user.choose_table(cars(12))
    user.fill_fit("behind", "price")
    user.press("Fit model")
    user.sees("Starting…")
    user.open("models/cars/predict")
    user.field("km").fill("123")
    held[0].continue_()
    user.sees("Version 1 of behind is fitted.")
    assert user.field("km").input_value() == "123"
