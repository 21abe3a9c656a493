"""Start a run, or continue one."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .._util.errors import warn
from .._util.files import locked
from .._util.units import Deadline, Duration
from ..api import Objective
from ..api.objective import coder_for
from ..cluster import Executor, connected
from ..coders.patch import PatchCoder
from ..coders.registry import CoderChoice
from ..core.coder import params_of, with_params
from ..search.base import Search, candidate_shape, check_is_search
from ..search.registry import SavedSearch
from ..search.strings import DEFAULT_SIZES, PAPER_SIZES, StringSearch
from .folder import RunFolder, check_holds_run, check_vacant, claim_folder, with_resume_hint
from .loop import Callback, Loop, Rescoring, RunOptions, Scorer
from .outdated import SCORE_VERSION, score_change, without_default_tree
from .plan import Plan, Reward, describe_objective, environment_changes
from .run import Run
from .same_run import adopt_search, check_scores, recover_objective
from .state import RunState

CHECKPOINT_EVERY = "60s"

STRING_CODER = "growth,distinct=false"
"""What strings are bred under. If each rule counted once, flat repeats would pay as well as nested ones."""


class StringPreset(NamedTuple):
    population: int
    offspring: int
    generations: int
    coder_name: str = STRING_CODER
    search: Callable[..., StringSearch] = StringSearch


class ImagePreset(NamedTuple):
    size: int
    population: int
    generations: int
    coder: PatchCoder


STRING_PRESETS = {
    "quick": StringPreset(*DEFAULT_SIZES, generations=1_000),
    "paper": StringPreset(*PAPER_SIZES, generations=2_000, coder_name="grammar", search=StringSearch.paper),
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
DEMO_STRING = {"seed": 7, "alphabet": "abcdefgh"}  # of seeds 0 to 9, the one whose phrases are clearest
DEMO_IMAGES = IMAGE_PRESETS["quick"]._replace(population=16, generations=8)


def evolve(
    search: Search,
    objective: Reward | None = None,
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
            from a batch of candidates to one finite number each. Larger is better. A `StringSearch` needs
            none: it is then bred for compositionality under ``GrowthCoder(distinct=False)``.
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
            `Objective`, first say how much CPU time a long run will take.
    """
    options = RunOptions(deadline=Deadline(time_limit), callback=callback, progress=progress)
    check_is_search(search)
    if objective is None:
        if not isinstance(search, StringSearch):
            raise TypeError("only a StringSearch has a default objective; pass one, such as cs.Objective()")
        objective = Objective(coder=STRING_CODER)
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
        with with_resume_hint(folder.resume_hint), claim_folder(path):
            return Loop(state, scorer, folder, options).run()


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
        options = RunOptions(deadline, callback, progress, pool, coder, workers, device)
        saved = RunFolder.open(folder)
        saved.state.plan = saved.state.plan.amended(generations, checkpoint_every)
        if search is not None:
            adopt_search(saved.state, search)
        loop = resumed_loop(saved, options, objective)
        with with_resume_hint(saved.resume_hint):
            return loop.run()


def resumed_loop(folder: RunFolder, options: RunOptions, given: Reward | None) -> Loop:
    """The loop that continues an opened run, once all is checked."""
    state, search, plan = folder.state, folder.state.search, folder.state.plan
    if isinstance(search, SavedSearch):
        raise search.missing_error()
    check_reachable(plan.generations, search.generation, folder.path)
    saved = plan.objective
    if plan.is_outdated and (not isinstance(given, Objective) or given.tree is None):
        saved = without_default_tree(saved)
    objective = recover_objective(saved, search, given, options.coder)
    scorer = Scorer(_with_hardware(objective, search, options), search, options.pool)
    if state.environments and (changes := environment_changes(state.environments[-1], scorer.environment)):
        warn(f"{'; '.join(changes)}; the run goes on, but may differ from one that never stopped")

    reason = None
    if plan.is_outdated and isinstance(objective, Objective):
        reason = score_change(plan.objective, objective, search)
        is_uncut = describe_objective(objective, search)["tree"] is None
        plan = replace(plan, score_version=SCORE_VERSION, objective=saved if is_uncut else plan.objective)
    if reason := reason or check_scores(state, objective, scorer):
        return Loop(state, scorer, folder, options, Rescoring(plan, reason))
    state.plan = plan
    return Loop(state, scorer, folder, options)


def check_reachable(generations: int, reached: int, folder: Path) -> None:
    if generations < reached:
        raise ValueError(
            f"{folder} has already reached generation {reached}; "
            f"generations counts from the run's start, so give {reached} or more"
        )


def _with_hardware(objective: Reward, search: Search, options: RunOptions) -> Reward:
    """The same objective on other threads or another device."""
    if options.workers is not None:
        if not isinstance(objective, Objective):
            raise ValueError("workers applies to a cs.Objective, not to your own function; leave it out")
        objective = replace(objective, workers=options.workers)
    if options.device is not None:
        coder = coder_for(objective, candidate_shape(search)) if isinstance(objective, Objective) else None
        if not isinstance(objective, Objective) or coder is None or "device" not in params_of(coder):
            raise ValueError("device applies to a coder with that setting, not to this run; leave it out")
        objective = replace(objective, coder=with_params(coder, device=options.device))
    return objective
