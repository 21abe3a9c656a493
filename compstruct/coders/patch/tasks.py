"""Training tasks, their learning curves, and their batches as arrays."""

import math
from collections.abc import Callable, Sequence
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
        return float(_areas(self.steps, self.training, self.checkpoint)) * self.symbols_per_step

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


def _areas(steps: Indices, training: Floats, checkpoint: int) -> Any:
    """Per symbol, for one curve or for a stack of curves with the same checkpoint."""
    excess = np.maximum(0, training[..., : checkpoint + 1] - training[..., checkpoint, None])
    return excess[..., 0] * steps[0] + np.trapezoid(excess, steps[: checkpoint + 1])


def is_hopeless(fallback: float) -> bool:
    """Whether even a loss of 0 would miss the margin, so that training can be skipped."""
    return fallback < _MARGIN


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

    def curves(self, fallbacks: list[float], symbols_per_step: int) -> list[LearningCurve]:
        training, held_out = frozen(self._losses).swapaxes(0, 1)
        steps = [self._steps[:end] for end in range(len(self._steps) + 1)]
        runs = zip((self._last + 1).tolist(), self._checkpoint.tolist(), fallbacks, strict=True)
        return [
            LearningCurve(
                steps[end], training[i, :end], held_out[i, :end], checkpoint, fallback, symbols_per_step
            )
            for i, (end, checkpoint, fallback) in enumerate(runs)
        ]

    def areas(self, symbols_per_step: int) -> Floats:
        """Each curve's `area`, at a small part of the cost of asking each."""
        areas = np.empty(len(self._losses))
        for checkpoint in set(self._checkpoint.tolist()):
            runs = self._checkpoint == checkpoint
            areas[runs] = _areas(self._steps, self._losses[runs, 0], checkpoint)
        return areas * symbols_per_step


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

    def parameters(self, outputs: int) -> int:
        """The weights and biases of one network."""
        return sum(map(math.prod, self.layer_shapes(outputs)))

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


# A call makes tens of thousands of the next three, and frozen ones take four times as long to make.


@dataclass(eq=False, slots=True)
class DeviceWeights:
    """One network's flat weights, left on the GPU between its fit and its join."""

    stack: Any  # a tensor (network, parameter), which its batch shares
    row: int

    @property
    def size(self) -> int:
        return int(self.stack.shape[1])

    def __array__(self, dtype: object = None, copy: object = None) -> Reals:
        return np.array(self.stack[self.row].cpu().numpy())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds an array, and so opens without a GPU."""
        return np.array, (np.asarray(self),)


Weights: TypeAlias = Reals | DeviceWeights


@dataclass(eq=False, slots=True)
class Task:
    """Networks that train as one model: one loss, one clip, one stop."""

    layout: Layout
    draw: int
    parts: tuple[int, ...]  # those that have a network
    weights: tuple[Weights, ...]  # to start from, for each of them
    target: NDArray[Any]  # (pixel, C, V): the distributions to learn
    offsets: Floats  # the training and held-out loss, less the networks' cross-entropy; bits per symbol
    fallback: float


@dataclass(eq=False, slots=True)
class Outcome:
    """A task at its checkpoint."""

    curve: LearningCurve
    area: float
    weights: Weights | None  # None for a join, whose networks are of no further use
    log_probabilities: Reals  # (network, slot, C, V)


TRAINING, HELD_OUT = range(2)


class Pixels(NamedTuple):
    """One role's pixels, each weighted by its share of the task's loss; padding has none."""

    inputs: Any  # (t, k, 3, r): row, column and 1
    shares: Any  # (t, k, r)
    targets: Any  # (t, k, C, V, r), times the shares; not contiguous
    counts: Indices  # (t, k): the rows before the padding


Send: TypeAlias = Callable[[NDArray[Any]], Any]
"""Gives an array as the trainer holds it: as it is, or as a tensor on a device."""


class Batch:
    """The tasks share a layout, a target shape and a number of networks.

    The host works out each draw's pixels only once. They are spread over the tasks after `send`, with
    indexing that NumPy and torch have in common, so that a GPU does that work.
    """

    def __init__(self, tasks: Sequence[Task], recipe: Recipe, *, stays_on_device: bool = False) -> None:
        self.tasks, self.recipe, self._layout = tasks, recipe, tasks[0].layout
        self.stays_on_device = stays_on_device  # whether the fitted weights do
        self.parts = np.array([task.parts for task in tasks], np.int64)  # (t, k)
        self.channels, self.intensities = tasks[0].target.shape[1:]
        self.shapes = recipe.layer_shapes(self.channels * self.intensities)
        self.slots = self._layout.pixels.shape[1]

    def symbols(self, role: int) -> int:
        return int(self._layout.roles[role, 0].sum() * self.channels)

    def pixels(self, send: Send) -> tuple[Pixels, Pixels]:
        """The training and the held-out pixels."""
        layout, dtype, boxes = self._layout, self.recipe.dtype, len(self._layout.boxes)
        draws = np.array([[task.draw] for task in self.tasks])
        pairs, pair_of = np.unique(draws * boxes + self.parts, return_inverse=True)
        (draw, part), pair_of = np.divmod(pairs, boxes), pair_of.reshape(self.parts.shape)
        kind = bool if all(task.target.dtype.kind == "b" for task in self.tasks) else dtype
        targets = send(np.concatenate([task.target for task in self.tasks], dtype=kind))
        first = send(np.arange(len(self.tasks), dtype=np.int64)[:, None, None] * len(self.tasks[0].target))
        spread = send(pair_of)

        def of(role: int) -> Pixels:
            chosen, rows = layout.roles[role, draw, part], np.arange(layout.rows[role])  # (pair, slot)
            slots = np.argsort(~chosen, axis=1, kind="stable").take(rows, axis=1, mode="clip")
            counts = chosen.sum(axis=1, dtype=np.int64)
            shares = send(((rows < counts[:, None]) / self.symbols(role)).astype(dtype))[spread]
            own = targets[first + send(layout.pixels[part[:, None], slots].clip(0))[spread]]
            weighted = own.swapaxes(2, 3).swapaxes(3, 4) * shares[:, :, None, None]
            return Pixels(send(self._inputs(part, slots))[spread], shares, weighted, counts[pair_of])

        return of(TRAINING), of(HELD_OUT)

    def all_inputs(self, send: Send) -> Any:
        """The inputs of every slot, padded."""
        parts, rows = np.arange(len(self._layout.boxes)), np.arange(padded(self.slots)) % self.slots
        return send(self._inputs(parts, rows[None]))[send(self.parts)]

    def _inputs(self, parts: Indices, slots: Indices) -> Reals:
        inputs = np.ones((len(parts), 3, slots.shape[1]), self.recipe.dtype)
        places = parts[:, None] * self.slots + slots
        for axis in range(2):
            inputs[:, axis] = self._layout.coordinates[..., axis].ravel().take(places)
        return inputs
