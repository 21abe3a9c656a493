"""The kernel against torch's trainer in float64, which is itself held to the plain twin."""

from dataclasses import asdict

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct.coders.patch import _kernel, schedule
from compstruct.coders.patch.cpu_trainer import FusedTrainer
from tests.coders.patch.pictures import SMALL, Float64, on, quadrants, waves

pytestmark = pytest.mark.skipif(not _kernel.PATHS, reason="needs the compiled trainer")
needs_bf16 = pytest.mark.skipif("bf16" not in _kernel.PATHS, reason="needs AVX-512 bf16")
FLOAT32_PATHS = [path for path in _kernel.PATHS if path != "bf16"]


def fit_and_join(coder, image):
    whole, *parts = coder.fit([image, *(image[at] for at in quadrants(image))])
    [join] = coder.adapt([whole], [list(map(cs.Part, parts, quadrants(image)))])
    return [whole, *parts], join


each_shape = pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((16, 16, 3), {"learning_rate": 0.004}),
        ((40, 37, 3), {"width": 64, "layers": 2}),  # several tiles of pixels, the last one short
        ((17, 21, 1), {"width": 4, "layers": 1, "intensities": 2}),
        ((13, 14, 2), {"width": 20, "layers": 4, "intensities": 7}),
        ((24, 24, 3), {"width": 12, "layers": 2, "intensities": 64}),  # more outputs than hidden units
    ],
)


def example(shape, options):
    coder = cs.PatchCoder(**{"steps": 20, "learning_rate": 0.02, "device": "cpu"} | options)
    return coder, waves(1, *shape, coder.intensities)


@each_shape
def test_curves_probabilities_and_bits_are_torchs(shape, options):
    coder, image = example(shape, options)
    (models, join), (expected, expected_join) = (
        fit_and_join(c, image) for c in (coder, Float64(**asdict(coder)))
    )
    assert join.curve is not None
    for ours, theirs in zip([*models, join], [*expected, expected_join], strict=True):
        assert (ours.curve is None) == (theirs.curve is None)
        if ours.curve is not None:
            assert ours.curve.checkpoint == theirs.curve.checkpoint
            assert_allclose(ours.curve.training, theirs.curve.training, rtol=1e-3, atol=1e-4)
            assert_allclose(ours.curve.held_out, theirs.curve.held_out, rtol=1e-3, atol=1e-4)
    for ours, theirs in zip(models, expected, strict=True):
        assert_allclose(ours.probabilities, theirs.probabilities, atol=2e-3)
    assert_allclose(join.bits, expected_join.bits, rtol=5e-3)


@pytest.mark.skipif(len(FLOAT32_PATHS) < 2, reason="this processor has one path")
@each_shape
def test_all_float32_paths_give_the_same_bits(shape, options):
    coder, image = example(shape, options)
    (expected, expected_join), *others = (fit_and_join(on(path, coder), image) for path in FLOAT32_PATHS)
    for models, join in others:
        for ours, theirs in zip(models, expected, strict=True):
            assert (ours.model_bits, ours.data_bits) == (theirs.model_bits, theirs.data_bits)
            assert_array_equal(ours.probabilities, theirs.probabilities)
        assert join.bits == expected_join.bits
        assert_array_equal(join.curve.held_out, expected_join.curve.held_out)


@needs_bf16
@each_shape
def test_bf16_follows_float32_but_for_rounding(shape, options):
    coder, image = example(shape, options | {"learning_rate": 0.004, "steps": 10})
    ours, theirs = (coder.with_params(precision=p).fit([image])[0].curve for p in ("bf16", "float32"))
    # A factor is rounded by 0.4% at most, and the errors of a sum mostly cancel.
    assert_allclose([ours.training, ours.held_out], [theirs.training, theirs.held_out], rtol=2e-3)
    assert theirs.training[-1] < 0.99 * theirs.training[0]
    assert (ours.training != theirs.training).all()


@pytest.mark.parametrize("path", _kernel.PATHS)
def test_the_largest_learning_rate_stays_finite(path):
    coder = on(path, cs.PatchCoder(width=32, layers=8, steps=100, patience=20, learning_rate=1, device="cpu"))
    models, join = fit_and_join(coder, waves(0, 16, 16))
    assert np.isfinite([join.bits, *models[0].curve.training, *models[0].curve.held_out]).all()


def test_a_cancelled_batch_gives_up(monkeypatch):
    monkeypatch.setattr(
        schedule, "FusedTrainer", lambda batch, path, _: FusedTrainer(batch, path, np.ones(1, np.int32))
    )
    with pytest.raises(InterruptedError):
        cs.fit(waves(0), coder=SMALL)


def test_subnormals_work_again_afterwards(monkeypatch):
    advance, tiny = FusedTrainer.advance, []

    def watched(*arguments):
        losses = advance(*arguments)
        tiny.append(np.float64(1e-300) * 1e-20)
        return losses

    monkeypatch.setattr(FusedTrainer, "advance", watched)
    cs.fit(waves(0), coder=SMALL)
    assert min(tiny) > 0
