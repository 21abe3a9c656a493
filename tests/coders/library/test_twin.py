"""The kernel gives the same library as its plain twin, and the estimator the same profile."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compstruct as cs
from tests.analysis.test_maximal_tree import all_trees
from tests.core.test_scales import cuts_of, each_count, each_tree
from tests.naive import library as naive
from tests.naive import scales

from . import forests
from .forests import symbol


def assert_matches_twin(codes):
    library, expected = forests.fit(codes), naive.fit(codes)
    found = forests.as_twin(library)
    assert list(found.bodies.items()) == list(expected.bodies.items())
    assert found.residual == expected.residual
    assert (library.gains * naive.BIT).tolist() == [expected.gain(rule) for rule in reversed(expected.bodies)]
    assert library.model_bits + library.data_bits == pytest.approx(expected.length / naive.BIT, abs=1e-4)
    assert library.expand().tolist() == codes
    return library


@pytest.mark.parametrize("kind", forests.KINDS)
def test_on_generated_programs(kind):
    rules = 0
    for seed in range(150 if kind is forests.calls else 16):
        rng = Random(seed)
        rules += len(assert_matches_twin(kind(rng, rng.choice([1, 9, 60, 200, 400]))).rules)
    assert rules > 0 or kind is forests.noise


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=14), min_size=1, max_size=4),
    st.lists(st.integers(0, 3), min_size=6, max_size=16),
)
def test_on_any_words_in_any_order(words, order):
    symbols = [*naive.FREE, symbol(0), symbol(1), symbol(2), symbol(3, 1), symbol(4, 2), symbol(5, 3)]
    codes, missing = [symbols[i] for word in order for i in words[word % len(words)]], 0
    for code in codes:
        missing += code % 256 - (missing > 0)
    assert_matches_twin(codes + [symbol(0)] * missing)


def wide(rng, parts, shared, differing):
    """Four trees that agree in some leaves of each part, and differ in the others."""
    head = symbol(0, shared + differing)
    own = [[head, *(symbol(rng.randrange(2, 200)) for _ in range(shared))] for _ in range(parts)]
    trees = [
        [[*part, *(symbol(rng.randrange(999)) for _ in range(differing))] for part in own] for _ in range(4)
    ]
    return [code for tree in trees for part in [[symbol(1, parts)], *tree] for code in part]


@pytest.mark.parametrize(("limit", "shape"), [("MOST_HOLES", (70, 4, 1)), ("MOST_COLUMNS", (12, 99, 0))])
def test_past_the_limits_of_a_pattern(limit, shape, monkeypatch):
    codes = wide(Random(0), *shape)
    library = forests.as_twin(assert_matches_twin(codes))
    monkeypatch.setattr(naive, limit, 9_999)
    assert naive.fit(codes) != library


def twin_rules(program):
    return naive.rules_of(forests.as_twin(cs.fit(program)))


@each_tree
@each_count
def test_profiles_are_the_twins(choose, distinct):
    coder, citations = cs.LibraryCoder(distinct=distinct), 0
    for rng in map(Random, range(60)):
        program = forests.program(rng.choice([forests.calls, forests.statements, refactored])(rng, 250))
        tree = choose(rng, len(program))
        found, rules = cs.profile(program, coder=coder, tree=tree), twin_rules(program)
        arguments = len(program), cuts_of(found), distinct
        assert found.bits.tolist() == scales.join_bits(rules, *arguments)
        assert cs.profiles([program] * 2, coder=coder, tree=tree).bits[1].tolist() == found.bits.tolist()
        citations += len(scales.refactorings(rules, *arguments))
    assert citations >= 3


def refactored(rng, size):
    """Calls of a function, and then calls of two that hold it."""
    leaves, codes = list(map(symbol, range(9))), []
    inner = forests.tree(rng, 16, [*leaves, ~0])
    outer = [(symbol(9, 2), forests.tree(rng, 12, leaves), inner) for _ in range(2)]
    for function in rng.sample([inner, *outer], 3):
        for _ in range(size // 60):
            codes += naive.preorder(naive.substituted(function, [forests.tree(rng, 3, leaves)]))
    return codes


def test_no_tree_has_more_bits_than_the_maximal_one():
    coder, citations = cs.LibraryCoder(distinct=False), 0
    for rng in map(Random, range(20)):
        program = forests.program(refactored(rng, 200))
        rules, grain = twin_rules(program), -(-len(program) // 6)
        sizes = tuple(len(program[start : start + grain]) for start in range(0, len(program), grain))
        totals = {
            tree: sum(scales.join_bits(rules, len(program), tree.to_cuts(), False))
            for tree in map(cs.Tree.from_sizes, all_trees(sizes))
        }
        best = cs.maximal_tree(program, grain=grain, coder=coder)
        assert totals[best] == max(totals.values())
        citations += len(scales.refactorings(rules, len(program), best.to_cuts(), False))
    assert citations >= 3
