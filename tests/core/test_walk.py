from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct.core import walk
from tests.toy import PairCoder


def test_a_foreign_coder_gets_a_profile_worked_out_by_hand():
    # Left: "ab" is new. Right: "cd" is already in a part. Root: "bc" is new.
    profile = cs.profile("aaaabbbbcdccdddd", coder=PairCoder(8.0), p=0.5)
    assert profile.bits.tolist() == [8, 0, 8]
    assert profile.levels.tolist() == [0.5, 0.5]
    assert profile.score == pytest.approx(0.5)
    assert (profile.model_bits, profile.data_bits) == (64, 16)


def test_a_foreign_coder_serves_every_call():
    coder = PairCoder()
    assert cs.score(["aaaabbbb", "aaaaaaaaa"], coder=coder).tolist() == [1 / 8, 0]
    assert cs.score(["aaaabbbb"], coder=coder, objective="structure").tolist() == [3]
    assert cs.join_bits(["aa", "bb", "cc"], coder=coder) == 2
    assert cs.fit("xyx", coder=coder).pairs == {(0, 1), (1, 0)}


def test_images_are_walked_by_quadrants():
    image = np.zeros((32, 35, 2), np.uint8)
    image[8:, 17:] = 3  # an edge on the cut of the top right quadrant alone
    assert cs.profile(image, coder=PairCoder()).bits.tolist() == [0, 1, 0, 0, 0]


def test_uneven_trees_and_large_batches_give_each_object_its_own_numbers(monkeypatch):
    batch = np.random.default_rng(0).integers(5, size=(7, 28))
    options = {"coder": PairCoder(), "tree": cs.Tree.from_sizes([[4, 4], [3, [5, 4], 6], 2])}
    monkeypatch.setattr(walk, "BATCH_SIZE", 3 * 28)
    together = cs.profiles(batch, **options)
    assert_array_equal(together.bits, [cs.profile(x, **options).bits for x in batch])
    assert len(np.unique(together.bits, axis=0)) > 3


@pytest.mark.parametrize("p", [0.1, 0.75, 1, 3])
def test_the_score_is_the_power_mean_of_the_levels(p):
    profile = cs.profile(np.random.default_rng(1).integers(9, size=100), coder=PairCoder(), p=p)
    rates = np.split(profile.bits / profile.tree.join_sizes, [8, 12, 14])
    assert_allclose(profile.levels, [rate.mean() for rate in rates])
    assert_allclose(profile.score, (np.sum(profile.levels**p) / np.log2(100 / 4)) ** (1 / p))


@pytest.mark.parametrize(("p", "limit"), [(1e6, np.max), (1e-30, lambda v: np.exp(np.log(v).mean()))])
def test_extreme_powers_reach_their_limits(p, limit):
    profile = cs.profile(np.arange(64), coder=PairCoder(1000.0), p=p)
    assert profile.score == pytest.approx(limit(profile.levels), rel=1e-5)


@pytest.mark.parametrize("bits", [np.nan, -1.0, np.inf, None, "3"])
def test_a_model_without_proper_bits_is_named(bits):
    class Broken(PairCoder):
        def fit(self, objects):
            return [SimpleNamespace(model_bits=0.0, data_bits=bits) for _ in objects]

    with pytest.raises(ValueError, match=r"Broken\.fit gave a model whose data_bits is"):
        cs.score(["abcdefgh"], coder=Broken(), objective="structure")


def test_separate_must_be_a_flag():
    with pytest.raises(TypeError, match="True or False"):
        cs.join_bits(["abcd", "abcd"], separate="no")


@pytest.mark.parametrize(
    ("prices", "message"), [([1.0, 2.0], "one price each"), ([np.nan], "nan bits"), ([-1.0], "not negative")]
)
def test_a_coder_that_breaks_the_contract_is_named(prices, message):
    class Broken(PairCoder):
        def join(self, wholes, parts):
            return prices

    with pytest.raises(ValueError, match=f"Broken.join.*{message}"):
        cs.profile("abcdefgh", coder=Broken())


def test_boundaries_need_a_coder_that_takes_them():
    with pytest.raises(TypeError, match="takes no boundaries"):
        cs.profile("abcdefgh", coder=PairCoder(), boundaries=[3])


def test_a_subclass_with_its_own_join_is_not_bypassed_by_the_fused_walk():
    class Doubled(cs.GrammarCoder):
        def join(self, wholes, parts):
            return 2 * super().join(wholes, parts)

    assert (
        cs.profile("abcdabcd", coder=Doubled()).score == 2 * cs.profile("abcdabcd", coder="grammar").score > 0
    )
