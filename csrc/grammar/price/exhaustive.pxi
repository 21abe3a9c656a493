# The best of all renamings of a small grammar, by branch and bound.
#
# A body cites only earlier rules, so when partners are chosen in order, each choice fixes that rule's
# distance at once. Choices are tried in ascending order and only a strictly better total is kept,
# which finds the lexicographically first of the best renamings.
#
# Needs distance.pxi.

from libc.stdint cimport INT32_MAX, int32_t, uint32_t
from libc.string cimport memcpy

from grammar.rules cimport Rules, body, body_length, cites_a_rule


cdef enum:
    MOST_EXHAUSTIVE = 9


cdef struct Renamings:
    const Rules* whole
    const Rules* part
    const Metric* metric
    int32_t* renamed  # scratch for one body
    # A rule's excess is its distance to its partner less the cost of writing that partner afresh.
    int32_t[MOST_EXHAUSTIVE][MOST_EXHAUSTIVE] least_excess  # [part's rule][whole's rule], any renaming
    int32_t[MOST_EXHAUSTIVE + 1] least_from  # a bound on the excess of the part's rules from here on
    bint[MOST_EXHAUSTIVE] whole_cites
    bint[MOST_EXHAUSTIVE] part_cites
    int32_t[MOST_EXHAUSTIVE] trial
    int32_t best_excess
    int32_t* partner


cdef void extend_renaming(
    Renamings* search, int32_t j, int32_t excess, uint32_t taken, int32_t empty_rules
) noexcept nogil:
    """Try every partner for the part's rule j, given those of the rules before it."""
    cdef int32_t r, added, length, n = search.whole.count
    if j == search.part.count:
        search.best_excess = excess
        memcpy(search.partner, search.trial, j * sizeof(int32_t))
        return

    cdef int32_t bound = excess + search.least_from[j + 1]
    for r in range(n):
        added = search.least_excess[j][r]
        if taken >> r & 1 or bound + added >= search.best_excess:
            continue
        if search.part_cites[j] and search.whole_cites[r]:  # only then do names matter
            length = body_length(search.part, j)
            rename(body(search.part, j), length, search.trial, search.renamed)
            added = distance(
                body(search.whole, r), body_length(search.whole, r), search.renamed, length, search.metric
            ) - body_length(search.whole, r)
            if bound + added >= search.best_excess:
                continue
        search.trial[j] = r
        extend_renaming(search, j + 1, excess + added, taken | 1u << r, empty_rules)

    # The empty rules that pad the whole are all alike, so one stands for them.
    if empty_rules and bound < search.best_excess:
        search.trial[j] = n
        extend_renaming(search, j + 1, excess, taken, empty_rules - 1)


cdef void align_exhaustively(
    const Rules* whole, const Rules* part, const Targets* targets, const Rules* anonymous_part,
    int32_t padded, int32_t* renamed, int32_t* partner,
) noexcept nogil:
    """Give each rule of the part a partner; `whole.count` is none. Both count as `padded` rules."""
    cdef Renamings search
    cdef int32_t j, r, least, empty_rules = padded - whole.count
    search.whole = whole
    search.part = part
    search.metric = targets.metric
    search.renamed = renamed
    search.partner = partner
    search.best_excess = INT32_MAX

    for r in range(whole.count):
        search.whole_cites[r] = cites_a_rule(whole, r)
    search.least_from[part.count] = 0
    for j in range(part.count - 1, -1, -1):
        search.part_cites[j] = cites_a_rule(part, j)
        least = 0 if empty_rules else INT32_MAX
        for r in range(whole.count):
            search.least_excess[j][r] = (
                distance_to(targets, r, body(anonymous_part, j), body_length(part, j)) - body_length(whole, r)
            )
            least = min(least, search.least_excess[j][r])
        search.least_from[j] = search.least_from[j + 1] + least
    extend_renaming(&search, 0, 0, 0, empty_rules)
