"""The price of one join: equal to the twin's by either way of aligning rules."""

from itertools import accumulate, permutations
from random import Random

import numpy as np
import pytest

import compstruct as cs
from tests import naive
from tests.naive import Settings
from tests.naive.settings import PAPER

from . import texts
from .twin import as_naive, bits, coder


def fitted(sequences, settings=PAPER):
    return coder(settings).fit([np.array(sequence) for sequence in sequences])


def price(whole, parts, settings=PAPER):
    """The join of these grammars, whether or not the parts' texts make up the whole's."""
    cuts = [0, *accumulate(len(part.expand()) for part in parts)]
    placed = [cs.Part(part, (slice(cuts[i], cuts[i + 1]),)) for i, part in enumerate(parts)]
    [result] = coder(settings).join([whole], [placed])
    return result


def assert_same_price(whole, parts, settings=PAPER):
    ours = price(whole, parts, settings)
    rules = [as_naive(grammar).rules for grammar in [whole, *parts]]
    right = naive.join_prices(rules[0], rules[1:], settings)
    assert ours in map(bits, right), (ours, right, rules)
    return ours


def split(text, count):
    return [text[i * len(text) // count : (i + 1) * len(text) // count] for i in range(count)]


def spoken(rng, words, times=3):
    """Each word `times` times in random order, between symbols that never repeat: a rule per word."""
    order = rng.sample(words * times, len(words) * times)
    return [symbol for i, word in enumerate(order) for symbol in (*word, 2000 + i)]


def variant(rng, word, symbols):
    """The word as it is, or with a symbol changed, or with an end cut off."""
    return rng.choice([word, texts.mutated(rng, word, 1, symbols), word[1:], word[:-1]])


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("kind", texts.STRUCTURED)
def test_join_of_any_number_of_parts_matches_twin(kind, count):
    for text in texts.samples([kind], [40, 128, 300], 2):
        parts = split(text, count)
        whole, *models = fitted([text, *parts])
        assert cs.join_bits(parts, coder="grammar") == assert_same_price(whole, models)


@pytest.mark.parametrize(
    "counts",
    [
        (0, 3, 3),
        (3, 0, 0),
        (1, 1, 6),
        (5, 5, 4),
        (6, 6, 2),
        (2, 6, 0),
        (7, 6, 6),
        (7, 0, 1),
        (6, 7, 3),
        (2, 3, 7),
        (1, 9, 9),
        (12, 20, 8, 12),
        (70, 66, 30),
    ],
    ids=str,
)
def test_join_matches_twin_on_both_sides_of_six_rules(counts):
    rng = Random(str(counts))
    for _ in range(1 if max(counts) > 20 else 6):
        words = texts.library(rng, max(counts), 6, 9, symbols=1000)
        chosen = [[variant(rng, word, 1000) for word in rng.sample(words, count)] for count in counts]
        whole, *parts = grammars = fitted([spoken(rng, some) or [0] for some in chosen])
        assert tuple(len(grammar.rules) for grammar in grammars) == counts
        assert_same_price(whole, parts)


@pytest.mark.parametrize(
    "changes", [{"exhaustive": 0}, {"exhaustive": 3}, {"slide": 0}, {"slide": 2}], ids=str
)
def test_join_follows_the_alignment_settings(changes):
    changed = 0
    for text in texts.samples([texts.motifs, texts.nested, texts.periodic], [64, 128, 256], 4):
        whole, *parts = fitted([text, *split(text, 2)])
        changed += assert_same_price(whole, parts, Settings(**changes)) != price(whole, parts)
    assert changed, "these texts do not test the setting"


def test_exhaustive_alignment_can_be_raised_to_seven_rules():
    changed = 0
    for text in texts.samples([texts.two_letters], [40], 12):
        whole, *parts = fitted([text, *split(text, 2)], Settings(plain=True))
        changed += assert_same_price(whole, parts, Settings(exhaustive=7)) != price(whole, parts)
    assert changed, "these texts do not test the setting"


@pytest.mark.parametrize("exhaustive", [6, 0], ids=["exhaustive", "descriptors"])
def test_join_of_deep_grammars_matches_twin(exhaustive):
    # Plain grammars of small alphabets are mostly rule names, and their renamings often tie.
    settings = Settings(plain=True, exhaustive=exhaustive)
    for text in texts.samples([texts.two_letters, texts.fibonacci, texts.nested], [12, 20, 28, 100], 5):
        whole, *parts = fitted([text, *split(text, 2)], settings)
        assert_same_price(whole, parts, settings)


@pytest.mark.parametrize("exhaustive", [6, 0], ids=["exhaustive", "descriptors"])
@pytest.mark.parametrize("length", [7, 8, 9, 255, 256, 257, 300])
def test_join_matches_twin_on_both_sides_of_bodies_of_8_and_256(length, exhaustive):
    rng = Random(length)
    body = rng.sample(range(1000), length)
    others = [body, body[1:], [*body, 1001], [1001, *body[:-1]], [*body[:3], 1001, *body[4:]], body[::-1]]
    for other in others:
        whole, part = fitted([spoken(rng, [body]), spoken(rng, [other])])
        assert (whole.rules, part.rules) == ((tuple(body),), (tuple(other),))
        assert_same_price(whole, [part, part], Settings(exhaustive=exhaustive))


@pytest.mark.parametrize("end", ["start", "stop"])
@pytest.mark.parametrize("shift", [1, 10, 11])
def test_bodies_slide_by_up_to_ten_places_either_way(shift, end):
    short = list(range(30))
    extra = list(range(30, 30 + shift))
    long = extra + short if end == "start" else short + extra
    in_reach = shift <= 10 or end == "stop"
    for body, other in [(short, long), (long, short)]:
        whole, part = fitted([body * 2, other * 2])
        edits = shift if in_reach else len(body)
        assert price(whole, [part, part]) == bits(edits * np.log2(1 + len(body)))


@pytest.mark.parametrize("exhaustive", [6, 0], ids=["exhaustive", "descriptors"])
@pytest.mark.parametrize("slide", [10, 15, 16])
@pytest.mark.parametrize(("length", "lowest"), [(20, 0), (20, 232), (20, 234), (127, 0), (128, 0)])
def test_partners_are_chosen_alike_on_both_sides_of_what_a_byte_holds(length, lowest, slide, exhaustive):
    rng, symbols = Random(0), range(lowest, lowest + length)
    bodies = [rng.sample(symbols, length) for _ in range(3)]
    for shift in [0, slide, slide + 1]:
        others = [rng.choices(symbols, k=shift) + body for body in bodies[::-1]]
        whole, part = fitted([spoken(rng, bodies), spoken(rng, others)])
        assert len(whole.rules) >= 3
        assert_same_price(whole, [part, part], Settings(exhaustive=exhaustive, slide=slide))


def test_symbols_that_share_their_low_bytes_are_not_confused():
    body = [1, 2, 3, 4, 5, 6]
    for offset in [128, 256, 65536]:
        whole, part = fitted([body * 3, [symbol + offset for symbol in body] * 3])
        assert price(whole, [part, part]) == bits(6 * np.log2(7))


@pytest.mark.parametrize("settings", [PAPER, Settings(plain=True), Settings(exhaustive=0)], ids=str)
def test_grammar_given_itself_costs_nothing(settings):
    [nothing] = fitted([[0]], settings)
    for grammar in fitted(texts.samples(texts.STRUCTURED, [40, 128, 400], 3), settings):
        assert price(grammar, [grammar, nothing], settings) == 0
        assert price(grammar, [nothing, grammar], settings) == 0


def test_anagram_rules_find_themselves_in_any_order():
    rng = Random(0)
    # Three triples of anagrams with a common last symbol. No two words share a pair, so each is one rule.
    words = [
        [*(base + step * i % 7 for i in range(1, 7)), base] for base in (0, 10, 20) for step in (1, 2, 3)
    ]
    grammars = fitted([spoken(rng, words) for _ in range(6)])
    assert len({grammar.rules for grammar in grammars}) > 1
    for part in grammars:
        assert sorted(map(list, part.rules)) == sorted(words)
        assert price(grammars[0], [part, part]) == 0


def test_grammar_with_anagrams_of_rule_names_given_itself_costs_nothing():
    # Here the 1e-9 term cannot help either, since it takes all rule names as equal.
    words = [list(range(start, start + 4)) for start in (0, 10, 20, 40)]
    phrases = [[*a, *b, 100 + a[0] + b[0]] for a, b in permutations(words, 2)]
    for seed in range(10):
        [grammar] = fitted([spoken(Random(seed), phrases)], Settings(plain=True))
        rules = as_naive(grammar).rules
        assert sum(len(body) == 3 and (body[1], body[0], body[2]) in rules for body in rules) == 12
        assert price(grammar, [grammar, grammar]) == 0


def test_tied_assignments_give_one_of_the_tied_prices_whatever_the_symbols_are_called():
    ties = 0
    for text in texts.samples([texts.anagrams], [259], 12):
        parts = split(text, 2)
        [right] = naive.profile(text, [(0, len(parts[0]), len(text))])
        ties += len(right) > 1
        assert cs.join_bits(parts, coder="grammar") in map(bits, right)
        assert cs.join_bits(
            [[-symbol for symbol in part] for part in parts], coder="grammar"
        ) == cs.join_bits(parts, coder="grammar")
    assert ties


def test_separate_parts_have_a_boundary_between_them():
    changed = 0
    for text in texts.samples([texts.periodic, texts.motifs, texts.nested], [50, 128], 3):
        parts = split(text, 3)
        cuts = (0, *accumulate(map(len, parts)))
        [right] = naive.profile(text, [cuts], boundaries=cuts[1:-1])
        assert cs.join_bits(parts, coder="grammar", separate=True) in map(bits, right)
        changed += cs.join_bits(parts, coder="grammar", separate=True) != cs.join_bits(parts, coder="grammar")
    assert changed
