"""The command line gives programs every digit, and people the service's sheet."""

import openpyxl
import pytest

pytestmark = pytest.mark.usefixtures("meat")


def test_semicolons_reach_the_routes_own_files(vicinal, lab):
    vicinal("predict new --model meat --record")
    for line in "results meat --spectra", "samples meat --format csv":
        vicinal(f"{line} --semicolons --out all.csv")
        first = (lab / "all.csv").read_text(encoding="utf-8").splitlines()[1]
        assert "," in first.split(";")[-1]


def test_a_readable_sheet_has_the_skipped_file_and_csv_every_digit(vicinal, lab):
    (lab / "new" / "broken.spc").write_text("?")
    line = "predict new --model meat --skip-bad"
    answers = vicinal(f"{line} --json").json()["predictions"]
    assert str(answers[0]["value"]) in vicinal(f"{line} --csv").out
    vicinal(f"{line} --readable --out today.xlsx")
    headings, *rows = openpyxl.load_workbook(lab / "today.xlsx").active.values
    [skipped] = [row for row in rows if row[headings.index("verdict")] == "skipped"]
    assert (skipped[0].endswith("broken.spc"), len(rows)) == (True, len(answers) + 1)
    assert all(len(str(row[1])) < 8 for row in rows)
