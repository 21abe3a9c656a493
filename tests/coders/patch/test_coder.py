import json
import random
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct.coders.patch import _kernel, schedule
from compstruct.coders.patch import torch_devices as devices
from tests.coders.patch.pictures import SMALL, on, quadrants, waves

PARITY = Path(__file__).parents[2] / "parity"
IMAGES = np.array([waves(seed) for seed in range(3)])


@pytest.fixture
def trained(monkeypatch):
    """The size of each batch that reaches the trainer."""
    sizes, train = [], schedule.train
    for module in (schedule, devices):
        monkeypatch.setattr(
            module, "train", lambda batch, by: sizes.append(len(batch.tasks)) or train(batch, by)
        )
    return sizes


@pytest.fixture(scope="module")
def authors():
    with np.load(PARITY / "images.npz") as images:
        return dict(images), json.loads((PARITY / "images.json").read_text())


def test_a_flat_image_scores_as_the_authors_and_trains_nothing(authors, trained):
    profile = cs.profile(authors[0]["flat"])
    assert_allclose(profile.levels, authors[1]["flat"]["levels"][0], atol=1e-5)
    assert (profile.model_bits, trained) == (0, [])


def test_a_cppn_picture_scores_as_the_authors(authors):
    # One seed of ours against their mean of four; benchmarks/image_parity.py does all six images.
    profile, theirs = cs.profile(authors[0]["cppn_b"]), authors[1]["cppn_b"]
    assert profile.score == pytest.approx(np.mean(theirs["score"]), rel=0.2)
    assert profile.model_bits == pytest.approx(np.mean(theirs["model_bits"]), rel=0.15)


def test_noise_has_no_model(authors):
    model = cs.fit(authors[0]["noise"][:32, :32])
    assert (model.is_constant, model.model_bits, model.curve.kept) == (True, 0, False)
    assert model.data_bits == pytest.approx(32 * 32 * 3 * 2, rel=0.01)


def test_the_seed_alone_decides_the_scores():
    scores = cs.score(IMAGES, coder=SMALL)
    assert_array_equal(cs.score(torch.tensor(IMAGES), coder=SMALL), scores)
    assert (cs.score(IMAGES, coder=SMALL.reseeded(0)) != scores).all()


@pytest.mark.parametrize("coder", [SMALL, cs.PatchCoder(width=12, layers=2, steps=30, learning_rate=0.02)])
@pytest.mark.parametrize("trainer", ["torch", *_kernel.PATHS])
def test_a_profile_does_not_depend_on_its_batch_or_the_threads(coder, trainer):
    same = partial(assert_allclose, rtol=1e-3 if trainer == "torch" else 0)  # torch's rounding may vary
    coder = on(trainer, replace(coder, device="cpu"))
    together = cs.profiles(IMAGES, coder=coder, workers=2)
    same(cs.profiles(IMAGES[::-1], coder=coder, workers=1).bits[::-1], together.bits)
    same([cs.profile(image, coder=coder).bits for image in IMAGES], together.bits)
    same(cs.score(IMAGES, coder=coder, objective="structure"), together.model_bits)


def test_equal_patches_are_fitted_and_joined_once(trained):
    tile = waves(1, 16, 16)
    cs.profile(tile, coder=SMALL)
    alone, trained[:] = sum(trained), []
    profile = cs.profile(np.tile(tile, (2, 2, 1)), coder=SMALL)
    assert alone == 6
    assert sum(trained) <= alone + 2  # the root's fit and join
    assert len(set(profile.bits[:4])) == 1


def test_an_objective_reseeds_the_default_coder():
    image, objective = waves(1, 16, 16), cs.Objective("structure").reseeded(5)
    assert objective([image])[0] == cs.fit(image, coder=cs.PatchCoder().reseeded(5)).model_bits
    assert objective([image])[0] != cs.Objective("structure")([image])[0]
    saved = json.dumps(objective.settings(image))
    assert cs.Objective.from_json(saved).coder == cs.PatchCoder().reseeded(5)


def test_scoring_leaves_global_state_alone_and_ignores_the_callers():
    def state():
        fresh = []
        thread = threading.Thread(target=lambda: fresh.append(torch.get_num_threads()))
        thread.start()
        thread.join()
        return random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads(), fresh

    before, scores = state(), cs.score(IMAGES[:1], coder=SMALL)
    assert state() == before
    with torch.autocast("cpu"), torch.inference_mode():
        assert cs.score(IMAGES[:1], coder=SMALL) == scores


def test_results_print_readably():
    model = cs.fit(IMAGES[1], coder=SMALL)
    assert "32×32 pixels: a network" in repr(model)
    assert f"area {model.model_bits:,.1f} bits, kept" in repr(model.curve)


@pytest.mark.parametrize(("device", "paths"), [("cuda", ("avx2",)), ("auto", ()), ("cpu", ())])
def test_where_torch_would_run_its_absence_names_the_command(monkeypatch, device, paths):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(_kernel, "PATHS", paths)
    with pytest.raises(ImportError, match=r"need torch.*pip install .*\[image\]"):
        cs.profile(IMAGES[0], coder=cs.PatchCoder(device=device))


@pytest.mark.skipif(not _kernel.PATHS, reason="needs the compiled trainer")
def test_the_compiled_trainer_needs_no_torch(monkeypatch):
    expected = cs.profile(IMAGES[0], coder=SMALL.with_params(device="cpu")).bits
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr(schedule, "_is_cpu_build", lambda: False)
    assert_array_equal(cs.profile(IMAGES[0], coder=SMALL.with_params(device="auto")).bits, expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.profile(IMAGES[0] * 85), "cs.quantize"),
        (lambda: cs.profile(IMAGES[0] - 1), "from 0"),
        (lambda: cs.profile(IMAGES[0] / 3), "cs.quantize"),
        (lambda: cs.profile(IMAGES[0, :15]), "16×16"),
        (lambda: cs.profile(IMAGES[0, :, :, 0] * 85, coder="patch"), "cs.quantize"),
        (lambda: cs.profile(IMAGES[0, :, :, :0]), "a channel or more"),
        (lambda: cs.profile(np.zeros((1024, 1025, 1), np.uint8), coder="patch"), "resize"),
        (lambda: cs.profile(IMAGES[0], tree=cs.BalancedTree(leaf=4)), "one has 4×4"),
        (lambda: cs.profile("abcdabcd", coder=SMALL), r"\(H, W, C\)"),
        (lambda: cs.profile(IMAGES[0], coder=cs.GrammarCoder()), "takes sequences"),
        (lambda: cs.profile(IMAGES[0], coder=replace(SMALL, device="cuda:99")), "no CUDA device"),
        (lambda: cs.PatchCoder(device="gpu"), "device must be"),
        (lambda: cs.PatchCoder(precision="half"), "precision must be"),
        (lambda: cs.PatchCoder(width=30), "multiple of 4"),
        (lambda: cs.PatchCoder(intensities=1), "at least 2"),
    ],
)
def test_bad_input_is_refused_before_any_training(call, message, trained):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
    assert trained == []


def test_parts_must_tile_their_whole_and_come_from_a_like_coder():
    image = IMAGES[1]
    whole, *models = SMALL.fit([image, *(image[at] for at in quadrants(image))])
    parts = list(map(cs.Part, models, quadrants(image)))
    with pytest.raises(ValueError, match="must tile"):
        SMALL.join([whole], [parts[:3]])
    with pytest.raises(ValueError, match="one coder"):
        replace(SMALL, width=8).join([whole], [parts])
