from pathlib import Path

import pytest

from app.cli.exits import Exit
from app.client import Client
from tests.support.lab import AXIS, read_rows, spectrum

OPTIONS = "--model meat --specification [null,25] --keep batch --average"
SCANS = [("lean", "007", 12.2), ("fat", "008", 33.1), ("lean", "007", 12.3)]


def write(path, scans):
    rows = [["id", "batch", *AXIS], *([name, batch, *spectrum(fat)] for name, batch, fat in scans)]
    Path(path).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def brief(rows):
    return [
        [one[key] for key in ("id", "n_replicates", "conformity", "notes.batch")] for one in rows
    ]


def test_the_terminal_a_sheet_the_watcher_and_the_client_report_alike(vicinal, meat):
    write("incoming/day.csv", SCANS)
    wanted = [["lean", "2", "pass", "007"], ["fat", "1", "fail", "008"]]
    shown = vicinal(f"predict incoming/day.csv {OPTIONS}").out
    assert all(word in shown for word in ("1 pass, 1 fail", "spread", "007"))
    assert brief(vicinal(f"predict incoming/day.csv {OPTIONS} --csv").rows()) == wanted
    vicinal(f"watch incoming {OPTIONS} --once --settle 0")
    assert brief(read_rows()) == wanted
    with Client() as client:
        options = {"specification": (None, 25), "keep": ["batch"], "average": True}
        lean, _ = client.predict("incoming/day.csv", model="meat", **options).predictions
    assert (lean.n_replicates, lean.conformity, lean.notes["batch"]) == (2, "pass", "007")


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        ("--average incoming/day.csv", ["lean", "fat"]),
        ("--average 'incoming/*.csv' scan.spc", ["lean", "fat", "scan"]),
        ("--average incoming", ["lean", "fat"]),
        ("--average batch incoming", ["007", "008"]),
        ("incoming --average batch", ["007", "008"]),
    ],
)
def test_a_bare_average_may_come_before_the_files(vicinal, meat, words, ids):
    write("incoming/day.csv", SCANS)
    Path("batch").mkdir()
    assert [row["id"] for row in vicinal(f"predict {words} --model meat --csv").rows()] == ids


def test_a_bare_average_may_come_before_the_watched_folder(vicinal, meat):
    write("incoming/day.csv", SCANS)
    vicinal("watch --average incoming --model meat --once --settle 0")
    assert [row["n_replicates"] for row in read_rows()] == ["2", "1"]


def test_strict_counts_only_a_pass_as_good(vicinal, meat):
    write("day.csv", SCANS)
    vicinal("predict day.csv --model meat --strict --specification [0,50]")
    vicinal(f"predict day.csv {OPTIONS} --strict", code=Exit.NOT_ALL_OK)


@pytest.mark.parametrize("flags", ["--format csv", "--readable --semicolons"])
def test_strict_also_judges_what_goes_into_the_routes_own_file(vicinal, meat, flags):
    write("day.csv", SCANS)
    line = f"predict day.csv {OPTIONS} {flags}"
    assert vicinal(f"{line} --strict", code=Exit.NOT_ALL_OK).out == vicinal(line).out


def test_a_bias_is_adjusted_and_removed(vicinal, meat):
    def value():
        return vicinal("predict scan.spc --model meat --json").json()["predictions"][0]["value"]

    before, found = value(), vicinal("predict new --model meat --record --csv").rows()
    lines = [f"{one['id']},{float(one['value']) + 2}\n" for one in found]
    Path("values.csv").write_text("id,fat\n" + "".join(lines))
    vicinal("references meat values.csv")
    assert "would be taken off" in vicinal("adjust meat --since 2020-01-01 --dry-run").out
    [row] = vicinal("adjust meat --since 2020-01-01 --dry-run --csv").rows()
    assert (float(row["bias"]), value()) == (pytest.approx(-2), before)
    assert "Biases" in vicinal("adjust meat --results n1 --results n2 --results n3").out
    assert value() == pytest.approx(before + 2)
    vicinal("remove-adjustment meat")
    assert value() == before
