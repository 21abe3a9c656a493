import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.search.grid_mutations import MUTATIONS


def ink(grids):
    return np.count_nonzero(grids, axis=(1, 2, 3))


def advanced(search, generations, reward=ink):
    for _ in range(generations):
        search.tell(reward(search.ask()))
    return search


def test_it_starts_blank_and_then_asks_for_new_grids():
    search = cs.GridSearch(size=20, colours=3, population=3, offspring=7)
    first = search.ask()
    assert (first.shape, first.dtype, first[0].any()) == ((3, 20, 20, 1), np.int64, False)
    search.tell(ink(first))
    for _ in range(20):
        batch = search.ask()
        assert len({grid.tobytes() for grid in [*batch, *search.top(3)]}) == 10
        assert set(np.unique(batch)) <= {0, 1, 2}
        search.tell(ink(batch))


def test_selection_climbs_and_the_best_is_never_lost():
    search, scores = cs.GridSearch(size=16), []
    for _ in range(40):
        scores.append(advanced(search, 1).best_score)
    assert scores == sorted(scores)
    assert scores[-1] == np.count_nonzero(search.best) > 200


def test_on_a_plateau_the_young_replace_the_old():
    search = advanced(cs.GridSearch(size=16), 1, lambda grids: np.zeros(len(grids)))
    batch = search.ask()
    search.tell(np.zeros(len(batch)))
    assert_array_equal(search.top(4), batch[:4])


def test_asking_again_or_a_refused_tell_changes_nothing():
    search = advanced(cs.GridSearch(size=16), 2)
    with pytest.raises(RuntimeError, match="call ask"):
        search.tell([0] * 8)
    batch = search.ask()
    search.ask()[:] = 0
    with pytest.raises(ValueError, match="candidate 7 is nan"):
        search.tell([0] * 7 + [np.nan])
    assert_array_equal(search.ask(), batch)
    assert_array_equal(advanced(search, 3).top(4), advanced(cs.GridSearch(size=16), 5).top(4))


def test_its_settings_and_state_continue_it():
    start = np.eye(12, dtype=int)
    search = advanced(cs.GridSearch(start=[start], mutations={"fold": 2, "paint": 1}, seed=3), 4)
    settings = json.loads(json.dumps(search.settings, sort_keys=True))
    twin = cs.GridSearch(**settings)
    assert_array_equal(twin.ask()[0, ..., 0], start)
    twin.restore(search.state())
    assert_array_equal(advanced(twin, 4).top(4), advanced(search, 4).top(4))
    assert not np.array_equal(advanced(cs.GridSearch(**settings | {"seed": 4}), 8).best, search.best)


@pytest.mark.parametrize(
    "change", [{"grids": np.zeros((4, 8, 9), int)}, {"grids": np.full((4, 8, 8), 256)}, {"rewards": [0]}]
)
def test_a_foreign_state_is_refused(change):
    search = advanced(cs.GridSearch(size=8), 1)
    with pytest.raises(ValueError, match=r"population|rewards"):
        search.restore(search.state() | change)


def test_mutations_that_cannot_change_a_blank_grid_still_end():
    assert not advanced(cs.GridSearch(size=4, mutations={"copy": 1}), 2).top(4).any()


@pytest.mark.parametrize("name", MUTATIONS)
@pytest.mark.parametrize("side", [4, 5, 33])
def test_each_mutation_changes_a_grid_of_any_size_within_its_colours(name, side):
    rng, changes = np.random.default_rng(0), 0
    for _ in range(40):
        before = rng.integers(3, size=(side, side), dtype=np.uint8)
        MUTATIONS[name](rng, grid := before.copy(), 3)
        changes += (grid != before).any()
        assert grid.max() < 3
    assert changes


def test_a_reflection_leaves_a_mirror_line():
    rng = np.random.default_rng(0)
    for _ in range(20):
        MUTATIONS["reflect"](rng, grid := rng.integers(4, size=(32, 32), dtype=np.uint8), 4)
        assert any(
            np.array_equal(view[line - 12 : line][::-1], view[line : line + 12])
            for view in (grid, grid.T)
            for line in range(12, 21)
        )


def test_a_revision_reaches_turned_and_mirrored_copies():
    rng, changes = np.random.default_rng(0), 0
    cell = np.pad(rng.integers(1, 4, (6, 6), dtype=np.uint8), 12)
    for _ in range(30):
        grid = np.block([[cell, cell.T], [cell[::-1], np.rot90(cell)]])
        MUTATIONS["revise"](rng, grid, 4)
        first = grid[:30, :30]
        if np.count_nonzero(first != cell) <= 16:  # a plainer motif also matches within one cell
            assert_array_equal(grid, np.block([[first, first.T], [first[::-1], np.rot90(first)]]))
            changes += (first != cell).any()
    assert changes > 10


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"size": 3}, ValueError, "size"),
        ({"colours": 1}, ValueError, "colours"),
        ({"size": 4096, "offspring": 100}, ValueError, "lower the size"),
        ({"mutations": {"melt": 1}}, ValueError, "choose among redraw"),
        ({"mutations": {"copy": 0}}, ValueError, "above 0"),
        ({"mutations": {"copy": float("nan")}}, ValueError, "finite"),
        ({"mutations": ["copy"]}, TypeError, "dict"),
        ({"start": np.zeros((8, 8), int)}, ValueError, "list of integer grids"),
        ({"start": np.zeros((8, 8, 1), int)}, ValueError, "list of integer grids"),
        ({"start": [np.zeros((8, 8))]}, TypeError, "float64"),
        ({"start": [np.zeros((8, 9), int)]}, ValueError, "is 9×8"),
        ({"start": [np.full((8, 8), 4)]}, ValueError, "more colours"),
        ({"start": [np.full((8, 8), c) for c in (0, 1)], "population": 1}, ValueError, "population"),
    ],
)
def test_bad_settings_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        cs.GridSearch(**options)
