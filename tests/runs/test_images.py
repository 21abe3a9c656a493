import re
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import compstruct as cs
from tests.runs.helpers import edges, result_in, small_image_search, stop_at


def pixels_of(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


def test_winners_are_ranked_by_fresh_seeds_not_by_luck(seeds):
    search = small_image_search()
    run = cs.evolve(search, cs.Objective(), generations=5)
    assert len(set(seeds)) == len(seeds) == 6 + 5
    assert search.best_genome in {winner.genome for winner in run.winners}

    means = [np.mean(winner.fresh_scores) for winner in run.winners]
    assert [winner.score for winner in run.winners] == pytest.approx(sorted(means, reverse=True))
    first = run.winners[0]
    assert first.sd == pytest.approx(np.std(first.fresh_scores, ddof=1))
    assert first.search_score < search.best_score
    assert run.best_score == first.score
    assert_array_equal(run.best, first.image)


def test_the_folder_shows_the_run(seeds, tmp_path):
    search = small_image_search()
    run = cs.evolve(search, cs.Objective(), generations=2, out=tmp_path)
    result = result_in(tmp_path)
    assert (result["kind"], result["generation"]) == ("images", 2)
    assert (result["best_score"], result["best"]) == (run.best_score, run.best.tolist())
    for saved, winner in zip(result["winners"], run.winners, strict=True):
        assert (saved["score"], saved["sd"]) == (winner.score, winner.sd)
        assert cs.CPPN.load(tmp_path / saved["genome"]) == winner.genome
        assert_array_equal(pixels_of(tmp_path / saved["image"]), 85 * winner.image)
        assert_array_equal(pixels_of(tmp_path / saved["large_image"]), 85 * winner.genome.render(40))
    assert pixels_of(tmp_path / "generations.png").std() > 0

    history = np.genfromtxt(tmp_path / "history.csv", delimiter=",", names=True)
    assert history.dtype.names == ("generation", "best_score", "mean_score", *search.statistics)
    assert history.tolist() == run.history.tolist()
    assert history[-1].tolist()[3:] == tuple(search.statistics.values())


def test_a_plain_function_is_called_once_a_generation():
    calls, search = [], small_image_search()
    run = cs.evolve(search, lambda images: calls.append(1) or edges(images), generations=2, progress=True)
    assert len(calls) == 3
    assert (run.best_score, run.winners[0].sd) == (search.best_score, None)


@pytest.mark.parametrize(("calls", "generation"), [(2, 1), (4, 3)], ids=["searching", "rescoring"])
def test_ctrl_c_leaves_the_winners_saved_and_scores_no_more(seeds, tmp_path, monkeypatch, calls, generation):
    score, search = cs.Objective.__call__, small_image_search()

    def interrupted(objective, images):
        rewards = score(objective, images)
        if len(seeds) > calls:
            raise KeyboardInterrupt
        return rewards

    monkeypatch.setattr(cs.Objective, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cs.evolve(search, cs.Objective(), generations=3, out=tmp_path)
    result = result_in(tmp_path)
    assert (len(seeds), result["generation"], result["winners"][0]["sd"]) == (calls + 1, generation, None)
    assert cs.CPPN.load(tmp_path / "winner-1.json") == search.best_genome


def test_the_cost_of_a_long_run_comes_first_and_changes_nothing(seeds, capsys):
    quiet, loud = (
        cs.evolve(small_image_search(), cs.Objective(), generations=999, progress=shown, callback=stop_at(2))
        for shown in (False, True)
    )
    assert re.match(r"scoring 8,000 images will take roughly [\d.]+ \w+ of CPU time", capsys.readouterr().err)
    assert_array_equal(quiet.history, loud.history)


def test_winners_are_no_near_copies_of_each_other():
    def least_apart(images):
        return min((a != b).any(axis=2).mean() for a, b in combinations(images, 2))

    search = cs.ImageSearch(size=16, population=40)
    run = cs.evolve(search, lambda images: images.std(axis=(1, 2, 3)), generations=25)
    assert least_apart(search.top(4)) < 0.1 <= least_apart([winner.image for winner in run.winners])
    assert (len(run.winners), run.best_score) == (4, search.best_score)
    for winner in run.winners:
        assert winner.search_score == pytest.approx(winner.image.std())
