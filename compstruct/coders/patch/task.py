"""What is handed to the trainer, and what comes back. A fit is a join's special case of one part."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Indices
from .curve import LearningCurve

Reals: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Box: TypeAlias = tuple[int, int, int, int]
"""A part's top, bottom, left and right within its patch."""

UPDATE = {"clip": 1.0, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8, "weight_decay": 1e-4}
"""The largest norm of a task's gradient, and AdamW's constants."""


@dataclass(frozen=True)
class Recipe:
    """The network's size and the training's budget."""

    width: int
    layers: int
    steps: int
    patience: int
    learning_rate: float
    dtype: str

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
