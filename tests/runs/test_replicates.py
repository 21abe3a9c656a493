import json
from pathlib import Path

import pytest

from compstruct.cli import main
from compstruct.runs.folder import resume_command
from tests.runs.helpers import outcome, result_in

START = ["evolve", "strings", "--length=16", "--population=6", "--offspring=3", "--generations=2"]


@pytest.mark.parametrize("changes", [{"generation": "2"}, {"best_score": None}, {"best_score": 10**400}])
def test_a_damaged_result_is_written_again(tmp_path, changes):
    assert main([*START, "--seeds=0-1", f"--out={tmp_path}"]) == 0
    whole, own = outcome(tmp_path), tmp_path / "seed-1"
    (own / "result.json").write_text(json.dumps(result_in(own) | changes))
    assert main(["resume", str(tmp_path), "--time-limit=0.000001"]) == 0  # too soon to write it
    assert main(["resume", str(tmp_path)]) == 0
    assert outcome(tmp_path) == whole


@pytest.mark.parametrize("seeds", [[], ["--seeds=0-1"]])
@pytest.mark.parametrize("coder", ["context", "tests.toy:PairCoder"])
def test_the_command_that_is_advised_continues_the_run(tmp_path, monkeypatch, seeds, coder):
    monkeypatch.chdir(tmp_path)
    assert main([*START, *seeds, "--out=run", "--coder", coder]) == 0
    advised = resume_command(Path("run")).partition(" (")[0].split()[1:]
    assert ("--coder" in advised) == (coder != "context")
    assert main([*advised, "--generations=3"]) == 0
