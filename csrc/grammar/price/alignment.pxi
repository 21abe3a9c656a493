# The paper's alignment of larger grammars (§D.1): the assignment whose descriptors are nearest in all.
#
# Needs distance.pxi, descriptors.pxi and assignment.pxi.

from libc.stdint cimport int32_t

from common.buffers cimport Buffer
from common.cancel cimport check_cancelled
from grammar.rules cimport Rules, body, body_length


cdef double BODY_WEIGHT = 1e-9  # the distance between bodies counts this much, to break ties


cdef inline int32_t number_terminals(const Rules* rules, int32_t* number, int32_t seen) noexcept nogil:
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        if rules.symbol[i] >= 0 and number[rules.symbol[i]] == 0:
            seen += 1
            number[rules.symbol[i]] = seen
    return seen


cdef inline void forget_terminals(const Rules* rules, int32_t* number) noexcept nogil:
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        number[max(rules.symbol[i], 0)] = 0


cdef int align_by_descriptors(
    const Targets* whole, const Rules* part, const double* whole_vectors, const double* part_vectors,
    double* cost, int32_t* chosen, int32_t* partner, Buffer* memory,
) except -1 nogil:
    """Give each rule of the part a partner; the whole's count is none. Both grammars come anonymised."""
    cdef const Metric* metric = whole.metric
    cdef int32_t r, j, n = whole.rules.count, m = part.count
    cdef size_t part_stride = n if m <= n else 1  # the smaller grammar gives the rows
    cdef size_t whole_stride = 1 if m <= n else m
    for j in range(m):
        check_cancelled(metric.cancelled)
        for r in range(n):
            cost[j * part_stride + r * whole_stride] = (
                squared_distance(whole_vectors + r * DIMENSIONS, part_vectors + j * DIMENSIONS)
                + BODY_WEIGHT * distance_to(whole, r, body(part, j), body_length(part, j))
            )
    if m <= n:
        return solve_assignment(cost, m, n, partner, memory, metric.cancelled)
    solve_assignment(cost, n, m, chosen, memory, metric.cancelled)
    for j in range(m):
        partner[j] = n
    for r in range(n):
        partner[chosen[r]] = r
    return 0
