"""The kernel gives the same rules and bits as its plain twin."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compstruct as cs
from tests.coders.grammar import texts
from tests.naive import growth as naive


def assert_matches_twin(text, tree, distinct, boundaries=()):
    found = cs.profile(text, coder=cs.GrowthCoder(distinct=distinct), tree=tree, boundaries=list(boundaries))
    bits, root = naive.profile(text, found.tree.to_cuts(), distinct=distinct, boundaries=boundaries)
    assert found.bits.tolist() == bits
    assert [found.model_bits, found.data_bits] == pytest.approx(root.bits())


def random_sizes(rng, length):
    """An uneven tree, with joins of two to four parts and leaves of any length."""
    if length < 8 or rng.random() < 0.1 * (length < 100):
        return length
    edges = [0, *texts.inner_cuts(rng, length, rng.randint(1, 3)), length]
    return [random_sizes(rng, size) for size in np.diff(edges).tolist()]


@pytest.mark.parametrize("kind", texts.KINDS)
@pytest.mark.parametrize("distinct", [True, False])
def test_on_the_default_tree(kind, distinct):
    for text in texts.samples([kind], [8, 45, 128, 300]):
        assert_matches_twin(text, None, distinct)


@pytest.mark.parametrize("kind", texts.KINDS)
def test_on_other_trees_and_with_boundaries(kind):
    rng = Random(kind.__name__)
    for text in texts.samples([kind], [110, 200]):
        for tree in cs.ChainTree(leaf=25), cs.Tree.from_sizes(random_sizes(rng, len(text))):
            assert_matches_twin(text, tree, True, texts.inner_cuts(rng, len(text), rng.choice([0, 2, 9])))


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=45), min_size=1, max_size=4),
    st.lists(st.integers(0, 3), min_size=8, max_size=24),
)
def test_on_any_words_in_any_order(words, order):
    text = [symbol for i in order for symbol in words[i % len(words)]][:300]
    assert_matches_twin(text, None, True)


@pytest.mark.parametrize("kind", texts.KINDS)
def test_fit_gives_the_twins_rules(kind):
    for text in texts.samples([kind], [1, 7, 70, 250]):
        grammar = cs.fit(text, coder=cs.GrowthCoder())
        rules = [tuple(grammar.expand(rule)) for rule in range(len(grammar.rules))]
        assert rules == [rule.text for rule in naive.fit(text).rules]
        assert grammar.expand() == text
