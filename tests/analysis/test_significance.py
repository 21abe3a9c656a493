from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binom, chisquare

import compstruct as cs
from compstruct.analysis.significance import Shuffler
from tests.coders.grammar import texts
from tests.coders.grammar.test_long import prose
from tests.toy import PairCoder


def kmers(sequence, k):
    return Counter(tuple(sequence[i : i + k]) for i in range(len(sequence) - k + 1))


def shuffles(text, k, count):
    codes = np.unique(text, return_inverse=True)[1].astype(np.int32)
    return codes.tolist(), Shuffler(codes, k).draw(0, range(count)).tolist()


@pytest.mark.parametrize("k", [1, 2, 3, 7, 32])
def test_shuffles_keep_the_kmer_counts(k):
    for text in texts.samples(texts.KINDS, [32, 500]):
        codes, drawn = shuffles(text, k, 3)
        assert all(kmers(row, k) == kmers(codes, k) for row in drawn)


@pytest.mark.parametrize(("text", "k"), [("00112", 1), ("010212001", 2), ("001011001", 3)])
def test_all_such_shuffles_are_equally_likely(text, k):
    codes, drawn = shuffles(list(text), k, 6000)
    head, wanted = tuple(codes[: k - 1]), kmers(codes, k)
    possible = {head + rest for rest in set(permutations(codes[k - 1 :])) if kmers(head + rest, k) == wanted}
    counts = Counter(map(tuple, drawn))
    assert set(counts) == possible
    assert len(possible) > 2
    assert chisquare(list(counts.values())).pvalue > 0.001


def sticky_chain(rng, length):
    return np.cumsum(rng.choice(4, length, p=[0.1, 0.7, 0.1, 0.1])) % 4


@pytest.mark.parametrize(
    ("draw", "k"),
    [(lambda rng, length: rng.integers(2, size=length), 1), (sticky_chain, 2)],
    ids=["iid", "Markov"],
)
@pytest.mark.parametrize("coder", [None, "grammar"])
def test_p_values_on_random_input_are_uniform_or_conservative(draw, k, coder):
    rng, trials = np.random.default_rng(0), 400
    results = [
        cs.significance(draw(rng, 256), surrogates=19, k=k, seed=seed, coder=coder) for seed in range(trials)
    ]
    p_values = np.array([[*result.p_values, result.score_p_value] for result in results])
    for alpha in (0.05, 0.1, 0.25, 0.5):
        assert ((p_values <= alpha).sum(axis=0) <= binom.ppf(0.999, trials, alpha)).all()
    if coder:  # the default finds no rule in most noise, and ties have p = 1
        assert (p_values[:, -1] <= 0.05).sum() >= binom.ppf(0.001, trials, 0.05)


def test_a_markov_chain_beats_its_plain_shuffles():
    x = sticky_chain(np.random.default_rng(0), 2048)
    assert cs.significance(x, surrogates=19).score_p_value == 0.05


def test_prose_stands_far_above_its_shuffles():
    result = cs.significance(prose(2048), surrogates=49)
    assert result.score_p_value == result.p_values[-1] == 1 / 50
    assert result.score_excess > 10 * result.null_scores.std()
    np.testing.assert_allclose(result.excess + result.null_levels.mean(axis=0), result.profile.levels)
    assert "49 shuffles" in repr(result)


def test_a_sequence_that_no_shuffle_changes_has_p_1():
    result = cs.significance("abc" * 50, surrogates=9, k=2)
    assert (result.score_p_value, *set(result.p_values)) == (1, 1)


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_surrogates_depend_on_the_seed_alone(coder):
    x, options = prose(500), {"k": 3, "coder": coder}
    first = cs.significance(x, surrogates=8, workers=1, **options).null_scores
    np.testing.assert_array_equal(
        cs.significance(x, surrogates=12, workers=3, **options).null_scores[:8], first
    )
    assert (cs.significance(x, surrogates=8, seed=1, **options).null_scores != first).any()


def test_any_coder_and_tree_serve():
    result = cs.significance(prose(64), surrogates=5, coder=PairCoder(), tree=cs.BalancedTree(leaf=16))
    assert result.null_levels.shape == (5, 2)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ("abcdefghij", {"surrogates": 0}, "surrogates"),
        ("abcdefghij", {"k": 11}, "smaller k"),
        ("", {}, "too short"),
        (np.zeros((16, 16, 3), int), {}, "not an image"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(ValueError, match=message):
        cs.significance(x, **options)
