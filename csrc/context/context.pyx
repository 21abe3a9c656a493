"""The context coder's kernels: flat buffers in and out, and no GIL while they work.

They trust their input; compstruct.coders.context checks it.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free, realloc  # no-cython-lint

import numpy as np

include "store.pxi"
include "pruning.pxi"
include "joining.pxi"

for count in range(1, TABULATED):
    LOG2[count] = log2(count)


cdef Model view_model(bytes contexts, bytes successors):
    return Model(<const Context*><const char*>contexts, <const Successor*><const char*>successors)


cdef const uint8_t* view_cuts(const uint8_t[::1] cuts):
    if cuts is None:
        return NULL
    return &cuts[0]


@cython.final
cdef class Workspace:
    """One thread's memory, for up to `length` symbols with codes below `alphabet`.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. A workspace
    that has raised must not be used again.
    """

    cdef Pruner pruner
    cdef Joiner joiner
    cdef object arrays  # keeps alive what the two point into

    def __cinit__(self, int32_t depth, Py_ssize_t length, Py_ssize_t alphabet, const int32_t[::1] cancelled):
        cdef int32_t[::1] tally = np.zeros(alphabet + 1, np.int32)
        cdef int32_t[::1] positions = np.empty(length + 1, np.int32)
        cdef int32_t[::1] moved = np.empty(length + 1, np.int32)
        cdef int32_t[::1] distinct = np.empty(length + 1, np.int32)
        cdef uint8_t[::1] history = np.empty(length + 1, np.uint8)
        cdef double[::1] price = np.empty(length + 1)
        self.arrays = tally, positions, moved, distinct, history, price, cancelled
        self.pruner.depth, self.pruner.history, self.pruner.price = depth, &history[0], &price[0]
        self.pruner.positions, self.pruner.moved = &positions[0], &moved[0]
        self.pruner.distinct = &distinct[0]
        self.pruner.tally = self.joiner.slot = &tally[0]
        self.pruner.cancelled = self.joiner.cancelled = &cancelled[0]

    def __dealloc__(self):
        free(self.pruner.store.contexts)
        free(self.pruner.store.successors)
        free(self.joiner.twin)
        free(self.joiner.price)

    def fit(self, const int32_t[::1] codes, const uint8_t[::1] cuts):
        """The bytes of the tree's contexts and successors; its model bits and data bits."""
        cdef Store* store = &self.pruner.store
        cdef const uint8_t* boundaries = view_cuts(cuts)
        store.context_count = store.successor_count = 0
        with nogil:
            fit_tree(&self.pruner, &codes[0], boundaries, <int32_t>codes.shape[0])
        return (
            (<char*>store.contexts)[:store.context_count * sizeof(Context)],
            (<char*>store.successors)[:store.successor_count * sizeof(Successor)],
            self.pruner.model_bits,
            self.pruner.data_bits,
        )

    def join(self, whole, parts):
        """The bits of one ContextTree given others."""
        cdef Model theirs, ours = view_model(whole._contexts, whole._successors)
        begin_join(&self.joiner, ours)
        for part in parts:
            theirs = view_model(part._contexts, part._successors)
            with nogil:
                offer_part(&self.joiner, ours, theirs)
        return join_bits(&self.joiner, ours)

    def walk(
        self,
        const int32_t[:, ::1] codes,
        const uint8_t[::1] cuts,
        const int64_t[:, :, ::1] spans,
        const int64_t[::1] first_part,
        const int64_t[::1] parts,
        double[:, ::1] bits,
        double[::1] root_model_bits,
        double[::1] root_data_bits,
    ):
        """Profile each row of `codes`, on a tree laid out as core.Tree does: parts precede their whole."""
        cdef int64_t[:, ::1] stored = np.empty((spans.shape[0], 2), np.int64)  # where each node's tree is
        cdef const uint8_t* boundaries = view_cuts(cuts)
        cdef Store* store = &self.pruner.store
        cdef Py_ssize_t row, node, join, i, start
        cdef Model whole, part
        with nogil:
            for row in range(codes.shape[0]):
                store.context_count = store.successor_count = join = 0
                for node in range(spans.shape[0]):
                    start = spans[node, 0, 0]
                    stored[node, 0], stored[node, 1] = store.context_count, store.successor_count
                    fit_tree(
                        &self.pruner, &codes[row, start], boundaries + start if boundaries else boundaries,
                        <int32_t>(spans[node, 0, 1] - start),
                    )
                    if self.pruner.model_bits == 0:  # no join reads the empty context's successors
                        store.successor_count = stored[node, 1]
                    if first_part[node] == first_part[node + 1]:
                        continue
                    whole = Model(store.contexts + stored[node, 0], store.successors + stored[node, 1])
                    begin_join(&self.joiner, whole)
                    for i in range(first_part[node], first_part[node + 1]):
                        part.contexts = store.contexts + stored[parts[i], 0]
                        part.successors = store.successors + stored[parts[i], 1]
                        offer_part(&self.joiner, whole, part)
                    bits[row, join] = join_bits(&self.joiner, whole)
                    join += 1
                root_model_bits[row], root_data_bits[row] = self.pruner.model_bits, self.pruner.data_bits
