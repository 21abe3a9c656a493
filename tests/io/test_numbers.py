import numpy as np
import pytest

from .files import npy

VALUES = [3, -1, 4, 1000, 5, 9, 2, 6, 5, 3]
LISTED = " ".join(map(str, VALUES))


@pytest.mark.parametrize(
    "content",
    [
        LISTED,
        LISTED.replace(" ", "\r\n\r\n"),
        f"# made by savetxt\nRun 3\n\n{LISTED}",
        "\t".join(f"{value:.6e}" for value in VALUES),
        LISTED.replace("-", "−").replace("9", "+9"),
        *(npy(np.array(VALUES, kind)) for kind in ["<i2", ">i8", "f4"]),
        npy(np.array(VALUES)[:, None]),
    ],
    ids=range(9),
)
def test_integers_read_the_same_however_they_were_saved(record, content):
    sequence = record("a", content).sequence
    assert (sequence.tolist(), sequence.dtype.kind) == (VALUES, "i")


@pytest.mark.parametrize(
    "text", ["31415926", "3." + "14" * 50, "\n".join(["31415" * 12] * 3), "In 1 of 2 cases"]
)
def test_runs_of_digits_and_prose_are_text(record, text):
    assert record("a.txt", text).sequence == text


def test_integers_too_long_for_floats_stay_apart(record):
    assert len(set(record("a", f"1 {2**64} {2**64 + 1}", format="numbers").sequence)) == 3


def test_spellings_stay_equal_beside_an_integer_too_long_for_floats(record):
    found = record("a", f"7 7.0 7e0 NA 0 -0.0 70 {2**64 - 1} {2**64 - 1}.0", missing="skip")
    assert found.sequence == [7, 7, 7, 0, 0, 70, 2**64 - 1, 2**64 - 1]


@pytest.mark.parametrize(
    ("content", "message", "options", "symbols"),
    [
        ("0101 1100", "line 1 holds '0101'.*format='numbers'", {"format": "numbers"}, [101, 1100]),
        ("0.5 2.5 1", "such as 0.5.*bins=", {"bins": 9}, [0, 2, 1]),
        ("1,500 2", "decimal='point'", {"decimal": "point"}, [1500, 2]),
        (f"{LISTED}\nNA", "line 2 holds 'NA'.*missing=", {"missing": "keep"}, [*VALUES, None]),
        (f"{LISTED}\nx", "line 2 holds 'x'.*format='text'", {"format": "text"}, list(f"{LISTED}\nx")),
        (npy([1.0, np.nan, 2.0]), "index 1 is NaN", {"missing": "skip"}, [1, 2]),
        (npy(np.asfortranarray([[1, 2], [3, 4]])), r"\(2, 2\).*column=", {"column": 2}, [2, 4]),
        (npy(np.array([(1, 2), (3, 4)], "i4,i4")), "'f0', 'f1'", {"column": "f1"}, [2, 4]),
    ],
    ids=range(8),
)
def test_a_doubt_names_the_option_that_settles_it(record, content, message, options, symbols):
    with pytest.raises(ValueError, match=message):
        record("a", content)
    assert list(record("a", content, **options).sequence) == symbols


def test_the_last_line_can_be_skipped_too(record):
    assert record("a", "1 2\n3 4\n5 6\n", skip=2).sequence.tolist() == [5, 6]
    with pytest.raises(ValueError, match="only 3 lines; give a lower skip="):
        record("a", "1 2\n3 4\n5 6\n", skip=3)


def test_bins_are_equally_full_and_follow_the_order_alone(record):
    values = np.random.default_rng(0).normal(size=100)
    expected = values.argsort().argsort() // 25
    for each in (values, np.exp(9 * values)):
        assert record("a.npy", npy(each), bins=4).sequence.tolist() == expected.tolist()


@pytest.mark.parametrize(("tied", "bins"), [(0, [0] * 20 + [1] * 5), (9, [1] * 20 + [0] * 5)])
def test_equal_values_share_a_bin_and_leave_another_to_the_rest(record, tied, bins):
    found = record("a.npy", npy([tied] * 20 + [1, 2, 3, 4, 5]), bins=3)
    assert (found.sequence.tolist(), found.notes) == (bins, ("2 bins of the 3 asked for",))
