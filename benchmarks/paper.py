"""What the two reproductions of the paper share: running their searches, and comparing the objectives."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import compstruct as cs

OBJECTIVES = ("compositionality", "structure")

NewSearch = Callable[..., cs.StringSearch | cs.ImageSearch]


def finished_runs(
    out: Path, new_search: NewSearch, coder: cs.Coder | None, *, seeds: int, generations: int, processes: int
) -> dict[str, list[cs.Run]]:
    """Each objective's runs, by seed. Those in `out` are continued, so a second call only reads them."""
    folders = {name: [out / name / f"seed-{seed}" for seed in range(seeds)] for name in OBJECTIVES}
    finish = partial(_finish, new_search, coder, generations)
    with ProcessPoolExecutor(processes) as pool:
        jobs = [pool.submit(finish, folders[name][n], name, n) for n in range(seeds) for name in OBJECTIVES]
        for job in jobs:
            job.result()
    return {name: [cs.Run.load(folder) for folder in own] for name, own in folders.items()}


def _finish(
    new_search: NewSearch, coder: cs.Coder | None, generations: int, folder: Path, name: str, seed: int
) -> None:
    if (folder / "run.json").exists():
        cs.resume(folder, generations=generations, workers=1)
    else:
        objective = cs.Objective(name, coder=coder, workers=1)
        cs.evolve(new_search(seed=seed), objective, generations=generations, out=folder)
