"""`evolve` runs and saves a search of the user's own."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.cli import main
from tests.runs.helpers import contents, outcome, result_in, small_image_search, small_search, total
from tests.toy import PairCoder


class Sampler:
    """Random search. Its state uses the names that a checkpoint has for its own arrays."""

    def __init__(self, shape=(16,), seed=0):
        self.shape, self.settings = shape, {"shape": shape, "seed": seed}
        self.generation, self.best, self.best_score, self.scores = -1, None, -np.inf, np.empty(0)

    def ask(self):
        rng = np.random.default_rng([self.settings["seed"], self.generation + 1])
        return rng.integers(3, size=(5, *self.shape))

    def tell(self, rewards):
        if rewards.max() > self.best_score:
            self.best, self.best_score = self.ask()[rewards.argmax()], rewards.max()
        self.generation, self.scores = self.generation + 1, np.append(self.scores, rewards)

    @property
    def statistics(self):
        return {"spread": self.scores.std()}

    def state(self):
        return {"history": self.scores, "best": self.best, "counts": [self.generation, self.best_score]}

    def restore(self, state):
        self.scores, self.best = state["history"], state["best"]
        self.generation, self.best_score = state["counts"]


@pytest.mark.parametrize(
    ("shape", "coder", "picture"), [((16,), None, "dotplot.png"), ((16, 16, 1), PairCoder(), "best.png")]
)
def test_it_resumes_bit_for_bit_and_opens_without_its_code(tmp_path, shape, coder, picture):
    search, objective = Sampler(shape), cs.Objective("structure", coder=coder)
    whole = cs.evolve(search, objective, generations=9, out=tmp_path / "whole")
    cs.evolve(Sampler(shape), objective, generations=3, out=tmp_path / "cut")
    cs.resume(tmp_path / "cut", generations=9, search=Sampler(shape), coder=coder)
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "whole")
    assert picture in contents(tmp_path / "cut")
    assert search.best.flags.writeable

    loaded = cs.Run.load(tmp_path / "cut")
    assert (loaded.generation, loaded.best_score) == (9, whole.best_score)
    assert loaded.history["spread"][-1] == search.scores.std()
    assert_array_equal(loaded.best, whole.best)
    assert main(["report", str(tmp_path / "cut"), "--out", str(tmp_path / "page.html")]) == 0


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (None, "your own search 'tests.runs.test_own_search:Sampler'.*search="),
        (Sampler(seed=1), "seed 0, not 1"),
        (small_search(), "kind 'custom', not 'strings'"),
    ],
)
def test_another_search_or_none_is_refused(tmp_path, search, message):
    cs.evolve(Sampler(), cs.Objective(), generations=1, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        cs.resume(tmp_path, generations=2, search=search)
    assert contents(tmp_path) == before


def test_the_hint_names_all_that_must_be_passed_again(tmp_path):
    search = Sampler()
    with pytest.raises(ZeroDivisionError, match=r"search=\.\.\., objective=\.\.\.\)$"):
        cs.evolve(search, lambda x: total(x) * (1 // (1 - search.generation)), generations=3, out=tmp_path)


def test_candidates_may_be_any_json_values(tmp_path):
    class Settings(Sampler):
        def ask(self):
            return [{"rate": row[0] / 2} for row in super().ask()]

    def rate(batch):
        return [own["rate"] for own in batch]

    cs.evolve(Settings(), rate, generations=1, out=tmp_path)
    assert cs.resume(tmp_path, search=Settings(), objective=rate, generations=3).best == {"rate": 1}
    assert result_in(tmp_path)["best"] == {"rate": 1}
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "page.html")]) == 2


@pytest.mark.parametrize(
    ("name", "value", "error", "message"),
    [
        ("tell", lambda rewards: None, ValueError, "generation is -1 after tell"),
        ("state", lambda: {"seen": {1}}, TypeError, "cannot hold a set"),
    ],
)
def test_a_search_that_breaks_the_protocol_is_told_how(tmp_path, name, value, error, message):
    setattr(search := Sampler(), name, value)
    with pytest.raises(error, match=message):
        cs.evolve(search, total, generations=2, out=tmp_path)


@pytest.mark.parametrize("make", [small_search, small_image_search])
def test_a_built_in_search_goes_on_from_its_state(make):
    first, second = make(), make()
    first.tell(np.arange(len(first.ask())))
    batch = first.ask()
    second.restore(first.state())
    assert_array_equal(second.ask(), batch)
    assert (second.generation, second.best_score, second.shape) == (0, first.best_score, batch.shape[1:])
