import numpy as np
import pytest

import compstruct as cs
from compstruct.page.details import listed_joins, named_joins, page_details
from tests.cli.test_measure_batches import TEXT
from tests.toy import PairCoder, SlowPairCoder


class QuickPairCoder(PairCoder):
    def estimate_seconds(self, sizes):
        return 1e-4 * sizes, 0 * sizes


@pytest.mark.parametrize(
    ("coder", "shuffles", "has_windows"),
    [
        (cs.GrammarCoder(), 99, True),
        (cs.GrowthCoder(), 99, True),
        (QuickPairCoder(), 11, True),
        (SlowPairCoder(), None, False),
        (PairCoder(), None, False),
    ],
)
def test_unasked_shuffles_and_windows_go_by_the_coder_s_estimate(coder, shuffles, has_windows):
    x = (TEXT * 2)[:1024]
    details = page_details(x, cs.profile(x, coder=coder), workers=1, sections=1)
    assert (details.significance and len(details.significance.null_scores)) == shuffles
    assert (details.windows is not None) == has_windows


def test_the_densest_joins_are_listed_and_every_box_is_named_before_any_streak():
    x = np.random.default_rng(0).choice(TEXT.split(), 4096).tolist()
    x[2049:2056] = x[2057:2064] = list("abcdefg")
    profile = cs.profile(x, coder=cs.GrowthCoder())
    listed = listed_joins(profile)
    assert (2048, 2064) in [join.span for join in listed]
    assert {join.index for join in profile.joins.top(5)} <= {join.index for join in listed}
    boxes = {join.index for join in profile.joins[-255:] if join.bits}
    assert boxes <= {join.index for join in named_joins(profile, len(boxes) + len(listed))}
    assert {join.index for join in named_joins(profile, 4000)} == set(np.flatnonzero(profile.bits))
