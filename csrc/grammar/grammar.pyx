"""The grammar coder's kernels: flat buffers in and out, and no GIL while they work.

The stages are included into one module, so that the compiler can inline across them. They trust
their input; compstruct.coders.grammar checks it.
"""

cimport cython
from libc.math cimport INFINITY, cos, log2, pow, sin  # no-cython-lint
from libc.stdint cimport (  # no-cython-lint
    INT32_MAX, INT64_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t,  # no-cython-lint
)
from libc.stdlib cimport abs, calloc, free, qsort, realloc  # no-cython-lint
from libc.string cimport memcmp, memcpy, memmove, memset  # no-cython-lint

from common.buffers cimport (  # no-cython-lint
    AHEAD, Arena, Buffer, open_arena, prefetch, reserve, take, take_items,  # no-cython-lint
)
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled  # no-cython-lint
from common.checks cimport view_cuts
from common.hashing cimport GOLDEN, scramble  # no-cython-lint

import numpy as np

include "model.pxi"
include "code_length.pxi"
include "mask_search.pxi"
include "suffix_array.pxi"
include "suffix_search.pxi"
include "induction.pxi"
include "queue.pxi"
include "pair_index.pxi"
include "rounds.pxi"
include "levenshtein.pxi"
include "distance.pxi"
include "exhaustive.pxi"
include "descriptors.pxi"
include "assignment.pxi"
include "sparse.pxi"
include "refinement.pxi"
include "alignment.pxi"
include "walk.pxi"
include "substrings.pxi"

fill_descriptor_tables()

MAX_EXHAUSTIVE = MOST_EXHAUSTIVE


@cython.boundscheck(False)
cdef inline int32_t* first_of(const int32_t[::1] values) noexcept nogil:
    """Where an array begins, which may be empty."""
    return <int32_t*>&values[0]


cdef Rules view_rules(const int32_t[::1] start, const int32_t[::1] symbol):
    return Rules(<int32_t>start.shape[0] - 1, &start[0], first_of(symbol))


cdef copied(const int32_t* values, int32_t n):
    array = np.empty(n, np.int32)
    cdef int32_t[::1] out = array
    if n:
        memcpy(&out[0], values, n * sizeof(int32_t))
    return array


@cython.final
cdef class Workspace:
    """One thread's memory, for up to `length` symbols and boundaries, with codes below `alphabet`.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. A workspace
    that has raised must not be used again.
    """

    cdef Settings settings
    cdef Walker walker
    cdef Rounds rounds
    cdef const int32_t[::1] cancelled

    def __cinit__(self, coder, Py_ssize_t length, Py_ssize_t alphabet, const int32_t[::1] cancelled):
        self.settings = Settings(
            coder.plain, coder.repeat_every, coder.repeat_candidates, coder.repeat_length,
            coder.exhaustive, coder.slide, coder.levenshtein, coder.refine,
        )
        self.cancelled = cancelled
        self.walker.inducer.settings = self.walker.aligner.settings = &self.settings
        self.walker.inducer.cancelled = self.walker.aligner.cancelled = cancel_flag(cancelled)
        # Both stages leave this table all zero, so they can share it.
        self.walker.inducer.local = <int32_t*>calloc(alphabet + 1, sizeof(int32_t))
        self.walker.aligner.number = self.walker.inducer.local
        if self.walker.inducer.local == NULL:
            raise MemoryError()
        prepare_inducer(&self.walker.inducer, length)

    def __dealloc__(self):
        free(self.walker.inducer.local)
        free(self.walker.inducer.memory.data)
        free(self.walker.inducer.search.memory.data)
        free(self.walker.aligner.integers.data)
        free(self.walker.aligner.reals.data)
        free(self.walker.aligner.solver.data)
        free(self.walker.grammars.data)
        free(self.walker.offsets.data)
        free(self.walker.hashes.data)
        free(self.walker.seen.data)
        free(self.walker.depths.data)
        free(self.walker.parts.data)
        free(self.rounds.index.memory.data)
        free(self.rounds.index.queue.memory.data)
        free(self.rounds.repeats.memory.data)

    cdef exported(self, const int32_t* symbols, int32_t n):
        array = np.empty(n, np.int32)
        return array[:export(&self.walker.inducer, symbols, n, first_of(array))]

    def load(self, const int32_t[::1] codes, const uint8_t[::1] cuts):
        """Start a fit, with no rules."""
        cdef const uint8_t* boundaries
        view_cuts(cuts, codes.shape[0], &boundaries)
        with nogil:
            load(&self.walker.inducer, &codes[0], boundaries, <int32_t>codes.shape[0])

    def spelled(self):
        """`spell_residual`: the bytes, and their positions."""
        cdef Py_ssize_t size = 4 * self.walker.inducer.residual.length
        spelling, positions = np.empty(size, np.uint8), np.empty(size, np.int32)
        cdef uint8_t[::1] out = spelling
        cdef int32_t[::1] position = positions
        with nogil:
            size = spell_residual(&self.rounds.index, &out[0], &position[0])
        return spelling[:size], positions[:size]

    def round(self, int32_t[::1] suffix_order, int32_t stale_at, int32_t least):
        """`run_round`. Returns the number of new rules, and the residual's length."""
        cdef int made
        self.rounds.suffixes = 0 if suffix_order is None else <int32_t>suffix_order.shape[0]
        self.rounds.suffix_order = &suffix_order[0] if self.rounds.suffixes else NULL
        with nogil:
            made = run_round(&self.rounds, &self.walker.inducer, stale_at, least)
        return made, self.walker.inducer.residual.length

    def finish(self):
        """Make all further rules by the exact method."""
        with nogil:
            induce(&self.walker.inducer)

    def grammar(self):
        """Of the last fit: rule starts, body symbols, residual, gains, model bits and data bits."""
        cdef Inducer* inducer = &self.walker.inducer
        cdef double model, data
        with nogil:
            model, data = model_bits(inducer), data_bits(inducer)
        return (
            copied(inducer.start, inducer.rules + 1),
            self.exported(inducer.symbol, inducer.start[inducer.rules]),
            self.exported(inducer.residual.text, inducer.residual.length),
            np.array([inducer.saved[r] for r in range(inducer.rules)], np.float64),
            model,
            data,
        )

    def join(self, whole, list parts, bint sparse):
        """The bits of one edit, and per rule of the whole: its edits, and the part and rule they start from.

        Each grammar is given as its rule starts and body symbols.
        """
        cdef Aligner* aligner = &self.walker.aligner
        cdef int32_t i, count = <int32_t>len(parts)
        cdef Rules whole_rules = view_rules(whole[0], whole[1])
        cdef Rules* part_rules = <Rules*>reserve(&self.walker.parts, count * sizeof(Rules))
        for i in range(count):
            part_rules[i] = view_rules(parts[i][0], parts[i][1])
        aligner.edit_bits = 0
        with nogil:
            price_join(aligner, &whole_rules, part_rules, count, sparse)
        return (
            aligner.edit_bits,
            copied(aligner.edits, whole_rules.count),
            copied(aligner.source_part, whole_rules.count),
            copied(aligner.source_rule, whole_rules.count),
        )

    def walk(
        self,
        const int32_t[:, ::1] codes,
        const uint8_t[::1] cuts,
        const int64_t[:, :, ::1] spans,
        const int64_t[::1] first_part,
        const int64_t[::1] join_of,
        int64_t root,
        double[:, ::1] bits,
        double[::1] root_model_bits,
        double[::1] root_data_bits,
    ):
        """Profile each row of `codes` by the exact method, from the node `root` down."""
        cdef Tree tree = Tree(&spans[0, 0, 0], &first_part[0], &join_of[0])
        cdef double no_joins = 0  # for a root alone
        cdef double* all_bits = &bits[0, 0] if bits.shape[1] else &no_joins
        cdef const uint8_t* boundaries
        view_cuts(cuts, codes.shape[1], &boundaries)
        cdef Rows rows = Rows(
            &codes[0, 0], boundaries, all_bits, codes.shape[0], codes.shape[1], bits.shape[1]
        )
        cdef size_t row
        with nogil:
            prepare_walk(&self.walker, &tree, root, rows.count)
            for row in range(rows.count):
                walk_row(&self.walker, &tree, &rows, row)
                root_model_bits[row] = model_bits(&self.walker.inducer)
                root_data_bits[row] = data_bits(&self.walker.inducer)

    def records(self, const int32_t[::1] codes, const int64_t[::1] starts, const int64_t[::1] stops):
        """The rules of each substring, by the exact method, as the bytes of its record."""
        cdef Py_ssize_t i
        cdef size_t* ends = <size_t*>reserve(&self.walker.offsets, (starts.shape[0] + 1) * sizeof(size_t))
        with nogil:
            record_substrings(&self.walker, &codes[0], &starts[0], &stops[0], starts.shape[0], ends)
        cdef const char* data = <char*>self.walker.grammars.data
        return [data[ends[i] * sizeof(int32_t):ends[i + 1] * sizeof(int32_t)] for i in range(starts.shape[0])]

    def price_records(self, const int32_t[::1] records, const int64_t[:, ::1] joins, double[::1] bits):
        """Price joins of two parts. Each is where in `records` its whole, left and right part begin."""
        cdef Py_ssize_t i
        with nogil:
            for i in range(joins.shape[0]):
                bits[i] = price_recorded(&self.walker.aligner, &records[0], &joins[i, 0])


def assign(const double[:, ::1] cost):
    """The column of each row in a least-cost assignment; the tests check the solver through this."""
    if cost.shape[0] > cost.shape[1] or not np.isfinite(cost).all():
        raise ValueError("costs must be finite, with no more rows than columns")
    columns = np.zeros(cost.shape[0], np.int32)
    cdef int32_t[::1] out = columns
    cdef int32_t cancelled = 0
    cdef Buffer memory = Buffer(NULL, 0)
    try:
        solve_assignment(
            &cost[0, 0], <int32_t>cost.shape[0], <int32_t>cost.shape[1], &out[0], &memory, &cancelled
        )
    finally:
        free(memory.data)
    return columns
