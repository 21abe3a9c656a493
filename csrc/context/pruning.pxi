# The context tree with the shortest two-part code.
#
# A context's probabilities are the frequencies after all its occurrences, whichever longer contexts are
# kept. So what a context saves over its parent depends on nothing else, and keeping each subtree that
# saves more than it costs is optimal. A subtree is written as it is searched, and taken back if it loses.
#
# Needs store.pxi.

from libc.math cimport log2
from libc.stdint cimport int32_t, uint8_t

from common.buffers cimport Arena, Buffer, open_arena, release, take, take_items
from common.cancel cimport CancelFlag, check_cancelled


cdef enum:
    TABULATED = 4096
    MOST_DEPTH = 255  # a position's history is counted in a byte

cdef double TOLERANCE = 1e-9
cdef double[TABULATED] LOG2  # filled at import


cdef inline double lg(int32_t n) noexcept nogil:
    return LOG2[n] if n < TABULATED else log2(<double>n)


cdef struct Pruner:
    int32_t depth
    CancelFlag cancelled
    Store store
    int32_t* tally  # per code; all 0 between uses
    # Per symbol of the longest sequence:
    int32_t* positions  # those of a context are consecutive, and ascending
    int32_t* moved
    int32_t* distinct
    uint8_t* history  # how many symbols before it may be its context
    double* price  # its bits under the context being extended
    # For the present fit:
    const int32_t* text
    size_t first_successor
    double name_bits
    double model_bits, data_bits
    Buffer memory


cdef int prepare_pruner(Pruner* p, size_t length) except -1 nogil:
    """Make room for fits of up to `length` symbols."""
    cdef size_t n = length + 1
    cdef Arena arena
    open_arena(&arena, &p.memory, 5, n * (3 * sizeof(int32_t) + sizeof(uint8_t) + sizeof(double)))
    p.positions, p.moved, p.distinct = take(&arena, n), take(&arena, n), take(&arena, n)
    p.history = <uint8_t*>take_items(&arena, n, sizeof(uint8_t))
    p.price = <double*>take_items(&arena, n, sizeof(double))
    return 0


cdef void release_pruner(Pruner* p) noexcept nogil:
    release(&p.memory)
    release(&p.store.context_memory)
    release(&p.store.successor_memory)


cdef inline double add_context(Pruner* p, int32_t symbol, int32_t begin, int32_t end) except -1 nogil:
    """Store the context of positions[begin:end], and price them under it. Returns their bits."""
    cdef int32_t i, successor, kinds = 0
    cdef double bits = 0, total = lg(end - begin)
    for i in range(begin, end):
        successor = p.text[p.positions[i]]
        p.distinct[kinds] = successor
        kinds += p.tally[successor] == 0
        p.tally[successor] += 1
    for i in range(begin, end):
        p.price[p.positions[i]] = total - lg(p.tally[p.text[p.positions[i]]])

    cdef Store* store = &p.store
    make_room(store, kinds)
    store.contexts[store.context_count] = Context(
        symbol, 1, <int32_t>(store.successor_count - p.first_successor), kinds, 0, 0
    )
    store.context_count += 1
    for i in range(kinds):
        successor = p.distinct[i]
        store.successors[store.successor_count + i] = Successor(successor, p.tally[successor])
        bits += p.tally[successor] * (total - lg(p.tally[successor]))
        p.tally[successor] = 0
    store.successor_count += kinds
    return bits


cdef inline double probability_bits(int32_t kinds, int32_t among, int32_t count) noexcept nogil:
    """The bits that say which of the parent's successors occur, and how often to a precision of 1/√count."""
    cdef double bits = lg(kinds) + lg(kinds + 1) + 0.5 * (kinds - 1) * lg(count)
    cdef int32_t i
    for i in range(min(kinds, among - kinds)):
        bits += lg(among - i) - lg(i + 1)
    return bits


cdef inline int32_t group_by_earlier(Pruner* p, int32_t begin, int32_t end, int32_t back) noexcept nogil:
    """Group positions by the symbol `back` places before, and drop those without. Returns the new end."""
    cdef int32_t i, position, symbol, count, kinds = 0, kept = 0, filled = begin
    for i in range(begin, end):
        position = p.positions[i]
        if p.history[position] >= back:
            symbol = p.text[position - back]
            p.moved[kept], p.distinct[kinds] = position, symbol
            kept += 1
            kinds += p.tally[symbol] == 0
            p.tally[symbol] += 1
    for i in range(kinds):
        count = p.tally[p.distinct[i]]
        p.tally[p.distinct[i]] = filled
        filled += count
    for i in range(kept):
        symbol = p.text[p.moved[i] - back]
        p.positions[p.tally[symbol]] = p.moved[i]
        p.tally[symbol] += 1
    for i in range(kinds):
        p.tally[p.distinct[i]] = 0
    return filled


cdef double extend(Pruner* p, int32_t begin, int32_t end, int32_t length, double bits) except -1 nogil:
    """Keep the extensions of the last stored context that pay, and return what they save.

    That context has `length` symbols, and codes positions[begin:end] in `bits`.
    """
    cdef double least_cost = p.name_bits + 1
    if length == p.depth or bits <= least_cost:
        return 0
    check_cancelled(p.cancelled)
    cdef Store* store = &p.store
    cdef size_t contexts, successors, parent = store.context_count - 1
    cdef int32_t start, symbol, back = length + 1
    cdef double before, after, saved, total = 0
    cdef Context* child

    end = group_by_earlier(p, begin, end, back)
    while begin < end:
        start, symbol, before = begin, p.text[p.positions[begin] - back], 0
        while begin < end and p.text[p.positions[begin] - back] == symbol:
            before += p.price[p.positions[begin]]
            begin += 1
        if before <= least_cost:  # even a perfect prediction would not pay
            continue
        contexts, successors = store.context_count, store.successor_count
        after = add_context(p, symbol, start, begin)
        child = &store.contexts[contexts]
        child.context_bits = p.name_bits + (child.kinds > 1)  # with one successor, it has no children to end
        child.probability_bits = probability_bits(child.kinds, store.contexts[parent].kinds, begin - start)
        saved = before - after - child.context_bits - child.probability_bits
        if saved + after > TOLERANCE:
            saved += extend(p, start, begin, back, after)
        if saved > TOLERANCE:
            total += saved
        else:
            store.context_count, store.successor_count = contexts, successors
    store.contexts[parent].size = <int32_t>(store.context_count - parent)
    return total


cdef int fit_tree(Pruner* p, const int32_t* text, const uint8_t* cuts, int32_t n) except -1 nogil:
    """Add the sequence's tree to the store."""
    cdef int32_t i, history = 0
    cdef size_t c, root = p.store.context_count
    check_cancelled(p.cancelled)
    for i in range(n):
        if cuts != NULL and cuts[i]:
            history = 0
        p.positions[i], p.history[i] = i, <uint8_t>history
        history = min(history + 1, p.depth)
    p.text, p.first_successor = text, p.store.successor_count

    cdef double bits = add_context(p, -1, 0, n)
    p.name_bits = 1 + lg(p.store.contexts[root].kinds)
    bits -= extend(p, 0, n, 0, bits)
    p.model_bits = 0
    for c in range(root + 1, p.store.context_count):
        p.model_bits += p.store.contexts[c].context_bits + p.store.contexts[c].probability_bits
    p.data_bits = max(0.0, bits - p.model_bits)
    return 0
