"""Run folders as each kind was first saved. Every release must open and resume them: never rewrite them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests.runs.helpers import contents, result_in

FIXTURES = Path(__file__).parent / "format-1"


@pytest.fixture(params=["strings", "images", "grids"])
def folder(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / "run")


def test_it_opens_as_its_result_says_and_is_left_alone(folder):
    before, run, result = contents(folder), cs.Run.load(folder), result_in(folder)
    assert (run.generation, run.best_score, run.settings) == (5, result["best_score"], result["settings"])
    assert_array_equal(run.best, result["best"])
    assert [winner.genome for winner in run.winners] == [
        cs.CPPN.load(folder / winner["genome"]) for winner in result.get("winners", ())
    ]
    assert run.history.tolist() == np.genfromtxt(folder / "history.csv", delimiter=",", names=True).tolist()
    assert contents(folder) == before


@pytest.mark.filterwarnings("ignore:.*may differ from one that never stopped")
def test_it_resumes(folder):
    before, run = cs.Run.load(folder), cs.resume(folder)
    assert (run.generation, run.stop_reason) == (7, "generations")
    assert_array_equal(run.history[:6], before.history)
    assert run.search.best_score >= before.search.best_score
    assert cs.Run.load(folder).generation == 7
