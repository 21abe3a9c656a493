"""A profile's patterns. tests/core/test_scales.py compares their scales and bits with the twin's."""

import pickle
from collections import Counter
from math import log2

import numpy as np
import pytest

import compstruct as cs
from tests.api.test_objects import FORMS, TEXT
from tests.coders.grammar import texts
from tests.coders.grammar.test_long import prose
from tests.toy import ExplainingPairCoder

SAMPLES = [*texts.samples(texts.STRUCTURED, [200]), prose(6_000)]


def described(profile):
    return [(p.index, p.length, p.scale, p.bits, p.saved_bits, p.places.tolist()) for p in profile.patterns]


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_each_has_its_text_at_every_place_and_is_made_of_its_body(coder):
    for x in SAMPLES:
        patterns = cs.profile(x, coder=coder).patterns
        text_of = {cs.RuleName(pattern.index): pattern.text for pattern in patterns}
        assert len(patterns) == len(cs.fit(x, coder=coder).rules) > 0
        for pattern in patterns:
            assert all(x[start:stop] == pattern.text for start, stop in pattern.places)
            assert [s for part in pattern.body for s in text_of.get(part, [part])] == pattern.text
            assert len(pattern.text) == pattern.length <= pattern.scale <= np.ptp(pattern.places)


@pytest.mark.parametrize("tree", [None, cs.BalancedTree(), cs.ChainTree()])
@pytest.mark.parametrize("coder", [None, "growth,distinct=false"])
def test_their_bits_add_up_to_the_profiles(coder, tree):
    for x in SAMPLES:
        profile = cs.profile(x, coder=coder, tree=tree)
        assert sum(pattern.bits for pattern in profile.patterns) == profile.bits.sum()


def code_length(bodies, residual):
    counts = Counter([*bodies, *residual, *(symbol for body in bodies.values() for symbol in body)])
    return sum(count * log2(counts.total() / count) for count in counts.values())


def test_saved_bits_are_what_the_code_grows_by_if_the_rule_is_written_out():
    for x in SAMPLES:
        grammar, patterns = cs.fit(x), cs.profile(x).patterns
        bodies = {cs.RuleName(index): body for index, body in enumerate(grammar.rules)}
        length = code_length(bodies, grammar.residual)
        assert length == pytest.approx(grammar.model_bits + grammar.data_bits)
        saved = [pattern.saved_bits for pattern in patterns]
        assert saved == sorted(saved, reverse=True)
        for pattern in patterns[:10] + patterns[-10:]:
            name = cs.RuleName(pattern.index)

            def written_out(line, name=name, body=pattern.body):
                return [s for symbol in line for s in (body if symbol == name else [symbol])]

            others = {other: written_out(body) for other, body in bodies.items() if other != name}
            longer = code_length(others, written_out(grammar.residual))
            assert pattern.saved_bits == pytest.approx(longer - length, abs=1e-3)


@pytest.mark.parametrize("x", FORMS.values(), ids=FORMS)
def test_they_are_in_the_inputs_own_type(x):
    profile = cs.profile(x)
    assert described(profile) == described(cs.profile(TEXT)) != []
    for pattern in profile.patterns:
        assert type(pattern.text) is type(x)
        assert all(list(x[start:stop]) == list(pattern.text) for start, stop in pattern.places)
        assert all(isinstance(s, cs.RuleName) or s in list(pattern.text) for s in pattern.body)
        assert f"scale {pattern.scale}" in repr(pattern)


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_they_hold_no_placeholder_and_span_no_boundary(coder):
    x = "__" + (TEXT + "_" * 9).replace(";", "_") * 3
    patterns = cs.profile(x, coder=coder, placeholders="_", boundaries=[12]).patterns
    assert patterns
    for pattern in patterns:
        assert "_" not in pattern.text
        assert set(pattern.text) >= {s for s in pattern.body if isinstance(s, str)}
        assert all(x[start:stop] == pattern.text and not start < 12 < stop for start, stop in pattern.places)
        assert pattern.scale in [
            len(x[a:b].replace("_", "")) for a, _ in pattern.places for _, b in pattern.places
        ]


def test_those_of_a_batch_and_of_a_pickle_are_the_same_though_the_input_changes():
    batch = np.array(texts.samples([texts.nested], [200], 2)) - 5
    expected = cs.profile(batch[1].copy())
    kept = [cs.profile(batch[1]), cs.profiles(batch)[1], cs.profiles(list(batch))[1]]
    kept += [pickle.loads(pickle.dumps(kept[0])), pickle.loads(pickle.dumps(cs.profiles(batch)))[1]]
    batch[:] = 0
    text = expected.patterns[0].text.tolist()
    for profile in kept:
        assert described(profile) == described(expected) != []
        assert profile.patterns[0].text.tolist() == text
    assert described(pickle.loads(pickle.dumps(expected))) == described(expected)
    assert pickle.loads(pickle.dumps(expected.patterns[0])).text.tolist() == text


def test_they_index_and_print_like_a_list():
    patterns = cs.profile(SAMPLES[-1]).patterns
    assert [p.index for p in patterns[-2:]] == [patterns[-2].index, patterns[len(patterns) - 1].index]
    with pytest.raises(IndexError, match=f"no pattern {len(patterns)}"):
        patterns[len(patterns)]
    first, *_, last = repr(patterns).splitlines()
    assert (first, last) == (f"{len(patterns)} patterns", f"  ... and {len(patterns) - 10} more")
    none = cs.profile("abcdefgh").patterns
    assert (list(none), repr(none)) == ([], "0 patterns")


@pytest.mark.parametrize(
    ("x", "coder", "message"),
    [(TEXT, "context", "no rules to show"), (TEXT, ExplainingPairCoder(), "PairCoder list no patterns")],
)
def test_a_coder_without_a_grammar_has_none(x, coder, message):
    with pytest.raises(TypeError, match=message):
        _ = cs.profile(x, coder=coder).patterns
