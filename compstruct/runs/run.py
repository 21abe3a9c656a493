"""The outcome of a search."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HISTORY_COLUMNS = {"generation": np.int64, "best_score": np.float64, "mean_score": np.float64}


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """What `evolve` reached.

    Attributes:
        best: The candidate with the largest score.
        best_score: Its score.
        generation: The last generation scored; the starting population is 0.
        history: A structured array with a row per generation: ``generation``, the ``best_score`` so
            far, and the ``mean_score`` of that generation's new candidates.
        folder: Where the run was saved, or None.
    """

    best: NDArray[np.int64]
    best_score: float
    generation: int
    history: NDArray[np.void]
    folder: Path | None

    def __repr__(self) -> str:
        saved = "" if self.folder is None else f", saved in {self.folder}"
        return f"<Run: best score {self.best_score:.4g} after generation {self.generation}{saved}>"
