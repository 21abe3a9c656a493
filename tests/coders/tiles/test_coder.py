import pickle
import subprocess
import sys

import numpy as np
import pytest

import compstruct as cs
from compstruct.bench.picture_families import pictures
from compstruct.coders.tiles import _kernel
from compstruct.testing import check_coder

from . import grids

TILES = cs.TileCoder()


def some_grids(seed, count, height, width):
    rng = np.random.default_rng(seed)
    return [grids.grid(rng, height, width) for _ in range(count)]


@pytest.mark.parametrize("distinct", [True, False])
def test_it_keeps_the_contract(distinct):
    objects = [*pictures("nested", 2, 0), *some_grids(0, 4, 37, 53), *some_grids(1, 2, 140, 71)]
    check_coder(cs.TileCoder(distinct=distinct), objects=[*objects, np.zeros((2, 3, 1), int)])


def test_results_depend_neither_on_the_batch_nor_on_threads():
    batch = np.stack([x[..., -1:] for x in some_grids(2, 24, 70, 66)])
    alone = [cs.profile(x, coder=TILES) for x in batch]
    assert sum(profile.score > 0 for profile in alone) > 12
    for workers in 1, 3:
        together = cs.profiles(batch, coder=TILES, workers=workers)
        assert together.bits.tolist() == [profile.bits.tolist() for profile in alone]
        assert together.data_bits.tolist() == [profile.data_bits for profile in alone]


@pytest.mark.parametrize("family", ["nested", "lines", "mirror"])
def test_the_names_of_colours_do_not_matter(family):
    rng, images = np.random.default_rng(0), pictures(family, 8, 0)
    expected, numbers = cs.profiles(images, coder=TILES), images @ [16, 4, 1]
    for names in [
        rng.permutation(64)[:, None] - 32,
        rng.integers(2**64, size=(64, 1), dtype=np.uint64),
        rng.integers(2**31, size=(64, 7)),
    ]:
        found = cs.profiles(names[numbers], coder=TILES)
        np.testing.assert_array_equal(found.bits, expected.bits)
        np.testing.assert_array_equal(found.data_bits, expected.data_bits)


def test_a_join_costs_the_motif_that_its_parts_share():
    motif = np.arange(1, 65).reshape(8, 8, 1)
    top, bottom = np.full((2, 20, 30, 1), -1)
    top[3:11, 4:12], bottom[9:17, 15:23] = motif, np.rot90(motif)
    # With its flat margin the motif has 10×10 cells, each of which weighs log2 of the colours around it.
    windows = np.lib.stride_tricks.sliding_window_view(top[1:13, 2:14, 0], (3, 3)).reshape(100, 9)
    expected = sum(round(16 * np.log2(len(set(window)))) for window in windows.tolist()) / 16
    assert cs.join_bits([top, bottom], coder=TILES) == expected
    both = np.concatenate([top, bottom])
    assert cs.join_bits([both, top], coder=TILES) == 0
    assert cs.fit(both, coder=TILES).model_bits == expected
    assert cs.fit(top, coder=TILES).data_bits == expected


def test_an_explanation_finds_every_copy_and_says_how_it_is_turned():
    image, motif = np.zeros((64, 80, 1), int), np.random.default_rng(0).integers(1, 30, (9, 12, 1))
    corners = [(4, 4), (5, 50), (40, 10), (44, 60)]
    for (y, x), orientation in zip(corners, [0, 5, 1, 6], strict=True):
        copy = grids.turned(motif, orientation)
        image[y : y + copy.shape[0], x : x + copy.shape[1]] = copy
    image[9, 54] = 99
    root = cs.profile(image, coder=TILES).joins[-1]
    assert sum(rule.bits for rule in root.rules) == root.bits > 0
    [rule] = root.rules
    assert sorted(map(tuple, (rule.positions + 2).tolist())) == corners
    assert sorted(rule.mismatches.tolist()) == [0, 0, 0, 1]
    for (top, bottom, left, right), o, wrong in zip(
        rule.spans, rule.orientations, rule.mismatches, strict=True
    ):
        assert (grids.turned(image[top:bottom, left:right], o) != rule.text).sum() == wrong


def test_a_large_odd_picture_has_its_mirror_at_the_root():
    half = np.random.default_rng(0).integers(3, size=(1031, 1025, 1))
    profile = cs.profile(np.hstack([half, half[:, -2::-1]]), coder=TILES)
    assert not profile.bits[:-1].any()
    assert profile.levels[-1] == pytest.approx(np.log2(3) / 2, rel=0.05)


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 90, 2), (90, 2, 1), (4, 4, 1), (5, 5, 1), (3, 2**15, 1)])
def test_any_shape_can_be_fitted(shape):
    model = cs.fit(np.random.default_rng(0).integers(2, size=shape), coder=TILES)
    assert model.model_bits == 0
    assert (model.data_bits > 0) == (min(shape[:2]) > 2)


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.broadcast_to(0, (4097, 4096, 1)), ValueError, "too large for the tile coder"),
        (np.broadcast_to(0, (16, 2**15 + 1, 1)), ValueError, "32,768 a side"),
        (np.zeros((16, 16, 0), int), ValueError, r"takes \(H, W, C\) images"),
        ("a sequence, not an image", ValueError, r"takes \(H, W, C\) images"),
        (np.zeros((16, 16, 1)), TypeError, "cs.quantize"),
    ],
)
def test_bad_input_is_refused(x, error, message):
    with pytest.raises(error, match=message):
        cs.profile(x, coder=TILES)
    with pytest.raises(error, match=message):
        TILES.fit([x])


def test_bad_settings_and_parts_are_refused():
    with pytest.raises(TypeError, match="True or False"):
        cs.TileCoder(distinct="no")
    [model] = TILES.fit([np.zeros((8, 8, 1), int)])
    with pytest.raises(ValueError, match="does not hold"):
        TILES.join([model], [[cs.Part(model, (slice(0, 4), slice(0, 8)))]])
    with pytest.raises(TypeError, match="joins the models"):
        TILES.join([cs.fit("abab")], [[]])


def test_the_kernel_stops_when_it_is_cancelled():
    workspace, nothing = _kernel.Workspace(np.ones(1, np.int32)), np.zeros((0, 5), np.int64)
    with pytest.raises(InterruptedError):
        workspace.grow(pictures("nested", 1, 0)[0], nothing[:, :4].copy(), nothing)


def test_it_is_loaded_by_name_and_pickled():
    coder = cs.load_coder("tiles,distinct=false")
    assert pickle.loads(pickle.dumps(coder)) == cs.TileCoder(distinct=False)


def test_it_loads_no_heavy_library():
    program = (
        "import sys, numpy, compstruct as cs;"
        "cs.profile(numpy.zeros((16, 16, 1), int), coder=cs.TileCoder());"
        "assert not {'torch', 'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_its_robustness_is_among_its_own_variants():
    found = cs.robustness(pictures("nested", 1, 0)[0] - 2, coder=TILES)
    assert list(found.coders) == ["tiles", "tiles,distinct=false"]
    assert found.seeds == {}
    assert min(found.offsets.values()) > 0
