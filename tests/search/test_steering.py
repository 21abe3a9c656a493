import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.search.neat import first_generation
from tests.runs.helpers import edges
from tests.search.grown import grown
from tests.search.test_images import advanced
from tests.search.test_strings import advance, rows, small


def test_an_alphabet_decides_what_a_string_is():
    codes = small().ask()
    assert small(alphabet="ACG𝄞").ask() == ["".join("ACG𝄞"[code] for code in row) for row in codes]
    notes = ["C4", "D4", "rest", 60]
    search = small(alphabet=notes)
    assert search.ask() == [[notes[code] for code in row] for row in codes]
    search.tell([string.count("rest") for string in search.ask()])
    assert search.best == search.top(3)[0] == [notes[c] for c in codes[(codes == 2).sum(axis=1).argmax()]]


def test_a_search_starts_from_the_given_strings_and_their_mutants():
    given = ["A" * 40, "C" * 40]
    strings = cs.StringSearch(alphabet="ACGT", start=[*given, given[0]], population=50).ask()
    assert (strings[:2], len(set(strings))) == (given, 50)
    assert all(max(string.count("A"), string.count("C")) > 30 for string in strings)


@pytest.mark.parametrize(
    "steering", [{"fixed": {0: 1, 9: 0}}, {"fixed": [0, 9], "start": np.eye(1, 16, dtype=int)}]
)
@pytest.mark.parametrize("breeding", [{}, {"crossover": 0.9}])
def test_fixed_positions_hold_while_the_rest_evolves(steering, breeding):
    search = small(**steering, **breeding)
    for _ in range(120):
        assert (search.ask()[:, [0, 9]] == [1, 0]).all()
        advance(search, 1)
    assert search.best.tolist() == [1, *[3] * 8, 0, *[3] * 6]


@pytest.mark.parametrize("free", [1, 2])
def test_the_search_space_counts_free_positions(free):
    fixed, space = dict.fromkeys(range(free, 16), 0), 4**free
    with pytest.raises(ValueError, match=f"only {space} strings"):
        small(fixed=fixed, population=space - 1, offspring=2)
    search = advance(small(fixed=fixed, population=space - 2, offspring=2), 3)
    assert len(set(rows(search.ask()) + rows(search.top(space)))) == space


@pytest.mark.parametrize(("new", "rate"), [(cs.StringSearch, None), (cs.StringSearch.paper, 2 / 13)])
def test_settings_start_a_steered_search_again(new, rate):
    search = new(alphabet="ACGT", start=["ACGT" * 4], fixed=range(3), population=40)
    assert cs.StringSearch(**search.settings).ask() == search.ask()
    assert search.settings.get("mutation") == rate


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"alphabet": "ACG"}, ValueError, "alphabet has 3"),
        ({"alphabet": set("ACGT")}, TypeError, "alphabet must be"),
        ({"alphabet": [0.5, 1, 2, 3]}, TypeError, "alphabet must be"),
        ({"alphabet": "ACGT", "start": "ACGT" * 4}, TypeError, r"\[x\]"),
        ({"start": np.zeros(16, int)}, TypeError, r"\[x\]"),
        ({"start": ["ACGT" * 4]}, ValueError, "give an alphabet"),
        ({"start": [[4] * 16]}, ValueError, "0 to 3"),
        ({"start": [[0] * 15]}, ValueError, "15 symbols"),
        ({"start": [[0] * 16, [1] * 16], "population": 1}, ValueError, "exceed"),
        ({"start": [[0] * 16], "fixed": {2: 1}}, ValueError, "position 2"),
        ({"fixed": [2]}, ValueError, "no symbols"),
        ({"fixed": {-1: 0}}, ValueError, "at least 0"),
    ],
)
def test_bad_steering_is_named(changes, error, message):
    with pytest.raises(error, match=message):
        small(**changes)


@pytest.mark.parametrize(
    ("make", "least"),
    [(lambda: advance(small(), 10), 7), (lambda: advanced(cs.ImageSearch(size=8, population=30), 6), 55)],
    ids=["strings", "images"],
)
def test_top_takes_each_next_best_that_is_far_enough(make, least):
    search, expected = make(), []
    for x in search.top(99):
        differing = ((x != y).any(axis=2) if x.ndim == 3 else x != y for y in expected)
        if all(places.sum() >= least for places in differing):
            expected.append(x)
    assert_array_equal(search.top(99, min_distance=least), expected)
    assert_array_equal(search.top(3, min_distance=least), expected[:3])
    assert not np.array_equal(search.top(len(expected)), expected)


def test_an_image_search_starts_from_cppns_of_unrelated_runs():
    given = [grown(10, 12, seed).cppns()[0] for seed in (0, 1)]
    search = cs.ImageSearch(size=8, population=12, start=given)
    assert_array_equal(search.ask()[:2], [genome.render(8) for genome in given])
    assert (list(search.genomes[:2]), len(set(search.genomes))) == (given, 12)
    # neat-python asserts that new nodes have new keys, and warns of innovations that collide.
    assert advanced(search, 25).best_score > edges(np.array([genome.render(8) for genome in given])).max()


def test_adopted_genes_line_up_and_leave_room_for_new_ones():
    generation = first_generation(12, 0, grown(10, 12).cppns()[:3])
    genomes = generation.genomes.values()
    for one, other in itertools.combinations(list(genomes)[:3], 2):
        for a, b in itertools.product(one.connections.values(), other.connections.values()):
            assert (a.key == b.key) == (a.innovation == b.innovation)
    assert generation.next_node > max(key for genome in genomes for key in genome.nodes)
    assert generation.last_innovation >= max(c.innovation for g in genomes for c in g.connections.values())


def test_pixels_cannot_start_an_image_search():
    with pytest.raises(TypeError, match="CPPNs"):
        cs.ImageSearch(start=[np.zeros((64, 64, 3), int)])
