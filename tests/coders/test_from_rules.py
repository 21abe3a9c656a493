"""Other people's grammars, as `Grammar.from_rules` takes them."""

from collections import Counter
from math import log2
from random import Random

import numpy as np
import pytest
from sksequitur import parse

import compstruct as cs
from compstruct.testing import check_coder
from tests.coders.grammar import texts


class Sequitur:
    def __init__(self, prune=True):
        self.prune = prune

    def fit(self, objects):
        found = [parse(codes.tolist()) for codes in objects]
        return [cs.Grammar.from_rules(rules, rules[0], prune=self.prune) for rules in found]


def code_length(rules, residual):
    counts = Counter([*residual, *rules, *(symbol for body in rules.values() for symbol in body)])
    return sum(n * log2(counts.total() / n) for n in counts.values())


@pytest.mark.parametrize("kind", texts.KINDS)
@pytest.mark.parametrize("prune", [True, False])
def test_it_expands_to_the_input_and_its_bits_and_gains_are_exact(kind, prune):
    for text in texts.samples([kind], [1, 40, 300]):
        grammar = cs.fit(text, coder=Sequitur(prune))
        rules = {cs.RuleName(i): body for i, body in enumerate(grammar.rules)}
        total = code_length(rules, grammar.residual)
        assert grammar.expand() == text
        assert grammar.model_bits + grammar.data_bits == pytest.approx(total)
        for name, body in rules.items():
            lines = {n: line for n, line in {**rules, None: grammar.residual}.items() if n != name}
            lines = {n: [t for s in line for t in (body if s == name else [s])] for n, line in lines.items()}
            residual = lines.pop(None)
            assert grammar.gains[name.index] == pytest.approx(code_length(lines, residual) - total, abs=1e-6)
        assert not prune or (grammar.gains > 0).all()


def test_a_fitted_grammar_comes_back_in_any_order_of_its_rules_and_from_json():
    text = texts.nested(Random(0), 600)
    fitted = cs.fit(text)
    rules = [(cs.RuleName(i), body) for i, body in enumerate(fitted.rules)]
    for given in fitted.rules, dict(rules[::-1]), dict(rules) | {"unused": [0, 1, 2]}:
        again = cs.Grammar.from_rules(given, fitted.residual, prune=False)
        assert (again.model_bits, again.data_bits) == pytest.approx((fitted.model_bits, fitted.data_bits))
        assert cs.Grammar.from_json(again.to_json()).expand().tolist() == text


def test_a_chain_of_rules_deeper_than_the_stack_is_read():
    grammar = cs.Grammar.from_rules({f"r{i}": [f"r{i + 1}", i] for i in range(5_000)}, ["r0", "r0"])
    assert (len(grammar.rules), len(grammar.expand())) == (1, 10_002)


def test_pruning_keeps_a_coder_from_finding_structure_in_noise():
    noise = np.random.default_rng(0).integers(10, size=(5, 1_024))
    assert cs.score(noise, coder=Sequitur()).max() < cs.score(noise, coder=Sequitur(False)).min() / 20


def test_a_coder_that_only_fits_gets_patterns_trees_shuffles_and_searches():
    text, coder = "the cat sat on the mat; the cat sat on the hat; " * 3 + "a cat", Sequitur()
    check_coder(coder)
    pattern = cs.profile(text, coder=coder).patterns[0]
    assert {text[start:stop] for start, stop in pattern.places} == {pattern.text}
    assert all(isinstance(symbol, str | cs.RuleName) for symbol in pattern.body)
    assert cs.profile(text, coder=coder, tree=cs.ChainTree()).score > 0
    assert cs.significance(text, coder=coder, surrogates=9).score_p_value == 0.1
    search = cs.StringSearch(length=32, population=8, offspring=8, seed=0)
    run = cs.evolve(search, cs.Objective(coder=coder), generations=2)
    assert run.best_score == cs.score([run.best], coder=coder)[0]


@pytest.mark.parametrize(
    ("rules", "residual", "message"),
    [
        ({"a": ["b", 0], "b": ["a", 1]}, ["a"], "'a' contains itself"),
        ({"a": []}, ["a", 0], "the rule 'a' must expand"),
        ({}, [], "the residual must expand"),
        ([[0, 1]], [cs.RuleName(1)], "cites R1"),
        ({i: [i + 1, i + 1] for i in range(60)}, [0], "not 33,554,432"),
    ],
)
def test_what_is_no_straight_line_grammar_is_refused(rules, residual, message):
    with pytest.raises(ValueError, match=message):
        cs.Grammar.from_rules(rules, residual)


def test_check_coder_finds_a_grammar_that_loses_a_symbol():
    class Lossy:
        def fit(self, objects):
            return [cs.Grammar.from_rules({}, [*codes[:-1], codes[0]]) for codes in objects]

    with pytest.raises(AssertionError, match=r"Lossy\.fit gives a grammar that expands to"):
        check_coder(Lossy())


@pytest.mark.parametrize("prune", [True, False])
def test_a_coder_that_knows_no_boundaries_still_keeps_items_and_gaps_apart(prune):
    items = ["<copy me"] * 3 + [" to the right>"] * 3 + ["<copy me to the right>"]
    found = cs.profile(cs.Collection(items), coder=Sequitur(prune))
    assert found.patterns
    for pattern in found.patterns:
        for item, (start, stop) in zip(pattern.items, pattern.places, strict=True):
            assert items[item][start:stop] == pattern.text

    gapped = "abcdefgh" * 3 + "abcdNNNefgh" + "abcdefgh"
    patterns = cs.profile(gapped, coder=Sequitur(prune), placeholders="N").patterns
    assert {gapped[start:stop] for own in patterns for start, stop in own.places} == {
        p.text for p in patterns
    }
    assert cs.fit(gapped, coder=Sequitur(prune), boundaries=[4, 20]).expand() == gapped


def test_a_grammar_of_another_text_is_refused_and_costs_the_other_coders_nothing():
    class Short(Sequitur):
        def fit(self, objects):
            return super().fit([codes[:-3] for codes in objects])

    text = "the cat sat on the mat; " * 4
    with pytest.raises(ValueError, match=r"Short\.fit gave a grammar that does not expand to its input"):
        cs.profile(text, coder=Short())
    found = cs.compare_coders({"short": Short(), "growth": "growth"}, [text], predictions=False)
    assert (list(found.summaries), list(found.errors)) == (["growth"], ["short"])
    assert "short has no row, since it raised ValueError" in cs.summary_table(found)
    assert cs.summary_table(found, "csv").splitlines()[2].startswith('"short",0,"ValueError')
