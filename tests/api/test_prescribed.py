import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from tests.runs.helpers import outcome
from tests.toy import PairCoder

BATCH = np.random.default_rng(0).integers(6, size=(20, 32))
CODER = PairCoder()
PRESCRIBED = [
    {"objective": "compositionality", "weights": [2, 0, 1]},
    {"objective": "compositionality", "tree": cs.BalancedTree(leaf=3, branching=3)},
    {"objective": "scale", "width": 16},
    {"objective": "target", "levels": [0, 0.5, 0.25], "p": 0.5},
    {"objective": "accumulation"},
    {"objective": "accumulation", "tree": cs.ChainTree(leaf=8, budget=5), "weights": (1, 2, 3)},
]


def objective_of(options):
    return cs.Objective(options["objective"], **{k: v for k, v in options.items() if k != "objective"})


def test_each_objective_is_its_formula():
    v, w = cs.profiles(BATCH, coder=CODER).levels, np.array([3.0, 1.0, 0.5])

    def score(objective, **options):
        return cs.score(BATCH, objective=objective, coder=CODER, p=0.5, weights=w, **options)

    assert_allclose(score("compositionality"), (v**0.5 @ w / w.sum()) ** 2)
    assert_allclose(score("scale", width=16), v[:, 1] - 2 * np.hypot(3 * v[:, 0], 0.5 * v[:, 2]))
    assert_allclose(score("target", levels=[0, 1, 0.1]), -np.sqrt((v - [0, 1, 0.1]) ** 2 @ w / w.sum()))
    chain = cs.ChainTree().over([0, 4, 12, 18, 32])
    added = cs.profiles(BATCH, coder=CODER, tree=chain).bits / [8, 6, 14]
    assert_allclose(score("accumulation", tree=chain), (added**0.5 @ w / w.sum()) ** 2)


def test_a_weight_of_0_leaves_a_level_free():
    v = cs.profiles(BATCH, coder=CODER).levels
    assert_allclose(cs.score(BATCH, coder=CODER, weights=[0, 0, 5], p=1e3), v[:, 2])
    assert_array_equal(cs.score(BATCH, coder=CODER, objective="scale", width=8, weights=[1, 0, 0]), v[:, 0])


def test_an_image_has_scales_and_accumulates_by_strips():
    image = np.zeros((1, 32, 32, 1), np.uint8)
    image[:, 16:] = 1
    assert cs.score(image, coder=CODER, objective="scale", width=32) == 1 / 32**2
    assert cs.score(image, coder=CODER, objective="accumulation", p=1) == pytest.approx(1 / 256 / 3)


@pytest.mark.parametrize("options", PRESCRIBED)
def test_it_survives_saving_batching_and_an_executor(options):
    batch = np.tile(BATCH.reshape(-1, 8) % 4, 4)
    batch[:, 11:20] = batch[:, :9]
    objective, scores = objective_of(options), cs.score(batch, **options)
    assert len(set(scores)) > 3
    for copy in cs.Objective.from_json(objective.to_json()), pickle.loads(pickle.dumps(objective)):
        assert (copy, hash(copy)) == (objective, hash(objective))
        assert [copy([x])[0] for x in batch] == scores.tolist()
    with ThreadPoolExecutor(2) as executor:
        assert_array_equal(cs.score(batch, executor=executor, **options), scores)


def test_options_that_are_not_set_are_not_saved():
    saved = json.loads(cs.Objective(tree=cs.BalancedTree(leaf=4)).to_json())
    assert (set(saved), saved["tree"]) == (
        {"format_version", "name", "p", "coder", "tree"},
        {"name": "balanced", "leaf": 4},
    )


@pytest.mark.parametrize("options", PRESCRIBED)
def test_a_run_resumes_as_if_never_stopped(options, tmp_path):
    for folder, generations in ("straight", 4), ("resumed", 2):
        search = cs.StringSearch(length=32, symbols=3, population=20, offspring=10)
        cs.evolve(search, objective_of(options), generations=generations, out=tmp_path / folder)
    cs.resume(tmp_path / "resumed", generations=4)
    assert outcome(tmp_path / "resumed") == outcome(tmp_path / "straight")


def test_a_run_is_not_resumed_under_weights_that_it_never_had(tmp_path):
    search, objective = cs.StringSearch(length=32, population=6, offspring=4), cs.Objective()
    cs.evolve(search, objective, generations=1, out=tmp_path)
    with pytest.raises(ValueError, match="it used weights None"):
        cs.resume(tmp_path, objective=replace(objective, weights=[1, 2, 3]), generations=2)


def winner(objective, length):
    search = cs.StringSearch(length=length, population=150, offspring=100)
    for _ in range(120):
        search.tell(objective(search.ask()))
    return search.best


@pytest.mark.parametrize(("coder", "least"), [("grammar", 0.3), (None, 0)])
@pytest.mark.parametrize(("width", "level"), [(16, 1), (32, 2), (64, 3)])
def test_a_search_for_one_scale_makes_it_twice_any_other(width, level, coder, least):
    levels = cs.profile(winner(cs.Objective("scale", width=width, coder=coder), 64), coder=coder).levels
    assert levels[level] > max(least, 2 * np.delete(levels, level).max())


def test_a_search_approaches_its_target():
    target = [0, 0.3, 0, 0.6]
    best = winner(cs.Objective("target", levels=target, coder="grammar"), 64)
    assert_allclose(cs.profile(best, coder="grammar").levels, target, atol=0.1)


@pytest.mark.parametrize(("coder", "least"), [("grammar", 10), (None, 0)])
def test_a_search_for_accumulation_adds_at_every_piece(coder, least):
    best = winner(cs.Objective("accumulation", coder=coder), 80)
    assert cs.profile(best, coder=coder, tree=cs.ChainTree()).bits.min() > least


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "scale"}, "needs its width"),
        ({"objective": "scale", "width": 24}, "widths 8, 16, 32"),
        ({"objective": "target", "levels": [1, 1]}, "2 target levels, but .* 3 levels"),
        ({"objective": "target", "levels": [1, np.nan, 1]}, "finite"),
        ({"objective": "target", "levels": "111"}, "list of numbers"),
        ({"objective": "structure", "weights": [1, 1, 1]}, "no levels"),
        ({"objective": "accumulation", "tree": cs.BalancedTree()}, "on a chain"),
        ({"width": 16}, "belongs to the objective 'scale'"),
        ({"weights": [0, 0, 0]}, "all 0"),
        ({"weights": [1, -1, 1]}, "not negative"),
        ({"weights": [1]}, "one for each"),
    ],
)
def test_a_prescription_that_cannot_be_met_is_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cs.score(BATCH, **options)
