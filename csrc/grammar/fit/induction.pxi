# Greedy grammar induction (§4.1): replace the best repeat by a rule until none shortens the code.
#
# Needs model.pxi, code_length.pxi, mask_search.pxi and suffix_search.pxi.

from libc.math cimport log2
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memmove

from common.buffers cimport Arena, Buffer, open_arena, release, reserve, take, take_items
from common.cancel cimport CancelFlag, check_cancelled


cdef enum:
    BOUNDARY = -0x7FFFFFFF  # the code of a boundary's symbol, below that of any rule
    SHORTEST_WITH_A_RULE = 8  # and only if its halves are equal, as in abcdabcd; the tests try them all


cdef struct Inducer:
    FitSettings settings
    CancelFlag cancelled
    int32_t capacity  # the most symbols and boundaries in a fit
    Residual residual
    Pool pool
    Candidate best
    SuffixSearch search
    Buffer per_symbol  # scratch: masks during a search, and bits after it

    int32_t* symbol_of  # per code: its symbol in this fit; all 0 between fits
    int32_t* code  # per symbol: how `Rules` writes it
    int32_t rules
    int32_t* start  # as in `Rules`
    int32_t* symbol  # the bodies, in this fit's symbols
    double* saved  # per rule: its gain
    Buffer memory


cdef int prepare_inducer(Inducer* inducer, size_t length) except -1 nogil:
    """Make room for fits of up to `length` symbols and boundaries, under the settings that it has."""
    # Each rule shortens the residual by two or more, and adds at most one to the pool's total.
    cdef size_t i, n = length + 2, symbols = n + n // 2
    cdef size_t size = (symbols + n) * sizeof(double)
    size += (3 * symbols + 3 * n) * sizeof(int32_t)
    cdef Arena arena
    open_arena(&arena, &inducer.memory, 8, size)
    cdef double* xlogx = <double*>take_items(&arena, symbols, sizeof(double))
    inducer.saved = <double*>take_items(&arena, n, sizeof(double))
    inducer.pool.count = take(&arena, symbols)
    inducer.code = take(&arena, symbols)
    inducer.symbol = take(&arena, symbols)
    inducer.start = take(&arena, n)
    inducer.best.starts = take(&arena, n)
    inducer.residual.text = take(&arena, n) + 1

    inducer.capacity = <int32_t>length
    xlogx[0] = 0
    for i in range(1, symbols):
        xlogx[i] = i * log2(<double>i)
    inducer.pool.xlogx = xlogx
    return prepare_suffix_search(&inducer.search, length, symbols, inducer.settings.repeat_candidates)


cdef void release_inducer(Inducer* inducer) noexcept nogil:
    release(&inducer.memory)
    release(&inducer.per_symbol)
    release(&inducer.search.memory)


cdef inline bint load_in_order(Inducer* inducer, const int32_t* codes, int32_t n) noexcept nogil:
    """Make symbol c + 1 of each code c, if the codes are so small that they need no new numbers."""
    cdef int32_t* text = inducer.residual.text
    cdef int32_t* count = inducer.pool.count
    cdef int32_t i, largest = 0
    for i in range(n):
        largest |= codes[i]  # an upper bound, which vectorises where a maximum does not
        text[i] = codes[i] + 1
    if largest >= n:
        return False
    for i in range(largest + 1):
        inducer.code[i + 1], count[i + 1] = i, 0
    for i in range(n):
        count[codes[i] + 1] += 1
    inducer.residual.length, inducer.residual.symbols = n, largest + 2
    return True


cdef inline void load_renumbered(
    Inducer* inducer, const int32_t* codes, const uint8_t* cuts, int32_t n
) noexcept nogil:
    """Number the symbols as they first appear."""
    cdef int32_t* text = inducer.residual.text
    cdef int32_t* count = inducer.pool.count
    cdef int32_t* symbol_of = inducer.symbol_of
    cdef int32_t i, symbol, length = 0, symbols = 1
    cdef bint is_new

    for i in range(n):
        if cuts != NULL and i and cuts[i]:
            inducer.code[symbols] = BOUNDARY
            text[length] = symbols
            length += 1
            symbols += 1
        # Prepare the next symbol whether or not this code needs it: a branch would be unpredictable.
        inducer.code[symbols] = codes[i]
        count[symbols] = 0
        is_new = symbol_of[codes[i]] == 0
        symbol = symbol_of[codes[i]] | (symbols & -is_new)
        symbols += is_new
        symbol_of[codes[i]] = text[length] = symbol
        count[symbol] += 1
        length += 1
    for i in range(n):
        symbol_of[codes[i]] = 0
    inducer.residual.length, inducer.residual.symbols = length, symbols


cdef inline void load(Inducer* inducer, const int32_t* codes, const uint8_t* cuts, int32_t n) noexcept nogil:
    """Start a fit with no rules. Unless `cuts` is NULL, cuts[i] puts a boundary before codes[i]."""
    # Symbols' numbers can break the ties of a long fit, but never those of a short one.
    if cuts != NULL or n > 128 or not load_in_order(inducer, codes, n):
        load_renumbered(inducer, codes, cuts, n)
    (inducer.residual.text - 1)[0] = inducer.residual.text[inducer.residual.length] = 0
    inducer.pool.total = n
    inducer.rules = inducer.start[0] = 0


cdef inline int32_t* next_body(const Inducer* inducer) noexcept nogil:
    return inducer.symbol + inducer.start[inducer.rules]


cdef inline int32_t record_rule(Inducer* inducer) noexcept nogil:
    """Make a rule of the best candidate, whose pattern is in `next_body`. Returns its name."""
    cdef const Candidate* best = &inducer.best
    cdef int32_t* pattern = next_body(inducer)
    cdef int32_t name = inducer.residual.symbols

    inducer.saved[inducer.rules] = gain(&inducer.pool, pattern, best.length, best.copies)
    add_rule(&inducer.pool, pattern, best.length, best.copies, name)
    inducer.code[name] = ~inducer.rules
    inducer.start[inducer.rules + 1] = inducer.start[inducer.rules] + best.length
    inducer.rules += 1
    inducer.residual.symbols += 1
    return name


cdef inline void apply_best(Inducer* inducer) noexcept nogil:
    """Put a new rule's name in place of the best candidate's copies."""
    cdef const Candidate* best = &inducer.best
    cdef int32_t* text = inducer.residual.text
    cdef int32_t copy, end, until, name, length = best.starts[0]

    memcpy(next_body(inducer), text + length, best.length * sizeof(int32_t))
    name = record_rule(inducer)
    for copy in range(best.copies):
        end = best.starts[copy] + best.length
        until = best.starts[copy + 1] if copy + 1 < best.copies else inducer.residual.length
        text[length] = name
        memmove(text + length + 1, text + end, (until - end) * sizeof(int32_t))
        length += 1 + until - end
    text[length] = 0
    inducer.residual.length = length


cdef int induce(Inducer* inducer) except -1 nogil:
    """Finish the fit by the exact method. The grammar stays in `inducer` until the next is loaded."""
    cdef const FitSettings* settings = &inducer.settings
    cdef Residual* residual = &inducer.residual
    cdef Pool* pool = &inducer.pool
    cdef Candidate* best = &inducer.best

    # The mask search tries every repeat at full length, so it serves only where the settings limit neither.
    cdef int32_t uncut = min(settings.repeat_candidates, settings.repeat_length) + 1
    # Each rule adds one symbol, and shortens the residual by two or more.
    cdef size_t symbols = <size_t>residual.symbols + residual.length // 2 + 1
    cdef void* where = reserve(&inducer.per_symbol, symbols * sizeof(wide_mask))
    cdef RepeatedPairs pairs
    pairs.count = -1

    while residual.length >= 4:
        check_cancelled(inducer.cancelled)
        clear_candidate(best)
        if residual.length > min(uncut, <int32_t>(8 * sizeof(wide_mask))):
            search_suffixes(settings, residual, pool, best, inducer.rules, &inducer.search, inducer.cancelled)
        elif residual.length > 64:
            search_masks[wide_mask](settings, residual, pool, best, inducer.rules, &pairs, <wide_mask*>where)
        else:
            search_masks[narrow_mask](
                settings, residual, pool, best, inducer.rules, &pairs, <narrow_mask*>where
            )
        if best.copies == 0:
            break
        apply_best(inducer)
    return 0


cdef int price_code(Inducer* inducer, double* model_bits, double* data_bits) except -1 nogil:
    """The two parts of the last fit's code."""
    cdef const Residual* residual = &inducer.residual
    cdef double* bits = <double*>reserve(&inducer.per_symbol, residual.symbols * sizeof(double))
    cdef double model = 0, data = 0
    cdef int32_t i
    for i in range(1, residual.symbols):  # one logarithm per symbol, not per occurrence
        bits[i] = 0
        if inducer.code[i] != BOUNDARY and inducer.pool.count[i]:
            bits[i] = symbol_bits(&inducer.pool, i)
    for i in range(inducer.start[inducer.rules]):
        model += bits[inducer.symbol[i]]
    for i in range(residual.symbols - inducer.rules, residual.symbols):
        model += bits[i]
    for i in range(residual.length):
        data += bits[residual.text[i]]
    model_bits[0], data_bits[0] = model, data
    return 0


cdef inline int32_t export(
    const Inducer* inducer, const int32_t* symbols, int32_t n, int32_t* out
) noexcept nogil:
    """Write this fit's symbols as `Rules` does, leaving out boundaries. Returns how many."""
    cdef int32_t i, written = 0
    for i in range(n):
        if inducer.code[symbols[i]] != BOUNDARY:
            out[written] = inducer.code[symbols[i]]
            written += 1
    return written
