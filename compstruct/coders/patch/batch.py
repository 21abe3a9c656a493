"""Like tasks as arrays, for either trainer. Axes: t tasks of k networks each, and r rows of pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Indices
from .task import Reals, Recipe, Task, padded

TRAINING, HELD_OUT = range(2)


class Pixels(NamedTuple):
    """One role's pixels, each weighted by its share of the task's loss; padding has none."""

    inputs: Reals  # (t, k, 3, r): row, column and 1
    shares: Reals  # (t, k, r)
    targets: Reals  # (t, k, C, V, r), times the shares
    counts: Indices  # (t, k): the rows before the padding


class Batch:
    """The tasks share a layout, a target shape and a number of networks."""

    def __init__(self, tasks: Sequence[Task], recipe: Recipe) -> None:
        self.tasks, self.recipe, self._layout = tasks, recipe, tasks[0].layout
        self.parts = np.array([task.parts for task in tasks])  # (t, k)
        self.channels, self.intensities = tasks[0].target.shape[1:]
        self.shapes = recipe.layer_shapes(self.channels * self.intensities)
        self.slots = self._layout.pixels.shape[1]

    def weights(self) -> Reals:
        """(t, k, parameter), to start from."""
        return np.array([task.weights for task in self.tasks], self.recipe.dtype)

    def symbols(self, role: int) -> int:
        return int(self._layout.roles[role, 0].sum() * self.channels)

    def pixels(self, role: int) -> Pixels:
        draws, rows = np.array([[task.draw] for task in self.tasks]), self._layout.rows[role]
        chosen = self._layout.roles[role, draws, self.parts]  # (t, k, slot)
        slots = np.argsort(~chosen, axis=2, kind="stable").take(np.arange(rows), axis=2, mode="clip")
        counts = chosen.sum(axis=2, dtype=np.int64)
        shares = ((np.arange(rows) < counts[..., None]) / self.symbols(role)).astype(self.recipe.dtype)
        pixels = self._layout.pixels[self.parts[:, :, None], slots]
        targets = np.array(
            [task.target.take(own, axis=0) for task, own in zip(self.tasks, pixels, strict=True)]
        )
        weighted = np.multiply(
            np.moveaxis(targets, 2, 4), shares[:, :, None, None], dtype=shares.dtype, order="C"
        )
        return Pixels(self._inputs(slots), shares, weighted, counts)

    def all_inputs(self) -> Reals:
        """Those of every slot, padded."""
        rows = np.arange(padded(self.slots)) % self.slots
        return self._inputs(np.broadcast_to(rows, (*self.parts.shape, len(rows))))

    def _inputs(self, slots: Indices) -> Reals:
        inputs = np.ones((*self.parts.shape, 3, slots.shape[2]), self.recipe.dtype)
        places = self.parts[:, :, None] * self.slots + slots
        for axis in range(2):
            inputs[:, :, axis] = self._layout.coordinates[..., axis].ravel().take(places)
        return inputs
