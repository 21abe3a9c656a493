"""The batched trainer against one model at a time. In float64 only the order of sums differs."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import compstruct as cs
from compstruct.coders.patch import pricing as draws
from compstruct.coders.patch import torch_devices as devices
from tests.coders.patch.pictures import Float64, quadrants, waves
from tests.naive import patches as naive

CLOSE = {"rtol": 1e-6, "atol": 1e-9}


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine torch's threads make the twin's tiny operations a hundred times slower."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def held_out(coder, purpose, patch):
    layout = draws.Draws(coder.seed, coder._recipe).layout(purpose, patch.shape[:2], ())
    mask = layout.splits[draws.draw_of(draws.digests_of(patch[None])[0])]
    assert mask.sum() == mask.size // 2
    return torch.tensor(mask.reshape(patch.shape[:2]))


def naive_fit(coder, patch):
    channels = patch.shape[2]
    draw = draws.draw_of(draws.digests_of(patch[None])[0])
    flat = torch.tensor(draws.Draws(coder.seed, coder._recipe).weights(draw, channels * coder.intensities))
    network = naive.Network(channels, coder.intensities, coder.width, coder.layers)
    for linear in network.linears:
        size = (linear.in_features + 1) * linear.out_features
        layer, flat = flat[:size].view(-1, linear.out_features), flat[size:]
        assert 0.8 < layer.abs().max() * linear.in_features**0.5 <= 1
        linear.load_state_dict({"weight": layer[:-1].T, "bias": layer[-1]})
    mask = held_out(coder, draws.FIT, patch)
    return naive.fit(patch, network, mask, steps=coder.steps, patience=coder.patience)


def assert_same_curve(ours, plain):
    if ours is None:
        assert plain is None or not plain.kept  # skipping changed nothing
        return
    assert (ours.steps.tolist(), ours.checkpoint, ours.kept) == (plain.steps, plain.checkpoint, plain.kept)
    assert_allclose([ours.training, ours.held_out], [plain.training, plain.held_out], **CLOSE)
    assert_allclose(ours.area, plain.area, **CLOSE)


def compare(coder, images):
    """Fit and join the images' quadrants both ways. Returns our models and joins."""
    patches = [patch for image in images for patch in (image, *(image[at] for at in quadrants(image)))]
    models, plain = coder.fit(patches), [naive_fit(coder, patch) for patch in patches]
    for ours, twin in zip(models, plain, strict=True):
        assert_same_curve(ours.curve, twin.curve)
        assert_allclose([ours.model_bits, ours.data_bits], [twin.model_bits, twin.data_bits], **CLOSE)
        assert_allclose(ours.probabilities, twin.log_probabilities.exp().numpy(), **CLOSE)

    parts = [list(map(cs.Part, models[5 * i + 1 :], quadrants(image))) for i, image in enumerate(images)]
    joins = coder.adapt(models[::5], parts)
    for i, (image, ours) in enumerate(zip(images, joins, strict=True)):
        whole, *own = plain[5 * i : 5 * i + 5]
        mask = held_out(coder, draws.JOIN, image)
        bits, curve = naive.join(
            whole, own, quadrants(image), mask, steps=coder.steps, patience=coder.patience
        )
        assert_same_curve(ours.curve, curve)
        assert_allclose(ours.bits, bits, **CLOSE)
    return models, joins


def test_the_papers_network_and_budget():
    _, (join,) = compare(Float64(device="cpu"), [waves(1, 16, 16)])
    assert join.adaptation_bits > 0


def test_a_batch_whose_runs_stop_at_different_times_across_tiles(monkeypatch):
    monkeypatch.setattr(devices, "_CPU_TILE_BYTES", 400_000)
    images = [waves(seed, 16, 16) for seed in range(4)]
    images[1][:8] = 2
    images[2][8:, 8:] = np.random.default_rng(0).integers(4, size=(8, 8, 3))
    images += [np.zeros((16, 16, 3), int), np.random.default_rng(1).integers(4, size=(16, 16, 3))]
    models, joins = compare(Float64(width=32, steps=100, patience=2, device="cpu"), images)

    assert len({model.curve.steps[-1] for model in models if model.curve}) > 3
    assert {(m.curve is None, m.is_constant) for m in models} == {(True, True), (False, True), (False, False)}
    assert {join.curve and join.curve.kept for join in joins} >= {None, True}


@pytest.mark.parametrize(("shape", "intensities"), [((17, 21, 1), 2), ((13, 14, 2), 7)])
def test_uneven_quadrants_and_other_channels_and_intensities(shape, intensities):
    coder = Float64(intensities=intensities, width=32, layers=2, steps=80, seed=3, device="cpu")
    _, joins = compare(coder, [waves(seed, *shape, intensities) for seed in (1, 2)])
    assert any(join.curve for join in joins)
