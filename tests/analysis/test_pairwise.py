from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs
from tests.coders.grammar import texts
from tests.toy import PairCoder


def test_shared_bits_are_the_code_that_the_whole_saves():
    a, b = "the cat sat on the mat; ", "the cat sat on the hat"
    length = {x: cs.fit(x).model_bits + cs.fit(x).data_bits for x in (a, b, a + b)}
    assert cs.shared_bits(a, b) == pytest.approx(length[a] + length[b] - length[a + b])
    assert cs.shared_bits("xxabcd", "efghabcdefgh") > cs.shared_bits("xxabcd", "efghabcdefgh", separate=True)


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_halves_from_one_library_share_much_and_show_no_novelty(coder):
    related, unrelated, novel, one_half = [], [], [], []
    for rng in map(Random, range(20)):
        words, others = texts.library(rng, 4, 5, 8), texts.library(rng, 4, 5, 8)
        a, b, c = (texts.drawn_from(rng, 128, own) for own in (words, words, others))
        related.append(cs.shared_bits(a, b, coder=coder))
        unrelated.append(cs.shared_bits(a, c, coder=coder))
        novel.append(cs.join_bits([a, b], coder=coder))
        one_half.append(cs.fit(a, coder=coder).model_bits)
    assert min(related) > 50 > 0 > max(unrelated)
    assert np.median(novel) < 0.05 * np.median(one_half)


@pytest.mark.parametrize("options", [{}, {"separate": True}, {"coder": "grammar"}, {"coder": PairCoder()}])
def test_the_matrices_hold_each_ordered_pair(options, monkeypatch):
    monkeypatch.setattr("compstruct.analysis.pairwise.STEP_SYMBOLS", 300)
    items = texts.samples([texts.motifs, texts.nested], [30, 70])
    found = cs.pairwise(items, **options)
    assert_allclose(found.join_bits, [[cs.join_bits([a, b], **options) for b in items] for a in items])
    assert_allclose(found.shared_bits, [[cs.shared_bits(a, b, **options) for b in items] for a in items])
    assert (found.shared_bits != found.shared_bits.T).any()


def test_images_are_put_one_above_the_other():
    dark, light = np.zeros((4, 6, 1), np.uint8), np.ones((5, 6, 1), np.int64)
    assert cs.pairwise([dark, light], coder=PairCoder()).join_bits.tolist() == [[0, 1], [1, 0]]
    with pytest.raises(ValueError, match="images of one width"):
        cs.shared_bits(dark, light[:, :5], coder=PairCoder())


def test_no_items_give_empty_matrices_and_too_many_are_refused():
    assert cs.pairwise([]).shared_bits.shape == (0, 0)
    with pytest.raises(ValueError, match=r"all pairs of 5,000 items would take .* fewer or shorter"):
        cs.pairwise(["abcdefgh"] * 5000)
    with pytest.raises(ValueError, match="item 1 is empty"):
        cs.pairwise(["ab", ""])
