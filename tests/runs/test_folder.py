import errno
import json

import numpy as np
import pytest

import compstruct as cs
from tests.runs.helpers import small_search, total


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def test_the_folder_holds_result_history_and_picture(tmp_path):
    search, objective, folder = small_search(), cs.Objective("structure"), tmp_path / "new" / "run"
    run = cs.evolve(search, objective, generations=4, out=str(folder))
    assert run.folder == folder
    assert set(contents(folder)) == {"result.json", "history.csv", "dotplot.png"}

    result = result_in(folder)
    assert result.pop("versions").keys() == {"compstruct", "numpy", "python"}
    assert result == {
        "format_version": 1,
        "kind": "strings",
        "generation": 4,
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


def test_a_run_that_moved_in_meanwhile_is_kept(tmp_path):
    def overtaken(batch):
        (tmp_path / "result.json").write_bytes(b"theirs")
        return total(batch)

    with pytest.raises(ValueError, match="not empty"):
        cs.evolve(small_search(), overtaken, generations=1, out=tmp_path)
    assert contents(tmp_path) == {"result.json": b"theirs"}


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


def test_a_failed_write_leaves_the_earlier_files_whole(tmp_path, monkeypatch):
    search, earlier = small_search(), {}

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    def filling(batch):
        if search.generation == 0:
            earlier.update(contents(tmp_path))
            monkeypatch.setattr("os.fsync", full_disk)
        return total(batch)

    with pytest.raises(OSError, match="No space"):
        cs.evolve(search, filling, generations=2, out=tmp_path)
    assert len(earlier) == 3
    assert contents(tmp_path) == earlier
