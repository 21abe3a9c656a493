from typing import NamedTuple

import pytest

from compstruct.cli import main
from compstruct.runs.presets import STRING_PRESETS, Preset


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder, with a tiny quick preset."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(STRING_PRESETS, "quick", Preset(population=20, offspring=10, generations=3))
    return lambda *arguments: Outcome(main(arguments), *capsys.readouterr())
