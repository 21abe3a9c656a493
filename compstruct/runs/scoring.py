"""The one place where a run's candidates are scored: generations, forecast, rescoring and checks."""

import reprlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..api import Objective
from ..cluster import WORKERS_OR_EXECUTOR, Pool, Spreader
from ..core.arrays import Floats
from ..search import Search, StringSearch
from ..search.rewards import checked_rewards, real_rewards
from .environment import environment_of
from .objectives import Reward

_BRIEF = reprlib.Repr()
_BRIEF.maxstring, _BRIEF.maxlist = 160, 32


class Scorer:
    """An objective, set to work for one search."""

    def __init__(self, objective: Reward, search: Search, pool: Pool | None) -> None:
        self.objective = objective
        self._search = search
        coder = objective._coder_for(search._shape) if isinstance(objective, Objective) else None
        self.environment = environment_of(search, coder, remote=pool is not None)
        self._spreader = None if pool is None else Spreader(pool)
        if pool is not None:
            if isinstance(objective, Objective) and objective.workers is not None:
                raise ValueError(WORKERS_OR_EXECUTOR)
            pool.check_sendable(objective)
        self.noisy = hasattr(coder, "reseeded")
        """Whether scores are known to vary with the draw."""

    def ask(self) -> Any:
        """The search's next batch. An `Objective` is blind to the names of symbols, so it gets the codes."""
        if type(self.objective) is Objective and isinstance(self._search, StringSearch):
            return self._search._ask_codes()
        return self._search.ask()

    def __call__(self, batch: Any, draw: int, occasion: str) -> Floats:
        """One finite reward for each candidate.

        Args:
            draw: Which of its other seeds an `Objective` uses.
            occasion: What errors call this batch, such as "generation 3".
        """
        count, rewards = len(batch), self._score(batch, draw)
        try:
            return checked_rewards(rewards, count, lambda n: _name(n, batch[n]))
        except (TypeError, ValueError) as error:
            raise type(error)(f"in {occasion}, {error}") from None

    def _score(self, batch: Any, draw: int) -> ArrayLike:
        objective = self.objective.reseeded(draw) if isinstance(self.objective, Objective) else self.objective
        if self._spreader is None:
            return objective(batch)
        return self._spreader(partial(_score_chunk, objective), batch)


def _score_chunk(objective: Reward, chunk: Any) -> Floats:
    """A reward that is not finite is left to the caller, who knows the candidate's number."""
    return real_rewards(objective(chunk), len(chunk))


def _name(index: int, candidate: Any) -> str:
    if isinstance(candidate, np.ndarray):
        if candidate.ndim > 1:
            return f"candidate {index}"
        candidate = candidate.tolist()
    return f"candidate {index} ({_BRIEF.repr(candidate)})"
