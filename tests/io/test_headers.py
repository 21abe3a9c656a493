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


@pytest.mark.parametrize("by_name", [False, True])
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
def test_the_header_is_found(record, content, name, symbols, by_name):
    assert list(record("a.csv", content, column=name if by_name else 2).sequence) == symbols


@pytest.mark.parametrize(
    ("content", "options", "skip", "length"),
    [
        ("Shop log\nevent\n" + "open\npay\nclose\n" * 10, {}, 1, 30),
        ("event\nstart\n" + "open\npay\nclose\n" * 10, {}, 0, 31),
        ("Sales, north\nday,n\n" + PAIRS, {"column": 2}, 1, 10),
        ("day,n\nc,unknown\n" + PAIRS, {"column": 2}, 0, 11),
        ("Mon,,,\n" + WIDE, {"column": 1, "header": False}, 0, 11),
        ("Mon,5\n" + WIDE, {"column": 1}, 0, 11),
    ],
    ids=range(6),
)
def test_a_doubtful_title_names_skip(record, content, options, skip, length):
    with pytest.raises(ValueError, match="skip="):
        record("a.csv", content, **options)
    assert len(record("a.csv", content, **options, skip=skip).sequence) == length


def test_a_value_is_not_taken_for_the_name_of_a_column(record):
    with pytest.raises(ValueError, match="no column 'pay'"):
        record("a.csv", "time,event\n" + LOG, column="pay")


def test_a_title_above_numbers_needs_no_header(record):
    assert record("a.csv", "Run 3\n1,5\n2,6\n3,x", column=1).sequence.tolist() == [1, 2, 3]
