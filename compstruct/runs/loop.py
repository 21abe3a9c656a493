"""Ask, score, tell and save, until there is a reason to stop."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..api import Objective
from ..cluster import Pool
from ..core.arrays import Floats
from ..core.errors import TooLittleTimeError
from .clock import Deadline
from .forecast import forecast
from .progress import announce, showing_progress
from .records import WINNERS, ImageRecord, Record
from .run import Run, StopReason
from .scoring import Scorer
from .signals import Interruptions, OutOfTime
from .store import Store

Callback: TypeAlias = Callable[[Run], object]

FRESH_SEEDS = 5
_SLACK = 1.25  # a step may take this much longer than the slowest of its kind so far
_LEAST_SHARE = 0.25  # of a generation's time, for a call with just the winners: much of its cost is fixed


@dataclass(frozen=True, kw_only=True)
class Sitting:
    """The options of one call, none of which the folder keeps."""

    deadline: Deadline
    callback: Callback | None = None
    progress: bool = False
    pool: Pool | None = None

    def __post_init__(self) -> None:
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"callback must be a function of a Run, not {self.callback!r}")


class Loop:
    """Takes a record from where it stands toward the end of its plan, and saves it whatever happens."""

    def __init__(self, record: Record[Any], scorer: Scorer, store: Store | None, sitting: Sitting) -> None:
        self._record, self._scorer, self._store, self._sitting = record, scorer, store, sitting
        self._search, self._last = record.search, record.plan.generations
        self._folder = None if store is None else store.folder
        self._rescores = scorer.noisy and isinstance(record, ImageRecord)
        self._interruptions = Interruptions()
        self._paces = deque([0.0], maxlen=8)  # seconds, of the latest generations
        self._saving_seconds, self._saved_at, self._save_failed = 0.0, time.monotonic(), False

    def run(self) -> Run:
        reason: StopReason
        with self._interruptions:
            try:
                reason = self._evolve() if self._search.generation < self._last else "generations"
                self._rescore()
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
        return self._record.run(self._folder)

    def _evolve(self) -> StopReason:
        self._save()  # finds out now, not hours later, if the folder cannot be written
        if self._sitting.progress:
            self._forecast()
        with showing_progress(self._search.generation, self._last, visible=self._sitting.progress) as show:
            while self._search.generation < self._last:
                if self._seconds_left() < self._next_seconds():
                    return "time_limit"
                self._step()
                due = time.monotonic() - self._saved_at >= self._record.plan.checkpoint_every
                if due or self._search.generation == 0:
                    self._save()
                show(self._search.generation, self._search.best_score)
                if self._callback_says_stop() and self._search.generation < self._last:
                    return "callback"
        return "generations"

    def _step(self) -> None:
        started, generation = time.monotonic(), self._search.generation + 1
        batch = self._interruptions.during(self._scorer.ask)
        rewards = self._score(batch, generation, f"generation {generation}")
        self._search.tell(rewards)
        self._record.add(rewards, self._scorer.environment)
        self._paces.append(time.monotonic() - started)

    def _rescore(self) -> None:
        """Give the winners a fair verdict: the largest of many noisy scores is partly luck."""
        record = self._record
        if not (self._rescores and isinstance(record, ImageRecord)) or self._search.generation < 0:
            return
        if len(record.fresh_scores) < FRESH_SEEDS:
            self._save()
            images, seconds = record.search.top(WINNERS), 0.0
            if self._sitting.progress:
                announce(f"scoring the best {len(images)} again under {FRESH_SEEDS} fresh seeds")
            for n in range(len(record.fresh_scores), FRESH_SEEDS):
                if self._seconds_left() < _SLACK * seconds:
                    raise OutOfTime
                started, draw = time.monotonic(), self._search.generation + 1 + n
                record.fresh_scores.append(self._score(images, draw, "rescoring the winners").tolist())
                seconds = time.monotonic() - started

    def _forecast(self) -> None:
        if isinstance(self._record, ImageRecord) and isinstance(self._scorer.objective, Objective):
            batch = self._interruptions.during(self._scorer.ask)
            images = len(batch) * (self._last - self._search.generation)
            images += min(WINNERS, len(batch)) * FRESH_SEEDS
            announce(forecast(partial(self._score, draw=0, occasion="the forecast"), batch, images))

    def _score(self, batch: Any, draw: int, occasion: str) -> Floats:
        return self._interruptions.during(partial(self._scorer, batch, draw, occasion), self._seconds_left())

    def _callback_says_stop(self) -> bool:
        if self._sitting.callback is None:
            return False
        answer = self._interruptions.during(partial(self._sitting.callback, self._record.run(self._folder)))
        # Not any true value: a callback that logs may return whatever `write` did.
        return isinstance(answer, bool | np.bool_) and bool(answer)

    def _save(self, reason: StopReason | None = None) -> None:
        self._record.stop_reason = reason
        if self._store is not None:
            started, self._save_failed = time.monotonic(), True
            self._store.save()
            self._saved_at, self._save_failed = time.monotonic(), False
            self._saving_seconds = max(self._saving_seconds, self._saved_at - started)

    def _seconds_left(self) -> float:
        """For work, if the last save is to end in time."""
        return self._sitting.deadline.left - _SLACK * self._saving_seconds

    def _next_seconds(self) -> float:
        """What one more generation would take, with the rescoring after it."""
        pace = _SLACK * max(self._paces)
        if not self._rescores or not pace:
            return pace
        share = min(1, max(_LEAST_SHARE, WINNERS / self._record.plan.search["population"]))
        return pace * (1 + FRESH_SEEDS * share) + self._saving_seconds
