import errno
import gc
import json
import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from compstruct.cli import main
from tests.runs.helpers import contents, result_in, small_search, total


def test_the_folder_holds_result_history_and_picture(tmp_path):
    search, objective, folder = small_search(), cs.Objective("structure"), tmp_path / "new" / "run"
    run = cs.evolve(search, objective, generations=4, out=str(folder))
    assert run.folder == folder
    assert set(contents(folder)) == {
        ".lock",
        "run.json",
        "checkpoint.npz",
        "checkpoint-previous.npz",
        "result.json",
        "history/000000000.npy",
        "history.csv",
        "dotplot.png",
    }

    result = result_in(folder)
    assert result.pop("versions").keys() == {"compstruct", "numpy", "python"}
    assert result.pop("hardware").keys() == {"system", "processor"}
    assert result == {
        "format_version": 2,
        "score_version": 2,
        "kind": "strings",
        "generation": 4,
        "stop_reason": "generations",
        "best_score": run.best_score,
        "best": run.best.tolist(),
        "settings": {"generations": 4, "search": search.settings, "objective": objective.settings(run.best)},
    }
    history = np.genfromtxt(folder / "history.csv", delimiter=",", names=True)
    assert history.dtype.names == ("generation", "best_score", "mean_score")
    assert history.tolist() == run.history.tolist()


def test_the_same_run_leaves_the_same_bytes(tmp_path):
    for name in "ab":
        cs.evolve(small_search(), total, generations=3, out=tmp_path / name)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert result_in(tmp_path / "a")["settings"]["objective"] == {"function": "total"}


@pytest.mark.parametrize(
    ("out", "message"), [(".", "not empty"), ("notes", "not a folder"), ("notes/run", "not a folder")]
)
def test_an_occupied_place_is_refused_before_any_work(tmp_path, out, message):
    (tmp_path / "notes").write_bytes(b"mine")
    with pytest.raises(ValueError, match=message):
        cs.evolve(small_search(), lambda batch: pytest.fail("scored"), generations=1, out=tmp_path / out)
    assert contents(tmp_path) == {"notes": b"mine"}


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ZeroDivisionError])
def test_a_stopped_run_saves_its_last_whole_generation(tmp_path, stop):
    search = small_search()

    def stopping(batch):
        if search.generation == 3:
            raise stop
        return total(batch)

    with pytest.raises(stop):
        cs.evolve(search, stopping, generations=10, out=tmp_path)
    result = result_in(tmp_path)
    assert (result["generation"], result["best"]) == (3, search.best.tolist())
    assert len((tmp_path / "history.csv").read_text().splitlines()) == 1 + 4


def test_numpy_opens_a_checkpoint_without_pickle(tmp_path):
    run = cs.evolve(small_search(), total, generations=2, out=tmp_path)
    with np.load(tmp_path / "checkpoint.npz", allow_pickle=False) as archive:
        assert json.loads(archive["state.json"])["format_version"] == 2
        assert archive["strings"].tolist() == run.search.top(20).tolist()
        assert archive["history"].tolist() == run.history.tolist()


@pytest.mark.parametrize(("every", "saved"), [("1h", [0, 0, 0, 0]), (0, [0, 1, 2, 3])])
def test_checkpoints_follow_the_interval_and_open_during_the_run(tmp_path, every, saved):
    seen = []
    cs.evolve(
        small_search(),
        total,
        generations=3,
        out=tmp_path,
        checkpoint_every=every,
        callback=lambda run: seen.append(cs.Run.load(tmp_path).generation),
    )
    assert seen == saved


def test_a_second_writer_is_refused(tmp_path):
    search = small_search()

    def intruding(batch):
        before = contents(tmp_path)
        with pytest.raises(ValueError, match="in use"):
            cs.resume(tmp_path, objective=total)
        with pytest.raises(ValueError, match="in use" if search.generation < 0 else "compstruct resume"):
            cs.evolve(small_search(), total, generations=1, out=tmp_path)
        assert contents(tmp_path) == before
        return total(batch)

    assert cs.evolve(search, intruding, generations=1, out=tmp_path).generation == 1


def test_a_run_json_of_the_users_own_is_kept(tmp_path):
    (tmp_path / "run.json").write_bytes(b"{}")
    with pytest.raises(ValueError, match="not empty"):
        cs.evolve(small_search(), total, generations=1, out=tmp_path)
    assert contents(tmp_path) == {"run.json": b"{}"}


def test_memory_and_checkpoints_stay_flat(tmp_path, monkeypatch):
    monkeypatch.setattr("compstruct.runs.checkpoint.BLOCK_ROWS", 500)
    memory, sizes = {}, []

    def measure(run):
        if run.generation in (600, 1000):
            gc.collect()
            memory[run.generation] = tracemalloc.get_traced_memory()[0]

    for last in (10, 1010):
        if last > 10:
            tracemalloc.start()
        try:
            cs.evolve(
                small_search(),
                lambda batch: total(batch) % 3,
                generations=last,
                out=tmp_path / str(last),
                callback=measure,
            )
        finally:
            tracemalloc.stop()
        sizes.append((tmp_path / str(last) / "checkpoint.npz").stat().st_size)
    assert memory[1000] - memory[600] < 400 * 48  # a row has 24 bytes
    assert sizes[1] - sizes[0] < 500


def test_a_run_stays_in_its_folder_when_the_directory_changes(tmp_path, monkeypatch):
    other = tmp_path / "other"
    cs.evolve(small_search(), total, generations=1, out=other / "run")
    before = contents(other)

    monkeypatch.chdir(tmp_path)
    run = cs.evolve(small_search(), total, generations=3, out="run", callback=lambda run: os.chdir(other))
    assert (run.folder, result_in(tmp_path / "run")["generation"]) == (tmp_path / "run", 3)

    os.chdir(tmp_path)
    cs.resume("run", generations=5, objective=lambda batch: os.chdir(other) or total(batch))
    assert (result_in(tmp_path / "run")["generation"], contents(other)) == (5, before)


def hold_open(monkeypatch, name):
    """As Excel does on Windows, where the file can then be neither changed nor replaced."""

    def guard(function, place):
        def guarded(*arguments, **options):
            if Path(arguments[place]).name == name and arguments[1:2] != ("rb",) and not options:
                raise PermissionError(errno.EACCES, "Permission denied")
            return function(*arguments, **options)

        return guarded

    monkeypatch.setattr("os.replace", guard(os.replace, 1))
    monkeypatch.setattr("os.truncate", guard(os.truncate, 0))
    monkeypatch.setattr(Path, "open", guard(Path.open, 0))
    monkeypatch.setattr("time.sleep", lambda seconds: None)


@pytest.mark.parametrize("name", ["history.csv", "dotplot.png", "result.json"])
def test_a_file_for_people_that_is_held_open_ends_no_run(tmp_path, monkeypatch, name):
    options = {"generations": 5, "checkpoint_every": 0}
    cs.evolve(small_search(), total, out=tmp_path / "whole", **options)
    with monkeypatch.context() as excel, pytest.warns(UserWarning, match=f"cannot write .*{name}") as told:
        run = cs.evolve(
            small_search(),
            total,
            out=tmp_path / "run",
            callback=lambda run: run.generation == 2 and hold_open(excel, name),
            **options,
        )
    assert (run.generation, len(told)) == (5, 1)
    cs.resume(tmp_path / "run", objective=total)
    assert contents(tmp_path / "run") == contents(tmp_path / "whole")


@pytest.mark.parametrize("seeds", [[], ["--seeds=0-1"]])
@pytest.mark.parametrize("name", ["result.json", "summary.json"])
def test_the_command_prints_no_stale_result(tmp_path, monkeypatch, capsys, seeds, name):
    main(
        ["evolve", "strings", "--length=16", "--population=6", "--generations=1", f"--out={tmp_path}", *seeds]
    )
    capsys.readouterr()
    hold_open(monkeypatch, name)
    assert main(["resume", str(tmp_path), "--generations=3", "--json"]) == 0
    out, err = capsys.readouterr()
    assert {json.loads(line)["generation"] for line in out.splitlines()} == {3}
    assert "time limit" not in err
