"""Ask, score, tell, and keep a record."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..api import Objective
from ..core.arrays import frozen
from ..core.checks import whole_number
from ..search.protocol import Search, checked_rewards
from .folder import check_vacant, save
from .progress import showing_progress
from .run import HISTORY_COLUMNS, Run

Reward: TypeAlias = Callable[[NDArray[np.int64]], ArrayLike]


def evolve(
    search: Search,
    objective: Reward,
    *,
    generations: int,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Run:
    """Drive `search` with `objective`, and return what it reached.

    Args:
        search: A search such as `StringSearch`. It is advanced in place, from wherever it stands.
        objective: An `Objective`, which is reseeded with each generation's number, or any function
            from a batch of candidates to one finite number each. Larger is better.
        generations: The generation to stop after. The starting population is generation 0.
        out: A new or empty folder for the result, the history and a picture of the winner. If Ctrl-C
            or an error ends the run, the last whole generation is saved before the exception goes on.
        progress: Show the best score and the time left on standard error.
    """
    if isinstance(search, type) or not hasattr(search, "ask"):
        raise TypeError(f"search must be a search such as StringSearch(), not {search!r}")
    if not callable(objective):
        raise TypeError(f"objective must be an Objective(...) or a function of a batch, not {objective!r}")
    generations = whole_number("generations", generations, least=0)
    if generations <= search.generation:
        raise ValueError(
            f"the search has already scored generation {search.generation}; "
            "generations counts from its start, so pass a larger number or a new search"
        )
    folder = None if out is None else Path(out)
    if folder is not None:
        check_vacant(folder)

    history: list[tuple[int, float, float]] = []

    def record() -> Run:
        run = Run(
            best=frozen(search.best),
            best_score=search.best_score,
            generation=search.generation,
            history=frozen(np.array(history, dtype=list(HISTORY_COLUMNS.items()))),
            folder=folder,
        )
        if folder is not None:
            settings = {
                "generations": generations,
                "search": search.settings,
                "objective": _describe(objective, run.best),
            }
            save(run, folder, kind=search.kind, settings=settings)
        return run

    with showing_progress(search.generation, generations, visible=progress) as show:
        history.append(_step(search, objective))
        if folder is not None:
            check_vacant(folder)  # another run may have moved in meanwhile
        try:
            record()  # takes the folder, and finds out now, not hours later, if it cannot be written
            show(search.generation, search.best_score)
            while search.generation < generations:
                history.append(_step(search, objective))
                show(search.generation, search.best_score)
        finally:
            run = record()
    return run


def _step(search: Search, objective: Reward) -> tuple[int, float, float]:
    """Score one generation, and return its row of the history."""
    if isinstance(objective, Objective):
        objective = objective.reseeded(search.generation + 1)
    batch = search.ask()
    rewards = checked_rewards(objective(batch), len(batch))
    mean = float(rewards.mean())
    search.tell(rewards)
    return search.generation, search.best_score, mean


def _describe(objective: Reward, example: NDArray[np.int64]) -> dict[str, Any]:
    if isinstance(objective, Objective):
        return objective.settings(example)
    return {"function": getattr(objective, "__qualname__", type(objective).__qualname__)}
