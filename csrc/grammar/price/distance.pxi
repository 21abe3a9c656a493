# The edits between two rule bodies.
#
# Needs no other include.

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcmp, memset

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
    SHIFTS = 32  # how many `distances_to` tries at once
    PADDING = 2 * SHIFTS  # bytes around each body


cdef struct Targets:
    # A whole's anonymised rules, to each of which an alignment needs the distance of each rule of a part.
    Rules rules
    const Metric* metric
    uint8_t* padded  # each body as bytes between zeros; NULL if the bodies or the metric do not allow that


cdef uint8_t[2 * SHIFTS] ALLOWED  # ones, then zeros: a window on it keeps the first so many shifts
memset(ALLOWED, 0xFF, SHIFTS)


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
    if x_length == y_length and memcmp(x, y, x_length * sizeof(int32_t)) == 0:  # partners mostly are equal
        return 0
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


cdef inline size_t padded_size(const Rules* rules) noexcept nogil:
    return rules.start[rules.count] + <size_t>rules.count * PADDING


cdef inline Targets targets_of(Rules anonymous, const Metric* metric, uint8_t* padded) noexcept nogil:
    """`padded` has room for `padded_size` bytes."""
    cdef bint fits = not metric.levenshtein and 2 * metric.slide < SHIFTS
    cdef int32_t r, i
    if fits:
        memset(padded, 0, padded_size(&anonymous))
        for r in range(anonymous.count):
            fits &= body_length(&anonymous, r) < 128  # each place saves up to 2, and a byte holds the sum
            for i in range(anonymous.start[r], anonymous.start[r + 1]):
                fits &= anonymous.symbol[i] < 253
                padded[<size_t>r * PADDING + metric.slide + i] = <uint8_t>(<size_t>anonymous.symbol[i] + 2)
    if not fits:
        padded = NULL
    return Targets(anonymous, metric, padded)


cdef inline int32_t distance_to(
    const Targets* targets, int32_t r, const int32_t* y, int32_t m
) noexcept nogil:
    """`distance` from an anonymised body to target r.

    With a byte for each shift, these loops compile to a few vector instructions per symbol of y.
    """
    cdef int32_t n = body_length(&targets.rules, r), slide = targets.metric.slide
    if targets.padded == NULL:
        return distance(body(&targets.rules, r), n, y, m, targets.metric)
    cdef const uint8_t* facing = targets.padded + targets.rules.start[r] + <size_t>r * PADDING
    cdef uint8_t[SHIFTS] saved
    cdef uint8_t symbol, most = 0
    cdef const uint8_t* allowed = &ALLOWED[SHIFTS - 1 - 2 * slide]
    cdef size_t j, shift
    memset(saved, 0, SHIFTS)
    for j in range(<size_t>min(m, n + slide)):
        symbol = <uint8_t>(min(y[j], 253) + 2)
        for shift in range(<size_t>SHIFTS):
            saved[shift] += (facing[j + shift] != 0) + (facing[j + shift] == symbol)
    for shift in range(<size_t>SHIFTS):
        symbol = saved[shift] & allowed[shift]
        most = max(most, symbol)
    return n + m - most
