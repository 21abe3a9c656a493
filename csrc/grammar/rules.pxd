# What fitting and pricing have in common: a grammar's rules, and the interface of a price for joins.

from libc.stdint cimport int32_t, int64_t

from common.checks cimport require


cdef enum:
    MOST_RULES = 1 << 24  # in one grammar, so that offsets into its descriptors fit 32 bits


cdef struct Rules:
    # Rule r owns symbol[start[r]:start[r + 1]]. A terminal is its code, from 0 up; rule r is
    # written ~r, below 0. A body cites only earlier rules.
    int32_t count
    const int32_t* start
    const int32_t* symbol


# The bits of the whole's rules, given the rules of its `count` parts.
ctypedef double (*JoinBits)(
    void* state, const Rules* whole, const Rules* parts, int32_t count
) except -1 nogil


cdef struct Pricer:
    # A price for joins, as the tree walk uses it. The bits must depend on the rules alone, because the
    # walk prices equal joins once. A whole without rules must cost 0, because the walk skips it.
    JoinBits join_bits
    void* state  # the price's own settings and scratch memory


cdef inline int32_t body_length(const Rules* rules, int32_t r) noexcept nogil:
    return rules.start[r + 1] - rules.start[r]


cdef inline const int32_t* body(const Rules* rules, int32_t r) noexcept nogil:
    return rules.symbol + rules.start[r]


cdef inline bint cites_a_rule(const Rules* rules, int32_t r) noexcept nogil:
    cdef int32_t i, signs = 0
    for i in range(rules.start[r], rules.start[r + 1]):
        signs |= rules.symbol[i]
    return signs < 0


cdef inline int check_rules(const Rules* rules, int64_t symbols, int32_t alphabet) except -1 nogil:
    """Check rules that came from Python. `symbols` is how many can be read at `rules.symbol`."""
    cdef int32_t r, i
    cdef bint valid = True
    require(rules.start[0] == 0, "the first rule must start at 0")
    for r in range(rules.count):
        require(rules.start[r] < rules.start[r + 1] <= symbols, "a rule is empty, or ends past the symbols")
        for i in range(rules.start[r], rules.start[r + 1]):
            valid &= (-r <= rules.symbol[i]) & (rules.symbol[i] < alphabet)
    return require(valid, "a rule may hold only codes below the alphabet's size, and earlier rules")
