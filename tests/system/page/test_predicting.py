import csv
import io

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from .answers import paste, put_out_of_control, set_options, unknown, value_of
from .making import AXIS, PLS, as_csv, ask, cars, fit, mixtures, substance, without, write_scan


def sees_neighbours(user, found):
    user.sees_rows("Neighbours", ["This sample", *(one["id"] for one in found)])


def type_car(user, km):
    user.open("models/cars/predict")
    user.field("km").fill(km)
    user.field("fuel").fill("driver's gas")
    user.press("Predict")


@pytest.mark.usefixtures("curl")
def test_an_empty_field_is_flagged_and_the_curl_command_gives_the_same(user, server, tmp_path):
    type_car(user, "30000")
    shown = user.figures("Sample typed")
    user.sees("'doors' is missing")
    assert user.card("Sample typed").locator(".stamp.good").count() == 0
    sample = {"id": "typed", "km": 30000, "fuel": "driver's gas", "doors": None}
    reply = server.client.post("/predict", json={"model": "cars", "samples": [sample]}).json()
    assert value_of(shown["price"]) == pytest.approx(reply["predictions"][0]["value"], abs=1)
    assert user.run_copied_command(tmp_path) == reply


@pytest.mark.parametrize(("locale", "number"), [("en-GB", 18457), ("de-DE", 18.457)])
def test_numbers_are_typed_as_in_the_readers_locale(visit, server, locale, number):
    user = visit(server.url, locale=locale)
    type_car(user, "far")
    user.sees("Type a number, such as 18457")
    with user.page.expect_request("**/predict") as request:
        type_car(user, "18,457")
    assert request.value.post_data_json["samples"][0]["km"] == number


SPELLINGS = {
    "en-US": {"1,234,567.5": 1234567.5, "18.457": 18.457, "0,457": 0.457, "2,5": 2.5, "−1e3": -1000,
              "1.234,5": None, "1,2,3": None, "12 kg": None, "0x10": None, "1,23,456": 123456},
    "de-DE": {"18.457": 18457, "1.234,5": 1234.5, "2.5": 2.5, "1,234.5": None, "1.2345": 1.2345},
    "fr-FR": {"18 457,5": 18457.5, "18\u202f457": 18457, "18,457": 18.457, "18.457": None},
    "de-CH": {"18'457.5": 18457.5, "18.457": 18.457, "18,457": None},
}  # fmt: skip


@pytest.mark.parametrize("locale", SPELLINGS)
def test_a_number_is_read_in_one_way_or_refused(visit, server, locale):
    user = visit(server.url, locale=locale)
    user.open("fit")
    read = """async (texts) => {
        const { readNumber } = await import("./static/js/parts/numbers.js");
        return texts.map(readNumber).map((value) => (Number.isNaN(value) ? null : value));
    }"""
    assert user.page.evaluate(read, list(SPELLINGS[locale])) == list(SPELLINGS[locale].values())


@pytest.mark.usefixtures("curl")
def test_the_curl_command_for_a_file_with_an_awkward_name(user, tmp_path):
    scan = write_scan(tmp_path / "Ann's scan; $HOME, é.txt", unknown(1)[0])
    user.open("models/mixtures/predict")
    set_options(user, {"Confidence": ["80%"]})
    user.drop(scan)
    _, line = user.figures(f"Sample {scan.stem}")["sugar"].split("\n")
    interval = line.removesuffix(" 80% interval")
    (answer,) = user.run_copied_command(tmp_path)["predictions"]
    assert answer["id"] == scan.stem
    assert [float(end) for end in interval.split(" to ")] == pytest.approx(
        answer["interval"], abs=0.01
    )


def test_all_analytes_in_a_row_and_in_the_saved_files(user, server):
    rows = unknown(4)
    ids = ["007", '=HYPERLINK("x"),1', "1e5", "3-4"]
    rows = [row | {"id": name} for row, name in zip(rows, ids, strict=True)]
    answers = ask(server, "/predict", rows, model="both")["predictions"]
    values = [[one["targets"][name]["value"] for name in ("sugar", "salt")] for one in answers]
    user.open("models/both/predict")
    user.choose_table(rows)
    user.sees_rows("Predictions", ids)
    cells = user.card("4 predictions").locator("td.numeric").all_inner_texts()
    assert [value_of(cell) for cell in cells] == pytest.approx(
        [value for pair in values for value in pair], abs=0.001
    )

    user.press("Save")
    workbook = user.save("Excel")
    headings, *saved = (
        CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_index(0).to_python()
    )
    assert [row[0] for row in saved] == ids
    for place, name in enumerate(("sugar", "salt")):
        column = headings.index(f"value.{name}")
        assert [row[column] for row in saved] == pytest.approx(
            [pair[place] for pair in values], abs=0.001
        )
    assert {
        cell.data_type for cell in openpyxl.load_workbook(io.BytesIO(workbook)).active["A"]
    } == {"s"}
    user.press("Save")
    lines = list(csv.reader(user.save("CSV").decode("utf-8-sig").splitlines()))
    assert lines[2][0] == f"'{ids[1]}"


def test_flags_and_outliers_stand_out_in_a_batch(user, server):
    rows = [row | {"km": row["km"] + 1} for row in without(cars(20), "price")]  # Not in training.
    rows[2]["doors"] = ""
    rows[5]["km"] = 9_000_000
    answers = ask(server, "/predict", rows, model="cars")["predictions"]
    user.open("models/cars/predict")
    user.choose_table(rows)
    user.page.get_by_label("to check").check()
    user.sees_rows(
        "Predictions", [one["id"] for one in answers if one["flags"] or one["verdict"] != "ok"]
    )

    def row_of(name):
        return user.page.get_by_role("button", name=name, exact=True).locator("../..")

    assert "Flagged" in row_of("c2").inner_text()
    assert row_of("c2").locator(".badge.good").count() == 0
    assert row_of("c5").locator(".distrusted").first.inner_text().startswith("(")
    assert user.page.get_by_text("All are OK").count() == 0
    user.press("Table")
    assert user.rows("All predictions")[2][-1].startswith("A value is missing")


def test_names_under_sample_are_kept_sorted_as_people_do_and_printed_whole(user):
    names = [f"s{n}" for n in range(60, 0, -1)]
    user.open("models/mixtures/predict")
    user.choose_table(
        [
            {"Sample": name} | row
            for name, row in zip(names, without(unknown(60), "id"), strict=True)
        ]
    )
    user.sees_rows("Predictions", names[:50])
    user.press("Sample")
    user.sees_rows("Predictions", names[::-1][:50])
    user.page.emulate_media(media="print")
    user.sees_rows("Predictions", names[::-1])


def test_a_bad_file_is_named_and_the_rest_answered_in_order(user, tmp_path):
    names = ["s10", "s2", "long" * 40]
    scans = [
        write_scan(tmp_path / f"{name}.txt", row)
        for name, row in zip(names, unknown(3), strict=True)
    ]
    (cut := tmp_path / "cut.spc").write_bytes(b"\x00\x4b" + bytes(100))
    user.open("models/mixtures/predict")
    user.choose([*scans, cut])
    user.sees_rows("Predictions", names[::-1])
    assert "cut.spc" in user.page.locator(".notice.bad").inner_text()
    table = user.page.get_by_role("group", name="Predictions")
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")

    user.refusals = {422}
    user.choose(cut)
    user.sees_error("cut.spc")
    assert table.count() == 0


def test_results_outlive_back_and_other_screens(user, server):
    rows = unknown(60)
    user.open("models/mixtures/predict")
    user.choose_table(rows)
    user.press("Next")
    user.press("s56")
    user.page.keyboard.press("ArrowDown")
    user.card("Sample s57").wait_for()
    found = ask(server, "/neighbours", rows, model="mixtures")["results"][57]["neighbours"]
    sees_neighbours(user, found)
    user.card("Nearest known samples").get_by_role("link").first.click()
    user.chart("The sample's spectrum among the others")
    user.page.go_back()
    user.card("Sample s57").wait_for()
    user.sees_rows("Predictions", [row["id"] for row in rows[50:]])


def test_a_pasted_table_or_spectrum(user, server):
    rows = unknown(2)
    expected = ask(server, "/predict", rows, model="mixtures")["predictions"][0]["value"]
    user.open("models/mixtures/predict")
    paste(user, as_csv(rows).decode().replace(",", "\t"))
    assert value_of(user.figures("Sample s0")["sugar"]) == pytest.approx(expected, abs=0.001)
    user.press("Paste")
    user.field("Pasted samples").fill("\n".join(str(rows[0][x]).replace(".", ",") for x in AXIS))
    user.confirm("Use these")
    assert value_of(user.figures("Sample pasted")["sugar"]) == pytest.approx(expected, abs=0.001)


def test_known_values_are_scored(user, server):
    rows = mixtures(12, seed=2)
    scores = ask(server, "/evaluate", rows, model="both")["targets"]["salt"]
    user.open("models/both/predict")
    user.choose_table(rows)
    user.press("Score")
    user.field("Score of").select_option("salt")
    assert float(user.figures("Against the known values")["Typical error (RMSE)"]) == pytest.approx(
        scores["rmse"], rel=0.01
    )
    assert user.chart("Predicted against reference").locator("circle").count() == 12


def test_answers_carry_the_label_of_a_model_that_replaced_this_one(user, server):
    fit(server, "twice", mixtures(12), "sugar", recipe=PLS)
    user.open("models/twice/predict")
    set_options(user, {"Confidence": ["80%"]})
    server.client.delete("/models/twice").raise_for_status()
    assert fit(server, "twice", mixtures(12), "salt", recipe=PLS)["version"] == 1
    user.choose_table(unknown(1))
    assert list(user.figures("Sample s0")) == ["salt"]
    user.press("Show the current version")
    user.sees("salt, from 12 known samples")
    assert list(user.figures("Sample s0")) == ["salt"]
    user.choose_table(unknown(1, "next"))
    assert "80% interval" in user.figures("Sample next0")["salt"]


def test_errors_speak_of_the_screen(user):
    user.refusals = {404, 422}
    user.open("models/cars/predict")
    text = "id,km,fuel,doors\né,1,diesel,2\n"
    user.choose({"name": "old.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")})
    user.sees_error("“Encoding” (under Reading options)")
    user.press("Options")
    user.unfold("Reading options")
    user.field("Encoding").fill("cp1252")
    user.page.keyboard.press("Enter")
    user.card("Sample é").wait_for()
    user.open("models/absent")
    user.sees_error("absent")


def test_the_answer_the_list_and_the_neighbours_are_in_view(user):
    user.open("models/both/predict")
    user.choose_table(unknown(30))
    for _ in user.at_each_size():
        for heading in "Sample s0", "30 predictions", "Nearest known samples":
            user.sees_without_scrolling(user.card(heading))
    type_car(user, "30000")
    for _ in user.at_each_size():
        user.sees_without_scrolling(user.card("Sample typed"))
        user.sees_without_scrolling(user.page.get_by_role("button", name="Predict", exact=True))


def test_a_converted_spectrum_is_drawn_and_explained_as_it_was_answered(user, server):
    def scaled(row, convert):
        return row | {x: convert(row[x] / 10) for x in AXIS}

    # The known spectra fall along their axis, as wavenumbers do.
    known = [dict(reversed(scaled(row, float).items())) for row in mixtures(30)]
    fit(server, "absorbing", known, "sugar", recipe="knn", signal="absorbance")
    sample = unknown(1)[0]
    lines = [f"{x},{100 * 10 ** (-sample[x] / 10)}" for x in AXIS]
    content = "\n".join(["Wavelength (nm),%T", *lines]).encode()
    plain = ask(server, "/predict", [scaled(sample, float)], model="absorbing", explain=True)
    user.open("models/absorbing/predict")
    user.choose({"name": "scan.csv", "mimeType": "text/csv", "buffer": content})
    user.sees("Converted to the model's units")
    sees_neighbours(user, plain["predictions"][0]["neighbours"])
    curves = user.chart("The sample's spectrum over its neighbours'").locator("polyline")
    peaks = curves.evaluate_all(
        "all => all.map(c => [...c.points].sort((a, b) => a.y - b.y)[0]).map(p => [p.x, p.y])"
    )
    assert np.ptp(peaks, axis=0).max() < 30


def test_each_replicate_is_explained_with_its_own_row(user, server):
    good = [row | {"id": "lot"} for row in unknown(3)]
    found = ask(server, "/neighbours", good, model="mixtures")["results"]
    cars_of_one_name = [row | {"id": "lot"} for row in without(cars(3), "price")]
    user.open("models/mixtures/predict")
    user.choose_table([good[0] | {AXIS[3]: "broken"}, *good])
    for place in 2, 0, 1:
        user.page.get_by_role("button", name="lot").nth(place).click()
        sees_neighbours(user, found[place]["neighbours"])

    # The service can read this row, and only the model refuses it.
    user.open("models/cars/predict")
    user.card("New sample").wait_for()
    user.choose_table([cars_of_one_name[0] | {"km": "far"}, *cars_of_one_name[1:]])
    user.card("2 predictions").wait_for()
    assert str(cars_of_one_name[1]["km"]) in user.rows("Neighbours")[0]


def test_replicates_are_averaged_and_judged_against_a_specification(user, server):
    _, low, *_, high, _ = sorted(mixtures(12, seed=1), key=lambda row: row["sugar"])
    limit = round((low["sugar"] + high["sugar"]) / 2, 1)
    rows = [
        scan | {"id": f"{lot}{n}", "lot": lot, "operator": "Ann", AXIS[15]: scan[AXIS[15]] + n / 20}
        for lot, scan in zip("AB", without([low, high], "sugar", "salt"), strict=True)
        for n in range(3)
    ]
    first, _ = ask(server, "/predict", rows, model="mixtures", average="lot")["predictions"]
    user.open("models/mixtures/predict")
    user.choose_table(rows)
    user.card("6 predictions").wait_for()
    chosen = {"Average replicates": True, "Replicates share": "lot", "Highest sugar": str(limit)}
    set_options(user, chosen | {"Columns to keep as notes": "operator"})
    user.sees("operator: Ann")
    user.sees_rows("Predictions", ["Pass", "Fail"], column=2)
    shown = user.figures("Sample A")["sugar"]
    assert f"3 scans, spread {first['spread']:.2g}" in shown
    assert f"at most {limit:g}" in shown
    assert user.card("Sample A").locator(".stamp").inner_text() == "Pass"


def test_an_imprecise_answer_says_so_and_never_passes(user, server):
    columns = {"sugar": {"allowed_error": 1e-4, "specification": [0, 20]}}
    fit(server, "demanding", mixtures(20), "sugar", recipe=PLS, columns=columns)
    user.open("models/demanding/predict")
    user.choose_table(unknown(1))
    assert user.figures("Sample s0")["sugar"].startswith("(")
    assert user.card("Sample s0").locator(".stamp").inner_text() == "Imprecise"
    user.sees("too uncertain to use")


def test_one_class_has_a_distance_and_no_percentage(user, server):
    known = [{"id": f"k{n}", "kind": "urea"} | substance(1, n) for n in range(12)]
    fit(server, "urea", known, "kind", recipe="knn")
    user.open("models/urea/predict")
    user.choose_table([{"id": "same"} | substance(1, 50), {"id": "other"} | substance(2)])
    for name, value in ("same", "urea"), ("other", "Not identified"):
        user.press(name)
        shown = user.figures(f"Sample {name}")["kind"]
        assert shown.startswith(value)
        assert "× the limit" in shown
        assert "%" not in user.card(f"Sample {name}").locator(".reading").inner_text()
        assert user.card(f"Sample {name}").locator(".shares").count() == 0


def test_an_open_screen_learns_that_the_model_is_out_of_control(user, server):
    columns = {"sugar": {"specification": [0, 20]}}
    fit(server, "drifting", mixtures(30), "sugar", recipe=PLS, columns=columns)
    user.open("models/drifting/predict")
    user.choose_table(unknown(2))
    user.sees_rows("Predictions", ["Pass", "Pass"], column=2)
    warning = user.page.locator(".out-of-control .notice")
    assert warning.count() == 0
    put_out_of_control(server, "drifting")
    user.come_back()
    user.sees_without_scrolling(warning)
    assert "Biased against the laboratory" in warning.inner_text()
    user.sees_rows("Predictions", ["Do not use", "Do not use"], column=2)
    user.choose_table(unknown(1, "next"))
    expect(user.card("Sample next0").locator(".stamp")).to_have_text("Do not use")
    assert user.page.locator(".answers :is(.good, .gauge)").count() == 0
    user.press("Save")
    with user.page.expect_download() as download:
        user.press("CSV")
    assert download.value.suggested_filename == "drifting-predict-out-of-control.csv"


def test_six_targets_are_in_view_and_the_list_says_that_it_lacks_some(user, server):
    more = {f"analyte {n}": n for n in range(2, 6)}
    rows = [row | {name: n * row["salt"] for name, n in more.items()} for row in mixtures(20)]
    columns = {"sugar": {"unit": "g/100 g", "specification": [0, 20]}}
    fit(server, "six", rows, ["sugar", "salt", *more], recipe=PLS, columns=columns)
    user.open("models/six/predict")
    user.choose_table(unknown(30))
    assert len(user.figures("Sample s0")) == 6
    user.sees_without_scrolling(user.card("Sample s0"))
    user.sees_without_scrolling(user.page.get_by_text("“Table” has all 6 targets."))
    assert user.card("Sample s0").locator("dt").first.bounding_box()["height"] < 30


def test_a_column_of_values_lines_up_at_the_decimal_mark(user):
    rows = unknown(3)
    rows[1][AXIS[55]] = 50
    user.open("models/mixtures/predict")
    user.choose_table(rows)
    user.card("3 predictions").wait_for()
    tails = user.card("3 predictions").locator(".decimals").all()
    assert len({len(tail.inner_text()) for tail in tails}) > 1
    assert np.ptp([tail.bounding_box()["x"] for tail in tails]) < 2
    user.page.emulate_media(media="print")
    assert max(tail.bounding_box()["height"] for tail in tails) < 25


def test_a_model_of_a_spectrum_and_a_column_takes_a_typed_sample(user, server):
    rows = [row | {"form": ["gel", "syrup"][n % 2]} for n, row in enumerate(mixtures(21))]
    columns = {"form": {"kind": "nominal"}}
    fit(server, "forms", rows[1:], "sugar", recipe="knn", columns=columns, axis_unit="nm")
    [answer] = ask(server, "/predict", rows[:1], model="forms")["predictions"]
    user.open("models/forms/predict")
    user.sees("A spectrum must cover 400 to 518 nm.")
    user.press("Type one in")
    expect(user.field("form")).to_have_attribute("placeholder", "gel / syrup")
    user.field("form").fill("gel")
    user.field("Spectrum").fill(" ".join(str(rows[0][x]) for x in AXIS))
    user.press("Predict")
    shown = value_of(user.figures("Sample typed")["sugar"])
    assert shown == pytest.approx(answer["value"], abs=0.05)


def test_a_skipped_pixel_does_not_shift_the_image(user, server):
    cube = np.array([[row[x] for x in AXIS] for row in mixtures(6)]).reshape(2, 3, -1)
    values = [
        one["value"]
        for one in ask(server, "/predict", mixtures(6), model="mixtures")["predictions"]
    ]
    cube[0, 1, 5] = np.nan
    np.save(content := io.BytesIO(), cube)
    user.open("models/mixtures/predict")
    user.choose({"name": "cube.npy", "mimeType": "text/plain", "buffer": content.getvalue()})
    image = user.chart("sugar in each pixel")
    box, words = image.bounding_box(), user.page.locator(".image [role=status]")
    image.hover(position={"x": box["width"] / 2, "y": box["height"] / 4})
    assert words.inner_text() == "Line 1, pixel 2: skipped"
    image.hover(position={"x": box["width"] / 6, "y": box["height"] * 0.75})
    shown = words.inner_text().removeprefix("Line 2, pixel 1: ").partition(",")[0]
    assert value_of(shown) == pytest.approx(values[3], abs=0.001)
    opacities = (
        "c => [...c.getContext('2d').getImageData(0, 0, 3, 2).data].filter((_, n) => n % 4 == 3)"
    )
    assert image.evaluate(opacities) == [255, 0, 255, 255, 255, 255]


def test_a_model_finds_its_own_spectrum_among_several_in_a_file(user, server):
    rows = [
        {"id": row["id"], "sugar": row["sugar"]}
        | {f"{prefix}{x}": row[x] for prefix in ("nir", "raman") for x in AXIS}
        for row in mixtures(20)
    ]
    fit(server, "prefixed", rows[1:], "sugar", recipe=PLS, spectrum_prefix="nir")
    user.refusals = {422}
    user.open("models/prefixed/predict")
    user.choose_table(rows[:1])
    assert value_of(user.figures("Sample s0")["sugar"]) == pytest.approx(rows[0]["sugar"], abs=0.1)


def test_a_typed_answer_fades_once_the_form_no_longer_holds_its_sample(user):
    type_car(user, "30000")
    expect(user.page.locator(".answers")).to_have_css("opacity", "1")
    user.field("km").fill("40000")
    expect(user.page.locator(".answers")).to_have_css("opacity", "0.4")
