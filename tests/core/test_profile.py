import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs
from compstruct.core.profile import level_density, level_slices


@pytest.mark.parametrize(
    "tree", [cs.BalancedTree(), cs.ChainTree(leaf=20), cs.Tree.from_sizes([[20, 30], 50])]
)
def test_density_spreads_each_join_over_its_whole(tree):
    profile = cs.profile("abcdefgh" * 5 + "xyzw" * 15, tree=tree)
    for level in level_slices(profile):
        expected = np.zeros(100)
        for join in profile.joins[level]:
            expected[slice(*join.span)] = join.bits / (join.span[1] - join.span[0])
        assert_allclose(level_density(profile, level, np.arange(101)), expected, atol=1e-9)
        assert_allclose(level_density(profile, level, np.array([0, 100])), expected.mean(), atol=1e-9)
