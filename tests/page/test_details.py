import numpy as np
import pytest

import compstruct as cs
from compstruct.page.details import explained_joins, page_details
from compstruct.page.listing import listing
from compstruct.page.source import Source
from tests.cli.test_measure_batches import TEXT
from tests.toy import PairCoder, SlowPairCoder


class QuickPairCoder(PairCoder):
    def estimate_seconds(self, sizes):
        return 1e-4 * sizes, 0 * sizes


@pytest.mark.parametrize(
    ("coder", "shuffles"),
    [(cs.GrowthCoder(), 99), (QuickPairCoder(), 11), (SlowPairCoder(), None), (PairCoder(), None)],
)
def test_unasked_shuffles_go_by_the_coder_s_estimate(coder, shuffles):
    x = (TEXT * 2)[:1024]
    details = page_details(x, cs.profile(x, coder=coder), workers=1, sections=1)
    assert (details.significance and len(details.significance.null_scores)) == shuffles


def test_the_darkest_join_of_every_level_is_explained_first():
    x = np.random.default_rng(0).choice(TEXT.split(), 4096).tolist()
    x[2049:2056] = x[2057:2064] = list("abcdefg")
    profile = cs.profile(x)
    first = [profile.joins[join] for join in explained_joins(profile, np.count_nonzero(profile.levels))]
    assert (2048, 2064) in [join.span for join in first]
    assert sorted(join.level for join in first) == np.flatnonzero(profile.levels).tolist()
    assert set(explained_joins(profile, 4000)) == set(np.flatnonzero(profile.bits))


def test_the_parts_of_bytes_are_spelled_and_a_run_of_nodes_is_named_by_its_nodes():
    x = b"1 a long phrase 2 a long phrase 3 a long phrase 4"
    [entry] = listing(cs.profile(x), {}, Source(x, "byte"), 8).entries
    assert entry.more["body"] == ["␣a long phrase␣"]
    program = cs.Program.from_sexprs("".join(f"(g{n} (f a b c d e))" for n in range(9)))
    [entry] = listing(cs.profile(program, coder="growth"), {}, Source(program, "node"), 8).entries
    assert entry.more["text"] == " ".join(map(str, program[1:7]))


def test_a_list_that_is_cut_keeps_the_leaders_of_every_order():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghijklm"), n)) for n in range(8, 48)]
    text = " ".join(rng.permutation(np.repeat(words, [60 if len(word) < 20 else 2 for word in words])))
    profile = cs.profile(text)
    entries, _, left_out = listing(profile, {}, Source(text, "character"), 8)
    assert (len(entries), left_out) == (8, len(profile.patterns) - 8)
    for own, name in ("length", "length"), ("scale", "scale"), ("saved", "saved_bits"):
        assert max(getattr(e, own) for e in entries) == max(getattr(p, name) for p in profile.patterns)
