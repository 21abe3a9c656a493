"""Start a run, or continue one."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._util.errors import warn
from .._util.files import locked
from .._util.units import Deadline, Duration
from ..api import Objective
from ..api.objective import coder_for
from ..cluster import Executor, connected
from ..coders.patch import PatchCoder
from ..coders.registry import CoderChoice
from ..core.capabilities import capabilities
from ..search.base import Search, candidate_shape, check_is_search
from ..search.registry import SavedSearch
from .folder import RunFolder, check_holds_run, check_vacant, claiming, hinting
from .loop import Callback, Loop, Rescoring, RunOptions, Scorer
from .outdated import SCORE_VERSION, has_new_divisor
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
    coder_name: str | None = None


class ImagePreset(NamedTuple):
    size: int
    population: int
    generations: int
    coder: PatchCoder


STRING_PRESETS = {
    "quick": StringPreset(population=500, offspring=250, generations=600),
    "paper": StringPreset(population=10_000, offspring=5_000, generations=2_000, coder_name="grammar"),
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
            place, from wherever it stands. Strings or grids that it has are first scored again, under an
            `Objective` without noise.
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
        rescoring = _of_inherited(state, scorer)
        if path is None:
            return Loop(state, scorer, None, options, rescoring).run()
        folder = RunFolder(path, state)
        with hinting(folder.resume_hint), claiming(path):
            return Loop(state, scorer, folder, options, rescoring).run()


def resume(
    folder: str | os.PathLike[str],
    *,
    generations: int | None = None,
    objective: Reward | None = None,
    coder: CoderChoice = None,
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
    and an earlier checkpoint is used. If the run's score has changed since it was saved, its population is
    scored again first, with a warning. The options not listed here are as for `evolve`.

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
    coder: CoderChoice = None,
    workers: int | None = None,
    device: str | None = None,
) -> Loop:
    """The loop that continues an opened run, once all is checked."""
    state, search, plan = folder.state, folder.state.search, folder.state.plan
    if isinstance(search, SavedSearch):
        raise search.absence()
    check_reachable(plan.generations, search.generation, folder.path)
    objective = recover_objective(plan, search, objective, coder)
    scorer = Scorer(relocated(objective, search, workers=workers, device=device), search, options.pool)
    if state.environments and (changes := environment_changes(state.environments[-1], scorer.environment)):
        warn(f"{'; '.join(changes)}; the run goes on, but may differ from one that never stopped")
    reason = None
    if plan.is_outdated:
        reason = _outdated_scores(state, objective)
        updated = replace(plan, score_version=SCORE_VERSION)
        if describe_objective(objective, search)["tree"] is None:
            updated = replace(updated, objective=plan.objective | {"tree": None})
        plan = updated
    if reason is None and missing_resume_argument(plan.objective):
        reason = _check_scores(state, scorer)
    if reason is not None:
        return Loop(state, scorer, folder, options, Rescoring(plan, reason))
    state.plan = plan
    return Loop(state, scorer, folder, options, _of_inherited(state, scorer))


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


def _of_inherited(state: RunState, scorer: Scorer) -> Rescoring | None:
    """A population from before this run may have another objective's scores, which would bar newcomers."""
    is_inherited = state.search.generation >= 0 and not len(state.history.rows)
    is_steady = isinstance(scorer.objective, Objective) and not scorer.noisy
    possible = hasattr(state.search, "rescore")
    return Rescoring(state.plan, None) if is_inherited and is_steady and possible else None


def _outdated_scores(state: RunState, objective: Reward) -> str | None:
    """What has changed in the score of an outdated run's population, if anything has."""
    assert isinstance(objective, Objective)
    search, shape = state.search, candidate_shape(state.search)
    if search.generation < 0:
        return None
    if capabilities(coder_for(objective, shape)).only_fits:
        change = "the growth coder's score has changed since this run was saved"
    elif has_new_divisor(state.plan.objective, shape):
        change = "the score at this length has changed by a constant factor since this run was saved"
    else:
        return None
    if not hasattr(search, "rescore"):
        raise ValueError(
            f"{change}; give {type(search).__name__} a method rescore(objective), which replaces each "
            "reward that it keeps by the one that objective(batch) gives now"
        )
    return change


def _check_scores(state: RunState, scorer: Scorer) -> str | None:
    """Catch the wrong function or coder by the score that it gives the run's best.

    If it is the run's own function and has changed, give that as a reason to score the population again.
    """
    rows, search, saved = state.history.rows, state.search, state.plan.objective
    if not len(rows):
        return None
    since = rows["generation"][rows["best_score"] == search.best_score]
    draw = int(since[0]) if len(since) else search.generation + 1  # or else it has just been scored again
    if draw == rows["generation"][0] > 0:  # perhaps scored before this run, by another objective
        return None

    def probe(*others: object) -> float:
        batch = [search.best, *others]
        stacked = np.array(batch) if isinstance(search.best, np.ndarray) else batch
        return float(scorer(stacked, draw, "checking the objective")[0])

    score = probe()
    if math.isclose(score, search.best_score, rel_tol=_SAME_SCORE, abs_tol=1e-12):
        return None
    evidence = f"the best candidate scored {search.best_score:.6g}, and now scores {score:.6g}"
    # A function may be noisy, or depend on its batch, so its name gets the benefit of the doubt.
    namesake = "function" in saved and describe_objective(scorer.objective, search) == saved
    if not namesake or (saved["function"].endswith("<lambda>") and probe() == score):
        raise another_objective(evidence)
    if hasattr(search, "rescore") and probe(*search.ask()) == score:
        return f"the objective has changed ({evidence})"
    warn(f"{evidence}; unless the objective is noisy or depends on its batch, it has changed")
    return None
