import pytest

import compstruct as cs
from compstruct.jobs.pages import page_details
from tests.toy import PairCoder, SlowPairCoder

from .test_measure import TEXT


class QuickPairCoder(PairCoder):
    def estimate_seconds(self, sizes):
        return 1e-4 * sizes, 0 * sizes


@pytest.mark.parametrize(
    ("coder", "shuffles", "has_windows"),
    [
        (cs.GrammarCoder(), 99, True),
        (QuickPairCoder(), 35, True),
        (SlowPairCoder(), None, False),
        (PairCoder(), None, False),
    ],
)
def test_unasked_shuffles_and_windows_go_by_the_coder_s_estimate(coder, shuffles, has_windows):
    x = (TEXT * 2)[:1024]
    details = page_details(x, cs.profile(x, coder=coder), coder, tested=None, workers=1)
    assert (details.significance and len(details.significance.null_scores)) == shuffles
    assert (details.windows is not None) == has_windows
