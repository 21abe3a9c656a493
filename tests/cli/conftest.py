from typing import NamedTuple

import pytest

import compstruct as cs
from compstruct.cli import main
from compstruct.runs.evolve import IMAGE_PRESETS, STRING_PRESETS, ImagePreset, StringPreset


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder, with tiny quick presets."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(STRING_PRESETS, "quick", StringPreset(population=20, offspring=10, generations=3))
    tiny = ImagePreset(size=16, population=5, generations=1, coder=cs.PatchCoder(width=4, layers=1, steps=5))
    monkeypatch.setitem(IMAGE_PRESETS, "quick", tiny)
    monkeypatch.setattr("compstruct.cli.report.DEMO_IMAGES", tiny)
    monkeypatch.setattr("compstruct.cli.report.DEMO_GRID", {"size": 32, "generations": 20})
    return lambda *arguments: Outcome(main(arguments), *capsys.readouterr())
