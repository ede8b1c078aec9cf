"""Adding and retiring samples, versions, and changes that are made elsewhere."""

from .making import AXIS, NO_CONNECTION, PLS, ask, cars, fit, mixtures, report_of, stored, without

CHECK = "Before they are added"


def press_add(user):
    user.card(CHECK).get_by_role("button", name="Add").click()


def test_samples_are_added_and_retired_and_versions_say_so(user, server):
    def kept():
        return [one["id"] for one in stored(server, "kept")]

    rows = cars(12)
    rows[0]["id"] = odd = "lot 7/8?#%"
    fit(server, "kept", rows[:10], "price")
    user.open("models/kept/samples")
    user.choose_table(rows[10:])
    press_add(user)
    user.sees("from 12 known samples")
    user.field("Find a sample").fill("C1")
    user.sees_rows("Samples", ["c1", "c10", "c11"])
    user.field("Find a sample").fill("7/8")
    user.sees_rows("Samples", [odd])
    user.press(f"Retire {odd}")
    user.sees("from 11 known samples")
    assert kept() == [row["id"] for row in rows[1:]]

    user.turn_to("Versions")
    changes = [
        f"Retired 1 sample: {odd} (from version 2)",
        "Added 2 samples: c10, c11 (from version 1)",
        "Fitted on files",
    ]
    user.sees_rows("Versions, newest first", changes, column=2)
    user.press("Roll back to 1")
    user.sees("from 10 known samples")
    assert kept() == [row["id"] for row in rows[:10]]
    user.press("Delete version 2")
    user.sees_rows("Versions, newest first", ["Version 3", "Version 1"])
    user.follow("Version 3")
    user.sees("Version 3 is not in use.")

    user.turn_to("Versions")
    user.press("Delete model")
    user.page.wait_for_url(lambda address: "kept" not in address)
    assert server.client.get("/models/kept").status_code == 404


def test_retiring_from_a_stale_list_changes_nothing(user, server):
    fit(server, "stale", without(cars(8), "id"), "price")
    user.refusals = {412}
    user.open("models/stale/samples")
    user.field("Find a sample").fill("3")
    user.sees_rows("Samples", ["3"])
    fit(server, "stale", without(cars(8), "id")[::-1], "price")
    user.press("Retire 3")
    user.sees_error("changed elsewhere")
    assert report_of(server, "stale")["version"] == 2


def test_an_addition_that_is_tried_again_is_stored_once(user, server):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    fit(server, "retried", without(cars(8), "id"), "price")
    user.refusals = {NO_CONNECTION}
    user.open("models/retried/samples")
    user.choose_table(without(cars(10), "id")[8:])
    user.card(CHECK).wait_for()
    user.page.route("**/samples?wait=false", lose_the_reply, times=1)
    press_add(user)
    user.sees_error("did not answer")
    press_add(user)
    user.sees("from 10 known samples")
    assert report_of(server, "retried")["version"] == 2


def test_retiring_a_shared_id_says_how_many_go(user, server):
    rows = [row | {"id": f"p{place // 3}"} for place, row in enumerate(cars(15))]
    fit(server, "shared", rows, "price")
    user.open("models/shared/sample?id=p1")
    user.press("Retire p1")
    user.sees("from 12 known samples")
    assert "all 3 samples named “p1”" in user.questions[0]
    user.turn_to("Versions")
    user.sees("Retired 3 samples: p1")


def test_a_dry_run_shows_a_misspelt_class_and_another_signal(user, server):
    fit(server, "fuels", cars(30), "fuel")
    fit(server, "absorbing", mixtures(30), "sugar", recipe=PLS)
    (scan,) = mixtures(1, seed=1, prefix="new")
    for model, row, words in [
        ("fuels", cars(1)[0] | {"id": "new0", "fuel": "deisel"}, "New class."),
        ("absorbing", scan | {x: 100 * 10 ** -scan[x] for x in AXIS}, "Unlike training."),
    ]:
        user.open(f"models/{model}/samples")
        user.page.get_by_role("heading", name=model).wait_for()
        user.choose_table([row])
        assert words in user.card(CHECK).inner_text()
        user.sees("Add 1 sample all the same")
        assert report_of(server, model)["version"] == 1


def test_a_change_made_elsewhere_is_seen(visit, server):
    fit(server, "busy", cars(8), "price")
    user = visit(server.url)
    user.page.clock.install()
    user.open("models/busy/report")
    user.sees("from 8 known samples")
    user.settle()
    ask(server, "/models/busy/samples", cars(9)[8:])
    user.page.clock.fast_forward("00:20")
    user.sees("from 9 known samples")

    user.turn_to("Predict")
    user.field("km").fill("123")
    ask(server, "/models/busy/samples", cars(10)[9:])
    user.come_back()
    user.sees("busy was changed elsewhere: version 3 is in use.")
    assert user.field("km").input_value() == "123"
    server.client.delete("/models/busy").raise_for_status()
    user.come_back()
    user.sees("busy was deleted elsewhere.")
