import os

import compstruct as cs
from tests.runs.helpers import contents, result_in, small_search, total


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
