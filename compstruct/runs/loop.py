"""The loop of a run: ask, score, tell and save."""

import reprlib
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Floats
from .._util.errors import TooLittleTimeError, warn
from .._util.progress import announce, counting, showing
from .._util.units import Deadline
from ..api import Objective
from ..api.objective import coder_for, tree_for
from ..cluster import WORKERS_OR_EXECUTOR, Pool, Spreader
from ..coders.registry import CoderChoice
from ..core.budget import check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..search.base import Search, candidate_shape, checked_rewards, real_rewards, search_capabilities
from .folder import RunFolder
from .plan import Plan, Reward, environment_of
from .run import Run, snapshot
from .signals import Interruptions, OutOfTime
from .state import WINNERS, RunState, StopReason

Callback: TypeAlias = Callable[[Run], object]

FRESH_SEEDS = 5
_SLACK = 1.25  # a step may take this much longer than the slowest of its kind so far
_LEAST_SHARE = 0.25  # of a generation's time, for a call with just the winners: much of its cost is fixed

_BRIEF = reprlib.Repr()
_BRIEF.maxstring, _BRIEF.maxlist = 160, 32


@dataclass(frozen=True)
class RunOptions:
    """The options of one call, none of which the folder keeps."""

    deadline: Deadline
    callback: Callback | None = None
    progress: bool = False
    pool: Pool | None = None
    coder: CoderChoice = None
    workers: int | None = None
    device: str | None = None
    warn_once: Callable[[str], None] = field(default_factory=lambda: cache(warn))
    """Replicates share it, so that they do not repeat a warning."""

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback must be a function of a Run, not {self.callback!r}")


class Rescoring(NamedTuple):
    """A population is to be scored again before the run goes on."""

    plan: Plan
    """The run's plan from then on."""
    reason: str
    """What to tell the user."""


class Scorer:
    """Gets a search's batches and scores them, in this process or on an executor."""

    def __init__(self, objective: Reward, search: Search, pool: Pool | None) -> None:
        self.objective = objective
        coder = coder_for(objective, candidate_shape(search)) if isinstance(objective, Objective) else None
        self.environment = environment_of(search, coder, remote=pool is not None)
        self._spreader = None if pool is None else Spreader(pool)
        if pool is not None and isinstance(objective, Objective) and objective.workers is not None:
            raise ValueError(WORKERS_OR_EXECUTOR)
        self.noisy = coder is not None and capabilities(coder).reseeded
        """Whether scores are known to vary with the draw."""

        # Most coders never see the names of symbols, and codes are quicker to make and to read.
        # Placeholders are names, so an objective that has some gets the symbols.
        unnamed = type(objective) is Objective and objective.placeholders is None
        blind = unnamed and not capabilities(coder).original_symbols
        self.ask = search_capabilities(search).ask_codes if blind else search.ask

    def __call__(self, batch: Any, draw: int, occasion: str) -> Floats:
        """One finite reward for each candidate.

        Args:
            draw: Which of its other seeds an `Objective` uses.
            occasion: What errors call this batch, such as "generation 3".
        """
        objective = self.objective.reseeded(draw) if isinstance(self.objective, Objective) else self.objective
        count, spread = len(batch), self._spreader
        rewards = objective(batch) if spread is None else spread(partial(_score_chunk, objective), batch)
        try:
            return checked_rewards(rewards, count, lambda n: _name(n, batch[n]))
        except (TypeError, ValueError) as error:
            raise type(error)(f"in {occasion}, {error}") from None


class Loop:
    """Takes a run from where it stands toward the end of its plan, and saves it whatever happens."""

    def __init__(
        self,
        state: RunState,
        scorer: Scorer,
        folder: RunFolder | None,
        options: RunOptions,
        rescoring: Rescoring | None = None,
    ) -> None:
        self._state, self._scorer, self._folder, self._options = state, scorer, folder, options
        self._search, self._last = state.search, state.plan.generations
        self._path = None if folder is None else folder.path
        self._rescoring, self._rescores_winners = rescoring, scorer.noisy and state.has_winners
        self._interruptions = Interruptions()
        self._paces = deque([0.0], maxlen=8)  # seconds, of the latest generations
        self._saving_seconds, self._saved_at, self._save_failed = 0.0, time.monotonic(), False

    def run(self) -> Run:
        reason: StopReason
        with self._interruptions:
            try:
                self._rescore_population()
                reason = self._evolve() if self._search.generation < self._last else "generations"
                self._rescore_winners()
            except OutOfTime:
                reason = "time_limit"
            except BaseException as error:
                reason = "error" if isinstance(error, Exception) else "interrupt"
                raise
            finally:
                if not self._save_failed:
                    self._save(reason)
        if self._search.generation < 0:
            raise TooLittleTimeError("the time limit came before generation 0 was scored; allow more time")
        return snapshot(self._state, self._path)

    def _evolve(self) -> StopReason:
        self._save()  # finds out now, not hours later, if the folder cannot be written
        self._announce_cost()
        with counting(
            "generation", self._search.generation, self._last, visible=self._options.progress
        ) as show:
            while self._search.generation < self._last:
                if self._seconds_left() < self._next_seconds():
                    return "time_limit"
                self._step()
                due = time.monotonic() - self._saved_at >= self._state.plan.checkpoint_every
                if due or self._search.generation == 0:
                    self._save()
                show(self._search.generation, f"best {self._search.best_score:#.4g}")
                if self._callback_says_stop() and self._search.generation < self._last:
                    return "callback"
        return "generations"

    def _step(self) -> None:
        started, generation = time.monotonic(), self._search.generation + 1
        batch = self._interruptions.during(self._scorer.ask)
        rewards = self._score(batch, generation, f"generation {generation}")
        self._search.tell(rewards.copy())
        if self._search.generation != generation:
            raise ValueError(
                f"the search's generation is {self._search.generation} after tell(), not {generation}"
            )
        self._state.add(rewards, self._scorer.environment)
        self._paces.append(time.monotonic() - started)

    def _rescore_population(self) -> None:
        """Replace scores that another objective gave, since they could bar all newcomers."""
        state, scorer, generation = self._state, self._scorer, self._search.generation
        score = partial(self._score, draw=generation + 1, occasion="rescoring the population")
        if self._rescoring is not None:
            self._search.rescore(score)
            # The plan changes with the scores, so that a checkpoint never has one without the other.
            state.plan, state.rescored_after = self._rescoring.plan, generation
            self._options.warn_once(
                f"{self._rescoring.reason}, so the saved population was scored again; "
                "the history keeps the scores that it recorded"
            )
        elif generation >= 0 and not len(state.history.rows):  # the population is from before this run
            is_steady = isinstance(scorer.objective, Objective) and not scorer.noisy
            if is_steady and search_capabilities(self._search).rescore:
                self._search.rescore(score)

    def _rescore_winners(self) -> None:
        """Score the winners under fresh seeds, since the largest of many noisy scores is partly luck."""
        state = self._state
        if self._rescores_winners and self._search.generation >= 0 and len(state.fresh_scores) < FRESH_SEEDS:
            self._save()
            images, seconds = np.array([image for image, *_ in state.finalists()]), 0.0
            if self._options.progress:
                announce(f"scoring the best {len(images)} again under {FRESH_SEEDS} fresh seeds")
            for n in range(len(state.fresh_scores), FRESH_SEEDS):
                if self._seconds_left() < _SLACK * seconds:
                    raise OutOfTime
                started, draw = time.monotonic(), self._search.generation + 1 + n
                state.fresh_scores.append(self._score(images, draw, "rescoring the winners").tolist())
                seconds = time.monotonic() - started

    def _announce_cost(self) -> None:
        """A generation of images takes long, so the progress line would give the time left too late."""
        objective = self._scorer.objective
        if self._state.has_winners and isinstance(objective, Objective):
            shape, population = candidate_shape(self._search), self._state.plan.search.get("population", 1)
            images = population * (self._last - self._search.generation)
            seconds = images * profile_seconds(coder_for(objective, shape), tree_for(objective, shape))
            remedy = "choose a smaller size or population, or fewer generations"
            with showing("scoring", visible=self._options.progress):
                check_budget(f"scoring {images:,} images", seconds, None, remedy)

    def _score(self, batch: Any, draw: int, occasion: str) -> Floats:
        return self._interruptions.during(partial(self._scorer, batch, draw, occasion), self._seconds_left())

    def _callback_says_stop(self) -> bool:
        if self._options.callback is None:
            return False
        answer = self._interruptions.during(
            partial(self._options.callback, snapshot(self._state, self._path))
        )
        if set(getattr(answer, "shape", [0])) <= {1} and hasattr(answer, "item"):  # of NumPy or torch
            answer = answer.item()
        return answer is True  # not any true value: a callback that logs may return whatever `write` did

    def _save(self, reason: StopReason | None = None) -> None:
        self._state.stop_reason = reason
        if self._folder is not None:
            started, self._save_failed = time.monotonic(), True
            self._folder.save()
            self._saved_at, self._save_failed = time.monotonic(), False
            self._saving_seconds = max(self._saving_seconds, self._saved_at - started)

    def _seconds_left(self) -> float:
        """The time left for work, if the last save is to end in time."""
        return self._options.deadline.left - _SLACK * self._saving_seconds

    def _next_seconds(self) -> float:
        """What one more generation would take, with the rescoring after it."""
        pace = _SLACK * max(self._paces)
        if not self._rescores_winners or not pace:
            return pace
        share = min(1, max(_LEAST_SHARE, WINNERS / self._state.plan.search.get("population", WINNERS)))
        return pace * (1 + FRESH_SEEDS * share) + self._saving_seconds


def _score_chunk(objective: Reward, chunk: Any) -> Floats:
    """A reward that is not finite is left to the caller, who knows the candidate's number."""
    return real_rewards(objective(chunk), len(chunk))


def _name(index: int, candidate: Any) -> str:
    if isinstance(candidate, np.ndarray):
        if candidate.ndim > 1:
            return f"candidate {index}"
        candidate = candidate.tolist()
    return f"candidate {index} ({_BRIEF.repr(candidate)})"
