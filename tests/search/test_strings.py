import hashlib
import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from compstruct.search import StringSearch


def small(**changes):
    return StringSearch(**{"length": 16, "symbols": 4, "population": 40, "offspring": 20} | changes)


def advance(search, generations):
    for _ in range(generations):
        search.tell(search.ask().sum(axis=1))
    return search


def rows(strings):
    return [tuple(string) for string in strings.tolist()]


def test_the_default_copies_blocks():
    assert StringSearch().settings == {
        "length": 128,
        "symbols": 8,
        "population": 100,
        "offspring": 100,
        "mutations": {"point": 2, "copy": 3, "repeat": 2, "replace": 3},
        "seed": 0,
    }


@pytest.mark.parametrize(
    "search", [StringSearch.paper(), StringSearch(crossover=0.9), StringSearch(mutation=2 / 128)]
)
def test_the_papers_search_has_its_settings_and_the_batches_of_the_first_release(search):
    assert hashlib.sha256(advance(search, 4).ask().tobytes()).hexdigest().startswith("4111bc234c14")
    assert search.settings == {
        "length": 128,
        "symbols": 8,
        "population": 10_000,
        "offspring": 5_000,
        "crossover": 0.9,
        "mutation": 2 / 128,
        "seed": 0,
    }


def test_asks_for_the_population_and_then_for_offspring():
    search = small()
    assert (search.generation, search.ask().shape, search.ask().dtype) == (-1, (40, 16), np.int64)
    advance(search, 1)
    assert (search.generation, search.ask().shape) == (0, (20, 16))


@pytest.mark.parametrize("generations", [0, 2])
def test_asking_twice_gives_copies_of_one_batch(generations):
    search = advance(small(), generations)
    first = search.ask()
    kept = first.copy()
    first[:] = 0
    assert_array_equal(search.ask(), kept)


def test_calls_out_of_order_are_refused():
    search = small()
    with pytest.raises(RuntimeError, match="call ask"):
        search.tell(np.zeros(40))
    for too_early in (lambda: search.best, lambda: search.best_score, lambda: search.top(1)):
        with pytest.raises(RuntimeError, match="call tell"):
            too_early()
    advance(search, 1)
    with pytest.raises(RuntimeError, match="call ask"):
        search.tell(np.zeros(20))


@pytest.mark.parametrize(
    ("rewards", "error", "message"),
    [
        ([0.0] * 19, ValueError, "19 rewards for 20"),
        (np.zeros((20, 1)), ValueError, r"shape \(20, 1\)"),
        (1.0, ValueError, r"shape \(\)"),
        ([[0.0], [0.0, 1.0]], ValueError, "ragged"),
        ([0.0] * 7 + [np.nan] * 13, ValueError, "candidate 7 is nan"),
        ([0.0] * 19 + [-np.inf], ValueError, "candidate 19 is -inf"),
        (["1"] * 20, TypeError, "real numbers"),
        (None, TypeError, "real numbers"),
    ],
)
def test_refused_rewards_change_nothing(rewards, error, message):
    search = advance(small(), 1)
    search.ask()
    with pytest.raises(error, match=message):
        search.tell(rewards)
    assert_array_equal(advance(search, 2).top(40), advance(small(), 3).top(40))


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"length": 1}, ValueError, "length"),
        ({"length": 16.0}, TypeError, "length"),
        ({"symbols": 1}, ValueError, "symbols"),
        ({"population": 0}, ValueError, "population"),
        ({"offspring": 10**30}, ValueError, "offspring"),
        ({"seed": -1}, ValueError, "seed"),
        ({"crossover": 1.5}, ValueError, "crossover"),
        ({"mutation": np.nan}, ValueError, "mutation"),
        ({"mutation": "often"}, TypeError, "mutation"),
        ({"mutations": {"fold": 1}}, ValueError, "choose among point, copy, repeat, replace"),
        ({"mutations": {"copy": 0}}, ValueError, "above 0"),
        ({"mutations": 0.1}, TypeError, "must be a dict"),
        ({"mutations": {"copy": 1}, "crossover": 0.5}, ValueError, "takes no mutations"),
        ({"length": 6, "symbols": 2, "offspring": 25}, ValueError, "only 64 strings"),
    ],
)
def test_bad_settings_are_named(changes, error, message):
    with pytest.raises(error, match=message):
        small(**changes)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"length": 6, "symbols": 2, "offspring": 24},  # every string there is
        {"crossover": 0, "mutation": 0},  # breeding gives nothing but duplicates
        {"start": [[0] * 16], "mutations": {"copy": 1}},  # likewise
        {"crossover": 0.9},
        {"crossover": 0.9, "length": 6, "symbols": 2, "offspring": 24},
        {"crossover": 0.9, "length": 2, "symbols": 70_000},
        {"population": 1},
        {"population": 3, "offspring": 50},
        {"length": 2, "symbols": 70_000},
        {"length": 100, "symbols": 256},
    ],
    ids=str,
)
def test_the_best_of_parents_and_distinct_offspring_survive(changes):
    search = small(**changes)
    settings = search.settings
    members = []
    for generation in range(15):
        batch = search.ask()
        assert len(batch) == settings["offspring" if generation else "population"]
        assert 0 <= batch.min() <= batch.max() < settings["symbols"]
        members = members + rows(batch) if "crossover" in settings else rows(batch) + members
        assert len(set(members)) == len(members)

        search.tell(batch.sum(axis=1))
        members = sorted(members, key=sum, reverse=True)[: settings["population"]]  # ties keep their order
        assert rows(search.top(1000)) == members
        assert (tuple(search.best), search.best_score) == (members[0], sum(members[0]))


def test_a_dropped_string_may_be_proposed_again():
    search = advance(small(length=3, symbols=2, population=4, offspring=4), 5)
    assert sorted(rows(search.ask()) + rows(search.top(4))) == list(itertools.product([0, 1], repeat=3))


def test_finds_the_optimum_of_an_easy_reward():
    assert advance(small(), 150).best.tolist() == [3] * 16


def test_the_seed_alone_decides_the_run():
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    search = advance(small(seed=5), 5)
    assert_array_equal(advance(StringSearch(**search.settings), 5).ask(), search.ask())
    assert not np.array_equal(advance(small(seed=6), 5).ask(), search.ask())
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_repr_gives_settings_and_state():
    assert "length=16" in repr(small())
    assert "not started" in repr(small())
    assert "generation 2, best score" in repr(advance(small(), 3))
