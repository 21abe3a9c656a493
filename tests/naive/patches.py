"""The patch coder, one torch.nn model at a time, with autograd and torch.optim.AdamW, in float64.

What is random comes in as arguments: the starting weights, and which pixels are held out.
"""

import copy
import math
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import nn


class Network(nn.Module):
    def __init__(self, channels, intensities, width, layers):
        super().__init__()
        sizes = [2] + [width] * layers + [channels * intensities]
        self.linears = nn.ModuleList(nn.Linear(a, b, dtype=torch.float64) for a, b in pairwise(sizes))
        self.distributions = channels, intensities

    def forward(self, height, width):
        rows, columns = (torch.linspace(-1, 1, side, dtype=torch.float64) for side in (height, width))
        x = torch.cartesian_prod(rows, columns)
        for linear in self.linears[:-1]:
            a, b, c, d = linear(x).chunk(4, dim=1)
            x = torch.cat([a, torch.sigmoid(5 * b), torch.tanh(2.5 * c), torch.exp(-5 * d**2)], dim=1)
        return self.linears[-1](x).view(height, width, *self.distributions).log_softmax(dim=3)


@dataclass
class Curve:
    steps: list
    training: list
    held_out: list
    checkpoint: int = 0
    area: float = 0
    kept: bool = False


def train(module, nats, held_out, channels, fallback, steps=250, patience=8):
    """`nats()` is the (H, W) loss, as a mean over channels. Leaves `module` at its checkpoint."""
    optimiser = torch.optim.AdamW(module.parameters(), betas=(0.9, 0.999), eps=1e-8, weight_decay=1e-4)
    curve, state, stale = Curve([], [], []), None, 0
    for t in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = 4e-4 + 1.8e-3 * (1 + math.cos(math.pi * (t - 1) / steps))
        optimiser.zero_grad()
        nats()[~held_out].mean().backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        optimiser.step()
        if t == 1 or t % 5 == 0:
            bits = nats().detach() / math.log(2)
            curve.steps.append(t)
            curve.training.append(bits[~held_out].mean().item())
            curve.held_out.append(bits[held_out].mean().item())
            stale += 1
            if t == 1 or curve.held_out[-1] < curve.held_out[curve.checkpoint] - 1e-4:
                curve.checkpoint, state, stale = len(curve.steps) - 1, copy.deepcopy(module.state_dict()), 0
            if stale == patience:
                break
    module.load_state_dict(state)

    pixels, floor = int((~held_out).sum()), curve.training[curve.checkpoint]
    points = [(t * pixels, max(0, loss - floor)) for t, loss in zip(curve.steps, curve.training, strict=True)]
    points = [(0, points[0][1]), *points[: curve.checkpoint + 1]]
    curve.area = channels * sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(points))
    saved = fallback - curve.held_out[curve.checkpoint]
    curve.kept = saved >= 0.02 and saved >= 0.02 * fallback
    return curve


@dataclass
class Fitted:
    network: Network | None
    log_probabilities: torch.Tensor
    model_bits: float
    data_bits: float
    curve: Curve


def fit(patch, network, held_out, **budget):
    """Always trains, however hopeless the patch."""
    height, width, channels = patch.shape
    seen = nn.functional.one_hot(torch.tensor(patch).long(), network.distributions[1]).double()

    def nats(log_probabilities):
        return -(seen * log_probabilities).sum(dim=3).mean(dim=2)

    counts = seen[~held_out].sum(dim=0) + 1e-3
    chosen = (counts / counts.sum(dim=1, keepdim=True)).log().expand_as(seen)
    fallback = nats(chosen)[held_out].mean().item() / math.log(2)
    curve = train(network, lambda: nats(network(height, width)), held_out, channels, fallback, **budget)
    if curve.kept:
        chosen = network(height, width).detach()
    data_bits = nats(chosen).sum().item() * channels / math.log(2)
    return Fitted(network if curve.kept else None, chosen, curve.area if curve.kept else 0, data_bits, curve)


def join(whole, parts, places, held_out, **budget):
    """The join's bits, and its curve if any part has a network."""
    teacher = whole.log_probabilities
    channels = teacher.shape[2]
    copies = [copy.deepcopy(part.network) for part in parts]

    def nats():
        student = torch.zeros_like(teacher)
        for part, network, place in zip(parts, copies, places, strict=True):
            size = part.log_probabilities.shape[:2]
            student[place] = part.log_probabilities if network is None else network(*size)
        return (teacher.exp() * (teacher - student)).sum(dim=3).mean(dim=2)

    untrained = nats().detach() / math.log(2)
    curve = None
    if student := nn.ModuleList(network for network in copies if network is not None):
        curve = train(student, nats, held_out, channels, untrained[held_out].mean().item(), **budget)
        if curve.kept:
            return curve.area + nats().sum().item() * channels / math.log(2), curve
    return untrained.sum().item() * channels, curve
