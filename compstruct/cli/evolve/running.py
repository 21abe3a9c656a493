"""What both kinds of search do on the command line."""

from collections.abc import Callable
from pathlib import Path

from ...api import Objective
from ...cluster import connected
from ...runs import evolve
from ...runs.clock import Deadline
from ...runs.loop import Sitting
from ...runs.objectives import own_coder
from ...runs.plan import Plan
from ...runs.replicates import start_replicates
from ...search import Search
from ..numbers import numbers_in
from .outcome import say_replicates, say_run

_MOST_SEEDS = 10_000


def run_searches(
    for_seed: Callable[[int], tuple[Search, Objective]],
    *,
    seed: int | None,
    seeds: str | None,
    generations: int,
    out: Path,
    time_limit: str | None,
    checkpoint_every: str,
    cluster: str | None,
    as_json: bool,
) -> None:
    """One run, or with `seeds` a replicate for each."""
    if seeds is None:
        run = evolve(
            *for_seed(seed or 0),
            generations=generations,
            out=out,
            time_limit=time_limit,
            checkpoint_every=checkpoint_every,
            executor=cluster,
            progress=True,
        )
        say_run(run, out, as_json=as_json)
        return
    if seed is not None:
        raise ValueError("--seed and --seeds exclude each other; give one")
    deadline, plans = Deadline(time_limit), {}
    for own in numbers_in("--seeds", seeds, most=_MOST_SEEDS):
        search, objective = for_seed(own)
        plans[own] = Plan.of(search, objective, generations, checkpoint_every)
    with connected(cluster) as pool:
        sitting = Sitting(deadline=deadline, progress=True, pool=pool)
        summary = start_replicates(out, plans, sitting, coder=own_coder(objective), workers=objective.workers)
    say_replicates(summary, out, as_json=as_json)
