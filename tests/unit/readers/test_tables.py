"""Tables with one sample a row, as people save them."""

import re

import numpy as np
import pytest

from .reading import assert_spectra, codes, columns, read, refusal

WIDE = "id,fat,900.5,902.5,904.5\n007,22.5,0.61,0.62,0.6\n008,8.25,0.5,-0.55,1.52\n"
MIXED = "id,price,make,km\n007,13495.5,Škoda,18457\n008,9100,Audi,\n009,7250.25,Fiat,88000\n"


def european(text):
    return text.replace(",", ";").replace(".", ",")


def quoted(text):
    return re.sub(r"[^,;\n]+", r'"\g<0>"', text)


VARIANTS = {
    "clean": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": european,
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: european(text).replace(";", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "bom": lambda text: "\ufeff" + text,
    "sep line": lambda text: "\ufeffsep=;\r\n" + european(text),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "dos end mark": lambda text: text + "\x1a",
    "title": lambda text: "Results, March\n\n" + text,
    "padded title": lambda text: "Results;;;\nOperator;Kim;;\n;;;\n" + european(text),
    "comment": lambda text: "# one, two, three\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n  \n"),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "spaces round quotes": lambda text: quoted(text).replace(",", " , ").replace("\n", " \n"),
    "separate accents": lambda text: text.replace("Š", "S\u030c"),
    "minus sign": lambda text: text.replace("-", "−"),
    "full-width digits": lambda text: text.replace("5", "５"),
    "units": lambda text: text.replace("\n", "\n,$,-,-" + ",-" * ("fat" in text) + "\n", 1),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "pandas index": lambda text: "".join(
        f"{row - 1 if row else ''},{line}\n" for row, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_wide_table(variant):
    table = read(VARIANTS[variant](WIDE))
    assert columns(table) == {"id": ["007", "008"], "fat": [22.5, 8.25]}
    assert_spectra(table, [900.5, 902.5, 904.5], [[0.61, 0.62, 0.6], [0.5, -0.55, 1.52]])
    assert not table.warnings


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_mixed_table(variant):
    table = read(VARIANTS[variant](MIXED))
    assert columns(table) == {
        "id": ["007", "008", "009"],
        "price": [13495.5, 9100, 7250.25],
        "make": ["Škoda", "Audi", "Fiat"],
        "km": [18457, None, 88000],
    }
    assert not table.spectra


def test_a_row_is_placed_by_its_line():
    assert read("Cars\n\n" + MIXED, "cars.csv").place(1) == "line 5 of 'cars.csv'"


def test_quoted_cells_may_hold_separators_and_lines():
    table = read('id,note\na,"x; y,\nz"\nb,"5"" nail"\n')
    assert table.columns["note"] == ["x; y,\nz", '5" nail']


def test_text_that_was_guarded_against_spreadsheets_comes_back():
    assert read("id,sign\n'=a,'+\nd'Or,'x'\n").columns == {
        "id": ["=a", "d'Or"],
        "sign": ["+", "'x'"],
    }


def test_a_stray_word_is_left_for_the_model_to_report():
    assert columns(read("id;km\na;1,5\nb;many\nc;2,5\n"))["km"] == [1.5, "many", 2.5]


@pytest.mark.parametrize(
    ("text", "options", "km"),
    [
        ("km;p\n18.457;1,5\n", {}, 18457),
        ("km;p\n18.457;1.5\n", {}, 18.457),
        ("km,p\n18.457,1\n", {}, 18.457),
        ('km,p\n"18,457",1.5\n', {}, 18457),
        ("km;p\n18 457,5;1\n", {}, 18457.5),
        ("km;p\n18.457;1\n", {"decimal": ","}, 18457),
        ("km;p\n18.457;1\n", {"decimal": "."}, 18.457),
    ],
)
def test_a_mark_is_settled_by_the_file_or_the_option(text, options, km):
    assert columns(read(text, **options))["km"] == [km]


def test_three_decimals_in_a_spectrum_are_decimals_with_a_warning():
    table = read("id;900;902\na;1,234;2,345\n")
    assert_spectra(table, [900, 902], [1.234, 2.345])
    assert codes(table) == ["decimal_guessed"]


def test_channels_may_carry_a_unit():
    assert_spectra(read("id,900 nm,902 nm,904 nm\na,3,1,2\n"), [900, 902, 904], [3, 1, 2])


def headed(pattern, numbers, values):
    return f"id,{','.join(map(pattern.format, numbers))}\na,{','.join(map(str, values))}\n"


SMOOTH, ROUGH = np.sin(np.arange(30) / 5).round(4), np.arange(30) * 17 % 31
POSITIONS = np.arange(900, 960, 2)


@pytest.mark.parametrize(
    ("pattern", "unit"),
    [("band{}", None), ("X{}", None), ("Wave_{}.0", None), ("A ({} nm)", "nm"), ("nm.{}", "nm")],
)
def test_headings_may_have_a_prefix(pattern, unit):
    table = read(headed(pattern, POSITIONS, ROUGH))
    assert_spectra(table, POSITIONS, ROUGH)
    assert (list(table.columns), table.spectra[0].units.axis_unit) == (["id"], unit)


def test_numbered_channels_have_no_axis_and_are_put_in_order():
    numbers = sorted(range(1, 31), key=str)
    assert_spectra(read(headed("wl{}", numbers, numbers)), None, range(1, 31))


def with_heading(column, heading, fats=(12, 31, 20, 17)):
    """A table of fat and smooth spectra, one of whose headings is replaced."""
    headings = ["id", "fat", *map(str, POSITIONS)]
    headings[column] = heading
    rows = [[f"s{fat}", fat, *(SMOOTH / 10 + fat / 20).round(4)] for fat in fats]
    return "".join(",".join(map(str, row)) + "\n" for row in [headings, *rows])


@pytest.mark.parametrize("fats", [[12], [12, 31, 20]])
@pytest.mark.parametrize(
    ("column", "heading"), [(2, "9O0"), (2, "900é"), (2, "ï»¿900"), (9, "g14"), (-1, "95B")]
)
def test_a_garbled_position_is_refused_wherever_it_stands(column, heading, fats):
    assert f"is {heading!r}, but the spectrum" in refusal(with_heading(column, heading, fats))


@pytest.mark.parametrize("column", [2, 9, -1])
def test_a_named_column_that_continues_the_spectrum_is_pointed_out(column):
    [warning] = read(with_heading(column, "Zoë")).warnings
    assert "is 'Zoë', so it was taken as a named column" in warning.detail


@pytest.mark.parametrize("heading", ["fat", "d90", "C898"])
def test_a_quantity_beside_the_spectrum_may_have_any_name(heading):
    table = read(with_heading(1, heading))
    assert (list(table.columns), codes(table)) == (["id", heading], [])


def test_smooth_values_under_any_prefix_are_a_spectrum_with_a_warning():
    text = headed("x{}", range(30), SMOOTH)
    assert codes(read(text)) == ["spectrum_guessed"]
    assert not read(text, spectrum_prefix="none").spectra


@pytest.mark.parametrize(
    "text",
    [
        headed("q{}", range(101, 131), ROUGH),
        headed("sales{}", range(1990, 2020), SMOOTH),
        headed("band{}", range(1, 8), SMOOTH[:7]),
        headed("channel{}", range(30), ["on"] * 30),
    ],
    ids=lambda text: text[3:8],
)
def test_other_numbered_headings_stay_named(text):
    assert not read(text).spectra


def test_spectrum_prefix_chooses_among_several_runs():
    names = [f"{word}_{x}" for word in ("spectrum", "raw") for x in POSITIONS]
    header, row = headed("{}", names, [*SMOOTH, *ROUGH]).splitlines()
    text = f"num_records,1\n{header}\nunicode{',float' * 60}\n{row}\n"
    assert "`spectrum_prefix`" in read(text).ambiguity
    assert_spectra(read(text, spectrum_prefix="raw"), POSITIONS, ROUGH)
    assert "'spectrum', 'raw'" in refusal(text, spectrum_prefix="band")


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("names", ["ab", "12"])
def test_rs_header_is_one_cell_short(separator, names):
    text = '"fat" "kind"\n"{}" 1.5 "oil"\n"{}" NA "wax"\n'.format(*names)
    table = read(text.replace(" ", separator))
    assert table.columns == {"id": [*names], "fat": ["1.5", "NA"], "kind": ["oil", "wax"]}


def test_oranges_header_gives_kinds_and_keeps_metas_out_of_the_spectrum():
    text = "900\t902\t1214\tgrade\nc\tcontinuous\tc\t1 2\n\t\tmeta\tclass\n3\t1\t9\t1\n4\t6\t?\t2\n"
    table = read(text)
    assert_spectra(table, [900, 902], [[3, 1], [4, 6]])
    assert (columns(table), table.kinds["grade"]) == (
        {"1214": [9, None], "grade": [1, 2]},
        "nominal",
    )


def test_arff_declares_its_kinds():
    text = "@RELATION r\n@attribute 'a b' integer\n@attribute c {1,2}\n@data\n0.5,2\n%\n{0 ?,1 1}\n"
    table = read(text)
    assert (columns(table), table.kinds) == ({"a b": [0.5, None], "c": [2, 1]}, {"c": "nominal"})


def test_bad_rows_are_skipped_by_line():
    table = read(WIDE + "009,1\n010,2,0.5,oops,0.5\n011,3,1,1,1\n", "meat.csv", skip_bad=True)
    assert columns(table)["id"] == ["007", "008", "011"]
    assert [one.source for one in table.skipped] == [f"line {n} of 'meat.csv'" for n in (4, 5)]


def test_row_names_without_a_heading_are_ids():
    assert columns(read('"","fat"\n"a",1\n"b",2\n')) == {"id": ["a", "b"], "fat": [1, 2]}


def test_bare_rows_are_spectra_with_or_without_an_axis():
    assert_spectra(read("3,1,2\n4,6,5\n"), None, [[3, 1, 2], [4, 6, 5]])
    assert_spectra(read("900,902,904\n4,6,5\n"), [900, 902, 904], [4, 6, 5])
    assert_spectra(read("900,902\n1,2\n3,4\n"), [900, 902], [[1, 2], [3, 4]])


def test_a_make_named_total_is_a_sample():
    assert read("make,price\nShell,1\nEsso,2\nTotal,7\n").n_rows == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("km;p\n18.457;1\n", "line 2, column 'km' holds '18.457'.*`decimal`"),
        (WIDE.replace("0.62", "high"), "line 2, column '902.5' holds 'high'"),
        (WIDE.replace("0.62", ""), "line 2, column '902.5' is empty"),
        (WIDE.replace("0.62", "inf"), "line 2, column '902.5' holds 'inf'"),
        (WIDE.replace("902.5", "9o2.5"), "column 4 of the header"),
        (WIDE[:-11], "line 3.* has 4 cells"),
        (WIDE + "Mean,,1,1,1\n", "line 4.* is not a sample"),
        (MIXED.replace("Fiat", "Fiat, Uno"), "line 4.* has 5 cells"),
        (MIXED.replace("Audi", '"Audi'), "line 3 has a misplaced quote"),
        (MIXED.replace("km", "make"), "both 'make'"),
        (MIXED.replace("make", ""), "column 3 has no name"),
        ("make,price\nShell,1\nEsso,2\nTotal,3\n", "line 4.* is not a sample"),
        ("s1,0.3,0.9,0.1,0.85,0.2\ns2,0.4,0.8,0.2,0.7,0.1\n", "not an axis"),
        ("make,price\nAudi,1,5\nFiat,2,5\n", "line 2.* has 3 cells"),
        ("id,price\n", "no rows below the header"),
        ("\n \n", "empty"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, cause):
    assert re.search(cause, refusal(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_must_be_named(encoding):
    content = MIXED.encode(encoding)
    assert "`encoding`" in refusal(content)
    assert columns(read(content, encoding=encoding)) == columns(read(MIXED))


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "utf-16"])
def test_a_wrong_encoding_is_refused(encoding):
    assert "`encoding`" in refusal(MIXED, encoding=encoding)
