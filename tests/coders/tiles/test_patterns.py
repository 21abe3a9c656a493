"""A grid's patterns, against a search of every place in every orientation."""

import pickle

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import compstruct as cs
from compstruct.coders.tiles.copies import CopyFinder
from compstruct.coders.tiles.motifs import Box, _weight

from . import grids
from .grids import turned


def sprite(seed, shape=(7, 9)):
    return np.random.default_rng(seed).integers(1, 8, shape)


def placed(*blocks, size=96):
    grid = np.zeros((size, size), int)
    for block, top, left in blocks:
        grid[top : top + block.shape[0], left : left + block.shape[1]] = block
    return grid


def brute_force(grid, cells, allowed=0):
    """The fewest wrong cells at each place that has few enough."""
    found = {}
    for own in (turned(cells, o) for o in range(8)):
        if np.less_equal(own.shape, grid.shape).all():
            wrong = (sliding_window_view(grid, own.shape) != own).sum(axis=(2, 3))
            for top, left in np.argwhere(wrong <= allowed).tolist():
                place = (top, left, top + own.shape[0], left + own.shape[1])
                found[place] = min(found.get(place, allowed), wrong[top, left])
    return found


def places(pattern):
    return list(map(tuple, pattern.places.tolist()))


def pattern_of(grid, cells):
    wanted = sorted(brute_force(grid, cells))
    [found] = [pattern for pattern in cs.profile(grid).patterns if places(pattern) == wanted]
    return found


@pytest.mark.parametrize("seed", range(20))
def test_scattered_sprites_have_all_their_copies(seed):
    rng, sprites = np.random.default_rng(seed), [sprite(100 + seed), sprite(200 + seed, (8, 8))]
    corners = 12 * np.column_stack(np.divmod(rng.permutation(64)[:13], 8)) + rng.integers(4, size=(13, 2))
    grid = placed(*((turned(sprites[i >= 8], rng.integers(8)), *at) for i, at in enumerate(corners)))
    assert [len(pattern_of(grid, cells).places) for cells in sprites] == [8, 5]


A, B = sprite(1), sprite(2)
ARRANGEMENTS = {
    "row": [(A, 30, 2 + 11 * i) for i in range(8)],
    "touching": [(A, 30, 2 + 9 * i) for i in range(8)],
    "lattice": [(A, 5 + 20 * (i // 4), 5 + 15 * (i % 4)) for i in range(8)],
    "slope": [(A, 3 + 11 * i, 5 + 3 * i) for i in range(8)],
    "pairs": [(A, y + d, x + 4 * d) for y, x in [(3, 4), (20, 60), (51, 9), (80, 47)] for d in (0, 3)],
    "mostly within a larger motif": [
        *((own, y, x + d) for y, x in [(3, 4), (20, 60), (51, 9), (80, 47)] for own, d in [(A, 0), (B, 10)]),
        *((A, y, x) for y, x in [(33, 30), (64, 70), (84, 5), (4, 81)]),
    ],
    "mirrored": [
        block
        for y, x in [(3, 4), (20, 30), (51, 9), (80, 21)]
        for block in [(A, y, x), (A[:, ::-1], y, 87 - x)]
    ],
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_eight_sprites_have_eight_places_however_they_are_arranged(name):
    pattern = pattern_of(placed(*ARRANGEMENTS[name]), A)
    assert (len(pattern.places), pattern.length, pattern.symmetries) == (8, 63, ())
    assert pattern.axes.shape == (8, 0, 4)


@pytest.mark.parametrize("seed", range(80))
def test_every_place_is_a_copy_and_no_copy_is_missed(seed):
    image = grids.grid(np.random.default_rng(seed), 48, 56)
    grid, patterns = image @ 100 ** np.arange(image.shape[2]), cs.profile(image, coder="tiles").patterns
    assert len(patterns) or not cs.fit(image, coder="tiles").model_bits
    assert (np.diff([pattern.saved_bits for pattern in patterns]) <= 0).all()
    for pattern in patterns:
        text, covered = pattern.text, np.zeros(grid.shape, bool)
        assert pattern.length == text[..., 0].size
        assert len(pattern.places) > 1 or pattern.symmetries
        for place, orientation, wrong in zip(
            places(pattern), pattern.orientations, pattern.mismatches, strict=True
        ):
            assert (turned(image[Box(*place).slices], orientation) != text).any(axis=2).sum() == wrong
            covered[Box(*place).slices] = True
        cells = text @ 100 ** np.arange(image.shape[2])
        for top, left, bottom, right in brute_force(grid, cells, pattern.mismatches.max()):
            rows, columns = top + bottom, left + right
            assert covered[(rows - 1) // 2 : rows // 2 + 1, (columns - 1) // 2 : columns // 2 + 1].any()


@pytest.mark.parametrize("allowed", [0, 1, 3, 8])
def test_the_search_finds_copies_with_just_so_many_wrong_cells(allowed):
    rng = np.random.default_rng(allowed)
    grid = rng.integers(8, size=(60, 110)).astype(np.int32)
    for wrong in range(10):
        copy = turned(A, wrong % 8).copy()
        copy.flat[rng.permutation(63)[:wrong]] = 0
        grid[5 * wrong :, 11 * wrong :][: len(copy), : copy.shape[1]] = copy
    found = CopyFinder(grid).copies(A.astype(np.int32), allowed)
    assert {tuple(row[:4]): row[5] for row in found.tolist()} == brute_force(grid, A, allowed)
    assert len(found) == allowed + 1


SQUARE = sprite(3, (12, 12))


@pytest.mark.parametrize(
    ("cells", "symmetries", "axes"),
    [
        (np.hstack([SQUARE, SQUARE[:, ::-1]]), (1,), [[10, 32, 22, 32]]),
        (np.vstack([SQUARE, SQUARE[-2::-1]]), (2,), [[21.5, 20, 21.5, 32]]),
        (np.triu(SQUARE) + np.triu(SQUARE, 1).T, (4,), [[10, 20, 22, 32]]),
        (np.vstack([SQUARE, SQUARE[::-1, ::-1]]), (3,), []),
    ],
)
def test_a_symmetric_motif_has_one_place_and_its_axis(cells, symmetries, axes):
    pattern = pattern_of(placed((cells, 10, 20)), cells)
    assert (len(pattern.places), pattern.symmetries, pattern.axes.tolist()) == (1, symmetries, [axes])
    assert pattern.scale == max(cells.shape)
    assert 0 < pattern.saved_bits < pattern.bits


@pytest.mark.parametrize("orientation", range(8))
@pytest.mark.parametrize("cells", [np.hstack([A, A[:, ::-1]]), np.triu(SQUARE) + np.triu(SQUARE, 1).T])
def test_each_copy_is_its_own_mirror_image_in_its_axis(cells, orientation):
    grid = placed((cells, 10, 20), (turned(cells, orientation), 51, 63))
    pattern = pattern_of(grid, cells)
    for place, [axis] in zip(places(pattern), pattern.axes, strict=True):
        centres = np.mgrid[Box(*place).slices].reshape(2, -1).T + 0.5 - axis[:2]
        along = (axis[2:] - axis[:2]) / np.linalg.norm(axis[2:] - axis[:2])
        mirrored = np.floor(2 * np.outer(centres @ along, along) - centres + axis[:2]).astype(int)
        assert (grid[tuple(mirrored.T)] == grid[Box(*place).slices].ravel()).all()


def test_a_damaged_periodic_texture_is_a_pattern():
    rng = np.random.default_rng(1263)
    image = grids.grid(rng, *rng.integers(16, 70, 2))
    assert [(0, 0, 47, 27), (0, 6, 47, 33)] in map(places, cs.profile(image, coder="tiles").patterns)


def test_the_numbers_and_the_text_of_a_motif():
    grid = 1000 * placed((A, 5, 5), (A, 9, 30), (A, 70, 61)) - 7
    profile = cs.profile(grid)
    [pattern] = profile.patterns
    assert (pattern.text[..., 0] == 1000 * A - 7).all()
    assert pattern.scale == 34
    assert pattern.bits == pytest.approx(profile.model_bits, rel=0.01)
    assert pattern.saved_bits == pytest.approx(2 * pattern.bits - 2 * 40)
    assert repr(pattern).startswith("<Pattern of 9×7 cells: 3 places, scale 34")
    assert places(pickle.loads(pickle.dumps(profile)).patterns[0]) == places(pattern)


def test_a_motif_weighs_what_the_coder_charges_for_it():
    grid = placed((A, 5, 5))
    assert _weight(grid, Box(5, 5, 12, 14)) == pytest.approx(cs.fit(grid).data_bits, rel=0.01)


def test_a_motif_is_made_of_the_largest_within_it():
    grid = placed(*ARRANGEMENTS["pairs"])
    single, pair = pattern_of(grid, A), pattern_of(grid, grid[3:13, 4:25])
    assert [name.index for name in pair.body] == [single.index] * 2
    assert single.body == ()


@pytest.mark.parametrize("grid", [np.zeros((16, 16), int), sprite(0, (40, 40))])
def test_a_grid_without_repeats_has_no_patterns(grid):
    assert list(cs.profile(grid).patterns) == []


def test_a_sequence_has_no_orientations():
    pattern = cs.profile("the cat sat on the mat; " * 9).patterns[0]
    assert pattern.orientations is pattern.mismatches is pattern.symmetries is pattern.axes is None
