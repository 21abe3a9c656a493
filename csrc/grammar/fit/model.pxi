# The state of a fit, which the searches for rules share.
#
# Needs no other include.

from libc.stdint cimport int32_t, int64_t


cdef struct FitSettings:  # GrammarCoder documents these
    bint plain
    int32_t repeat_every
    int32_t repeat_candidates
    int32_t repeat_length


cdef struct Pool:
    # The counts from which code lengths follow. They cover the symbols of all bodies and of the
    # residual, and each rule's name once.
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
    int32_t* starts  # where those begin, in ascending order
