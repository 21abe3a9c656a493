"""The fast trainer for GPUs: torch's trainer, with its elementwise work fused into three kernels.

A step is bound by memory traffic, and the plain trainer's activations make many passes where one will do.
torch's jiterator compiles the kernels with NVRTC, which comes with torch: unlike torch.compile, it needs
neither Triton nor a C compiler. It is a beta feature, so `first_step_fault` checks it on each card.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._util.checks import Codes
from .gpu import first_line, is_out_of_memory
from .tasks import UPDATE, Batch
from .torch_trainer import Passes, StackedTrainer, layers_of

# A row's kind is its block, 0 to 3: z, sigmoid(5z), tanh(2.5z) or exp(−5z²). The row of ones is of kind 4.
_ACTIVATE = """
template <typename T> T compstruct_activate(T z, T kind) {
    if (kind == 0) return z;
    if (kind == 4) return 1;
    if (kind == 3) {
        T x = z < -3 ? T(-3) : z > 3 ? T(3) : z;
        return ::exp(-5 * x * x);
    }
    T sigmoid = 1 / (1 + ::exp(-5 * z));
    return kind == 1 ? sigmoid : 2 * sigmoid - 1;
}
"""

# Computing the activation again is cheaper than reading it.
_DIFFERENTIATE = """
template <typename T> T compstruct_differentiate(T gradient, T z, T kind) {
    if (kind == 0) return gradient;
    if (kind == 3) {
        T x = z < -3 ? T(-3) : z > 3 ? T(3) : z;
        return gradient * -10 * x * ::exp(-5 * x * x);
    }
    T sigmoid = 1 / (1 + ::exp(-5 * z));
    return gradient * 5 * kind * sigmoid * (1 - sigmoid);
}
"""

# Clipping and AdamW, with the bias corrections folded into `rate` and `epsilon`. The jiterator passes
# tensors, then scalars, then outputs.
_ADAMW = """
template <typename T> void compstruct_adamw(
    T weight, T gradient, T mean, T square, T norm, T clip, T fresh1, T fresh2, T decay, T rate, T epsilon,
    T& new_weight, T& new_mean, T& new_square
) {
    T scale = clip / (norm + T(1e-6));
    T clipped = scale < 1 ? gradient * scale : gradient;
    new_mean = mean + fresh1 * (clipped - mean);
    new_square = square + fresh2 * (clipped * clipped - square);
    new_weight = weight * decay - rate * new_mean / (::sqrt(new_square) + epsilon);
}
"""


class _Kernels(NamedTuple):
    activate: Callable[..., Tensor]
    differentiate: Callable[..., Tensor]
    adamw: Callable[..., tuple[Tensor, Tensor, Tensor]]


@cache
def _kernels() -> _Kernels:
    from torch.cuda.jiterator import _create_jit_fn, _create_multi_output_jit_fn

    scalars = dict.fromkeys(["clip", "fresh1", "fresh2", "decay", "rate", "epsilon"], 0.0)
    adamw = _create_multi_output_jit_fn(_ADAMW, num_outputs=3, **scalars)
    return _Kernels(_create_jit_fn(_ACTIVATE), _create_jit_fn(_DIFFERENTIATE), adamw)


class _JitLayer:
    """A hidden layer. z has one more row, never written, in whose place the output has its ones."""

    def __init__(self, gradient: Tensor, kinds: Tensor) -> None:
        n, width, r = gradient.shape
        self.gradient, self._kinds = gradient, kinds
        self.output = self._padded = gradient.new_empty(n, width + 1, r)
        self.z = self._padded[:, :width]

    def activate(self) -> None:
        self.output = _kernels().activate(self._padded, self._kinds)

    def differentiate(self) -> Tensor:
        return _kernels().differentiate(self.gradient, self.z, self._kinds[:-1])


class JitTrainer(StackedTrainer):
    """All layers of a task lie in one row, so that one kernel finds its norm and one updates it.

    The batch must be one tile.
    """

    def __init__(self, batch: Batch, device: torch.device, tile: int, cancelled: Codes) -> None:
        super().__init__(batch, device, tile, cancelled)
        width = batch.recipe.width
        self._kinds = self._send((np.arange(width + 1)[:, None] // (width // 4)).astype(batch.recipe.dtype))

    def _arranged(self, flat: Tensor) -> list[Tensor]:
        return [flat]

    def _layers(self, state: list[Tensor], tile: slice) -> list[Tensor]:
        return layers_of(state[0][tile].flatten(0, 1), self._batch.shapes)

    def _new_passes(self, weights: list[Tensor], rows: int) -> Passes:
        networks, _, width = weights[0].shape
        gradient = weights[0].new_empty(networks, width, rows)
        return Passes([_JitLayer(gradient, self._kinds) for _ in weights[1:]])

    def _update(self, tile: slice, step: int, *, set_aside: bool) -> None:
        weights, means, squares = (state[0][tile] for state in (self._weights, self._means, self._squares))
        if set_aside:
            self._recorded = [weights]  # needs no copy, as the kernel writes new tensors
        gradient, rate = self._gradients[0], self._batch.recipe.rate(step)
        norms = torch.linalg.vector_norm(gradient, dim=(1, 2), keepdim=True)
        spread = math.sqrt(1 - UPDATE["beta2"] ** step)
        self._weights[0], self._means[0], self._squares[0] = _kernels().adamw(
            *(weights, gradient, means, squares, norms),
            clip=UPDATE["clip"],
            fresh1=1 - UPDATE["beta1"],
            fresh2=1 - UPDATE["beta2"],
            decay=1 - rate * UPDATE["weight_decay"],
            rate=rate * spread / (1 - UPDATE["beta1"] ** step),
            epsilon=UPDATE["epsilon"] * spread,
        )


def first_step_fault(batch: Batch, device: torch.device, cancelled: Codes) -> str | None:
    """How the fused kernels fail to take the plain trainer's first step, or None if they take it."""
    expected = StackedTrainer(batch, device, len(batch.tasks), cancelled).first_step()
    try:
        found = JitTrainer(batch, device, len(batch.tasks), cancelled).first_step()
    except Exception as error:  # whatever a compiler or a changed interface may raise
        if isinstance(error, InterruptedError) or is_out_of_memory(error):
            raise
        return f"do not run ({first_line(error)})"
    # Rounding gives about 1e-6. But AdamW's first step is the gradient's sign, which may flip near 0.
    for name, allowed in [("losses", 1e-4), ("gradients", 1e-3), ("squares", 1e-3), ("updates", 3e-2)]:
        if not np.linalg.norm(found[name] - expected[name]) <= allowed * np.linalg.norm(expected[name]):
            return f"give other {name} than the plain ones"
    return None
