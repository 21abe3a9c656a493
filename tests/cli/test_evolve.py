import json
from pathlib import Path

import compstruct as cs


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_command_leaves_the_same_folder_as_the_library(command):
    options = "--length 32 --symbols 4 --population 30 --offspring 12 --seed 3 --generations 5 --p 0.5"
    status, out, err = command("evolve", "strings", *options.split(), "--workers", "1", "--out", "command")
    search = cs.StringSearch(length=32, symbols=4, population=30, offspring=12, seed=3)
    run = cs.evolve(search, cs.Objective(p=0.5), generations=5, out="library")
    assert status == 0
    assert contents("command") == contents("library")
    assert "".join(map(str, run.best)) in out.splitlines()
    assert "generation 5/5" in err


def test_json_is_the_result_and_its_folder(command):
    out = command("evolve", "strings", "--objective", "structure", "--json", "--out", "run").out
    (record,) = map(json.loads, out.splitlines())
    assert record == json.loads(Path("run/result.json").read_text()) | {"folder": "run"}
    assert (record["generation"], record["settings"]["objective"]["name"]) == (3, "structure")


def test_the_paper_preset_has_the_papers_settings(command):
    out = command(
        "evolve", "strings", "--preset", "paper", "--generations", "0", "--json", "--out", "run"
    ).out
    assert json.loads(out)["settings"]["search"] == cs.StringSearch().settings


def test_a_large_alphabet_is_printed_as_numbers(command):
    out = command("evolve", "strings", "--symbols", "1000", "--out", "run").out
    assert list(map(int, out.splitlines()[1].split())) == json.loads(contents("run")["result.json"])["best"]


def test_an_earlier_run_is_not_replaced(command):
    command("evolve", "strings", "--out", "run")
    earlier = contents("run")
    status, _, err = command("evolve", "strings", "--seed", "1", "--out", "run")
    assert (status, err) == (2, "compstruct: run is not empty; save the run in a new or empty folder\n")
    assert contents("run") == earlier
