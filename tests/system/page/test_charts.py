"""Zooming a chart and reading its values, by mouse, finger and keys."""

import pytest
from playwright.sync_api import expect

from .making import AXIS, MARKUP, PLS, fit, mixtures, stored
from .pointing import drag, middles

SPECTRA = "Training spectra"


def spectra_of(user, model):
    user.open(f"models/{model}/report")
    user.press("Spectra")
    user.settle()
    return user.chart(SPECTRA)


def ticks(chart, side="x"):
    """Each tick's value and its place in the window."""
    texts = chart.locator(f"text.{side}")
    values = [float(text.replace("−", "-")) for text in texts.all_text_contents()]
    return {value: x for value, (x, _) in zip(values, middles(texts), strict=True)}


def point_at(chart, value):
    """The place in the window of a value on the x axis, halfway up."""
    (first, left), *_, (last, right) = ticks(chart).items()
    box = chart.bounding_box()
    return left + (value - first) / (last - first) * (right - left), box["y"] + box["height"] / 2


def readout(user):
    return user.page.locator(".readout:not(:empty)")


def test_a_drag_zooms_and_a_button_leads_back(user):
    chart = spectra_of(user, "mixtures")
    whole, heights = ticks(chart), ticks(chart, "y")
    drag(user, point_at(chart, 500), point_at(chart, 512))
    assert 500 <= min(ticks(chart)) < max(ticks(chart)) <= 512
    # Only noise lies there, and the height is fitted to it.
    assert max(ticks(chart, "y")) < max(heights) / 10
    user.press("Show all")
    assert ticks(chart) == whole
    expect(chart).to_be_focused()
    expect(user.page.get_by_role("button", name="Show all")).to_have_count(0)


def test_the_pointer_reads_the_near_curves_by_name(user, server):
    rows = [row | {"id": row["id"] + MARKUP} for row in mixtures(5)]
    fit(server, "five", rows, "sugar")
    user.page.mouse.move(*point_at(spectra_of(user, "five"), 430.4))
    expect(readout(user).locator("strong")).to_have_text("Spectral axis: 430")
    shown = [line.split("\n") for line in readout(user).locator(".value").all_inner_texts()]
    rows.sort(key=lambda row: -row[430])
    assert [name for name, _ in shown] == [f"{row['id']} (sugar {row['sugar']:g})" for row in rows]
    assert [float(value) for _, value in shown] == pytest.approx(
        [row[430] for row in rows], abs=0.001
    )
    user.page.mouse.move(0, 0)
    expect(readout(user)).to_have_count(0)


def test_the_keys_read_zoom_and_move_on_past_the_edge(user, server):
    chart = spectra_of(user, "mixtures")
    whole = ticks(chart)
    user.tab_to(chart)
    for key in "+", "+", "+", *["Shift+ArrowRight"] * 4, "ArrowLeft", *["Shift+ArrowUp"] * 3:
        user.page.keyboard.press(key)
    expect(readout(user).locator("strong")).to_have_text(f"Spectral axis: {AXIS[-2]}")
    assert min(ticks(chart)) > 500
    highest = max(one["spectrum"][-2] for one in stored(server, "mixtures"))
    assert float(readout(user).locator(".nearest .numeric").inner_text()) == highest
    user.page.keyboard.press("Escape")
    assert ticks(chart) == whole


def test_the_keys_follow_a_dot(user, server):
    user.open("models/mixtures/report")
    user.chart("Predicted against reference").focus()
    for key in "ArrowLeft", *["Shift+ArrowLeft"] * 3:
        user.page.keyboard.press(key)
    lowest = min(stored(server, "mixtures"), key=lambda one: one["targets"]["sugar"])["id"]
    expect(readout(user).locator("strong")).to_have_text(lowest)
    user.page.keyboard.press("Enter")
    user.page.wait_for_url(f"**/sample?id={lowest}")


def test_a_finger_zooms_and_reads(visit, server):
    user = visit(server.url, has_touch=True, viewport={"width": 1024, "height": 768})
    chart = spectra_of(user, "mixtures")
    session = user.page.context.new_cdp_session(user.page)
    moves = [("touchStart", 420), ("touchMove", 430), ("touchMove", 440)]
    for kind, (x, y) in [(kind, point_at(chart, value)) for kind, value in moves]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    user.sees("Show all")
    assert 420 <= min(ticks(chart)) < max(ticks(chart)) <= 440
    user.page.touchscreen.tap(*point_at(chart, 426))
    expect(readout(user).locator("strong")).to_have_text("Spectral axis: 426")


def test_wavenumbers_fall_from_left_to_right(user, server):
    fit(server, "infrared", mixtures(12), "sugar", recipe=PLS, axis_unit="cm-1")
    chart = spectra_of(user, "infrared")
    assert ticks(chart)[500] < ticks(chart)[420]
    drag(user, point_at(chart, 490), point_at(chart, 470))
    assert 470 <= min(ticks(chart)) < max(ticks(chart)) <= 490
    user.page.mouse.move(*point_at(chart, 484))
    expect(readout(user).locator("strong")).to_have_text("Wavenumber (cm⁻¹): 484")
    user.page.keyboard.press("ArrowRight")
    expect(readout(user).locator("strong")).to_have_text("Wavenumber (cm⁻¹): 482")
