import numpy as np
import pytest

import compstruct as cs
from tests.runs.helpers import edges, shrink_files


@pytest.fixture(autouse=True)
def _small_files(monkeypatch):
    shrink_files(monkeypatch.setattr)


@pytest.fixture
def seeds(monkeypatch):
    """Make every Objective `edges` plus noise that depends on its coder's seed, and list the seeds used."""
    used = []

    def noisy(objective, images):
        used.append(objective.settings(images[0])["coder"]["seed"])
        return edges(images) + np.random.default_rng(used[-1]).normal(size=len(images))

    monkeypatch.setattr(cs.Objective, "__call__", noisy)
    return used
