import datetime

import pytest

from .reading import assert_spectra, codes, columns, read, refusal
from .writers import xls, xlsx

BOOK = xlsx(empty=[], First=[["a"], [1]], Second=[["b"], [2]])


def test_a_table_may_stand_anywhere_below_a_title():
    rows = [["Results"], [], [None, "id", "fat", 900, 902.5], [None, "007", 1.234, 0.5, 1e-7]]
    table = read(xlsx(data=rows), "meat.xlsx")
    assert columns(table) == {"id": ["007"], "fat": [1.234]}
    assert_spectra(table, [900, 902.5], [0.5, 1e-7])
    assert table.place(0) == "row 4 of 'meat.xlsx'"


def test_cells_of_each_type():
    day = datetime.date(2024, 1, 31)
    rows = [["id", "n", "typed", "ok", "day", "gap", "error"]]
    rows += [["1,100", 12, "1,5", True, day, None, "#DIV/0!"]]
    cells = [cells[0] for cells in columns(read(xlsx(data=rows))).values()]
    assert cells == ["1,100", 12, 1.5, "true", "2024-01-31", None, "#DIV/0!"]


def test_an_error_cell_in_a_spectrum_is_named():
    message = refusal(xlsx(data=[["id", 900, 902], ["a", 1, "#DIV/0!"]]))
    assert "row 2, column '902' holds '#DIV/0!'" in message


def test_one_spectrum_a_column():
    table = read(xlsx(data=[["nm", "a", "b"], [900, 1, 4], [902, 3, 6], [904, 2, 5]]))
    assert_spectra(table, [900, 902, 904], [[1, 3, 2], [4, 6, 5]])
    assert table.names == ["a", "b"]


def test_the_first_sheet_with_data_is_the_default():
    table = read(BOOK)
    assert (columns(table), codes(table)) == ({"a": [1]}, ["other_sheets"])


@pytest.mark.parametrize("sheet", ["Second", " second", 3, "3"])
def test_a_sheet_is_chosen_by_name_or_number(sheet):
    table = read(BOOK, sheet=sheet)
    assert (columns(table), codes(table)) == ({"b": [2]}, [])


@pytest.mark.parametrize("write", [xlsx, xls])
def test_a_sheet_of_notes_is_passed_over(write):
    table = read(write(notes=[["Exported today"]], data=[["a", "b"], [1, "x"]]))
    assert (columns(table), codes(table)) == ({"a": [1], "b": ["x"]}, ["other_sheets"])


def test_an_unknown_or_empty_sheet_is_refused():
    assert "'First', 'Second'" in refusal(BOOK, sheet="Third")
    assert "empty" in refusal(BOOK, sheet="empty")
