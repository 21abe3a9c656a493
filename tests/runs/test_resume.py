import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.cli import main
from compstruct.core.coder import DataclassParams
from compstruct.runs.folder import resume_command
from tests.runs.helpers import contents, edges, outcome, small_image_search, small_search, stop_at, total
from tests.search.grown import grown
from tests.toy import PairCoder

TINY = cs.PatchCoder(width=4, layers=1, steps=5)


def steered():
    notes = ["do", "re", 60]
    return cs.StringSearch(alphabet=notes, start=[notes * 6], fixed=[0, 11], population=20, offspring=10)


@pytest.mark.parametrize(
    ("search", "objective", "own", "last"),
    [
        (small_search, cs.Objective(), {}, 12),
        (steered, cs.Objective("structure", p=0.5, coder=cs.GrammarCoder(slide=3)), {}, 12),
        (lambda: cs.StringSearch.paper(length=16, population=20, offspring=10), cs.Objective(), {}, 12),
        (lambda: cs.StringSearch(mutations={"replace": 0.1, "copy": 1}, population=9), None, {}, 12),
        (small_search, total, {"objective": total}, 12),
        (small_search, cs.Objective(coder=PairCoder()), {"coder": PairCoder()}, 12),
        (lambda: cs.ImageSearch(size=16, population=4), cs.Objective(coder=TINY), {"workers": 1}, 3),
        # Long enough for species to stagnate and die out.
        (
            lambda: cs.ImageSearch(size=4, population=24, start=grown(9, 9).cppns()),
            edges,
            {"objective": edges},
            75,
        ),
        (lambda: cs.GridSearch(size=32), cs.Objective(coder=cs.TileCoder(), per_bit=0.75), {}, 12),
    ],
    ids=["strings", "steered", "paper", "shares", "function", "coder", "images", "species", "grids"],
)
def test_a_run_in_pieces_leaves_the_same_bytes(tmp_path, search, objective, own, last):
    whole = cs.evolve(search(), objective, generations=last, out=tmp_path / "whole")
    folder = tmp_path / "pieces"
    cs.evolve(search(), objective, generations=last // 3, out=folder)
    stopped = cs.resume(folder, generations=last, callback=stop_at(2 * last // 3), **own)
    assert (stopped.generation, stopped.stop_reason) == (2 * last // 3, "callback")
    for run in (cs.resume(folder, **own), cs.Run.load(folder)):
        assert outcome(folder) == outcome(tmp_path / "whole")
        assert_array_equal(run.history, whole.history)
        assert_array_equal(run.best, whole.best)
        assert [w.fresh_scores for w in run.winners] == [w.fresh_scores for w in whole.winners]


def test_a_finished_run_is_not_scored_again_but_its_files_are_restored(tmp_path, seeds):
    cs.evolve(small_image_search(), cs.Objective(), generations=2, out=tmp_path)
    before, calls = contents(tmp_path), len(seeds)
    for name in ("result.json", "history.csv", "generations.png"):
        (tmp_path / name).unlink()
    cs.resume(tmp_path)
    assert (contents(tmp_path), len(seeds)) == (before, calls)


def test_a_search_that_had_started_elsewhere_resumes(tmp_path):
    search = cs.evolve(small_search(), total, generations=2).search
    with pytest.raises(ZeroDivisionError):
        cs.evolve(search, lambda batch: 1 / 0, generations=6, out=tmp_path)
    whole = cs.evolve(small_search(), total, generations=6)
    assert_array_equal(cs.resume(tmp_path, objective=total).history, whole.history[3:])


@pytest.mark.parametrize("search", [small_search, lambda: cs.GridSearch(size=16)], ids=["strings", "grids"])
def test_a_population_from_another_run_is_scored_again_even_after_a_stop(tmp_path, search):
    def inflated():
        return cs.evolve(search(), lambda batch: [99] * len(batch), generations=2).search

    whole = cs.evolve(inflated(), cs.Objective(), generations=4)
    scores = cs.score(whole.search.top(100)).tolist()
    assert whole.search.state()["rewards"].tolist() == scores == sorted(scores, reverse=True)
    assert (
        cs.evolve(inflated(), cs.Objective(), generations=4, out=tmp_path, time_limit=1e-9).best_score == 99
    )
    assert_array_equal(cs.resume(tmp_path).history, whole.history)


def test_resuming_works_off_the_main_thread(tmp_path):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(cs.evolve, small_search(), cs.Objective(), generations=1, out=tmp_path).result()
        assert pool.submit(cs.resume, tmp_path, generations=3, time_limit="1h").result().generation == 3


@pytest.mark.parametrize(
    ("objective", "options", "message"),
    [
        (total, {}, "your own 'total'.*objective="),
        (total, {"objective": lambda batch: -total(batch)}, "now scores"),
        (lambda batch: total(batch), {"objective": lambda batch: -total(batch)}, "now scores"),
        (total, {"objective": total, "workers": 2}, "workers"),
        (cs.Objective(coder=PairCoder()), {}, "PairCoder.*coder="),
        (cs.Objective(coder=PairCoder()), {"coder": cs.GrammarCoder()}, "coder's name"),
        (cs.Objective(), {"objective": total}, "used cs.Objective"),
        (cs.Objective(), {"objective": cs.Objective(p=0.5)}, "p 0.75, not 0.5"),
        (cs.Objective(), {"device": "cpu"}, "device"),
        (cs.Objective(), {"generations": 1}, "already reached generation 2"),
    ],
)
def test_what_would_change_the_run_is_refused_and_changes_nothing(tmp_path, objective, options, message):
    cs.evolve(small_search(), objective, generations=2, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        cs.resume(tmp_path, **{"generations": 5} | options)
    assert contents(tmp_path) == before


def test_a_coder_with_other_settings_is_caught_by_its_scores(tmp_path, monkeypatch):
    monkeypatch.delattr(PairCoder, "reseeded")
    cs.evolve(small_search(), cs.Objective(coder=PairCoder()), generations=2, out=tmp_path)
    with pytest.raises(ValueError, match="now scores"):
        cs.resume(tmp_path, coder=replace(PairCoder(), bits_per_pair=2))


@dataclass(frozen=True)
class Tunable(DataclassParams, PairCoder):
    device: str = "here"

    def reseeded(self, n):
        return self


def evolve_tuned(folder, generations):
    objective = cs.Objective(coder=Tunable(bits_per_pair=3))
    return cs.evolve(small_search(), objective, generations=generations, out=folder)


@pytest.mark.parametrize(
    "given",
    [
        {"coder": Tunable()},
        {"coder": Tunable(bits_per_pair=3, device="there")},
        {"coder": Tunable(), "device": "there"},
        {"objective": cs.Objective(coder=Tunable())},
    ],
)
def test_a_coder_gets_its_saved_settings_back(tmp_path, given):
    whole, _ = evolve_tuned(tmp_path / "whole", 5), evolve_tuned(tmp_path / "cut", 2)
    cs.resume(tmp_path / "cut", generations=5, **given)
    assert whole.settings["objective"]["coder"]["params"] == {"bits_per_pair": 3, "device": "here"}
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "whole")


def test_a_setting_that_is_given_differently_is_refused(tmp_path, capsys):
    evolve_tuned(tmp_path, 2)
    with pytest.raises(ValueError, match="coder's bits_per_pair 3, not 2"):
        cs.resume(tmp_path, coder=Tunable(bits_per_pair=2))
    *_, option, name = resume_command(tmp_path).split()
    assert (option, name) == ("--coder", "tests.runs.test_resume:Tunable")
    assert main(["resume", str(tmp_path), option, f"{name},bits_per_pair=1"]) == 2  # the class's default
    assert "coder's bits_per_pair 3, not 1" in capsys.readouterr().err
    assert main(["resume", str(tmp_path), option, name, "--generations=3"]) == 0


def test_a_folder_from_before_a_coder_had_parameters_resumes(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.delattr(DataclassParams, "get_params")
        assert "params" not in evolve_tuned(tmp_path, 2).settings["objective"]["coder"]
    with pytest.raises(ValueError, match="now scores"):
        cs.resume(tmp_path, coder=Tunable())
    assert cs.resume(tmp_path, coder=Tunable(bits_per_pair=3), generations=3).generation == 3


def test_a_function_may_be_renamed_or_depend_on_its_batch(tmp_path):
    def centred(batch):
        return total(batch) - total(batch).mean()

    cs.evolve(small_search(), total, generations=2, out=tmp_path / "a")
    assert cs.resume(tmp_path / "a", objective=lambda batch: total(batch), generations=3).generation == 3
    cs.evolve(small_search(), centred, generations=2, out=tmp_path / "b")
    with pytest.warns(UserWarning, match="depends on its batch"):
        assert cs.resume(tmp_path / "b", objective=centred, generations=3).generation == 3


def test_nothing_is_imported_because_a_folder_names_it(tmp_path, monkeypatch):
    (tmp_path / "elsewhere.py").write_text("class PairCoder: ...")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(PairCoder, "__module__", "elsewhere")
    cs.evolve(small_search(), cs.Objective(coder=PairCoder()), generations=1, out=tmp_path / "run")
    assert cs.Run.load(tmp_path / "run").settings["objective"]["coder"]["class"] == "elsewhere:PairCoder"
    with pytest.raises(ValueError, match="elsewhere:PairCoder"):
        cs.resume(tmp_path / "run")
    assert "elsewhere" not in sys.modules


def test_other_versions_and_hardware_are_named_once(tmp_path, monkeypatch):
    cs.evolve(small_search(), cs.Objective(), generations=1, out=tmp_path)
    monkeypatch.setattr("numpy.__version__", "99")
    monkeypatch.setattr("platform.machine", lambda: "abacus")
    with pytest.warns(UserWarning, match="numpy was .* now 99; system was .* abacus"):
        cs.resume(tmp_path, generations=2)
    cs.resume(tmp_path, generations=3)
    assert json.loads((tmp_path / "result.json").read_text())["versions"]["numpy"] == "99"


@pytest.mark.parametrize("call", [cs.resume, cs.Run.load])
def test_a_folder_without_a_run_is_left_alone(tmp_path, call):
    for folder, message in [(tmp_path, "holds no run.json"), (tmp_path / "absent", "not a folder")]:
        with pytest.raises(ValueError, match=message):
            call(folder)
    assert not any(tmp_path.iterdir())
