import numpy as np
import pytest

from .files import npy

VALUES = [3, -1, 4, 1000, 5, 9, 2, 6, 5, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(np.array([1, "a"], object)), "pickled"),
        (npy(np.arange(11))[:-1], "cut short"),
        (npy(np.arange(11))[:20], "damaged"),
        (npy(VALUES) + npy(VALUES), "a second one"),
        (npy(np.ones(8)).replace(b"(8,), }" + b" " * 12, b"(8000000000000,), }"), "cut short"),
        (b"1 2 3", "no .npy file"),
        (npy(np.zeros(0)), "empty"),
        (npy(np.ones(9, complex)), "complex"),
        (npy(np.ones((8, 1))).replace(b"(8, 1), ", b"(-8,-1),"), "damaged"),
        (npy(np.full(8, 2**31, "<u4")).replace(b"<u4", b"<U1"), "strings are damaged"),
        (npy(np.ones(8), (2, 0)).replace(b"NUMPY\2", b"NUMPY\7"), "damaged"),
    ],
    ids=range(11),
)
def test_unusable_arrays_are_refused(record, content, message):
    with pytest.raises(ValueError, match=message):
        record("a.npy", content)


def test_an_arrays_columns_may_be_named_in_any_script(record):
    array = np.rec.fromarrays([[0] * 10, VALUES], names=["n", "数"])
    assert record("a.npy", npy(array, (3, 0)), column="数").sequence.tolist() == VALUES
