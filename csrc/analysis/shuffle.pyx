"""Uniformly random Euler trails, which are the shuffles of a sequence that keep its k-mer counts."""

from libc.stdint cimport int32_t, uint8_t, uint64_t

import numpy as np


cdef inline int32_t below(uint64_t* state, int32_t bound) noexcept nogil:
    """A random integer, from splitmix64."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL
    return <int32_t>((z ^ z >> 31) % <uint64_t>bound)


def random_trail(
    const int32_t[::1] walk,
    const int32_t[::1] first,
    int32_t[::1] exits,
    uint64_t seed,
    const int32_t[::1] cancelled,
):
    """Another order of the edges walk[i] → walk[i + 1], from the same start. All such are equally likely.

    The edges that leave vertex v are exits[first[v]:first[v + 1]]; they are reordered in place. A trail
    is a spanning tree of last exits and any order of the other exits (the BEST theorem), and Wilson's
    loop-erased walks give a uniform tree.
    """
    cdef int32_t vertices = <int32_t>first.shape[0] - 1, edges = <int32_t>exits.shape[0]
    cdef int32_t start, v, i, j, last
    order = np.empty(edges, np.int32)
    cdef int32_t[::1] trail = order, chosen = np.empty(vertices, np.int32)
    cdef uint8_t[::1] in_tree = np.zeros(vertices, np.uint8)
    cdef const volatile int32_t* stop = &cancelled[0]

    with nogil:
        in_tree[walk[edges]] = True
        for start in range(vertices):
            v = start
            while not in_tree[v]:  # overwriting a choice erases the loop that it made
                if stop[0]:
                    with gil:
                        raise InterruptedError("the computation was cancelled")
                chosen[v] = first[v] + below(&seed, first[v + 1] - first[v])
                v = walk[exits[chosen[v]] + 1]
            v = start
            while not in_tree[v]:
                in_tree[v] = True
                v = walk[exits[chosen[v]] + 1]

        for v in range(vertices):
            last = first[v + 1] - 1
            if v != walk[edges]:
                exits[chosen[v]], exits[last] = exits[last], exits[chosen[v]]
                last -= 1
            for i in range(last, first[v], -1):
                j = first[v] + below(&seed, i - first[v] + 1)
                exits[i], exits[j] = exits[j], exits[i]
            chosen[v] = first[v]  # from here on, its next unused exit

        v = walk[0]
        for i in range(edges):
            trail[i] = exits[chosen[v]]
            chosen[v] += 1
            v = walk[trail[i] + 1]
    return order
