import compstruct as cs
from compstruct.jobs.explain import SHOWN_POSITIONS, SHOWN_SYMBOLS, explain

from .test_measure import TEXT


def test_summaries_hold_the_costliest_rules_of_the_leading_joins():
    profile = cs.profile(TEXT, coder="grammar")
    for shown, join in zip(explain(profile, joins=4, rules=1), profile.joins.top(4), strict=True):
        assert (shown.span, sum(shown.counts.values())) == (join.span, len(join.rules))
        assert [rule.status for rule in shown.rules] == [status for status, n in shown.counts.items() if n]
        for rule in shown.rules:
            assert rule.bits == max(other.bits for other in join.rules if other.status == rule.status)
            assert all(TEXT.startswith(rule.text, position) for position in rule.positions)


def test_summaries_are_bounded_and_say_what_they_cut():
    rules = [
        rule
        for join in explain(cs.profile(TEXT * 2, coder="grammar"), joins=99, rules=99)
        for rule in join.rules
    ]
    assert max(len(rule.text) for rule in rules) == SHOWN_SYMBOLS < max(rule.length for rule in rules)
    assert max(len(rule.positions) for rule in rules) == SHOWN_POSITIONS < max(rule.uses for rule in rules)


def test_all_joins_are_explained_in_one_call_of_the_coder():
    calls = []

    class Counted(cs.GrammarCoder):
        def explain_joins(self, codes, tree, joins, *, boundaries):
            calls.append(len(joins))
            return super().explain_joins(codes, tree, joins, boundaries=boundaries)

    explain(cs.profile(TEXT, coder=Counted()), joins=4, rules=1)
    assert calls == [4]
