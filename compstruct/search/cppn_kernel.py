"""The Numba kernel that evaluates a CPPN, with neat-python's activation functions.

Every inner loop runs over a block of pixels and holds plain arithmetic alone, so LLVM turns it into SIMD.
Nothing is fused or reordered, so the bits do not depend on the processor. All compiled code stays in this
file, because Numba's cache does not notice edits elsewhere.
"""

import math

import numba
import numpy as np

from .._util.checks import Floats, Indices

_BLOCK = 256  # pixels; the registers of a usual network then stay in the processor's cache
_IDENTITY, _SIGMOID, _TANH, _GAUSS = range(4)  # as in cppn_graph.ACTIVATIONS
_HALVINGS = 6
_TAYLOR = tuple(1 / math.factorial(n) for n in range(9, 0, -1))

_inlined = numba.njit(error_model="numpy", forceinline=True)


@_inlined
def _expm1(z: float) -> float:
    """exp(z) − 1 for z ≤ 0, within 1e-15. A call to libm would keep the loop around it scalar."""
    z = (z if z > -40.0 else -40.0) / 2**_HALVINGS  # below −40 it is −1 to the last bit; NaN ends here too
    m = 0.0
    for coefficient in _TAYLOR:
        m = (m + coefficient) * z
    for _ in range(_HALVINGS):
        m *= m + 2.0  # exp(2z) − 1, from exp(z) − 1
    return m


@_inlined
def _tanh(z: float) -> float:
    """tanh(2.5 z)."""
    m = _expm1(-5.0 * abs(z))
    return math.copysign(m / (m + 2.0), z)


@_inlined
def _activate(activation: int, z: Floats, value: Floats) -> None:
    if activation == _IDENTITY:
        for p in range(len(z)):
            value[p] = z[p]
    elif activation == _SIGMOID:
        for p in range(len(z)):
            value[p] = 0.5 + 0.5 * _tanh(z[p])  # 1 / (1 + exp(−5z))
    elif activation == _TANH:
        for p in range(len(z)):
            value[p] = _tanh(z[p])
    elif activation == _GAUSS:
        for p in range(len(z)):
            value[p] = 1.0 + _expm1(-5.0 * z[p] * z[p])


def _shade(
    activations: Indices,
    biases: Floats,
    responses: Floats,
    starts: Indices,
    sources: Indices,
    weights: Floats,
    outputs: Indices,
    x: Floats,
    y: Floats,
    colours: Floats,
) -> None:
    """Run a program at the points (x, y), and fill `colours`, (point, output), with values from 0 to 1."""
    registers = np.empty((2 + len(activations), _BLOCK))
    sums = np.empty(_BLOCK)
    for first in range(0, len(x), _BLOCK):
        block = slice(first, first + _BLOCK)
        z = sums[: len(x[block])]
        _activate(_IDENTITY, x[block], registers[0])
        _activate(_IDENTITY, y[block], registers[1])

        for node in range(len(activations)):
            z[:] = 0.0
            for connection in range(starts[node], starts[node + 1]):
                source, weight = registers[sources[connection]], weights[connection]
                for p in range(len(z)):
                    z[p] += weight * source[p]
            bias, response = biases[node], responses[node]
            for p in range(len(z)):
                z[p] = bias + response * z[p]
            _activate(activations[node], z, registers[2 + node])

        for channel in range(len(outputs)):
            value, colour = registers[outputs[channel]], colours[block, channel]
            for p in range(len(z)):
                colour[p] = (value[p] + 1.0) / 2.0


_TYPES = "void(i8[::1], f8[::1], f8[::1], i8[::1], i8[::1], f8[::1], i8[::1], f8[::1], f8[::1], f8[:, ::1])"
try:
    shade = numba.njit(_TYPES, nogil=True, error_model="numpy", cache=True)(_shade)
except Exception:  # an unwritable, full or damaged cache; any other fault is raised again here
    shade = numba.njit(_TYPES, nogil=True, error_model="numpy")(_shade)
