import re
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from tests.coders.grammar import texts
from tests.naive import measure as naive
from tests.toy import PairCoder, UnfusedGrammar


def cuts_of(tree):
    """Per join: the cuts around and between its parts."""
    joins = cs.profile([0] * tree.shape[0], tree=tree).joins
    return [[start for start, _ in join.parts] + [join.span[1]] for join in joins]


@pytest.mark.parametrize(("branching", "leaf"), [(3, 1), (3, 4), (5, 2)])
def test_any_branching_cuts_at_floors_down_to_the_deepest_level_that_fits(branching, leaf):
    for n in [*range(branching * leaf, 60), 243]:
        depth = max(d for d in range(9) if leaf * branching**d <= n)
        assert cuts_of(cs.BalancedTree(leaf=leaf, branching=branching).tile((n,))) == [
            [(i * branching + k) * n // branching ** (d + 1) for k in range(branching + 1)]
            for d in reversed(range(depth))
            for i in range(branching**d)
        ]


def test_a_chain_joins_all_so_far_with_the_next_piece():
    tree = cs.ChainTree(leaf=4).tile((18,))
    assert cuts_of(tree) == [[0, 4, 9], [0, 9, 13], [0, 13, 18]]
    assert tree == cs.Tree.from_sizes([[[4, 5], 4], 5]) == cs.ChainTree().over([0, 4, 9, 13, 18])
    assert tree.level_joins.tolist() == [1, 1, 1]


def test_images_take_any_branching_and_a_chain_of_strips():
    image = np.zeros((24, 27, 1), np.uint8)
    image[16:] = 1  # PairCoder checks that each part is where its place says
    ninths = cs.profile(image, coder=PairCoder(), tree=cs.BalancedTree(branching=3))
    strips = cs.profile(image, coder=PairCoder(), tree=cs.ChainTree())
    assert (len(ninths.joins[0].parts), ninths.bits.tolist()) == (9, [1])
    assert (strips.joins[1].parts, strips.bits.tolist()) == (((0, 16, 0, 27), (16, 24, 0, 27)), [0, 1])
    for tree in ninths.tree, strips.tree:
        assert cs.Objective.from_json(cs.Objective(tree=tree).to_json()).tree == tree


@pytest.mark.parametrize(
    ("cuts", "sizes"),
    [
        ([0, 3, 8, 9], [3, 5, 1]),
        ([[0, 4, 8], [8, 11, 16]], [[4, 4], [3, 5]]),
        ([0, [2, 4, 7], 9], [2, [2, 3], 2]),
        ([0, [0, 2], 2, [[2, 4, 7]], 7], [2, [2, 3]]),
    ],
)
def test_nested_cuts_are_read_and_written(cuts, sizes):
    tree = cs.Tree.from_cuts(cuts)
    assert tree == cs.Tree.from_sizes(sizes) == cs.Tree.from_cuts(tree.to_cuts())


def test_cuts_deeper_than_the_recursion_limit_are_read_and_written():
    tree = cs.ChainTree(leaf=1).tile((1500,))
    assert cs.Tree.from_cuts(tree.to_cuts()) == tree


def test_own_pieces_all_become_leaves_unless_they_are_too_short():
    cuts = [0, 5, 6, 14, 20, 21]
    assert cs.BalancedTree().over(cuts) == cs.Tree.from_sizes([[5, 1], [8, [6, 1]]])
    assert cs.BalancedTree(branching=3).over(cuts) == cs.Tree.from_sizes([5, [1, 8], [6, 1]])
    assert cs.ChainTree(leaf=3).over(cuts) == cs.Tree.from_sizes([[5, 9], 7])


def looped():
    cuts = [0, 4]
    cuts.append(cuts)
    return cuts


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.Tree.from_cuts([[0, 4, 8], [9, 12]]), "gap from 8 to 9"),
        (lambda: cs.Tree.from_cuts([[0, 4, 8], [7, 12]]), "overlap: 7 follows 8"),
        (lambda: cs.Tree.from_cuts([2, 4, 8]), "starts at 2"),
        (lambda: cs.Tree.from_cuts([0, 4, 4, 8]), "empty part at 4"),
        (lambda: cs.Tree.from_cuts([0, [4], 8]), "covers nothing"),
        (lambda: cs.Tree.from_cuts([0, 8]), "two parts"),
        (lambda: cs.Tree.from_cuts([0, 2.5, 8]), "whole number"),
        (lambda: cs.Tree.from_cuts(looped()), "contains itself"),
        (lambda: cs.BalancedTree().over([0, 8, 4]), "must rise"),
        (lambda: cs.BalancedTree().over([[0, 4], [4, 8]]), "flat list"),
        (lambda: cs.ChainTree(leaf=5).over([0, 4, 8]), "smaller leaf"),
        (lambda: cs.BalancedTree(branching=1), "at least 2"),
        (lambda: cs.profile("a" * 11, tree=cs.BalancedTree(branching=3)), "3 leaves needs at least 12"),
        (lambda: cs.profile("a" * 31, tree=cs.ChainTree()), "at least 32"),
    ],
)
def test_a_tree_that_does_not_tile_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    "tree",
    [cs.BalancedTree(branching=3), cs.ChainTree(leaf=9), cs.BalancedTree().over([0, 7, 30, 41, 77, 90])],
)
def test_each_join_has_its_defined_price_and_explains_it(tree):
    for x in texts.samples([texts.motifs, texts.nested], [90]):
        profile = cs.profile(x, coder="grammar", tree=tree)
        assert profile.bits.any()
        for join, prices in zip(profile.joins, naive.profile(x, cuts_of(profile.tree)), strict=True):
            assert any(join.bits == pytest.approx(price) for price in prices)
            assert sum(rule.bits for rule in join.rules) == pytest.approx(join.bits)


def test_a_deep_chain_is_shared_among_threads_with_the_same_numbers():
    batch = [texts.nested(Random(seed), 700) for seed in range(2)]
    options = {"tree": cs.ChainTree(), "boundaries": [100, 650]}
    assert_array_equal(
        cs.profiles(batch, coder="grammar", tree=cs.ChainTree(), workers=3).bits,
        cs.profiles(batch, tree=cs.ChainTree(), coder=UnfusedGrammar()).bits,
    )
    assert_allclose(
        cs.profile(batch[0], coder="grammar", **options).bits,
        cs.profile(batch[0], coder=UnfusedGrammar(), **options).bits,
    )


@pytest.mark.parametrize(
    "build",
    [lambda chain: chain.tile((200_000,)), lambda chain: chain.over(range(0, 200_001, 25))],
    ids=["even", "own pieces"],
)
def test_a_costly_chain_is_refused_with_the_least_leaf_that_would_do(build):
    with pytest.raises(ValueError, match="budget is 600 s") as refused:
        build(cs.ChainTree())
    leaf = int(re.search(r"a leaf of (\d+)", str(refused.value))[1])
    widths = build(cs.ChainTree(leaf=leaf)).level_widths
    assert min(b - a for a, b in pairwise(widths)) >= leaf
    with pytest.raises(ValueError, match="budget"):
        build(cs.ChainTree(leaf=leaf - 1))
    assert len(build(cs.ChainTree(budget=1e5)).level_widths) > len(widths)
