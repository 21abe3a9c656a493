"""Joins that explain themselves, and grammars that can be exported."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest

import compstruct as cs

from . import texts
from .test_long import prose
from .test_walk import Unfused, each_coder

TEXT = "the cat sat on the mat; the cat sat on the hat; a cat, a mat, a hat"


def root_rules(left, right):
    tree = cs.Tree.from_sizes([len(left), len(right)])
    return cs.profile(left + right, coder="grammar", tree=tree, boundaries=[len(left)]).joins[0].rules


def test_a_block_in_each_half_is_new():
    [rule] = root_rules("12abcdefgh", "abcdefgh34")
    assert (rule.status, rule.text, rule.edits, rule.positions.tolist()) == ("new", "abcdefgh", 8, [2, 10])
    assert (rule.source_part, rule.source_text) == (None, None)


def test_a_rule_of_one_half_is_reused():
    [rule] = root_rules("0123456789", "abcdefghXabcdefgh")
    assert (rule.status, rule.bits, rule.source_part, rule.source_text) == ("reused", 0, 1, "abcdefgh")


def test_a_rule_that_the_other_half_shortens_is_modified():
    rule = root_rules("abcdefghi1abcdefghi", "2abcdefgh3")[0]
    assert (rule.status, rule.text, rule.source_text, rule.edits) == ("modified", "abcdefgh", "abcdefghi", 1)


@pytest.mark.parametrize("boundaries", [None, [100, 333]])
def test_rules_add_up_to_their_join_and_stand_where_they_say(boundaries):
    for text in [*texts.samples(texts.STRUCTURED, [400]), prose(9000)]:
        for join in cs.profile(text, coder="grammar", boundaries=boundaries).joins[-7:]:
            assert sum(rule.bits for rule in join.rules) == pytest.approx(join.bits)
            for rule in join.rules:
                assert len(rule.positions) >= 2
                assert join.span[0] <= rule.positions[0] < rule.positions[-1] + len(rule.text) <= join.span[1]
                words = rule.text
                assert all(text[at : at + len(words)] == words for at in rule.positions)


@each_coder
def test_joins_know_their_place(name):
    profile = cs.profile(TEXT, coder=name)
    assert [join.bits for join in profile.joins] == profile.bits.tolist()
    assert [join.level for join in profile.joins] == [0] * 8 + [1] * 4 + [2] * 2 + [3]
    assert (profile.joins[-1].span, profile.joins[-1].parts) == ((0, 67), ((0, 33), (33, 67)))
    with pytest.raises(IndexError, match="no join 15"):
        profile.joins[15]


@each_coder
def test_a_joins_share_is_the_scores_elasticity(name):
    profile = cs.profile(prose(1000), coder=name, p=0.5)
    assert sum(join.share for join in profile.joins) == pytest.approx(1)
    top = profile.joins.top(5)
    assert [join.share for join in top] == sorted((join.share for join in profile.joins), reverse=True)[:5]
    for join in top:
        levels = profile.levels.copy()
        size = np.ptp(join.span) * profile.tree.level_joins[join.level] if name == "grammar" else 1000
        levels[join.level] += 1e-6 * join.bits / size
        score = (np.sum(levels**0.5) / np.log2(1000 / 4)) ** 2
        assert score / profile.score - 1 == pytest.approx(1e-6 * join.share, rel=1e-3)
    assert cs.profile("abcdefghijklmnop", coder=name).joins.top(3) == []


@each_coder
def test_a_profile_still_explains_after_its_input_changes_and_after_a_pickle(name):
    batch = np.array(texts.samples([texts.nested], [128], 2)) - 5

    def rule_texts(profile):
        return [rule.text.tolist() for join in profile.joins for rule in join.rules]

    expected = rule_texts(cs.profile(batch[1].copy(), coder=name))
    kept = [
        cs.profile(batch[1], coder=name),
        cs.profiles(batch, coder=name)[1],
        cs.profiles((row for row in batch), coder=name)[1],
    ]
    batch[:] = 0
    for profile in [*kept, pickle.loads(pickle.dumps(kept[0]))]:
        assert rule_texts(profile) == expected != []


def test_another_coders_joins_have_spans_but_no_rules():
    join = cs.profile(TEXT, coder=Unfused(cs.GrammarCoder())).joins[-1]
    assert join.span == (0, 67)
    with pytest.raises(TypeError, match="coder has no rules to show"):
        _ = join.rules


@pytest.mark.parametrize(
    "x",
    [
        TEXT + "\ud800",
        TEXT.encode(),
        [("R0", 1), "R0", None, 0, "0", True] * 9,
        np.array(list(TEXT.encode()), np.uint64) + np.uint64(2**63),
        -np.array(list(TEXT.encode())),
        "abc",
        np.array([True, False, False] * 9),
    ],
    ids=["text", "bytes", "tokens", "unsigned", "negative", "no rules", "bool"],
)
@each_coder
def test_a_grammar_survives_json(x, name):
    grammar = cs.fit(x, coder=name)
    again = cs.Grammar.from_json(grammar.to_json())
    assert (again.rules, again.residual, repr(again)) == (grammar.rules, grammar.residual, repr(grammar))
    assert type(again.expand()) is type(x)
    assert list(again.expand()) == list(x)


def test_other_tokens_are_exported_as_their_repr():
    assert json.loads(cs.fit([Fraction(1, 2), np.int8(3)]).to_json())["alphabet"] == ["Fraction(1, 2)", 3]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "upgrade"),
        ({"kind": "cppn"}, "of kind"),
        ({"residual": [99]}, "99"),
        ({"residual": []}, "length of the residual"),
        ({"alphabet": [1, 2]}, "alphabet does not suit"),
        ({"sequence": "bytes", "alphabet": [256]}, "alphabet does not suit"),
        ({"sequence": "integers", "alphabet": [-1, 2**63]}, "alphabet does not suit"),
        ({"sequence": "tokens", "alphabet": [{}]}, "no token"),
        ({"residual": [True]}, "holds True"),
        ({"residual": {"R0": 1}}, "residual must be a list"),
        ({"rules": [7]}, "a rule must be an object"),
        ({"model_bits": float("nan")}, "model_bits must be a finite number"),
        ({"rules": [{"body": ["R0"], "gain": 1}]}, "no earlier rule"),
        ({"rules": [{"body": [f"R{i - 1}" if i else 0] * 2, "gain": 1} for i in range(64)]}, "at most"),
    ],
)
def test_a_damaged_grammar_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        cs.Grammar.from_json(json.dumps(json.loads(cs.fit(TEXT).to_json()) | changes))


@each_coder
def test_the_graph_has_each_rule_and_use_and_keeps_text_as_text(name):
    [text] = texts.samples([texts.nested], [600])
    grammar = cs.fit(text, coder=name)
    dot = grammar.to_dot()
    assert dot.count(" uses\\n") == len(grammar.rules)
    uses = {(r, s.index) for r, body in enumerate(grammar.rules) for s in body if isinstance(s, cs.RuleName)}
    assert dot.count(" -> ") == len(uses) > 0
    assert all(f"R{a} -> R{b}" in dot for a, b in uses)
    assert 1 <= grammar.to_dot(top=1).count(" uses\\n") < len(grammar.rules)
    assert r"""uses\n'\"];\\\\N&amp;lt;\\n'"];""" in cs.fit('"];\\N&lt;\n'.join("12345"), coder=name).to_dot()
