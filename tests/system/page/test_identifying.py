import csv
import io
import re

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from .answers import lose_reply_of_recording, recorded, set_options
from .making import MARKUP, SUBSTANCES, ask, fit, substance, write_scan
from .pointing import drag, middles

CHART = "The hits over the sample's spectrum"
BAGS = [{"id": "bag"} | substance(1, seed=1), {"id": "odd"} | substance(99)]
LONG = "1,2-dipalmitoyl-sn-glycero-3-phosphoethanolamine"


def fit_library(server, model, names=SUBSTANCES, **options):
    rows = [
        {"id": f"lib{n}", "name": name}
        | ({options["amount"]: 2} if "amount" in options else {})
        | substance(n)
        for n, name in enumerate(names)
    ]
    fit(server, model, rows, "name", recipe="auto", **options)


@pytest.fixture(scope="module", autouse=True)
def libraries(server):
    fit_library(server, "library", axis_unit="nm")
    fit_library(server, "solutions", amount="molar")
    fit_library(server, "lipids", [f"{LONG} {n}" for n in range(8)])


def blend(parts):
    spectra = {number: substance(number, seed=1) for number in parts}
    return {x: sum(parts[n] * own[x] for n, own in spectra.items()) for x in substance(0)}


def identify(user, model, rows):
    user.open(f"models/{model}/identify")
    user.choose_table(rows)


def sees_decision(user, name, word):
    expect(user.card(f"Sample {name}").locator(".stamp")).to_have_text(word)


def curves(user):
    """The points of each curve that is drawn, by its name."""
    user.settle()
    lines = user.chart(CHART).locator("polyline")
    drawn = lines.evaluate_all(
        "all => all.map(one => [one.textContent, one.getAttribute('points')])"
    )
    return {
        name: np.array(re.findall(r"-?[\d.]+", text), float).reshape(-1, 2) for name, text in drawn
    }


def is_drawn_like(user, name):
    drawn = curves(user)
    own, hit = drawn["This sample"], drawn[name]
    return np.corrcoef(own[:, 1], np.interp(own[:, 0], *hit.T))[0, 1] > 0.98


def test_decisions_hits_and_a_label(user, server):
    known, _ = ask(server, "/identify", BAGS, model="library")["results"]
    identify(user, "library", BAGS)
    assert [list(map(str.strip, row)) for row in user.rows("Identifications")] == [
        ["bag", "glucose", "Identified"],
        ["odd", "–", "Unknown"],
    ]
    assert user.figures("Sample bag") == {"Identified as": "glucose"}
    hits = user.page.get_by_role("group", name="Hits, best first")
    links = hits.get_by_role("link").evaluate_all("all => all.map(one => one.href)")
    assert [link.rpartition("=")[2] for link in links] == [hit["id"] for hit in known["hits"]]
    scores = [text.strip() for text in hits.locator("td.numeric").all_text_contents()]
    assert scores[:2] == [
        f"Fits: {known['hits'][0]['score']:.3f}",
        f"{known['hits'][1]['score']:.3f}",
    ]

    user.field("Name on the label").fill("glucose")
    user.page.keyboard.press("Enter")
    user.sees_rows("Identifications", ["Confirmed", "Not confirmed"], column=2)
    sees_decision(user, "bag", "Label confirmed")
    user.press("odd")
    assert user.figures("Sample odd") == {"Identity": "Not identified"}
    sees_decision(user, "odd", "Label not confirmed")

    user.refusals.add(422)
    user.field("Name on the label").fill("glucoze")
    user.page.keyboard.press("Enter")
    user.sees_error("The nearest names are: 'glucose'")


def test_any_hit_is_drawn_on_request_and_the_zoom_stays(user):
    identify(user, "library", BAGS[:1])
    assert set(curves(user)) == {"This sample", "glucose"}
    [[x, y]] = middles(user.chart(CHART))
    drag(user, (x - 40, y - 20), (x + 80, y - 20))
    second = user.page.get_by_role("checkbox", name="Draw").nth(1)
    second.check()
    name = second.get_attribute("aria-label").removeprefix("Draw ")
    assert set(curves(user)) == {"This sample", "glucose", name}
    expect(user.page.get_by_role("button", name="Show all")).to_be_visible()


def test_labels_and_notes_from_columns(user):
    labels = {"a": "glucose", "b": "talc", "c": MARKUP}
    rows = [
        {"id": one, "label": text, "lot": "007"} | substance(1, seed=2)
        for one, text in labels.items()
    ]
    identify(user, "library", rows)
    user.field("Name on the label").fill("urea")
    set_options(user, {"Column of the labels": "label", "Columns to keep as notes": "lot"})
    user.sees_rows("Identifications", ["Confirmed", "Not confirmed", "Not confirmed"], column=2)
    user.sees("lot: 007")
    user.press("b")
    user.sees("It is identified as 'glucose', so 'talc' is not confirmed.")
    user.press("c")
    user.sees("<img src=x")


def test_several_that_fit_a_blank_and_a_part_of_the_range_are_no_plain_identity(user, server):
    twins = [{"name": name} | substance(n % 7, seed=n) for n, name in enumerate(SUBSTANCES)]
    fit(server, "twins", twins, "name", recipe="auto")
    rows = [
        {"id": "twin"} | substance(0, seed=20),
        {"id": "blank"} | dict.fromkeys(substance(0), 0),
    ]
    identify(user, "twins", rows)
    user.sees_rows("Identifications", ["Several fit", "Unusable"], column=2)
    names = user.figures("Sample twin")["Could be"]
    assert set(names.strip("()").split(" or ")) == {"caffeine", "xylitol"}
    user.press("blank")
    user.sees("The spectrum is blank or flat")
    assert user.card("Hits").count() == 0

    half = [{"id": n} | {x: y for x, y in substance(n, seed=1).items() if x < 850} for n in (1, 2)]
    user.choose_table(half)
    user.sees_rows("Identifications", ["Flagged", "Flagged"], column=2)
    user.sees("Compared over part of the range")
    assert is_drawn_like(user, "glucose")


def test_a_mixtures_shares(user):
    user.open("models/library/identify")
    set_options(user, {"Look for": ["Up to 3 parts in every sample"]})
    user.choose_table([{"id": "cut"} | blend({0: 0.7, 6: 0.3})])
    sees_decision(user, "cut", "Mixture")
    parts = user.figures("Sample cut")
    assert list(parts) == ["caffeine", "urea"]
    assert float(parts["caffeine"].partition("%")[0]) == pytest.approx(70, abs=6)
    user.sees("Shares are of the explained signal, not of the mass")
    assert {"caffeine", "urea"} < set(curves(user))


def test_amounts_and_the_warning_on_them(user):
    mixed = blend({0: 0.7, 6: 0.3})
    bent = blend({0: 0.7, 6: 0.3, 99: 0.08})  # The library lacks the third.
    rows = [{"id": "bent"} | bent, {"id": "cut"} | mixed, {"id": "pure"} | blend({1: 0.25})]
    identify(user, "solutions", rows)
    user.sees_without_scrolling(user.page.get_by_text("The amounts may be far off"))
    assert user.figures("Sample bent")["caffeine"].startswith("(")
    user.press("cut")
    amounts = {name: float(text.split()[0]) for name, text in user.figures("Sample cut").items()}
    assert amounts == pytest.approx({"caffeine": 1.4, "urea": 0.6}, abs=0.03)
    user.sees("column “molar”")
    user.press("pure")
    assert float(user.figures("Sample pure")["Amount"]) == pytest.approx(0.5, abs=0.02)
    user.press("Parts")
    _, cut, pure = user.rows("Parts of all samples")
    assert (list(map(float, cut[2:4])), cut[4]) == (list(amounts.values()), "–")
    assert pure[1:4] == ["Identified", "–", "–"]


def test_amounts_have_the_unit_that_their_heading_names(user, server):
    fit_library(server, "weighed", amount="Concentration (g/L)")
    identify(user, "weighed", [{"id": "syrup"} | blend({0: 0.5, 1: 0.25})])
    amount, unit, *_ = user.figures("Sample syrup")["caffeine"].split()
    assert (float(amount), unit) == (pytest.approx(1, abs=0.02), "g/L")


def test_one_class_has_a_distance_against_its_limit_and_no_percentage(user, server):
    fit(
        server,
        "herb",
        [{"name": "oregano"} | substance(3, seed=n) for n in range(20)],
        "name",
        recipe={},
    )
    rows = [{"id": "cut"} | blend({3: 1, 5: 0.05})]
    [answer] = ask(server, "/identify", rows, model="herb")["results"]
    identify(user, "herb", rows)
    assert user.figures("Sample cut")["Identity"] == "Not oregano"
    shown = re.search(r"([\d.]+) × limit", user.card("Hits").inner_text())
    assert float(shown[1]) == pytest.approx(answer["novelty"], rel=0.01)
    assert "%" not in user.page.locator(".answers").inner_text()


@pytest.mark.parametrize(
    ("model", "first"),
    [("lipids", substance(1, seed=1)), ("solutions", blend(dict.fromkeys(range(4), 0.3)))],
)
def test_the_decision_the_spectrum_and_the_hits_are_in_view(user, model, first):
    identify(user, model, [{"id": model} | first, *BAGS])
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.card(f"Sample {model}"))
        user.sees_without_scrolling(user.chart(CHART))
        user.sees_without_scrolling(user.page.get_by_role("group", name="Hits, best first"))


def test_replicates_after_a_bad_row_keep_their_names_and_their_own_spectra(user, server):
    fit_library(server, "named")
    rows = [{"Sample": name} | substance(n, seed=1) for n, name in enumerate(["A", "B", "B"])]
    rows[0][500] = "oops"
    identify(user, "named", rows)
    user.sees_rows("Identifications", ["B", "B"])
    assert is_drawn_like(user, "glucose")
    user.page.get_by_role("button", name="B", exact=True).last.click()
    assert user.figures("Sample B") == {"Identified as": "lactose"}
    assert is_drawn_like(user, "lactose")
    user.press("Record these")
    user.sees("Recorded")
    assert [one["id"] for one in recorded(server, "named")] == ["B", "B"]


def test_a_converted_spectrum_is_drawn_as_it_was_compared(user):
    identify(user, "library", [{f"{1e7 / x:.2f} cm-1": y for x, y in substance(1, seed=1).items()}])
    user.sees("Converted to the model's units")
    assert is_drawn_like(user, "glucose")


def test_what_is_on_the_screen_is_recorded_once(user, server):
    fit_library(server, "kept")
    identify(user, "kept", BAGS)
    sees_decision(user, "bag", "Identified")
    fit_library(server, "kept", SUBSTANCES[::-1])
    lose_reply_of_recording(user)
    user.press("Record these")
    user.press("Try recording again")
    user.page.get_by_role("link", name="Recorded").wait_for()
    kept = [(one["id"], one["version"], one["identity"]) for one in recorded(server, "kept")]
    assert kept == [("odd", 1, None), ("bag", 1, "glucose")]


def test_a_library_that_is_out_of_control_says_so(user, server):
    fit_library(server, "erring")
    misnamed = [{"id": f"x{n}", "name": "talc"} | substance(1, seed=n) for n in range(1, 31)]
    ask(server, "/identify", misnamed, model="erring", record=True)
    identify(user, "erring", BAGS[:1])
    user.come_back()
    user.sees_without_scrolling(user.page.get_by_text("Out of control: its answers"))
    sees_decision(user, "bag", "Do not use")


@pytest.mark.parametrize(
    ("locale", "separator", "mark"), [("en-GB", ",", "."), ("de-DE", ";", ",")]
)
def test_the_saved_sheet_has_every_row_and_the_screens_digits(
    visit, server, locale, separator, mark
):
    user = visit(server.url, locale=locale)
    broken = {"id": "torn"} | substance(2) | {500: "oops"}
    identify(user, "solutions", [{"id": "007"} | blend({0: 0.7, 6: 0.3}), broken, BAGS[1]])
    shown = user.figures("Sample 007")["urea"].split()[0]
    user.press("Save")
    rows = list(
        csv.DictReader(io.StringIO(user.save("CSV").decode("utf-8-sig")), delimiter=separator)
    )
    verdicts = [(row["id"], row["verdict"]) for row in rows]
    assert verdicts == [("007", "mixture"), ("torn", "skipped"), ("odd", "unknown")]
    assert mark in shown
    assert rows[0]["amount.urea"] == shown
    assert rows[0]["score"] in user.card("Hits").inner_text()
    user.press("Save")
    _, *cells = openpyxl.load_workbook(io.BytesIO(user.save("Excel"))).active.values
    assert [(row[0], row[3]) for row in cells] == verdicts


def test_files_named_by_substance_make_a_library(user, tmp_path):
    user.open("fit")
    user.choose(
        [write_scan(tmp_path / f"{name}.txt", substance(n)) for n, name in enumerate(SUBSTANCES)]
    )
    user.field("Model name").fill("shelf")
    user.press("Fit model")
    assert user.figures("A library of substances")["Substances"] == "8"
    user.turn_to("Identify")
    user.choose(write_scan(tmp_path / "bag.txt", substance(5, seed=1)))
    assert user.figures("Sample bag") == {"Identified as": "talc"}


def test_a_spectrum_of_another_kind_is_refused_in_words(user, server):
    fit_library(server, "raman-only", axis_unit="raman_shift")
    points = "".join(f"{x},{y}\n" for x, y in substance(1).items())
    user.refusals = {422}
    user.open("models/raman-only/identify")
    text = f"Wavelength (nm),Intensity\n{points}"
    user.choose({"name": "nir.csv", "mimeType": "text/csv", "buffer": text.encode()})
    user.sees_error("is in nm, where Raman shift is expected")
