import pytest

PAIRS = "a,1\nb,2\n" * 5
LOG = "10:01,open\n10:02,pay\n" * 5
WIDE = "Tue,1,3,4\nWed,2,5,6\n" * 5
EVENTS = ["open", "pay"] * 5


@pytest.mark.parametrize("header", [None, False])
@pytest.mark.parametrize("top", ["Mon,5,,\nTue,4,,\nWed,4,,\n", "Mon,5,,\n", "Tue,,,\n"])
def test_sparse_first_rows_are_values(record, top, header):
    expected = [line[:3] for line in (top + WIDE).splitlines()]
    assert record("a.csv", top + WIDE, column=1, header=header).sequence == expected


@pytest.mark.parametrize(
    ("content", "name", "symbols"),
    [
        ("date,event,,,\n" + LOG.replace("\n", ",1,2,3\n"), "event", EVENTS),
        ("Log,,,,\ndate,event,,,\n" + LOG.replace("\n", ",1,2,3\n"), "event", EVENTS),
        ("Made by,Ann,,\nday,n,x,y\n" + WIDE, "n", [1, 2] * 5),
        ("Sales, 2024\nday,n\n" + PAIRS, "n", [1, 2] * 5),
        ("Sales, 2024\nday,sales\n" + PAIRS, "sales", [1, 2] * 5),
        ("Sales\nday,sales\n" + PAIRS, "sales", [1, 2] * 5),
        ("Sales\nNorth, east, south\nday,n\n" + PAIRS, "n", [1, 2] * 5),
        ("Shop log,2024\ntime,event\n" + LOG, "event", EVENTS),
    ],
    ids=range(8),
)
def test_the_header_is_the_row_that_holds_the_name(record, content, name, symbols):
    assert list(record("a.csv", content, column=name).sequence) == symbols


@pytest.mark.parametrize(
    "top", ["", "Sales\n", "Sales,\n,\n", "Sales\nNorth, east, south\n", "Made by,Ann\n\n"]
)
def test_a_word_above_numbers_is_a_header(record, top):
    assert record("a.csv", top + "day,n\n" + PAIRS, column=2).sequence.tolist() == [1, 2] * 5


@pytest.mark.parametrize(
    ("content", "options", "message", "remedy", "length"),
    [
        ("event\n" + "open\npay\n" * 5, {}, "header=", {"header": True}, 10),
        ("C5\n" + "C4\nE4\n" * 5, {}, "header=", {"header": False}, 11),
        ("#DIV/0!,7\n" + "1,2\n" * 10, {"column": 2}, "header=", {"header": False}, 11),
        ("Sales\nn\n" + "1\n2\n" * 5, {}, "skip=", {"skip": 1}, 10),
        ("Sales, north\nday,n\n" + PAIRS, {"column": 2}, "skip=", {"skip": 1}, 10),
        ("Sales, 2024\nday,n\n" + PAIRS, {"column": 2}, "skip=", {"skip": 1}, 10),
        ("day,n\nc,unknown\n" + PAIRS, {"column": 2}, "skip=", {"skip": 0}, 11),
        ("Log\ntime,event\n" + LOG, {"column": 2, "header": True}, "skip=", {"skip": 1}, 10),
    ],
    ids=range(8),
)
def test_a_doubtful_first_row_names_the_option(record, content, options, message, remedy, length):
    with pytest.raises(ValueError, match=message):
        record("a.csv", content, **options)
    assert len(record("a.csv", content, **options | remedy).sequence) == length


def test_a_value_is_not_taken_for_the_name_of_a_column(record):
    with pytest.raises(ValueError, match="no column 'pay'"):
        record("a.csv", "time,event\n" + LOG, column="pay")


def test_a_title_above_numbers_needs_no_header(record):
    assert record("a.csv", "Run 3\n1,5\n2,6\n3,x", column=1).sequence.tolist() == [1, 2, 3]
