"""What a release stored keeps its meaning. Releases wrote the files here: never rewrite them.

scores.json and stored.json have the numbers that those releases gave.
"""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs

FOLDER = Path(__file__).parent
STRINGS = [
    json.loads(line)["text"] for line in (FOLDER.parent / "parity" / "strings.jsonl").read_text().splitlines()
]

OBJECTIVES = {
    "default": cs.Objective(coder="paper"),
    "reseeded": cs.Objective("structure", coder="paper", workers=1).reseeded(3),
    "scale": cs.Objective("scale", width=32, coder=cs.GrammarCoder(refine=True), offsets=[0, 5]),
    "chain": cs.Objective("accumulation", coder=cs.ContextCoder(depth=4), tree=cs.ChainTree(leaf=32)),
    "thirds": cs.Objective(coder=cs.GrammarCoder(plain=True), tree=cs.BalancedTree(branching=3)),
    "cuts": cs.Objective(coder=cs.DecodableCoder(), tree=cs.Tree.from_cuts([[0, 9, 60], [60, 128]])),
    "patch": cs.Objective(coder=cs.PatchCoder(width=4, layers=1, steps=5, seed=2)),
}
"""Those of objectives.pickle."""

MORE_OBJECTIVES = {
    "default": cs.Objective(coder="paper"),
    "reseeded": cs.Objective(coder="paper").reseeded(3),
    "growth": cs.Objective(coder="growth"),
    "growth-all": cs.Objective(coder="growth,distinct=false", tree=cs.BalancedTree(), p=0.5),
    "growth-reseeded": cs.Objective(coder="growth"),
}
"""Those of objectives.json and more-objectives.pickle."""


def recorded(name):
    return json.loads((FOLDER / name).read_text())


def unpickled(name):
    return pickle.loads((FOLDER / name).read_bytes())


def same(values):
    """The tolerance covers only the last bits of log2 and pow, which differ among C libraries."""
    return pytest.approx(np.array(values), rel=1e-14, abs=0)


@pytest.mark.parametrize("name", sorted(OBJECTIVES.keys() - {"patch"}))
def test_scores_change_only_by_the_unrounded_number_of_levels(name):
    factor = (3 / math.log(128 / 4, 3)) ** (1 / 0.75) if name == "thirds" else 1
    expected = same(factor * np.array(recorded("scores.json")[name]))
    assert unpickled("objectives.pickle")[name](STRINGS[::10]) == expected


def test_the_papers_levels_of_a_long_text_are_unchanged():
    assert cs.profile("".join(STRINGS), coder="grammar").levels == same(recorded("scores.json")["long"])


def test_at_another_length_the_papers_joins_are_unchanged():
    found, then = (
        cs.profiles([text[:100] for text in STRINGS[::40]], coder="grammar"),
        recorded("stored.json"),
    )
    assert found.bits == same(then["joins at 100"])
    assert found.score == same(np.array(then["score at 100"]) * (4 / math.log2(100 / 4)) ** (1 / 0.75))


@pytest.mark.parametrize("name", OBJECTIVES)
def test_a_pickled_objective_opens(name):
    opened = unpickled("objectives.pickle")[name]
    assert opened == OBJECTIVES[name]
    assert opened.to_json() == OBJECTIVES[name].to_json()


@pytest.mark.parametrize("name", MORE_OBJECTIVES)
def test_an_objective_keeps_its_coder_also_when_it_is_saved_again(name):
    fresh, texts = MORE_OBJECTIVES[name], STRINGS[::40]
    from_json = cs.Objective.from_json(json.dumps(recorded("objectives.json")[name]))
    for opened in from_json, unpickled("more-objectives.pickle")[name]:
        for own in opened, cs.Objective.from_json(opened.to_json()), pickle.loads(pickle.dumps(opened)):
            assert own == fresh
            assert own(texts).tolist() == fresh(texts).tolist()


def test_a_null_coder_is_the_papers_for_sequences_and_grids():
    opened, then = unpickled("more-objectives.pickle")["reseeded"], recorded("stored.json")
    assert opened(STRINGS[::40]) == same(then["default at 128"])
    assert opened.settings(np.zeros((16, 16, 1), int))["coder"] == then["grid coder"] | {
        "precision": "float32"
    }


def test_a_grammar_of_the_growth_coder_opens_whole():
    text, then = (FOLDER / "growth-grammar.json").read_text(), recorded("stored.json")
    grammar = cs.Grammar.from_json(text)
    assert grammar.expand() == " ".join(then["items"])
    assert then["grammar"] == {
        "rules": len(grammar.rules),
        "model_bits": grammar.model_bits,
        "data_bits": grammar.data_bits,
        "gains": grammar.gains.tolist(),
    }
    assert json.loads(grammar.to_json()) == json.loads(text)


def test_a_history_opens_with_its_rules_and_goes_on(tmp_path):
    history, then = cs.History.load(FOLDER / "words.history"), recorded("stored.json")
    items, state = then["items"], history._model.state()
    assert {name: state[name].tolist() for name in then["history"]} == then["history"]
    assert (len(history), history.size) == (len(items), sum(map(len, items)))
    assert history.copy_shares(items).min() > 0.9

    gain = history.add(f"Quoth: {items[0][:60]}!")
    assert items[0][5:55] in gain.rules[0].text
    assert len(history) == len(items) + 1
    history.save(tmp_path / "later")
    assert cs.History.load(tmp_path / "later").gains(items).tolist() == history.gains(items).tolist()
