"""Full edit distance and refined alignment."""

from random import Random

import numpy as np
import pytest

import compstruct as cs
from tests.naive import Settings
from tests.naive.joining import levenshtein

from . import texts
from .test_joining import assert_same_price, fitted, price, split
from .test_long import prose
from .twin import assert_same_profile, bits, coder

FULL, REFINED, BOTH = (
    Settings(levenshtein=True),
    Settings(refine=True),
    Settings(levenshtein=True, refine=True),
)


def edits(x, y):
    """Between two bodies, as the kernel counts them; at most those of writing x afresh."""
    grammars = [
        cs.Grammar(*(np.array(a, np.int32) for a in ([0, len(body)], body, [-1])), np.ones(1), 0, 0, "exact")
        for body in (x, y)
    ]
    return round(price(grammars[0], grammars[1:], FULL) / np.log2(1 + len(set(x))))


def test_edit_distance_matches_twin():
    rng = Random(0)
    for _ in range(1000):
        x, y = texts.library(rng, 2, 2, rng.choice([4, 12, 30]), symbols=rng.choice([2, 3, 8]))
        assert edits(x, y) == min(len(x), levenshtein(x, y)), (x, y)


def test_long_bodies_may_drift_apart_by_2048_places():
    body = list(range(20_000))
    assert edits(body, body[:5000] + body[5003:15_000] + [0] + body[15_000:]) == 4
    assert edits(body, body[:9000] + body[9000 + 2048 :]) == 2048
    assert edits(body, body[:9000] + body[9000 + 2049 :]) > 9000
    assert edits(body, body[:15_000]) == 5000


@pytest.mark.parametrize("settings", [FULL, REFINED, BOTH], ids=["levenshtein", "refine", "both"])
@pytest.mark.parametrize("changes", [{}, {"plain": True, "exhaustive": 0}], ids=["paper", "deep"])
def test_join_matches_twin(settings, changes):
    changed, settings = 0, settings._replace(**changes)
    for i, text in enumerate(texts.samples([texts.motifs, texts.nested, texts.runs], [60, 150], 3)):
        whole, *parts = fitted([text, *split(text, 2 + i % 2)], settings)
        changed += assert_same_price(whole, parts, settings) != price(whole, parts, Settings(**changes))
    assert changed, "these texts do not test the setting"


def test_the_fused_walk_matches_twin():
    assert_same_profile(texts.nested(Random(1), 128), BOTH)


@pytest.mark.parametrize("settings", [FULL, REFINED], ids=["levenshtein", "refine"])
def test_long_grammars_get_cheaper_and_still_cost_nothing_given_themselves(settings):
    text = prose(40_000)
    whole, *parts = fitted([text, *split(text, 2)])
    assert len(whole.rules) > 256  # so the alignment is sparse
    assert price(whole, parts, settings) < price(whole, parts)
    assert price(whole, [whole], settings) == 0


def test_refining_raises_no_price_and_explanations_follow_it():
    batch = texts.samples(texts.STRUCTURED, [400], 3)
    paper, refined = cs.profiles(batch, coder="grammar"), cs.profiles(batch, coder=coder(REFINED))
    assert (refined.bits <= paper.bits).all()
    lowered = [refined[i].joins[j] for i, j in np.argwhere(refined.bits < paper.bits)]
    assert lowered
    for join in lowered:
        assert sum(rule.bits for rule in join.rules) == bits(join.bits)


@pytest.mark.parametrize("kind", texts.STRUCTURED)
def test_sparse_refinement_raises_no_price(kind, monkeypatch):
    monkeypatch.setattr("compstruct.coders.grammar.coder.EXACT_UP_TO", 3)
    monkeypatch.setattr("compstruct.coders.grammar.fitting._DENSE_RULES", 0)
    deep = Settings(plain=True, exhaustive=0)
    for text in texts.samples([kind], [30, 300, 3000], 2):
        whole, *parts = fitted([text, *split(text, 3), [0]], deep)
        assert price(whole, parts, deep._replace(refine=True)) <= price(whole, parts, deep)
