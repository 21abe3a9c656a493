import numpy as np
import pytest

import compstruct as cs
from tests.coders.grammar.test_long import prose


@pytest.mark.parametrize(("step", "starts"), [(None, [0, 300, 600]), (350, [0, 350, 700]), (10**30, [0])])
@pytest.mark.parametrize("options", [{}, {"tree": cs.BalancedTree()}, {"coder": "grammar"}], ids=str)
def test_each_window_is_measured_as_it_would_be_alone(step, starts, options):
    x = prose(1000)
    track = cs.windows(x, 300, step=step, p=0.5, **options)
    assert track.starts.tolist() == starts
    for i in range(len(track)):
        alone = cs.profile(x[track.starts[i] : track.stops[i]], p=0.5, **options)
        assert (track.score[i], track.model_bits[i]) == (alone.score, alone.model_bits)
        np.testing.assert_array_equal(track.levels[i], alone.levels)


def test_the_track_finds_a_structured_stretch_in_noise():
    x = np.random.default_rng(0).integers(27, size=8192)
    x[5120:6144] = prose(1024)
    track = cs.windows(x, 1024)
    assert track.starts[track.score.argmax()] == 5120
    assert "5,120" in repr(track)


@pytest.mark.parametrize(
    ("width", "step", "message"), [(101, 1, "does not fit"), (7, 1, "windows of this width"), (16, 0, "step")]
)
def test_bad_input(width, step, message):
    with pytest.raises(ValueError, match=message):
        cs.windows(prose(100), width, step=step)


def test_more_windows_than_one_batch_holds_keep_their_rows():
    x, coder = prose(5200), cs.ContextCoder(depth=2)
    track = cs.windows(x, 1024, step=8, coder=coder)
    for row in 0, 511, 512, len(track) - 1:
        assert track.score[row] == cs.profile(x[8 * row : 8 * row + 1024], coder=coder).score
