# Hashes and random numbers, all from splitmix64. Scores and shuffles depend on their exact values.

from libc.stdint cimport uint64_t


cdef extern from *:
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"  # 2⁶⁴ over the golden ratio: an odd multiplier


cdef inline uint64_t scramble(uint64_t z) noexcept nogil:
    """The finaliser of splitmix64. It is one to one, and each bit of its result depends on all of z."""
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL
    return z ^ z >> 31


cdef inline uint64_t extend_hash(uint64_t digest, uint64_t value) noexcept nogil:
    """One more term of a polynomial hash. Its low bits are weak, so `scramble` it to choose a slot."""
    return digest * GOLDEN + value


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    state[0] += GOLDEN
    return scramble(state[0])


cdef inline size_t table_slots(size_t least) noexcept nogil:
    """The smallest power of two that is at least `least`, so that a mask turns a hash into a slot."""
    cdef size_t slots = 1
    while slots < least:
        slots *= 2
    return slots
