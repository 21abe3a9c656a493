"""Agreement with the paper's own code, as recorded in tests/parity."""

import json
from itertools import chain
from pathlib import Path
from statistics import fmean

import pytest

import compstruct as cs
from tests import naive

from .twin import as_naive

RECORDS = [
    json.loads(line) for line in (Path(__file__).parents[2] / "parity/strings.jsonl").read_text().splitlines()
]
TEXTS = [record["text"] for record in RECORDS]


def recorded(value):
    """The file keeps three decimals."""
    return pytest.approx(value, abs=0.002)


def written(grammar):
    return [
        " ".join(f"R{s.rule}" if isinstance(s, naive.Name) else s for s in body) for body in grammar.rules
    ]


def certain_joins(record):
    return [join for join in range(31) if join not in record["chance"]]


def test_root_grammars_are_the_authors():
    for record in RECORDS:
        grammar = cs.fit(record["text"], coder="grammar")
        assert written(as_naive(grammar)) == record["rules"], record["text"]
        assert (grammar.model_bits, grammar.data_bits) == recorded(
            (record["model_bits"], record["data_bits"])
        )


def test_joins_cost_what_the_authors_found():
    # No join in the file has best assignments that tie at different prices, so none needs an allowance.
    joins = [
        (line, join, bits[join], record["bits"][join])
        for line, (record, bits) in enumerate(
            zip(RECORDS, cs.profiles(TEXTS, coder="grammar").bits, strict=True), 1
        )
        for join in certain_joins(record)
    ]
    assert len(joins) == 6200 - 13
    assert [(line, join) for line, join, ours, theirs in joins if ours != recorded(theirs)] == []


def test_mean_score_is_within_one_percent_of_the_authors():
    assert cs.score(TEXTS, coder="grammar").mean() == pytest.approx(
        fmean(record["score"] for record in RECORDS), rel=0.01
    )


def test_scores_are_the_authors_where_no_join_is_left_to_chance():
    certain = [record for record in RECORDS if not record["chance"]]
    scores = cs.score([record["text"] for record in certain], coder="grammar")
    assert scores == pytest.approx([record["score"] for record in certain], abs=1e-5)


def test_structure_objective_is_the_authors_model_bits():
    assert cs.score(TEXTS, coder="grammar", objective="structure") == recorded(
        [record["model_bits"] for record in RECORDS]
    )


@pytest.mark.parametrize("line", range(0, 200, 20))
def test_twin_agrees_with_the_authors_too(line):
    record = RECORDS[line]
    assert written(naive.fit(record["text"])) == record["rules"]
    prices = naive.profile(record["text"], chain.from_iterable(naive.joins(128)))
    for join in certain_joins(record):
        assert prices[join] == recorded([record["bits"][join]])
