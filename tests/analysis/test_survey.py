import pickle

import numpy as np
import pytest

import compstruct as cs
from compstruct.io.records import Failure
from compstruct.jobs import measure as sweep_module
from compstruct.jobs.details import SHOWN_POSITIONS, SHOWN_SYMBOLS, highlights
from compstruct.jobs.measure import MeasureOptions

WORDS = ["the cat ", "the rat ", "sat on ", "a mat ", "and "]
TEXT = "".join(np.random.default_rng(0).choice(WORDS, 150))


def record(sequence):
    return cs.Record(
        sequence=sequence, source="s", name="n", format="text", unit="char", encoding=None, notes=()
    )


def shipped(thing):
    return pickle.loads(pickle.dumps(thing))


def test_a_survey_its_input_and_its_result_survive_pickling():
    survey = MeasureOptions(null=5, kmer=2, seed=3, explain=True, grammar=True)
    result = shipped(shipped(survey)(shipped(record(TEXT))))
    expected = cs.significance(TEXT, surrogates=5, k=2, seed=3)
    assert result.significance.null_scores.tolist() == expected.null_scores.tolist()
    assert result.highlights == survey(record(TEXT)).highlights != ()
    assert result.grammar.expand() == TEXT
    assert shipped(MeasureOptions(window=100)(record(TEXT))).trailing == len(TEXT) % 100


@pytest.mark.parametrize("workers", [1, 3])
def test_a_sweep_keeps_the_order_of_small_large_and_bad_inputs(monkeypatch, workers):
    monkeypatch.setattr(sweep_module, "_SMALL", 100)
    monkeypatch.setattr(sweep_module, "_GROUP", 150)
    texts = [TEXT[:length] for length in [90, 80, 70, 500, 3, 60, 400, 50]]
    unread, *results = sweep_module.sweep(
        MeasureOptions(workers=workers), [Failure("a", "b"), *map(record, texts)]
    )
    assert unread == Failure("a", "b")
    assert "too short" in results.pop(4).reason
    assert [each.profile.score for each in results] == cs.score(texts[:4] + texts[5:]).tolist()


def test_highlights_hold_the_costliest_rules_of_the_leading_joins():
    profile = cs.profile(TEXT)
    for shown, join in zip(highlights(profile, joins=4, rules=1), profile.joins.top(4), strict=True):
        assert (shown.span, sum(shown.counts.values())) == (join.span, len(join.rules))
        assert [rule.status for rule in shown.rules] == [status for status, n in shown.counts.items() if n]
        for rule in shown.rules:
            assert rule.bits == max(other.bits for other in join.rules if other.status == rule.status)
            assert all(TEXT.startswith(rule.text, position) for position in rule.positions)


def test_highlights_are_bounded_and_say_what_they_cut():
    rules = [rule for join in highlights(cs.profile(TEXT * 2), joins=99, rules=99) for rule in join.rules]
    assert max(len(rule.text) for rule in rules) == SHOWN_SYMBOLS < max(rule.length for rule in rules)
    assert max(len(rule.positions) for rule in rules) == SHOWN_POSITIONS < max(rule.uses for rule in rules)
