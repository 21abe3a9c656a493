"""The growth coder's kernel: flat buffers in and out, and no GIL while it works.

docs/method.md defines the method, and tests/naive/growth.py is its plain twin. Workspace checks its
arguments, and the included files trust them.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from common.buffers cimport (
    Arena, Buffer, open_arena, out_of_memory, release, reserve, reserve_zeros, take, take_items
)
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled
from common.checks cimport begin_call, check_codes, require, view_cuts
from common.hashing cimport GOLDEN, extend_hash, scramble

import numpy as np

include "common/bits.pxi"
include "core/uses.pxi"
include "core/scales.pxi"
include "model.pxi"
include "automata.pxi"
include "reuse.pxi"
include "repeats.pxi"
include "fit.pxi"
include "history/index.pxi"
include "history/store.pxi"
include "history/copies.pxi"
include "history/item.pxi"
include "history/classes.pxi"

cdef enum:
    MOST_SYMBOLS = 1 << 28


@cython.final
cdef class Workspace:
    """One thread's memory, for sequences of up to `length` symbols with codes below `alphabet`.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a call has
    stopped midway, the workspace refuses all further calls.
    """

    cdef Grower g
    cdef UseMemory use_memory
    cdef Estimator estimator
    cdef int64_t capacity
    cdef bint busy
    cdef const int32_t[::1] cancelled

    def __cinit__(self, int64_t length, int64_t alphabet, const int32_t[::1] cancelled):
        cdef Model* m = &self.g.model
        require(0 < length <= MOST_SYMBOLS and 0 < alphabet <= MOST_SYMBOLS, "a size is out of range")
        m.cancelled = cancel_flag(cancelled)
        self.capacity, self.cancelled = length, cancelled
        # Every rule has two symbols or more and two uses or more, so there are fewer rules than symbols.
        size_tables(m, length, <int32_t>alphabet)

    def __dealloc__(self):
        release_grower(&self.g)
        release_use_memory(&self.use_memory)
        release_estimator(&self.estimator)

    def fit(self, const int32_t[::1] codes not None, const uint8_t[::1] cuts):
        """A Grammar's starts, symbols, residual, gains, model bits and data bits."""
        cdef Model* m = &self.g.model
        cdef int32_t rule
        cdef double model_bits, data_bits
        cdef Lines lines
        self.begin(codes, cuts)
        with nogil:
            m.text = &codes[0]
            fit(&self.g, <int32_t>codes.shape[0])
            code_length(m, &model_bits, &data_bits)
            write_lines(m, &lines)
        gains = np.empty(m.rule_count)
        cdef double[::1] gain_of = gains
        for rule in range(m.rule_count):
            gain_of[rule] = in_bits(
                saving(m, m.slots.at + m.rules[rule].body, body_size(m, rule), m.count[~rule] - 1, -1)
            )
        cdef int32_t bodies = lines.starts[m.rule_count], slots = lines.starts[m.rule_count + 1]
        starts, symbols = copied(lines.starts, m.rule_count + 1), copied(lines.symbols, bodies)
        residual = copied(lines.symbols + bodies, slots - bodies)
        self.busy = False
        return starts, symbols, residual, gains, model_bits, data_bits

    def profile(
        self, const int32_t[:, ::1] codes not None, const uint8_t[::1] cuts, index, bint distinct,
        double[:, ::1] bits not None, double[::1] model_bits not None, double[::1] data_bits not None,
    ):
        """Fit each row, and add its joins' bits to `bits`. `index` is a tree's `CutIndex`, or None."""
        cdef Py_ssize_t row, rows = codes.shape[0]
        cdef int32_t i
        cdef Model* m = &self.g.model
        cdef Estimator* e = &self.estimator
        cdef Lines lines
        cdef Uses uses
        cdef CheckedJoins checked = CheckedJoins(codes.shape[1], bits.shape[1], index)
        require(0 < rows == bits.shape[0] == model_bits.shape[0] == data_bits.shape[0], "the rows differ")
        check_codes(&codes[0, 0], rows * codes.shape[1], m.gap)
        self.begin(codes[0], cuts)
        with nogil:
            for row in range(rows):
                m.text = &codes[row, 0]
                fit(&self.g, <int32_t>codes.shape[1])
                code_length(m, &model_bits[row], &data_bits[row])
                if m.rule_count and checked.joins.count:
                    write_lines(m, &lines)
                    list_uses(&lines, &self.use_memory, &uses)
                    discover(e, &uses, &checked.joins, distinct)
                    for i in range(e.found_count):
                        bits[row, e.found[i].join] += in_bits(e.found[i].bits)
        self.busy = False

    cdef int begin(self, const int32_t[::1] codes, const uint8_t[::1] cuts) except -1:
        cdef const uint8_t* flags
        require(0 < codes.shape[0] <= self.capacity, "the sequence is empty or too long")
        check_codes(&codes[0], codes.shape[0], self.g.model.gap)
        view_cuts(cuts, codes.shape[0], &flags)
        begin_call(&self.busy)
        self.g.model.cuts = flags
        return 0


cdef int write_lines(Model* m, Lines* lines) except -1 nogil:
    """The model as the estimator reads it: without its gaps, in the scratch memory."""
    cdef int32_t i, count = 0
    cdef Arena arena
    open_arena(&arena, &m.scratch, 2, sizeof(int32_t) * (<size_t>m.slots.size + m.rule_count + 2))
    cdef int32_t* symbols = take(&arena, m.slots.size)
    cdef int32_t* starts = take(&arena, m.rule_count + 2)
    for i in range(m.slots.size):
        symbols[count] = m.slots.at[i]
        count += m.slots.at[i] != m.gap
    for i in range(m.rule_count):
        starts[i] = m.rules[i].body - i - 1
    starts[m.rule_count], starts[m.rule_count + 1] = m.residual - m.rule_count - 1, count
    lines[0] = Lines(symbols, starts, m.rule_count, m.gap, m.stop)
    return 0


cdef copied(const int32_t* values, int32_t count):
    array = np.empty(count, np.int32)
    cdef int32_t[::1] view = array
    if count:
        memcpy(&view[0], values, count * sizeof(int32_t))
    return array
