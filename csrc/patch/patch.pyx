"""The patch coder's trainer for CPUs: one task at a time, without the GIL.

It only takes steps and reports losses. When to stop, and what a run is worth, is decided in
compstruct.coders.patch, for this trainer and torch's alike.
Pixels and Trainer check their arguments, and the included files trust them.
"""

cimport cython
from libc.math cimport pow, sqrt
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uintptr_t
from libc.string cimport memcpy, memset

from common.buffers cimport Arena, Buffer, open_arena, release, take_items
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled, is_cancelled
from common.checks cimport require

import numpy as np

include "simd.pxi"
include "passes.pxi"

AVAILABLE = has_vectors()
VECTOR = LANES


cdef enum:
    CACHE_LINE = 64  # bytes


cdef struct Update:
    double clip
    double beta1
    double beta2
    double epsilon
    double weight_decay


def aligned_zeros(Py_ssize_t size):
    """Floats that start on a cache line, so that no vector straddles two."""
    require(size >= 0, "size must not be negative")
    block = np.zeros(size + 16, np.float32)
    return block[-block.ctypes.data % 64 // 4:][:size]


cdef float* take_zeros(Arena* arena, size_t count) except NULL:
    """Floats that start on a cache line. The arena needs CACHE_LINE more bytes for them."""
    cdef char* block = <char*>take_items(arena, count * sizeof(float) + CACHE_LINE, 1)
    return <float*>memset(block + -<uintptr_t>block % CACHE_LINE, 0, count * sizeof(float))


@cython.final
cdef class Pixels:
    """The training or the held-out pixels, by task and network. Those past a network's count are padding."""

    cdef const float[:, :, :, ::1] inputs
    cdef const float[:, :, ::1] shares
    cdef const float[:, :, :, ::1] targets
    cdef const int64_t[:, ::1] counts

    def __cinit__(self, inputs, shares, targets, counts):
        self.inputs, self.shares, self.targets, self.counts = inputs, shares, targets, counts
        tasks, networks, rows = np.shape(shares)
        require(rows > 0 and rows % LANES == 0, "the pixels must be padded to whole vectors")
        require(np.shape(inputs) == (tasks, networks, 3, rows), "inputs must be (task, network, 3, pixel)")
        require(
            np.shape(targets) == (tasks, networks, self.targets.shape[2], rows),
            "targets must be (task, network, output, pixel)",
        )
        require(np.shape(counts) == (tasks, networks), "counts must be (task, network)")


@cython.final
cdef class Trainer:
    """One thread's scratch memory, for networks of one shape.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError.
    """

    cdef Network net
    cdef Update update
    cdef Py_ssize_t networks  # in each task
    cdef Py_ssize_t size  # the weights of one network, with their padding
    cdef float* gradient
    cdef Buffer memory
    cdef CancelFlag flag
    cdef const int64_t[::1] start
    cdef const int32_t[::1] cancelled

    def __cinit__(self, int width, int channels, int values, rows, start, int networks, update, cancelled):
        """`rows` are the padded lengths of a hidden and of the last layer's rows of weights."""
        cdef Network* net = &self.net
        if not has_vectors():
            raise RuntimeError("this trainer needs a processor with AVX2 and FMA")
        self.start, self.update, self.cancelled = np.array(start), update, cancelled
        self.flag = cancel_flag(self.cancelled)
        require(self.start.shape[0] > 2, "a network needs a hidden layer")
        require(networks > 0, "a task needs a network")
        net.layers, net.width, net.channels, net.values = len(start) - 2, width, channels, values
        net.hidden_row, net.output_row = rows
        net.start = &self.start[0]
        check_network(net)
        self.networks, self.size = networks, net.start[net.layers + 1]

        cdef size_t hidden = <size_t>net.layers * hidden_rows(width) * TILE, tile = max(rows) * TILE
        cdef size_t gradient = networks * <object>self.size  # in Python's integers, which cannot wrap
        cdef Arena arena
        open_arena(&arena, &self.memory, 5, (hidden + 3 * tile + gradient) * sizeof(float) + 5 * CACHE_LINE)
        net.hidden = take_zeros(&arena, hidden)
        net.errors[0], net.errors[1] = take_zeros(&arena, tile), take_zeros(&arena, tile)
        net.transposed = take_zeros(&arena, tile)
        self.gradient = take_zeros(&arena, gradient)
        for layer in range(net.layers):
            for pixel in range(TILE):
                outputs_of(net, layer)[width * TILE + pixel] = 1

    def __dealloc__(self):
        release(&self.memory)

    cdef int check_pixels(self, Pixels role, const int64_t[::1] tasks) except -1:
        cdef Py_ssize_t i, network, rows = role.shares.shape[2]
        require(role.counts.shape[1] == self.networks, "the pixels are for another number of networks")
        require(role.targets.shape[2] == self.net.channels * self.net.values, "each output needs a target")
        for i in range(tasks.shape[0]):
            require(0 <= tasks[i] < role.counts.shape[0], "a task has no pixels")
            for network in range(self.networks):
                require(0 <= role.counts[tasks[i], network] <= rows, "a count of pixels is out of range")
        return 0

    cdef double run_pixels(
        self, Pixels role, Py_ssize_t task, const float* weights, float* gradient, bint wants_loss
    ) noexcept nogil:
        """Pass over a task's pixels. Returns the cross-entropy if wanted; writes `gradient` unless NULL."""
        cdef const Network* net = &self.net
        cdef Py_ssize_t part, first, output, size = self.size, rows = role.shares.shape[2]
        cdef const float* inputs
        cdef const float* targets
        cdef float* logits
        cdef int pixels, count
        cdef double loss = 0
        for part in range(role.counts.shape[1]):
            count = whole_vectors(max(1, <int>role.counts[task, part]))
            first = 0
            while first < count and not is_cancelled(self.flag):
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

    cdef void update_weights(self, float* weights, int step, double rate) noexcept nogil:
        """Clip the gradient and take AdamW's step. Its means and squares lie after the weights."""
        cdef const Update* update = &self.update
        cdef const float* gradient = self.gradient
        cdef Py_ssize_t size = self.networks * self.size
        cdef double clip = min(1.0, update.clip / (sqrt(dot(size, gradient, gradient)) + 1e-6))
        cdef double spread = sqrt(1 - pow(update.beta2, step))
        cdef double corrected_rate = rate * spread / (1 - pow(update.beta1, step))
        adamw(
            size, weights, gradient, weights + size, weights + 2 * size, clip, update.beta1, update.beta2,
            1 - rate * update.weight_decay, corrected_rate, update.epsilon * spread,
        )

    def advance(
        self,
        const int64_t[::1] tasks not None,
        float[:, :, ::1] state not None,
        Pixels training not None,
        Pixels held_out not None,
        int taken,
        const double[::1] rates not None,
    ):
        """Train each task further. It has had `taken` steps, and gets one more for each rate.

        state[task] holds its weights, means and squares, and gets the weights before the last step.
        Returns (task, 2): the training and held-out cross-entropy of those weights.
        """
        self.check_pixels(training, tasks)
        self.check_pixels(held_out, tasks)
        require(state.shape[0] == training.counts.shape[0], "each task needs a state")
        require(
            state.shape[1] >= 4 and state.shape[2] == self.networks * self.size,
            "a task's state must have four rows of the size of its weights",
        )
        require(rates.shape[0] > 0 and 0 <= taken < INT32_MAX - rates.shape[0], "the steps are out of range")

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
                    losses[i, 0] = self.run_pixels(training, task, weights, self.gradient, step == last)
                    if step == last:
                        losses[i, 1] = self.run_pixels(held_out, task, weights, NULL, True)
                        memcpy(&state[task, 3, 0], weights, state.shape[2] * sizeof(float))
                    self.update_weights(weights, taken + step + 1, rates[step])
            restore_subnormals(mode)
        check_cancelled(self.flag)
        return result

    def predict(self, const float[:, ::1] weights not None, const float[:, :, ::1] inputs not None):
        """Log-probabilities, of the shape (network, pixel, channels × values)."""
        cdef Py_ssize_t network, first, pixel, output, rows = inputs.shape[2]
        cdef const Network* net = &self.net
        cdef int pixels, outputs = net.channels * net.values
        require(weights.shape[1] == self.size, "the weights are for another shape of network")
        require(inputs.shape[0] == weights.shape[0], "each network needs its inputs")
        require(inputs.shape[1] == 3, "a pixel's inputs are its row, its column and 1")
        require(rows % LANES == 0, "the pixels must be padded to whole vectors")
        result = np.empty((weights.shape[0], rows, outputs), np.float32)
        cdef float[:, :, ::1] out = result
        cdef float* logits
        with nogil:
            for network in range(weights.shape[0]):
                first = 0
                while first < rows and not is_cancelled(self.flag):
                    pixels = <int>min(TILE, rows - first)
                    logits = forward(net, &weights[network, 0], &inputs[network, 0, first], rows, pixels)
                    to_log_probabilities(net, logits, pixels)
                    for pixel in range(pixels):
                        for output in range(outputs):
                            out[network, first + pixel, output] = logits[output * TILE + pixel]
                    first += pixels
        check_cancelled(self.flag)
        return result
