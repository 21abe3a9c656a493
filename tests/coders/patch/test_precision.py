"""The option `precision`: where it is saved, and what happens without the instructions."""

import json

import pytest

import compstruct as cs
from compstruct._util.errors import RunWarning, note_once
from compstruct.coders.patch import _kernel
from tests.coders.patch.pictures import SMALL, waves

TINY = cs.PatchCoder(width=4, layers=1, steps=5, device="cpu")
pytestmark = pytest.mark.filterwarnings("ignore:precision='bf16' needs")


def test_the_precision_is_saved_and_an_objective_without_one_means_float32():
    earlier = cs.Objective(coder=TINY).to_json().replace(', "precision": "float32"', "")
    assert "precision" not in earlier
    assert cs.Objective.from_json(earlier).coder == TINY
    objective = cs.Objective(coder=TINY.with_params(precision="bf16"))
    assert json.loads(objective.to_json())["coder"]["precision"] == "bf16"
    assert cs.Objective.from_json(objective.to_json()) == objective


@pytest.mark.parametrize(("used", "other"), [("float32", "bf16"), ("bf16", "float32")])
def test_a_run_resumes_in_its_own_precision_only(used, other, tmp_path):
    own, wrong = (cs.Objective(coder=TINY.with_params(precision=p)) for p in (used, other))
    cs.evolve(cs.ImageSearch(size=16, population=5), own, generations=1, out=tmp_path)
    with pytest.raises(ValueError, match=f"it used the coder's precision.*{used}"):
        cs.resume(tmp_path, objective=wrong, generations=2)
    saved = cs.resume(tmp_path, generations=2).settings["objective"]
    assert cs.Objective.from_json(json.dumps(saved)).coder == own.coder


def test_a_processor_without_bf16_says_so_and_trains_in_float32(monkeypatch):
    monkeypatch.setattr(_kernel, "PATHS", tuple(path for path in _kernel.PATHS if path != "bf16"))
    note_once.cache_clear()
    with pytest.warns(RunWarning, match="needs a processor with AVX-512 bf16.*float32 instead") as notes:
        found = cs.profile(waves(1), coder=SMALL.with_params(precision="bf16"))
    assert found.score == cs.profile(waves(1), coder=SMALL).score > 0
    assert len(notes) == 1
