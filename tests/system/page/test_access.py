"""Keys, the keyboard, small screens, and the API reference with no network."""

import pytest

from .answers import value_of
from .making import cars, fit, mixtures, write_table


@pytest.mark.usefixtures("curl")
def test_keys(visit, own_server, tmp_path):
    def enter(key):
        user.dialog().get_by_label("Key", exact=True).fill(key)
        user.page.keyboard.press("Enter")

    keys = {"VICINAL_API_KEY": "key-for-all", "VICINAL_PREDICT_KEY": "key-to-ask"}
    server = own_server(**keys)
    server.client.headers["Authorization"] = "Bearer key-for-all"
    for count in 10, 12:
        fit(server, "cars", cars(count), "price")
    user = visit(server.url)
    user.refusals = {401, 403}
    user.open("models/cars/predict")
    user.press("Cancel")
    user.sees_error("This service needs a key.")
    user.press("Key")
    enter("wrong")
    user.sees("That key was not accepted.")
    enter("key-to-ask")

    user.field("km").fill("30000")
    user.press("Predict")
    assert user.run_copied_command(tmp_path, KEY="key-to-ask")["version"] == 2
    assert "key-to-ask" not in user.page.content() + user.page.url

    user.page.reload()
    user.turn_to("Versions")
    user.press("More for version 1")
    user.press("Go back to version 1")
    user.confirm("Use version 1")
    user.sees("Your key does not allow this.")
    assert server.client.get("/models/cars").json()["version"] == 2
    enter("key-for-all")
    user.sees("from 10 known samples")
    assert server.client.get("/models/cars").json()["version"] == 1
    assert b"cars" in user.save("Save dossier")

    user.press("Key")
    user.press("Forget the key")
    user.sees("This service needs a key.")
    assert "cars" not in user.page.locator("body").text_content()


def test_fit_and_predict_by_keyboard_alone(user, server, tmp_path):
    page, keyboard = user.page, user.page.keyboard
    user.open("fit")
    with page.expect_file_chooser() as chooser:
        user.tab_to(page.get_by_label("Drop or choose sample files"))
        keyboard.press("Space")
    chooser.value.set_files(write_table(tmp_path / "cars.csv", cars(12)))
    user.tab_to(user.field("Target"))
    keyboard.type("price")
    user.tab_to(user.field("Model name"))
    keyboard.type("keyed")
    keyboard.press("Enter")

    page.locator("h1:focus", has_text="keyed").wait_for()
    assert server.client.get("/models/keyed").json()["target"] == "price"
    user.tab_to(page.get_by_role("link", name="Predict", exact=True))
    keyboard.press("Enter")
    user.tab_to(user.field("km"))
    keyboard.type(f"{cars(12)[3]['km']}\n")
    typed = {"model": "keyed", "samples": [{"km": cars(12)[3]["km"], "fuel": None, "doors": None}]}
    [answer] = server.client.post("/predict", json=typed).json()["predictions"]
    assert value_of(user.figures("Sample typed")["price"]) == round(answer["value"])


def test_no_screen_is_wider_than_a_phone(visit, server):
    user = visit(server.url, viewport={"width": 375, "height": 667}, has_touch=True)
    rows = [row | {"id": "long" * 40 + row["id"]} for row in mixtures(20, seed=1)]
    tabs = "report", "bench", "results", "monitor", "samples", "instruments", "versions", "refit"
    after_files = {"fit": "Fit model", "explore": "Save the list", "models/both/predict": "Score"}
    for screen in "", *(f"models/both/{tab}" for tab in tabs), *after_files:
        user.open(screen)
        user.settle()
        if screen in after_files:
            user.choose_table(rows, name=f"{'long' * 30}.csv")
            user.page.get_by_role("button", name=after_files[screen]).wait_for()
            user.settle()
        assert user.page.evaluate("document.documentElement.scrollWidth") == 375, screen
        assert user.programs_words() == [], screen


def test_the_api_reference_runs_its_examples_offline(user):
    user.page.goto(f"{user.url}/docs")
    for operation, status in ("fit", 201), ("predict", 200):
        section = user.page.locator(f"#operations-default-{operation}")
        section.locator(".opblock-summary-control").click()
        section.get_by_role("button", name="Try it out").click()
        with user.page.expect_response(f"**/{operation}*") as reply:
            section.get_by_role("button", name="Execute").click()
        assert reply.value.status == status
        assert reply.value.json()["model"] == "demo"
