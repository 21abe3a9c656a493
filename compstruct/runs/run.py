"""The outcome of a search."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..search import CPPN, Search
from ..search.string_space import Spelled

StopReason: TypeAlias = Literal["generations", "callback", "time_limit", "interrupt", "error"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Winner:
    """One of the best images of a run.

    Attributes:
        image: Its pixels, as scored.
        genome: The CPPN that draws it.
        search_score: The largest score that it got during the search.
        fresh_scores: Its scores under seeds that the search never used; none if it was not rescored.
    """

    image: NDArray[np.int64]
    genome: CPPN
    search_score: float
    fresh_scores: tuple[float, ...] = ()

    @property
    def score(self) -> float:
        """The mean of `fresh_scores`; without those, `search_score`."""
        return fmean(self.fresh_scores) if self.fresh_scores else self.search_score

    @property
    def sd(self) -> float | None:
        """The sample standard deviation of `fresh_scores`; without those, None."""
        return stdev(self.fresh_scores) if len(self.fresh_scores) > 1 else None

    def __repr__(self) -> str:
        spread = "" if self.sd is None else f" ± {self.sd:.2g}"
        return f"<Winner: score {self.score:.4g}{spread}, drawn by {self.genome!r}>"


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """What a search has reached.

    Attributes:
        best: The candidate with the largest score, as `ask` gives them; for images, that of ``winners[0]``.
        best_score: Its score.
        generation: The last generation scored; the starting population is 0.
        history: A structured array with a row per generation: ``generation``, the ``best_score`` so
            far, the ``mean_score`` of that generation's batch, and for images `ImageSearch.statistics`.
        folder: Where the run was saved, or None.
        winners: The best few different images, best first. A string search has none.
        search: The search itself, for `top` or to evolve further. Unlike the rest, it may move on.
        settings: The ``generations`` to reach, and those of the ``search`` and the ``objective``, as JSON.
        stop_reason: "generations" once the run is finished; else "callback", "time_limit", "interrupt"
            or "error"; None while it is running, or if it was killed.
    """

    best: Spelled
    best_score: float
    generation: int
    history: NDArray[np.void]
    folder: Path | None
    winners: tuple[Winner, ...] = ()
    search: Search
    settings: dict[str, Any]
    stop_reason: StopReason | None

    @staticmethod
    def load(folder: str | os.PathLike[str]) -> Run:
        """A saved run as of its last checkpoint. Nothing is scored or written, so it may still be running."""
        from .store import Store  # which makes Runs

        store = Store.open(Path(folder))
        if store.record.search.generation < 0:
            raise ValueError(f"nothing has been scored yet: {store.advice()}")
        return store.record.run(store.folder)

    def __repr__(self) -> str:
        saved = "" if self.folder is None else f", saved in {self.folder}"
        return f"<Run: best score {self.best_score:.4g} after generation {self.generation}{saved}>"
