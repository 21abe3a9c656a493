"""Rows of equal width are a table, whatever the file is called."""

import pytest

STATES = [101, 7, 2054, 239] * 4
ROWS = "".join(f"{time} {state}\n" for time, state in enumerate(STATES))
HEADED = "time state\n" + ROWS
TABLES = {
    "spaces": ROWS,
    "words": ROWS.replace(" ", "\t").replace("\n", "\topen\n"),
    "aligned": "".join(f"{time:6} {state:8}  \n" for time, state in enumerate(STATES)),
    "tabs and spaces": ROWS.replace(" ", "\t", 5),
    "header": HEADED,
    "title": "Run of the third day\n\n" + HEADED,
    "comments": "# a comment\n" * 30 + "# " + HEADED,
    "decimal commas": ROWS.replace(" ", ",5 "),
    **{name: HEADED.replace(" ", mark) for name, mark in [("tabs", "\t"), ("commas", ","), ("bars", " | ")]},
    "bare commas": ROWS.replace(" ", ","),
    "semicolons": ROWS.replace(" ", ";").replace("\n", ';"a;b";\n'),
}


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a"])
@pytest.mark.parametrize("table", TABLES)
def test_a_table_needs_its_column_named(record, name, table):
    for options in {}, {"bins": 4}:
        with pytest.raises(ValueError, match="columns; pick one with column="):
            record(name, TABLES[table], **options)
    assert record(name, TABLES[table], column=2).sequence.tolist() == STATES


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("table", ["header", "title", "comments"])
def test_columns_between_spaces_have_names(record, name, table):
    assert record(name, TABLES[table], column="state").sequence.tolist() == STATES


def test_the_first_column_is_not_the_whole_line(record):
    assert record("a.txt", ROWS, column=1, header=False).sequence.tolist() == list(range(16))
    assert record("a.txt", "the DT\ncat NN\n" * 3, column=1).sequence == ["the", "cat"] * 3


def test_groups_of_digits_are_not_read_as_numbers_unasked(record):
    with pytest.raises(ValueError, match="format='numbers' or format='text'"):
        record("a.txt", "14159 26535\n89793 02384\n62643 38327")


def test_a_last_row_that_is_cut_short_leaves_a_table(record):
    with pytest.raises(ValueError, match="2 columns"):
        record("a.txt", ROWS + "16")


@pytest.mark.parametrize(
    ("content", "message", "options", "symbols"),
    [
        (
            "0,101\n2,7\n1,25",
            "'1,25' is one number, give decimal='comma'",
            {"decimal": "comma", "bins": 3},
            [0, 2, 1],
        ),
        ("Height, cm\n1,5\n0,5", "decimal='comma'", {"decimal": "comma", "bins": 2}, [1, 0]),
        ("1,200,300\n4,500,600", "decimal='point'", {"decimal": "point"}, [1200300, 4500600]),
        ("1 2 3 4 5\n" * 2, "no table, give format='numbers'", {"format": "numbers"}, [1, 2, 3, 4, 5] * 2),
        ("ann,open\nbob,pay\n" * 2, "no table, give format='text'", {"column": 2}, ["open", "pay"] * 2),
    ],
)
def test_rows_in_doubt_name_the_other_reading(record, content, message, options, symbols):
    with pytest.raises(ValueError, match=message):
        record("a.txt", content)
    assert list(record("a.txt", content, **options).sequence) == symbols


@pytest.mark.parametrize(
    "line",
    [
        "Roses are red, violets are blue",
        "\tcall(a);",
        "x = 1",
        "the cat sat",
        "ab|cd|ef",
        "May 1 10:00:00,123 INFO up and {}",
    ],
)
def test_verse_code_and_logs_are_text(record, line):
    text = "\n".join(line.format("on " * n) for n in range(8))
    assert record("a.txt", text).sequence == text


def test_numbered_lines_are_text(record):
    text = "\n".join(f"line {n}" for n in range(8))
    assert record("a.txt", text).sequence == text


@pytest.mark.parametrize(
    ("content", "symbols"),
    [("Room 1\nRoom 2\n" * 3, ["Room 1", "Room 2"] * 3), ("n\n1 200\n3 400", [1200, 3400])],
)
def test_the_cells_of_a_csv_file_may_hold_spaces(record, content, symbols):
    assert list(record("a.csv", content).sequence) == symbols
