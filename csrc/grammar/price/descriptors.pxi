# A vector for each rule that does not depend on what rules are called (§D.1).
#
# Needs no other include.

from libc.math cimport cos, pow, sin
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from common.hashing cimport GOLDEN, scramble
from grammar.rules cimport Rules, body, body_length, cites_a_rule


cdef enum:
    DIMENSIONS = 64
    ROUNDS = 4
    TABULATED = 256  # bodies up to this length, and terminals up to this number, are looked up

cdef double LAST_WEIGHT = 0.75

# Filled at import and only read afterwards.
cdef double[TABULATED + 1][DIMENSIONS] PLACES  # [m]: the weighted sum of 0.1·pos(j) over a body of m
cdef double[TABULATED][DIMENSIONS] TERMINALS


cdef void place_vector(int32_t j, double* out) noexcept nogil:
    cdef int32_t d
    cdef double angle
    for d in range(0, DIMENSIONS, 2):
        angle = j / pow(10000.0, d / <double>DIMENSIONS)
        out[d] = 0.1 * sin(angle)
        out[d + 1] = 0.1 * cos(angle)


cdef void terminal_vector(int32_t number, double* out) noexcept nogil:
    """Each entry is ±1/8, with its sign from one bit of a hash of the number."""
    cdef int32_t d
    cdef uint64_t z = scramble(<uint64_t>(number + 1) * GOLDEN)
    for d in range(DIMENSIONS):
        out[d] = 0.125 if z >> d & 1 else -0.125


cdef inline void add_scaled(double* total, const double* vector, double scale) noexcept nogil:
    cdef int32_t d
    for d in range(DIMENSIONS):
        total[d] += scale * vector[d]


cdef void lengthen_places(double* places, int32_t m) noexcept nogil:
    """Turn the sum for a body of m symbols into that for m + 1."""
    cdef double[DIMENSIONS] vector
    if m:
        place_vector(m - 1, vector)
        add_scaled(places, vector, 1 - LAST_WEIGHT)
    place_vector(m, vector)
    add_scaled(places, vector, LAST_WEIGHT)


cdef void fill_descriptor_tables() noexcept nogil:
    cdef int32_t i
    for i in range(TABULATED):
        terminal_vector(i, TERMINALS[i])
        memcpy(PLACES[i + 1], PLACES[i], sizeof(PLACES[0]))
        lengthen_places(PLACES[i + 1], i)


cdef void fill_descriptors(
    const Rules* rules, const int32_t* number, double* fixed, double* out
) noexcept nogil:
    """Write each rule's descriptor. number[code] − 1 numbers the terminals; `fixed` is scratch."""
    cdef double[DIMENSIONS] vector
    cdef const int32_t* symbols
    cdef double* total
    cdef int32_t r, j, d, m, terminal

    # Places and terminals add the same in every round, and are all that the first one has.
    for r in range(rules.count):
        symbols, m, total = body(rules, r), body_length(rules, r), fixed + r * DIMENSIONS
        memcpy(total, PLACES[min(m, TABULATED)], sizeof(vector))
        for j in range(TABULATED, m):
            lengthen_places(total, j)
        for j in range(m):
            if symbols[j] >= 0:
                terminal = number[symbols[j]] - 1
                if terminal >= TABULATED:
                    terminal_vector(terminal, vector)
                add_scaled(
                    total,
                    &TERMINALS[terminal][0] if terminal < TABULATED else &vector[0],
                    1 if j + 1 < m else LAST_WEIGHT,
                )
        for d in range(DIMENSIONS):
            total[d] *= 1.0 / m
    memcpy(out, fixed, rules.count * sizeof(vector))

    # Going backwards, the rules that a body cites still hold their vectors of the round before.
    for _ in range(1, ROUNDS):
        for r in range(rules.count - 1, 0, -1):
            if not cites_a_rule(rules, r):
                continue
            symbols, m, total = body(rules, r), body_length(rules, r), out + r * DIMENSIONS
            memcpy(total, fixed + r * DIMENSIONS, sizeof(vector))
            for j in range(m):
                if symbols[j] < 0:
                    add_scaled(total, out + ~symbols[j] * DIMENSIONS, (1 if j + 1 < m else LAST_WEIGHT) / m)


cdef inline double squared_distance(const double* a, const double* b) noexcept nogil:
    # Four sums, since the compiler may not reorder a single one into vector instructions.
    cdef double[4] sums = [0, 0, 0, 0]
    cdef int32_t block, lane
    cdef double difference
    for block in range(DIMENSIONS // 4):
        for lane in range(4):
            difference = a[4 * block + lane] - b[4 * block + lane]
            sums[lane] += difference * difference
    return (sums[0] + sums[1]) + (sums[2] + sums[3])
