"""The definition's predictions. The growth coder's recipe was not chosen on these seeds or this prose."""

import time

import numpy as np
import pytest

import compstruct as cs
from compstruct.analysis.sequence_families import reference_prose
from tests.toy import PairCoder

TEXT = ["the cat sat on the mat " * 3]


def failed(comparison, coder):
    return {prediction.name for prediction in comparison.predictions[coder] if not prediction.holds}


@pytest.mark.parametrize("seed", [7_001, 7_002, 7_003])
def test_all_hold_under_the_growth_coder(seed):
    comparison = cs.compare_coders(["growth"], TEXT, seed=seed)
    assert len(comparison.predictions["growth"]) == 10
    assert failed(comparison, "growth") == set()


def test_the_papers_coder_prefers_loops_and_charges_for_disjoint_halves():
    found = failed(cs.compare_coders(["grammar"], TEXT), "grammar")
    assert found >= {"prose outscores loop", "root of disjoint / prose"}
    assert "pair has a higher root than noise" not in found


def test_without_distinct_levels_a_loop_is_paid_for_in_every_block():
    assert "prose outscores loop" in failed(
        cs.compare_coders({"own": cs.GrowthCoder(distinct=False)}, TEXT), "own"
    )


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

    assert len(failed(cs.compare_coders({"free": Free()}, TEXT), "free")) == 10
