"""Learning curves: when to stop, what was learned, and whether it was worth it (§D.2)."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Indices, frozen

RECORD_EVERY = 5
_IMPROVEMENT = 1e-4  # bits per symbol by which a checkpoint must beat the one before
_MARGIN = 0.02  # both in bits per symbol and as a share of the fallback's loss


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """One training run's losses in bits per symbol, after step 1 and after every fifth step."""

    steps: Indices
    training: Floats
    held_out: Floats
    checkpoint: int
    """The index of the record whose weights the model returns to."""
    fallback: float
    """The held-out loss without training."""
    symbols_per_step: int
    """Training pixels × channels."""

    @property
    def area(self) -> float:
        """The bits spent on the way: the area between the training loss and its value at the checkpoint."""
        upto = slice(self.checkpoint + 1)
        excess = np.maximum(0, self.training[upto] - self.training[self.checkpoint])
        steps = self.steps[upto]
        return float(excess[0] * steps[0] + np.trapezoid(excess, steps)) * self.symbols_per_step

    @property
    def kept(self) -> bool:
        """Whether the checkpoint beats the fallback by the margin."""
        return bool(self.fallback - self.held_out[self.checkpoint] >= _MARGIN * max(1.0, self.fallback))

    def __repr__(self) -> str:
        return (
            f"<LearningCurve: {self.steps[-1]} steps, held-out loss {self.held_out[self.checkpoint]:.4f} "
            f"at step {self.steps[self.checkpoint]} against {self.fallback:.4f} untrained, "
            f"area {self.area:,.1f} bits, {'kept' if self.kept else 'not kept'}>"
        )


def is_hopeless(fallback: float) -> bool:
    """Whether even a loss of 0 would miss the margin, so that training can be skipped."""
    return fallback < _MARGIN


def recorded_steps(most: int) -> list[int]:
    return [1, *range(RECORD_EVERY, most + 1, RECORD_EVERY)]


class Records:
    """The curves of a batch of runs as they grow, and each run's own early stop."""

    def __init__(self, runs: int, steps: list[int], patience: int) -> None:
        self._steps = frozen(np.array(steps, np.int64))
        self._patience = patience
        self._losses = np.empty((runs, 2, len(steps)))  # (run, training or held out, record)
        self._last = np.zeros(runs, np.int64)
        self._checkpoint = np.zeros(runs, np.int64)

    def add(self, record: int, runs: Indices, losses: Floats) -> tuple[Indices, Indices]:
        """Take the losses of `runs`. Returns the places in it of new checkpoints, and of runs that stop."""
        self._losses[runs, :, record] = losses
        self._last[runs] = record
        to_beat = self._losses[runs, 1, self._checkpoint[runs]] - _IMPROVEMENT
        improved = np.flatnonzero((losses[:, 1] < to_beat) | (record == 0))
        self._checkpoint[runs[improved]] = record
        return improved, np.flatnonzero(record - self._checkpoint[runs] >= self._patience)

    def curve(self, run: int, fallback: float, symbols_per_step: int) -> LearningCurve:
        upto = slice(self._last[run] + 1)
        training, held_out = frozen(self._losses[run, :, upto].copy())
        checkpoint = int(self._checkpoint[run])
        return LearningCurve(self._steps[upto], training, held_out, checkpoint, fallback, symbols_per_step)
