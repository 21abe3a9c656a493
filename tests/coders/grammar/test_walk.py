"""Whole profiles and scores: equal to the twin's, and a function of the string alone."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests import naive
from tests.naive import Settings

from . import texts
from .twin import assert_same_profile, bits, coder

BATCH = texts.samples(texts.KINDS, [128], 30)
SETTINGS = [
    Settings(),
    Settings(plain=True),
    Settings(repeat_every=1, repeat_candidates=4, repeat_length=6, exhaustive=2, slide=1),
]
each_setting = pytest.mark.parametrize("settings", SETTINGS, ids=["paper", "plain", "small limits"])
each_coder = pytest.mark.parametrize("name", ["grammar", "growth"])


class Unfused:
    """The grammar coder without its own walk, so that core's generic walk drives it."""

    def __init__(self, inner):
        self.fit, self.join = inner.fit, inner.join


def assert_identical(ours, theirs):
    for field in ["bits", "levels", "score", "model_bits", "data_bits"]:
        assert_array_equal(getattr(ours, field), getattr(theirs, field), err_msg=field)


@pytest.mark.parametrize("kind", texts.KINDS)
def test_profile_matches_twin(kind):
    for text in texts.samples([kind], [8, 15, 16, 63, 65, 128, 259]):
        assert_same_profile(text)


@each_setting
def test_profile_with_boundaries_matches_twin(settings):
    rng = Random(0)
    for text in texts.samples(texts.STRUCTURED, [40, 126]):
        # The middle is also a cut of the tree.
        boundaries = sorted({len(text) // 2, *texts.inner_cuts(rng, len(text), 3)})
        assert_same_profile(text, settings, boundaries)


@pytest.mark.parametrize("leaf", [1, 3, 16])
def test_profile_matches_twin_for_other_leaves(leaf):
    for text in texts.samples([texts.periodic, texts.nested], [47, 96]):
        assert_same_profile(text, leaf=leaf)


def test_profile_on_an_uneven_tree_matches_twin():
    tree = cs.Tree.from_sizes([[20, 30], [15, [25, 12], 40], 9])
    all_cuts = [(65, 90, 102), (0, 20, 50), (50, 65, 102, 142), (0, 50, 142, 151)]
    for text in texts.samples(texts.STRUCTURED, [151]):
        for price, right in zip(
            cs.profile(text, coder="grammar", tree=tree).bits, naive.profile(text, all_cuts), strict=True
        ):
            assert price in map(bits, right)


@pytest.mark.parametrize("p", [0.25, 0.75, 1, 2])
def test_levels_and_score_follow_from_the_joins(p):
    for text in texts.samples([texts.motifs, texts.nested], [8, 100, 128, 1001]):
        profile = cs.profile(text, coder="grammar", p=p)
        levels = naive.levels(profile.bits, naive.joins(len(text)))
        assert list(profile.levels) == bits(levels)
        unrounded = (len(levels) / np.log2(len(text) / 4)) ** (1 / p)
        assert profile.score == bits(naive.score(levels, p) * unrounded)


@each_coder
def test_profile_and_structure_objective_report_the_roots_fit(name):
    for text in texts.samples(texts.KINDS, [8, 128, 300]):
        grammar, profile = cs.fit(text, coder=name), cs.profile(text, coder=name)
        assert (profile.model_bits, profile.data_bits) == (grammar.model_bits, grammar.data_bits)
        assert cs.score([text], coder=name, objective="structure")[0] == grammar.model_bits


@each_setting
def test_fused_walk_equals_generic_walk(settings):
    fused = coder(settings)
    for size in [8, 37, 128, 300]:
        batch = texts.samples(texts.KINDS, [size], 2)
        assert_identical(cs.profiles(batch, coder=fused), cs.profiles(batch, coder=Unfused(fused)))


@each_setting
def test_fused_walk_equals_generic_walk_on_an_uneven_tree(settings):
    fused, tree = coder(settings), cs.Tree.from_sizes([[1, 30, 2], [[40, 17], 8, 8, 70], 24])
    batch = texts.samples(texts.KINDS, [200], 2)
    assert_identical(
        cs.profiles(batch, coder=fused, tree=tree), cs.profiles(batch, coder=Unfused(fused), tree=tree)
    )


@each_coder
def test_score_does_not_depend_on_the_batch(name):
    mixed = BATCH + texts.samples(texts.KINDS, [8, 50, 300])
    alone = [cs.profile(text, coder=name).score for text in mixed]
    assert_array_equal(cs.score(mixed, coder=name), alone)
    assert_array_equal(cs.score(np.array(BATCH), coder=name), alone[: len(BATCH)])


@each_coder
def test_score_does_not_depend_on_the_order(name):
    batch = np.array(BATCH)
    order = np.random.default_rng(0).integers(len(batch), size=2 * len(batch))
    assert_array_equal(cs.score(batch[order], coder=name), cs.score(batch, coder=name)[order])


@pytest.mark.parametrize("workers", [2, 3, 16])
@each_coder
def test_profiles_do_not_depend_on_workers(workers, name):
    assert_identical(
        cs.profiles(BATCH * 4, coder=name, workers=workers), cs.profiles(BATCH * 4, coder=name, workers=1)
    )
    [long] = texts.samples([texts.nested], [3000])
    assert_identical(cs.profile(long, coder=name, workers=workers), cs.profile(long, coder=name, workers=1))


def test_single_calls_on_many_threads_agree_with_the_batch():
    """They take turns with one spare workspace, whatever their coders and lengths."""
    coders = [coder(settings) for settings in SETTINGS]
    batch = texts.samples(texts.STRUCTURED, [64, 128], 10)
    calls = [(own, text) for own in coders for text in batch]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda call: cs.score([call[1]], coder=call[0])[0], calls))
    assert_array_equal(alone, np.concatenate([cs.score(batch, coder=own) for own in coders]))


def test_near_copies_in_one_batch_do_not_borrow_each_others_parts():
    # Offspring share most of their parts, which is where fits are reused.
    rng = Random(0)
    parents = texts.samples([texts.motifs, texts.nested, texts.periodic], [128], 2)
    family = [texts.mutated(rng, parent, rng.randrange(3)) for parent in parents for _ in range(15)]
    expected = cs.profiles(family, coder=Unfused(cs.GrammarCoder()))
    assert_identical(cs.profiles(family, coder="grammar", workers=1), expected)


def test_profiles_do_not_depend_on_what_other_settings_scored_before():
    batch = texts.samples(texts.STRUCTURED, [128], 2)
    expected = [cs.profiles(batch, coder=Unfused(coder(settings))) for settings in SETTINGS]
    for settings, profiles in zip(SETTINGS * 2, expected * 2, strict=True):
        assert_identical(cs.profiles(batch, coder=coder(settings), workers=1), profiles)


@pytest.mark.parametrize(
    "spell",
    [
        list,
        np.array,
        lambda numbers: np.array(numbers) * -(2**50),
        lambda numbers: "".join(chr(0x400 + number) for number in numbers),
        lambda numbers: [f"word {number}" for number in numbers],
        bytes,
    ],
    ids=["list", "array", "64-bit", "str", "tokens", "bytes"],
)
@each_coder
def test_profile_does_not_depend_on_what_symbols_are_called(spell, name):
    rng = Random(0)
    for text in texts.samples(texts.STRUCTURED, [40, 128, 300], 3):
        symbols = sorted(set(text))
        names = dict(zip(symbols, rng.sample(range(256), len(symbols)), strict=True))
        assert_identical(
            cs.profile(spell([names[symbol] for symbol in text]), coder=name), cs.profile(text, coder=name)
        )
