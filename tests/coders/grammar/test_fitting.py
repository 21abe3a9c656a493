"""Fitted grammars: equal to the twin's, and true to the definition of the code."""

import pickle
from itertools import accumulate, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import compstruct as cs
from tests import naive
from tests.naive import Settings
from tests.naive.candidates import right_maximal_repeats

from . import texts
from .twin import as_naive, assert_same_grammar, bits, coder

PLAIN = Settings(plain=True)
both_grammars = pytest.mark.parametrize("settings", [Settings(), PLAIN], ids=["mdl", "plain"])
every_kind = pytest.mark.parametrize("kind", texts.KINDS)

# The search starts at 8 symbols, holds positions in one word up to 64 and in two up to 128, then turns to
# a suffix array, whose list of repeats can be cut from 194 on.
SIZES = [1, 2, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 127, 128, 129, 193, 194]

words = st.lists(st.text("abcd", min_size=1, max_size=8), min_size=1, max_size=5)
sentences = words.flatmap(lambda ws: st.lists(st.sampled_from(ws), min_size=3, max_size=20)).map("".join)


def up_to_renaming(size):
    """Every string of this size whose symbols are numbered as they first appear."""
    if size == 1:
        return [[0]]
    return [[*text, symbol] for text in up_to_renaming(size - 1) for symbol in range(max(text) + 2)]


def first_rules(grammar, count):
    """The grammar as it stood after `count` rules."""

    def undo(symbols):
        for symbol in symbols:
            if isinstance(symbol, naive.Name) and symbol.rule >= count:
                yield from undo(grammar.rules[symbol.rule])
            else:
                yield symbol

    return naive.Grammar(grammar.rules[:count], tuple(undo(grammar.residual)))


@both_grammars
@every_kind
def test_grammar_matches_twin_on_both_sides_of_every_change_of_method(kind, settings):
    for text in texts.samples([kind], SIZES):
        assert_same_grammar(text, settings)


@both_grammars
@given(text=st.text("ab", min_size=1, max_size=70) | sentences)
def test_grammar_matches_twin_on_arbitrary_text(text, settings):
    assert_same_grammar(text, settings)


@both_grammars
@pytest.mark.parametrize("kind", [texts.motifs, texts.nested, texts.large_alphabet, texts.fibonacci])
def test_grammar_matches_twin_as_a_long_residual_shrinks(kind, settings):
    [text] = texts.samples([kind], [320])
    assert len(assert_same_grammar(text, settings).residual) < 128


@pytest.mark.parametrize(
    "changes",
    [
        {"repeat_every": 1},
        {"repeat_every": 2},
        {"repeat_every": 1000},
        {"repeat_candidates": 1},
        {"repeat_candidates": 3},
        {"repeat_length": 2},
        {"repeat_length": 5},
        {"repeat_every": 1, "repeat_candidates": 6, "repeat_length": 4},
    ],
    ids=str,
)
def test_grammar_follows_the_repeat_settings(changes):
    samples = texts.samples([texts.runs, texts.fibonacci, texts.motifs, texts.nested], [24, 60, 100, 140], 2)
    grammars = [assert_same_grammar(text, Settings(**changes)) for text in samples]
    assert grammars != [as_naive(cs.fit(text, coder="grammar")) for text in samples], (
        "these texts do not test the setting"
    )


def twice_hidden(block):
    """The block twice, then each of its pairs apart, so that none widens: only the repeat search finds it."""
    strays = [symbol for i, pair in enumerate(pairwise(block)) for symbol in (*pair, 1000 + i)]
    return [*block, 900, *block, 901, *strays]


@pytest.mark.parametrize("size", [255, 256, 257])
def test_repeat_search_cuts_a_pattern_to_256_symbols(size):
    block = tuple(range(size))
    assert assert_same_grammar(twice_hidden(block)).rules[0] == block[:256]


def test_cut_pattern_is_counted_wherever_it_occurs():
    # The only candidate is the whole block, which occurs twice; its first 15 symbols occur once more.
    block = tuple(range(40))
    settings = Settings(repeat_every=1, repeat_candidates=1, repeat_length=15)
    grammar = assert_same_grammar([*twice_hidden(block), *block[:15]], settings)
    assert grammar.rules[0] == block[:15]
    assert first_rules(grammar, 1).residual.count(naive.Name(0)) == 3


def test_pair_widening_is_not_cut():
    block = tuple(range(300))
    assert assert_same_grammar(block * 2).rules == (block,)


@pytest.mark.parametrize(("rank", "found"), [(192, True), (193, False)])
def test_repeat_search_keeps_the_best_192(rank, found):
    # Each length of the run is a repeat that outranks the block but gains less.
    block = tuple(range(1, 101))
    text = (*[0] * (rank + 1), *twice_hidden(block))
    repeats = right_maximal_repeats(text)
    assert sum(length * (len(starts) - 1) >= len(block) for length, starts in repeats) == rank
    assert (assert_same_grammar(text, Settings(repeat_every=1)).rules[0] == block) is found


def test_no_string_under_eight_symbols_has_a_rule():
    # The kernel does not search these; the twin does.
    short = [text for size in range(1, 8) for text in up_to_renaming(size)]
    assert len(short) == 1155  # the Bell numbers 1, 2, 5, 15, 52, 203 and 877
    assert [text for text in short if assert_same_grammar(text).rules] == []


def test_every_string_of_eight_symbols_matches_twin_and_only_those_with_equal_halves_have_a_rule():
    # The walk relies on this to skip their fits.
    with_rules = [text for text in up_to_renaming(8) if assert_same_grammar(text).rules]
    assert with_rules
    assert all(text[:4] == text[4:] for text in with_rules)


def test_plain_grammar_is_searched_under_eight_symbols_too():
    assert [
        text
        for size in range(1, 8)
        for text in up_to_renaming(size)
        if assert_same_grammar(text, PLAIN).rules
    ]


@both_grammars
@every_kind
def test_grammar_expands_to_its_input(kind, settings):
    for text in texts.samples([kind], [1, 8, 64, 129, 1500]):
        grammar = cs.fit(text, coder=coder(settings))
        written = as_naive(grammar)
        assert grammar.expand() == written.expand(written.residual) == text


@pytest.mark.parametrize("kind", texts.STRUCTURED)
def test_each_rule_shortens_the_code_by_exactly_its_gain(kind):
    for text in texts.samples([kind], [64, 128, 1000]):
        grammar = cs.fit(text, coder="grammar")
        written = as_naive(grammar)
        lengths = [sum(naive.code_length(first_rules(written, n))) for n in range(len(written.rules) + 1)]
        assert list(grammar.gains) == bits([before - after for before, after in pairwise(lengths)])
        assert all(grammar.gains > 1e-9)
    assert grammar.rules


@both_grammars
def test_depths_lengths_and_statistics_describe_the_rules(settings):
    for text in texts.samples([texts.nested, texts.fibonacci], [300], 3):
        grammar = cs.fit(text, coder=coder(settings))
        written = as_naive(grammar)
        expansions = [written.expand(body) for body in written.rules]
        count = len(expansions)
        depths = [written.depth(rule) for rule in range(count)]
        lengths = [len(expansion) for expansion in expansions]
        assert max(depths) >= 1
        assert [grammar.expand(rule) for rule in range(count)] == expansions
        assert list(grammar.depths) == depths
        assert list(grammar.lengths) == lengths
        assert tuple(grammar.statistics) == pytest.approx(
            (count, sum(depths) / count, max(depths), sum(lengths) / count)
        )
        kept = pickle.loads(pickle.dumps(grammar.statistics))
        assert kept.mean_body_length == sum(map(len, written.rules)) / count < kept.mean_length


@both_grammars
@pytest.mark.parametrize("kind", texts.STRUCTURED)
def test_grammar_with_boundaries_matches_twin(kind, settings):
    # A boundary takes a place in the kernel's masks, so the sums straddle 8, 64 and 128.
    rng = Random(0)
    for size, count in [(6, 2), (8, 1), (20, 19), (61, 3), (62, 3), (64, 1), (123, 5), (124, 5), (200, 12)]:
        assert_same_grammar(kind(rng, size), settings, texts.inner_cuts(rng, size, count))


@both_grammars
def test_no_rule_spans_a_boundary(settings):
    rng = Random(0)
    for text in texts.samples(texts.STRUCTURED, [60, 120, 900]):
        boundaries = texts.inner_cuts(rng, len(text), len(text) // 20)
        grammar = cs.fit(text, coder=coder(settings), boundaries=boundaries)
        written = as_naive(grammar)
        ends = accumulate(len(written.expand([symbol])) for symbol in written.residual)
        assert set(boundaries) <= set(ends)
        assert grammar.expand() == text


def test_boundaries_that_break_no_repeat_cost_no_bits():
    text = "abcdefgh1abcdefgh2abcdefgh"
    free, bounded = cs.fit(text, coder="grammar"), cs.fit(text, coder="grammar", boundaries=[8, 9, 17, 18])
    assert bounded.rules == free.rules == (tuple("abcdefgh"),)
    assert bounded.residual == free.residual
    assert (bounded.model_bits, bounded.data_bits) == bits((free.model_bits, free.data_bits))
