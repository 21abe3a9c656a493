"""The compiled trainer: a kernel takes each task's steps on its own, within the cache."""

import numpy as np

from ..._util.checks import Codes, Floats, Indices
from . import _kernel
from .tasks import UPDATE, Batch, Reals

_WEIGHTS, _RECORDED, _BEST = 0, 3, 4  # rows of a task's state; the kernel keeps AdamW's in between


class FusedTrainer:
    def __init__(self, batch: Batch, path: str, cancelled: Codes) -> None:
        self._batch, self._cancelled = batch, cancelled
        tasks, networks = batch.parts.shape
        self.running: Indices = np.arange(tasks, dtype=np.int64)

        rows = [_padded_row(outputs) for _, outputs in batch.shapes]
        sizes = [inputs * row for (inputs, _), row in zip(batch.shapes, rows, strict=True)]
        start = np.cumsum([0, *sizes], dtype=np.int64)
        self._unpadded = np.concatenate(
            [
                np.tile(np.arange(row) < outputs, inputs)
                for (inputs, outputs), row in zip(batch.shapes, rows, strict=True)
            ]
        ).nonzero()[0]
        self._state = _kernel.aligned_zeros(tasks * 5 * networks * start[-1]).reshape(tasks, 5, -1)
        weights = np.array([task.weights for task in batch.tasks], np.float32)
        self._state[:, _WEIGHTS].reshape(tasks, networks, -1)[..., self._unpadded] = weights

        self._training, self._held_out = (
            _kernel.Pixels(
                inputs,
                shares,
                np.ascontiguousarray(targets).reshape(tasks, networks, -1, shares.shape[2]),
                counts,
            )
            for inputs, shares, targets, counts in batch.pixels(np.asarray)
        )
        shape = batch.recipe.width, batch.channels, batch.intensities
        self._kernel = _kernel.Trainer(path, *shape, (rows[0], rows[-1]), start, networks, UPDATE, cancelled)

    def advance(self, taken: int, step: int) -> Floats:
        rates = np.array([self._batch.recipe.rate(now) for now in range(taken + 1, step + 2)])
        losses = self._kernel.advance(self.running, self._state, self._training, self._held_out, taken, rates)
        self._check_cancelled()
        return losses

    def keep(self, places: Indices) -> None:
        self._state[self.running[places], _BEST] = self._state[self.running[places], _RECORDED]

    def retire(self, places: Indices) -> None:
        self.running = np.delete(self.running, places)

    def log_probabilities(self) -> Reals:
        batch = self._batch
        best = np.ascontiguousarray(self._state[:, _BEST]).reshape(batch.parts.size, -1)
        predicted = self._kernel.predict(best, batch.all_inputs(np.asarray).reshape(len(best), 3, -1))
        self._check_cancelled()
        by_slot = predicted.reshape(*batch.parts.shape, -1, batch.channels, batch.intensities)
        return by_slot[:, :, : batch.slots]

    def weights(self) -> list[Reals]:
        return [best.take(self._unpadded) for best in self._state[:, _BEST]]

    def _check_cancelled(self) -> None:
        if self._cancelled[0]:
            raise InterruptedError("the computation was cancelled")


def _padded_row(outputs: int) -> int:
    """Whole vectors. Rows a multiple of 256 bytes apart would compete for a few of the cache's sets."""
    row = -(-outputs // _kernel.VECTOR) * _kernel.VECTOR
    return row + _kernel.VECTOR * (row % 64 == 0)
