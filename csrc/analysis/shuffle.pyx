"""Uniformly random Euler trails, which are the shuffles of a sequence that keep its k-mer counts."""

from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint64_t

from common.cancel cimport CancelFlag, cancel_flag, check_cancelled
from common.checks cimport check_codes, require
from common.hashing cimport next_random

import numpy as np


cdef inline int32_t random_below(uint64_t* state, int32_t bound) noexcept nogil:
    return <int32_t>(next_random(state) % <uint64_t>bound)


cdef int check_graph(const int32_t[::1] walk, const int32_t[::1] first, const int32_t[::1] exits) except -1:
    """`exits` must list each edge of the walk once, under the vertex that it leaves.

    Then every vertex leads to the walk's end, and so every loop-erased walk ends.
    """
    cdef Py_ssize_t v, i, vertices = first.shape[0] - 1, edges = exits.shape[0]
    require(walk.shape[0] == edges + 1 <= INT32_MAX, "the walk must have one vertex more than it has edges")
    require(0 < vertices <= edges + 1, "there must be a vertex, and none that the walk misses")
    require(first[0] == 0 and first[vertices] == edges, "first must run from 0 to the number of edges")
    check_codes(&walk[0], edges + 1, <int32_t>vertices)
    cdef uint8_t[::1] listed = np.zeros(edges, np.uint8)
    with nogil:
        for v in range(vertices):
            require(first[v] <= first[v + 1] <= edges, "first must be ascending")
            require(first[v] < first[v + 1] or v == walk[edges], "a vertex has no exit")
            for i in range(first[v], first[v + 1]):
                require(0 <= exits[i] < edges and walk[exits[i]] == v, "an exit does not leave its vertex")
                require(not listed[exits[i]], "an exit is listed twice")
                listed[exits[i]] = True
    return 0


def random_trail(
    const int32_t[::1] walk not None,
    const int32_t[::1] first not None,
    int32_t[::1] exits not None,
    uint64_t seed,
    const int32_t[::1] cancelled not None,
):
    """Another order of the edges walk[i] → walk[i + 1], from the same start. All such are equally likely.

    The edges that leave vertex v are exits[first[v]:first[v + 1]]; they are reordered in place. A trail
    is a spanning tree of last exits and any order of the other exits (the BEST theorem), and Wilson's
    loop-erased walks give a uniform tree.
    """
    cdef CancelFlag flag = cancel_flag(cancelled)
    check_graph(walk, first, exits)
    cdef int32_t vertices = <int32_t>first.shape[0] - 1, edges = <int32_t>exits.shape[0]
    cdef int32_t start, v, i, j, last
    order = np.empty(edges, np.int32)
    cdef int32_t[::1] trail = order, chosen = np.empty(vertices, np.int32)
    cdef uint8_t[::1] in_tree = np.zeros(vertices, np.uint8)

    with nogil:
        in_tree[walk[edges]] = True
        for start in range(vertices):
            v = start
            while not in_tree[v]:  # overwriting a choice erases the loop that it made
                check_cancelled(flag)
                chosen[v] = first[v] + random_below(&seed, first[v + 1] - first[v])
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
                j = first[v] + random_below(&seed, i - first[v] + 1)
                exits[i], exits[j] = exits[j], exits[i]
            chosen[v] = first[v]  # from here on, its next unused exit

        v = walk[0]
        for i in range(edges):
            trail[i] = exits[chosen[v]]
            chosen[v] += 1
            v = walk[trail[i] + 1]
    return order
