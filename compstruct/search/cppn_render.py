"""Populations of CPPNs as images, drawn a strip at a time so that only the result grows with its size."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats, Indices
from .._util.errors import require_extra
from .._util.parallel import chunks
from .cppn_graph import ACTIVATIONS, INPUTS, OUTPUTS, Wiring

LONGEST_SIDE = 2**14
_STRIP = 2**15  # pixels


class _Program(NamedTuple):
    """A wiring as flat arrays. Values live in registers: x in 0, y in 1, and node n in n + 2."""

    activations: Indices
    biases: Floats
    responses: Floats
    starts: Indices
    """Node n owns the connections from ``starts[n]`` to ``starts[n + 1]``."""
    sources: Indices
    weights: Floats
    outputs: Indices


def render(wirings: Sequence[Wiring], height: int, width: int, intensities: int | None) -> NDArray[Any]:
    """(network, row, column, RGB): the integers below `intensities`, or for None floats from 0 to 1."""
    require_extra("cppn", "numba")
    from .cppn_kernel import shade

    programs = [_assemble(wiring) for wiring in wirings]
    images = np.empty((len(programs), height, width, len(OUTPUTS)), np.int64 if intensities else np.float64)
    xs, ys = np.linspace(-1, 1, width), np.linspace(-1, 1, height)
    for rows in chunks(height, _STRIP // width):
        x, y = (axis.ravel() for axis in np.meshgrid(xs, ys[rows]))
        colours = np.empty((len(x), len(OUTPUTS)))
        for program, image in zip(programs, images, strict=True):
            shade(*program, x, y, colours)
            if intensities:
                np.rint(np.multiply(colours, intensities - 1, out=colours), out=colours)
            image[rows] = colours.reshape(-1, width, len(OUTPUTS))
    return images


def node_values(wiring: Wiring, side: int) -> dict[int, Floats]:
    """By key, for the inputs too: the node's value at each point of a square."""
    require_extra("cppn", "numba")
    from .cppn_kernel import shade

    keys = [*INPUTS, *(node.key for node in wiring)]
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))
    shades = np.empty((len(x), len(keys)))
    shade(*_assemble(wiring)._replace(outputs=np.arange(len(keys), dtype=np.int64)), x, y, shades)
    return dict(zip(keys, (2 * shades.T - 1).reshape(-1, side, side), strict=True))


def _assemble(wiring: Wiring) -> _Program:
    registers = {key: n for n, key in enumerate([*INPUTS, *(node.key for node in wiring)])}
    connections = [connection for incoming in wiring.values() for connection in incoming]
    return _Program(
        activations=np.array([ACTIVATIONS.index(node.activation) for node in wiring], np.int64),
        biases=np.array([node.bias for node in wiring], np.float64),
        responses=np.array([node.response for node in wiring], np.float64),
        starts=np.cumsum([0, *map(len, wiring.values())], dtype=np.int64),
        sources=np.array([registers[connection.source] for connection in connections], np.int64),
        weights=np.array([connection.weight for connection in connections], np.float64),
        outputs=np.array([registers[key] for key in OUTPUTS], np.int64),
    )
