"""The cases of the paper's §2: a join is costly only if the whole shows structure that no part shows."""

from random import Random
from statistics import median

import compstruct as cs

from . import texts

SYMBOLS = 16


def median_join(halves):
    return median(cs.join_bits(halves(Random(seed)), coder="grammar") for seed in range(41))


def new_library(rng):
    return texts.library(rng, 4, 6, 6, SYMBOLS)


def written_in(rng, words, times=6):
    """The words in random order, each followed by noise so that they form no phrases."""
    order = rng.sample(words * times, len(words) * times)
    return [symbol for word in order for symbol in word + texts.uniform(rng, 2, SYMBOLS)]


def test_halves_from_one_library_join_for_nothing():
    def halves(rng):
        words = new_library(rng)
        return [written_in(rng, words), written_in(rng, words)]

    assert median_join(halves) == 0


def test_unrelated_halves_join_for_nothing():
    assert median_join(lambda rng: [written_in(rng, new_library(rng)) for _ in range(2)]) == 0


def test_halves_of_noise_join_for_nothing():
    assert median_join(lambda rng: [texts.uniform(rng, 64, SYMBOLS) for _ in range(2)]) == 0


def test_block_held_once_by_each_half_is_novel_structure():
    def halves(rng):
        block = texts.uniform(rng, 24, SYMBOLS)
        return [texts.uniform(rng, 20, SYMBOLS) + block + texts.uniform(rng, 20, SYMBOLS) for _ in range(2)]

    assert median_join(halves) > 24 * 3  # the block written afresh, at over 3 bits a symbol


def test_phrase_of_known_motifs_held_once_by_each_half_is_novel_structure():
    def halves(rng):
        words = new_library(rng)
        phrase = [symbol for _ in range(10) for symbol in rng.choice(words)]
        return [written_in(rng, words, 3) + phrase + written_in(rng, words, 3) for _ in range(2)]

    assert median_join(halves) > 10 * 3  # the phrase's ten motif names, at over 3 bits each
