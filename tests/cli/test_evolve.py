import json
from pathlib import Path

import pytest

import compstruct as cs
from tests.runs.helpers import contents, result_in


def test_the_command_leaves_the_same_folder_as_the_library(command):
    options = "--length 32 --symbols 4 --population 30 --offspring 12 --seed 3 --generations 5 --p 0.5"
    status, out, err = command("evolve", "strings", *options.split(), "--workers", "1", "--out", "command")
    search = cs.StringSearch(length=32, symbols=4, population=30, offspring=12, seed=3)
    run = cs.evolve(
        search, cs.Objective(coder=cs.GrowthCoder(distinct=False), p=0.5), generations=5, out="library"
    )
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
    assert json.loads(out)["settings"]["search"] == cs.StringSearch.paper().settings


@pytest.mark.parametrize(
    ("options", "name", "tree"),
    [
        ("", "growth,distinct=false", None),
        ("--tree balanced", "growth,distinct=false", cs.BalancedTree()),
        ("--coder grammar", "grammar", None),
        ("--preset paper", "grammar", None),
        ("--preset paper --coder growth", "growth", None),
    ],
)
def test_the_coder_is_the_default_or_the_presets_and_is_named(command, options, name, tree):
    small = f"--population 20 --offspring 10 --generations 3 --symbols 3 {options}".split()
    out, result = command("evolve", "strings", *small, "--out", "run").out, result_in("run")
    objective = cs.Objective(coder=name, tree=tree)
    assert result["settings"]["objective"] == objective.settings(result["best"])
    assert [result["best_score"]] == objective([result["best"]]).tolist()
    name, _, settings = name.partition(",")
    label = f"{name} coder ({settings})" if settings else f"{name} coder"
    assert out.splitlines()[0].endswith(label)
    assert label in command("evolve", "strings", *small, "--seeds", "0-1", "--out", "all").out
    assert json.loads(Path("all/summary.json").read_text())["coder"]["name"] == name


def test_exact_selects_the_papers_coder(command):
    assert command("evolve", "strings", "--exact", "--out", "run").status == 0
    coder = result_in("run")["settings"]["objective"]["coder"]
    assert (coder["name"], coder["exact"]) == ("grammar", True)


def test_a_generation_of_chains_is_budgeted_by_its_fits(command):
    chains = "evolve strings --objective accumulation --length 2048 --budget 1 --generations 0 --out"
    assert "larger leaf" in command(*chains.split(), "paper", "--coder", "grammar").err
    assert command(*chains.split(), "growth").status == 0
    assert "choose a smaller size" in command(*chains.split(), "many", "--population", "20000").err


def test_a_large_alphabet_is_printed_as_numbers(command):
    out = command("evolve", "strings", "--symbols", "1000", "--out", "run").out
    assert list(map(int, out.splitlines()[1].split())) == json.loads(contents("run")["result.json"])["best"]


def test_an_earlier_run_is_not_replaced(command):
    command("evolve", "strings", "--out", "run")
    earlier = contents("run")
    status, _, err = command("evolve", "strings", "--seed", "1", "--out", "run")
    assert (status, err) == (
        2,
        "compstruct: run is not empty; save the run in a new or empty folder, "
        "or continue the one there: compstruct resume run\n",
    )
    assert contents("run") == earlier


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (
            "--alphabet ACGT --length 9 --fixed 0=ATG --fixed 6,8=TA",
            {"alphabet": "ACGT", "fixed": {"0": "A", "1": "T", "2": "G", "6": "T", "8": "A"}},
        ),
        (
            "--alphabet C4,E4 --start C4,C4,E4,C4,C4,E4,E4,E4 --fixed 1-2",
            {"alphabet": ["C4", "E4"], "length": 8, "fixed": {"1": "C4", "2": "E4"}},
        ),
        ("--symbols 12 --start 0123456789ab --fixed 11", {"start": [list(range(12))], "fixed": {"11": 11}}),
        ("--symbols 99 --length 8 --fixed 2=70", {"fixed": {"2": 70}}),
    ],
)
def test_steering_reaches_the_search_and_a_winner_can_start_the_next(command, options, settings):
    winner = command("evolve", "strings", *options.split(), "--out", "first").out.splitlines()[1]
    assert result_in("first")["settings"]["search"].items() >= settings.items()
    assert command("evolve", "strings", *options.split(), "--start", winner, "--out", "next").status == 0
    assert result_in("next")["settings"]["search"]["start"][-1] == result_in("first")["best"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--alphabet ACGA", "'A' 2 times"),
        ("--alphabet ACGT --start ACGTACGU", "position 7 of starting string 0 is 'U'"),
        ("--fixed 3", "needs symbols"),
        ("--fixed 0-2=01", "a symbol for each"),
        ("--fixed 0=1 --fixed 0=2", "two symbols"),
        ("--fixed 127=00", "at most 127"),
        ("--seeds 5-3", "rising ranges"),
        ("--seeds 0-99999999999", "at most"),
        ("--seeds 0-2 --seed 1", "give one"),
        ("--seeds 0-2 --length 7", "8"),
        ("--time-limit soon", "1h30m"),
    ],
)
def test_bad_options_are_one_line_and_leave_no_folder(command, options, cause):
    status, out, err = command("evolve", "strings", *options.split(), "--out", "run")
    assert (status, out, len(err.splitlines()), Path("run").exists()) == (2, "", 1, False)
    assert cause in err
