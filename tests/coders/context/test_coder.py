"""The context coder: equal to its twin, optimal, and the same by either walk."""

from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest

import compstruct as cs
from compstruct.coders.context._kernel import Workspace
from tests.coders.grammar import texts
from tests.coders.grammar.test_walk import assert_identical
from tests.naive import contexts as naive

CODER = cs.ContextCoder()


class Unfused(cs.ContextCoder):
    def fit(self, objects, /, *, boundaries=None):
        return super().fit(objects, boundaries=boundaries)


def bits(value):
    """The kernel subtracts savings where the twin adds up symbols."""
    return pytest.approx(value, rel=1e-10, abs=1e-8)


@pytest.mark.parametrize("kind", texts.KINDS)
@pytest.mark.parametrize(("depth", "cuts"), [(16, 0), (2, 0), (6, 9)])
def test_fit_matches_twin(kind, depth, cuts):
    for text in texts.samples([kind], [1, 2, 13, 64, 300]):
        boundaries = texts.inner_cuts(Random(0), len(text), min(cuts, len(text) - 1))
        [tree] = cs.ContextCoder(depth=depth).fit([np.array(text)], boundaries=[boundaries])
        expected = naive.fit(text, depth, boundaries)
        assert tree._counts() == {context: own.counts for context, own in expected.items()}
        assert (tree.model_bits, tree.data_bits) == bits(naive.code_length(text, expected, depth, boundaries))


def test_no_other_tree_has_a_shorter_code():
    sizes = set()
    for text in texts.samples([texts.fibonacci, texts.periodic], [40, 90], 3):
        text = [symbol % 2 for symbol in text]
        every = naive.candidates(text, 3)
        subsets = (some for count in range(len(every) + 1) for some in combinations(every, count))
        trees = [{c: every[c] for c in some} for some in subsets if some and all(c[1:] in some for c in some)]
        best = cs.fit(text, coder=cs.ContextCoder(depth=3))
        shortest = min(sum(naive.code_length(text, tree, 3)) for tree in trees)
        assert best.model_bits + best.data_bits == bits(shortest)
        sizes.add(len(best._counts()))
    assert len(sizes) > 2


@pytest.mark.parametrize("count", [2, 3])
def test_join_matches_twin(count):
    adapted = 0
    for text in texts.samples(texts.STRUCTURED, [60, 400]):
        parts = [text[a:b] for a, b in pairwise(i * len(text) // count for i in range(count + 1))]
        whole = naive.fit(text)
        price = cs.join_bits(parts, coder=CODER)
        assert price == bits(naive.join_price(whole, list(map(naive.fit, parts))))
        adapted += 0 < price < naive.join_price(whole, [])
    assert adapted > 5


@pytest.mark.parametrize("tree", [None, cs.Tree.from_sizes([[50, [70, 9, 31]], 140])])
@pytest.mark.parametrize("boundaries", [None, [3, 77, 150, 151]])
def test_the_fused_walk_gives_the_numbers_of_the_plain_one(tree, boundaries):
    for text in texts.samples(texts.KINDS, [300]):
        fused, plain = (
            cs.profile(text, coder=c, tree=tree, boundaries=boundaries) for c in (CODER, Unfused())
        )
        assert_identical(fused, plain)


def test_scores_depend_on_neither_batch_nor_workers_nor_names():
    batch = np.array(texts.samples(texts.KINDS, [5000]))
    scores = cs.score(batch, coder=CODER, workers=3).tolist()
    assert scores == [cs.profile(-text, coder=CODER, workers=1).score for text in batch]
    assert len(set(scores)) > 6


def test_it_finds_the_order_of_a_markov_source_and_nothing_in_noise():
    rng = np.random.default_rng(0)
    noise, text = rng.integers(2, size=20_000), [0, 1, 1]
    for flip in rng.random(20_000) < 0.1:
        text.append(text[-3] ^ int(flip))
    tree = cs.fit(text, coder=CODER)
    assert "14 contexts, the longest of 3" in repr(tree)
    assert tree.data_bits / len(text) == pytest.approx(0.469, abs=0.01)  # the entropy of a 10% flip
    assert cs.fit(noise, coder=CODER).model_bits == 0


def test_a_search_climbs_it():
    search, objective = cs.StringSearch(population=100, offspring=100, seed=0), cs.Objective(coder=CODER)
    search.tell(objective(search.ask()))
    start = search.best_score
    for _ in range(60):
        search.tell(objective(search.ask()))
    assert search.best_score > 2 * start


def test_the_kernel_gives_up_when_cancelled():
    with pytest.raises(InterruptedError):
        Workspace(16, 8, 1, np.ones(1, np.int32)).fit(np.zeros(8, np.int32), None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.ContextCoder(depth=256), "at most 255"),
        (lambda: CODER.fit([np.array([-1, 2])]), "integer codes"),
        (lambda: CODER.fit([np.array([], int)]), "empty"),
        (lambda: cs.profile(np.zeros((16, 16, 3), int), coder=CODER), "takes sequences"),
        (lambda: CODER.join([cs.fit("abab")], [[]]), "models that ContextCoder.fit gives"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
