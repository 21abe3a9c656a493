"""Train a batch of like tasks together, each to its own early stop (§D.2).

Axes: t tasks of k networks each, and r rows. All tasks take their steps in lockstep. Between two records
they are worked through in tiles that fit the processor's cache; on a GPU the batch is one tile. The
losses at a record are all that is read back from the device until the end.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...core.arrays import Codes, Indices
from .curve import Records, recorded_steps
from .network import Passes
from .optimiser import adamw, clip
from .task import Flags, Outcome, Recipe, Task, padded


class _Pixels(NamedTuple):
    """One role's pixels, each weighted by its share of the task's loss; padding has none."""

    inputs: Tensor  # (t, k, 3, r)
    shares: Tensor  # (t, k, 1, 1, r)
    targets: Tensor  # (t, k, C, V, r), times the shares

    def tile(self, tasks: slice) -> "_Pixels":
        return _Pixels(*(tensor[tasks].flatten(0, 1) for tensor in self))


def read_back(tensor: Tensor) -> NDArray[Any]:
    return tensor.cpu().numpy()


def train(
    tasks: Sequence[Task], recipe: Recipe, device: torch.device, tile: int, cancelled: Codes
) -> list[Outcome]:
    """The tasks share a layout, a target shape and a number of networks. A tile is `tile` tasks."""
    with torch.no_grad(), torch.autocast("cuda" if device.type == "cuda" else "cpu", enabled=False):
        return _Batch(tasks, recipe, device, tile, cancelled).run()


class _Batch:
    def __init__(
        self, tasks: Sequence[Task], recipe: Recipe, device: torch.device, tile: int, cancelled: Codes
    ) -> None:
        self._tasks, self._recipe, self._device = tasks, recipe, device
        self._tile, self._cancelled = tile, cancelled
        self._layout = tasks[0].layout
        self._channels, self._intensities = tasks[0].target.shape[1:]
        self._parts = np.array([task.parts for task in tasks])  # (t, k)
        self._passes: dict[int, Passes] = {}  # by rows, for tiles of `_sized_for` networks
        self._gradients: list[Tensor] = []
        self._sized_for = 0

        held_out = int(self._layout.splits[0].sum())
        self._symbols = [
            count * self._channels for count in (self._layout.splits.shape[1] - held_out, held_out)
        ]
        draws = np.array([[task.draw] for task in tasks])
        self._training, self._held_out = (
            self._gather(role[draws, self._parts], rows, symbols)
            for role, rows, symbols in zip(self._layout.roles, self._layout.rows, self._symbols, strict=True)
        )

        # Per layer, (t, k, inputs + 1, outputs). The running tasks stand first; `_best` is never reordered.
        shapes = recipe.layer_shapes(self._channels * self._intensities)
        flat = self._send(np.array([task.weights for task in tasks]))
        layers = flat.split_with_sizes([math.prod(shape) for shape in shapes], dim=2)
        self._weights = [
            torch.unflatten(layer, 2, s).contiguous() for layer, s in zip(layers, shapes, strict=True)
        ]
        self._best, self._means, self._squares = (
            [torch.zeros_like(w) for w in self._weights] for _ in range(3)
        )
        self._running = np.arange(len(tasks))

    def run(self) -> list[Outcome]:
        steps = recorded_steps(self._recipe.steps)
        records = Records(len(self._tasks), steps, self._recipe.patience)
        offsets = np.array([task.offsets for task in self._tasks])
        # A record's training loss is read off the next step's forward pass, and that step is taken at once.
        # So the weights of the record are set aside until the losses show whether they are a checkpoint.
        recorded = [torch.empty_like(layer) for layer in self._weights]
        taken = 0
        for record, step in enumerate(steps):
            nats = [self._advance(tile, taken, step, recorded) for tile in self._tiles(len(self._running))]
            taken = step + 1
            losses = read_back(torch.cat(nats)).astype(np.float64) / math.log(2) + offsets[self._running]
            improved, stopped = records.add(record, self._running, losses)
            source, destination = self._index(improved), self._index(self._running[improved])
            for best, layer in zip(self._best, recorded, strict=True):
                best.index_copy_(0, destination, layer.index_select(0, source))
            if len(stopped) == len(self._running):
                break
            self._retire(stopped)

        weights = read_back(torch.cat([layer.flatten(2) for layer in self._best], dim=2))
        log_probabilities = read_back(self._predict())
        return [
            Outcome(
                records.curve(i, task.fallback, self._symbols[0]),
                weights[i].copy(),
                log_probabilities[i].copy(),
            )
            for i, task in enumerate(self._tasks)
        ]

    def _advance(self, tile: slice, taken: int, step: int, recorded: list[Tensor]) -> Tensor:
        """Take the tile through step + 1. Returns (t, 2): its cross-entropies as they were after `step`."""
        weights, means, squares = (
            [layer[tile].flatten(0, 1) for layer in state]
            for state in (self._weights, self._means, self._squares)
        )
        training, held_out = self._training.tile(tile), self._held_out.tile(tile)
        tasks = tile.stop - tile.start
        passes = self._passes_for(weights, training.inputs)
        for now in range(taken + 1, step + 2):
            if self._cancelled[0]:
                raise InterruptedError("the computation was cancelled")
            logits = passes.forward(weights, training.inputs).view_as(training.targets)
            error = torch.softmax(logits, dim=2).mul_(training.shares).sub_(training.targets)
            passes.backward(weights, training.inputs, error.flatten(1, 2), self._gradients)
            if now > step:
                training_loss = _cross_entropy(logits, training, tasks)
                logits = self._passes_for(weights, held_out.inputs).forward(weights, held_out.inputs)
                losses = torch.stack([training_loss, _cross_entropy(logits, held_out, tasks)], dim=1)
                for copy, layer in zip(recorded, self._weights, strict=True):
                    copy[tile] = layer[tile]
            clip(self._gradients, tasks)
            adamw(
                list(zip(weights, self._gradients, means, squares, strict=True)), now, self._recipe.rate(now)
            )
        return losses

    def _retire(self, stopped: Indices) -> None:
        """Fill the places of stopped tasks with the last running ones."""
        left = len(self._running) - len(stopped)
        holes = stopped[stopped < left]
        if len(holes):
            movers = np.setdiff1d(np.arange(left, len(self._running)), stopped)
            source, destination = self._index(movers), self._index(holes)
            for tensor in (*self._weights, *self._means, *self._squares, *self._training, *self._held_out):
                tensor.index_copy_(0, destination, tensor.index_select(0, source))
            self._running[holes] = self._running[movers]
        self._running = self._running[:left]

    def _predict(self) -> Tensor:
        """(t, k, slot, C, V): the checkpoints' log-probabilities at all their pixels."""
        slots = self._layout.pixels.shape[1]
        everywhere = np.broadcast_to(np.arange(padded(slots)) % slots, (*self._parts.shape, padded(slots)))
        inputs, tiles = self._inputs(everywhere), []
        self._passes.clear()
        for tile in self._tiles(len(self._tasks)):
            weights, own = [layer[tile].flatten(0, 1) for layer in self._best], inputs[tile].flatten(0, 1)
            logits = self._passes_for(weights, own).forward(weights, own)
            tiles.append(torch.unflatten(logits, 1, (self._channels, self._intensities)).log_softmax(dim=2))
        return torch.unflatten(torch.cat(tiles), 0, self._parts.shape)[..., :slots].permute(0, 1, 4, 2, 3)

    def _gather(self, chosen: Flags, rows: int, symbols: int) -> _Pixels:
        """Pack the slots that are chosen, (t, k, slot), into `rows` rows."""
        slots = np.argsort(~chosen, axis=2, kind="stable").take(np.arange(rows), axis=2, mode="clip")
        shares = ((np.arange(rows) < chosen.sum(axis=2, keepdims=True)) / symbols).astype(self._recipe.dtype)
        pixels = self._layout.pixels[self._parts[:, :, None], slots]
        targets = np.array([task.target[own] for task, own in zip(self._tasks, pixels, strict=True)])
        shares = shares[:, :, None, None]
        return _Pixels(
            self._inputs(slots), self._send(shares), self._send(np.moveaxis(targets, 2, 4) * shares)
        )

    def _inputs(self, slots: Indices) -> Tensor:
        coordinates = self._layout.coordinates[self._parts[:, :, None], slots]
        return self._send(np.stack([coordinates[..., 0], coordinates[..., 1], np.ones(slots.shape)], axis=2))

    def _passes_for(self, weights: list[Tensor], inputs: Tensor) -> Passes:
        networks, _, rows = inputs.shape
        if networks != self._sized_for:
            self._passes.clear()
            self._gradients = [torch.empty_like(layer) for layer in weights]
            self._sized_for = networks
        if rows not in self._passes:
            self._passes[rows] = Passes(weights, rows)
        return self._passes[rows]

    def _tiles(self, tasks: int) -> list[slice]:
        return [slice(start, min(start + self._tile, tasks)) for start in range(0, tasks, self._tile)]

    def _send(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array, self._recipe.dtype)).to(self._device)

    def _index(self, places: Indices) -> Tensor:
        return torch.from_numpy(places).to(self._device)


def _cross_entropy(logits: Tensor, pixels: _Pixels, tasks: int) -> Tensor:
    terms = logits.view_as(pixels.targets).log_softmax(dim=2).mul_(pixels.targets)
    return -terms.view(tasks, -1).sum(dim=1)
