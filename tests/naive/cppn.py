"""CPPNs as neat-python itself evaluates them, a pixel at a time."""

from types import SimpleNamespace

import neat
import numpy as np


def render(genome, height, width):
    """A neat-python genome's (H, W, 3) outputs, from −1 to 1."""
    config = SimpleNamespace(
        input_keys=[-1, -2],
        output_keys=[0, 1, 2],
        activation_defs=neat.activations.ActivationFunctionSet(),
        aggregation_function_defs=neat.aggregations.AggregationFunctionSet(),
    )
    network = neat.nn.FeedForwardNetwork.create(genome, SimpleNamespace(genome_config=config))
    xs, ys = np.linspace(-1, 1, width).tolist(), np.linspace(-1, 1, height).tolist()
    return np.array([[network.activate((x, y)) for x in xs] for y in ys])


def quantise(outputs, intensities):
    return np.rint((outputs + 1) / 2 * (intensities - 1))


def paths(cppn):
    """Every path from an input to an output, as a tuple of keys."""
    found, unfinished = [], [(-1,), (-2,)]
    while unfinished:
        path = unfinished.pop()
        if path[-1] in (0, 1, 2):
            found.append(path)
        unfinished += [(*path, target) for source, target, _ in cppn.connections if source == path[-1]]
    return found
