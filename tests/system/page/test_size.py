"""With 10,000 rows a screen holds no more than with a few hundred, which keeps it responsive."""

from .making import cars, fit

MANY = 10_000
MOST_ELEMENTS = 1500


def elements(user):
    user.settle()
    return user.page.locator("main *").count()


def test_ten_thousand_samples_predictions_and_results(user, server):
    rows = cars(MANY)
    fit(server, "many", rows, "price", validation=2)
    user.open("models/many/report")
    assert user.chart("Predicted against reference").locator(".cloud").count() == 1
    user.turn_to("Samples")
    user.press("Last")
    user.sees("–10,000 of 10,000")
    assert user.rows("Samples")[-1][0] == rows[-1]["id"]
    assert elements(user) < MOST_ELEMENTS

    user.turn_to("Predict")
    user.field("Record the results").check()
    user.choose_table(rows)
    user.press("Sample")
    user.press("Sample")
    user.press("c9999")
    user.card("Sample c9999").wait_for()
    assert elements(user) < MOST_ELEMENTS
    user.page.get_by_role("link", name="Recorded").wait_for()

    user.turn_to("Results")
    user.sees("10,000 results")
    user.field("Find a sample").fill("c9998")
    user.sees("1 result")
    assert elements(user) < MOST_ELEMENTS
    server.client.delete("/models/many?force=true").raise_for_status()
