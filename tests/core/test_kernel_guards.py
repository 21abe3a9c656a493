"""What Python refuses or repairs before a kernel, which would trust it."""

import numpy as np
import pytest

import compstruct as cs
from compstruct._util.checks import packed

HALVES = {
    "spans": [[[0, 4]], [[4, 8]], [[0, 8]]],
    "depths": [1, 1, 0],
    "first_part": [0, 0, 0, 2],
    "parts": [0, 1],
}


def tree_with(**changes):
    return cs.Tree(**{name: np.array(values) for name, values in (HALVES | changes).items()})


def test_a_tree_can_be_made_from_its_arrays():
    assert tree_with() == cs.Tree.from_sizes([4, 4])


@pytest.mark.parametrize(
    "change",
    [
        {"spans": [[[0, 2**28]], [[4, 8]], [[0, 8]]]},
        {"spans": [[[-1, 4]], [[4, 8]], [[0, 8]]]},
        {"spans": [[[0, 4]], [[4, 8]], [[-1, 8]]]},
        {"spans": [[[4, 4]], [[4, 8]], [[0, 8]]]},
        {"spans": [[0, 4], [4, 8], [0, 8]]},
        {"depths": [2, 1, 0]},
        {"depths": [1.0, 1.0, 0.0]},
        {"first_part": [0, 0, 0, 3]},
        {"first_part": [0, 1, 0, 2]},
        {"first_part": [0, 1, 1, 2]},
        {"parts": [0, 2]},
        {"parts": [1, 0]},
        {"parts": [0]},
    ],
    ids=str,
)
def test_arrays_that_are_no_tree_are_refused(change):
    with pytest.raises(ValueError, match="no tree"):
        tree_with(**change)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_misaligned_array_is_copied_and_an_aligned_one_is_not(dtype):
    x = np.array([0, 1, 2, 3] * 8, dtype)
    shifted = np.frombuffer(b"\0" + x.tobytes(), dtype, offset=1)
    assert not shifted.flags.aligned
    assert packed(shifted, dtype).flags.aligned
    assert packed(x, dtype) is x
    assert cs.profile(shifted).score == cs.profile(x).score
    assert cs.GrammarCoder().fit([shifted])[0].model_bits == cs.fit(x).model_bits


def test_a_join_too_large_for_32_bits_is_refused():
    coder = cs.GrammarCoder()
    [grammar] = coder.fit([np.tile(np.arange(2_048), 2)])
    with pytest.raises(ValueError, match="fewer parts"):
        coder.join([grammar], [[cs.Part(grammar, ())] * 2**18])
