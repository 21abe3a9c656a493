"""Coders by name, and in stored settings."""

import json
import shutil
import sys

import pytest

import compstruct as cs
from compstruct.coders.registry import BUILT_IN
from tests.runs.test_fixtures import FIXTURES
from tests.toy import PairCoder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with these entry points on the path, beside the module `plugged`."""
    (tmp_path / "plugged.py").write_text("from tests.toy import PairCoder as Coder")
    (tmp_path / "faulty.py").write_text("1 / 0")

    def package(name, *entries):
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text("\n".join(["[compstruct.coders]", *entries]))
        monkeypatch.syspath_prepend(tmp_path)

    yield package
    sys.modules.pop("plugged", None)


@pytest.mark.parametrize(
    ("name", "coder"),
    [
        ("grammar", cs.GrammarCoder()),
        ("refined, levenshtein=True", cs.GrammarCoder(refine=True, levenshtein=True)),
        ("levenshtein,exact=true", cs.GrammarCoder(levenshtein=True, exact=True)),
        ("context,depth=3", cs.ContextCoder(depth=3)),
        ("patch,device=cuda:1,learning_rate=1e-2", cs.PatchCoder(device="cuda:1", learning_rate=0.01)),
        ("tests.toy:PairCoder,bits_per_pair=2", PairCoder(2)),
    ],
)
def test_a_name_gives_its_coder(name, coder):
    assert cs.load_coder(name) == coder


def test_entry_points_add_names_but_replace_none(install):
    install("one", "pairs = plugged:Coder", "grammar = plugged:Coder", "twice = plugged:Coder")
    install("two", "twice = tests.toy:PairCoder")
    assert (cs.load_coder("pairs"), cs.load_coder("grammar")) == (PairCoder(), cs.GrammarCoder())
    with pytest.raises(ValueError, match=r"give plugged:Coder or tests\.toy:PairCoder"):
        cs.load_coder("twice")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gramar", "choose among grammar, .*pairs"),
        ("", "unknown coder"),
        ("grammar,context", "give one name"),
        ("context,deep=3", "unexpected keyword argument 'deep'"),
        ("context,depth=many", "whole number"),
        ("./plugged.py:Coder", "no path"),
        ("absent:Coder", "PYTHONPATH"),
        ("plugged:Absent", "no attribute 'Absent'"),
        ("faulty:Coder", "ZeroDivisionError"),
        ("collections:Counter", "a method fit"),
    ],
)
def test_a_bad_name_is_explained(name, message, install):
    install("one", "pairs = plugged:Coder")
    with pytest.raises(ValueError, match=message):
        cs.load_coder(name)


@pytest.mark.parametrize("name", [*BUILT_IN, "context,depth=2"])
def test_built_in_coders_are_stored_with_their_settings(name):
    objective = cs.Objective(coder=cs.load_coder(name))
    assert cs.Objective.from_json(objective.to_json()) == objective


@pytest.mark.parametrize(
    "coder", [{"name": "pairs"}, {"name": "plugged:Coder"}, {"name": "custom", "class": "plugged:Coder"}]
)
def test_a_stored_name_is_never_imported(coder, install):
    install("one", "pairs = plugged:Coder")
    with pytest.raises(ValueError, match="not built in"):
        cs.Objective.from_json(json.dumps(cs.Objective().to_dict() | {"coder": coder}))
    assert "plugged" not in sys.modules


def test_a_run_from_before_a_setting_had_its_default(tmp_path):
    folder = shutil.copytree(FIXTURES / "strings", tmp_path / "run")
    with pytest.raises(ValueError, match="refine False, not True"):
        cs.resume(folder, coder=cs.GrammarCoder(refine=True))
