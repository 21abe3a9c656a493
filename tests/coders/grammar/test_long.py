"""The near-linear method: every rule still pays its exact gain, and the change of method invents nothing."""

import multiprocessing
import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest

import compstruct as cs
from tests import naive
from tests.fuzz import kernel_calls

from . import texts
from .test_walk import Unfused, assert_identical
from .twin import as_naive, bits

FAST, EXACT = cs.GrammarCoder(), cs.GrammarCoder(exact=True)
LONG_REPEAT = texts.uniform(Random(0), 10_000) * 2  # no pair widens to it, so its fit needs a suffix sort


@pytest.fixture
def fast_throughout(monkeypatch):
    """Leave nothing to the exact method, so that short texts can test the other."""
    for module in ("coder", "fitting"):
        monkeypatch.setattr(f"compstruct.coders.grammar.{module}.EXACT_UP_TO", 3)
    monkeypatch.setattr("compstruct.coders.grammar.fitting._DENSE_RULES", 0)


def prose(size, seed=0):
    """Words of Zipfian frequency, in phrases that recur."""
    rng = Random(seed)
    words = [[*word, 26] for word in texts.library(rng, 1500, 2, 9, symbols=26)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    phrases = [
        [s for word in rng.choices(words, weights, k=rng.randint(1, 3)) for s in word]
        for _ in range(size // 8)
    ]
    return texts.drawn_from(rng, size, phrases)


def total_bits(grammar):
    return grammar.model_bits + grammar.data_bits


@pytest.mark.parametrize("kind", texts.KINDS)
def test_a_fast_grammar_expands_to_its_input_and_has_the_stated_code_length(kind, fast_throughout):
    for text in texts.samples([kind], [4, 9, 130, 700, 6000]):
        grammar = cs.fit(text, coder=FAST)
        assert (grammar.method, grammar.expand()) == ("fast", text)
        assert (grammar.model_bits, grammar.data_bits) == bits(naive.code_length(as_naive(grammar)))


@pytest.mark.parametrize("kind", texts.STRUCTURED)
def test_each_fast_rule_shortens_the_code_by_exactly_its_gain(kind, fast_throughout):
    for text in texts.samples([kind], [400, 1200]):
        grammar = cs.fit(text, coder=FAST)
        rules, residual = as_naive(grammar)
        assert rules
        for last in reversed(range(len(rules))):  # undo the rules in turn
            shorter = sum(naive.code_length(naive.Grammar(rules[: last + 1], residual)))
            residual = tuple(
                s for old in residual for s in (rules[last] if old == naive.Name(last) else [old])
            )
            longer = sum(naive.code_length(naive.Grammar(rules[:last], residual)))
            assert 0 < grammar.gains[last] == pytest.approx(longer - shorter, abs=1e-7)


def after_the_first_round(text, **settings):
    codes = np.unique(text, return_inverse=True)[1].astype(np.int32)
    workspace = kernel_calls.grammar_workspace(codes, **settings)
    workspace.load(codes, None)
    return workspace, workspace.round(None, 2**31 - 1, 0)[1]


@pytest.mark.parametrize("candidates", [1, 5, 192])
def test_a_round_without_a_sort_makes_the_rules_of_a_round_with_one(candidates):
    spared = 0
    for text in [prose(6000), *texts.samples(texts.KINDS, [150, 2000])]:
        (ours, left), (theirs, _) = (after_the_first_round(text, repeat_candidates=candidates) for _ in "ab")
        made = 1
        while made:
            limits = int(0.8 * left), 0
            outcome = ours.round_without_sort(*limits)
            spared += outcome is not None
            made, left = theirs.round(kernel_calls.sorted_suffixes(theirs), *limits)
            assert (outcome or ours.round(kernel_calls.sorted_suffixes(ours), *limits)) == (made, left)
            np.testing.assert_equal(ours.grammar(), theirs.grammar())
    assert spared > 40


def test_prose_needs_no_sort_but_a_long_repeat_does():
    assert after_the_first_round(prose(20_000))[0].round_without_sort(0, 0) is not None
    assert after_the_first_round(LONG_REPEAT)[0].round_without_sort(0, 0) is None


def test_the_index_that_is_carried_from_round_to_round_misses_no_pair():
    for text in [prose(3000), *texts.samples(texts.STRUCTURED, [1500])]:
        workspace = kernel_calls.grammar_workspace(codes := np.array(text, np.int32), plain=True)
        workspace.load(codes, None)
        for least in range(len(text), 0, -100):
            workspace.round(None, 0, least)
        while workspace.round(None, 0, 0)[0]:
            pass
        assert not cs.fit(workspace.grammar()[2], coder=cs.GrammarCoder(plain=True)).rules


def test_the_fast_code_is_within_a_percent_of_the_exact_one():
    text = prose(16_000)
    assert total_bits(cs.fit(text, coder="grammar")) == pytest.approx(
        total_bits(cs.fit(text, coder=EXACT)), rel=0.01
    )


def test_the_fast_method_mostly_finds_the_exact_grammar(fast_throughout):
    samples = texts.samples([texts.motifs, texts.nested, texts.runs, texts.large_alphabet], [300], 10)
    assert sum(
        cs.fit(text, coder="grammar").rules == cs.fit(text, coder=EXACT).rules for text in samples
    ) >= 0.8 * len(samples)


def test_the_sparse_alignment_prices_like_the_dense_one(monkeypatch):
    halves = np.split(np.array(prose(16_000)), 2)
    prices = []
    for rules in (0, 10**6):
        monkeypatch.setattr("compstruct.coders.grammar.fitting._DENSE_RULES", rules)
        prices.append(cs.join_bits(halves, coder="grammar"))
    assert prices[0] == pytest.approx(prices[1], rel=0.05)


def test_no_fast_rule_spans_a_boundary(fast_throughout):
    for text in texts.samples(texts.STRUCTURED, [3000]):
        boundaries = texts.inner_cuts(Random(0), len(text), 40)
        grammar = cs.fit(text, coder=FAST, boundaries=boundaries)
        assert grammar.expand() == text
        for rule, length in enumerate(grammar.lengths):
            starts = grammar.positions(rule)[:, None]
            assert not ((starts < boundaries) & (boundaries < starts + length)).any()


def test_the_fast_plain_grammar_leaves_no_pair_twice(fast_throughout):
    for text in texts.samples(texts.KINDS, [1500]):
        grammar = cs.fit(text, coder=cs.GrammarCoder(plain=True))
        assert grammar.expand() == text
        assert not cs.fit(grammar.residual, coder=cs.GrammarCoder(exact=True, plain=True)).rules


def test_results_name_their_method():
    text = prose(16_400)
    assert [cs.fit(text[:size], coder="grammar").method for size in (4096, 4097)] == ["exact", "fast"]
    assert cs.fit(text[:5000], coder=EXACT).method == "exact"
    assert cs.profile(text[:16_384], coder="grammar").methods == ("exact",) * 10 + ("fast",) * 2
    assert cs.profile(text[:8193], coder="grammar").methods[-3:] == ("exact", "mixed", "fast")
    assert repr(cs.profile(text[:5000], coder="grammar")).endswith("fast")


def test_levels_below_the_threshold_are_the_exact_ones_and_those_above_are_near():
    text = prose(16_384)
    default, exact = cs.profile(text, coder="grammar").levels, cs.profile(text, coder=EXACT).levels
    np.testing.assert_array_equal(default[:-2], exact[:-2])
    assert (default[-2:] < 1.1 * exact[-2:]).all()
    assert (default[-2:] > 0.9 * exact[-2:]).all()


def test_an_unrelated_half_makes_no_spike_at_the_threshold():
    """Where the methods chose differently, exact parts under a fast whole would count that as novel."""
    half = prose(4096)
    silent = list(range(100, 100 + len(half)))  # all distinct, so it has no rules
    tree = cs.Tree.from_sizes([len(half), len(half)])
    fast, exact = (cs.profile(half + silent, tree=tree, coder=coder).bits[0] for coder in (FAST, EXACT))
    assert fast - exact < 0.02 * cs.fit(half, coder="grammar").model_bits


def test_a_fast_grammar_given_itself_costs_nothing(fast_throughout):
    for text in [prose(9000), *texts.samples(texts.STRUCTURED, [5000])]:
        [grammar] = FAST.fit([np.unique(text, return_inverse=True)[1]])
        assert FAST.join([grammar], [[cs.Part(grammar, (slice(None),))]]) == 0


@pytest.mark.parametrize("coder", [FAST, EXACT], ids=["fast", "exact"])
def test_the_long_walk_equals_the_generic_walk_on_any_threads(coder):
    batch = [prose(8193), *texts.samples([texts.nested, texts.periodic], [8193])]
    expected = cs.profiles(batch, coder=Unfused(coder))
    for workers in (1, 3):
        assert_identical(cs.profiles(batch, coder=coder, workers=workers), expected)


def test_the_long_walk_takes_uneven_trees_and_boundaries():
    text, tree = prose(12_000), cs.Tree.from_sizes([[5000, 100], 3, [[2000, 2500], [397, 2000]]])
    options = {"tree": tree, "boundaries": [50, 5000, 7777]}
    assert_identical(
        cs.profile(text, coder="grammar", **options),
        cs.profile(text, coder=Unfused(cs.GrammarCoder()), **options),
    )


def test_exact_refuses_hours_of_work_with_an_estimate():
    with pytest.raises(ValueError, match=r"would take it [\d.]+ hours"):
        cs.profile(np.zeros(5_000_000, np.uint8), coder=EXACT)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_sort_suffixes_after_its_parent():
    text = LONG_REPEAT
    expected = cs.fit(text, coder="grammar").model_bits
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(cs.fit, [text], {"coder": FAST}).get(60).model_bits == expected


@pytest.mark.skipif(
    sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""), reason="reads VmPeak"
)
def test_a_long_fit_reserves_little_more_address_space_than_it_needs():
    script = """
import re, numpy as np, compstruct as cs
def peak():
    return 1024 * int(re.search(r"VmPeak:\\s*(\\d+)", open("/proc/self/status").read())[1])
x = np.random.default_rng(0).integers(4, size=2**21, dtype="u1")
cs.fit(x[:10_000], coder="grammar")
before = peak()
cs.fit(x, coder="grammar")
print((peak() - before) // len(x))
"""
    environment = os.environ | {"MALLOC_ARENA_MAX": "1"}  # each further arena reserves 128 MiB
    assert int(subprocess.check_output([sys.executable, "-c", script], env=environment)) < 220
