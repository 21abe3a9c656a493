# The edits between two rule bodies.
#
# Needs no other include.

from libc.stdint cimport int32_t

from common.cancel cimport CancelFlag, is_cancelled
from grammar.rules cimport Rules, body, body_length


cdef struct Metric:
    int32_t slide
    bint levenshtein  # use the full edit distance, and not the sliding one
    CancelFlag cancelled


cdef enum:
    # How far the two bodies may drift apart. No body of a piece of 4,096 symbols is longer, so up to
    # there the distance is exact; beyond, this keeps the time linear.
    DRIFT = 2048
    UNREACHED = -2


cdef int32_t levenshtein(
    const int32_t* x, int32_t n, const int32_t* y, int32_t m, CancelFlag cancelled
) noexcept nogil:
    """The fewest insertions, deletions and replacements, by Ukkonen's furthest-reaching diagonals.

    It is near-linear for bodies that are alike. Once cancelled it returns early, so check for that after.
    """
    if n > m:
        x, n, y, m = y, m, x, n
    cdef int32_t beyond = max(0, m - n - DRIFT)
    m -= beyond

    # reach[k]: the longest prefix of x that the edits so far turn into the prefix of y that is k longer.
    cdef int32_t[2 * DRIFT + 3] diagonals
    cdef int32_t* reach = &diagonals[DRIFT + 1]
    cdef int32_t edits, k, i, low, below, goal = m - n
    for k in range(-min(n, DRIFT) - 1, min(m, DRIFT) + 2):
        reach[k] = UNREACHED
    reach[0] = -1

    # m edits always do, so a diagonal matters only while the goal is fewer than that away in all.
    for edits in range(m):
        if is_cancelled(cancelled):
            break
        low = max(-min(edits, n, DRIFT), goal - (m - 1 - edits))
        below = reach[low - 1]
        for k in range(low, min(edits, DRIFT, goal + (m - 1 - edits)) + 1):
            i = min(max(below, reach[k] + 1, reach[k + 1] + 1), n, m - k)
            while i < n and i + k < m and x[i] == y[i + k]:
                i += 1
            below, reach[k] = reach[k], i
        if reach[goal] == n:
            return edits + beyond
    return m + beyond


cdef inline int32_t sliding_distance(
    const int32_t* x, int32_t x_length, const int32_t* y, int32_t y_length, int32_t slide
) noexcept nogil:
    """The fewest places that differ as y slides along x, a symbol against nothing included."""
    cdef int32_t shift, i, begin, end, saved, most = 0
    for shift in range(max(-slide, 1 - y_length), min(slide, x_length - 1) + 1):
        begin = max(0, shift)
        end = min(x_length, y_length + shift)
        saved = end - begin  # two symbols that face each other are one place
        if 2 * saved > most:
            for i in range(begin, end):
                saved += x[i] == y[i - shift]
            most = max(most, saved)
    return x_length + y_length - most


cdef inline int32_t distance(
    const int32_t* x, int32_t x_length, const int32_t* y, int32_t y_length, const Metric* metric
) noexcept nogil:
    if metric.levenshtein:
        return levenshtein(x, x_length, y, y_length, metric.cancelled)
    return sliding_distance(x, x_length, y, y_length, metric.slide)


cdef inline void rename(
    const int32_t* symbols, int32_t n, const int32_t* partner, int32_t* out
) noexcept nogil:
    """Write a part's symbols with each rule called by its partner's name."""
    cdef int32_t i
    for i in range(n):
        out[i] = symbols[i] if symbols[i] >= 0 else ~partner[~symbols[i]]


cdef inline Rules anonymised(const Rules* rules, int32_t* out) noexcept nogil:
    """The rules with all names made equal. No renaming brings two bodies closer than that."""
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        out[i] = max(rules.symbol[i], -1)
    return Rules(rules.count, rules.start, out)


cdef inline int32_t rule_distance(
    const Rules* whole, int32_t r, const Rules* part, int32_t j, const Metric* metric
) noexcept nogil:
    return distance(body(whole, r), body_length(whole, r), body(part, j), body_length(part, j), metric)
