# The best-ranked repeats of a long residual, without a suffix sort.
#
# Only a few hundred repeats are kept, and in ordinary text those are short and frequent. So this descends
# the suffix tree from the pairs, splitting their occurrences by the next symbol, and leaves out each subtree
# in which no repeat can outrank the worst one kept so far. It meets the others in the order of
# `rank_repeats`, and so leaves the very same heap. Where long repeats abound it gives up, and the suffixes
# must be sorted.
#
# Needs model.pxi, suffix_search.pxi and pair_index.pxi.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from common.cancel cimport check_cancelled
from common.hashing cimport GOLDEN


cdef enum:
    WINDOW = 8  # symbols that are hashed to tell occurrences apart: one word of `low_bytes`
    STEPS_PER_SYMBOL = 12  # the budget: at about this many visits to occurrences, a sort would be done
    MOST_SPLITS = 256  # nested ones, which bounds the stack


cdef struct Descent:
    const Residual* residual
    const uint8_t* low_bytes  # of its symbols; four times as many of these stay in the cache
    Repeat* kept  # as in SuffixSearch
    int32_t size
    int32_t room
    int64_t steps  # what is left of the budget; below 0, the descent has given up
    int32_t* order  # the occurrences of each repeat are a range of this, ascending until it is split
    int32_t* branch_end  # per index of `order` at which a branch begins
    int32_t* tally  # per symbol; all 0 between uses
    int32_t* keys  # scratch, per occurrence
    int32_t* copy  # the same
    int32_t* table  # scratch, four per symbol of the residual


cdef inline bint sorts_before(int32_t a, int32_t b) noexcept nogil:
    """Whether symbol a comes before another symbol b, once `residual_to_bytes` has written them."""
    while a >= 128 and b >= 128 and (a ^ b) & 127 == 0:
        a, b = a >> 7, b >> 7
    return (a if a < 128 else 128 | a & 127) < (b if b < 128 else 128 | b & 127)


cdef int compare_symbols(const void* a, const void* b) noexcept nogil:
    cdef int32_t x = (<const int32_t*>a)[0], y = (<const int32_t*>b)[0]
    return 0 if x == y else -1 if sorts_before(x, y) else 1


cdef bint may_rank(Descent* descent, const int32_t* at, int32_t found, int32_t depth) noexcept nogil:
    """Whether a repeat at some of these positions, which share `depth` symbols, might be kept.

    One that has at most r occurrences needs a depth of weight / (r − 1), so they agree in the window that
    ends there. Counting equal windows lowers r, which asks for a greater depth, and so on.
    """
    if descent.size < descent.room:
        return True
    cdef uint64_t window
    cdef int32_t* table = descent.table
    cdef int32_t* slots = descent.keys
    cdef int64_t needed, least_weight = weight(&descent.kept[0]), length = descent.residual.length
    cdef int32_t i, shift, left, most = found
    while most >= 2:
        needed = least_weight // (most - 1)
        if needed < <int64_t>depth + WINDOW - 2:
            return True  # too near: many would agree by chance
        while found and at[found - 1] + needed > length:
            found -= 1
        if found < 2:
            break
        descent.steps -= found
        shift = 62
        while <int64_t>1 << (64 - shift) <= min(4 * <int64_t>found, 2 * length):
            shift -= 1
        memset(table, 0, sizeof(int32_t) << (64 - shift))
        for i in range(found):
            memcpy(&window, descent.low_bytes + at[i] + needed - WINDOW, WINDOW)
            slots[i] = <int32_t>(window * GOLDEN >> shift)
        for i in range(found):  # apart from the loop above, whose scattered reads then overlap
            table[slots[i]] += 1
        most = left = 0
        for i in range(found):
            most = max(most, table[slots[i]])
            descent.copy[left] = at[i]
            left += table[slots[i]] >= 2
        at, found, depth = descent.copy, left, <int32_t>needed
    return False


cdef int32_t split_occurrences(Descent* descent, int32_t begin, int32_t end, int32_t depth) noexcept nogil:
    """Group a range of `order` by the symbol at `depth`. Returns the end of the groups of two or more."""
    cdef const int32_t* text = descent.residual.text + depth
    cdef int32_t* at = descent.order + begin
    cdef int32_t* tally = descent.tally
    cdef int32_t* keys = descent.keys
    cdef int32_t* symbols = descent.table
    cdef int32_t i, count, found = end - begin, branches = 0, filled = begin
    cdef bint is_alone
    descent.steps -= found
    memcpy(descent.copy, at, found * sizeof(int32_t))
    for i in range(found):
        keys[i] = text[at[i]]
    for i in range(found):
        symbols[branches] = keys[i]
        tally[keys[i]] += 1
        branches += tally[keys[i]] == 2

    qsort(symbols, branches, sizeof(int32_t), compare_symbols)
    for i in range(branches):
        count, tally[symbols[i]] = tally[symbols[i]], ~filled  # from here on, this is ~ its next index
        descent.branch_end[filled] = filled + count
        filled += count
    for i in range(found):
        count = tally[keys[i]]
        is_alone = count > 0
        end -= is_alone
        descent.order[end if is_alone else ~count] = descent.copy[i]
        tally[keys[i]] = count - 1
    for i in range(branches):
        tally[symbols[i]] = 0
    return filled


cdef void descend(Descent* descent, int32_t begin, int32_t end, int32_t depth, int32_t splits) noexcept nogil:
    """Keep the best of the repeats whose occurrences lie in this range, which shares `depth` symbols."""
    cdef const int32_t* at = descent.order + begin
    cdef int32_t branches_end, branch, branch_end, found = end - begin
    if splits == MOST_SPLITS:
        descent.steps = -1
    while descent.steps >= 0 and all_agree(descent.residual.text + depth, at, found):
        descent.steps -= found
        depth += 1
    if descent.steps < 0:
        return
    cdef Repeat repeat = Repeat(depth, begin, end, at[0])
    branch, branches_end = begin, split_occurrences(descent, begin, end, depth)
    while branch < branches_end and descent.steps >= 0:
        branch_end = descent.branch_end[branch]
        if may_rank(descent, descent.order + branch, branch_end - branch, depth + 1):
            descend(descent, branch, branch_end, depth + 1, splits + 1)
        branch = branch_end
    descent.size = keep_best(descent.kept, descent.size, descent.room, &repeat)


cdef int32_t* list_symbols(int32_t* out, int64_t low_bits, int64_t unit, int32_t symbols) noexcept nogil:
    """Write the symbols that are `low_bits` modulo `unit` as `sorts_before` orders them. Returns the end."""
    cdef int64_t digit
    for digit in range(unit > 1, min(128, (symbols - low_bits + unit - 1) // unit)):
        out[0] = <int32_t>(low_bits + digit * unit)
        out += 1
    for digit in range(128):
        if low_bits + (digit + 128) * unit >= symbols:
            break
        out = list_symbols(out, low_bits + digit * unit, 128 * unit, symbols)
    return out


cdef inline bint looks_periodic(const Residual* residual, const Pair* pair) noexcept nogil:
    """Whether two neighbouring occurrences of a frequent pair go on alike for longer than a descent can."""
    if pair.listed < 4 * MOST_SPLITS:  # with that many, the text does not end within the comparison
        return False
    cdef const int32_t* at = pair.at + pair.listed // 2
    return memcmp(residual.text + at[0], residual.text + at[1], MOST_SPLITS * sizeof(int32_t)) == 0


cdef int32_t find_top_repeats(const PairIndex* index, int32_t* order, uint8_t* low_bytes) except -2 nogil:
    """Fill `search.kept` from a fresh index. Returns how many, or -1 on giving up.

    The repeats' ranges are those of `order`. That and `low_bytes` have room for the residual; all other
    memory is what the index has no use for until its first rule.
    """
    cdef Inducer* inducer = index.inducer
    cdef SuffixSearch* search = &inducer.search
    cdef int32_t* numbers = inducer.best.starts
    cdef const Pair* pair
    cdef int32_t i, filled = 0
    cdef Descent descent = Descent(
        &inducer.residual, low_bytes, search.kept, 0, inducer.settings.repeat_candidates,
        STEPS_PER_SYMBOL * <int64_t>inducer.residual.length,
        order, index.unused, index.tally, index.ends, index.due, <int32_t*>search.nested,
    )
    cdef const int32_t* text = inducer.residual.text
    for i in range(index.count):
        if looks_periodic(&inducer.residual, &index.pairs[i]):
            return -1  # at once: spending the budget first would add half to the fit of a long run
    for i in range(inducer.residual.length):
        low_bytes[i] = <uint8_t>text[i]
    list_symbols(descent.table, 0, 1, inducer.residual.symbols)
    sort_pairs(index, descent.table, numbers, descent.copy)
    for i in range(index.count):
        check_cancelled(inducer.cancelled)
        pair = &index.pairs[numbers[i]]
        if may_rank(&descent, pair.at, pair.listed, 2):
            memcpy(order + filled, pair.at, pair.listed * sizeof(int32_t))
            descend(&descent, filled, filled + pair.listed, 2, 0)
            filled += pair.listed
        if descent.steps < 0:
            return -1
    for i in range(descent.size):
        if search.kept[i].depth >= inducer.settings.repeat_length:
            return -1  # cutting it takes its neighbours in the sorted order
    return descent.size
