"""Looking at scans, and picking samples for the laboratory."""

import csv
import io

from playwright.sync_api import expect

from .making import (
    AXIS,
    MARKUP,
    PLS,
    as_csv,
    ask,
    cars,
    fit,
    mixtures,
    without,
)
from .pointing import drag, middles

SCANS = without(mixtures(40, seed=3, prefix="n"), "sugar", "salt")


def explore(user, rows=SCANS, address="explore"):
    user.open(address)
    user.choose_table(rows)
    user.sees("samples chosen")
    user.settle()
    return user.chart("Score plot")


def sees_list(user, names):
    user.sees_rows("Samples", names, column=2)


def choose(user, how_many):
    user.field("How many").fill(str(how_many))
    user.press("Choose")
    user.settle()


def saved(user, delimiter=","):
    user.press("Save the list")
    text = user.save("CSV").decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def places(plot, dots="circle:not(.ring)"):
    """The middles of the dots in the window. Those that are not chosen are in the scans' order."""
    return middles(plot.locator(dots))


def test_the_choice_is_the_services_and_is_in_view(user, server):
    plot = explore(user)
    choose(user, 6)
    reply = ask(server, "/explore", SCANS, select=6)
    sees_list(user, reply["selected"])
    spectrum = user.chart(f"The spectrum of {reply['selected'][0]}")
    assert sorted(plot.locator(".on-dot").all_text_contents()) == list("123456")
    for _ in user.at_each_size():
        for part in plot, user.card("For the laboratory"), spectrum:
            user.sees_without_scrolling(part)
    user.field("Up").select_option(index=2)
    across, _, up = (f"{round(100 * share, 1):g}" for share in reply["explained"])
    expect(plot.locator(".title")).to_have_text([f"PC1 ({across}%)", f"PC3 ({up}%)"])


def test_faulty_scans_and_duplicates_are_named_and_not_chosen(user):
    rows = [*SCANS, SCANS[0] | {"id": "copy"}, SCANS[1] | {"id": MARKUP, AXIS[50]: 500}]
    plot = explore(user, rows)
    user.sees("42 scans (1 faulty)")
    # The spike would crush the others, so the plot starts on them.
    assert len(places(plot)) == 41
    user.press("Show all")
    assert (plot.locator(".tone-bad").count(), plot.locator(".tone-warn").count()) == (1, 2)
    user.chart(f"The spectrum of {MARKUP}")
    user.sees("Measure it again")
    user.press("To check (3)")
    assert [[cell.strip() for cell in row[1:]] for row in user.rows("Samples")] == [
        ["", "n0", "Duplicate"],
        ["", "copy", "Duplicate"],
        ["", MARKUP, "Outlier"],
    ]
    user.press("copy")
    user.sees("It has the same values as n0.")


def test_a_click_and_a_box_pick_and_unpick(user, server):
    plot = explore(user)
    choose(user, 0)
    user.sees("0 samples chosen")
    dots = places(plot)
    user.page.mouse.click(*dots[7])
    sees_list(user, ["n7"])
    user.chart("The spectrum of n7")
    user.page.mouse.click(*dots[7])
    user.sees("0 samples chosen")

    box, xs = plot.bounding_box(), sorted(x for x, _ in dots)
    corners = (box["x"] + 2, box["y"] + 2), ((xs[7] + xs[8]) / 2, box["y"] + box["height"] - 2)
    drag(user, *corners)
    enclosed = [f"n{row}" for row, (x, _) in enumerate(dots) if x <= xs[7]]
    sees_list(user, enclosed)
    assert [row["id"] for row in saved(user)] == enclosed

    # A new choice keeps what was picked by hand.
    choose(user, 3)
    suggested = ask(server, "/explore", SCANS, select=3)["selected"]
    sees_list(user, list(dict.fromkeys(suggested + enclosed)))
    drag(user, *corners)
    sees_list(user, [name for name in suggested if name not in enclosed])
    user.press("Undo my picks")
    sees_list(user, suggested)

    user.press("Zoom")
    drag(user, *corners)
    assert len(places(plot)) == 8
    sees_list(user, suggested)


def test_picking_by_keyboard_keeps_the_focus(user):
    explore(user)
    choose(user, 3)
    first, *rest = (row[2].strip() for row in user.rows("Samples"))
    box = user.page.get_by_role("checkbox", name=f"Send {first}", exact=True)
    user.tab_to(box)
    user.page.keyboard.press("Space")
    user.sees("2 samples chosen")
    expect(box).to_be_focused()
    assert [(row["id"], row["rank"]) for row in saved(user)] == [(rest[0], "1"), (rest[1], "2")]


def test_the_sheet_comes_back_as_the_references_of_a_fit(visit, server):
    user = visit(server.url, locale="de-DE", has_touch=True)
    rows = [{"Sample": f"={row['id']}"} | row for row in SCANS]
    plot = explore(user, without(rows, "id"))
    user.page.touchscreen.tap(*places(plot, ".tone-quiet")[0])
    user.sees("21 samples chosen")
    sheet = saved(user, delimiter=";")
    assert not any(row["id"].startswith("=") for row in sheet)
    files = {
        "file": ("scans.csv", as_csv(without(rows, "id"))),
        "references": ("lab.csv", as_csv([row | {"fat": int(row["rank"]) / 7} for row in sheet])),
    }
    options = {"model": "sent", "target": "fat", "id": "Sample", "skip_bad": True, "recipe": "knn"}
    reply = server.client.post("/fit", data=options, files=files)
    assert reply.json().get("n_samples") == 21, reply.text


def test_a_model_is_offered_what_adds_most_from_files_and_results(user, server):
    fit(server, "growing", mixtures(12), "sugar", recipe=PLS)
    user.page.set_viewport_size({"width": 1280, "height": 720})
    explore(user, address="models/growing/explore")
    sees_list(user, ask(server, "/explore", SCANS, model="growing", select=20)["selected"])
    choose(user, 4)

    user.refusals.add(422)
    user.press("Use recorded results")
    user.sees_error("No recorded result lacks a reference value")
    ask(server, "/predict", SCANS[:15], model="growing", record=True)
    user.press("Use recorded results")
    asked = {"model": "growing", "results": True, "select": 4}
    selected = server.client.post("/explore", json=asked).json()["selected"]
    sees_list(user, selected)
    user.sees_without_scrolling(user.chart(f"The spectrum of {selected[0]}"))
    sheet = saved(user)
    assert sheet[0] == {"id": selected[0], "rank": "1", "sugar": ""}
    ask(server, "/models/growing/references", [row | {"sugar": 5} for row in sheet])
    checked = server.client.get("/models/growing/results?referenced=true").json()["results"]
    assert {one["id"] for one in checked} == set(selected)


def test_a_tables_column_can_be_left_out(user, server):
    rows = cars(60)
    explore(user, rows)
    first = user.rows("Samples")[0][2].strip()
    user.sees(next(str(row["km"]) for row in rows if row["id"] == first))
    user.press("Options")
    user.page.get_by_role("checkbox", name="price").uncheck()
    sees_list(user, ask(server, "/explore", rows, select=20, ignore="price")["selected"])


def test_the_method_and_the_group_are_options(user, server):
    rows = [row | {"lot": f"L{n // 2}"} for n, row in enumerate(SCANS)]
    explore(user, rows)
    choose(user, 5)
    user.press("Options")
    user.field("Choose by").select_option("Kennard–Stone")
    user.field("Group").select_option("lot")
    reply = ask(server, "/explore", rows, select=5, method="kennard_stone", group="lot")
    sees_list(user, reply["selected"])
    expect(user.page.get_by_role("button", name="Options 2")).to_be_visible()


def test_recorded_results_are_narrowed_to_an_instrument_and_a_first_day(user, server):
    fit(server, "lines", mixtures(12), "sugar", recipe=PLS)
    standards = {"file": as_csv(mixtures(12))}
    server.client.put("/models/lines/instruments/b", files=standards).raise_for_status()
    recorded = {"model": "lines", "record": True}
    ask(server, "/predict", SCANS[:4], **recorded)
    for some, day in (SCANS[4:9], "2024-01-05"), (SCANS[9:12], "2024-03-05"):
        ask(server, "/predict", some, instrument="b", measured=day, **recorded)
    user.open("models/lines/explore")
    user.press("Use recorded results")
    user.sees("4 scans in")
    user.press("Options")
    user.field("Instrument").select_option("b")
    user.sees("8 scans in")
    user.field("From").fill("2024-02-01")
    user.sees("3 scans in")
    assert {row[2].strip() for row in user.rows("Samples")} <= {"n9", "n10", "n11"}
    expect(user.page.locator(".scan .bold")).to_have_count(1)


def test_a_skipped_row_does_not_shift_the_spectra(user):
    rows = [SCANS[0] | {AXIS[3]: "torn"}, *SCANS[1:30]]
    explore(user, rows, "models/mixtures/explore")
    user.sees("Skipped 1")
    user.press("All")
    user.press("n5")
    user.chart("The spectrum of n5").locator(".bold").wait_for()
    assert user.chart("The spectrum of n5").locator(".bold").text_content() == "n5"
