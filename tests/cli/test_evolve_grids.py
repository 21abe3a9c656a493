import json
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import compstruct as cs

SMALL = ["evolve", "grids", "--size=32", "--generations=20"]


def test_a_run_needs_no_extra_and_leaves_a_grid_that_measures_as_it_scored(command, monkeypatch):
    for library in "neat", "numba", "torch":
        monkeypatch.setitem(sys.modules, library, None)
    status, out, _ = command(*SMALL, "--out=run")
    assert (status, out.split()[:4]) == (0, ["best", "compositionality", "per", "bit"])
    with Image.open("run/best.png") as picture:
        assert picture.size == (1024, 1024)
    found = json.loads(command("measure", "run/best.npy", "--coder=tiles", "--json").out)
    score = np.mean(np.array(found["levels"]) ** 0.25) ** 4
    per_pixel = (found["model_bits"] + found["data_bits"]) / 32**2
    assert cs.Run.load("run").best_score == pytest.approx(score / per_pixel**0.75)
    assert found["score"] > 0


def test_every_option_reaches_the_run(command):
    np.save("start.npy", 4.0 * np.eye(18))
    options = "--start start.npy --colours 5 --population 2 --offspring 3 --seed 7 --generations 1"
    goal = "--p 0.5 --per-bit 0 --offsets 0,5 --coder tiles,distinct=false"
    settings = json.loads(command("evolve", "grids", *f"{options} {goal} --json --out run".split()).out)[
        "settings"
    ]
    search = {"size": 18, "colours": 5, "population": 2, "offspring": 3, "seed": 7}
    assert settings["search"].items() >= search.items()
    assert_array_equal(settings["search"]["start"], [4 * np.eye(18)])
    objective = cs.Objective.from_json(json.dumps(settings["objective"]))
    assert (objective.p, objective.per_bit, objective.offsets) == (0.5, None, (0, 5))
    assert objective.coder == cs.TileCoder(distinct=False)


def test_replicates_resume(command):
    assert "2 of 2 finished" in command(*SMALL, "--seeds=0-1", "--out=runs/own").out
    assert command("resume", "runs/own", "--generations=22").status == 0
    assert cs.Run.load("runs/own/seed-1").generation == 22


def test_the_control_gets_a_page(command):
    assert command(*SMALL, "--objective=structure", "--out=control").out.startswith("best structure")
    assert command("report", "control").status == 0
    page = Path("report.html").read_text(encoding="utf-8")
    assert "grids for structure" in page
    assert "Dot plots" not in page


@pytest.mark.parametrize(
    "options",
    [
        "--size 8",
        "--colours 1",
        "--per-bit 2",
        "--per-bit 1 --objective structure",
        "--coder growth",
        "--start absent.npy",
    ],
)
def test_a_bad_option_is_one_line_and_leaves_no_folder(command, options):
    status, out, err = command("evolve", "grids", *options.split(), "--out", "run")
    assert (status, out, len(err.splitlines()), Path("run").exists()) == (2, "", 1, False)
