"""The trainer in torch: stacked networks, their backward pass, and AdamW."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..._util.checks import Codes, Floats, Indices
from ..._util.parallel import chunks
from .tasks import UPDATE, Batch, DeviceWeights, Reals, Weights

# Stacked coordinate networks, with the backward pass written by hand.
#
# Axes: n networks, r rows (pixels), and features. Activations are (n, feature, r), so that each block of
# units with one activation function is contiguous. They end in a row of ones and weights end in a row of
# biases, so one matrix product does a whole layer, and one gives its whole gradient.

# exp(−5z²) is below 3e-20 from here on, and further out it reaches subnormals, which are 35× slower.
_GAUSS_REACH = 3.0


class HiddenLayer(Protocol):
    z: Tensor
    """(n, width, r): the product of the layer's weights and inputs is written here."""
    output: Tensor
    """(n, width + 1, r)"""
    gradient: Tensor
    """(n, width, r): that of the outputs is written here."""

    def activate(self) -> None:
        """Set `output` from `z`."""

    def differentiate(self) -> Tensor:
        """The gradient of z."""


class _PlainLayer:
    """The blocks z, sigmoid(5z), tanh(2.5z) and exp(−5z²). Its views are cut once: slicing costs as
    much as an operation on them."""

    def __init__(self, incoming: Tensor, gradient: Tensor) -> None:
        n, width, r = incoming.shape
        block = width // 4
        self.z, self.gradient = incoming, gradient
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

    def differentiate(self) -> Tensor:
        _sigmoid_backward(self._d_sigmoid, self._sigmoid, grad_input=self._d_sigmoid).mul_(self._five)
        _tanh_backward(self._d_tanh, self._tanh, grad_input=self._d_tanh).mul_(self._five_halves)
        self._clamped.mul_(self._gauss)
        torch.addcmul(self._zero, self._d_gauss, self._clamped, value=-10, out=self._d_gauss)
        return self.gradient


_sigmoid_backward = torch.ops.aten.sigmoid_backward.grad_input
_tanh_backward = torch.ops.aten.tanh_backward.grad_input


class Passes:
    """The memory for forward and backward passes of n networks over r rows each."""

    def __init__(self, hidden: Sequence[HiddenLayer]) -> None:
        self._hidden = hidden

    def forward(self, weights: list[Tensor], inputs: Tensor) -> Tensor:
        """Logits (n, C·V, r) for inputs (n, 3, r): row, column and 1."""
        for layer, matrix in zip(self._hidden, weights, strict=False):
            torch.bmm(matrix.mT, inputs, out=layer.z)
            layer.activate()
            inputs = layer.output
        return torch.bmm(weights[-1].mT, inputs)

    def backward(self, weights: list[Tensor], inputs: Tensor, error: Tensor, out: list[Tensor]) -> None:
        """Write the weights' gradients, given `error`, the gradient of the last `forward`'s logits."""
        for i in range(len(self._hidden), 0, -1):
            layer = self._hidden[i - 1]
            torch.bmm(layer.output, error.mT, out=out[i])
            torch.bmm(weights[i][:, :-1], error, out=layer.gradient)
            error = layer.differentiate()
        torch.bmm(inputs, error.mT, out=out[0])


_VECTOR = 16  # floats in the widest register


def clip(gradients: list[Tensor], tasks: int) -> None:
    """Scale each task's gradient down to norm 1, as torch.nn.utils.clip_grad_norm_ does for one model."""
    flat = [gradient.view(tasks, -1) for gradient in gradients]
    norms = torch.stack([torch.linalg.vector_norm(layer, dim=1) for layer in flat], dim=1)
    scale = (UPDATE["clip"] / (torch.linalg.vector_norm(norms, dim=1, keepdim=True) + 1e-6)).clamp_(max=1)
    for layer in flat:
        layer.mul_(scale)


def adamw(layers: Sequence[tuple[Tensor, ...]], step: int, rate: float) -> None:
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


# The plain trainer, for GPUs and for processors that the kernel does not serve: torch steps all tasks'
# weights as one stack.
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


def layers_of(flat: Tensor, shapes: list[tuple[int, int]]) -> list[Tensor]:
    """Views of flat weights, with each layer's shape in place of the last axis."""
    pieces = flat.split_with_sizes(list(map(math.prod, shapes)), dim=-1)
    return [torch.unflatten(piece, -1, shape) for piece, shape in zip(pieces, shapes, strict=True)]


class StackedTrainer:
    """A tile is `tile` tasks."""

    def __init__(self, batch: Batch, device: torch.device, tile: int, cancelled: Codes) -> None:
        self._batch, self._device, self._tile, self._cancelled = batch, device, tile, cancelled
        self._passes: dict[int, Passes] = {}  # by rows, for tiles of `_sized_for` tasks
        self._gradients: list[Tensor] = []
        self._sized_for = 0
        self._training, self._held_out = (
            _Pixels(inputs, shares[:, :, None, None], targets.contiguous())
            for inputs, shares, targets, _ in batch.pixels(self._send)
        )

        # Lists of tensors (t, k, ...). The running tasks stand first; `_best` is never reordered.
        self._weights = self._arranged(self._starting_weights())
        self._recorded, self._best, self._means, self._squares = (
            [torch.zeros_like(w) for w in self._weights] for _ in range(4)
        )
        self.running: Indices = np.arange(len(batch.tasks), dtype=np.int64)

    def advance(self, taken: int, step: int) -> Floats:
        tiles = [self._advance(tile, taken, step) for tile in chunks(len(self.running), self._tile)]
        return -np.concatenate(list(map(read_back, tiles)), dtype=np.float64)

    def first_step(self) -> dict[str, Floats]:
        """Take one step, and give all that it computes, to compare with another trainer's."""
        losses = self.advance(0, 0)
        before, after, means, squares = (
            read_back(_flat(state)).astype(np.float64)
            for state in (self._recorded, self._weights, self._means, self._squares)
        )
        return {"losses": losses, "gradients": means, "squares": squares, "updates": after - before}

    def keep(self, places: Indices) -> None:
        if not len(places):
            return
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

    def log_probabilities(self) -> Reals:
        batch, inputs, tiles = self._batch, self._batch.all_inputs(self._send), []
        self._passes.clear()
        for tile in chunks(len(batch.tasks), self._tile):
            own = inputs[tile].flatten(0, 1)
            logits = self._passes_for(tile, own).forward(self._layers(self._best, tile), own)
            tiles.append(torch.unflatten(logits, 1, (batch.channels, batch.intensities)).log_softmax(dim=2))
        self._passes.clear()
        by_slot = torch.unflatten(torch.cat(tiles), 0, batch.parts.shape)[..., : batch.slots]
        return read_back(by_slot.permute(0, 1, 4, 2, 3).contiguous())

    def weights(self) -> Sequence[Weights]:
        stack = _flat(self._best)[:, 0]
        if self._batch.stays_on_device:
            return [DeviceWeights(stack, row) for row in range(len(stack))]
        return [row.copy() for row in read_back(stack)]

    def _starting_weights(self) -> Tensor:
        """(t, k, parameter). Those on the device are copied there, and each array is sent only once."""
        networks = [weights for task in self._batch.tasks for weights in task.weights]
        stacks: dict[int, Tensor] = {}
        moves: dict[int, list[tuple[int, int]]] = defaultdict(list)  # by a stack's id: (place, row)
        arrays: dict[int, tuple[int, Reals]] = {}  # by id: (row, array)
        for place, weights in enumerate(networks):
            if isinstance(weights, DeviceWeights):
                stacks[id(weights.stack)] = weights.stack
                moves[id(weights.stack)].append((place, weights.row))
            else:
                moves[id(arrays)].append((place, arrays.setdefault(id(weights), (len(arrays), weights))[0]))
        dtype = self._batch.recipe.dtype
        if arrays:
            stacks[id(arrays)] = self._send(np.array([array for _, array in arrays.values()], dtype))
        flat = self._training.inputs.new_empty(len(networks), networks[0].size)
        for key, stack in stacks.items():
            places, rows = self._send(np.array(moves[key], np.int64).T)
            flat.index_copy_(0, places, stack.index_select(0, rows.to(stack.device)).to(flat))
        return torch.unflatten(flat, 0, self._batch.parts.shape)

    def _advance(self, tile: slice, taken: int, step: int) -> Tensor:
        """Returns (task, training or held out): the log-likelihoods."""
        training, held_out = self._training.tile(tile), self._held_out.tile(tile)
        tasks = tile.stop - tile.start
        passes = self._passes_for(tile, training.inputs)
        gradients = self._layers(self._gradients, slice(None))
        for now in range(taken + 1, step + 2):
            if self._cancelled[0]:
                raise InterruptedError("the computation was cancelled")
            weights = self._layers(self._weights, tile)
            logits = passes.forward(weights, training.inputs).view_as(training.targets)
            error = torch.softmax(logits, dim=2).mul_(training.shares).sub_(training.targets)
            passes.backward(weights, training.inputs, error.flatten(1, 2), gradients)
            if now > step:
                seen = _log_likelihood(logits, training, tasks)
                logits = self._passes_for(tile, held_out.inputs).forward(weights, held_out.inputs)
                both = torch.stack([seen, _log_likelihood(logits, held_out, tasks)], dim=1)
            self._update(tile, now, set_aside=now > step)
        return both

    def _passes_for(self, tile: slice, inputs: Tensor) -> Passes:
        tasks, rows = tile.stop - tile.start, inputs.shape[2]
        if tasks != self._sized_for:
            self._passes.clear()
            self._gradients = [torch.empty_like(tensor[tile]) for tensor in self._best]
            self._sized_for = tasks
        if rows not in self._passes:
            self._passes[rows] = self._new_passes(self._layers(self._best, tile), rows)
        return self._passes[rows]

    # The fast trainer replaces the next four methods.

    def _arranged(self, flat: Tensor) -> list[Tensor]:
        """One tensor for each layer, as torch's products on the CPU are slow for strided stacks."""
        return [layer.contiguous() for layer in layers_of(flat, self._batch.shapes)]

    def _layers(self, state: list[Tensor], tile: slice) -> list[Tensor]:
        """Views of the shape (n, inputs + 1, outputs)."""
        return [layer[tile].flatten(0, 1) for layer in state]

    def _new_passes(self, weights: list[Tensor], rows: int) -> Passes:
        networks, _, width = weights[0].shape
        # Two buffers serve all layers in turn, for z on the way up and for gradients on the way down.
        z, spare = weights[0].new_empty(2, networks, width, rows)
        return Passes([_PlainLayer(z, (z, spare)[i % 2]) for i in range(len(weights) - 1)])

    def _update(self, tile: slice, step: int, *, set_aside: bool) -> None:
        """Clip the gradients and take AdamW's step, if asked after setting the weights aside."""
        weights, means, squares = (
            [layer[tile] for layer in state] for state in (self._weights, self._means, self._squares)
        )
        if set_aside:
            for copy, layer in zip(self._recorded, weights, strict=True):
                copy[tile] = layer
        clip(self._gradients, tile.stop - tile.start)
        layers = list(zip(weights, self._gradients, means, squares, strict=True))
        adamw(layers, step, self._batch.recipe.rate(step))

    def _send(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)


def _flat(state: list[Tensor]) -> Tensor:
    """(t, k, parameter)"""
    return torch.cat([tensor.flatten(2) for tensor in state], dim=2)


def _log_likelihood(logits: Tensor, pixels: _Pixels, tasks: int) -> Tensor:
    return logits.view_as(pixels.targets).log_softmax(dim=2).mul_(pixels.targets).view(tasks, -1).sum(dim=1)
