"""The patch coder's trainer for CPUs: one task at a time, without the GIL.

It only takes steps and reports losses. When to stop, and what a run is worth, is decided in
compstruct.coders.patch, for this trainer and torch's alike. It trusts its input.
"""

cimport cython
from libc.math cimport pow, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset  # no-cython-lint

import numpy as np

include "simd.pxi"
include "passes.pxi"

AVAILABLE = has_vectors()
VECTOR = LANES


cdef struct Update:
    double clip
    double beta1
    double beta2
    double epsilon
    double weight_decay


def aligned_zeros(Py_ssize_t size):
    """Floats that start on a cache line, so that no vector straddles two."""
    block = np.zeros(size + 16, np.float32)
    return block[-block.ctypes.data % 64 // 4:][:size]


@cython.final
cdef class Pixels:
    """One role's pixels, by task and network. Rows past a network's count hold no share."""

    cdef const float[:, :, :, ::1] inputs
    cdef const float[:, :, ::1] shares
    cdef const float[:, :, :, ::1] targets
    cdef const int64_t[:, ::1] counts

    def __cinit__(self, inputs, shares, targets, counts):
        self.inputs, self.shares, self.targets, self.counts = inputs, shares, targets, counts


@cython.final
cdef class Trainer:
    """One thread's scratch for networks of one shape. Setting cancelled[0] makes a call end early."""

    cdef Network net
    cdef Update update
    cdef const int64_t[::1] start
    cdef const int32_t[::1] cancelled
    cdef float[::1] scratch
    cdef float[::1] gradient

    def __cinit__(self, int width, int channels, int values, rows, start, int networks, update, cancelled):
        """`rows` are the padded lengths of a hidden and of the last layer's rows of weights."""
        self.start, self.update, self.cancelled = start, update, cancelled
        cdef int layers = len(start) - 2
        cdef Py_ssize_t hidden = <Py_ssize_t>layers * hidden_rows(width) * TILE, tile = max(rows) * TILE
        self.scratch = aligned_zeros(hidden + 3 * tile)
        self.gradient = aligned_zeros(networks * start[layers + 1])

        cdef Network* net = &self.net
        net.layers, net.width, net.channels, net.values = layers, width, channels, values
        net.hidden_row, net.output_row = rows
        net.start, net.hidden = &self.start[0], &self.scratch[0]
        net.errors[0], net.errors[1] = net.hidden + hidden, net.hidden + hidden + tile
        net.transposed = net.hidden + hidden + 2 * tile
        for layer in range(layers):
            for pixel in range(TILE):
                outputs_of(net, layer)[width * TILE + pixel] = 1

    cdef inline bint is_cancelled(self) noexcept nogil:
        return (<const volatile int32_t*>&self.cancelled[0])[0]

    cdef double sweep(
        self, Pixels role, Py_ssize_t task, const float* weights, float* gradient, bint wants_loss
    ) noexcept nogil:
        """Pass over a task's pixels. Returns the cross-entropy if wanted; writes `gradient` unless NULL."""
        cdef const Network* net = &self.net
        cdef Py_ssize_t part, first, output, size = net.start[net.layers + 1], rows = role.shares.shape[2]
        cdef const float* inputs
        cdef const float* targets
        cdef float* logits
        cdef int pixels, count
        cdef double loss = 0
        for part in range(role.counts.shape[1]):
            count = rounded(max(1, <int>role.counts[task, part]))
            first = 0
            while first < count and not self.is_cancelled():
                pixels = min(TILE, count - first)
                inputs, targets = &role.inputs[task, part, 0, first], &role.targets[task, part, 0, first]
                logits = forward(net, weights + part * size, inputs, rows, pixels)
                if wants_loss:
                    to_log_probabilities(net, logits, pixels)
                    for output in range(net.channels * net.values):
                        loss -= dot(pixels, logits + output * TILE, targets + output * rows)
                if gradient != NULL:
                    for output in range(net.channels):
                        to_errors(
                            net.values, pixels, TILE, logits + output * net.values * TILE,
                            &role.shares[task, part, first], targets + output * net.values * rows, rows,
                        )
                    backward(
                        net, weights + part * size, inputs, rows, pixels, gradient + part * size, first > 0
                    )
                first += pixels
        return loss

    cdef void descend(self, float* weights, int step, double rate) noexcept nogil:
        """Clip the gradient and take AdamW's step. Its means and squares lie after the weights."""
        cdef const Update* update = &self.update
        cdef const float* gradient = &self.gradient[0]
        cdef Py_ssize_t size = self.gradient.shape[0]
        cdef double clip = min(1.0, update.clip / (sqrt(dot(size, gradient, gradient)) + 1e-6))
        cdef double spread = sqrt(1 - pow(update.beta2, step))
        cdef double corrected_rate = rate * spread / (1 - pow(update.beta1, step))
        adamw(
            size, weights, gradient, weights + size, weights + 2 * size, clip, update.beta1, update.beta2,
            1 - rate * update.weight_decay, corrected_rate, update.epsilon * spread,
        )

    def advance(
        self, const int64_t[::1] tasks, float[:, :, ::1] state, Pixels training, Pixels held_out, int taken,
        const double[::1] rates,
    ):
        """Take each task on from step `taken`, a step for each rate.

        state[task] holds its weights, means and squares, and gets the weights before the last step.
        Returns (task, 2): the training and held-out cross-entropy of those.
        """
        result = np.empty((tasks.shape[0], 2))
        cdef double[:, ::1] losses = result
        cdef Py_ssize_t i, step, task, last = rates.shape[0] - 1
        cdef float* weights
        cdef unsigned mode
        with nogil:
            mode = flush_subnormals()
            for i in range(tasks.shape[0]):
                task = tasks[i]
                weights = &state[task, 0, 0]
                for step in range(last + 1):
                    losses[i, 0] = self.sweep(training, task, weights, &self.gradient[0], step == last)
                    if step == last:
                        losses[i, 1] = self.sweep(held_out, task, weights, NULL, True)
                        memcpy(&state[task, 3, 0], weights, state.shape[2] * sizeof(float))
                    self.descend(weights, taken + step + 1, rates[step])
            restore_subnormals(mode)
        return result

    def predict(self, const float[:, ::1] weights, const float[:, :, ::1] inputs):
        """(network, slot, C·V): log-probabilities."""
        cdef Py_ssize_t network, first, pixel, output, rows = inputs.shape[2]
        cdef const Network* net = &self.net
        cdef int pixels, outputs = net.channels * net.values
        result = np.empty((weights.shape[0], rows, outputs), np.float32)
        cdef float[:, :, ::1] out = result
        cdef float* logits
        with nogil:
            for network in range(weights.shape[0]):
                first = 0
                while first < rows and not self.is_cancelled():
                    pixels = <int>min(TILE, rows - first)
                    logits = forward(net, &weights[network, 0], &inputs[network, 0, first], rows, pixels)
                    to_log_probabilities(net, logits, pixels)
                    for pixel in range(pixels):
                        for output in range(outputs):
                            out[network, first + pixel, output] = logits[output * TILE + pixel]
                    first += pixels
        return result
