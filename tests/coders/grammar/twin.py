"""Comparisons between compstruct's results and those of tests/naive."""

from itertools import chain

import pytest

import compstruct as cs
from tests import naive
from tests.naive.settings import PAPER


def bits(value):
    """Both sides work in float64, so only the order of summation differs."""
    return pytest.approx(value, rel=1e-12, abs=1e-9)


def coder(settings):
    return cs.GrammarCoder(**settings._asdict())


def as_naive(grammar):
    def symbols(sequence):
        return tuple(naive.Name(s.index) if isinstance(s, cs.RuleName) else s for s in sequence)

    return naive.Grammar(tuple(map(symbols, grammar.rules)), symbols(grammar.residual))


def assert_same_grammar(text, settings=PAPER, boundaries=None):
    """Compare the two fits of `text`, and return the twin's."""
    grammar = cs.fit(text, coder=coder(settings), boundaries=boundaries)
    expected = naive.fit(text, settings, boundaries or ())
    assert as_naive(grammar) == expected, (text, boundaries)
    assert (grammar.model_bits, grammar.data_bits) == bits(naive.code_length(expected)), (text, boundaries)
    return expected


def assert_same_profile(text, settings=PAPER, boundaries=None, leaf=4):
    """Compare every join of the balanced tree. A join has several right prices only in a true tie."""
    profile = cs.profile(text, coder=coder(settings), tree=cs.BalancedTree(leaf=leaf), boundaries=boundaries)
    all_cuts = list(chain.from_iterable(naive.joins(len(text), leaf)))
    expected = naive.profile(text, all_cuts, settings, boundaries or ())
    for cuts, price, right in zip(all_cuts, profile.bits, expected, strict=True):
        assert price in map(bits, right), (price, right, cuts, text, boundaries)
