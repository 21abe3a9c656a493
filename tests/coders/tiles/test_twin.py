import numpy as np
import pytest

import compstruct as cs
from tests.naive import tiles as naive

from . import grids


def compare(image, tree):
    """Assert that the kernel and its twin agree exactly, and return the plain and the distinct bits."""
    layout = tree.layout
    rects = [tuple(span) for span in layout.spans.reshape(-1, 4).tolist()]
    parts = [layout.parts_of(node).tolist() for node in range(len(rects))]
    *expected, model_bits, data_bits = naive.walk(image, rects, layout.depths.tolist(), parts)
    for distinct, bits in zip([False, True], expected, strict=True):
        found = cs.profile(image, coder=cs.TileCoder(distinct=distinct), tree=tree)
        assert (found.bits.tolist(), found.model_bits, found.data_bits) == (bits, model_bits, data_bits)
    return expected


@pytest.mark.parametrize("seed", range(16))
def test_random_grids_and_trees(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(16, 40, 2).tolist())
    compare(grids.grid(rng, *shape), grids.tree(rng, shape))


def test_a_motif_that_two_joins_discover():
    rng = np.random.default_rng(0)
    image, motif = np.zeros((32, 32, 1), int), rng.integers(9, size=(6, 7, 1))
    for orientation, (y, x) in enumerate([(1, 1), (9, 8), (17, 16), (25, 24)]):
        image[y : y + 6, x : x + 7] = grids.turned(motif, orientation)
    plain, distinct = compare(image, cs.BalancedTree().tile((32, 32)))
    assert plain[0] == distinct[0] > 0
    assert plain[3] > distinct[3] == 0


@pytest.mark.parametrize("seed", [0, 1])
def test_a_node_that_is_too_large_to_try_every_seed(seed):
    image = grids.grid(np.random.default_rng(seed), 30, 140)
    compare(image, cs.BalancedTree(leaf=15).tile((30, 140)))
