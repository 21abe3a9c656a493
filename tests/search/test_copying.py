"""The block mutations of strings, and what a search with them breeds."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests.search.test_strings import advance, small

PARENT = np.arange(64)  # each symbol names the place that it came from


def children(mutation, parent=PARENT, **options):
    search = cs.StringSearch(symbols=64, start=[parent], mutations={mutation: 1}, population=200, **options)
    return search.ask()[1:]


def test_a_point_changes_one_symbol():
    assert np.all((children("point") != PARENT).sum(axis=1) == 1)


@pytest.mark.parametrize("mutation", ["copy", "repeat"])
def test_a_copy_is_one_block_of_any_scale_and_a_repeat_lies_near_its_source(mutation):
    sizes, gaps = [], []
    for child in children(mutation):
        places = np.flatnonzero(child != PARENT)
        (shift,) = set(places - child[places])
        assert np.all(np.diff(places) == 1)
        sizes.append(len(places))
        gaps.append(abs(shift) / len(places) - 1)
    assert (min(sizes), 24 < max(sizes) <= 32, np.median(sizes) < 12) == (2, True, True)
    assert (0 <= min(gaps) <= max(gaps) <= 1) == (mutation == "repeat")


def test_a_word_is_replaced_in_all_its_copies():
    parent = np.r_[0:20, 20:32, 0:20, 32:44]
    found = children("replace", parent)
    within = found[(found == parent)[:, np.r_[19:33, 51:64]].all(axis=1)]
    assert len(within) > 50
    assert_array_equal(within[:, :20], within[:, 32:52])


def test_fixed_symbols_stay_and_are_copied():
    found = children("copy", fixed=range(20, 30))
    assert np.all(found[:, 20:30] == PARENT[20:30])
    assert any(bytes(range(20, 30)) in bytes(child[30:].tolist()) for child in found)


def test_a_start_with_few_near_mutants_still_fills_the_population():
    strings = cs.StringSearch(alphabet="ACGT", start=["A" * 40], population=200).ask()
    assert len(set(strings)) == 200
    assert min(string.count("A") for string in strings) > 20  # a random string has 10


def test_only_the_proportions_of_the_shares_matter():
    one, other = small(mutations={"copy": 1, "point": 2}), small(mutations={"point": 8, "copy": 4})
    assert_array_equal(advance(one, 5).ask(), advance(other, 5).ask())


def test_it_passes_the_papers_score_in_a_five_hundredth_of_the_evaluations():
    objective = cs.Objective(coder="grammar")
    runs = [cs.evolve(cs.StringSearch(seed=seed), objective, generations=199) for seed in range(3)]
    assert np.mean([run.best_score for run in runs]) > 0.742


def test_by_default_it_breeds_deeper_grammars_than_the_control():
    def depth(objective, seed):
        run = cs.evolve(cs.StringSearch(seed=seed), objective, generations=150)
        return cs.fit(run.best, coder="grammar").statistics.mean_depth

    control = cs.Objective("structure", coder=cs.GrowthCoder(distinct=False))
    assert np.mean([depth(None, seed) - depth(control, seed) for seed in range(3)]) > 0.3
