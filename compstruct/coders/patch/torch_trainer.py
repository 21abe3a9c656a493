"""The trainer in torch: stacked networks, their backward pass, and AdamW."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..._util.checks import Codes, Floats, Indices
from .tasks import HELD_OUT, TRAINING, UPDATE, Batch, Reals

# Stacked coordinate networks, with the backward pass written by hand.
#
# Axes: n networks, r rows (pixels), and features. Activations are (n, feature, r), so that each block of
# units with one activation function is contiguous. They end in a row of ones and weights end in a row of
# biases, so one matrix product does a whole layer, and one gives its whole gradient.

# exp(−5z²) is below 3e-20 from here on, and further out it reaches subnormals, which are 35× slower.
_GAUSS_REACH = 3.0


class _HiddenLayer:
    """The blocks z, sigmoid(5z), tanh(2.5z) and exp(−5z²). Its views are cut once: slicing costs as
    much as an operation on them."""

    def __init__(self, incoming: Tensor, gradient: Tensor) -> None:
        n, width, r = incoming.shape
        block = width // 4
        self.gradient = gradient
        self.output = incoming.new_ones(n, width + 1, r)
        self._clamped = incoming.new_empty(n, block, r)
        self._z_linear, self._z_squashed, self._z_gauss = incoming.tensor_split([block, 3 * block], dim=1)
        self._linear, self._sigmoid, self._tanh, self._gauss = self.output[:, :width].chunk(4, dim=1)
        self._squashed = self.output[:, block : 3 * block]
        _, self._d_sigmoid, self._d_tanh, self._d_gauss = gradient.chunk(4, dim=1)
        self._zero, self._minus_one = incoming.new_zeros(()), incoming.new_full((), -1)
        self._five, self._five_halves = incoming.new_full((), 5), incoming.new_full((), 2.5)

    def activate(self) -> None:
        self._linear.copy_(self._z_linear)
        torch.mul(self._z_squashed, self._five, out=self._squashed).sigmoid_()
        torch.add(self._minus_one, self._tanh, alpha=2, out=self._tanh)  # tanh(2.5z) = 2·sigmoid(5z) − 1
        torch.clamp(self._z_gauss, -_GAUSS_REACH, _GAUSS_REACH, out=self._clamped)
        torch.addcmul(self._zero, self._clamped, self._clamped, value=-5, out=self._gauss).exp_()

    def differentiate(self) -> None:
        """Turn `gradient` from that of the outputs into that of z."""
        _sigmoid_backward(self._d_sigmoid, self._sigmoid, grad_input=self._d_sigmoid).mul_(self._five)
        _tanh_backward(self._d_tanh, self._tanh, grad_input=self._d_tanh).mul_(self._five_halves)
        self._clamped.mul_(self._gauss)
        torch.addcmul(self._zero, self._d_gauss, self._clamped, value=-10, out=self._d_gauss)


_sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
_tanh_backward = torch.ops.aten.tanh_backward.grad_input


class Passes:
    """The memory for forward and backward passes of n networks over r rows each."""

    def __init__(self, weights: list[Tensor], r: int) -> None:
        n, _, width = weights[0].shape
        # Two buffers serve all layers in turn, for z on the way up and for gradients on the way down.
        self._z, spare = weights[0].new_empty(2, n, width, r)
        self._hidden = [_HiddenLayer(self._z, (self._z, spare)[i % 2]) for i in range(len(weights) - 1)]
        self._logits = weights[0].new_empty(n, weights[-1].shape[2], r)

    def forward(self, weights: list[Tensor], inputs: Tensor) -> Tensor:
        """Logits (n, C·V, r) for inputs (n, 3, r): row, column and 1."""
        for layer, matrix in zip(self._hidden, weights, strict=False):
            torch.bmm(matrix.mT, inputs, out=self._z)
            layer.activate()
            inputs = layer.output
        return torch.bmm(weights[-1].mT, inputs, out=self._logits)

    def backward(self, weights: list[Tensor], inputs: Tensor, error: Tensor, out: list[Tensor]) -> None:
        """Write the weights' gradients, given `error`, the gradient of the last `forward`'s logits."""
        for i in range(len(self._hidden), 0, -1):
            layer = self._hidden[i - 1]
            torch.bmm(layer.output, error.mT, out=out[i])
            error = torch.bmm(weights[i][:, :-1], error, out=layer.gradient)
            layer.differentiate()
        torch.bmm(inputs, error.mT, out=out[0])


_VECTOR = 16  # floats in the widest register


def clip(gradients: list[Tensor], tasks: int) -> None:
    """Scale each task's gradient down to norm 1, as torch.nn.utils.clip_grad_norm_ does for one model."""
    flat = [gradient.view(tasks, -1) for gradient in gradients]
    norms = torch.stack([torch.linalg.vector_norm(layer, dim=1) for layer in flat], dim=1)
    scale = (UPDATE["clip"] / (torch.linalg.vector_norm(norms, dim=1, keepdim=True) + 1e-6)).clamp_(max=1)
    for layer in flat:
        layer.mul_(scale)


def adamw(layers: list[tuple[Tensor, ...]], step: int, rate: float) -> None:
    """Update each layer's weights, gradients, means and squares, in place.

    The fused kernel rounds differently in the elements past a tensor's last whole vector, so a network's
    result would depend on its place in the batch. Those elements are updated in a padded copy.
    """
    ragged = [[t.view(-1)[-over:] for t in layer] for layer in layers if (over := layer[0].numel() % _VECTOR)]
    padded = [torch.nn.functional.pad(torch.stack(ends), (0, _VECTOR - len(ends[0]))) for ends in ragged]
    weights, gradients, means, squares = zip(*layers, *(copy.unbind() for copy in padded), strict=True)
    counts = [torch.full((), step, dtype=torch.float32, device=weights[0].device)] * len(weights)
    torch._fused_adamw_(
        weights, gradients, means, squares, [], counts, lr=rate, beta1=UPDATE["beta1"], beta2=UPDATE["beta2"],
        eps=UPDATE["epsilon"], weight_decay=UPDATE["weight_decay"], amsgrad=False, maximize=False,
    )  # fmt: skip
    for ends, copy in zip(ragged, padded, strict=True):
        torch._foreach_copy_(ends, copy[:, : len(ends[0])].unbind())


# The trainer for GPUs, and for processors without AVX2: torch steps all tasks' weights as one stack.
#
# Between two records the tasks are worked through in tiles that fit the processor's cache; on a GPU the
# batch is one tile. The losses at a record are all that is read back from the device until the end.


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
