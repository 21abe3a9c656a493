"""One score under other coders, offsets and seeds."""

from importlib.util import find_spec

import numpy as np
import pytest

import compstruct as cs
from tests.toy import PairCoder

TEXT = "the cat sat on the mat; the cat sat on the hat; " * 2 + "a bat sat on the hat; " * 3


def test_each_score_changes_one_thing():
    options = {"tree": cs.BalancedTree(leaf=8), "p": 0.5}
    found = cs.robustness(TEXT, **options)
    assert list(found.coders) == ["grammar", "refined", "levenshtein", "decodable", "context", "growth"]
    for name, score in found.coders.items():
        assert score == cs.profile(TEXT, coder=cs.load_coder(name), **options).score
    assert list(found.offsets) == [0, 1, 2, 3, 14, 23, 32, 54]
    for k, score in found.offsets.items():
        assert score == cs.profile(TEXT[k:] + TEXT[:k], **options).score
    assert found.profile.score == found.offsets[0] != found.offsets[14]
    assert found.seeds == {}


def test_offsets_vary_under_the_default_coder_of_the_input():
    found = cs.robustness(TEXT, offsets=[0, 9])
    assert found.offsets[0] == found.coders["growth"] != found.coders["grammar"]
    assert found.offsets[9] == cs.score([TEXT[9:] + TEXT[:9]], coder="growth")[0]
    grid = np.tile(np.random.default_rng(0).integers(4, size=(8, 8)), (4, 4))
    found = cs.robustness(grid)
    assert list(found.coders) == ["tiles", "tiles,distinct=false"]
    assert found.offsets[0] == found.coders["tiles"] > 0


def test_offsets_and_seeds_vary_under_the_given_coder():
    found = cs.robustness(TEXT, coder=PairCoder(), coders=["context"], offsets=[0], seeds=3)
    base = cs.profile(TEXT, coder=PairCoder()).score
    assert found.offsets == {0: base}
    assert found.seeds == pytest.approx({0: base, 1: 2 * base, 2: 3 * base})


@pytest.mark.skipif(find_spec("torch") is None, reason="needs the image extra")
def test_an_image_s_other_coders_keep_its_intensities_and_seed():
    image = np.random.default_rng(0).integers(6, size=(16, 16, 1))
    found = cs.robustness(image, coder=cs.PatchCoder(intensities=6, seed=3, width=4, steps=5), seeds=2)
    narrow = cs.PatchCoder(intensities=6, seed=3, width=32)
    assert found.coders["patch,width=32"] == cs.profile(image, coder=narrow).score
    assert list(found.offsets) == [0, 1, 3, 5]
    assert found.profile.score == found.seeds[0] != found.seeds[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"coders": ["patch"]}, "PatchCoder takes"), ({"seeds": 0}, "seeds"), ({"offsets": 3}, "offsets")],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cs.robustness(TEXT, **options)
