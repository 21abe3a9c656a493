from itertools import accumulate, chain, permutations
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs
from tests.coders.grammar import texts
from tests.toy import PairCoder


def lessons(seed, count):
    rng = Random(seed)
    words = texts.library(rng, 10, 5, 8)
    return [texts.drawn_from(rng, rng.randint(25, 45), rng.sample(words, 5)) for _ in range(count)]


def added(items):
    """By the definition: a profile on the chain of the items, with a boundary between each two."""
    cuts = [0, *accumulate(map(len, items))]
    return [
        0,
        *cs.profile(
            list(chain(*items)), coder="grammar", tree=cs.ChainTree().over(cuts), boundaries=cuts
        ).bits,
    ]


def test_each_item_adds_the_bits_of_its_join_with_all_before():
    items = lessons(0, 9)
    found = cs.curriculum(items, coder="grammar")
    assert (found.method, found.order.tolist()) == ("given", list(range(9)))
    assert_allclose(found.bits, added(items))
    assert found.total == pytest.approx(sum(added(items)))
    assert found.total > 0


class Unbounded:
    """The grammar coder, less its keyword for boundaries."""

    def fit(self, objects):
        return cs.GrammarCoder().fit(objects)

    def join(self, wholes, parts):
        return cs.GrammarCoder().join(wholes, parts)


@pytest.mark.parametrize("coder", [None, "grammar", Unbounded()])
def test_no_rule_spans_two_items(coder):
    assert cs.join_bits(["abcdefZabc", "def"], coder=coder) > 0
    assert cs.curriculum(["abcdefZabc", "def"], coder=coder).total == 0
    assert cs.curriculum(["abcdefZ", "abcdef"], coder=coder).total > 0


@pytest.mark.parametrize("seed", range(2))
def test_the_exact_search_finds_the_best_of_all_orderings(seed):
    items = lessons(seed, 5)
    totals = {order: sum(added([items[i] for i in order])) for order in permutations(range(5))}
    found = cs.curriculum(items, coder="grammar", order="best")
    assert found.method == "exact"
    assert found.total == pytest.approx(totals[tuple(found.order)])
    assert found.total == pytest.approx(max(totals.values()))


def test_the_greedy_search_starts_with_the_best_pair_and_takes_the_best_next():
    items = lessons(1, 13)
    found = cs.curriculum(items, coder="grammar", order="best")
    ordered = [items[i] for i in found.order]
    assert (found.method, sorted(found.order)) == ("greedy", list(range(13)))
    assert_allclose(found.bits, added(ordered))
    assert found.bits[1] == pytest.approx(max(added(pair)[1] for pair in permutations(items, 2)))
    for turn in range(2, 13):
        assert found.bits[turn] == pytest.approx(
            cs.next_item(ordered[:turn], ordered[turn:], coder="grammar").bits.max()
        )


def test_a_count_ends_the_order_early_and_a_search_chooses_among_all():
    items = lessons(2, 5)
    best = max(sum(added(list(own))) for own in permutations(items, 3))
    assert cs.curriculum(items, coder="grammar", order="exact", count=3).total == pytest.approx(best)
    assert_allclose(cs.curriculum(items, coder="grammar", order="given", count=3).bits, added(items[:3]))
    found = cs.curriculum(items, coder="grammar", count=3)
    assert found.method == "greedy"
    assert_allclose(found.bits, added([items[i] for i in found.order]))
    assert found.bits[1] == pytest.approx(max(added(pair)[1] for pair in permutations(items, 2)))
    assert cs.curriculum(items, coder="grammar", order="best", count=1).bits.tolist() == [0]


def test_the_greedy_search_never_spoils_a_good_order():
    items = lessons(1, 5)
    exact = cs.curriculum(items, coder="grammar", order="exact")
    assert cs.curriculum(items, coder="grammar", order="greedy").total < exact.total
    assert (
        cs.curriculum([items[i] for i in exact.order], coder="grammar", order="greedy").total == exact.total
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_phrase_of_known_motifs_beats_noise_and_more_of_the_same(seed):
    rng = Random(seed)
    words = texts.library(rng, 6, 6, 6, symbols=26)
    phrase = list(chain(*rng.sample(words, 6)))

    def lesson(rounds):
        drawn = [word for _ in range(rounds) for word in rng.sample(words, 6)]
        return [symbol for word in drawn for symbol in word + texts.uniform(rng, 2, 26)]

    history = [lesson(4), lesson(4), phrase]
    candidates = [texts.uniform(rng, 48, 26), lesson(1), phrase + texts.uniform(rng, 12, 26)]
    found = cs.next_item(history, candidates, coder="grammar")
    assert found.index == 2
    assert_allclose(found.bits, [added([*history, candidate])[-1] for candidate in candidates])


def test_images_are_ordered_too():
    images = [np.full((4, 6, 1), value) for value in (0, 0, 1)]
    assert cs.curriculum(images, coder=PairCoder()).bits.tolist() == [0, 0, 1]
    assert cs.curriculum(images, coder=PairCoder(), order="exact").order.tolist() == [0, 2, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: cs.curriculum(["abc"] * 11, coder="grammar", order="exact"),
            "hours of CPU time.*choose the order greedy",
        ),
        (lambda: cs.curriculum(["abc"] * 200, coder="grammar", order="exact"), "too many orderings"),
        (lambda: cs.curriculum(["abc"] * 2000, coder="grammar", order="best"), "choose the order given"),
        (lambda: cs.curriculum(["abc" * 999] * 9, coder="grammar", budget=0.01), "fewer or shorter items"),
        (lambda: cs.next_item(["abc" * 999], ["abc"] * 9, coder="grammar", budget=0.01), "shorter history"),
        (lambda: cs.curriculum(["abc", "abc"], order="random"), "unknown order"),
        (lambda: cs.curriculum(["abc"]), "two items or more"),
        (lambda: cs.curriculum(["abc"] * 2, count=3), "cannot choose 3 of 2"),
        (lambda: cs.curriculum(["abc"] * 2, count=1.0), "whole number"),
        (lambda: cs.curriculum("abc"), "list of items"),
        (lambda: cs.next_item([], ["abc"]), "needs a history"),
    ],
)
def test_what_is_infeasible_is_refused_with_the_remedy(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
