"""Programs and pickles that were made with a release keep working. `record.py` wrote the files."""

import json
import pickle

import pytest

from . import record


def recorded(name):
    return json.loads((record.FOLDER / name).read_text())


def is_compatible(old, new):
    """Positional parameters keep their places, keywords stay, and whatever is added has a default."""
    positional = [parameter for parameter in old if not parameter.startswith("*")]
    added = set(new) - set(old)
    return new[: len(positional)] == positional and set(old) <= set(new) and all("=" in p for p in added)


@pytest.mark.parametrize(
    "new", [["x"], ["y", "*p=1"], ["x", "*p=2"], ["x", "*p=1", "*q"], ["y=0", "x", "*p=1"]]
)
def test_a_break_is_noticed(new):
    assert not is_compatible(["x", "*p=1"], new)


def test_every_name_keeps_its_parameters():
    now = record.python_names()
    broken = {
        name: (old, now.get(name))
        for name, old in recorded("names.json").items()
        if name not in now or not is_compatible(old, now[name])
    }
    assert broken == {}


def test_every_command_keeps_its_flags():
    now = record.commands()
    lost = {name: set(old) - set(now.get(name, ())) for name, old in recorded("commands.json").items()}
    assert {name: flags for name, flags in lost.items() if flags} == {}


def test_scores_are_unchanged():
    # The tolerance covers only the last bits of log2 and pow, which differ among C libraries.
    expected = {
        name: pytest.approx(values, rel=1e-14, abs=0) for name, values in recorded("scores.json").items()
    }
    assert record.scores() == expected


@pytest.mark.parametrize("name", record.OBJECTIVES)
def test_a_pickled_objective_opens(name):
    opened, fresh = (
        pickle.loads((record.FOLDER / "objectives.pickle").read_bytes())[name],
        record.OBJECTIVES[name](),
    )
    assert opened == fresh
    assert opened.to_json() == fresh.to_json()
    if name != "patch":
        assert opened(record.strings()[::10]).tolist() == fresh(record.strings()[::10]).tolist()
