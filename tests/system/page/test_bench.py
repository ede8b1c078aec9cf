import pytest
from playwright.sync_api import expect

from .answers import (
    lose_reply_of_recording,
    paste,
    put_out_of_control,
    recorded,
    set_options,
    value_of,
)
from .making import (
    AXIS,
    PLS,
    SUBSTANCES,
    as_csv,
    ask,
    cars,
    fit,
    mixtures,
    release,
    substance,
    without,
    write_scan,
)

COLUMNS = {"sugar": {"unit": "%", "specification": [None, 5]}}
_SORTED = without(sorted(mixtures(12, seed=1), key=lambda row: row["sugar"]), "sugar", "salt")
PASSING, FAILING = _SORTED[1] | {"id": "low"}, _SORTED[-2] | {"id": "high"}


def released(server, model, rows=None):
    fit(server, model, rows or mixtures(30), "sugar", recipe=PLS, columns=COLUMNS)
    release(server, model)
    return model


@pytest.fixture(scope="module")
def model(server):
    return released(server, "bench")


def sees_sign(user, word):
    sign = user.card("Latest scan").locator(".sign")
    expect(sign.locator("strong")).to_have_text(word)
    user.sees_without_scrolling(sign)
    return sign


def earlier_scans(user):
    return user.page.get_by_role("list", name="Earlier scans").locator("strong")


def test_the_value_and_the_outcome_are_large_and_in_view(user, server, model):
    [answer] = ask(server, "/predict", [PASSING], model=model)["predictions"]
    user.open(f"models/{model}/bench")
    user.choose_table([PASSING])
    value, interval, *_ = user.figures("Latest scan")["sugar"].split("\n")
    assert value_of(value) == pytest.approx(answer["value"], abs=0.001)
    assert value_of(interval) == pytest.approx(answer["interval"][0], abs=0.001)
    for _ in user.at_each_size():
        sign = sees_sign(user, "Pass")
        user.sees_without_scrolling(figure := user.card("Latest scan").locator(".value"))
        for large in figure, sign.locator("strong"):
            assert large.evaluate("one => parseFloat(getComputedStyle(one).fontSize)") > 70


def test_scans_are_dropped_or_pasted_anywhere_and_each_outcome_has_its_word(user, model, tmp_path):
    user.refusals = {422}
    user.open(f"models/{model}/bench")
    user.settle()
    data = {
        "items": [],
        "files": [str(write_scan(tmp_path / "cup.txt", FAILING))],
        "dragOperationsMask": 1,
    }
    session = user.page.context.new_cdp_session(user.page)
    for kind in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 25, "data": data})
    sees_sign(user, "Fail")
    paste(user, "\n".join(str(PASSING[x]) for x in AXIS))
    sees_sign(user, "Pass")
    user.choose_table([PASSING | {"id": "spiked", AXIS[55]: 50}])
    sees_sign(user, "Outlier")
    paste(user, "Dear colleague")
    sees_sign(user, "No result")
    assert user.card("Latest scan").locator(".value").count() == 0
    expect(earlier_scans(user)).to_have_text(["spiked", "pasted", "cup"])


def test_several_scans_come_worst_first_with_those_that_were_skipped(user, model):
    user.open(f"models/{model}/bench")
    user.choose_table([PASSING, FAILING, PASSING | {"id": "bad", AXIS[2]: "broken"}])
    sees_sign(user, "2 to check")
    user.sees_rows("Scans", ["No result", "Fail", "Pass"], column=1)


def test_an_earlier_answer_never_stands_for_a_new_scan(user, model):
    user.open(f"models/{model}/bench")
    user.choose_table([PASSING])
    sees_sign(user, "Pass")
    held = []
    user.page.route("**/predict", lambda route: held.append(route), times=1)
    with user.page.expect_request("**/predict"):
        user.choose_table([PASSING | {"id": "slow"}])
    user.sees("Working…")
    assert user.card("Latest scan").locator(".sign, .value").count() == 0
    user.choose_table([FAILING])
    sees_sign(user, "Fail")
    held[0].continue_()
    expect(earlier_scans(user)).to_have_text(["slow", "low"])
    sees_sign(user, "Fail")
    user.follow("Leave")
    user.page.get_by_role("navigation", name="Screens").get_by_role("link", name="Bench").click()
    expect(earlier_scans(user)).to_have_text(["high", "slow", "low"])
    assert user.page.locator(".sign").count() == 0


def test_the_released_version_answers_whatever_the_address_says(user, server):
    model = released(server, "bench-versions")
    higher = [row | {"sugar": row["sugar"] + 10} for row in mixtures(30)]
    fit(server, model, higher, "sugar", recipe=PLS, columns=COLUMNS)
    user.open(f"models/{model}/bench?version=2")
    user.sees("Version 1, released")
    user.choose_table([PASSING])
    sees_sign(user, "Pass")
    release(server, model, force=True)
    user.choose_table([PASSING])
    sees_sign(user, "Fail")
    user.sees("Version 2, released")
    assert "version 2" in sees_sign(user, "Fail").locator("../..").inner_text()


def test_a_scan_is_recorded_once_and_a_model_out_of_control_passes_nothing(user, server):
    model = released(server, "bench-routine")
    user.open(f"models/{model}/bench")
    user.page.get_by_label("Record the results").check()
    lose_reply_of_recording(user)
    user.choose_table([PASSING])
    user.press("Try recording again")
    user.page.get_by_role("link", name="Recorded").wait_for()
    assert [one["conformity"] for one in recorded(server, model)] == ["pass"]
    put_out_of_control(server, model)
    user.choose_table([PASSING])
    sees_sign(user, "Do not use")
    user.sees("Out of control")
    user.choose_table([PASSING, PASSING | {"id": "spiked", AXIS[55]: 50}])
    user.sees("Outlier: 1")
    sees_sign(user, "Do not use")


def test_a_library_names_the_substance_or_none(user, server):
    rows = [{"id": name, "name": name} | substance(n) for n, name in enumerate(SUBSTANCES)]
    fit(server, "bench-library", rows, "name")
    release(server, "bench-library")
    user.open("models/bench-library/bench")
    user.choose_table([substance(2, seed=1)])
    sees_sign(user, "Identified")
    assert user.figures("Latest scan") == {"name": "lactose"}
    user.choose_table([substance(99)])
    sees_sign(user, "Unknown")
    assert user.figures("Latest scan")["name"].startswith("Not identified")


def test_a_model_is_released_from_the_bench_and_a_table_is_typed_in(user, server):
    fit(server, "bench-cars", cars(40), "price")
    user.open("models/bench-cars/bench")
    user.sees("bench-cars is not released")
    user.press("Release version 1")
    user.confirm("Release", "Validated")
    for label, text in {"km": "30000", "fuel": "diesel", "doors": "2"}.items():
        user.field(label).fill(text)
    user.press("Predict")
    assert "decided" not in sees_sign(user, "OK").get_attribute("class")
    user.field("km").fill("40000")
    expect(user.page.locator(".sign")).to_have_count(0)


def test_a_release_never_takes_the_chosen_instrument_for_the_first(user, server):
    def raised(row):
        return row | {x: row[x] + 0.5 for x in AXIS}

    fit(server, "bench-two", mixtures(30), "sugar", recipe=PLS, columns=COLUMNS)
    standards = as_csv([raised(row) for row in without(mixtures(30), "sugar", "salt")])
    server.client.put(
        "/models/bench-two/instruments/spare", files={"file": standards}
    ).raise_for_status()
    release(server, "bench-two")
    user.refusals = {404}
    user.open("models/bench-two/bench")
    set_options(user, {"Instrument": ["spare"]})
    user.choose_table([raised(FAILING)])
    sees_sign(user, "Fail")
    released(server, "bench-two")
    user.come_back()
    user.sees("Version 3, released")
    user.choose_table([raised(FAILING)])
    sees_sign(user, "No result")
    user.sees_error("no instrument 'spare'")
