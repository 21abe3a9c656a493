import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests.runs.helpers import edges, small_image_search


def advanced(search, generations):
    for _ in range(generations):
        search.tell(edges(search.ask()))
    return search


def test_the_defaults_are_the_papers():
    assert cs.ImageSearch().settings == {"size": 64, "intensities": 4, "population": 200, "seed": 0}


def test_ask_gives_copies_of_what_the_genomes_draw():
    search = advanced(cs.ImageSearch(size=9, intensities=7, population=10), 2)
    images = search.ask()
    assert (images.shape, images.dtype) == ((10, 9, 9, 3), np.int64)
    images[:] = -1
    assert_array_equal(search.ask(), [genome.render(9, intensities=7) for genome in search.genomes])


def test_calls_out_of_order_are_errors():
    search = small_image_search()
    assert (search.generation, "not started" in repr(search)) == (-1, True)
    for name in ("genomes", "best", "best_genome", "best_score", "statistics"):
        with pytest.raises(RuntimeError, match="first"):
            getattr(search, name)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="call ask"):
            search.tell(np.zeros(8))
        advanced(search, 1)


def test_refused_rewards_change_nothing():
    search = small_image_search()
    search.ask()
    for rewards in (np.zeros(7), np.full(8, np.nan)):
        with pytest.raises(ValueError, match="candidate"):
            search.tell(rewards)
    assert_array_equal(advanced(search, 3).ask(), advanced(small_image_search(), 3).ask())


def test_top_holds_the_best_different_images_ever_told():
    search, noise, largest = small_image_search(), np.random.default_rng(0), {}
    for _ in range(10):
        images, rewards = search.ask(), noise.normal(size=8)
        search.tell(rewards)
        for image, reward in zip(images, rewards, strict=True):
            largest[image.tobytes()] = max(reward, largest.get(image.tobytes(), -np.inf))
    assert [image.tobytes() for image in search.top(99)] == sorted(largest, key=largest.get, reverse=True)[:8]
    assert search.best_score == max(largest.values())
    assert_array_equal(search.best, search.top(1)[0])
    assert search.top_genomes(1) == (search.best_genome,)
    assert search.top(0).shape == (0, 16, 16, 3)


def test_statistics_are_those_of_the_last_generation_told():
    search = advanced(small_image_search(), 5)
    depths = [genome.statistics.depth for genome in search.genomes]
    search.ask()
    assert len(search.statistics) == 2 * len(cs.CPPNStatistics._fields)
    assert (search.statistics["mean_depth"], search.statistics["max_depth"]) == (np.mean(depths), max(depths))


def test_the_reward_rises():
    search = cs.ImageSearch(size=16, population=40)
    start = advanced(search, 1).best_score
    assert advanced(search, 30).best_score > 1.5 * start


def test_the_seed_decides_the_run_also_across_a_pickle_and_a_process():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).ask().tolist())"
    search = advanced(small_image_search(), 4)
    elsewhere = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(search))
    assert elsewhere.decode().strip() == str(search.ask().tolist())
    assert not np.array_equal(small_image_search().ask(), small_image_search(seed=1).ask())


@pytest.mark.parametrize("options", [{"size": 1}, {"intensities": 257}, {"population": 2}, {"seed": -1}])
def test_bad_settings_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cs.ImageSearch(**options)


def test_importing_the_package_loads_none_of_the_extra():
    code = "import sys, compstruct.cli; print(*{'neat', 'numba', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
