import csv

import pytest

from compstruct.report.csv import csv_line


def cells(*values):
    return next(csv.reader([csv_line(values)]))


@pytest.mark.parametrize(
    "text",
    [
        *["=1+1", "+x", "-x", "@SUM(A1)", " =x", "\tx", "#N/A", "'quoted"],
        *["007", "1e5", "2310009E13", "MARCH1", "Sept2", "1-Dec", "1/2", "12:30 PM", "5%", "(3)", "TRUE"],
    ],
)
def test_what_a_spreadsheet_would_convert_gets_an_apostrophe(text):
    assert cells(text) == ["'" + text]


@pytest.mark.parametrize("text", ["chr1", "1.txt", "./data/2.csv", "may", "E5", 'a "b", c', "utf-8"])
def test_other_text_is_unchanged(text):
    assert cells(text) == [text]


def test_numbers_stay_numbers_and_a_semicolon_starts_no_cell():
    assert csv_line([-0.1, 3, None, "a;=b"]) == '-0.1,3,,"a;=b"'
