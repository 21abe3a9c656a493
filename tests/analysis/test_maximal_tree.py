import re
from functools import cache
from random import Random

import numpy as np
import pytest

import compstruct as cs
from tests.coders.grammar import texts
from tests.toy import PairCoder, UnfusedGrammar


def total(x, tree, coder="grammar"):
    return cs.profile(x, tree=tree, coder=coder).bits.sum()


@cache
def all_trees(sizes):
    """Every binary tree over leaves of these sizes."""
    if len(sizes) == 1:
        return sizes
    cuts = range(1, len(sizes))
    return [[left, right] for k in cuts for left in all_trees(sizes[:k]) for right in all_trees(sizes[k:])]


@pytest.mark.parametrize(
    ("x", "grain", "coder"),
    [
        *((x, 7, "grammar") for x in texts.samples([texts.periodic, texts.motifs, texts.nested], [46])),
        ("abababab", 1, cs.GrammarCoder(plain=True)),
        ("abacbab", 1, PairCoder()),
        *(
            (texts.periodic(Random(1), 48), 12, cs.load_coder(name))
            for name in ("refined", "levenshtein", "decodable", "context")
        ),
    ],
)
def test_no_tree_has_more_bits(x, grain, coder):
    sizes = tuple(len(x[start : start + grain]) for start in range(0, len(x), grain))
    totals = {tree: total(x, tree, coder) for tree in map(cs.Tree.from_sizes, all_trees(sizes))}
    assert min(totals.values()) < max(totals.values())
    assert totals[cs.maximal_tree(x, grain=grain, coder=coder)] == pytest.approx(max(totals.values()))


def test_each_subtree_is_maximal_for_its_own_substring():
    x = texts.nested(Random(0), 56)
    profile = cs.profile(x, coder="grammar", tree=cs.maximal_tree(x, coder="grammar"))
    starts, stops = profile.tree.join_spans[:, 0].T
    assert profile.bits.sum() > cs.profile(x, coder="grammar").bits.sum() > 0
    for start, stop in zip(starts, stops, strict=True):
        within = profile.bits[(start <= starts) & (stops <= stop)].sum()
        assert within == pytest.approx(total(x[start:stop], cs.maximal_tree(x[start:stop], coder="grammar")))


@pytest.mark.parametrize(("length", "grain"), [(30, 1), (200, 11), (500, 45)])
def test_the_kernel_gives_the_generic_tree_on_any_threads(length, grain):
    for x in texts.samples([texts.motifs, texts.anagrams, texts.runs], [length]):
        generic = cs.maximal_tree(x, grain=grain, coder=UnfusedGrammar())
        assert (
            cs.maximal_tree(x, coder="grammar", grain=grain, workers=1)
            == generic
            == cs.maximal_tree(x, coder="grammar", grain=grain, workers=3)
        )


def test_without_structure_the_tree_is_balanced():
    assert cs.maximal_tree(np.arange(16)) == cs.BalancedTree(leaf=1).tile((16,))


class Overestimated(cs.GrammarCoder):
    def estimate_seconds(self, sizes):
        return tuple(200 * seconds for seconds in super().estimate_seconds(sizes))


def test_the_automatic_grain_is_the_finest_that_is_quick():
    x = texts.motifs(Random(0), 600)
    assert cs.maximal_tree(x[:60], coder="grammar", grain="auto") == cs.maximal_tree(x[:60], coder="grammar")
    found = cs.maximal_tree(x, grain="auto", coder=Overestimated())
    grain = int(found.layout.cut_index.cuts[1])
    assert found == cs.maximal_tree(x, coder=Overestimated(), grain=grain, budget=20)
    with pytest.raises(ValueError, match=f"a grain of {grain} or more"):
        cs.maximal_tree(x, coder=Overestimated(), grain=grain - 1, budget=20)


def test_a_costly_search_is_refused_with_the_least_grain_that_would_do():
    x = texts.motifs(Random(0), 5000)
    with pytest.raises(ValueError, match=r"days of CPU time.*, and the budget is 0\.2 s") as refused:
        cs.maximal_tree(x, coder="grammar", budget=0.2)
    grain = int(re.search(r"a grain of (\d+)", str(refused.value))[1])
    assert total(x, cs.maximal_tree(x, coder="grammar", grain=grain, budget=0.2)) > 0
    with pytest.raises(ValueError, match="budget"):
        cs.maximal_tree(x, coder="grammar", grain=grain - 1, budget=0.2)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ("a", {}, "too short"),
        ("abcd", {"grain": 4}, "leaves no cut"),
        ("abcd", {"grain": 0}, "at least 1"),
        ("abcd", {"grain": "fine"}, "'auto'"),
        (np.zeros((16, 16, 1), int), {}, "not an image"),
    ],
)
def test_bad_input_is_refused(x, options, message):
    with pytest.raises(ValueError, match=message):
        cs.maximal_tree(x, **options)
