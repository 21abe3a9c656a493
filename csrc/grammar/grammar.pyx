"""The grammar coder's kernel: flat buffers in and out, and no GIL while it works.

fit/ finds a sequence's rules, and price/ counts their bits given other rules. Neither uses the other.
walk.pxi fits whole trees, and prices their joins through a Pricer. All are included into this one
module, so that the compiler can inline across them. Workspace checks its arguments; the rest trusts them.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from common.buffers cimport Buffer, release, reserve, reserve_zeros
from common.cancel cimport CancelFlag, cancel_flag
from common.checks cimport begin_call, check_codes, check_span, require, view_cuts
from grammar.rules cimport Pricer, Rules

import numpy as np

include "fit/model.pxi"
include "fit/code_length.pxi"
include "fit/mask_search.pxi"
include "fit/suffix_array.pxi"
include "fit/suffix_search.pxi"
include "fit/induction.pxi"
include "fit/queue.pxi"
include "fit/pair_index.pxi"
include "fit/top_repeats.pxi"
include "fit/rounds.pxi"

include "price/distance.pxi"
include "price/exhaustive.pxi"
include "price/descriptors.pxi"
include "price/assignment.pxi"
include "price/alignment.pxi"
include "price/sparse.pxi"
include "price/refinement.pxi"
include "price/edit_price.pxi"
include "price/message_price.pxi"

include "walk.pxi"
include "arguments.pxi"

fill_descriptor_tables()

MAX_EXHAUSTIVE = MOST_EXHAUSTIVE


cdef enum:
    MOST_SYMBOLS = 1 << 28  # in a fit, or in the rules of one join: their sizes are counted in 32 bits


cdef enum Stage:
    NO_FIT
    HAS_FIT
    AFTER_ROUND  # the fit's pair index is intact too


cdef to_array(const int32_t* values, int32_t n):
    array = np.empty(n, np.int32)
    if n:
        memcpy(address_of(array), values, n * sizeof(int32_t))
    return array


@cython.final
cdef class Workspace:
    """One thread's memory, for up to `length` symbols and boundaries, with codes below `alphabet`.

    `coder` holds the settings. If it has `decodable` set, all bits are those of DecodableCoder's messages.

    Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a call has
    stopped midway, the workspace refuses all further calls.
    """

    cdef Inducer inducer
    cdef Rounds rounds
    cdef EditPrice edit_price
    cdef MessagePrice message_price
    cdef bint decodable
    cdef Pricer pricer
    cdef Walker walker
    cdef Buffer per_code
    cdef Buffer in_codes  # the last fit, as `Rules` writes it
    cdef int32_t alphabet
    cdef Stage stage
    cdef bint busy
    cdef const int32_t[::1] cancelled

    def __cinit__(self, coder, Py_ssize_t length, int32_t alphabet, const int32_t[::1] cancelled not None):
        require(0 <= length <= MOST_SYMBOLS, "length must be from 0 to 2**28")
        require(alphabet >= 0, "alphabet must not be negative")
        self.alphabet, self.cancelled = alphabet, cancelled
        self.inducer.settings, self.edit_price.settings = fit_settings(coder), edit_settings(coder)
        self.inducer.cancelled = self.edit_price.cancelled = cancel_flag(cancelled)
        # Fitting and pricing both leave this table all zero, so they can share it.
        self.inducer.symbol_of = <int32_t*>reserve_zeros(&self.per_code, alphabet, sizeof(int32_t))
        self.edit_price.number = self.inducer.symbol_of
        prepare_inducer(&self.inducer, length)
        self.decodable, self.message_price.alignment = getattr(coder, "decodable", False), &self.edit_price
        self.pricer = message_pricer(&self.message_price) if self.decodable else edit_pricer(&self.edit_price)
        self.walker.inducer, self.walker.pricer = &self.inducer, &self.pricer

    def __dealloc__(self):
        release(&self.per_code)
        release(&self.in_codes)
        release(&self.message_price.memory)
        release_inducer(&self.inducer)
        release_rounds(&self.rounds)
        release_edit_price(&self.edit_price)
        release_walker(&self.walker)

    cdef int require_fit(self) except -1:
        if self.stage == NO_FIT:
            raise RuntimeError("the workspace holds no fit; call load() first")
        return 0

    cdef exported(self, const int32_t* symbols, int32_t n):
        array = np.empty(n, np.int32)
        return array[:export(&self.inducer, symbols, n, address_of(array))]

    cdef int price_fit(self, double* model, double* data) except -1 nogil:
        """The model bits and the data bits of the last fit."""
        cdef Inducer* inducer = &self.inducer
        if not self.decodable:
            return price_code(inducer, model, data)
        cdef int32_t symbols = inducer.start[inducer.rules], length = inducer.residual.length
        cdef int32_t* codes = <int32_t*>reserve(&self.in_codes, (<size_t>symbols + length) * sizeof(int32_t))
        cdef Rules rules = Rules(inducer.rules, inducer.start, codes)
        export(inducer, inducer.symbol, symbols, codes)
        length = export(inducer, inducer.residual.text, length, codes + symbols)
        return price_grammar_message(&self.message_price, &rules, codes + symbols, length, model, data)

    def load(self, const int32_t[::1] codes not None, const uint8_t[::1] cuts):
        """Start a fit, with no rules."""
        cdef const uint8_t* boundaries
        require(codes.shape[0] > 0, "the sequence is empty")
        view_cuts(cuts, codes.shape[0], &boundaries)
        check_room(&self.inducer, boundaries, 0, codes.shape[0])
        check_codes(&codes[0], codes.shape[0], self.alphabet)
        begin_call(&self.busy)
        with nogil:
            load(&self.inducer, &codes[0], boundaries, <int32_t>codes.shape[0])
        self.busy, self.stage = False, HAS_FIT

    def round(self, const int32_t[::1] suffix_order, int32_t stale_at, int32_t least):
        """Call `run_round`. Returns the number of new rules, and the residual's length.

        `suffix_order` is None, or the positions that `spelled` gave, sorted by the bytes that follow each.
        """
        cdef int made
        cdef Py_ssize_t suffixes = 0 if suffix_order is None else suffix_order.shape[0]
        self.require_fit()
        require(suffixes < self.inducer.residual.length, "there are more suffixes than pairs of symbols")
        begin_call(&self.busy)
        self.rounds.suffixes = <int32_t>suffixes
        self.rounds.suffix_order = address_of(suffix_order) if suffixes else NULL
        with nogil:
            start_round(&self.rounds, &self.inducer, self.stage == AFTER_ROUND)
            made = run_round(&self.rounds, &self.inducer, stale_at, least)
        self.busy, self.stage = False, AFTER_ROUND
        return made, self.inducer.residual.length

    def round_without_sort(self, int32_t stale_at, int32_t least):
        """What `round` does with sorted suffixes; or None, and no rules, if this residual needs the sort."""
        cdef int made = -1
        self.require_fit()
        begin_call(&self.busy)
        self.rounds.suffixes = 0
        with nogil:
            start_round(&self.rounds, &self.inducer, self.stage == AFTER_ROUND)
            if list_from_pairs(&self.rounds, &self.inducer):
                made = run_round(&self.rounds, &self.inducer, stale_at, least)
            else:
                release(&self.rounds.occurrences)  # the sort needs the memory
        self.busy, self.stage = False, AFTER_ROUND
        return None if made < 0 else (made, self.inducer.residual.length)

    def spelled(self):
        """The residual as bytes for a suffix sorter, and their positions: see `residual_to_bytes`."""
        if self.stage != AFTER_ROUND:
            raise RuntimeError("spelled() reads the pairs that a round has found; call round() just before")
        begin_call(&self.busy)
        widest = (int(self.inducer.residual.symbols).bit_length() + 6) // 7  # at 7 bits a byte
        cdef Py_ssize_t size = widest * int(self.inducer.residual.length)
        data, positions = np.empty(size, np.uint8), np.empty(size, np.int32)
        cdef uint8_t[::1] out = data
        cdef int32_t[::1] position = positions
        with nogil:
            size = residual_to_bytes(&self.rounds.index, &out[0], &position[0])
        self.busy = False
        return data[:size], positions[:size]

    def finish(self):
        """Make all further rules by the exact method."""
        self.require_fit()
        begin_call(&self.busy)
        with nogil:
            induce(&self.inducer)
        self.busy, self.stage = False, HAS_FIT

    def grammar(self):
        """The last fit's rule starts, body symbols, residual, gains, model bits and data bits."""
        cdef Inducer* inducer = &self.inducer
        cdef double model, data
        self.require_fit()
        begin_call(&self.busy)
        with nogil:
            self.price_fit(&model, &data)
        result = (
            to_array(inducer.start, inducer.rules + 1),
            self.exported(inducer.symbol, inducer.start[inducer.rules]),
            self.exported(inducer.residual.text, inducer.residual.length),
            np.array([inducer.saved[r] for r in range(inducer.rules)], np.float64),
            model,
            data,
        )
        self.busy = False
        return result

    def message_bits(self, starts, symbols, const int32_t[::1] residual not None):
        """The model bits and the data bits of DecodableCoder's message for this grammar."""
        cdef Rules rules = view_rules(starts, symbols, self.alphabet)
        cdef double model, data
        require(0 < residual.shape[0] <= MOST_SYMBOLS, "the residual is empty, or too long")
        cdef int32_t i, length = <int32_t>residual.shape[0]
        for i in range(length):
            require(
                -rules.count <= residual[i] < self.alphabet,
                "a residual may hold only codes below the alphabet's size, and rules",
            )
        begin_call(&self.busy)
        with nogil:
            price_grammar_message(&self.message_price, &rules, &residual[0], length, &model, &data)
        self.busy = False
        return model, data

    def join(self, whole, list parts not None, bint sparse):
        """A join's bits, and its alignment, as the fields of `fitting.Edits`.

        Each grammar is given as its rule starts and body symbols.
        """
        cdef double bits
        cdef EditPrice* price = &self.edit_price
        cdef list arrays = [(start, symbol) for start, symbol in [whole, *parts]]  # keeps them alive
        cdef Py_ssize_t i, symbols = 0, count = len(arrays)
        cdef int32_t given = <int32_t>len(parts)
        cdef Buffer memory = Buffer(NULL, 0)
        cdef Rules* grammars = <Rules*>reserve(&memory, count * sizeof(Rules))
        try:
            for i in range(count):
                grammars[i] = view_rules(arrays[i][0], arrays[i][1], self.alphabet)
                symbols += grammars[i].start[grammars[i].count]
            require(max(symbols, count) <= MOST_SYMBOLS, "the rules of one join may hold 2**28 symbols")
            begin_call(&self.busy)
            price.edit_bits = 0
            with nogil:
                if self.decodable:
                    bits = price_rules_message(&self.message_price, grammars, grammars + 1, given, sparse)
                else:
                    bits = price_edits(price, grammars, grammars + 1, given, sparse)
            result = (
                bits,
                price.edit_bits,
                to_array(price.edits, grammars[0].count),
                to_array(price.source_part, grammars[0].count),
                to_array(price.source_rule, grammars[0].count),
            )
            self.busy = False
            return result
        finally:
            release(&memory)

    def walk(
        self,
        const int32_t[:, ::1] codes not None,
        const uint8_t[::1] cuts,
        const int64_t[:, :, ::1] spans not None,
        const int64_t[::1] first_part not None,
        const int64_t[::1] join_of not None,
        int64_t root,
        double[:, ::1] bits not None,
        double[::1] root_model_bits not None,
        double[::1] root_data_bits not None,
    ):
        """Profile each row of `codes` by the exact method, from the node `root` down."""
        cdef Py_ssize_t row, count = codes.shape[0], length = codes.shape[1], joins = bits.shape[1]
        cdef Tree tree = view_subtree(spans, first_part, join_of, root, length, joins)
        cdef int64_t start = spans[root, 0, 0], stop = spans[root, 0, 1]
        cdef const uint8_t* boundaries
        view_cuts(cuts, length, &boundaries)
        check_room(&self.inducer, boundaries, start, stop)
        require(count <= MOST_SYMBOLS, "a walk takes up to 2**28 rows")
        require(
            count == bits.shape[0] == root_model_bits.shape[0] == root_data_bits.shape[0],
            "each array of results must have a row for each row of codes",
        )
        if count == 0:
            return
        for row in range(count):
            check_codes(&codes[row, start], stop - start, self.alphabet)

        cdef double no_joins = 0  # stands in for `bits` where the tree is a root alone
        cdef double* all_bits = &bits[0, 0] if joins else &no_joins
        cdef Rows rows = Rows(&codes[0, 0], boundaries, all_bits, count, length, joins)
        begin_call(&self.busy)
        with nogil:
            walk_to_root(&self.walker, &tree, &rows, root)
            for row in range(count):
                visit_row(&self.walker, &rows, row)
                self.price_fit(&root_model_bits[row], &root_data_bits[row])
        self.busy, self.stage = False, HAS_FIT

    def records(
        self,
        const int32_t[::1] codes not None,
        const int64_t[::1] starts not None,
        const int64_t[::1] stops not None,
    ):
        """The rules of each substring, by the exact method, as the bytes of its record."""
        cdef Py_ssize_t i, count = starts.shape[0]
        require(stops.shape[0] == count, "each substring needs a start and a stop")
        for i in range(count):
            check_span(starts[i], stops[i], codes.shape[0])
            check_room(&self.inducer, NULL, starts[i], stops[i])
        if count == 0:
            return []
        check_codes(&codes[0], codes.shape[0], self.alphabet)

        begin_call(&self.busy)
        cdef size_t* ends = <size_t*>reserve(&self.walker.offsets, (count + 1) * sizeof(size_t))
        with nogil:
            record_substrings(&self.walker, &codes[0], &starts[0], &stops[0], count, ends)
        cdef const char* data = <char*>self.walker.records.data
        result = [data[ends[i] * sizeof(int32_t):ends[i + 1] * sizeof(int32_t)] for i in range(count)]
        self.busy, self.stage = False, HAS_FIT
        return result

    def price_records(
        self,
        const int32_t[::1] records not None,
        const int64_t[:, ::1] joins not None,
        double[::1] bits not None,
    ):
        """Price joins of two parts. Each join is the offsets in `records` of its whole and of its parts."""
        cdef Py_ssize_t i, j
        cdef Rules[3] grammars
        cdef const int32_t* data = address_of(records)
        require(joins.shape[1] == 3, "joins must have the shape (join, 3)")
        require(bits.shape[0] == joins.shape[0], "bits must have an entry for each join")
        begin_call(&self.busy)
        with nogil:
            for i in range(joins.shape[0]):
                for j in range(3):
                    if i == 0 or joins[i, j] != joins[i - 1, j]:  # neighbouring joins often share a grammar
                        view_record(data, records.shape[0], joins[i, j], self.alphabet, &grammars[j])
                bits[i] = self.pricer.join_bits(self.pricer.state, &grammars[0], &grammars[1], 2)
        self.busy = False


def assign(const double[:, ::1] cost not None):
    """The column of each row in a least-cost assignment; the tests check the solver through this."""
    require(0 < cost.shape[0] <= cost.shape[1], "costs must have a row, and no more rows than columns")
    require((np.abs(cost) <= 1e100).all(), "costs must be from -1e100 to 1e100")
    columns = np.zeros(cost.shape[0], np.int32)
    cdef int32_t[::1] out = columns
    cdef int32_t never = 0
    cdef Buffer memory = Buffer(NULL, 0)
    try:
        solve_assignment(
            &cost[0, 0], <int32_t>cost.shape[0], <int32_t>cost.shape[1], &out[0], &memory, <CancelFlag>&never
        )
    finally:
        release(&memory)
    return columns
