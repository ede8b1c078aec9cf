"""What is recorded is what was on the screen, once."""

from itertools import count

import pytest

from .answers import lose_reply_of_recording, paste, recorded, set_options, unknown, value_of
from .making import AXIS, PLS, as_csv, fit, mixtures, without, write_scan, write_table

_NUMBERS = count()


@pytest.fixture
def model(user, server):
    fit(server, name := f"recording{next(_NUMBERS)}", mixtures(20), "sugar", recipe=PLS)
    user.open(f"models/{name}/predict")
    return name


def sees_recorded(user, words="Recorded"):
    user.page.get_by_role("link", name=words, exact=True).wait_for()


def test_a_bad_row_leaves_the_others_their_names(user, server, model):
    rows = [{"Sample": f"lot {n}"} | row for n, row in enumerate(without(unknown(4), "id"))]
    rows[1][AXIS[3]] = "broken"
    user.page.get_by_label("Record the results").check()
    user.choose_table(rows)
    user.sees_rows("Predictions", names := ["lot 0", "lot 2", "lot 3"])
    sees_recorded(user)
    assert sorted(one["id"] for one in recorded(server, model)) == names


def test_the_version_on_the_screen_is_recorded(user, server, model):
    user.choose_table(unknown(1))
    shown = value_of(user.figures("Sample s0")["sugar"])
    fit(
        server,
        model,
        [row | {"sugar": 2 * row["sugar"]} for row in mixtures(20)],
        "sugar",
        recipe=PLS,
    )
    user.press("Record these")
    sees_recorded(user)
    [result] = recorded(server, model)
    assert (result["version"], result["value"]) == (1, pytest.approx(shown, abs=0.001))


def test_a_model_that_was_deleted_and_fitted_again_records_nothing(user, server, model):
    user.refusals = {412}
    user.choose_table(unknown(1))
    user.card("Nearest known samples").wait_for()
    server.client.delete(f"/models/{model}").raise_for_status()
    fit(server, model, mixtures(20), "salt", recipe=PLS)
    user.press("Record these")
    user.sees_error("s0 did not reach the record")
    assert recorded(server, model) == []


def test_a_file_that_was_written_over_is_recorded_as_it_was_answered(user, server, model, tmp_path):
    first, second = unknown(2)
    user.choose(write_scan(tmp_path / "scan.txt", first))
    shown = value_of(user.figures("Sample scan")["sugar"])
    write_scan(tmp_path / "scan.txt", second)
    user.press("Record these")
    sees_recorded(user)
    assert recorded(server, model)[0]["value"] == pytest.approx(shown, abs=0.001)


@pytest.mark.parametrize("then", ["try again", "change an option", "drop it again"])
@pytest.mark.parametrize("by_box", [False, True])
def test_a_lost_reply_records_once(user, server, model, tmp_path, by_box, then):
    def drop_and_record():
        user.choose(path)
        if not by_box:
            user.press("Record these")

    path = write_table(tmp_path / "lots.csv", unknown(2))
    user.page.get_by_label("Record the results").set_checked(by_box)
    lose_reply_of_recording(user)
    drop_and_record()
    user.sees_error("It is not known whether s0, s1 reached the record")
    if then == "change an option":
        set_options(user, {"Confidence": ["80%"]})
        sees_recorded(user, "Recorded as first answered, not as shown")
    else:
        user.press("Try recording again") if then == "try again" else drop_and_record()
        sees_recorded(user)
    assert len(recorded(server, model)) == 2


@pytest.mark.parametrize("change", ["version", "option"])
def test_a_lost_reply_records_once_though_the_file_comes_again_after_a_change(
    user, server, model, tmp_path, change
):
    path = write_table(tmp_path / "lots.csv", unknown(2))
    user.page.get_by_label("Record the results").check()
    lose_reply_of_recording(user)
    user.choose(path)
    user.sees_error("It is not known whether s0, s1 reached the record")
    if change == "version":
        fit(server, model, mixtures(25), "sugar", recipe=PLS)
    else:
        user.page.get_by_label("Record the results").uncheck()
        user.choose_table(unknown(1, "other"))
        user.card("Sample other0").wait_for()
        set_options(user, {"Confidence": ["80%"]})
        user.page.get_by_label("Record the results").check()
    user.choose(path)
    sees_recorded(user, "Recorded as first answered, not as shown")
    assert [one["version"] for one in recorded(server, model)] == [1, 1]


def test_after_a_lost_reply_other_pasted_rows_of_that_length_are_recorded(user, server, model):
    text = as_csv(unknown(1)).decode()
    lose_reply_of_recording(user)
    paste(user, text)
    user.press("Record these")
    user.sees_error("It is not known whether s0 reached the record")
    paste(user, text.replace("s0", "t0"))
    user.card("Sample t0").wait_for()
    user.press("Record these")
    sees_recorded(user)
    assert [one["id"] for one in recorded(server, model)] == ["t0", "s0"]


def test_times_of_measurement_are_the_readers_own_whether_typed_or_in_a_column(visit, server):
    fit(server, "dated", mixtures(20), "sugar", recipe=PLS)
    user = visit(server.url, timezone_id="Europe/Berlin")
    user.open("models/dated/predict")
    set_options(user, {"Column of the dates": "when"})
    times = ["2024-07-02 08:30", "2024-01-01 08:30", "2024-05-01T08:30Z"]
    user.choose_table([row | {"when": time} for row, time in zip(unknown(3), times, strict=True)])
    user.press("Record these")
    sees_recorded(user)
    assert {one["id"]: one["measured"][:16] for one in recorded(server, "dated")} == {
        "s0": "2024-07-02T06:30",
        "s1": "2024-01-01T07:30",
        "s2": "2024-05-01T08:30",
    }

    user.page.get_by_label("Record the results").check()
    set_options(user, {"Measured": "2025-03-01T08:30", "Check samples": True})
    user.choose_table(unknown(1))
    sees_recorded(user, "Recorded as check samples")
    result, *_ = recorded(server, "dated")
    assert (result["measured"][:16], result["check"]) == ("2025-03-01T07:30", True)
