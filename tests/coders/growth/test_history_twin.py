"""A history gives the same rules, bits and copy shares as its plain twin."""

from copy import deepcopy
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compstruct as cs
from tests.coders.grammar import texts
from tests.naive import history as naive


def assert_matches_twin(items):
    """A copy has built its indexes afresh, and the history itself has kept them up item by item."""
    history, twin = cs.History(), naive.History()
    for item in items:
        assert history.copy_shares([item])[0] == twin.copy_share(item)
        expected, foreseen = twin.add(item), deepcopy(history).gains([item])[0]
        gain = history.add(item)
        assert sorted((tuple(rule.text), rule.bits) for rule in gain.rules) == sorted(expected)
        assert gain == foreseen == sum(bits for _, bits in expected)


def edited(rng, text, symbols=8):
    text = list(text)
    for _ in range(len(text) // 15):
        at = rng.randrange(len(text))
        text[at : at + rng.randrange(3)] = texts.uniform(rng, rng.randrange(3), symbols)
    return text


@pytest.mark.parametrize("kind", texts.KINDS)
def test_on_excerpts_of_one_text(kind):
    rng = Random(kind.__name__)
    text, items = kind(rng, 300), []
    for _ in range(12):
        start = rng.randrange(250)
        item = text[start : start + rng.choice([1, 5, 20, 30, 40, 70])]
        items.append(edited(rng, item) if rng.random() < 0.4 else item)
    assert_matches_twin(items)


@pytest.mark.parametrize("symbols", [2, 3])
def test_on_copies_among_noise_whose_windows_have_more_places_than_are_fetched(symbols):
    rng = Random(symbols)
    items = [texts.uniform(rng, 90, symbols) for _ in range(6)]
    items += [items[0], edited(rng, items[1], symbols), items[0][9:] + items[0], items[1], items[5][40:]]
    assert_matches_twin(items)


@settings(max_examples=12)
@given(
    st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=16), min_size=2, max_size=6),
    st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=4), min_size=2, max_size=14),
)
def test_on_any_words_in_any_order(words, orders):
    assert_matches_twin([[symbol for i in order for symbol in words[i % len(words)]] for order in orders])
