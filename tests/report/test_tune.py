import wave

import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs


def pitches(x, path):
    cs.write_tune(x, path, tempo=2)
    with wave.open(str(path)) as file:
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), np.int16)
    assert len(samples) == len(x) * rate / 2
    return np.abs(np.fft.rfft(samples.reshape(len(x), -1))).argmax(axis=1) * 2


def test_symbols_rise_in_their_order_on_a_pentatonic_scale(tmp_path):
    assert_allclose(pitches("dacbda", tmp_path / "tune.wav"), [587, 392, 523, 440, 587, 392], atol=1.5)


def test_the_commonest_of_many_symbols_all_sound_different(tmp_path):
    x = [*range(100, 130), *range(20), *range(20)]
    assert len(set(pitches(x, tmp_path / "tune.wav")[-20:])) == 20


def test_symbols_need_no_order(tmp_path):
    first, second, third = pitches(["a", None, "a"], tmp_path / "tune.wav")
    assert first == third < second


@pytest.mark.parametrize(
    ("x", "tempo", "message"),
    [("", 6, "empty"), ("ab" * 20_000, 6, "over an hour"), ("ab", 1e6, "0.5 to 100")],
)
def test_a_refusal_leaves_the_file_alone(tmp_path, x, tempo, message):
    (path := tmp_path / "tune.wav").write_text("mine")
    with pytest.raises(ValueError, match=message):
        cs.write_tune(x, path, tempo=tempo)
    assert path.read_text() == "mine"
