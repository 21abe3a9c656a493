import dataclasses
import json
import pickle

import numpy as np
import pytest

import compstruct as cs
from tests.toy import PairCoder

BATCH = ["abcdabcdxyzwxyzw", "abcdefghabcdefgh"]
OBJECTIVES = [
    cs.Objective(),
    cs.Objective(coder="paper"),
    cs.Objective(coder="growth,distinct=false", tree=cs.BalancedTree()),
    cs.Objective("structure").reseeded(2),
    cs.Objective(coder=cs.GrammarCoder(slide=2), tree=cs.BalancedTree(leaf=2), p=2),
    cs.Objective(tree=cs.Tree.from_sizes([[4, 4], [2, [1, 2], 3]])),
]


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_an_objective_is_score_with_its_options_and_survives_saving(objective):
    options = {
        "objective": objective.name,
        "coder": objective.coder,
        "tree": objective.tree,
        "p": objective.p,
    }
    for copy in cs.Objective.from_json(objective.to_json()), pickle.loads(pickle.dumps(objective)):
        assert copy == objective
        assert copy(BATCH).tolist() == cs.score(BATCH, **options).tolist()


def test_format_1_stays_readable():
    saved = """{"format_version": 1, "name": "structure", "p": 0.5,
        "coder": {"name": "grammar", "plain": false, "repeat_every": 4, "repeat_candidates": 192,
                  "repeat_length": 256, "exhaustive": 5, "slide": 10},
        "tree": {"name": "explicit", "parts": [0, 0, 0, 2, 2], "leaves": [3, 5, 8]}}"""
    assert cs.Objective.from_json(saved) == cs.Objective(
        "structure", p=0.5, coder=cs.GrammarCoder(exhaustive=5), tree=cs.Tree.from_sizes([8, [3, 5]])
    )


def test_an_images_explicit_tree_is_saved():
    objective = cs.Objective(tree=cs.BalancedTree().tile((33, 70)))
    assert cs.Objective.from_json(objective.to_json()) == objective


def test_an_objective_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        cs.Objective().p = 1


def test_settings_write_out_the_defaults():
    def written(objective, x):
        return cs.Objective.from_json(json.dumps(objective.settings(x)))

    grid = np.zeros((16, 16, 1), int)
    assert written(cs.Objective(), BATCH[0]) == cs.Objective(coder=cs.GrowthCoder())
    assert written(cs.Objective(), grid) == cs.Objective(coder=cs.TileCoder(), tree=cs.BalancedTree(leaf=8))
    assert written(cs.Objective(coder="paper"), BATCH[0]) == cs.Objective(
        coder="grammar", tree=cs.BalancedTree(leaf=4)
    )


def test_what_is_saved_names_the_default_coders():
    saved = json.loads(cs.Objective().to_json())
    assert (saved["format_version"], saved["coder"]["sequence"]) == (2, "growth")
    assert b"growth" in pickle.dumps(cs.Objective())


def test_reseeding_reaches_only_coders_with_randomness():
    assert cs.Objective().reseeded(3)(BATCH).tolist() == cs.score(BATCH).tolist()
    assert cs.Objective(coder=cs.GrammarCoder()).reseeded(3).coder == cs.GrammarCoder()
    assert cs.Objective(coder=PairCoder()).reseeded(3).coder == PairCoder(4.0)


def test_a_custom_coder_is_never_imported_but_passed_again():
    saved = cs.Objective(coder=PairCoder()).to_json()
    with pytest.raises(ValueError, match=r"tests\.toy:PairCoder.*pass it as coder="):
        cs.Objective.from_json(saved)
    assert cs.Objective.from_json(saved, coder=PairCoder()) == cs.Objective(coder=PairCoder())


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "cannot read"), ("[]", "cannot read"), ("{}", "lacks"), ('{"format_version": 99}', "upgrade")],
)
def test_unreadable_json_is_a_value_error(text, message):
    with pytest.raises(ValueError, match=message):
        cs.Objective.from_json(text)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": "1"}, "format_version must be a number"),
        ({"coder": "grammar"}, "its coder must be an object"),
        ({"coder": {"name": "grammar", "slid": 3}}, "its coder has no setting 'slid'"),
        ({"tree": {"name": "explicit", "parts": [0, 2], "leaves": [4]}}, "do not match"),
        ({"tree": {"name": "explicit", "parts": 3, "leaves": []}}, "parts must be a list"),
        ({"tree": {"name": "explicit", "shape": [64, 64], "depth": 7}}, "depth must be at most 6"),
    ],
)
def test_a_damaged_field_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        cs.Objective.from_json(json.dumps(cs.Objective().to_dict() | changes))


def test_per_bit_divides_by_a_power_of_the_total_bits_and_is_saved():
    texts = ["abcdefgh" * 2 + "hgfeabcd" * 2, "the cat sat on the mat, the cat."]
    found, objective = cs.profiles(texts), cs.Objective(per_bit=0.5)
    expected = found.score / ((found.model_bits + found.data_bits) / 32) ** 0.5
    assert objective(texts) == pytest.approx(expected)
    assert cs.score(texts, per_bit=0.5).tolist() == objective(texts).tolist()
    assert (
        cs.Objective.from_json(objective.to_json()) == objective != cs.Objective(per_bit=0) == cs.Objective()
    )
    assert cs.score(np.zeros((1, 16, 16, 1), int), coder=cs.TileCoder(), per_bit=1).tolist() == [0]
