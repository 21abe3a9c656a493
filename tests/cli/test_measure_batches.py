import pickle
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from compstruct.cli.measure import measure_all, measure_one
from compstruct.cli.measure_options import MeasureOptions
from compstruct.io.records import Failure
from compstruct.report.json import result_fields

WORDS = ["the cat ", "the rat ", "sat on ", "a mat ", "and "]
TEXT = "".join(np.random.default_rng(0).choice(WORDS, 150))


def record(sequence):
    return cs.Record(
        sequence=sequence, source="s", name="n", format="text", unit="char", encoding=None, notes=()
    )


def shipped(thing):
    return pickle.loads(pickle.dumps(thing))


def test_options_inputs_and_results_survive_pickling():
    options = MeasureOptions(null=5, kmer=2, seed=3, explain=True, grammar=Path("g.json"), tree="balanced")
    result = shipped(measure_one(shipped(record(TEXT)), shipped(options)))
    expected = cs.significance(TEXT, surrogates=5, k=2, seed=3, tree=cs.BalancedTree())
    assert result.significance.null_scores.tolist() == expected.null_scores.tolist()
    assert result_fields(result)["joins"] == result_fields(measure_one(record(TEXT), options))["joins"] != []
    assert result.patterns[0].text == expected.profile.patterns[0].text
    assert result.grammar.expand() == TEXT
    assert shipped(measure_one(record(TEXT), MeasureOptions(window=100))).trailing == len(TEXT) % 100


@pytest.mark.parametrize("workers", [1, 3])
def test_small_large_and_bad_inputs_keep_their_order(workers):
    # With 127 shuffles an input of up to 128 symbols is small, and nine of those fill more than a group.
    texts = [TEXT[:length] for length in [90, 80, 200, 3, *range(119, 129), 150, 50]]
    options = MeasureOptions(null=127)
    unread, *results = measure_all([Failure("a", "b"), *map(record, texts)], options, workers)
    assert unread == Failure("a", "b")
    assert "too short" in results.pop(3).reason
    assert [each.profile.score for each in results] == cs.score(texts[:3] + texts[4:]).tolist()
