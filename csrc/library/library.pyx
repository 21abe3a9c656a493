"""The library coder's kernel: flat buffers in and out, and no GIL while it works.

docs/method.md defines the method, and tests/naive/library.py is its plain twin. Workspace checks its
arguments, and the included files trust them. Nothing recurses, so a tree may have any depth.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from common.buffers cimport Arena, Buffer, open_arena, out_of_memory, release, reserve, take, take_items
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled
from common.checks cimport begin_call, require
from common.hashing cimport extend_hash, scramble, table_slots

import numpy as np

include "common/bits.pxi"
include "core/uses.pxi"
include "core/scales.pxi"
include "core/refactoring.pxi"
include "tables.pxi"
include "forest.pxi"
include "matching.pxi"
include "reuse.pxi"
include "growing.pxi"
include "sites.pxi"

cdef enum:
    MOST_NODES = 1 << 23
    ROUNDS = 8


@cython.final
cdef class Workspace:
    """One thread's memory. A program is a forest in preorder, and the low byte of a code is its arity.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a call has
    stopped midway, the workspace refuses all further calls.
    """

    cdef Forest f
    cdef Trie trie
    cdef Grower grower
    cdef Listing listing
    cdef Estimator estimator
    cdef bint busy
    cdef const int32_t[::1] cancelled

    def __cinit__(self, const int32_t[::1] cancelled):
        self.f.cancelled, self.cancelled = cancel_flag(cancelled), cancelled

    def __dealloc__(self):
        release_forest(&self.f)
        release_trie(&self.trie)
        release_grower(&self.grower)
        release_listing(&self.listing)
        release_estimator(&self.estimator)

    def fit(self, const int32_t[::1] codes not None):
        """A Library's lines, expansions, the arrays of its RuleUses, gains, model bits and data bits."""
        cdef Forest* f = &self.f
        cdef const Uses* uses = &self.listing.uses
        cdef const Citations* citations = &self.listing.citations
        cdef double model_bits, data_bits
        require(0 < codes.shape[0] <= MOST_NODES, "the program is empty or too long")
        check_forest(&codes[0], codes.shape[0])
        begin_call(&self.busy)
        with nogil:
            self.fit_one(&codes[0], <int32_t>codes.shape[0])
            code_length(f, &model_bits, &data_bits)
            list_library(&self.listing, f)
        lines, expansions, gains = [], [], np.empty(f.order.size)
        cdef const Rule* rule
        for rank in range(f.order.size):
            rule = rule_of(f, token_at(f, rank))
            lines.append(line_of(f, rule.body, f.slots[rule.body].end))
            expansions.append(expansion_of(f, rule.root))
            gains[rank] = in_bits(rule.gain)
        lines.append(line_of(f, 0, f.residual_size))
        arrays = (
            copied(uses.bits, uses.rule_count, np.int64) / BIT,
            copied(uses.needed, uses.rule_count, np.int32),
            copied(uses.first, uses.rule_count + 1, np.int32),
            copied(uses.at, 3 * <size_t>uses.first[uses.rule_count], np.int32).reshape(-1, 3),
            copied(citations.pairs, 2 * citations.count, np.int32).reshape(-1, 2),
            copied(citations.name_bits, uses.rule_count, np.int64) / BIT,
        )
        self.busy = False
        return lines, expansions, arrays, gains, model_bits, data_bits

    def profile(
        self, const int32_t[:, ::1] codes not None, index, bint distinct,
        double[:, ::1] bits not None, double[::1] model_bits not None, double[::1] data_bits not None,
    ):
        """Fit each row, and add its joins' bits to `bits`. `index` is a tree's `CutIndex`, or None."""
        cdef Py_ssize_t row, rows = codes.shape[0]
        cdef int32_t i
        cdef Estimator* e = &self.estimator
        cdef const Uses* uses = &self.listing.uses
        require(0 < codes.shape[1] <= MOST_NODES, "the program is empty or too long")
        cdef CheckedJoins checked = CheckedJoins(codes.shape[1], bits.shape[1], index)
        require(0 < rows == bits.shape[0] == model_bits.shape[0] == data_bits.shape[0], "the rows differ")
        for row in range(rows):
            check_forest(&codes[row, 0], codes.shape[1])
        begin_call(&self.busy)
        with nogil:
            for row in range(rows):
                self.fit_one(&codes[row, 0], <int32_t>codes.shape[1])
                code_length(&self.f, &model_bits[row], &data_bits[row])
                if self.f.order.size and checked.joins.count:
                    list_library(&self.listing, &self.f)
                    discover(e, uses, &checked.joins, distinct)
                    discover_refactorings(e, uses, &self.listing.citations, &checked.joins, distinct)
                    for i in range(e.found_count):
                        bits[row, e.found[i].join] += in_bits(e.found[i].bits)
        self.busy = False

    cdef int fit_one(self, const int32_t* codes, int32_t length) except -1 nogil:
        """Grow and reuse in turn, until a round keeps no new rule."""
        cdef Forest* f = &self.f
        cdef int32_t _round, first_new
        load(f, codes, length)
        clear_table(&self.grower.tried, 7)
        write_slots(f)
        for _round in range(ROUNDS):
            first_new = f.token_count
            grow_rules(&self.grower, f)
            if f.token_count > first_new:
                match_rules(&self.trie, f, first_new)
            if f.order.size:
                reuse(f)
            if latest_rule(f) < first_new:
                break
        return 0


cdef line_of(const Forest* f, int32_t start, int32_t stop):
    """These slots. A terminal is its code, parameter k is ~k, and rule r is ~(r + 256)."""
    cdef int32_t i, token
    line = np.empty(stop - start, np.int32)
    cdef int32_t[::1] symbols = line
    for i in range(start, stop):
        token = f.slots[i].token
        if token >= f.first_rule:
            symbols[i - start] = ~(rule_of(f, token).rank + MOST_ARITY + 1)
        else:
            symbols[i - start] = code_of(f, f.slots[i].node)
    return line


cdef expansion_of(const Forest* f, int32_t root):
    cdef int32_t v
    expansion = np.empty(f.nodes[root].end - root, np.int32)
    cdef int32_t[::1] symbols = expansion
    for v in range(root, f.nodes[root].end):
        symbols[v - root] = code_of(f, v)
    return expansion


cdef inline int32_t code_of(const Forest* f, int32_t node) noexcept nogil:
    cdef int32_t symbol = f.nodes[node].symbol
    return f.codes.at[symbol] if symbol >= 0 else symbol


cdef copied(const void* values, size_t count, dtype):
    array = np.empty(count, dtype)
    cdef uint8_t[::1] view = array.view(np.uint8)
    if count:
        memcpy(&view[0], values, view.shape[0])
    return array
