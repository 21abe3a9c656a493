"""The definition's predictions. The growth coder's recipe was not chosen on these seeds or this prose."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

import compstruct as cs
from compstruct.bench.predictions import uncut_batches
from compstruct.bench.sequence_families import reference_prose
from compstruct.report.comparison import comparison_lines
from tests.toy import PairCoder

TEXT = ["the cat sat on the mat " * 3]


def failed(comparison, coder):
    return {prediction.name for prediction in comparison.predictions[coder] if not prediction.holds}


@pytest.mark.parametrize("seed", [8_101, 8_102, 8_103])
def test_all_hold_under_the_growth_coder(seed):
    comparison = cs.compare_coders(["growth"], TEXT, seed=seed)
    groups = [(own.tree, own.sample) for own in comparison.predictions["growth"]]
    assert groups == [("balanced", 300)] * 10 + [(None, 300)] * 11
    assert len({own.name for own in comparison.predictions["growth"]}) == 21
    assert failed(comparison, "growth") == set()


def test_the_papers_coder_prefers_loops_and_charges_for_disjoint_halves():
    found = failed(cs.compare_coders(["grammar"], TEXT), "grammar")
    assert found >= {"prose outscores loop", "root of disjoint / prose"}
    assert found >= {"prose at 1,024 outscores noise twice", "a pair is found at the level of its distance"}
    assert "score kept when a piece moves" in found
    assert "pair has a higher root than noise" not in found


def test_a_family_that_alters_another_keeps_its_content():
    own = uncut_batches([], 0, 100)
    prose, words, shuffled = own["prose at 1,024"], own["prose at 4,096"], own["its shuffled words"]
    assert np.array_equal(own["its half twice"], np.hstack([prose[:, :512]] * 2))
    assert np.array_equal(np.sort(words), np.sort(shuffled))
    assert (words != shuffled).mean() > 0.8
    before, after = (set("".join(map(chr, x[0])).split()) for x in (words, shuffled))
    assert len(before ^ after) <= 4  # the first word has no space before it, and so joins another
    piece, moved = own["piece"], own["moved piece"]
    assert np.array_equal(piece[piece < 8], moved[moved < 8])
    assert (piece != moved).any(axis=1).mean() > 0.95


def test_counting_every_discovery_rewards_a_text_written_twice():
    found = failed(cs.compare_coders(["growth,distinct=false"], TEXT), "growth,distinct=false")
    assert found >= {"prose at 1,024 outscores its half twice", "prose outscores motifs"}


def test_the_prose_comes_from_the_users_texts():
    letters = "".join(np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz "), 5_000))
    assert "prose outscores loop" in failed(cs.compare_coders(["growth"], [letters]), "growth")
    assert "prose outscores loop" not in failed(cs.compare_coders(["growth"], [reference_prose()]), "growth")


def test_a_coder_that_refuses_the_generated_sequences_is_left_out():
    class Short(PairCoder):
        def check_input_shape(self, shape):
            if shape[0] > 100:
                raise ValueError("too long")

    assert list(cs.compare_coders({"short": Short(), "growth": cs.GrowthCoder()}, TEXT).predictions) == [
        "growth"
    ]


def test_a_coder_that_refuses_only_the_longest_keeps_the_first_group():
    class Bounded(cs.GrowthCoder):
        def check_input_shape(self, shape):
            if shape[0] > 2_048:
                raise ValueError("too long")

    comparison = cs.compare_coders({"bounded": Bounded(), "growth": "growth"}, TEXT)
    assert comparison.predictions["bounded"] == comparison.predictions["growth"][:10]
    row = next(line for line in comparison_lines(comparison) if "1,023" in line)
    assert row.split()[-5:-1] == ["0.95", "to", "1.05", "-"]


def test_a_coder_that_would_take_hours_is_left_out():
    class Slow(PairCoder):
        def join(self, wholes, parts):
            time.sleep(0.1)
            return super().join(wholes, parts)

    assert cs.compare_coders({"slow": Slow()}, TEXT).predictions == {}


def test_a_coder_that_charges_nothing_holds_to_no_prediction():
    class Free(cs.ContextCoder):
        def join(self, wholes, parts):
            return np.zeros(len(wholes))

        def profile_batch(self, objects, tree, *, boundaries, workers):
            return np.zeros((len(objects), len(tree.join_sizes))), *np.ones((2, len(objects)))

    assert len(failed(cs.compare_coders({"free": Free()}, TEXT), "free")) == 21


class Idle:
    """A coder of images that finds nothing, and says that it is as slow as it is told."""

    input_kind = "image"

    def __init__(self, seconds):
        self.seconds = seconds

    def fit(self, objects):
        return [SimpleNamespace(model_bits=0.0, data_bits=1.0) for _ in objects]

    def join(self, wholes, parts):
        return np.zeros(len(wholes))

    def profile_batch(self, objects, tree, *, boundaries, workers):
        return np.zeros((len(objects), len(tree.join_sizes))), *np.ones((2, len(objects)))

    def estimate_seconds(self, sizes):
        return self.seconds / 21, 0.0


def test_a_slow_coder_of_images_gets_a_small_sample_and_no_automata():
    coders = {"quick": Idle(0.2), "slow": Idle(1), "slowest": Idle(100)}
    comparison = cs.compare_coders(coders, np.zeros((20, 64, 64, 3), int))
    samples = {name: [own.sample for own in found] for name, found in comparison.predictions.items()}
    assert samples == {"quick": [15] * 21 + [1] * 3, "slow": [3] * 21, "slowest": [1] * 21}
    assert len(failed(comparison, "quick")) == 24  # ties win nothing, not even a rank
    lines = list(comparison_lines(comparison))
    assert next(line for line in lines if "automaton 54" in line).split()[-3:] == ["256.000*", "-", "-"]
    assert "slow is slow, so it got only 3 of each family: its values are rough." in lines
