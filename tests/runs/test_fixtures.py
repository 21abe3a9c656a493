"""Run folders as a release saved them. Every release must open and resume them: never rewrite them.

Each *continued.json has what that release reached, when it took some of them on to generation 20.
"""

import itertools
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.cli import main
from tests.runs.helpers import contents, outcome, result_in

FIXTURES = Path(__file__).parent / "format-1"
CONTINUED = json.loads((FIXTURES / "continued.json").read_text())
TILED = json.loads((FIXTURES / "tiled-continued.json").read_text())
RUNS = sorted(path.parent.relative_to(FIXTURES).as_posix() for path in FIXTURES.rglob("run.json"))

OUTDATED = {
    "default-48": cs.Objective(coder="grammar"),
    "growth": cs.Objective(),
    "growth-all": cs.Objective(coder="growth,distinct=false"),
    "growth-leaf-8": cs.Objective(tree=cs.BalancedTree(leaf=8)),
}

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore:.*may differ from one that never stopped"
)


@pytest.fixture
def copy(tmp_path):
    numbers = itertools.count()
    return lambda name: shutil.copytree(FIXTURES / name, tmp_path / str(next(numbers)))


class Climber:
    """The search of the folders own-search-*."""

    def __init__(self, length):
        self.shape, self.generation, self.best, self.best_score = (length,), -1, None, None

    def ask(self):
        rng, shape = np.random.default_rng(self.generation + 1), (8, *self.shape)
        return np.where(rng.random(shape) < 0.03, rng.integers(8, size=shape), self.best)

    def tell(self, rewards):
        if rewards.max() >= self.best_score:
            self.best, self.best_score = self.ask()[rewards.argmax()], rewards.max()
        self.generation += 1

    def state(self):
        return {"generation": self.generation, "best": self.best, "best_score": self.best_score}

    def restore(self, state):
        vars(self).update(state)


def scored(batch):
    """The objective of the folder `function`, from when the default coder was the paper's."""
    return cs.score(batch)


def rescoring(folder, **options):
    """Resume a run that must say, once, that it was scored again."""
    with pytest.warns(UserWarning, match="scored again|may differ") as told:
        run = cs.resume(folder, **options)
    assert sum("scored again" in str(warning.message) for warning in told) == 1
    return run


def assert_scored_by(objective, run):
    scores = objective(run.search.top(100)).tolist()
    assert run.search.state()["rewards"].tolist() == scores == sorted(scores, reverse=True)
    assert (run.best_score, run.outdated) == (scores[0], False)
    assert run.settings["objective"] == objective.settings(run.best)


@pytest.mark.parametrize("name", RUNS)
def test_it_opens_as_its_result_says_and_is_left_alone(copy, name):
    folder = copy(name)
    before, run, result = contents(folder), cs.Run.load(folder), result_in(folder)
    assert (run.generation, run.best_score, run.settings) == (5, result["best_score"], result["settings"])
    assert_array_equal(run.best, result["best"])
    assert [winner.genome for winner in run.winners] == [
        cs.CPPN.load(folder / winner["genome"]) for winner in result.get("winners", ())
    ]
    assert run.history.tolist() == np.genfromtxt(folder / "history.csv", delimiter=",", names=True).tolist()
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["strings", "images", "grids"])
def test_it_resumes(copy, name):
    folder = copy(name)
    before, run = cs.Run.load(folder), cs.resume(folder)
    assert (run.generation, run.stop_reason) == (7, "generations")
    assert_array_equal(run.history[:6], before.history)
    assert run.search.best_score >= before.search.best_score
    assert cs.Run.load(folder).generation == 7


def test_a_default_run_had_the_papers_coder_and_keeps_it(copy):
    for name, coder in ("default-64", "grammar"), ("default-grids", "patch"):
        run = cs.resume(copy(name), generations=5, objective=cs.Objective())
        assert (run.settings["objective"]["coder"]["name"], run.outdated) == (coder, False)


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("strings", {}),
        ("grids", {}),
        ("default-64", {}),
        ("default-64", {"objective": cs.Objective()}),
        ("default-64", {"coder": "grammar"}),
        ("structure-48", {}),
        ("function", {"objective": lambda batch: cs.score(batch, coder="grammar")}),
        ("own-search-64", {"search": Climber(64)}),
    ],
)
def test_a_run_whose_score_is_unchanged_goes_on_as_the_release_did(copy, name, own):
    folder = copy(name)
    run = cs.resume(folder, generations=20, **own)
    assert "".join(map(str, np.ravel(run.best))) == CONTINUED[name]["best"]
    # The tolerance covers only the last bits of log2 and pow, which differ among C libraries.
    np.testing.assert_allclose(run.history[6:].tolist(), CONTINUED[name]["history"], rtol=1e-14)
    assert "rescored_after" not in result_in(folder)
    assert not cs.Run.load(folder).outdated


@pytest.mark.parametrize("name", OUTDATED)
def test_a_run_whose_score_has_changed_is_scored_again_once(copy, name):
    folder = copy(name)
    before, run = cs.Run.load(folder), rescoring(folder, generations=5)
    assert before.outdated
    assert run.best_score != before.best_score
    assert sorted(map(tuple, run.search.top(100))) == sorted(map(tuple, before.search.top(100)))
    assert_scored_by(OUTDATED[name], run)

    later = cs.resume(folder, generations=9)
    assert_array_equal(later.history[:6], before.history)
    assert_scored_by(OUTDATED[name], later)
    result = result_in(folder)
    assert (result["format_version"], result["score_version"], result["rescored_after"]) == (2, 2, 5)

    at_once = copy(name)
    rescoring(at_once, generations=9)
    assert outcome(at_once) == outcome(folder)


def test_the_papers_run_at_another_length_finds_what_the_release_did(copy):
    run, then = rescoring(copy("default-48"), generations=20), CONTINUED["default-48"]
    factor = (3 / np.log2(48 / 4)) ** (1 / 0.75)
    assert "".join(map(str, run.best)) == then["best"]
    np.testing.assert_allclose(run.history[6:].tolist(), np.array(then["history"]) * [1, factor, factor])


@pytest.mark.parametrize("tree", [None, cs.BalancedTree()])
def test_a_growth_run_keeps_the_default_tree_only_if_it_is_given(copy, tree):
    folder, objective = copy("growth"), cs.Objective(coder=cs.GrowthCoder(), tree=tree)
    assert_scored_by(objective, rescoring(folder, objective=objective))
    assert_scored_by(objective, cs.resume(folder, generations=8))


@pytest.mark.parametrize("length", [32, 48])
def test_a_tiled_tree_that_was_saved_by_its_cuts_may_be_passed_again(copy, length):
    def tiled(leaf):
        return cs.Objective(coder="grammar", tree=cs.BalancedTree(leaf=leaf).tile((length,)))

    name = f"tiled-{length}"
    with pytest.raises(ValueError, match="it used tree"):
        cs.resume(copy(name), objective=tiled(8))
    for own in {}, {"objective": tiled(4)}:
        run = cs.resume(copy(name), generations=20, **own)
        assert "".join(map(str, run.best)) == TILED[name]["best"]
        np.testing.assert_allclose(run.history[6:].tolist(), TILED[name]["history"], rtol=1e-14)


def test_a_function_that_calls_the_default_coder_has_changed(copy):
    folder = copy("function")
    run = rescoring(folder, objective=scored, generations=5)
    assert run.search.state()["rewards"].tolist() == scored(run.search.top(100)).tolist()
    assert cs.resume(folder, objective=scored, generations=7).generation == 7


def test_a_search_of_the_users_own_needs_a_way_to_be_scored_again(copy, monkeypatch):
    def rescore(self, objective):
        self.best_score = objective(self.best[None])[0]

    folder = copy("own-search-48")
    with pytest.raises(ValueError, match=r"give Climber a method rescore"):
        cs.resume(folder, search=Climber(48))
    assert contents(folder).items() >= contents(FIXTURES / "own-search-48").items()
    monkeypatch.setattr(Climber, "rescore", rescore, raising=False)
    run = rescoring(folder, search=Climber(48))
    assert run.best_score == cs.score([run.best], coder="grammar")[0]


def test_a_stop_before_the_new_scores_leaves_the_run_outdated(copy):
    folder = copy("growth")
    before = cs.Run.load(folder)
    cs.resume(folder, time_limit=1e-9)
    stopped = cs.Run.load(folder)
    assert (stopped.outdated, stopped.best_score, stopped.settings) == (
        True,
        before.best_score,
        before.settings,
    )
    assert_scored_by(cs.Objective(), rescoring(folder))


def test_falling_back_on_a_checkpoint_with_the_old_scores_scores_it_again(copy):
    folder = copy("growth")
    rescoring(folder, generations=5)
    os.truncate(folder / "checkpoint.npz", 9)
    with pytest.warns(UserWarning, match="falling back|scored again|may differ"):
        assert_scored_by(cs.Objective(), cs.resume(folder))


@pytest.mark.parametrize("name", ["growth", "replicates"])
def test_a_kill_at_any_write_of_the_upgrade_changes_nothing(copy, monkeypatch, name):
    folder, killed, replace = copy(name), [], os.replace

    def replacing(source, target):
        killed.append(shutil.copytree(folder, f"{folder}-{len(killed)}", ignore=shutil.ignore_patterns(".*")))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replacing)
        assert main(["resume", str(folder)]) == 0
    assert len(killed) > 8
    for each in killed:
        assert main(["resume", each]) == 0
        assert outcome(each) == outcome(folder), each


def test_finished_replicates_are_scored_again_and_it_is_said_once(copy, capsys):
    folder = copy("replicates")
    for times in 1, 0:
        assert main(["resume", str(folder)]) == 0
        assert capsys.readouterr().err.count("scored again") == times
    runs = [cs.Run.load(folder / f"seed-{seed}") for seed in (0, 1)]
    for run in runs:
        assert_scored_by(cs.Objective(), run)
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["finished"], summary["mean_score"]) == (2, np.mean([run.best_score for run in runs]))


def test_a_summary_never_mixes_two_scores(copy):
    folder = copy("replicates")
    run = rescoring(folder / "seed-1")
    assert main(["resume", str(folder), "--time-limit", "0.000001"]) == 0
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["finished"], summary["mean_score"]) == (1, run.best_score)


def test_a_new_run_does_not_replace_it(copy):
    folder = copy("growth")
    with pytest.raises(ValueError, match=r"not empty.*compstruct resume"):
        cs.evolve(cs.Run.load(folder).search, cs.Objective(), generations=9, out=folder)
    assert contents(folder) == contents(FIXTURES / "growth")


def test_a_report_shows_them_and_leaves_them_alone(copy, tmp_path):
    names = ["default-48", "growth", "function", "replicates"]
    folders, page = list(map(copy, names)), tmp_path / "report.html"
    assert main(["report", *map(str, folders), "--out", str(page)]) == 0
    assert "have no profile" not in page.read_text(encoding="utf-8")
    assert list(map(contents, folders)) == [contents(FIXTURES / name) for name in names]
