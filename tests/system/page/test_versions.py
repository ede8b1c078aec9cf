"""The Versions screen, and changes that are made elsewhere."""

import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from benchmarks.support.routine import ok
from benchmarks.support.server import wait_until

from .making import MARKUP, PLS, SLOW, ask, cars, fit, mixtures, release, report_of, stored

POOR = {"normalise": "none", "learner": {"kind": "pls", "components": 1}}
WEIGHTS = [0.7, 0.2, 0.1]
"""They add up to a little less than 1, so that scaling them changes their last digit."""


def refit(server, model, recipe, **options):
    return ok(server.client.post(f"/models/{model}/refit", json={"recipe": recipe} | options))


def releases_of(server, model):
    listed = ok(server.client.get(f"/models/{model}/releases"))["releases"]
    return [(one["version"], one["reason"]) for one in listed]


def group(user, name):
    return user.page.get_by_role("group", name=name, exact=True)


def choose_for(user, version, action):
    user.press(f"More for version {version}")
    user.page.locator(".menu:popover-open").get_by_text(action, exact=True).click()


def sees_history(user, headings):
    expect(user.card("History").get_by_role("heading", level=3)).to_have_text(headings)


def test_a_candidate_is_seen_beside_the_version_in_use_and_released(user, server):
    rows = mixtures(32)
    fit(server, "improved", rows[:30], "sugar", recipe=POOR, columns={"sugar": {"unit": "%"}})
    release(server, "improved")
    ask(server, "/models/improved/samples", rows[30:], reason=MARKUP)
    ok(server.client.delete("/models/improved/samples/s1"))
    edit = {"values": {"sugar": (sugar := round(rows[2]["sugar"] + 0.01, 2))}}
    ok(server.client.patch("/models/improved/samples/s2", json=edit))
    refit(server, "improved", PLS)
    found = ok(server.client.post("/models/improved/compare"))

    user.open("models/improved/versions")
    user.sees("Version 5 is better than version 1")
    user.sees("In cross-validation, on 29 samples that both have.")
    for side in found["a"], found["b"]:
        assert f"{side['rmse']:.3g}" in group(user, f"Version {side['version']}").inner_text()
    differences = group(user, "What differs").locator("dd").all_inner_texts()
    edited = f"s2: sugar from {rows[2]['sugar']:g} to {sugar:g}"
    assert differences[:3] == ["2 samples: s30, s31", "1 sample: s1", edited]
    assert "2 components" in differences[3].partition("in place of")[0]
    user.sees("The reference values differ")
    user.sees(MARKUP)
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.card("Comparison"))

    user.choose_table([*mixtures(9, seed=1, prefix="new"), rows[0]], "test samples")
    user.sees("On 9 test samples that neither was fitted on.")
    user.sees("A version was fitted on 1 of these samples")
    user.press("Remove table.csv")
    user.sees("In cross-validation")
    user.press("Release")
    user.confirm("Release")
    assert user.dialog().get_by_label("Reason").evaluate("field => field.validity.valueMissing")
    user.confirm("Release", "It errs less")
    user.sees("Version 5 is released")
    assert releases_of(server, "improved") == [(1, "Validated"), (5, "It errs less")]
    made = [f"Version {number}" for number in (4, 3, 2)]
    sees_history(
        user, ["Released version 5", "Version 5In use", *made, "Released version 1", "Version 1"]
    )


def test_an_ensemble_that_was_kept_is_no_difference_and_warnings_are_brief(user, server):
    rows = mixtures(32)
    members = [PLS, POOR, {"k": 2}]
    recipe = {"learner": {"kind": "ensemble", "members": members, "weights": WEIGHTS}}
    fit(server, "grown", rows[:30], "sugar", recipe=recipe, validation=3)
    release(server, "grown")
    ask(server, "/models/grown/samples", [rows[30], rows[31] | {510: 3}], force=True)
    user.open("models/grown/versions")
    differences = group(user, "What differs")
    expect(differences.locator("dt")).to_have_text(["Added", "New warnings"])
    expect(differences).to_contain_text("An added sample is unlike the known ones")
    user.press("Show all")
    expect(user.dialog().locator(".notices")).to_contain_text("'s31'")


def test_a_worse_candidate_is_released_only_by_force_and_going_back_is_a_release(user, server):
    fit(server, "worsened", mixtures(30), ["sugar", "salt"], recipe=PLS)
    release(server, "worsened")
    refit(server, "worsened", POOR)
    targets = ok(server.client.post("/models/worsened/compare"))["targets"]
    user.refusals = {409}
    user.open("models/worsened/versions")
    user.sees("Version 2 is worse than version 1")
    assert user.rows("Both versions' figures") == [
        [name, *(f"{one[side]['rmse']:.3g}" for side in "ab"), "Worse"]
        for name, one in targets.items()
    ]
    user.press("Release")
    user.confirm("Release", "A trial")
    user.sees("This change was refused")
    refusal = user.dialog().locator(".notice").inner_text()
    assert all(f"{one['b']['rmse']:.4g}" in refusal for one in targets.values())
    assert "force" not in refusal
    assert report_of(server, "worsened")["version"] == 1
    user.force("The trial was agreed")
    user.sees("Version 2 is released")

    choose_for(user, 1, "Compare with version 2")
    user.sees("Version 1 is better than version 2")
    user.press("Go back to version 1")
    user.confirm("Release", "The trial is over")
    user.sees("Version 1 is released")
    reasons = [(2, "The trial was agreed"), (1, "The trial is over")]
    assert releases_of(server, "worsened")[1:] == reasons

    choose_for(user, 2, "Delete")
    user.confirm("Delete")
    user.sees("Version 2 of the model 'worsened' has been released")
    assert server.client.get("/models/worsened?version=2").is_success


def test_a_first_release_and_a_candidate_that_comes_from_elsewhere(user, server):
    fit(server, "fresh", cars(30), "fuel")
    user.open("models/fresh/versions")
    user.sees_without_scrolling(user.card("Version 1 is in use, but not released"))
    user.press("Release")
    user.sees("This is the model's first release.")
    user.confirm("Release", "Ready")
    user.sees("Version 1 is released")

    candidate = refit(server, "fresh", {"k": 4})
    user.come_back()
    user.sees("No clear difference between versions 1 and 2")
    assert candidate["fingerprint"] in user.save("Save dossier").decode()
    user.press("Keep version 1")
    user.confirm("Release", "No gain")
    user.sees("No candidate is waiting")
    assert refit(server, "fresh", {"k": 2})["change"]["from"] == 1


def test_a_release_is_refused_if_another_came_first(user, server):
    fit(server, "raced", cars(12), "price")
    release(server, "raced")
    refit(server, "raced", {"k": 2})
    user.refusals = {412}
    user.open("models/raced/versions")
    user.press("Release")
    refit(server, "raced", {"k": 3})
    release(server, "raced")
    user.confirm("Release", "Too late")
    user.sees_error("changed elsewhere")
    assert report_of(server, "raced")["version"] == 3


def test_versions_say_what_made_them_and_are_gone_back_to_and_deleted(user, server):
    rows = [row | {"id": f"p{place // 3}"} for place, row in enumerate(cars(15))]
    fit(server, "rolled", rows[:12], "price")
    ask(server, "/models/rolled/samples", rows[12:], reason="New stock")
    ok(server.client.delete("/models/rolled/samples/p1"))
    user.open("models/rolled/versions")
    for words in "Retired 3 samples: p1", "Added 3 samples: p4", "New stock", "Fitted on files":
        user.sees(words)
    with user.page.expect_download() as download:
        choose_for(user, 2, "Export")
    assert "model.json" in zipfile.ZipFile(BytesIO(download.value.path().read_bytes())).namelist()

    choose_for(user, 1, "Delete")
    user.press("Cancel")
    assert user.page.locator(":focus").get_attribute("aria-label") == "More for version 1"
    choose_for(user, 1, "Go back to version 1")
    user.confirm("Use version 1")
    user.sees("Version 1 is in use, but not released")
    assert [one["id"] for one in stored(server, "rolled")] == [row["id"] for row in rows[:12]]
    choose_for(user, 2, "Delete")
    user.confirm("Delete")
    sees_history(user, ["Version 3", "Version 1In use"])
    user.follow("Version 3")
    user.sees("Version 3 is not in use.")

    user.turn_to("Versions")
    user.sees("What differs in version 3")
    user.press("More for this model")
    user.press("Delete model")
    user.confirm("Delete")
    user.page.wait_for_url(lambda address: "rolled" not in address)
    assert server.client.get("/models/rolled").status_code == 404


def test_a_model_with_results_is_deleted_only_by_force(user, server):
    fit(server, "traced", cars(8), "price")
    ask(server, "/predict", cars(2), model="traced", record="true")
    user.refusals = {409}
    user.open("models/traced/versions")
    user.press("More for this model")
    user.press("Delete model")
    user.confirm("Delete")
    user.sees("has 2 recorded results")
    assert server.client.get("/models/traced").is_success
    user.force("It was a trial")
    user.page.wait_for_url(lambda address: "traced" not in address)
    assert server.client.get("/models/traced").status_code == 404


@pytest.mark.parametrize("fit_starts_first", [True, False])
def test_going_back_during_a_fit_says_so_and_offers_to_stop_it(user, server, fit_starts_first):
    def start_fit():
        return refit(server, model, SLOW, wait=False)["job"]

    def state():
        return ok(server.client.get(f"/jobs/{job}"))["state"]

    model = f"fitting-{fit_starts_first}"
    for recipe in PLS, POOR:
        fit(server, model, mixtures(60), "sugar", recipe=recipe, validation="5")
    job = fit_starts_first and start_fit()
    user.open(f"models/{model}/versions")
    choose_for(user, 1, "Go back to version 1")
    if fit_starts_first:
        user.sees("A fit of this model is running.")
    job = job or start_fit()
    user.confirm("Use version 1")
    user.sees_error("Nothing was changed.")
    user.sees("A fit of this model is running.")
    assert state() in ("queued", "running")
    user.field("Stop the fit").check()
    user.confirm("Use version 1")
    user.sees("Version 1 is in use, but not released")
    wait_until(lambda: state() == "cancelled", what="The fit's end")
    assert report_of(server, model)["version"] == 1


def test_a_release_tells_of_a_running_fit_and_does_not_wait_for_it(user, server):
    fit(server, "urgent", mixtures(60), "sugar", recipe=PLS, validation="5")
    job = refit(server, "urgent", SLOW, wait=False)["job"]
    user.open("models/urgent/versions")
    user.press("Release")
    user.sees("A fit of this model is running.")
    user.confirm("Release", "Needed today")
    user.sees("Version 1 is released")
    assert ok(server.client.get(f"/jobs/{job}"))["state"] in ("queued", "running")
    ok(server.client.delete(f"/jobs/{job}"))


def test_a_damaged_model_offers_a_version_that_can_be_read(own_server, visit, tmp_path):
    server = own_server()
    for size in 8, 9:
        fit(server, "broken", cars(size), "price")
    (tmp_path / "models/broken/2/manifest.sha256").write_text("0" * 64)
    user = visit(server.url)
    user.open("models/broken/predict")
    sees_history(user, ["Version 2Damaged", "Version 1"])
    user.press("Go back to version 1")
    user.confirm("Use version 1")
    user.sees("Version 1 is in use, but not released")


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
