import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs

DNA = "".join(np.random.default_rng(0).choice(list("ACGT"), 1024))
GAPPED = DNA[:100] + "N" * 300 + DNA[400:700] + "N" * 40 + DNA[740:]
MOTIF = "GATTACAGGC"


class Recorder:
    """A user's coder, with `fit` and `join` alone. It gets the caller's own symbols, and keeps them."""

    original_symbols = True

    def __init__(self):
        self.seen = []

    def fit(self, objects):
        self.seen += ["".join(map(chr, x)) for x in objects]
        return cs.GrammarCoder().fit([np.unique(x, return_inverse=True)[1] for x in objects])

    def join(self, wholes, parts):
        return [1.0] * len(wholes)


def naive_reduced(cuts, before):
    """Nested cuts without their empty leaves, and without the joins that are left with one part."""
    if not isinstance(cuts[0], list):
        return [before[cuts[0]], before[cuts[1]]] if before[cuts[0]] < before[cuts[1]] else None
    parts = [part for part in (naive_reduced(each, before) for each in cuts) if part]
    return parts if len(parts) > 1 else parts[0] if parts else None


@given(
    st.lists(st.sampled_from(["ab", "abcabc", "N", "NNNNNNNN"]), min_size=12, max_size=40).map("".join),
    st.sampled_from([cs.BalancedTree(), cs.BalancedTree(branching=3, leaf=2), cs.ChainTree(leaf=5)]),
    st.sampled_from([cs.GrowthCoder(), cs.GrammarCoder(), cs.ContextCoder()]),
)
def test_the_rest_is_measured_on_what_is_left_of_an_explicit_tree(middle, tree, coder):
    x = "abcab" + middle + "ab"
    given = tree.tile((len(x),))
    found = cs.profile(x, tree=given, coder=coder, placeholders="N")
    before = [len(x[:i].replace("N", "")) for i in range(len(x) + 1)]
    reduced = cs.Tree.from_cuts(naive_reduced(given.to_cuts(), before))
    cuts = [before[i] for i, symbol in enumerate(x) if symbol == "N"]
    expected = cs.profile(x.replace("N", ""), tree=reduced, coder=coder, boundaries=cuts)
    assert [(before[join.span[0]], before[join.span[1]], join.bits) for join in found.joins] == [
        (*join.span, join.bits) for join in expected.joins
    ]
    assert (found.size, found.model_bits) == (len(x), expected.model_bits)


def test_placeholders_count_in_places_and_not_in_scales():
    word = "".join(map(chr, range(300, 330)))
    found = cs.profile("xy" + word + "N" * 900 + word + "N" * 62, placeholders="N")
    [pattern] = found.patterns
    assert (pattern.text, pattern.places.tolist(), pattern.scale) == (word, [[2, 32], [932, 962]], 60)
    assert found.bits[-1] == found.bits.sum() == pattern.bits > 0


@pytest.mark.parametrize("tree", [None, cs.BalancedTree()])
def test_each_shuffle_is_measured_as_it_would_be_alone(tree):
    x = (MOTIF * 3 + "NNN" + DNA[:9]) * 40
    found = cs.significance(x, k=32, surrogates=3, tree=tree, placeholders="N", workers=2)
    assert_array_equal(found.null_levels, [found.profile.levels] * 3)  # no other order has its 32-mers
    assert found.profile.score > 0


@pytest.mark.parametrize("coder", [None, "grammar", "context", "decodable"])
def test_runs_of_unknown_bases_are_no_structure(coder):
    assert cs.significance(GAPPED, coder=coder, surrogates=19).score_p_value == 0.05
    assert cs.significance(GAPPED, coder=coder, surrogates=19, placeholders="N").score_p_value > 0.05


def test_a_users_coder_never_sees_them_and_shuffles_leave_them_in_place():
    coder, tree = Recorder(), cs.Tree.from_cuts([0, 8, 16])
    cs.significance("abNNNNNcdefghijN", coder=coder, tree=tree, surrogates=9, placeholders="N")
    assert "N" not in "".join(coder.seen)
    assert {len(x) for x in coder.seen} == {3, 7, 10}
    assert len({x for x in coder.seen if len(x) == 10}) == 10


@pytest.mark.parametrize("tree", [None, cs.ChainTree()])
@pytest.mark.parametrize("coder", ["grammar", "growth", "growth,distinct=false"])
def test_rules_keep_their_true_positions(coder, tree):
    x = "NN" + "".join(MOTIF + "N" * n + "T" * (n % 2) for n in range(1, 14))
    found = pickle.loads(pickle.dumps(cs.profile(x, coder=coder, tree=tree, placeholders="N")))
    rules = [rule for join in found.joins for rule in join.rules]
    assert any(MOTIF in rule.text for rule in rules)
    for rule in rules:
        assert "N" not in rule.text + (rule.source_text or "")
        assert all(x.startswith(rule.text, start) for start in rule.positions)
        assert all(token in rule.text for token in rule.body if isinstance(token, str))
    assert_allclose([sum(rule.bits for rule in join.rules) for join in found.joins], found.bits)


def test_a_window_of_placeholders_has_no_score():
    x = MOTIF * 10 + "N" * 160 + MOTIF * 20
    found = cs.windows(x, 64, placeholders="N")
    assert found.starts.tolist() == [0, 64, 256, 320, 384]
    expected = [cs.profile(x[start : start + 64], placeholders="N").score for start in found.starts]
    assert_array_equal(found.score, expected)
    assert min(expected) > 0


def test_placeholders_turn_with_the_sequence():
    x = "N" * 30 + MOTIF * 10
    found = cs.robustness(x, coders=["context"], offsets=[0, 7], placeholders="N")
    assert found.offsets == {n: cs.profile(x[n:] + x[:n], placeholders="N").score for n in (0, 7)}


def test_any_kind_of_sequence_may_have_them():
    x = "-" * 9 + (MOTIF + "NN") * 9
    forms = [(x, "N-"), (list(x), ["N", "-"]), (x.encode(), b"N-"), (np.array(list(x.encode())), {78, 45})]
    for a, b in pairwise(cs.profile(form, placeholders=symbols, boundaries=[14]) for form, symbols in forms):
        assert_array_equal(a.bits, b.bits)
    assert cs.score(["N" * 15 + "A"], placeholders="N").tolist() == [0]


@pytest.mark.parametrize(
    ("x", "placeholders", "error", "message"),
    [
        ("N" * 16, "N", ValueError, "nothing but placeholders"),
        (DNA, ["NN"], TypeError, "single characters"),
        (DNA.encode(), "N", TypeError, "are integers"),
        (np.arange(16), 0, TypeError, "must list symbols"),
    ],
    ids=range(4),
)
def test_bad_placeholders_are_refused(x, placeholders, error, message):
    with pytest.raises(error, match=message):
        cs.profile(x, placeholders=placeholders)
