import json
import sys
from pathlib import Path

import pytest
from PIL import Image

import compstruct as cs
from compstruct.runs.evolve import IMAGE_PRESETS


def test_every_option_reaches_the_run(command):
    options = "--objective structure --generations 2 --population 4 --size 18 --intensities 3 --device cpu"
    status, out, _ = command("evolve", "images", *f"{options} --p 0.5 --seed 7 --json --out run".split())
    (record,) = map(json.loads, out.splitlines())
    assert status == 0
    assert record == json.loads(Path("run/result.json").read_text()) | {"folder": "run"}
    assert record["settings"]["search"] == {"size": 18, "intensities": 3, "population": 4, "seed": 7}
    objective = record["settings"]["objective"]
    assert (record["generation"], objective["name"], objective["p"]) == (2, "structure", 0.5)
    assert objective["coder"].items() >= {"intensities": 3, "device": "cpu", "seed": 7, "width": 4}.items()
    with Image.open("run/winner-1-large.png") as picture:
        assert picture.size == (1024, 1024)


def test_the_paper_preset_has_the_papers_settings():
    assert IMAGE_PRESETS["paper"] == (64, 200, 10_000, cs.PatchCoder())


@pytest.mark.parametrize("option", ["--size 8", "--population 1", "--intensities 1", "--device abacus"])
def test_a_bad_option_is_one_line_and_leaves_no_folder(command, option):
    status, out, err = command("evolve", "images", *option.split(), "--out", "run")
    assert (status, out, len(err.splitlines()), Path("run").exists()) == (2, "", 1, False)


@pytest.mark.parametrize("library", ["neat", "numba"])
def test_a_missing_extra_is_one_line(command, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    status, out, err = command("evolve", "images", "--out", "run")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert f"CPPNs need {library}" in err
    assert "[cppn]" in err


def test_a_search_starts_from_a_file_and_resumes_on_another_device_name(command):
    genome = cs.CPPN(nodes=[(key, "tanh", 0, 1) for key in range(3)], connections=[(-1, 0, 0.5)])
    genome.save("seed.json")
    command("evolve", "images", "--start", "seed.json", "--out", "run")
    status, out, _ = command("resume", "run", "--generations", "2", "--device", "cpu", "--workers", "1")
    assert (status, out.splitlines()[0]) == (
        0,
        "best compositionality after generation 2, under the paper's patch coder (width=4,layers=1,steps=5), "
        "mean and sd over 5 fresh seeds:",
    )
    assert cs.Run.load("run").search.settings["start"] == [genome]


def test_the_tile_coder_has_no_luck_to_average_over(command):
    status, out, _ = command("evolve", "images", "--coder", "tiles", "--out", "run")
    assert (status, out.splitlines()[0]) == (
        0,
        "best compositionality after generation 1, under the tile coder:",
    )
    assert cs.Run.load("run").settings["objective"]["coder"]["name"] == "tiles"
