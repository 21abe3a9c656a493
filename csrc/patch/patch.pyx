"""The patch coder's trainer for CPUs: one task at a time, without the GIL.

It only takes steps and reports losses. When to stop, and what a run is worth, is decided in
compstruct.coders.patch, for this trainer and torch's alike.
Pixels and Trainer check their arguments, and the C headers trust them.
"""

cimport cython
from libc.math cimport pow, sqrt
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from common.buffers cimport Arena, Buffer, open_arena, release, take_items
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled, is_cancelled
from common.checks cimport require

import numpy as np


cdef extern from "paths.h" nogil:
    enum:
        MOST_PATHS
        PADDING
        TILE

    ctypedef struct Network:
        int layers, width, channels, values, hidden_row, output_row
        const int64_t* start

    ctypedef struct Sample:
        const float* inputs
        const float* shares
        const float* targets
        Py_ssize_t stride

    ctypedef struct Step:
        float clip, beta1, beta2, decay, rate, epsilon

    ctypedef struct Path:
        const char* name
        void (*prepare)(const Network*, const float*) noexcept nogil
        void (*run_tile)(
            const Network*, const float*, const Sample*, Py_ssize_t, int, double*, float*
        ) noexcept nogil
        const float* (*predict_tile)(
            const Network*, const float*, const float*, Py_ssize_t, int
        ) noexcept nogil
        double (*inner_product)(Py_ssize_t, const float*, const float*) noexcept nogil
        void (*update)(Py_ssize_t, float*, const float*, Step) noexcept nogil

    Py_ssize_t round_up(Py_ssize_t count, int unit)
    size_t place_scratch(Network* net, float* zeros)
    int find_paths(const Path** paths)
    uint64_t flush_subnormals()
    void restore_subnormals(uint64_t before)


cdef enum:
    CACHE_LINE = 64  # bytes
    MOST_UNITS = 1 << 22  # in a layer, so that offsets within a tile fit 32 bits


cdef const Path* paths[MOST_PATHS]

PATHS = tuple([paths[i].name.decode() for i in range(find_paths(paths))])
VECTOR = PADDING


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


cdef int check_network(const Network* net) except -1:
    """The sizes must agree with each other, and with the layout of the weights."""
    cdef int64_t layer, row, inputs = 3, end = 0, outputs = <int64_t>net.channels * net.values
    require(net.width > 0 and net.width % 4 == 0, "width must be a positive multiple of 4")
    require(net.channels > 0 and net.values > 0, "a network needs an output")
    require(net.width <= net.hidden_row <= MOST_UNITS, "a hidden row of weights is too short, or too long")
    require(outputs <= net.output_row <= MOST_UNITS, "the last row of weights is too short, or too long")
    require(net.hidden_row % PADDING == net.output_row % PADDING == 0, "rows must be padded to whole vectors")
    for layer in range(net.layers + 1):
        require(net.start[layer] == end, "start does not match the sizes of the layers")
        row = net.hidden_row if layer < net.layers else net.output_row
        end += inputs * row
        inputs = net.width + 1
    return require(net.start[net.layers + 1] == end, "start does not match the sizes of the layers")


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
        require(rows > 0 and rows % PADDING == 0, "the pixels must be padded to whole vectors")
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

    cdef const Path* path
    cdef Network net
    cdef Update update
    cdef Py_ssize_t networks  # in each task
    cdef Py_ssize_t size  # the weights of one network, with their padding
    cdef float* gradient
    cdef Buffer memory
    cdef CancelFlag flag
    cdef const int64_t[::1] start
    cdef const int32_t[::1] cancelled

    def __cinit__(
        self, path, int width, int channels, int values, rows, start, int networks, update, cancelled
    ):
        """`rows` are the padded lengths of a hidden and of the last layer's rows of weights."""
        cdef Network* net = &self.net
        require(path in PATHS, "this processor cannot run that path")
        self.path = paths[<int>PATHS.index(path)]
        self.start, self.update, self.cancelled = np.array(start), update, cancelled
        self.flag = cancel_flag(self.cancelled)
        require(self.start.shape[0] > 2, "a network needs a hidden layer")
        require(networks > 0, "a task needs a network")
        net.layers, net.width, net.channels, net.values = len(start) - 2, width, channels, values
        net.hidden_row, net.output_row = rows
        net.start = &self.start[0]
        check_network(net)
        self.networks, self.size = networks, net.start[net.layers + 1]

        cdef size_t gradient = networks * <object>self.size  # in Python's integers, which cannot wrap
        cdef size_t scratch = place_scratch(net, NULL)
        cdef Arena arena
        open_arena(&arena, &self.memory, 2, (scratch + gradient) * sizeof(float) + 2 * CACHE_LINE)
        place_scratch(net, take_zeros(&arena, scratch))
        self.gradient = take_zeros(&arena, gradient)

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
        cdef Py_ssize_t part, first, count
        cdef Sample sample
        cdef double loss = 0
        sample.stride = role.shares.shape[2]
        for part in range(self.networks):
            sample.inputs, sample.targets = &role.inputs[task, part, 0, 0], &role.targets[task, part, 0, 0]
            sample.shares = &role.shares[task, part, 0]
            self.path.prepare(&self.net, weights)
            first, count = 0, round_up(max(1, role.counts[task, part]), PADDING)
            while first < count and not is_cancelled(self.flag):
                self.path.run_tile(
                    &self.net, weights, &sample, first, <int>min(TILE, count - first),
                    &loss if wants_loss else NULL, gradient,
                )
                first += TILE
            weights += self.size
            if gradient != NULL:
                gradient += self.size
        return loss

    cdef void update_weights(self, float* weights, int step, double rate) noexcept nogil:
        """Clip the gradient and take AdamW's step. Its means and squares lie after the weights."""
        cdef const Update* update = &self.update
        cdef Py_ssize_t size = self.networks * self.size
        cdef double norm = sqrt(self.path.inner_product(size, self.gradient, self.gradient))
        cdef double spread = sqrt(1 - pow(update.beta2, step))
        cdef Step now
        now.clip = min(1.0, update.clip / (norm + 1e-6))
        now.beta1, now.beta2, now.epsilon = update.beta1, update.beta2, update.epsilon * spread
        now.decay, now.rate = 1 - rate * update.weight_decay, rate * spread / (1 - pow(update.beta1, step))
        self.path.update(size, weights, self.gradient, now)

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
        cdef uint64_t mode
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
        require(rows % PADDING == 0, "the pixels must be padded to whole vectors")
        result = np.empty((weights.shape[0], rows, outputs), np.float32)
        cdef float[:, :, ::1] out = result
        cdef const float* logits
        with nogil:
            for network in range(weights.shape[0]):
                self.path.prepare(net, &weights[network, 0])
                first = 0
                while first < rows and not is_cancelled(self.flag):
                    pixels = <int>min(TILE, rows - first)
                    logits = self.path.predict_tile(
                        net, &weights[network, 0], &inputs[network, 0, first], rows, pixels
                    )
                    for pixel in range(pixels):
                        for output in range(outputs):
                            out[network, first + pixel, output] = logits[output * TILE + pixel]
                    first += pixels
        check_cancelled(self.flag)
        return result
