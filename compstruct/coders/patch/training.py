"""Train a batch in lockstep, each task to its own early stop (§D.2), on either trainer."""

import math
from typing import Protocol

import numpy as np

from ..._util.checks import Floats, Indices
from .tasks import TRAINING, Batch, Outcome, Reals, Records, recorded_steps


class Trainer(Protocol):
    running: Indices
    """The tasks that have not stopped. The places below count within these."""

    def advance(self, taken: int, step: int) -> Floats:
        """Go on from step `taken` through `step` + 1, and give the cross-entropies as they were after `step`.

        So a record's training loss is read off the next step's forward pass. The weights of the record
        are set aside until the losses show whether they are a checkpoint.
        """

    def keep(self, places: Indices) -> None:
        """Make the weights set aside these tasks' checkpoints."""

    def retire(self, places: Indices) -> None: ...

    def checkpoints(self) -> tuple[Reals, Reals]:
        """Their weights, (t, k, parameter), and their log-probabilities, (t, k, slot, C, V)."""


def train(batch: Batch, trainer: Trainer) -> list[Outcome]:
    steps, taken = recorded_steps(batch.recipe.steps), 0
    records = Records(len(batch.tasks), steps, batch.recipe.patience)
    offsets = np.array([task.offsets for task in batch.tasks])
    for record, step in enumerate(steps):
        losses = trainer.advance(taken, step) / math.log(2) + offsets[trainer.running]
        taken = step + 1
        improved, stopped = records.add(record, trainer.running, losses)
        trainer.keep(improved)
        if len(stopped) == len(trainer.running):
            break
        if len(stopped):
            trainer.retire(stopped)

    (weights, log_probabilities), symbols = trainer.checkpoints(), batch.symbols(TRAINING)
    return [
        Outcome(records.curve(i, task.fallback, symbols), weights[i].copy(), log_probabilities[i].copy())
        for i, task in enumerate(batch.tasks)
    ]
