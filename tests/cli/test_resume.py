import json
import os
import shutil
import signal
from pathlib import Path
from statistics import fmean, stdev
from types import SimpleNamespace

import pytest

import compstruct as cs
from compstruct.runs.folder import resume_command
from tests.runs.helpers import contents, outcome, result_in, shrink_files

STRINGS = ("evolve", "strings", "--length", "32")


@pytest.fixture(autouse=True)
def _small_files(monkeypatch):
    shrink_files(monkeypatch.setattr)


def before_scoring(monkeypatch, action):
    score = cs.Objective.__call__
    monkeypatch.setattr(cs.Objective, "__call__", lambda *arguments: action() or score(*arguments))


def test_resume_extends_a_run_and_prints_what_evolve_would(command):
    whole = command(*STRINGS, "--generations", "9", "--out", "whole").out
    command(*STRINGS, "--out", "run")
    assert command("resume", "run", "--generations", "9")[:2] == (0, whole.replace("whole", "run"))
    assert outcome("run") == outcome("whole")
    assert json.loads(command("resume", "run", "--json").out) == result_in("run") | {"folder": "run"}


def test_a_fallback_is_one_plain_line(command):
    command(*STRINGS, "--out", "run")
    os.truncate("run/checkpoint.npz", 9)
    status, _, err = command("resume", "run")
    assert status == 0
    assert err.splitlines()[0] == (
        f"compstruct: {Path('run/checkpoint.npz').absolute()} is damaged (its checksum does not match); "
        "falling back on checkpoint-previous.npz, at generation 0"
    )


def test_replicates_are_the_single_runs_with_a_summary(command):
    status, out, _ = command(*STRINGS, "--seeds", "7,2-3,2", "--out", "all")
    for seed in "723":
        command(*STRINGS, "--seed", seed, "--out", seed)
        assert contents(f"all/seed-{seed}") == contents(seed)
    scores, summary = (
        [result_in(seed)["best_score"] for seed in "723"],
        json.loads(contents("all")["summary.json"]),
    )
    assert [(row["seed"], row["best_score"]) for row in summary["runs"]] == list(
        zip([7, 2, 3], scores, strict=True)
    )
    assert (status, summary["mean_score"], summary["sd"]) == (0, fmean(scores), stdev(scores))
    assert f"3 of 3 finished, mean {fmean(scores):#.4g}" in out


def test_one_time_limit_covers_all_replicates_and_resume_starts_the_rest(command, monkeypatch):
    command(*STRINGS, "--seeds", "0-2", "--generations", "5", "--out", "whole")
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    for module in ("_util.units", "runs.loop"):
        monkeypatch.setattr(f"compstruct.{module}.time", clock)
    before_scoring(monkeypatch, lambda: setattr(clock, "now", clock.now + 100))

    status, out, err = command(*STRINGS, "--seeds", "0-2", "--time-limit", "11:40", "--out", "all")
    assert (status, clock.now, Path("all/seed-2").exists()) == (0, 600, False)
    assert "not started" in out
    assert err.endswith("compstruct resume all\n")
    lines = command("resume", "all", "--generations", "5", "--json").out.splitlines()
    assert [json.loads(line)["generation"] for line in lines] == [5, 5, 5]
    assert outcome("all") == outcome("whole")


def test_sigterm_in_a_replicate_names_the_parent(command, monkeypatch, capsys):
    calls = iter(range(99))
    before_scoring(monkeypatch, lambda: signal.raise_signal(signal.SIGTERM) if next(calls) == 6 else None)
    with pytest.raises(SystemExit, match="143"):
        command(*STRINGS, "--seeds", "0-2", "--out", "all")
    assert capsys.readouterr().err.endswith(resume_command(Path("all").absolute()) + "\n")
    rows = json.loads(contents("all")["summary.json"])["runs"]
    assert [row["stop_reason"] for row in rows] == ["generations", "interrupt", None]
    assert "3 of 3 finished" in command("resume", "all").out


def test_replicates_refuse_what_would_lose_work(command):
    command(*STRINGS, "--seeds", "0-1", "--out", "all")
    before = contents("all")
    assert "already reached generation 3" in command("resume", "all", "--generations", "2").err
    assert resume_command(Path("all").absolute()) in command(*STRINGS, "--seeds", "4", "--out", "all").err
    with pytest.raises(ValueError, match="holds replicates"):
        cs.resume("all")
    assert contents("all") == before


def test_replicates_stay_in_their_folder_when_the_directory_changes(command, monkeypatch, tmp_path):
    Path("elsewhere").mkdir()
    before_scoring(monkeypatch, lambda: os.chdir(tmp_path / "elsewhere"))
    assert not command(*STRINGS, "--seeds", "0-1", "--out", "all").status
    os.chdir(tmp_path)
    assert not command("resume", "all", "--generations", "5").status
    assert (result_in(tmp_path / "all/seed-1")["generation"], list(Path().iterdir())) == (5, [])


@pytest.mark.parametrize("name", ["history.csv", "dotplot.png", "result.json"])
def test_resume_restores_the_files_of_a_finished_replicate(command, name):
    command(*STRINGS, "--seeds", "0-1", "--out", "all")
    before = contents("all")
    Path("all/seed-0", name).unlink()
    assert (command("resume", "all").status, contents("all")) == (0, before)


def test_a_damaged_list_of_replicates_is_rebuilt_from_their_folders(command):
    command(*STRINGS, "--seeds", "7,2,3", "--out", "all")
    before = contents("all")
    os.truncate("all/replicates.json", 50)
    status, _, err = command("resume", "all")
    assert (status, contents("all")) == (0, before)
    assert err.endswith("falling back on the folders of seeds 7, 2, 3\n")

    os.truncate("all/replicates.json", 50)
    shutil.rmtree("all/seed-3")
    assert "never started (3)" in command("resume", "all").err

    os.truncate("all/replicates.json", 50)
    for seed in "72":
        shutil.rmtree(f"all/seed-{seed}")
    status, _, err = command("resume", "all")
    assert (status, "restore a copy" in err) == (2, True)
