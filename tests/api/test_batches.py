"""Batches as they really come: padded, with short items, without an order, or as frames."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests.coders.grammar import texts

BARE = [np.array(texts.nested(Random(size), size)) + 1 for size in (200, 200, 37, 512, 5, 300)]
PADDED = np.array([np.pad(x, (0, 512 - len(x)) if i % 2 else (512 - len(x), 0)) for i, x in enumerate(BARE)])


@pytest.mark.parametrize("coder", [None, "grammar", "context"])
@pytest.mark.parametrize(
    "options",
    [{}, {"objective": "structure"}, {"objective": "accumulation"}, {"offsets": [0, 7]}, {"per_bit": 0.5}],
    ids=str,
)
def test_a_padded_sequence_scores_exactly_as_it_does_bare(coder, options):
    expected = cs.score(BARE, coder=coder, **options)
    assert np.count_nonzero(expected) >= 4
    for batch in PADDED, PADDED.tolist():
        assert_array_equal(cs.score(batch, coder=coder, placeholders=[0], **options), expected)


def test_padded_profiles_are_those_of_the_bare_sequences_in_true_positions():
    found = cs.profiles(np.vstack([PADDED, np.zeros(512, int)]), placeholders=[0])
    assert (found.tree, found.levels.shape, found.score[4], found.score[6]) == (None, (7, 7), 0, 0)
    for row in 0, 1, 3:
        own, bare = pickle.loads(pickle.dumps(found))[row], cs.profile(BARE[row])
        assert (own.score, own.size) == (bare.score, 512)
        assert found.levels[row].tolist() == [*bare.levels, *[0] * (7 - len(bare.levels))]
        assert_array_equal(own.patterns[0].places, bare.patterns[0].places + 312 * (row == 0))


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_gaps_do_not_dilute_a_score_and_no_rule_spans_one(coder):
    text = "".join("ACGT"[symbol % 4] for symbol in BARE[3])
    gapped = text[:100] + "N" * 5_000 + text[100:]
    found = cs.profile(gapped, coder=coder, placeholders="N")
    assert found.score == cs.profile(text, coder=coder, boundaries=[100]).score > 0
    assert cs.score([text, gapped], coder=coder, placeholders="N")[1] == found.score
    assert found.joins[-1].span == (0, len(gapped))
    assert cs.profile(gapped, coder=coder, placeholders="N", tree=found.tree).score == found.score


def test_an_objective_keeps_its_placeholders():
    objective = cs.Objective(placeholders=np.array([0]))
    for again in cs.Objective.from_json(objective.to_json()), pickle.loads(pickle.dumps(objective)):
        assert again == objective != cs.Objective()
        assert_array_equal(again(PADDED), cs.score(BARE))
    with ThreadPoolExecutor(2) as pool:
        assert_array_equal(cs.score(PADDED, placeholders=[0], executor=pool), cs.score(BARE))


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_an_item_that_is_too_short_scores_0_in_a_batch_and_is_refused_alone(coder):
    long = "the cat sat on the mat; the cat sat on the hat"
    assert cs.score(["Yes.", long, ""], coder=coder).tolist() == [0, cs.profile(long, coder=coder).score, 0]
    assert cs.profiles(["Yes.", "Yes!"], coder=coder).score.tolist() == [0, 0]
    with pytest.raises(ValueError, match="too short"):
        cs.profile("Yes.", coder=coder)


def test_a_short_item_is_refused_where_0_would_mislead():
    for options in {"objective": "scale", "width": 16}, {"objective": "target", "levels": [0.5]}:
        with pytest.raises(ValueError, match="item 0"):
            cs.score(["Yes."], **options)
    with pytest.raises(ValueError, match="too short"):
        cs.score(["abcd" * 30], tree=cs.BalancedTree(leaf=100))


def tapes(count=64):
    rng = Random(0)
    words = [bytes(rng.choices(range(256), k=12)) for _ in range(6)]
    return [rng.randbytes(rng.randrange(20)) + rng.choice(words) + rng.randbytes(9) for _ in range(count)]


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_a_collection_depends_on_neither_its_order_nor_its_symbols_names(coder):
    items = tapes() + tapes(5)
    found = cs.profile(cs.Collection(items), coder=coder)
    names = Random(1).sample(range(256), 256)
    others = [items[::-1], Random(2).sample(items, len(items)), [[names[b] for b in x] for x in items]]
    assert cs.score(map(cs.Collection, others), coder=coder).tolist() == [found.score] * 3
    assert found.score > 0


def test_a_collections_patterns_name_their_items_and_span_none():
    items = {f"tape {i}": tape for i, tape in enumerate(tapes())} | {"blank": b""}
    found = cs.profile(cs.Collection(items))
    assert sum(len(pattern.places) for pattern in found.patterns[:6]) == 64
    for pattern in found.patterns:
        for name, (start, stop) in zip(pattern.items, pattern.places, strict=True):
            assert items[name][start:stop] == pattern.text
    assert len(cs.profile(cs.Collection(["abcdefgh"] * 2 + ["ijklmnop"] * 2)).patterns[0].text) == 8
    assert cs.fit(cs.Collection(items)).model_bits == found.model_bits
    assert cs.significance(cs.Collection(items), surrogates=19).score_p_value == 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.Collection("abc"), "list of items"),
        (lambda: cs.Collection(["", ""]), "no symbols"),
        (lambda: cs.Collection(["abc", b"abc"]), "give one kind"),
        (lambda: cs.Collection([np.zeros((9, 9), int)]), "item 0 .* is an image"),
        (lambda: cs.profile(cs.Collection(tapes()), boundaries=[3]), "only a sequence takes boundaries"),
        (lambda: cs.windows(cs.Collection(tapes()), 64), "cannot take a Collection"),
        (lambda: cs.profile(np.zeros((40, 32, 32), int)), r"stack of frames.*cs\.score\(list\(frames\)\)"),
        (lambda: cs.score(np.zeros((40, 32, 32), int)), r"list\(frames\)"),
    ],
)
def test_what_would_be_misread_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_frames_are_scored_as_the_message_says():
    frames = np.tile(np.random.default_rng(0).integers(3, size=(3, 16, 16)), (1, 2, 2))
    assert cs.score(list(frames)).tolist() == [cs.profile(frame).score for frame in frames]


def test_a_list_of_long_strings_gets_a_warning_and_a_list_of_words_none():
    with pytest.warns(UserWarning, match=r"cs\.Collection"):
        cs.profile(tapes())
    assert cs.profile(["no", "two", "of", "these", "nine", "short", "words", "are", "equal"]).score == 0


def test_padding_does_not_change_a_collection():
    items = ["the cat sat on", "a dog ran", "the cat sat in", "a dog ran off", "zzz", ""]
    bare = cs.profile(cs.Collection(items))
    for pad in str.ljust, str.rjust:
        padded = cs.profile(cs.Collection([pad(item, 16, "_") for item in items]), placeholders="_")
        assert padded.score == bare.score > 0
        assert [own.items for own in padded.patterns] == [own.items for own in bare.patterns]


def test_a_padding_token_is_not_taken_for_its_characters():
    words = ["a", "cat", "sat", "on", "a", "mat"] * 4
    assert cs.score([words + ["<pad>"] * 20], placeholders=["<pad>"]) == cs.score([words]) > 0
    with pytest.raises(TypeError, match=r"such as \['<pad>'\]"):
        cs.score([words + ["<pad>"] * 20], placeholders="<pad>")
