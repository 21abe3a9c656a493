"""The default coder of each kind of input, coders by name, and the paper's coder beside them."""

import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.testing import check_coder
from tests import naive
from tests.coders.grammar import texts
from tests.coders.grammar.test_long import prose
from tests.coders.grammar.test_walk import assert_identical
from tests.toy import OnlyFits, PairCoder

X = prose(300)
A, B, C = X[:100], X[100:200], X[200:]
GRID = np.tile(np.random.default_rng(0).integers(4, size=(8, 8)), (4, 4))

CALLS = {
    "fit": lambda coder: cs.fit(X, coder=coder).model_bits,
    "profile": lambda coder: cs.profile(X, coder=coder).bits,
    "profiles": lambda coder: cs.profiles([A + B, B + C], coder=coder).bits,
    "score": lambda coder: cs.score([X, A + B], coder=coder),
    "structure": lambda coder: cs.score([X], coder=coder, objective="structure"),
    "accumulation": lambda coder: cs.score([X], coder=coder, objective="accumulation"),
    "objective": lambda coder: cs.Objective(coder=coder)([X]),
    "join_bits": lambda coder: cs.join_bits([A, B, C], coder=coder),
    "shared_bits": lambda coder: cs.shared_bits(A + B, C, coder=coder),
    "pairwise": lambda coder: cs.pairwise([A, B], coder=coder).join_bits,
    "windows": lambda coder: cs.windows(X, 200, step=50, coder=coder).levels,
    "significance": lambda coder: cs.significance(X, surrogates=3, k=3, coder=coder).null_levels,
    "robustness": lambda coder: [*cs.robustness(X, coder=coder, coders=["context"]).offsets.values()],
    "maximal_tree": lambda coder: cs.maximal_tree(X, grain=10, coder=coder).join_spans,
}
ORDERINGS = {
    "curriculum": lambda coder: cs.curriculum([A, B, C], coder=coder).bits,
    "next_item": lambda coder: cs.next_item([A], [B, C], coder=coder).bits,
}


@pytest.mark.parametrize("call", (CALLS | ORDERINGS).values(), ids=CALLS | ORDERINGS)
def test_growth_is_the_default_and_a_name_will_do(call):
    growth, paper = call(cs.GrowthCoder()), call(cs.GrammarCoder())
    assert not np.array_equal(growth, paper)
    for choice, expected in (None, growth), ("growth", growth), ("grammar", paper), ("paper", paper):
        assert_array_equal(call(choice), expected)
    assert_array_equal(call("context,depth=2"), call(cs.ContextCoder(depth=2)))
    with pytest.raises(ValueError, match="unknown coder 'gramar'"):
        call("gramar")


def test_a_name_will_do_for_what_is_stored_and_compared(tmp_path):
    cs.History([A], coder="growth").save(tmp_path / "history")
    history = cs.History.load(tmp_path / "history", coder="growth")
    assert history.coder == cs.History().coder == cs.GrowthCoder()
    assert cs.next_item(history, [B], coder="growth").bits == history.gains([B])
    saved = cs.Objective().to_json()
    assert cs.Objective.from_json(saved, coder="context").coder == cs.ContextCoder()
    [trial] = cs.compare_coders(["grammar"], [X]).trials["grammar"]
    assert trial.profile.score == cs.profile(X, coder="grammar").score
    for name in "growth,distinct=false", "paper":
        check_coder(name, objects=[A, B])


@pytest.mark.parametrize("x", ["abcd" * 4, b"abcd" * 4, ["to", "be"] * 8, np.arange(16)], ids=type)
def test_any_sequence_gets_growth_and_no_cuts(x):
    for found in cs.profile(x), cs.profiles([x])[0]:
        assert (found.coder, found.tree.is_cut) == (cs.GrowthCoder(), False)
    assert cs.fit(x).method == "growth"


@pytest.mark.parametrize("x", [GRID, GRID[:, :, None], GRID * 1000 - 5], ids=["2-D", "3-D", "any colours"])
def test_a_grid_gets_tiles(x):
    expected = cs.profile(GRID[:, :, None], coder=cs.TileCoder())
    for found in cs.profile(x), cs.profiles([x])[0], cs.profile(x, coder="tiles"):
        assert found.coder == cs.TileCoder()
        assert_identical(found, expected)
    assert cs.score([X, x]).tolist() == [cs.profile(X).score, expected.score]
    assert cs.fit(x).model_bits == expected.model_bits > 0
    assert cs.join_bits([x[:8, :8], x[8:16, :8]]) == cs.join_bits([GRID[:8, :8]] * 2, coder="tiles")
    assert_array_equal(
        cs.curriculum([x, x.swapaxes(0, 1)]).bits, cs.curriculum([GRID, GRID.T], coder="tiles").bits
    )


def test_a_picture_gets_the_patch_coder_and_so_does_a_grid_under_the_papers():
    for x, choice in (np.stack([GRID] * 3, axis=-1), None), (GRID, "paper"):
        assert cs.Objective(coder=choice).settings(x)["coder"]["name"] == "patch"


def test_the_rows_of_a_2d_batch_are_still_sequences():
    assert cs.score(GRID).tolist() == [cs.profile(row).score for row in GRID]


@pytest.mark.parametrize("length", [64, 65, 100, 127, 128])
def test_the_papers_joins_stay_and_its_score_divides_by_the_unrounded_levels(length):
    for x in texts.samples([texts.motifs, texts.nested], [length]):
        found, joins = cs.profile(x, coder="grammar"), naive.joins(length)
        right = naive.profile(x, [cuts for level in joins for cuts in level])
        assert all(bits in map(pytest.approx, own) for bits, own in zip(found.bits, right, strict=True))
        explicit = cs.profile(x, coder="grammar", tree=cs.Tree.from_cuts(found.tree.to_cuts()))
        assert_array_equal(explicit.bits, found.bits)
        assert explicit.score == pytest.approx(naive.score(naive.levels(found.bits, joins)))
        factor = (len(joins) / np.log2(length / 4)) ** (1 / 0.75)
        assert found.score == (explicit.score if factor == 1 else pytest.approx(explicit.score * factor))


@pytest.mark.parametrize("coder", [None, "grammar"])
def test_one_more_symbol_makes_no_jump_at_a_power_of_two(coder):
    batch = np.array([prose(1025, seed) for seed in range(30)])
    shorter, exact, longer = (cs.score(batch[:, :n], coder=coder).mean() for n in (1023, 1024, 1025))
    assert (shorter, longer) == pytest.approx((exact, exact), rel=0.03)


@pytest.mark.parametrize("coder", [None, "grammar"])
@pytest.mark.parametrize(
    "tree",
    [
        None,
        cs.BalancedTree(),
        cs.BalancedTree(leaf=5, branching=3),
        cs.ChainTree(),
        cs.Tree.from_sizes([99, 201]),
    ],
)
def test_a_profiles_tree_gives_the_same_profile_after_json_and_a_pickle(coder, tree):
    found = cs.profile(X, coder=coder, tree=tree)
    saved = cs.Objective(coder=coder, tree=found.tree).to_json()
    for again in found.tree, cs.Objective.from_json(saved).tree, pickle.loads(pickle.dumps(found.tree)):
        assert (again, hash(again)) == (found.tree, hash(found.tree))
        assert_identical(cs.profile(X, coder=coder, tree=again), found)


def test_a_long_profiles_tree_is_stored_as_its_recipe():
    tree = cs.profile(np.zeros(10**6, np.uint8)).tree
    assert max(len(pickle.dumps(tree)), len(json.dumps(cs.Objective(tree=tree).to_dict()["tree"]))) < 200


def test_a_coder_with_a_join_cuts_a_tree_that_came_uncut():
    tree = cs.profile(X).tree
    found = cs.profile(X, coder="grammar", tree=tree)
    assert found.tree == cs.BalancedTree().tile((300,))
    assert_identical(found, cs.profile(X, coder="grammar"))
    with pytest.raises(ValueError, match="covers 300 symbols but the object has 100"):
        cs.profile(A, coder="grammar", tree=tree)


class Inheriting(cs.GrowthCoder):
    pass


class Refitting(cs.GrowthCoder):
    def fit(self, objects, /, **options):
        return super().fit(objects, **options)


@dataclass(frozen=True)
class Forwarding:
    distinct: bool

    def __getattr__(self, name):
        return getattr(cs.GrowthCoder(distinct=self.distinct), name)


@pytest.mark.parametrize("distinct", [True, False])
@pytest.mark.parametrize(
    "make", [Inheriting, Refitting, Forwarding, lambda distinct: OnlyFits("growth", distinct)]
)
def test_subclasses_and_wrappers_of_growth_give_its_numbers(make, distinct):
    coder = make(distinct=distinct)
    for name, call in CALLS.items():
        assert_array_equal(call(coder), call(cs.GrowthCoder(distinct=distinct)), err_msg=name)
    assert [p.text for p in cs.profile(X, coder=coder).patterns] == [p.text for p in cs.profile(X).patterns]


def test_a_subclass_with_its_own_fit_or_join_is_not_bypassed():
    class Papers(cs.GrowthCoder):
        fit = OnlyFits().fit

    class Joining(cs.GrowthCoder):
        def join(self, wholes, parts):
            return [1.0] * len(wholes)

    assert cs.score([X], coder=Papers()) == cs.score([X], coder=OnlyFits()) != cs.score([X])
    assert set(cs.profiles([X], coder=Joining()).bits[0]) == {1}


def test_a_coder_that_only_fits_orders_items_by_their_joins():
    coder = OnlyFits()
    both = cs.profile(
        X, coder=OnlyFits(distinct=False), tree=cs.Tree.from_sizes([200, 100]), boundaries=[100, 200]
    )
    expected = [0, cs.join_bits([A, B], coder=coder, separate=True), both.bits[0]]
    assert cs.curriculum([A, B, C], coder=coder).bits.tolist() == expected
    assert cs.next_item([A, B], [C], coder=coder).bits.tolist() == expected[2:] != [0]


def test_a_coder_without_a_join_is_told_what_it_lacks():
    coder = SimpleNamespace(fit=PairCoder().fit)
    with pytest.raises(TypeError, match=r"needs the method join, unless .* gave a Inventory"):
        cs.profile(X, coder=coder)
    with pytest.raises(TypeError, match="a coder of images needs the method join"):
        cs.profile(GRID, coder=coder)


def test_other_processes_take_the_defaults_and_names():
    batch = [X, A + B, GRID]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_array_equal(cs.score(batch, executor=pool), cs.score(batch))
        for coder in "paper", "growth,distinct=false", OnlyFits():
            assert_array_equal(cs.score([X], coder=coder, executor=pool), cs.score([X], coder=coder))
