"""One update of stacked networks: each task's gradient is clipped, then AdamW (§D.2)."""

import torch
from torch import Tensor

from .task import UPDATE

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
