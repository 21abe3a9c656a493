"""Stacked coordinate networks, with the backward pass written by hand.

Axes: n networks, r rows (pixels), and features. Activations are (n, feature, r), so that each block of
units with one activation function is contiguous. They end in a row of ones and weights end in a row of
biases, so one matrix product does a whole layer, and one gives its whole gradient.
"""

import torch
from torch import Tensor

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
