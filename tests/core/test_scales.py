"""The one-fit estimator equals its plain twin to the last bit, on any coder's grammars and on any tree."""

import json
from itertools import accumulate, chain, product
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs
from tests.analysis.test_maximal_tree import all_trees
from tests.coders.grammar import texts
from tests.fuzz import kernel_inputs as draw
from tests.naive import scales as naive
from tests.toy import OnlyFits


class Arbitrary:
    """Grammars that no sensible fit would give: rules that do not pay, have one site, or have none."""

    def __init__(self, distinct):
        self.distinct = distinct

    def fit(self, objects, *, boundaries=None):
        cuts = boundaries or [()] * len(objects)
        return [self._grammar(x.tolist(), set(own)) for x, own in zip(objects, cuts, strict=True)]

    def _grammar(self, text, cuts):
        rng, bodies = Random(len(text)), [text[:1] * 2]
        line = [(symbol, start) for start, symbol in enumerate(text)]
        for _ in range(min(30, len(text) // 3)):
            at, size = rng.randrange(len(line)), rng.randint(2, 4)
            body, shorter, i = [symbol for symbol, _ in line[at : at + size]], [], 0
            while i < len(line):
                symbols, starts = zip(*line[i : i + size], strict=True)
                fits = len(body) == size and list(symbols) == body and not cuts.intersection(starts[1:])
                taken = fits and rng.random() < 0.8
                shorter.append((~len(bodies), starts[0]) if taken else line[i])
                i += size if taken else 1
            if shorter != line:
                line, bodies = shorter, [*bodies, body]
        arrays = [0, *accumulate(map(len, bodies))], list(chain(*bodies)), [symbol for symbol, _ in line]
        return cs.Grammar(*(np.array(a, np.int32) for a in arrays), np.zeros(len(bodies)), 1.0, 1.0, "exact")


CODERS = {
    "growth": lambda distinct: cs.GrowthCoder(distinct=distinct),
    "paper": lambda distinct: OnlyFits("grammar", distinct),
    "plain": lambda distinct: OnlyFits("grammar,plain=true", distinct),
    "arbitrary": Arbitrary,
}
TREES = {
    "uncut": lambda rng, size: None,
    "balanced": lambda rng, size: cs.BalancedTree(),
    "chain": lambda rng, size: cs.ChainTree(leaf=rng.randint(max(1, size // 30), size // 2)),
    "any": draw.tree,
}
each_coder = pytest.mark.parametrize("make", CODERS.values(), ids=CODERS)
each_tree = pytest.mark.parametrize("choose", TREES.values(), ids=TREES)
each_count = pytest.mark.parametrize("distinct", [True, False], ids=["distinct", "every discovery"])


def cases(count, most=300):
    for seed in range(count):
        rng = Random(f"scales {seed}")
        size = draw.length(rng, least=8, most=most)
        boundaries = texts.inner_cuts(rng, size, rng.randint(1, 5)) if seed % 3 == 0 else None
        yield rng, draw.text(rng, size), boundaries


def twin_rules(x, coder, boundaries=None):
    grammar = cs.fit(x, coder=coder, boundaries=boundaries)
    return naive.rules_of(grammar.rules, grammar.residual)


def cuts_of(profile):
    return profile.tree.to_cuts() if profile.tree.is_cut else None


@each_coder
@each_tree
@each_count
def test_joins_and_levels_are_the_twins(make, choose, distinct):
    coder, total = make(distinct), 0
    for rng, x, boundaries in cases(40):
        tree = choose(rng, len(x))
        found = cs.profile(x, coder=coder, tree=tree, boundaries=boundaries)
        assert found.tree.is_cut == (tree is not None)
        cuts = cuts_of(found)
        expected = naive.join_bits(twin_rules(x, coder, boundaries), len(x), cuts, distinct)
        assert found.bits.tolist() == expected, (x, boundaries, cuts)
        levels = naive.tree_levels(expected, cuts) if tree else naive.uncut_levels(expected, len(x))
        assert_allclose(found.levels, levels, rtol=1e-12)
        if tree in (None, cs.BalancedTree()):
            assert found.score == pytest.approx(naive.score(levels, len(x)), rel=1e-12)
        if boundaries is None:
            assert cs.profiles([x[::-1], x], coder=coder, tree=tree).bits[1].tolist() == expected
        total += sum(expected)
    assert total > 200


@each_count
def test_a_long_sequence_is_the_twins_too(distinct):
    x, coder = texts.motifs(Random(0), 9_001), cs.GrowthCoder(distinct=distinct)
    expected = naive.join_bits(twin_rules(x, coder), len(x), None, distinct)
    assert cs.profile(x, coder=coder).bits.tolist() == expected
    assert cs.profiles([x], coder=coder).bits[0].tolist() == expected


@each_coder
@each_tree
@each_count
def test_joins_and_patterns_name_what_is_paid_for(make, choose, distinct):
    coder = make(distinct)
    for rng, x, boundaries in cases(8, most=150):
        found = cs.profile(x, coder=coder, tree=choose(rng, len(x)), boundaries=boundaries)
        rules, paid = twin_rules(x, coder, boundaries), {}
        for rule, join, bits in naive.payments(rules, len(x), cuts_of(found), distinct):
            if bits:
                paid[rule, join] = paid.get((rule, join), 0) + bits / naive.BIT
        assert {(rule.index, join.index): rule.bits for join in found.joins for rule in join.rules} == paid
        for join in found.joins:
            assert sum(rule.bits for rule in join.rules) == join.bits
            start, stop = join.span if found.tree.is_cut else (0, len(x))
            for rule in join.rules:
                within = [[a, b] for a, b, _ in rules[rule.index].uses if start <= a and b <= stop]
                assert (rule.text, rule.spans.tolist()) == (rules[rule.index].text, within)
        assert {p.index: (p.text, p.length, p.scale, p.bits, p.places.tolist()) for p in found.patterns} == {
            index: (
                rule.text,
                len(rule.text),
                min(rule.witnesses).span,
                sum(bits for (own, _), bits in paid.items() if own == index),
                [[use.start, use.stop] for use in rule.uses],
            )
            for index, rule in enumerate(rules)
            if rule.uses
        }


def twin_join(parts, coder, separate):
    x, edges = list(chain(*parts)), [0, *accumulate(map(len, parts))]
    rules = twin_rules(x, coder, edges if separate else None)
    [bits] = naive.join_bits(rules, len(x), [edges[i : i + 2] for i in range(len(parts))], distinct=False)
    return bits


@each_coder
@each_count
@pytest.mark.parametrize("separate", [False, True])
def test_a_join_costs_what_the_whole_pays_for_and_no_part_does(make, distinct, separate):
    coder, total = make(distinct), 0
    for rng, x, _ in cases(20):
        edges = [0, *texts.inner_cuts(rng, len(x), rng.randint(1, 3)), len(x)]
        parts = [x[edges[i] : edges[i + 1]] for i in range(len(edges) - 1)]
        total += (bits := cs.join_bits(parts, coder=coder, separate=separate))
        assert bits == twin_join(parts, coder, separate)
    assert total > 0
    items = texts.samples([texts.motifs, texts.nested], [20, 45])
    expected = [[twin_join([a, b], coder, separate) for b in items] for a in items]
    assert cs.pairwise(items, coder=coder, separate=separate).join_bits.tolist() == expected


@each_coder
def test_no_tree_has_more_bits_than_the_maximal_one(make):
    coder, varied = make(False), 0
    for rng in map(Random, range(25)):
        words = texts.library(rng, 6, 5, 9, symbols=26)
        x = texts.drawn_from(rng, rng.randint(90, 150), words)
        grain = -(-len(x) // rng.randint(5, 7))
        sizes = tuple(len(x[start : start + grain]) for start in range(0, len(x), grain))
        rules, trees = twin_rules(x, coder), map(cs.Tree.from_sizes, all_trees(sizes))
        totals = {tree: sum(naive.join_bits(rules, len(x), tree.to_cuts(), False)) for tree in trees}
        best = cs.maximal_tree(x, grain=grain, coder=coder)
        assert totals[best] == max(totals.values()) == cs.profile(x, coder=coder, tree=best).bits.sum()
        assert best == cs.maximal_tree(x, grain=grain, coder=make(True))
        varied += len(set(totals.values())) > 1
    assert varied > 12


class Given:
    """Gives one grammar, whose bodies and residual are written with digits for the rules."""

    def __init__(self, *lines, distinct=True):
        letters = sorted(set("".join(lines)) - set("0123456789"))
        *bodies, residual = [[f"R{s}" if s.isdigit() else letters.index(s) for s in line] for line in lines]
        saved = json.loads(cs.fit("a").to_json()) | {"alphabet": letters, "residual": residual}
        rules = [{"body": body, "gain": 1} for body in bodies]
        self.grammar, self.distinct = cs.Grammar.from_json(json.dumps(saved | {"rules": rules})), distinct

    def fit(self, objects):
        return [self.grammar] * len(objects)

    def paid(self):
        return {join.span: join.bits for join in cs.profile(self.grammar.expand(), coder=self).joins.top(99)}


def test_a_short_rule_costs_its_body_and_a_long_one_four_pointers():
    assert Given("abcd", "0ef0ghijkl").paid() == pytest.approx({(0, 16): 4 * np.log2(10)})
    assert Given("abb", "0" + "a" * 10 + "0").paid() == pytest.approx({(0, 16): np.log2(16 / 11) + 2 * 3})


def test_a_pair_counts_at_the_level_of_its_span_wherever_it_stands():
    for before, gap in product(range(0, 44, 3), [0, 4, 5, 8]):
        [span] = Given("abcdef", "x" * before + "0" + "y" * gap + "0" + "z" * (52 - before - gap)).paid()
        assert span[1] - span[0] == (16 if gap <= 4 else 32)
        assert span[0] <= before + 6 + gap // 2 < span[1]


def test_a_loop_is_one_chain_and_its_doublings_are_free():
    for distinct in True, False:
        assert list(Given("abcd", "0" * 16, distinct=distinct).paid()) == [(0, 8)]
        assert list(Given("abcd", "00", "11", "2222", distinct=distinct).paid()) == [(0, 8)]


def test_only_without_distinct_does_a_rule_count_again_where_it_is_discovered_anew():
    lines = "abcd", "00" + "x" * 48 + "00"
    assert list(Given(*lines).paid()) == [(0, 8)]
    assert list(Given(*lines, distinct=False).paid()) == [(0, 8), (56, 64)]


def test_an_unused_rule_and_a_rule_of_one_symbol_are_read():
    saved = json.loads(cs.fit("abcdefgh" * 2).to_json())
    saved["rules"] += [{"body": body, "gain": 0, "length": 8} for body in (["R0", "R0", "R0"], ["R0"])]
    saved["residual"] = ["R0", "R2"]
    rules = cs.Grammar.from_json(json.dumps(saved)).rule_uses()
    assert [rules.places(rule).tolist() for rule in range(3)] == [[[0, 8], [8, 16]], [], [[8, 16]]]
    assert (rules.needed.tolist(), sorted(rules.uses[:2, 2])) == ([2, 1, 1], [0, 1])
