"""Train a batch in lockstep, each task to its own early stop (§D.2), on either trainer."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..._util.checks import Floats, Indices
from .tasks import RECORD_EVERY, TRAINING, Batch, Outcome, Reals, Records, Weights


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

    def log_probabilities(self) -> Reals:
        """Those of every task's checkpoint: (t, k, slot, C, V)."""

    def weights(self) -> Sequence[Weights]:
        """Those of every task's checkpoint, if it is one network."""


def train(batch: Batch, trainer: Trainer) -> list[Outcome]:
    steps, taken = [1, *range(RECORD_EVERY, batch.recipe.steps + 1, RECORD_EVERY)], 0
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

    symbols, is_join = batch.symbols(TRAINING), len(batch.tasks[0].layout.boxes) > 1
    curves = records.curves([task.fallback for task in batch.tasks], symbols)
    log_probabilities = trainer.log_probabilities()
    weights = [None] * len(curves) if is_join else trainer.weights()
    return list(map(Outcome, curves, records.areas(symbols).tolist(), weights, log_probabilities))
