# Better partners by local search on the join's true price: the edits of all parts together, each rule's
# capped at its length. The paper's alignments see one part at a time, and descriptors see no edits at all.
#
# A swap gives a part's rule another name, and hands its old one, if any, to the rule that had that name.
# Swaps are tried by part, rule and name, and kept if they save an edit, until none does.
#
# Needs distance.pxi and sparse.pxi.

from libc.stdint cimport INT32_MAX, int32_t, uint64_t
from libc.stdlib cimport abs

from common.buffers cimport Arena, Buffer, open_arena, take
from common.cancel cimport check_cancelled
from grammar.rules cimport Rules, body, body_length


cdef enum:
    # Limits that keep the search near-linear where the alignment is sparse.
    SPARSE_SWEEPS = 4
    SPARSE_SYMBOLS = 512  # the most symbols in the bodies that one side of a swap rewrites
    SPARSE_NAMES = MOST_KEYS * TRIED_PER_KEY + 32


cdef struct Refiner:
    const Rules* whole
    const Rules* part
    const Metric* metric
    int32_t* partner  # per rule of the part; `whole.count` is none
    int32_t* needed  # per rule of the part: the edits from it to its partner
    int32_t* owner  # per rule of the whole: its partner in this part, or -1
    int32_t* without_part  # per rule of the whole: its edits without this part
    # Renaming rule j changes the rules affected[first[j]:first[j + 1]]: itself, then those that cite it.
    int32_t* first
    int32_t* affected
    int32_t* weight  # per rule of the part: the symbols of those rules, or just over SPARSE_SYMBOLS
    int32_t* changed  # the rules that the present swap affects, and their edits after it
    int32_t* trial
    int32_t* renamed


cdef void list_affected(Refiner* search) noexcept nogil:
    cdef const Rules* part = search.part
    cdef int32_t* latest = search.trial  # per rule: the last one seen to cite it
    cdef int32_t* end = search.changed
    cdef int32_t i, j, cited, filling
    for filling in range(2):  # count, then write
        for j in range(part.count):
            search.first[j + 1] = search.first[j] + end[j] if filling else 0
            end[j], latest[j], search.weight[j] = search.first[j], -1, 0
        for j in range(part.count):
            for i in range(part.start[j] - 1, part.start[j + 1]):
                cited = j if i < part.start[j] else ~part.symbol[i]
                if cited >= 0 and latest[cited] != j:
                    latest[cited] = j
                    if filling:
                        search.affected[end[cited]] = j
                    end[cited] += 1
                    search.weight[cited] = min(
                        search.weight[cited] + body_length(part, j), SPARSE_SYMBOLS + 1
                    )


cdef inline int32_t edits_from(Refiner* search, int32_t j) noexcept nogil:
    cdef int32_t r = search.partner[j], length = body_length(search.part, j)
    if r == search.whole.count:
        return 0
    if abs(body_length(search.whole, r) - length) >= body_length(search.whole, r):
        return body_length(search.whole, r)  # no better than afresh
    rename(body(search.part, j), length, search.partner, search.renamed)
    return distance(
        body(search.whole, r), body_length(search.whole, r), search.renamed, length, search.metric
    )


cdef inline int32_t saved_by(const Refiner* search, int32_t j, int32_t needed) noexcept nogil:
    cdef int32_t r = search.partner[j]
    return 0 if r == search.whole.count else max(0, search.without_part[r] - needed)


cdef inline int32_t list_changed(Refiner* search, int32_t j, int32_t rival) noexcept nogil:
    """Merge the two ascending lists of affected rules."""
    cdef int32_t a = search.first[j], b = 0, b_end = 0, left, right, count = 0
    if rival >= 0:
        b, b_end = search.first[rival], search.first[rival + 1]
    while a < search.first[j + 1] or b < b_end:
        left = search.affected[a] if a < search.first[j + 1] else INT32_MAX
        right = search.affected[b] if b < b_end else INT32_MAX
        search.changed[count] = min(left, right)
        count += 1
        a += left <= right
        b += right <= left
    return count


cdef bint try_swap(Refiner* search, int32_t j, int32_t r) noexcept nogil:
    """Call the part's rule j by the name r, if that saves edits."""
    cdef int32_t i, old = search.partner[j], rival = search.owner[r], gain = 0
    if r == old:
        return False
    cdef int32_t count = list_changed(search, j, rival)
    for i in range(count):
        gain -= saved_by(search, search.changed[i], search.needed[search.changed[i]])
    search.partner[j] = r
    if rival >= 0:
        search.partner[rival] = old
    for i in range(count):
        search.trial[i] = edits_from(search, search.changed[i])
        gain += saved_by(search, search.changed[i], search.trial[i])

    if gain <= 0:
        search.partner[j] = old
        if rival >= 0:
            search.partner[rival] = r
        return False
    search.owner[r], search.owner[old] = j, rival
    for i in range(count):
        search.needed[search.changed[i]] = search.trial[i]
    return True


cdef int32_t likely_names(Refiner* search, RuleIndex* index, int32_t j, int32_t* names) noexcept nogil:
    """Rules of the whole that look like rule j, or that stand where the rules citing it would have it."""
    cdef uint64_t[MOST_KEYS] keys
    cdef int32_t i, k, r, symbol, count = 0, length = body_length(search.part, j)
    rename(body(search.part, j), length, search.partner, search.renamed)
    for k in range(body_keys(search.renamed, length, keys)):
        count += unpaired_rules(index, keys[k], TRIED_PER_KEY, names + count)
    for k in range(search.first[j] + 1, search.first[j + 1]):
        r = search.partner[search.affected[k]]
        if r < search.whole.count:
            for i in range(min(body_length(search.whole, r), KEYED_SYMBOLS)):
                symbol = body(search.whole, r)[i]
                if symbol < 0 and count < SPARSE_NAMES:
                    names[count] = ~symbol
                    count += 1
    return count


cdef int sweep_part(Refiner* search, RuleIndex* index) except -1 nogil:
    """Try each swap once, or with an index only the likely and cheap ones. Returns whether any was kept."""
    cdef int32_t[SPARSE_NAMES] names
    cdef int32_t j, k, r
    cdef bint improved = False
    for j in range(search.part.count):
        check_cancelled(search.metric.cancelled)
        if index == NULL:
            for r in range(search.whole.count):
                improved |= try_swap(search, j, r)
        elif search.weight[j] <= SPARSE_SYMBOLS:
            for k in range(likely_names(search, index, j, names)):
                r = names[k]
                if search.owner[r] < 0 or search.weight[search.owner[r]] <= SPARSE_SYMBOLS:
                    improved |= try_swap(search, j, r)
    return improved


cdef int refine_partners(
    const Rules* whole, const Rules* parts, int32_t count, const Metric* metric, RuleIndex* index,
    int32_t* partners, int32_t* needed, Buffer* memory,
) except -1 nogil:
    """Improve `partners`, and keep `needed` in step. Both have an entry per rule, part after part."""
    cdef int32_t i, j, r, n = whole.count, rules = 0, symbols = 0, total = 0, sweeps = 0
    for i in range(count):
        rules, symbols = max(rules, parts[i].count), max(symbols, parts[i].start[parts[i].count])
        total += parts[i].count
    cdef size_t size = 2 * <size_t>n + 5 * <size_t>rules + 2 * <size_t>symbols + 3
    cdef Arena arena
    open_arena(&arena, memory, 8, size * sizeof(int32_t))
    cdef Refiner search
    search.whole, search.metric = whole, metric
    search.owner, search.without_part = take(&arena, n + 1), take(&arena, n + 1)  # the last is for none
    search.first, search.affected = take(&arena, rules + 1), take(&arena, rules + symbols)
    search.weight, search.renamed = take(&arena, rules), take(&arena, symbols)
    search.changed, search.trial = take(&arena, rules), take(&arena, rules)
    search.first[0] = search.without_part[n] = 0

    cdef int32_t offset
    cdef bint improved = True
    while improved and (index == NULL or sweeps < SPARSE_SWEEPS):
        improved, offset = False, 0
        sweeps += 1
        for i in range(count):
            search.part, search.partner, search.needed = &parts[i], partners + offset, needed + offset
            for r in range(n):
                search.owner[r], search.without_part[r] = -1, body_length(whole, r)
            for j in range(total):
                r = partners[j]
                if offset <= j < offset + parts[i].count:
                    search.owner[r] = j - offset
                else:
                    search.without_part[r] = min(search.without_part[r], needed[j])
            list_affected(&search)
            improved |= sweep_part(&search, index)
            offset += parts[i].count
    return 0
