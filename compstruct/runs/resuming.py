"""`resume`."""

import math
import os
from pathlib import Path
from typing import Any

from ..cluster import Executor, connected
from ..core.coder import Coder
from .clock import Deadline, Duration
from .environment import differences
from .folder import check_holds_run
from .lock import locked
from .loop import Callback, Loop, Sitting
from .notices import advising, warn
from .objectives import Reward, another_objective, describe, own_part, recover, relocated
from .records import Record
from .run import Run
from .scoring import Scorer
from .store import Store

_SAME_SCORE = 1e-4  # relative; single precision may round differently in a batch of one


def resume(
    folder: str | os.PathLike[str],
    *,
    generations: int | None = None,
    objective: Reward | None = None,
    coder: Coder[Any] | None = None,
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
        coder: Likewise, the run's coder, if it is your own.
        workers: Threads for an `Objective`, in this call.
        device: Where the patch coder trains, in this call.
        checkpoint_every: The time between saves; by default, as before.
    """
    folder, deadline = Path(folder), Deadline(time_limit)
    check_holds_run(folder)
    folder = folder.absolute()  # the objective or callback may change directory
    with locked(folder), connected(executor) as pool:
        sitting = Sitting(deadline=deadline, callback=callback, progress=progress, pool=pool)
        store = Store.open(folder)
        store.record.plan = store.record.plan.amended(generations, checkpoint_every)
        loop = reopened(store, sitting, objective=objective, coder=coder, workers=workers, device=device)
        with advising(store.advice):
            return loop.run()


def reopened(
    store: Store,
    sitting: Sitting,
    *,
    objective: Reward | None = None,
    coder: Coder[Any] | None = None,
    workers: int | None,
    device: str | None,
) -> Loop:
    """The loop that continues an opened run, once all is checked."""
    record, search, plan = store.record, store.record.search, store.record.plan
    check_reachable(plan.generations, search.generation, store.folder)
    objective = recover(plan.objective, search, objective, coder)
    scorer = Scorer(relocated(objective, search, workers=workers, device=device), search, sitting.pool)
    if record.environments and (changes := differences(record.environments[-1], scorer.environment)):
        warn(f"{'; '.join(changes)}; the run goes on, but may differ from one that never stopped")
    if own_part(plan.objective):
        _check_scores(record, scorer)
    return Loop(record, scorer, store, sitting)


def check_reachable(generations: int, reached: int, folder: Path) -> None:
    if generations < reached:
        raise ValueError(
            f"{folder} has already reached generation {reached}; "
            f"generations counts from the run's start, so give {reached} or more"
        )


def _check_scores(record: Record[Any], scorer: Scorer) -> None:
    """Catch the wrong function or coder by the score that it gives the run's best."""
    rows, search, saved = record.history.rows, record.search, record.plan.objective
    if not len(rows):
        return
    first = int(rows["best_score"].argmax())
    if first == 0 and rows["generation"][0] > 0:  # perhaps scored before this run, by another objective
        return

    def probe() -> float:
        return float(scorer(search.top(1), int(rows["generation"][first]), "checking the objective")[0])

    score = probe()
    if math.isclose(score, search.best_score, rel_tol=_SAME_SCORE, abs_tol=1e-12):
        return
    evidence = f"the best candidate scored {search.best_score:.6g}, and now scores {score:.6g}"
    # A function may be noisy, or depend on its batch, so its name gets the benefit of the doubt.
    namesake = "function" in saved and describe(scorer.objective, search) == saved
    if not namesake or (saved["function"].endswith("<lambda>") and probe() == score):
        raise ValueError(another_objective(evidence))
    warn(f"{evidence}; unless the objective is noisy or depends on its batch, it has changed")
