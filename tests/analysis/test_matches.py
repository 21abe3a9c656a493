import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct.core.profile import level_density, level_slices
from compstruct.io.raster import binned_matches, kmer_ids, min_match_length


def naive_matches(codes, length, bins):
    found = np.zeros((bins, bins))
    starts = range(len(codes) - length + 1)
    for i in starts:
        for j in starts:
            if i != j and codes[i : i + length] == codes[j : j + length]:
                found[i * bins // len(codes), j * bins // len(codes)] += 1
    return found


@given(st.lists(st.integers(0, 2), min_size=8, max_size=60), st.integers(1, 8), st.integers(1, 8))
def test_binned_matches_are_the_pairs_of_equal_words(codes, length, bins):
    assert_array_equal(binned_matches(np.array(codes), length, bins), naive_matches(codes, length, bins))


def test_common_and_rare_words_add_up(monkeypatch):
    monkeypatch.setattr("compstruct.io.raster._ROWS", 2)
    codes = np.random.default_rng(0).choice(4, size=400, p=[0.5, 0.4, 0.08, 0.02])
    assert_array_equal(binned_matches(codes, 2, 40), naive_matches(codes.tolist(), 2, 40))


def test_long_words_do_not_collide_as_a_hash_of_thue_morse_would():
    thue_morse = np.array([n.bit_count() % 2 for n in range(4096)])
    numbers = kmer_ids(thue_morse, 2048)
    assert numbers[0] != numbers[2048]
    assert len(set(numbers.tolist())) == len({thue_morse[i : i + 2048].tobytes() for i in range(2049)})


def test_the_default_length_leaves_noise_nearly_blank_and_shows_a_planted_repeat():
    codes = np.random.default_rng(0).integers(4, size=20_000)
    codes[15_000:15_200] = codes[1_000:1_200]
    matches = binned_matches(codes, min_match_length(codes, 100), 100)
    assert np.unravel_index(matches.argmax(), matches.shape) == (5, 75)
    assert np.count_nonzero(matches) < 0.06 * matches.size


@pytest.mark.parametrize(
    "tree", [cs.BalancedTree(), cs.ChainTree(leaf=20), cs.Tree.from_sizes([[20, 30], 50])]
)
def test_density_spreads_each_join_over_its_whole(tree):
    profile = cs.profile("abcdefgh" * 5 + "xyzw" * 15, tree=tree)
    for level in level_slices(profile):
        expected = np.zeros(100)
        for join in profile.joins[level]:
            expected[slice(*join.span)] = join.bits / (join.span[1] - join.span[0])
        assert_allclose(level_density(profile, level, np.arange(101)), expected, atol=1e-9)
        assert_allclose(level_density(profile, level, np.array([0, 100])), expected.mean(), atol=1e-9)
