"""The trainer for GPUs, and for processors without AVX2: torch steps all tasks' weights as one stack.

Between two records the tasks are worked through in tiles that fit the processor's cache; on a GPU the
batch is one tile. The losses at a record are all that is read back from the device until the end.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...core.arrays import Codes, Floats, Indices
from .batch import HELD_OUT, TRAINING, Batch
from .network import Passes
from .optimiser import adamw, clip
from .task import Reals


class _Pixels(NamedTuple):
    inputs: Tensor  # (t, k, 3, r)
    shares: Tensor  # (t, k, 1, 1, r)
    targets: Tensor  # (t, k, C, V, r)

    def tile(self, tasks: slice) -> "_Pixels":
        return _Pixels(*(tensor[tasks].flatten(0, 1) for tensor in self))


def read_back(tensor: Tensor) -> NDArray[Any]:
    return tensor.cpu().numpy()


class StackedTrainer:
    """A tile is `tile` tasks."""

    def __init__(self, batch: Batch, device: torch.device, tile: int, cancelled: Codes) -> None:
        self._batch, self._device, self._tile, self._cancelled = batch, device, tile, cancelled
        self._passes: dict[int, Passes] = {}  # by rows, for tiles of `_sized_for` networks
        self._gradients: list[Tensor] = []
        self._sized_for = 0
        self._training, self._held_out = (
            _Pixels(self._send(inputs), self._send(shares[:, :, None, None]), self._send(targets))
            for inputs, shares, targets, _ in map(batch.pixels, (TRAINING, HELD_OUT))
        )

        # Per layer, (t, k, inputs + 1, outputs). The running tasks stand first; `_best` is never reordered.
        layers = self._send(batch.weights()).split_with_sizes(list(map(math.prod, batch.shapes)), dim=2)
        self._weights = [
            torch.unflatten(layer, 2, shape).contiguous()
            for layer, shape in zip(layers, batch.shapes, strict=True)
        ]
        self._recorded, self._best, self._means, self._squares = (
            [torch.zeros_like(w) for w in self._weights] for _ in range(4)
        )
        self.running: Indices = np.arange(len(batch.tasks), dtype=np.int64)

    def advance(self, taken: int, step: int) -> Floats:
        nats = [self._advance(tile, taken, step) for tile in self._tiles(len(self.running))]
        return read_back(torch.cat(nats)).astype(np.float64)

    def keep(self, places: Indices) -> None:
        source, destination = self._send(places), self._send(self.running[places])
        for best, layer in zip(self._best, self._recorded, strict=True):
            best.index_copy_(0, destination, layer.index_select(0, source))

    def retire(self, places: Indices) -> None:
        """Fill their places with the last running tasks."""
        left = len(self.running) - len(places)
        holes = places[places < left]
        if len(holes):
            movers = np.setdiff1d(np.arange(left, len(self.running)), places)
            source, destination = self._send(movers), self._send(holes)
            for tensor in (*self._weights, *self._means, *self._squares, *self._training, *self._held_out):
                tensor.index_copy_(0, destination, tensor.index_select(0, source))
            self.running[holes] = self.running[movers]
        self.running = self.running[:left]

    def checkpoints(self) -> tuple[Reals, Reals]:
        batch, inputs, tiles = self._batch, self._send(self._batch.all_inputs()), []
        self._passes.clear()
        for tile in self._tiles(len(batch.tasks)):
            weights, own = [layer[tile].flatten(0, 1) for layer in self._best], inputs[tile].flatten(0, 1)
            logits = self._passes_for(weights, own).forward(weights, own)
            tiles.append(torch.unflatten(logits, 1, (batch.channels, batch.intensities)).log_softmax(dim=2))
        by_slot = torch.unflatten(torch.cat(tiles), 0, batch.parts.shape)[..., : batch.slots].permute(
            0, 1, 4, 2, 3
        )
        return read_back(torch.cat([layer.flatten(2) for layer in self._best], dim=2)), read_back(by_slot)

    def _advance(self, tile: slice, taken: int, step: int) -> Tensor:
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
                for copy, layer in zip(self._recorded, self._weights, strict=True):
                    copy[tile] = layer[tile]
            clip(self._gradients, tasks)
            adamw(
                list(zip(weights, self._gradients, means, squares, strict=True)),
                now,
                self._batch.recipe.rate(now),
            )
        return losses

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
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


def _cross_entropy(logits: Tensor, pixels: _Pixels, tasks: int) -> Tensor:
    terms = logits.view_as(pixels.targets).log_softmax(dim=2).mul_(pixels.targets)
    return -terms.view(tasks, -1).sum(dim=1)
