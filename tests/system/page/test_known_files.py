"""The files of known samples: adding them, taking them away, and joining them to a sheet."""

import re
import zipfile

from playwright.sync_api import expect

from .making import AXIS, mixtures, stored, without, write_scan, write_table


def assert_joined(server, model, rows):
    """Each spectrum has its own value."""
    found = {tuple(one["spectrum"]): one["target"] for one in stored(server, model)}
    assert found == {tuple(row[x] for x in AXIS): row["sugar"] for row in rows}


def test_a_folder_is_joined_to_its_sheet_and_what_is_unmatched_is_shown(user, server, tmp_path):
    rows = mixtures(12)
    for row in rows:
        write_scan(tmp_path / f"{row['id']}.txt", row)
    sheet = [{"Sample": row["id"], "sugar": row["sugar"]} for row in rows[1:]]
    write_table(tmp_path / "values.csv", [*sheet, {"Sample": "s99", "sugar": 1}])
    user.open("fit")
    user.drop(tmp_path)
    expect(user.field("Join on").locator(":checked")).to_have_text("Sample: 11 samples")
    for words in "Skipped 1.*s0", "Some rows match no sample.*s99":
        user.sees(re.compile(words))
    user.press("First rows")
    user.sees_rows("The first samples", [row["id"] for row in rows[1:9]])
    user.fill_fit("joined", "sugar")
    user.fit_model(server, "joined")
    assert_joined(server, "joined", rows[1:])


def test_the_user_says_which_of_two_columns_names_the_spectra(user, server, tmp_path):
    rows = mixtures(8)
    scans = [write_scan(tmp_path / f"{8 - n}.txt", row) for n, row in enumerate(rows)]
    sheet = [{"ID": n + 1, "file": 8 - n, "sugar": row["sugar"]} for n, row in enumerate(rows)]
    user.refusals = {422}
    user.open("fit")
    user.choose_table(sheet, "reference values")
    user.choose(scans)
    for column in "ID", "file":
        user.field("Join on").select_option(column)
        user.settle()
        expect(user.field("Join on").locator(":checked")).to_have_text(f"{column}: 8 samples")
    user.fill_fit("chosen", "sugar")
    user.fit_model(server, "chosen")
    assert_joined(server, "chosen", rows)


def test_a_zip_holds_its_own_sheet(user, server, tmp_path):
    rows = mixtures(8)
    sheet = [
        {"ID": n + 1, "file": f"{row['id']}.txt", "sugar": row["sugar"]}
        for n, row in enumerate(rows)
    ]
    paths = [write_scan(tmp_path / f"{row['id']}.txt", row) for row in rows]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in [*paths, write_table(tmp_path / "values.csv", sheet)]:
            archive.write(path, path.name)
    user.open("fit")
    user.choose(tmp_path / "all.zip")
    expect(user.field("Join on")).to_have_value("file")
    user.fill_fit("zipped", "sugar")
    user.fit_model(server, "zipped")
    assert_joined(server, "zipped", rows)


def sees_samples(user, number):
    expect(user.card("Known samples").locator(".figures dd").first).to_have_text(str(number))


def test_files_are_added_and_taken_away_one_by_one(user):
    user.open("fit")
    for prefix, count, total in ("a", 3, 3), ("b", 4, 7), ("c", 5, 12):
        user.choose_table(mixtures(count, prefix=prefix), name=f"{prefix}.csv")
        sees_samples(user, total)
    user.press("Remove b.csv")
    sees_samples(user, 8)
    user.press("Remove all")
    user.card("What to predict").wait_for(state="hidden")


def test_another_file_of_the_same_name_is_kept_but_one_that_was_mended_is_replaced(user, tmp_path):
    monday, tuesday = (tmp_path / day / "export.csv" for day in ("monday", "tuesday"))
    user.open("fit")
    for path, prefix, count, total in (monday, "m", 3, 3), (tuesday, "t", 4, 7):
        path.parent.mkdir()
        user.choose(write_table(path, mixtures(count, prefix=prefix)))
        sees_samples(user, total)
    user.sees("export (2).csv")
    user.choose([monday, write_table(tmp_path / "more.csv", mixtures(1))])
    sees_samples(user, 8)
    user.choose(write_table(tuesday, mixtures(6, prefix="t")))
    sees_samples(user, 10)


def test_spectra_ask_for_their_sheet_which_may_have_their_name(user, server):
    rows = mixtures(8)
    user.open("fit")
    user.choose_table(without(rows, "sugar", "salt"), name="day.csv")
    user.sees("Drop or choose reference values")
    user.choose_table(without(rows, *AXIS, "salt"), "reference values", name="day.csv")
    expect(user.field("Target")).to_have_value("sugar")
    user.fill_fit("namesake", "sugar")
    user.fit_model(server, "namesake")
    assert_joined(server, "namesake", rows)
