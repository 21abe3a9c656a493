"""Training tasks, their learning curves, and their batches as arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Floats, Indices, frozen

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


Reals: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Box: TypeAlias = tuple[int, int, int, int]
"""A part's top, bottom, left and right within its patch."""

UPDATE = {"clip": 1.0, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8, "weight_decay": 1e-4}
"""The largest norm of a task's gradient, and AdamW's constants."""


@dataclass(frozen=True)
class Recipe:
    """The network's size, the training's budget, and its arithmetic."""

    width: int
    layers: int
    steps: int
    patience: int
    learning_rate: float
    precision: str
    dtype: str
    trainer: str | None  # "torch" or a path of the kernel; None takes the fastest

    def layer_shapes(self, outputs: int) -> list[tuple[int, int]]:
        """Each layer's (inputs + 1, outputs): its last row is the bias. Flat weights hold them in turn."""
        sizes = [2, *[self.width] * self.layers, outputs]
        return [(sizes[i] + 1, sizes[i + 1]) for i in range(self.layers + 1)]

    def rate(self, step: int) -> float:
        """A cosine from the full rate at step 1 down toward a tenth of it."""
        return self.learning_rate * (0.1 + 0.45 * (1 + math.cos(math.pi * (step - 1) / self.steps)))


@dataclass(frozen=True, eq=False)
class Layout:
    """How a patch is shared among its parts, and the ways in which its pixels may be held out.

    A part's pixels fill its first slots in reading order; smaller parts are padded to the largest.
    """

    shape: tuple[int, int]
    boxes: tuple[Box, ...]
    splits: Flags  # (draw, pixel): held out

    @cached_property
    def pixels(self) -> Indices:
        """(part, slot): the pixel's index in the patch, or -1 for padding."""
        grid = np.arange(self.shape[0] * self.shape[1]).reshape(self.shape)
        parts = [grid[top:bottom, left:right].ravel() for top, bottom, left, right in self.boxes]
        slots = max(map(len, parts))
        return np.array([np.pad(part, (0, slots - len(part)), constant_values=-1) for part in parts])

    @cached_property
    def coordinates(self) -> Floats:
        """(part, slot, 2): row and column, from -1 to 1 within the part."""
        coordinates = np.zeros((*self.pixels.shape, 2))
        for own, (top, bottom, left, right) in zip(coordinates, self.boxes, strict=True):
            axes = np.meshgrid(
                np.linspace(-1, 1, bottom - top), np.linspace(-1, 1, right - left), indexing="ij"
            )
            own[: axes[0].size] = np.stack(axes, axis=-1).reshape(-1, 2)
        return coordinates

    @cached_property
    def roles(self) -> Flags:
        """(training or held out, draw, part, slot)."""
        held_out = self.splits[:, self.pixels]
        return np.stack([~held_out, held_out]) & (self.pixels >= 0)

    @cached_property
    def rows(self) -> list[int]:
        """Room for any part's training pixels and held-out pixels under any draw.

        So a task's tensors have one shape whatever else is in its batch.
        """
        return [padded(int(role.sum(axis=-1).max())) for role in self.roles]


def padded(rows: int) -> int:
    """Whole vectors for the kernel; and torch's products round alike in every batch only at such sizes."""
    return -(-rows // 8) * 8


@dataclass(frozen=True, eq=False)
class Task:
    """Networks that train as one model: one loss, one clip, one stop."""

    layout: Layout
    draw: int
    parts: tuple[int, ...]  # those that have a network
    weights: tuple[Reals, ...]  # to start from, for each of them
    target: NDArray[Any]  # (pixel, C, V): the distributions to learn
    offsets: Floats  # the training and held-out loss, less the networks' cross-entropy; bits per symbol
    fallback: float


@dataclass(frozen=True, eq=False)
class Outcome:
    """A task at its checkpoint."""

    curve: LearningCurve
    weights: Reals  # (network, parameter)
    log_probabilities: Reals  # (network, slot, C, V)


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
