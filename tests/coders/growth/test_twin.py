"""The kernel gives the same grammar as its plain twin."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compstruct as cs
from tests.coders.grammar import texts
from tests.naive import growth as naive


def assert_matches_twin(text, boundaries=()):
    grammar, expected = cs.fit(text, boundaries=list(boundaries)), naive.fit(text, boundaries)
    assert [tuple(grammar.expand(r)) for r in range(len(grammar.rules))] == [r.text for r in expected.rules]
    names = {rule: cs.RuleName(index) for index, rule in enumerate(expected.rules)}
    assert grammar.residual == tuple(names.get(s, s) for line in expected.residual for s in line)
    assert [grammar.model_bits, grammar.data_bits] == pytest.approx(expected.bits())
    assert grammar.expand() == text


@pytest.mark.parametrize("kind", texts.KINDS)
def test_on_short_texts(kind):
    for text in texts.samples([kind], [1, 7, 45, 128, 300]):
        assert_matches_twin(text)


@pytest.mark.parametrize("kind", texts.KINDS)
def test_with_boundaries(kind):
    rng = Random(kind.__name__)
    for text in texts.samples([kind], [110, 200]):
        assert_matches_twin(text, texts.inner_cuts(rng, len(text), rng.choice([2, 9])))


@settings(max_examples=100)
@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=45), min_size=1, max_size=4),
    st.lists(st.integers(0, 3), min_size=8, max_size=24),
)
def test_on_any_words_in_any_order(words, order):
    assert_matches_twin([symbol for i in order for symbol in words[i % len(words)]][:300])


@pytest.mark.parametrize(
    ("size", "symbols", "cuts"),
    [(4_096, 20, 0), (4_097, 20, 0), (5_000, 20, 3), (12_400, 900, 0), (65_600, 20, 300)],
)
def test_on_texts_that_start_from_a_prefix(size, symbols, cuts):
    rng = Random(size)
    first, later = (texts.library(rng, 12, 3, 14, symbols=symbols + more) for more in (0, 5))
    text = texts.drawn_from(rng, size // 2, first) + texts.drawn_from(rng, size - size // 2, first + later)
    assert_matches_twin(text, texts.inner_cuts(rng, size, cuts))


def test_on_a_long_text_whose_first_third_has_no_rule():
    assert_matches_twin([*range(10, 1_600), *texts.nested(Random(1), 2_700)])
