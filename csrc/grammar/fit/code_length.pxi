# The two-part code (§D.1), and the order in which candidate rules win.
#
# Needs model.pxi.

from libc.math cimport log2
from libc.stdint cimport INT64_MAX, int32_t, int64_t


cdef double TIE = 1e-9  # gains this close are equal
cdef int64_t PAIR_WEIGHT = INT64_MAX  # pairs are met before any repeat


cdef inline double gain_on_total(const Pool* pool, int32_t m, int32_t k) noexcept nogil:
    """The terms of the gain that do not depend on which symbols the pattern holds."""
    return pool.xlogx[pool.total] - pool.xlogx[pool.total + m + 1 - k * (m - 1)] + pool.xlogx[k + 1]


cdef inline double gain(Pool* pool, const int32_t* pattern, int32_t m, int32_t k) noexcept nogil:
    """Bits saved by a rule for k disjoint copies of a pattern of m symbols.

    `requeue_pairs` estimates gains from an earlier k, which may be more than the counts now allow.
    """
    cdef const double* xlogx = pool.xlogx
    cdef double saved = gain_on_total(pool, m, k)
    cdef int32_t j, count
    for j in range(m):
        count = pool.count[pattern[j]]
        saved += xlogx[max(0, count - (k - 1))] - xlogx[count]
        pool.count[pattern[j]] = count - (k - 1)  # the pattern may hold this symbol again
    for j in range(m):
        pool.count[pattern[j]] += k - 1
    return saved


cdef inline double pair_gain(const Pool* pool, int32_t first, int32_t second, int32_t k) noexcept nogil:
    """`gain`, to the bit, for two different symbols that stand together k times."""
    cdef const double* xlogx = pool.xlogx
    cdef int32_t a = pool.count[first], b = pool.count[second]
    return gain_on_total(pool, 2, k) + (xlogx[a - (k - 1)] - xlogx[a]) + (xlogx[b - (k - 1)] - xlogx[b])


cdef inline double bounded_gain(
    Pool* pool, const Candidate* best, const int32_t* pattern, int32_t m, int32_t k
) noexcept nogil:
    """The gain, or 0 where a bound shows that the candidate loses, as most short and rare ones do."""
    # Each symbol of the pattern takes back at least k·log2(k), as when these are its only occurrences.
    if gain_on_total(pool, m, k) - m * pool.xlogx[k] < best.merit - 2 * TIE:
        return 0
    return gain(pool, pattern, m, k)


cdef inline void add_rule(
    Pool* pool, const int32_t* pattern, int32_t m, int32_t k, int32_t name
) noexcept nogil:
    cdef int32_t j
    for j in range(m):
        pool.count[pattern[j]] -= k - 1
    pool.count[name] = k + 1
    pool.total += m + 1 - k * (m - 1)


cdef inline double symbol_bits(const Pool* pool, int32_t symbol) noexcept nogil:
    return log2(<double>pool.total / pool.count[symbol])


cdef inline void clear_candidate(Candidate* best) noexcept nogil:
    """Start a search. No position comes before -1, so only a merit above TIE can win."""
    best.merit = 0
    best.position = -1
    best.copies = 0


cdef inline bint update_best(
    Candidate* best, double merit, int32_t position, int64_t weight, int32_t length, int32_t copies
) noexcept nogil:
    """Make this candidate the best if it wins; the caller then writes its starts.

    Ties go to the earlier position, then to the higher rank. Ranks are compared here so that
    searches may list their candidates in any order.
    """
    if merit <= best.merit + TIE:
        if merit < best.merit - TIE or position > best.position:
            return False
        if position == best.position:
            if weight < best.weight or (weight == best.weight and length <= best.length):
                return False
    best.merit = merit
    best.position = position
    best.weight = weight
    best.length = length
    best.copies = copies
    return True


cdef inline bint is_repeat_turn(const FitSettings* settings, int32_t rules) noexcept nogil:
    return not settings.plain and (rules + 1) % settings.repeat_every == 0


cdef inline bint should_try_repeats(
    const FitSettings* settings, const Candidate* best, int32_t rules
) noexcept nogil:
    """Whether the search for this rule goes on from widened pairs to all repeats."""
    return (best.copies == 0 and not settings.plain) or is_repeat_turn(settings, rules)
