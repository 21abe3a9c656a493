"""The mean over offsets of the cuts, as an objective."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from tests.toy import PairCoder

TEXTS = ["the cat sat on the mat; the cat sat on the hat; a cat", "abcdefgh" * 4 + "xyzxyzab" * 4]


@pytest.mark.parametrize("options", [{}, {"objective": "structure"}, {"objective": "accumulation"}])
def test_it_is_the_mean_over_rotations(options):
    offsets = [0, 3, 70]
    turned = [cs.score([x[k % len(x) :] + x[: k % len(x)] for x in TEXTS], **options) for k in offsets]
    assert np.ptp(turned, axis=0).max() > 0
    assert_allclose(cs.score(TEXTS, offsets=offsets, **options), np.mean(turned, axis=0))


def test_an_image_is_rotated_on_both_axes():
    image = np.random.default_rng(0).integers(30, size=(16, 20, 2))
    turned = image[np.ix_((np.arange(16) + 3) % 16, (np.arange(20) + 3) % 20)]
    plain, expected = cs.score([image, turned], coder=PairCoder())
    assert cs.score([image], coder=PairCoder(), offsets=[3])[0] == expected != plain


def test_a_coder_still_sees_symbols_numbered_by_first_appearance():
    roots = []

    class Spy(PairCoder):
        def fit(self, objects):
            roots.extend(x.tolist() for x in objects if len(x) == 8)
            return super().fit(objects)

    cs.score(["aabbccab"], coder=Spy(), offsets=[4])
    assert roots == [[0, 0, 1, 2, 1, 1, 2, 2]]


def test_it_is_saved_only_where_it_is_set():
    objective = cs.Objective(offsets=range(3))
    assert cs.Objective.from_json(objective.to_json()) == objective != cs.Objective()
    assert_array_equal(objective(TEXTS), cs.score(TEXTS, offsets=[0, 1, 2]))
    assert "offsets" not in json.loads(cs.Objective().to_json())


def test_an_executor_gives_the_same_scores():
    with ThreadPoolExecutor(2) as pool:
        assert_array_equal(cs.score(TEXTS, offsets=[1, 5], executor=pool), cs.score(TEXTS, offsets=[1, 5]))


def test_a_run_without_offsets_is_not_resumed_with_them(tmp_path):
    cs.evolve(cs.StringSearch(population=8, offspring=4), cs.Objective(), generations=1, out=tmp_path)
    with pytest.raises(ValueError, match="it used offsets None"):
        cs.resume(tmp_path, objective=cs.Objective(offsets=[0, 1]))


@pytest.mark.parametrize("offsets", [4, "01", [], [1, 1], [-1], [0.5], {0, 1}])
def test_bad_offsets_are_refused(offsets):
    with pytest.raises((TypeError, ValueError), match="offset"):
        cs.Objective(offsets=offsets)
    with pytest.raises((TypeError, ValueError), match="offset"):
        cs.score(TEXTS, offsets=offsets)
