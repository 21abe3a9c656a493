"""Ask, score, tell, and keep a record."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..api import Objective
from ..core.arrays import Floats
from ..core.checks import whole_number
from ..search import ImageSearch, StringSearch
from ..search.protocol import Search, checked_rewards
from .folder import check_vacant, save
from .forecast import forecast
from .progress import announce, showing_progress
from .records import WINNERS, ImageRecord, Record
from .rescoring import FRESH_SEEDS, is_noisy, rescored
from .run import Run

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

    An `Objective` scores images with noise, so at the end the best few are saved, then scored again
    under fresh seeds and ranked by their means. A plain function is called once a generation and no more.

    Args:
        search: A `StringSearch` or `ImageSearch`. It is advanced in place, from wherever it stands.
        objective: An `Objective`, which is reseeded with each generation's number, or any function
            from a batch of candidates to one finite number each. Larger is better.
        generations: The generation to stop after. The starting population is generation 0.
        out: A new or empty folder for the result, the history and pictures of the winners. If Ctrl-C
            or an error ends the run, the last whole generation is saved before the exception goes on.
        progress: Show the best score and the time left on standard error. For images under an
            `Objective`, first time a sample and say how long the run will take.
    """
    if isinstance(search, type) or not hasattr(search, "ask"):
        raise TypeError(f"search must be a search such as StringSearch(), not {search!r}")
    if isinstance(objective, type) or not callable(objective):
        raise TypeError(f"objective must be an Objective(...) or a function of a batch, not {objective!r}")
    generations = whole_number("generations", generations, least=0)
    if generations <= search.generation:
        raise ValueError(
            f"the search has already scored generation {search.generation}; "
            "generations counts from its start, so pass a larger number or a new search"
        )
    if isinstance(objective, Objective) and isinstance(search, StringSearch | ImageSearch):
        objective._check_shape(search._shape)  # before a population of such candidates fills the memory
    folder = None if out is None else Path(out)
    if folder is not None:
        check_vacant(folder)

    record = ImageRecord(search) if isinstance(search, ImageSearch) else Record(search)

    def saved(run: Run) -> Run:
        if folder is not None:
            settings = {
                "generations": generations,
                "search": search.settings,
                "objective": _describe(objective, run.best),
            }
            files = record.files(run)
            save(run, folder, kind=search.kind, settings=settings, libraries=record.libraries, files=files)
        return run

    if progress and isinstance(search, ImageSearch) and isinstance(objective, Objective):
        batch = search.ask()
        images = len(batch) * (generations - search.generation) + min(WINNERS, len(batch)) * FRESH_SEEDS
        announce(forecast(objective, batch, images))

    with showing_progress(search.generation, generations, visible=progress) as show:
        record.add(_step(search, objective))
        if folder is not None:
            check_vacant(folder)  # another run may have moved in meanwhile
        try:
            # This takes the folder, and finds out now, not hours later, if it cannot be written.
            saved(record.run(folder))
            show(search.generation, search.best_score)
            while search.generation < generations:
                record.add(_step(search, objective))
                show(search.generation, search.best_score)
        finally:
            run = saved(record.run(folder))

    if run.winners and isinstance(objective, Objective) and is_noisy(objective):
        if progress:
            announce(f"scoring the best {len(run.winners)} again under {FRESH_SEEDS} fresh seeds")
        run = saved(rescored(run, objective))
    return run


def _step(search: Search, objective: Reward) -> Floats:
    """Score one generation, and return its rewards."""
    if isinstance(objective, Objective):
        objective = objective.reseeded(search.generation + 1)
    batch = search.ask()
    rewards = checked_rewards(objective(batch), len(batch))
    search.tell(rewards)
    return rewards


def _describe(objective: Reward, example: NDArray[np.int64]) -> dict[str, Any]:
    if isinstance(objective, Objective):
        return objective.settings(example)
    return {"function": getattr(objective, "__qualname__", type(objective).__qualname__)}
