"""Start a run, or continue one."""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._util.errors import warn
from .._util.files import locked
from .._util.units import Deadline, Duration
from ..cluster import Executor, connected
from ..coders.patch import PatchCoder
from ..core.coder import Coder
from ..search.base import Search, check_is_search
from ..search.registry import SavedSearch
from .folder import RunFolder, check_holds_run, check_vacant, claiming, hinting
from .loop import Callback, Loop, RunOptions, Scorer
from .plan import (
    Plan,
    Reward,
    another_objective,
    describe_objective,
    environment_changes,
    missing_resume_argument,
    recover_objective,
    relocated,
)
from .run import Run
from .state import RunState

CHECKPOINT_EVERY = "60s"
_SAME_SCORE = 1e-4  # relative; single precision may round differently in a batch of one


class StringPreset(NamedTuple):
    population: int
    offspring: int
    generations: int


class ImagePreset(NamedTuple):
    size: int
    population: int
    generations: int
    coder: PatchCoder


STRING_PRESETS = {
    "quick": StringPreset(population=500, offspring=250, generations=600),
    "paper": StringPreset(population=10_000, offspring=5_000, generations=2_000),
}

IMAGE_PRESETS = {
    "quick": ImagePreset(
        size=32, population=64, generations=80, coder=PatchCoder(width=16, learning_rate=0.01)
    ),
    "paper": ImagePreset(size=64, population=200, generations=10_000, coder=PatchCoder()),
}

GRID_GENERATIONS = 300
GRID_OBJECTIVE = {"p": 0.25, "per_bit": 0.75}
"""What `evolve grids` adds to the objective "compositionality". benchmarks/grids.py compares others."""

DEMO_GRID = {"seed": 1}  # of seeds 0 to 4, the one whose motifs are easiest to see
DEMO_IMAGES = IMAGE_PRESETS["quick"]._replace(population=16, generations=8)


def evolve(
    search: Search,
    objective: Reward,
    *,
    generations: int,
    out: str | os.PathLike[str] | None = None,
    callback: Callback | None = None,
    time_limit: Duration | None = None,
    checkpoint_every: Duration = CHECKPOINT_EVERY,
    executor: Executor | None = None,
    progress: bool = False,
) -> Run:
    """Drive `search` with `objective`, and return what it reached.

    An `Objective` scores images with noise, so at the end the best few are saved, then scored again
    under fresh seeds and ranked by their means. A plain function is called once a generation and no more.

    Args:
        search: A `StringSearch`, an `ImageSearch`, a `GridSearch` or any other `Search`. It is advanced in
            place, from wherever it stands.
        objective: An `Objective`, which is reseeded with each generation's number, or any function
            from a batch of candidates to one finite number each. Larger is better.
        generations: The generation to stop after. The starting population is generation 0.
        out: A new or empty folder for the run, which `resume` can continue. If Ctrl-C, SIGTERM or an
            error ends the run, the last whole generation is saved before the exception goes on.
        callback: Called with the `Run` so far after each generation. If it returns True, the run ends.
        time_limit: Return within this time: seconds, a timedelta, or text such as "1h30m" or "12:00:00".
        checkpoint_every: The time between saves, which is the most that a kill can cost; 0 saves
            every generation.
        executor: Score on a Dask cluster, given as its scheduler's address or a client, or on any
            concurrent.futures executor. The objective then gets parts of each batch.
        progress: Show the best score and the time left on standard error. For images under an
            `Objective`, first time a sample and say how long the run will take.
    """
    options = RunOptions(deadline=Deadline(time_limit), callback=callback, progress=progress)
    check_is_search(search)
    plan = Plan.of(search, objective, generations, checkpoint_every)
    if plan.generations <= search.generation:
        raise ValueError(
            f"the search has already scored generation {search.generation}; "
            "generations counts from its start, so pass a larger number or a new search"
        )
    path = None
    if out is not None:
        check_vacant(Path(out))  # before a cluster is waited for
        path = Path(out).absolute()  # the objective or callback may change directory
    with connected(executor) as pool:
        state, scorer = RunState(search, plan), Scorer(objective, search, pool)
        if path is None:
            return Loop(state, scorer, None, options).run()
        folder = RunFolder(path, state)
        with hinting(folder.resume_hint), claiming(path):
            return Loop(state, scorer, folder, options).run()


def resume(
    folder: str | os.PathLike[str],
    *,
    generations: int | None = None,
    objective: Reward | None = None,
    coder: Coder[Any] | None = None,
    search: Search | None = None,
    workers: int | None = None,
    device: str | None = None,
    callback: Callback | None = None,
    time_limit: Duration | None = None,
    checkpoint_every: Duration | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Run:
    """Continue the run in `folder`, bit for bit as if it had never stopped.

    That holds for the same versions and hardware. A warning says if they differ, or if a file is damaged
    and an earlier checkpoint is used. The options not listed here are as for `evolve`.

    Args:
        generations: The generation to stop after, counted from the run's start; by default, as before.
        objective: The run's objective, if it is a function of your own. A folder stores no code.
        coder: Likewise, the run's coder, if it is your own. It gets back the parameters that were saved.
        search: Likewise, a new search like the run's, if it is your own. It gets the saved state.
        workers: Threads for an `Objective`, in this call.
        device: The coder's `device`, in this call.
        checkpoint_every: The time between saves; by default, as before.
    """
    folder, deadline = Path(folder), Deadline(time_limit)
    check_holds_run(folder)
    folder = folder.absolute()  # the objective or callback may change directory
    with locked(folder), connected(executor) as pool:
        options = RunOptions(deadline=deadline, callback=callback, progress=progress, pool=pool)
        saved = RunFolder.open(folder)
        saved.state.plan = saved.state.plan.amended(generations, checkpoint_every)
        if search is not None:
            _adopt(saved.state, search)
        loop = resumed_loop(saved, options, objective=objective, coder=coder, workers=workers, device=device)
        with hinting(saved.resume_hint):
            return loop.run()


def resumed_loop(
    folder: RunFolder,
    options: RunOptions,
    *,
    objective: Reward | None = None,
    coder: Coder[Any] | None = None,
    workers: int | None = None,
    device: str | None = None,
) -> Loop:
    """The loop that continues an opened run, once all is checked."""
    state, search, plan = folder.state, folder.state.search, folder.state.plan
    if isinstance(search, SavedSearch):
        raise search.absence()
    check_reachable(plan.generations, search.generation, folder.path)
    objective = recover_objective(plan.objective, search, objective, coder)
    scorer = Scorer(relocated(objective, search, workers=workers, device=device), search, options.pool)
    if state.environments and (changes := environment_changes(state.environments[-1], scorer.environment)):
        warn(f"{'; '.join(changes)}; the run goes on, but may differ from one that never stopped")
    if missing_resume_argument(plan.objective):
        _check_scores(state, scorer)
    return Loop(state, scorer, folder, options)


def check_reachable(generations: int, reached: int, folder: Path) -> None:
    if generations < reached:
        raise ValueError(
            f"{folder} has already reached generation {reached}; "
            f"generations counts from the run's start, so give {reached} or more"
        )


def _adopt(state: RunState, search: Search) -> None:
    """Put the caller's search in the place of the saved one."""
    state.plan.check_search(search)
    if (reached := state.search.generation) >= 0:
        search.restore(state.search.state())
    if search.generation != reached:
        raise ValueError(
            f"the run is at generation {reached}, but the search is at {search.generation}; "
            "pass a new search, whose restore() sets its generation"
        )
    state.search = search


def _check_scores(state: RunState, scorer: Scorer) -> None:
    """Catch the wrong function or coder by the score that it gives the run's best."""
    rows, search, saved = state.history.rows, state.search, state.plan.objective
    if not len(rows):
        return
    first = int(rows["best_score"].argmax())
    if first == 0 and rows["generation"][0] > 0:  # perhaps scored before this run, by another objective
        return

    def probe() -> float:
        batch = np.array([search.best]) if isinstance(search.best, np.ndarray) else [search.best]
        return float(scorer(batch, int(rows["generation"][first]), "checking the objective")[0])

    score = probe()
    if math.isclose(score, search.best_score, rel_tol=_SAME_SCORE, abs_tol=1e-12):
        return
    evidence = f"the best candidate scored {search.best_score:.6g}, and now scores {score:.6g}"
    # A function may be noisy, or depend on its batch, so its name gets the benefit of the doubt.
    namesake = "function" in saved and describe_objective(scorer.objective, search) == saved
    if not namesake or (saved["function"].endswith("<lambda>") and probe() == score):
        raise another_objective(evidence)
    warn(f"{evidence}; unless the objective is noisy or depends on its batch, it has changed")
