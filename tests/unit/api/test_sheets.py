"""What a saved sheet holds: every row, honest verdicts, few digits, and the reader's notation."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from app.service.sheets import sheet_row
from app.service.sheets.digits import to_interval
from benchmarks.support.substances import batches

from .test_identify import AXIS, KNOWN, UNKNOWN, library  # noqa: F401
from .test_reporting import NEW, SPECTRA, Y, fit, post, samples

HEADINGS = ["id", *range(60)]


def as_text(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def read(reply, delimiter=","):
    """The rows of a CSV file or a workbook, as dictionaries."""
    assert reply.status_code == 200, reply.text
    if "csv" in reply.headers["content-type"]:
        text = io.StringIO(reply.content.decode("utf-8-sig"))
        return list(csv.DictReader(text, delimiter=delimiter))
    headings, *rows = openpyxl.load_workbook(io.BytesIO(reply.content)).active.values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def column(rows, name):
    return [row[name] for row in rows]


def with_bad_rows(ids, bad):
    """A file in which one bad row cannot be read, and the next cannot be predicted."""
    rows = [[name, *spectrum] for name, spectrum in zip(ids, NEW.tolist(), strict=False)]
    for row, cell in zip(bad, ["oops", "", "oops"], strict=False):
        rows[row][30] = cell
    return as_text([HEADINGS, *rows])


@pytest.fixture
def fitted(client):
    fit(client)
    return client


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_skipped_row_stands_in_its_place_with_its_name_and_reason(fitted, kind):
    ids = ["=a", "b", "c", "d", "e"]
    files = {"file": ("day.csv", with_bad_rows(ids, [4, 0, 2]))}
    rows = read(fitted.post("/predict", files=files, data={"format": kind, "skip_bad": "true"}))
    assert column(rows, "id") == ["'=a" if kind == "csv" else "=a", *ids[1:]]
    assert [row["verdict"] == "skipped" for row in rows] == [True, False, True, False, True]
    assert list(rows[0])[:5] == ["id", "value", "lower", "upper", "verdict"]
    assert "line 2" in rows[0]["detail"]
    assert "oops" in rows[4]["detail"]
    assert not any(row["value"] for row in rows[::2])


def test_a_file_that_cannot_be_read_stands_between_its_neighbours(fitted):
    good = [as_text([HEADINGS, [name, *NEW[0]]]) for name in "az"]
    files = [
        ("file", one)
        for one in zip(["a.csv", "m.spc", "z.csv"], [good[0], "?", good[1]], strict=True)
    ]
    form = {"skip_bad": "true"}
    [skipped] = fitted.post("/predict", files=files, data=form).json()["skipped"]
    assert (skipped["id"], skipped["position"]) == ("m.spc", 1)
    rows = read(fitted.post("/predict", files=files, data=form | {"format": "csv"}))
    assert column(rows, "id") == ["a", "m.spc", "z"]
    assert rows[1]["detail"] == skipped["detail"]


def test_a_skipped_scan_follows_the_average_of_its_specimen(fitted):
    files = {"file": ("day.csv", with_bad_rows("aaabb", [2]))}
    form = {"format": "csv", "skip_bad": "true", "average": "true"}
    rows = read(fitted.post("/predict", files=files, data=form))
    assert column(rows, "id") == ["a", "a", "b"]
    assert column(rows, "n_replicates") == ["2", "", "2"]


def test_only_an_answer_with_no_flag_is_ok(fitted):
    scans = samples([*NEW[:6], SPECTRA[0]])
    answers = post(fitted, "/predict", samples=scans, record=True)["predictions"]
    plain = next(one for one in answers if one["verdict"] == "ok" and not one["flags"])
    assert (answers[-1]["verdict"], answers[-1]["flags"][0]["code"]) == ("ok", "in_training")
    rows = read(fitted.post("/predict", json={"samples": scans, "format": "csv", "readable": True}))
    recorded = read(fitted.get("/models/default/results?format=csv&readable=true"))[::-1]
    for sheet in rows, recorded:
        assert sheet[int(plain["id"])]["verdict"] == "ok"
        assert (sheet[-1]["verdict"], sheet[-1]["flags"]) == ("flagged", "in_training")


def test_a_program_gets_the_replys_own_verdict_and_every_digit(fitted):
    body = {"samples": samples(SPECTRA[:1])}
    [answer] = post(fitted, "/predict", **body, record=True)["predictions"]
    [answered] = read(fitted.post("/predict", json=body | {"format": "csv"}))
    [recorded] = read(fitted.get("/models/default/results?format=csv"))
    for row in answered, recorded:
        assert (row["verdict"], row["flags"]) == ("ok", "in_training")
        assert float(row["value"]) == answer["value"]


def test_a_stranger_to_a_model_of_one_class_has_no_class_and_no_probability(client):
    spectra = np.vstack([batches(KNOWN[:1], 30)[0], UNKNOWN[:1]]).tolist()
    post(client, "/fit", 201, samples=spectra[:-1], y=["oregano"] * 30, recipe={})
    body = {"samples": [spectra[0], spectra[-1]], "format": "csv", "readable": True}
    rows = read(client.post("/predict", json=body))
    assert column(rows, "value") == ["oregano", ""]
    assert column(rows, "probability") == ["", ""]


def test_a_void_result_neither_is_ok_nor_passes(fitted):
    post(fitted, "/predict", samples=samples(NEW[:1]), record=True, specification=[None, 1e6])
    fitted.patch("/models/default/results/1", json={"void": True, "reason": "A dirty window"})
    [row] = read(fitted.get("/models/default/results?format=csv"))
    assert (row["verdict"], row["conformity"]) == ("void", "void")


def test_a_flag_of_the_second_target_shows(client):
    post(client, "/fit", 201, samples=samples(SPECTRA, a=Y, b=Y), target=["a", "b"], recipe={})
    [answer] = post(client, "/predict", samples=samples(NEW[:1]))["predictions"]
    answer["targets"]["a"] |= {"verdict": "ok", "flags": []}
    answer["targets"]["b"] |= {"verdict": "ok", "flags": [{"code": "at_bound", "detail": "At 0."}]}
    row = sheet_row(answer | {"verdict": "ok", "flags": []}, readable=True)
    assert [row[key] for key in ("verdict", "verdict.a", "verdict.b", "flags")] == [
        *("flagged", "ok", "flagged", "at_bound")
    ]


@pytest.mark.parametrize(
    ("value", "interval", "shown"),
    [
        (12.345678, (11.2, 13.5), "12.3"),
        (12.25, (11, 13.5), "12.3"),
        (12.0004, (11.55, 12.45), "12.00"),
        (-0.001, (-2, 2), "0.0"),
        (18457.6, (16000, 21000), "18458"),
        (0.000123456, (0.00011, 0.00014), "0.000123"),
        (1.23456789e-11, (1e-11, 2e-11), "1.23457e-11"),
        (12.345678, None, "12.35"),
        (123456.7, None, "123457"),
        (3.14159e30, (1e30, 5e30), "3.142e+30"),
    ],
)
def test_a_value_has_two_digits_of_its_half_width(value, interval, shown):
    assert str(to_interval(value, interval)) == shown


def test_every_sheet_has_the_same_few_digits_in_either_notation(fitted):
    body = {"samples": samples(NEW[:1])}
    [answer] = post(fitted, "/predict", **body, record=True)["predictions"]
    numbers = answer["value"], *answer["interval"]
    shown = [str(to_interval(number, answer["interval"])) for number in numbers]
    assert all("." in text and len(text) < 8 for text in shown)

    def both(**options):
        options |= {"readable": True}
        replies = (
            fitted.post("/predict", json=body | options),
            fitted.get("/models/default/results", params=options),
        )
        rows = [read(one, ";" if options.get("semicolons") else ",")[0] for one in replies]
        return [[row[key] for key in ("value", "lower", "upper")] for row in rows]

    assert both(format="csv") == [shown] * 2
    assert both(format="csv", semicolons=True) == [[one.replace(".", ",") for one in shown]] * 2
    assert both(format="xlsx") == [list(map(float, shown))] * 2
    book = fitted.post("/predict", json=body | {"format": "xlsx", "readable": True}).content
    cell = openpyxl.load_workbook(io.BytesIO(book)).active["B2"]
    assert cell.number_format == "0." + "0" * len(shown[0].partition(".")[2])


@pytest.mark.parametrize("options", [{"format": "csv", "semicolons": True}, {"format": "xlsx"}])
@pytest.mark.parametrize("route", ["samples?", "results?spectra=true&"])
def test_a_file_for_fitting_keeps_every_digit_and_reads_back(client, route, options):
    ids = [f"{number}.1" for number in range(len(Y))]
    body = {"samples": samples(SPECTRA, id=ids, y=Y), "axis": [1000 + n / 8 for n in range(60)]}
    post(client, "/fit", 201, **body, recipe={})
    post(client, "/predict", **body, record=True)
    query = "&".join(f"{name}={value}" for name, value in options.items()) + "&readable=true"
    content = client.get(f"/models/default/{route}{query}").content
    if options["format"] == "csv":
        assert content.startswith(b"id;y;1000;1000,125;")
    form = {"model": "again", "target": "y", "recipe": "{}"}
    reply = client.post("/fit", files={"file": (f"all.{options['format']}", content)}, data=form)
    assert reply.status_code == 201, reply.text
    first, again = (client.get(f"/models/{name}/samples").json() for name in ("default", "again"))
    assert again["axis"] == first["axis"]
    assert column(again["samples"], "id") == ids
    for key in "target", "spectrum":  # A workbook holds 16 digits.
        for own, theirs in zip(again["samples"], first["samples"], strict=True):
            assert own[key] == pytest.approx(theirs[key], rel=1e-15, abs=0)


def test_a_table_with_decimal_commas_reads_back_beside_text_with_points(client):
    rows = [
        {"engine": f"1.{4 + n % 3}", "mass": 1.125 + n / 4, "note": "a, b; c"[n % 3 :], "y": n / 8}
        for n in range(20)
    ]
    options = {"target": "y", "columns": {"engine": {"kind": "nominal"}}, "recipe": {}}
    post(client, "/fit", 201, samples=rows, **options)
    content = client.get("/models/default/samples?format=csv&semicolons=true").content
    form = {"model": "again", "target": "y", "recipe": "{}"}
    form |= {"columns": '{"engine": {"kind": "nominal"}}'}
    reply = client.post("/fit", files={"file": ("all.csv", content)}, data=form)
    assert reply.status_code == 201, reply.text
    first, again = (client.get(f"/models/{name}/samples").json() for name in ("default", "again"))
    assert again["samples"] == first["samples"]


def test_an_identification_has_a_verdict_that_covers_its_label(library):  # noqa: F811
    spectra = [KNOWN[0], KNOWN[0], KNOWN[0] * float("nan"), UNKNOWN[0]]
    labels = ["cocaine", "sugar", "cocaine", ""]
    rows = [[*pair, *one] for *pair, one in zip("abcd", labels, spectra, strict=True)]
    text = as_text([["id", "label", *AXIS], *rows])
    form = {"claimed_column": "label", "format": "csv", "skip_bad": "true", "record": "true"}
    form |= {"readable": "true"}
    rows = read(library.post("/identify", files={"file": ("bags.csv", text)}, data=form))
    assert column(rows, "id") == list("abcd")
    assert column(rows, "verdict") == ["ok", "not_confirmed", "skipped", "unknown"]
    assert len(rows[0]["score"]) == len("0.999")
    recorded = read(library.get("/models/default/results?format=csv&readable=true"))[::-1]
    assert column(recorded, "verdict") == ["ok", "not_confirmed", "unknown"]


def test_the_pages_own_rows_are_written_in_the_same_way(client):
    rows = [["id", "fat"], ["=1+1", 1.5], ["007", None]]
    text = client.post("/sheet", json={"rows": rows, "semicolons": True}).text
    assert text == "id;fat\r\n'=1+1;1,5\r\n007;\r\n"
    book = read(client.post("/sheet", json={"rows": rows, "format": "xlsx"}))
    assert book == [{"id": "=1+1", "fat": 1.5}, {"id": "007", "fat": None}]
    assert client.post("/sheet", json={"rows": []}).status_code == 422
