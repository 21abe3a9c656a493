"""What the growth coder promises, and its standing in the rest of the package."""

from random import Random

import numpy as np
import pytest

import compstruct as cs
from compstruct.bench.sequence_families import stand_in_prose
from compstruct.testing import check_coder
from tests.coders.grammar import texts

CODER, OWN_PRICES = cs.GrowthCoder(), cs.GrowthCoder(distinct=False)


def nested(size, seed=0):
    return np.array(texts.nested(Random(seed), size))


def wordy(size, seed=0):
    rng = Random(seed)
    return np.array(texts.drawn_from(rng, size, texts.library(rng, 2 + size // 40, 3, 9, symbols=20)))


@pytest.mark.parametrize("coder", [CODER, OWN_PRICES])
def test_it_keeps_the_contract(coder):
    check_coder(coder)


@pytest.mark.parametrize("size", [8, 100, 3_000, 60_000])
def test_parts_with_no_symbol_in_common_join_at_exactly_zero(size):
    left, right = wordy(size, 1), wordy(size, 1) + 100
    assert cs.join_bits([left, right], coder=CODER) == 0
    assert cs.profile(np.r_[left, right], tree=cs.BalancedTree()).bits[-1] == 0
    assert size < 100 or cs.join_bits([left, left], coder=CODER) > 0


def test_a_loop_is_paid_for_once():
    loop = "I am not sure. " * 300
    assert np.count_nonzero(cs.profile(loop, coder=CODER).bits) <= 3
    assert np.count_nonzero(cs.profile(loop, coder=OWN_PRICES).bits) <= 3
    assert np.count_nonzero(cs.profile(loop, coder=OWN_PRICES, tree=cs.BalancedTree()).bits) > 50
    assert cs.profile(loop, coder=CODER).score < cs.profile(loop, coder="grammar").score / 20


def planted(length, size, mutations, seed):
    rng = np.random.default_rng(seed)
    bases = rng.integers(4, size=length)
    copy = bases[500 : 500 + size].copy()
    changed = rng.choice(size, round(size * mutations), replace=False)
    copy[changed] = (copy[changed] + rng.integers(1, 4, len(changed))) % 4
    bases[-2_000:][:size] = copy
    return bases


@pytest.mark.parametrize(
    ("length", "size", "mutations"), [(8_000, 36, 0), (8_000, 300, 0.05), (100_000, 300, 0.05)]
)
def test_it_finds_a_long_copy_among_four_letters(length, size, mutations):
    for seed in range(101, 111):
        found = cs.profile(planted(length, size, mutations, seed))
        (start, stop), (again, _) = found.patterns[0].places
        assert 490 <= start < stop <= 510 + size
        assert again - start == length - 2_500
        assert found.levels.argmax() == len(found.levels) - 1


def test_it_finds_a_copy_that_follows_runs_of_different_lengths():
    rng = np.random.default_rng(0)
    events = (rng.random(3_000) < 0.02) * rng.integers(1, 9, 3_000)
    assert cs.join_bits([np.r_[[0] * 50, events], np.r_[[0] * 77, events]], coder=CODER) > 40


@pytest.mark.parametrize("unit", [6, 12, 16])
def test_the_largest_level_of_a_tandem_repeat_is_near_its_unit(unit):
    rng = np.random.default_rng(unit)
    monomers = np.where(rng.random(4_096) < 0.002, 99, np.arange(4_096) % unit)
    found = cs.profile(monomers, coder=OWN_PRICES)
    assert unit <= found.tree.level_widths[found.levels.argmax()] <= 4 * unit


@pytest.mark.parametrize("tree", [None, cs.BalancedTree(leaf=700, branching=3), cs.ChainTree(leaf=25)])
@pytest.mark.parametrize("coder", [CODER, OWN_PRICES])
def test_a_long_sequence_gets_the_same_bits_alone_as_in_a_batch(tree, coder):
    x = wordy(25_005)
    alone = cs.profile(x, coder=coder, tree=tree)
    for workers in 1, 3:
        shared = cs.profiles([x[::-1], x, np.sort(x)], coder=coder, tree=tree, workers=workers)[1]
        assert shared.bits.tolist() == alone.bits.tolist()
        assert (shared.model_bits, shared.data_bits) == (alone.model_bits, alone.data_bits)


def test_bits_do_not_depend_on_the_batch_or_the_symbols_names():
    rng, parent = Random(0), texts.nested(Random(0), 300)
    batch = [texts.mutated(rng, parent, i % 4) for i in range(30)]  # they share most of their pieces
    batch += [nested(300, seed) for seed in range(10)]
    together = cs.profiles(batch, coder=CODER, workers=3).bits
    assert together.tolist() == [cs.profile(x, coder=CODER).bits.tolist() for x in batch]
    renamed = np.random.default_rng(0).permutation(70_000).astype(np.int32)[np.array(batch)]
    tree = cs.profile(batch[0]).tree
    assert CODER.profile_batch(renamed, tree, boundaries=None, workers=1).bits.tolist() == together.tolist()


@pytest.mark.parametrize("size", [500, 16_385])
def test_fit_gives_the_profiles_grammar(size):
    x, boundaries = wordy(size), [17, 200, size // 2]
    grammar, found = (f(x, coder=CODER, boundaries=boundaries) for f in (cs.fit, cs.profile))
    assert (grammar.model_bits, grammar.data_bits) == (found.model_bits, found.data_bits)
    assert grammar.expand().tolist() == x.tolist()
    for rule, length in enumerate(grammar.lengths):
        assert not any(at < cut < at + length for at in grammar.positions(rule) for cut in boundaries)
    assert cs.Grammar.from_json(grammar.to_json()).rules == grammar.rules


@pytest.mark.parametrize("length", [4_096, 12_290])
def test_the_score_has_no_seam_where_the_fit_starts_to_use_a_prefix(length):
    text = stand_in_prose(77)
    excerpts = [text[start:] for start in range(0, 20_000, 1_000)]
    shorter, longer = (cs.score([x[:n] for x in excerpts]) for n in (length, length + 1))
    assert np.abs(longer / shorter - 1).mean() < 0.01


def test_joins_agree_with_trees():
    x = wordy(900)
    items = np.split(x, [300, 550])
    flat = cs.profile(x, coder=CODER, tree=cs.Tree.from_sizes([300, 250, 350]))
    assert cs.join_bits(items, coder=CODER) == flat.bits[0] > 0
    assert cs.pairwise(items, coder=CODER).join_bits[0, 1] == cs.join_bits(items[:2], coder=CODER)


def test_the_model_does_not_depend_on_the_tree():
    x, tree = wordy(600), cs.ChainTree(leaf=50)
    expected = cs.fit(x).model_bits
    assert cs.profile(x, tree=tree).model_bits == expected
    assert cs.score([x], objective="structure", tree=tree).tolist() == [expected]


def test_bad_input_is_refused():
    with pytest.raises(TypeError, match="True or False"):
        cs.GrowthCoder(distinct="no")
    with pytest.raises(ValueError, match="takes sequences"):
        cs.profile(np.zeros((16, 16, 1), int), coder=CODER)
    with pytest.raises(ValueError, match="takes up to 16,777,216"):
        cs.profile(bytes(2**24 + 1), coder=CODER)


def test_a_run_is_saved_and_resumed_with_its_setting(tmp_path):
    def evolved(generations, folder):
        search = cs.StringSearch(length=48, population=20, seed=3)
        return cs.evolve(
            search, cs.Objective(coder=OWN_PRICES), generations=generations, out=tmp_path / folder
        )

    evolved(3, "short")
    resumed, whole = cs.resume(tmp_path / "short", generations=6), evolved(6, "long")
    assert (list(resumed.best), resumed.best_score) == (list(whole.best), whole.best_score)
    assert resumed.settings["objective"]["coder"] == {"name": "growth", "distinct": False}
