import pytest
from hypothesis import HealthCheck, settings

import compstruct as cs

# Every run draws the same examples, and none passes or fails by the speed of the machine.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def saved_runs(tmp_path_factory):
    """A folder with two seeds of each string objective, and one image run."""
    folder = tmp_path_factory.mktemp("runs")
    for name in ("compositionality", "structure"):
        for seed in (2, 10):
            search = cs.StringSearch(length=48, symbols=4, population=20, offspring=10, seed=seed)
            cs.evolve(search, cs.Objective(name), generations=5, out=folder / name / f"seed-{seed}")
    objective = cs.Objective(coder=cs.PatchCoder(width=4, layers=1, steps=5))
    cs.evolve(cs.ImageSearch(size=16, population=5), objective, generations=1, out=folder / "images")
    return folder
