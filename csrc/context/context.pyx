"""The context coder's kernel: flat buffers in and out, and no GIL while it works.

Workspace checks its arguments, and the included files trust them.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport int32_t, int64_t, uint8_t

from common.buffers cimport Buffer, release, reserve_zeros
from common.cancel cimport cancel_flag
from common.checks cimport begin_call, check_codes, check_span, require, view_cuts

import numpy as np

include "store.pxi"
include "pruning.pxi"
include "joining.pxi"

for count in range(1, TABULATED):
    LOG2[count] = log2(count)


cdef enum:
    MOST_SYMBOLS = 1 << 28  # in one fit


cdef int check_tree(
    const int64_t[:, :, ::1] spans, const int64_t[::1] first_part, const int64_t[::1] parts, int64_t length,
    int64_t joins,
) except -1:
    cdef Py_ssize_t node, i, found = 0, nodes = spans.shape[0]
    require(spans.shape[1] == 1 and spans.shape[2] == 2, "spans must have the shape (node, 1, 2)")
    require(nodes > 0 and first_part.shape[0] == nodes + 1, "the tree's arrays do not match")
    for node in range(nodes):
        check_span(spans[node, 0, 0], spans[node, 0, 1], length)
        require(0 <= first_part[node] <= first_part[node + 1] <= parts.shape[0], "a node's parts are missing")
        found += first_part[node] < first_part[node + 1]
        for i in range(first_part[node], first_part[node + 1]):
            require(0 <= parts[i] < node, "parts must precede their whole")
    return require(found == joins, "bits must have a column for each join")


@cython.final
cdef class Workspace:
    """One thread's memory, for up to `length` symbols with codes below `alphabet`.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a call has
    stopped midway, the workspace refuses all further calls.
    """

    cdef Pruner pruner
    cdef Joiner joiner
    cdef Buffer per_code
    cdef Py_ssize_t capacity
    cdef int32_t alphabet
    cdef bint busy
    cdef const int32_t[::1] cancelled

    def __cinit__(
        self, int32_t depth, Py_ssize_t length, int32_t alphabet, const int32_t[::1] cancelled not None
    ):
        require(1 <= depth <= MOST_DEPTH, "depth must be from 1 to 255")
        require(0 <= length <= MOST_SYMBOLS, "length must be from 0 to 2**28")
        require(alphabet >= 0, "alphabet must not be negative")
        self.pruner.depth, self.capacity, self.alphabet, self.cancelled = depth, length, alphabet, cancelled
        self.pruner.cancelled = self.joiner.cancelled = cancel_flag(cancelled)
        # Fitting and joining both leave this table all zero, so they can share it.
        self.pruner.tally = <int32_t*>reserve_zeros(&self.per_code, alphabet, sizeof(int32_t))
        self.joiner.slot = self.pruner.tally
        prepare_pruner(&self.pruner, length)

    def __dealloc__(self):
        release(&self.per_code)
        release_pruner(&self.pruner)
        release(&self.joiner.memory)

    def fit(self, const int32_t[::1] codes not None, const uint8_t[::1] cuts):
        """The bytes of the tree's contexts and successors; its model bits and data bits."""
        cdef Store* store = &self.pruner.store
        cdef const uint8_t* boundaries
        require(0 < codes.shape[0] <= self.capacity, "the sequence is empty, or outgrows the workspace")
        view_cuts(cuts, codes.shape[0], &boundaries)
        check_codes(&codes[0], codes.shape[0], self.alphabet)
        begin_call(&self.busy)
        store.context_count = store.successor_count = 0
        with nogil:
            fit_tree(&self.pruner, &codes[0], boundaries, <int32_t>codes.shape[0])
        result = (
            (<char*>store.contexts)[:store.context_count * sizeof(Context)],
            (<char*>store.successors)[:store.successor_count * sizeof(Successor)],
            self.pruner.model_bits,
            self.pruner.data_bits,
        )
        self.busy = False
        return result

    def join(self, whole, parts):
        """The bits of one ContextTree given others."""
        cdef list held = [(tree._contexts, tree._successors) for tree in [whole, *parts]]  # keeps them alive
        cdef Model theirs, ours = view_model(held[0][0], held[0][1], self.alphabet)
        begin_call(&self.busy)
        begin_join(&self.joiner, ours)
        for contexts, successors in held[1:]:
            theirs = view_model(contexts, successors, self.alphabet)
            with nogil:
                offer_part(&self.joiner, ours, theirs)
        self.busy = False
        return join_bits(&self.joiner, ours)

    def walk(
        self,
        const int32_t[:, ::1] codes not None,
        const uint8_t[::1] cuts,
        const int64_t[:, :, ::1] spans not None,
        const int64_t[::1] first_part not None,
        const int64_t[::1] parts not None,
        double[:, ::1] bits not None,
        double[::1] root_model_bits not None,
        double[::1] root_data_bits not None,
    ):
        """Profile each row of `codes`, on a tree laid out as core.Tree does: parts precede their whole."""
        cdef const uint8_t* boundaries
        check_tree(spans, first_part, parts, codes.shape[1], bits.shape[1])
        require(codes.shape[1] <= self.capacity, "the sequences outgrow the workspace")
        require(
            codes.shape[0] == bits.shape[0] == root_model_bits.shape[0] == root_data_bits.shape[0],
            "each array of results must have a row for each row of codes",
        )
        view_cuts(cuts, codes.shape[1], &boundaries)
        if codes.shape[0]:
            check_codes(&codes[0, 0], codes.shape[0] * codes.shape[1], self.alphabet)

        cdef int64_t[:, ::1] stored = np.empty((spans.shape[0], 2), np.int64)  # where each node's tree is
        cdef Store* store = &self.pruner.store
        cdef Py_ssize_t row, node, join, i, start
        cdef Model whole, part
        begin_call(&self.busy)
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
        self.busy = False
