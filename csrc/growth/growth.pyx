"""The growth coder's kernel: flat buffers in and out, and no GIL while it works.

docs/method.md defines the method, and tests/naive/growth.py is its plain twin. Workspace checks its
arguments, and the included files trust them.
"""

cimport cython
from libc.math cimport log2
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from common.buffers cimport (
    Arena, Buffer, open_arena, out_of_memory, release, reserve, reserve_zeros, take, take_items
)
from common.cancel cimport CancelFlag, cancel_flag, check_cancelled
from common.checks cimport begin_call, check_codes, check_span, require, view_cuts
from common.hashing cimport GOLDEN, extend_hash, scramble, table_slots

import numpy as np

include "model.pxi"
include "automata.pxi"
include "reuse.pxi"
include "repeats.pxi"
include "price.pxi"
include "join.pxi"
include "walk.pxi"
include "loading.pxi"
include "history/index.pxi"
include "history/store.pxi"
include "history/copies.pxi"
include "history/item.pxi"
include "history/classes.pxi"

fill_tables()

cdef enum:
    MOST_SYMBOLS = 1 << 28
    DEEPEST_REMEMBERED = 16  # the memo holds an entry once for each node above it


@cython.final
cdef class Workspace:
    """One thread's memory, for pieces of up to `length` symbols with codes below `alphabet`.

    A grammar is the tuple (starts, symbols, residual) of a Grammar's arrays, and a part is (start, stop,
    grammar). Setting cancelled[0] from another thread makes a running call raise InterruptedError. Once a
    call has stopped midway, the workspace refuses all further calls.
    """

    cdef Grower g
    cdef Memo memo
    cdef int64_t capacity
    cdef bint busy, has_model, has_join
    cdef const int32_t[::1] cancelled
    cdef const int32_t[::1] codes  # kept alive for `price`

    def __cinit__(self, int64_t length, int64_t alphabet, const int32_t[::1] cancelled):
        cdef Model* m = &self.g.model
        require(0 < length <= MOST_SYMBOLS and 0 < alphabet <= MOST_SYMBOLS, "a size is out of range")
        m.cancelled = cancel_flag(cancelled)
        self.capacity, self.cancelled = length, cancelled
        # Every rule has two symbols or more and two uses or more, so there are fewer rules than symbols.
        size_tables(m, length, <int32_t>alphabet)

    def __dealloc__(self):
        release_grower(&self.g)
        release(&self.memo.saved.memory)
        release(&self.memo.memory)

    def walk(
        self, const int32_t[:, ::1] codes not None, const uint8_t[::1] cuts, layout, bint distinct,
        double[:, ::1] bits not None, double[::1] model_bits not None, double[::1] data_bits not None,
    ):
        """Price every join of a tree for each row of codes, and give the bits of each root."""
        cdef Tree tree = Tree(layout, bits.shape[1])
        cdef Py_ssize_t row, rows = codes.shape[0]
        cdef Grower* g = &self.g
        cdef double* prices
        cdef Memo* memo = NULL
        require(0 < rows == bits.shape[0] == model_bits.shape[0] == data_bits.shape[0], "the rows differ")
        self.begin(codes[0], cuts, tree.spans[tree.root, 0, 0], tree.spans[tree.root, 0, 1])
        if rows > 1 and tree.nodes.joins and tree.depths[0] <= DEEPEST_REMEMBERED:
            memo = &self.memo
            memo.mask, memo.saved.size = table_slots(min(rows * tree.nodes.joins, 1 << 16)) - 1, 0
            memo.buckets = <Recalled*>reserve_zeros(&memo.memory, memo.mask + 1, sizeof(Recalled))
        bits[:] = 0
        with nogil:
            check_codes(&codes[0, 0], rows * codes.shape[1], g.model.gap)
            for row in range(rows):
                g.model.text, prices = &codes[row, 0], &bits[row, 0] if tree.nodes.joins else NULL
                g.stack.size = g.records.size = g.ledger.size = 0
                grow_subtree(g, &tree.nodes, tree.root, prices, memo)
                finish_root(g)
                code_length(&g.model, &model_bits[row], &data_bits[row])
                if distinct:
                    price_levels(
                        &g.ledger, g.model.text, &tree.depths[0], -1, &g.known, &g.order, tree.nodes.join_of,
                        prices, g.model.cancelled,
                    )
        self.busy = False

    def grow_subtree(
        self, const int32_t[::1] codes not None, const uint8_t[::1] cuts, layout, int64_t node,
        double[::1] bits,
    ):
        """Grow one node's model. Unless `bits` is None, it gets the own price of each join below."""
        cdef Tree tree = Tree(layout, INT32_MAX if bits is None else bits.shape[0])
        cdef double* prices = NULL if bits is None or not bits.shape[0] else &bits[0]
        require(0 <= node <= tree.root, "there is no such node")
        self.begin(codes, cuts, tree.spans[node, 0, 0], tree.spans[node, 0, 1])
        with nogil:
            grow_subtree(&self.g, &tree.nodes, <int32_t>node, prices, NULL)
            finish_root(&self.g)
        self.busy, self.has_model = False, True

    def grow_leaf(self, const int32_t[::1] codes not None, const uint8_t[::1] cuts):
        """Grow a sequence's model on the default tree."""
        self.begin(codes, cuts, 0, codes.shape[0])
        with nogil:
            grow_leaf(&self.g, 0, <int32_t>codes.shape[0])
            finish_root(&self.g)
        self.busy, self.has_model = False, True

    def grow_join(self, const int32_t[::1] codes not None, const uint8_t[::1] cuts, list parts not None):
        """Grow the model of the parts' whole."""
        cdef int32_t count = self.push_parts(codes, cuts, parts)
        with nogil:
            join_top(&self.g, count)
        self.busy, self.has_model, self.has_join = False, True, True

    def load_join(self, const int32_t[::1] codes not None, list parts not None, whole):
        """Take a finished model as the parts' whole, to price it. Its text follows theirs in `codes`."""
        cdef int32_t count = self.push_parts(codes, None, parts)
        with nogil:
            merge(&self.g, count)
        check_span(self.g.model.stop, codes.shape[0], self.g.model.stop + self.capacity)
        check_codes(&codes[self.g.model.stop], codes.shape[0] - self.g.model.stop, self.g.model.gap)
        self.load(self.g.model.stop, codes.shape[0], whole)
        self.busy, self.has_model, self.has_join = False, True, True

    def price(self, int32_t node, bint in_full):
        """The own price of the last join. Its ledger gets the new rules or, `in_full`, all."""
        cdef Grower* g = &self.g
        cdef int64_t bits
        if not self.has_join:
            raise RuntimeError("there is no join to price")
        begin_call(&self.busy)
        with nogil:
            bits = price_join(&g.model, &g.inherited, &g.known, &g.ledger, node, in_full)
        self.busy = False
        return <double>bits / <double>BIT

    def price_level(
        self, const int32_t[::1] codes not None, layout, int64_t depth, int32_t[::1] ledger not None,
        double[::1] bits not None,
    ):
        """Lower the prices of one depth, in the ledger and in `bits`, so that each discovery counts once."""
        cdef Tree tree = Tree(layout, bits.shape[0])
        cdef Ints entries
        require(depth >= 0 and 0 < ledger.shape[0] < INT32_MAX and bits.shape[0] > 0, "nothing to price")
        entries.at, entries.size = &ledger[0], <int32_t>ledger.shape[0]
        self.begin(codes, None, 0, codes.shape[0])
        with nogil:
            check_ledger(&entries, &tree.nodes, tree.root, codes.shape[0])
            price_levels(
                &entries, &codes[0], &tree.depths[0], depth, &self.g.known, &self.g.order, tree.nodes.join_of,
                &bits[0], self.g.model.cancelled,
            )
        self.busy = False

    def ledger(self):
        """What the last growth and its price have entered. `read_entries` reads it."""
        if self.busy:
            raise RuntimeError("this workspace is in use")
        return copied(self.g.ledger.at, self.g.ledger.size)

    def grammar(self):
        """The last model: its starts, symbols, residual, gains, model bits and data bits."""
        cdef Model* m = &self.g.model
        cdef int32_t rule
        cdef double model_bits, data_bits
        if self.busy or not self.has_model:
            raise RuntimeError("there is no finished model")
        starts, gains = np.empty(m.rule_count + 1, np.int32), np.empty(m.rule_count)
        cdef int32_t[::1] start_of = starts
        cdef double[::1] gain_of = gains
        for rule in range(m.rule_count):
            start_of[rule] = m.rules[rule].body - rule - 1
            gain_of[rule] = <double>saving(
                m, m.slots.at + m.rules[rule].body, body_size(m, rule), m.count[~rule] - 1, -1
            ) / <double>BIT
        start_of[m.rule_count] = m.residual - m.rule_count - 1
        code_length(m, &model_bits, &data_bits)
        slots = copied(m.slots.at, m.slots.size)
        bodies, residual = slots[: m.residual], slots[m.residual :]
        return starts, bodies[bodies != m.gap], residual[residual != m.gap], gains, model_bits, data_bits

    cdef int begin(
        self, const int32_t[::1] codes, const uint8_t[::1] cuts, int64_t start, int64_t stop
    ) except -1:
        """Start a call that works on this piece of the codes."""
        cdef Grower* g = &self.g
        check_span(start, stop, codes.shape[0])
        require(stop - start <= self.capacity and codes.shape[0] < INT32_MAX, "the piece is too long")
        check_codes(&codes[start], stop - start, g.model.gap)
        begin_call(&self.busy)
        view_cuts(cuts, codes.shape[0], &g.model.cuts)
        self.codes, g.model.text = codes, &codes[0]
        self.has_model = self.has_join = False
        g.stack.size = g.records.size = g.ledger.size = 0
        return 0

    cdef int32_t push_parts(self, const int32_t[::1] codes, const uint8_t[::1] cuts, list parts) except -1:
        require(len(parts) > 0, "a join needs a part")
        cdef int64_t at = parts[0][0], end = parts[len(parts) - 1][1], start, stop
        self.begin(codes, cuts, at, end)
        for start, stop, grammar in parts:
            require(at == start < stop <= end, "parts must tile their whole")
            self.load(start, stop, grammar)
            push_model(&self.g)
            at = stop
        return <int32_t>len(parts)

    cdef int load(self, int64_t start, int64_t stop, grammar) except -1:
        cdef const int32_t[::1] starts, symbols, residual
        cdef Arrays given
        starts, symbols, residual = grammar
        require(starts is not None and symbols is not None and residual is not None, "an array is missing")
        require(0 < starts.shape[0] < INT32_MAX and symbols.shape[0] < INT32_MAX, "bodies are missing")
        require(0 < residual.shape[0] < INT32_MAX, "a grammar needs a residual")
        given.starts, given.rule_count = &starts[0], <int32_t>starts.shape[0] - 1
        given.residual, given.residual_size = &residual[0], <int32_t>residual.shape[0]
        given.symbols, given.symbol_count = NULL, <int32_t>symbols.shape[0]
        if given.symbol_count:
            given.symbols = &symbols[0]
        with nogil:
            load_model(&self.g, &given, <int32_t>start, <int32_t>stop)
        return 0


@cython.final
@cython.internal
cdef class Tree:
    """The arrays of a Layout, of the right shapes. The walk checks each node as it gets there."""

    cdef const int64_t[:, :, ::1] spans
    cdef const int64_t[::1] depths, first_part, join_of
    cdef Nodes nodes
    cdef int32_t root

    def __cinit__(self, layout, int64_t joins):
        self.spans, self.depths = layout.spans, layout.depths
        self.first_part, self.join_of = layout.first_part, layout.join_of
        cdef Py_ssize_t count = len(layout.spans)
        require(self.spans.shape[1] == 1 and self.spans.shape[2] == 2, "spans must be (node, 1, 2)")
        require(
            0 < count == len(layout.depths) == len(layout.join_of) == len(layout.first_part) - 1 < INT32_MAX,
            "the tree's arrays do not match",
        )
        self.nodes = Nodes(&self.spans[0, 0, 0], &self.first_part[0], &self.join_of[0], joins)
        self.root = <int32_t>(count - 1)


def read_entries(const int32_t[::1] ledger not None, nodes):
    """These nodes' entries, as (node, rule, bits, pieces, is new, source start, source length)."""
    cdef Py_ssize_t at = 0
    cdef const Entry* entry
    found = []
    while at + ENTRY_INTS <= ledger.shape[0]:
        entry = <const Entry*>&ledger[at]
        require(entry.places >= 0, "the ledger is damaged")
        if entry.node in nodes:
            found.append((
                entry.node, entry.rule, <double>bits_of(entry) / <double>BIT, entry.pieces, entry.root > 0,
                entry.source_start, entry.source_length,
            ))
        at += ENTRY_INTS + PLACE_INTS * <Py_ssize_t>entry.places
    return found


cdef int check_ledger(const Ints* ledger, const Nodes* nodes, int32_t root, int64_t length) except -1 nogil:
    cdef int64_t at = 0
    cdef int32_t i
    cdef bint sound = True
    cdef Entry* entry
    cdef const Place* place
    while at < ledger.size:
        require(at + ENTRY_INTS <= ledger.size, "the ledger is damaged")
        entry = <Entry*>(ledger.at + at)
        at += ENTRY_INTS + PLACE_INTS * <int64_t>entry.places
        require(entry.places >= 0 and at <= ledger.size and 0 <= entry.node <= root, "the ledger is damaged")
        sound &= entry.root >= 0 and entry.places in (0, entry.root)
        sound &= 0 <= entry.start <= length - entry.root
        sound &= entry.choices > 0 and 0 <= nodes.join_of[entry.node] < nodes.joins
        for i in range(entry.places):
            place = &places_of(entry)[i]
            sound &= 0 <= place.stretch <= i + 1 and place.holder >= 0
            sound &= i >= 31 or place.wholes >> (i + 1) == 0
    return require(sound, "the ledger is damaged")


cdef copied(const int32_t* values, int32_t count):
    array = np.empty(count, np.int32)
    cdef int32_t[::1] view = array
    if count:
        memcpy(&view[0], values, count * sizeof(int32_t))
    return array
