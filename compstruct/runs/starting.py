"""`evolve`."""

import os
from pathlib import Path

from ..cluster import Executor, connected
from ..search import ImageSearch, Search, StringSearch
from .clock import Deadline, Duration
from .folder import check_vacant, claiming
from .loop import Callback, Loop, Sitting
from .notices import advising
from .objectives import Reward
from .plan import Plan
from .records import record_of
from .run import Run
from .scoring import Scorer
from .store import Store

CHECKPOINT_EVERY = "60s"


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
        search: A `StringSearch` or `ImageSearch`. It is advanced in place, from wherever it stands.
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
    sitting = Sitting(deadline=Deadline(time_limit), callback=callback, progress=progress)
    if not isinstance(search, StringSearch | ImageSearch):
        raise TypeError(f"search must be a StringSearch(...) or an ImageSearch(...), not {search!r}")
    plan = Plan.of(search, objective, generations, checkpoint_every)
    if plan.generations <= search.generation:
        raise ValueError(
            f"the search has already scored generation {search.generation}; "
            "generations counts from its start, so pass a larger number or a new search"
        )
    folder = None
    if out is not None:
        check_vacant(Path(out))  # before a cluster is waited for
        folder = Path(out).absolute()  # the objective or callback may change directory
    with connected(executor) as pool:
        record, scorer = record_of(search, plan), Scorer(objective, search, pool)
        if folder is None:
            return Loop(record, scorer, None, sitting).run()
        store = Store(folder, record)
        with advising(store.advice), claiming(store.folder):
            return Loop(record, scorer, store, sitting).run()
