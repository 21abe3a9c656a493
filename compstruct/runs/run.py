"""`Run`, which is what a caller gets of a run."""

from __future__ import annotations

import os
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .folder import RunFolder
from .state import RunState, StopReason, Winner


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
        winners: The best image and those of other species, best first. Only a search of CPPNs has any.
        search: The search itself, for `top` or to evolve further. Unlike the rest, it may move on.
        settings: The ``generations`` to reach, and those of the ``search`` and the ``objective``, as JSON.
        stop_reason: "generations" once the run is finished; else "callback", "time_limit", "interrupt"
            or "error"; None while it is running, or if it was killed.
        outdated: Whether an earlier release scored it, and this one may score it differently. `resume`
            brings it up to date.
    """

    best: Any
    best_score: float
    generation: int
    history: NDArray[np.void]
    folder: Path | None
    winners: tuple[Winner, ...] = ()
    search: Any
    settings: dict[str, Any]
    stop_reason: StopReason | None
    outdated: bool = False

    @staticmethod
    def load(folder: str | os.PathLike[str]) -> Run:
        """A saved run as of its last checkpoint. Nothing is scored or written, so it may still be running."""
        saved = RunFolder.open(Path(folder))
        if saved.state.search.generation < 0:
            raise ValueError(f"nothing has been scored yet: {saved.resume_hint()}")
        return snapshot(saved.state, saved.path)

    def __repr__(self) -> str:
        saved = "" if self.folder is None else f", saved in {self.folder}"
        return f"<Run: best score {self.best_score:.4g} after generation {self.generation}{saved}>"


def snapshot(state: RunState, folder: Path | None) -> Run:
    best, best_score, winners = state.outcome()
    return Run(
        best=best,
        best_score=best_score,
        generation=state.search.generation,
        history=state.history.rows,
        folder=folder,
        winners=winners,
        search=state.search,
        settings=deepcopy(state.plan.settings),
        stop_reason=state.stop_reason,
        outdated=state.plan.is_outdated,
    )
