# What the stages hand to each other.

cdef struct Settings:  # GrammarCoder documents them
    bint plain
    int32_t repeat_every
    int32_t repeat_candidates
    int32_t repeat_length
    int32_t exhaustive
    int32_t slide
    bint levenshtein
    bint refine


cdef struct Rules:
    # Rule r owns symbol[start[r]:start[r + 1]]. A terminal is its code, from 0 up; rule r is
    # written ~r, below 0. A body cites only earlier rules.
    int32_t count
    const int32_t* start
    const int32_t* symbol


cdef inline int32_t body_length(const Rules* rules, int32_t r) noexcept nogil:
    return rules.start[r + 1] - rules.start[r]


cdef inline const int32_t* body(const Rules* rules, int32_t r) noexcept nogil:
    return rules.symbol + rules.start[r]


cdef struct Pool:
    # The symbols of all bodies and of the residual, and each rule's name once.
    int32_t total
    int32_t* count
    const double* xlogx  # x·log2(x), for every x up to the largest possible total


cdef struct Residual:
    # Symbols are numbered per fit: 0 is the edge, which stands at text[-1] and text[length], then
    # come terminals and boundaries, then rules. Each boundary is a symbol of its own that is left
    # out of the pool: it never repeats, so no rule holds it, and it costs nothing.
    int32_t* text
    int32_t length
    int32_t symbols


cdef struct Candidate:
    double merit  # the gain in bits; for the plain grammar, the pair's frequency
    int32_t position
    int64_t weight  # h·(r − 1) for a repeat of depth h found r times; PAIR_WEIGHT for a pair
    int32_t length
    int32_t copies  # disjoint occurrences
    int32_t* starts  # of those, ascending
