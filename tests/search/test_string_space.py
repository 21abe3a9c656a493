"""Each operator's distribution, on samples large enough that the tolerances are over 4 sd."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from compstruct.search.string_space import cross, distinct_strings, mutate, tournament

COUNT = 20_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("symbols", [2, 3, 8])
def test_random_strings_are_uniform_at_every_position(rng, symbols):
    strings = distinct_strings(rng, COUNT, 70, symbols)
    for symbol in range(symbols):
        assert_allclose((strings == symbol).mean(axis=0), 1 / symbols, atol=0.016)


def test_random_strings_can_fill_the_whole_space(rng):
    assert len(np.unique(distinct_strings(rng, 3**5, 5, 3), axis=0)) == 3**5


def test_a_tournament_takes_the_better_of_two(rng):
    winners = tournament(rng, np.arange(4, dtype=np.uint8)[:, None], COUNT)
    assert_allclose(np.bincount(winners.ravel()) / COUNT, np.array([7, 5, 3, 1]) / 16, atol=0.016)


def test_crossover_takes_one_stretch_from_the_donor(rng):
    strings = np.zeros((COUNT, 12), dtype=np.uint8)
    cross(rng, strings, np.ones_like(strings), 0.9)
    cuts = (strings != np.roll(strings, 1, axis=1)).sum(axis=1)
    assert set(cuts) == {0, 2}
    assert (cuts == 2).mean() == pytest.approx(0.9, abs=0.01)


def test_mutation_redraws_each_symbol_independently(rng):
    strings = np.zeros((COUNT, 16), dtype=np.uint8)
    mutate(rng, strings, 4, 0.2)
    changed = 0.2 * 3 / 4  # a redrawn symbol may come out the same
    assert_allclose((strings != 0).mean(axis=0), changed, atol=0.011)
    assert (strings == 0).all(axis=1).mean() == pytest.approx((1 - changed) ** 16, abs=0.008)
