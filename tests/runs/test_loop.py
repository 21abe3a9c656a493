import dataclasses
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from tests.runs.helpers import small_search, total
from tests.toy import PairCoder


def test_evolve_is_the_ask_tell_loop():
    search, expected = small_search(), []
    for generation in range(6):
        rewards = total(search.ask())
        search.tell(rewards)
        expected.append((generation, search.best_score, rewards.mean()))

    run = cs.evolve(small_search(), total, generations=5)
    assert run.history.tolist() == expected
    assert_array_equal(run.best, search.best)
    assert (run.best_score, run.generation, run.folder) == (search.best_score, 5, None)


def test_zero_generations_scores_the_starting_population():
    assert cs.evolve(small_search(), total, generations=0).history["generation"].tolist() == [0]


def test_a_search_continues_from_where_it_stands():
    search = small_search()
    cs.evolve(search, total, generations=2)
    with pytest.raises(ValueError, match="already scored generation 2"):
        cs.evolve(search, total, generations=2)
    whole = cs.evolve(small_search(), total, generations=5)
    assert_array_equal(cs.evolve(search, total, generations=5).history, whole.history[3:])


def test_an_objective_is_reseeded_with_each_generation(monkeypatch):
    seeds = []
    monkeypatch.setattr(cs.Objective, "reseeded", lambda self, seed: seeds.append(seed) or self)
    run = cs.evolve(small_search(), cs.Objective(), generations=3)
    assert seeds == [0, 1, 2, 3]
    assert run.best_score == cs.score([run.best])[0]


def test_compositionality_rises_far_above_chance():
    search = cs.StringSearch(length=64, population=100, offspring=50)
    scores = cs.evolve(search, cs.Objective(), generations=100).history["best_score"]
    assert np.all(np.diff(scores) >= 0)
    assert scores[-1] > 2 * scores[0]


def test_a_run_is_frozen_and_readable():
    run = cs.evolve(small_search(), total, generations=1)
    assert repr(run) == f"<Run: best score {run.best_score:.4g} after generation 1>"
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.generation = 0
    with pytest.raises(ValueError, match="read-only"):
        run.best[0] = 0


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"search": cs.StringSearch}, TypeError, "search must be"),
        ({"search": total}, TypeError, "search must be"),
        ({"objective": "structure"}, TypeError, "objective must be"),
        (
            {"objective": lambda batch: np.full(len(batch), np.nan)},
            ValueError,
            r"generation 0, .* candidate 0 \(\[.*\]\) is nan",
        ),
        ({"objective": cs.Objective}, TypeError, "objective must be"),
        ({"objective": lambda batch: np.ma.masked_all(len(batch))}, ValueError, "masked"),
        (
            {"search": cs.StringSearch(length=2**25, population=1), "objective": cs.Objective()},
            ValueError,
            "too long",
        ),
        ({"search": cs.StringSearch(length=6), "objective": None}, ValueError, "too short"),
        ({"search": cs.GridSearch(), "objective": None}, TypeError, "pass one"),
        ({"callback": "print"}, TypeError, "callback"),
        ({"time_limit": 0}, ValueError, "time_limit"),
        ({"checkpoint_every": -1}, ValueError, "checkpoint_every"),
        ({"generations": -1}, ValueError, "generations"),
        ({"generations": 1.5}, TypeError, "generations"),
    ],
)
def test_bad_arguments_leave_no_folder(tmp_path, changes, error, message):
    arguments = {"search": small_search(), "objective": total, "generations": 1} | changes
    with pytest.raises(error, match=message):
        cs.evolve(**arguments, out=tmp_path / "runs" / "first")
    assert not any(tmp_path.iterdir())


def test_progress_is_off_by_default(capsys):
    cs.evolve(small_search(), total, generations=3)
    assert capsys.readouterr() == ("", "")


def test_progress_in_a_log_is_a_few_plain_lines(capsys):
    run = cs.evolve(small_search(), total, generations=95, progress=True)
    out, err = capsys.readouterr()
    lines = err.splitlines()
    assert (out, len(lines)) == ("", 11)
    assert lines[1].endswith(" left")
    assert lines[-1] == f"generation 95/95, best {run.best_score:.2f}"


def test_progress_on_a_terminal_is_a_bar(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr("os.environ", {"COLUMNS": "60"})
    run = cs.evolve(small_search(), total, generations=3, progress=True)
    for part in ("###] 100%", "generation 3/3", f"best {run.best_score:.2f}", "left"):
        assert part in terminal.getvalue()
    assert max(map(len, terminal.getvalue().split("\r"))) < 60


def test_a_callback_sees_each_generation_and_only_true_stops():
    seen = []

    def log(run):
        seen.append(run)
        return np.True_ if run.generation == 3 else 17

    run = cs.evolve(small_search(), total, generations=9, callback=log)
    assert (run.generation, run.stop_reason) == (3, "callback")
    assert [own.history.tolist() for own in seen] == [run.history[: n + 1].tolist() for n in range(4)]


def test_nan_names_the_generation_and_the_candidate():
    search, culprits = cs.StringSearch(length=12, alphabet="ACGT", population=9, offspring=5), []

    def reward(strings):
        culprits.append(strings[3])
        return [np.nan if (search.generation, n) == (1, 3) else 0 for n in range(len(strings))]

    with pytest.raises(ValueError, match="in generation 2, the reward of candidate 3") as caught:
        cs.evolve(search, reward, generations=5)
    assert culprits[2] in str(caught.value)


@pytest.mark.parametrize("alphabet", ["ACGT", ["do", "re", "mi", 60]])
def test_an_alphabet_renames_a_run_and_changes_no_score(alphabet):
    search = cs.StringSearch(**small_search().settings, alphabet=alphabet)
    named, plain = (cs.evolve(own, cs.Objective(), generations=4) for own in (search, small_search()))
    assert list(named.best) == [alphabet[code] for code in plain.best]
    assert named.best_score == plain.best_score == cs.score([named.best])[0]


def test_strings_are_bred_for_every_discovery_by_default():
    named = cs.Objective(coder=cs.GrowthCoder(distinct=False))
    run = cs.evolve(small_search(), generations=4)
    assert run.settings["objective"] == named.settings(run.best)
    assert_array_equal(run.history, cs.evolve(small_search(), named, generations=4).history)


@pytest.mark.parametrize(("alphabet", "placeholders"), [("-ACG", "-"), ([3, 0, 1, 2], [3])])
def test_placeholders_are_symbols_of_the_alphabet(tmp_path, alphabet, placeholders):
    search = cs.StringSearch(length=48, alphabet=alphabet, population=20, offspring=10)
    objective = cs.Objective(placeholders=placeholders)
    run = cs.evolve(search, objective, generations=9, out=tmp_path)
    assert run.best_score > 0
    assert_array_equal(search.state()["rewards"], objective(search.top(20)))
    assert cs.resume(tmp_path, generations=10).settings["objective"] == run.settings["objective"]
    with pytest.raises(ValueError, match="it used placeholders"):
        cs.resume(tmp_path, objective=cs.Objective())


def test_placeholders_are_another_objective_than_none(tmp_path):
    cs.evolve(small_search(), cs.Objective(), generations=1, out=tmp_path)
    with pytest.raises(ValueError, match="it used placeholders None"):
        cs.resume(tmp_path, objective=cs.Objective(placeholders=[0]))


def test_a_coder_that_wants_original_symbols_gets_those_of_the_alphabet():
    seen = set()

    class Keeping(PairCoder):
        original_symbols = True

        def fit(self, objects):
            seen.update(np.concatenate(objects).tolist())
            return super().fit(objects)

    search = cs.StringSearch(length=16, alphabet=[500, 70], population=4, offspring=2)
    cs.evolve(search, cs.Objective(coder=Keeping()), generations=1)
    assert seen == {500, 70}


@pytest.mark.parametrize("form", ["gradient", "bfloat16", "list"])
def test_rewards_and_a_callbacks_answer_may_be_tensors(form):
    torch = pytest.importorskip("torch")

    def reward(batch):
        values = torch.tensor(total(batch), dtype=torch.float32, requires_grad=True)
        return {"gradient": values, "bfloat16": values.bfloat16(), "list": list(values)}[form]

    run = cs.evolve(
        small_search(), reward, generations=9, callback=lambda run: torch.tensor(run.generation) == 3
    )
    assert_array_equal(run.history, cs.evolve(small_search(), total, generations=3).history)


def test_settings_may_be_numpys_values():
    weights = np.array([1, 0.5], np.float32)
    objective = cs.Objective(coder=cs.GrammarCoder(refine=np.True_), weights=weights)
    assert objective.to_json() == cs.Objective(coder=cs.GrammarCoder(refine=True), weights=[1, 0.5]).to_json()
