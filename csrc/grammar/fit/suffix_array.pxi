# The residual's suffixes in order: first by their leading pair, which is all that most searches need,
# then fully, by prefix doubling (Manber and Myers).
#
# Needs model.pxi.

from libc.stdint cimport int32_t
from libc.string cimport memcpy, memset

from common.buffers cimport AHEAD, prefetch


cdef struct Suffixes:
    int32_t* order  # start positions, sorted
    int32_t* rank  # per position: where its group of equal prefixes begins in `order`
    int32_t* lcp  # lcp[i]: the prefix shared by order[i - 1] and order[i]; 0 at both ends
    int32_t* spare  # scratch, one per position
    int32_t* bucket  # scratch, one per symbol or position


cdef void sort_by_pair(const Residual* residual, Suffixes* suffixes) noexcept nogil:
    """Fill `order` by two stable counting sorts, so that equal pairs stand in order of position."""
    cdef const int32_t* text = residual.text
    cdef int32_t* bucket = suffixes.bucket
    cdef int32_t i, position, count, n = residual.length, filled = 0

    memset(bucket, 0, residual.symbols * sizeof(int32_t))
    for i in range(n):
        bucket[text[i]] += 1
    for i in range(residual.symbols):
        count = bucket[i]
        bucket[i] = filled
        filled += count
    for i in range(n):
        suffixes.spare[bucket[text[i]]] = i
        bucket[text[i]] += 1

    # `spare` is sorted by first symbol, so the positions before those are sorted by their second.
    # The buckets now point at their ends: fill them backwards, leaving the front to the last
    # position, whose second symbol is the edge.
    for i in range(n - 1, -1, -1):
        position = suffixes.spare[i] - 1
        if position >= 0:
            bucket[text[position]] -= 1
            suffixes.order[bucket[text[position]]] = position
    suffixes.order[bucket[text[n - 1]] - 1] = n - 1


cdef void sort_fully(int32_t n, Suffixes* suffixes) noexcept nogil:
    """Finish `order` and `rank`, given both for prefixes of two symbols."""
    cdef int32_t* order = suffixes.order
    cdef int32_t* rank = suffixes.rank
    cdef int32_t* spare = suffixes.spare
    cdef int32_t* cursor = suffixes.bucket
    cdef int32_t i, position, group, head, tail, last_head, last_tail, groups = 0, depth = 2
    cdef bint differs

    while groups < n:
        for i in range(n):
            cursor[i] = i
        for i in range(max(n - depth, 0), n):  # nothing follows these, so each leads its group
            spare[cursor[rank[i]]] = i
            cursor[rank[i]] += 1
        for i in range(n):
            position = order[i] - depth
            if position >= 0:
                spare[cursor[rank[position]]] = position
                cursor[rank[position]] += 1

        groups = group = 0
        last_head = last_tail = -1
        for i in range(n):
            position = order[i] = spare[i]
            head = rank[position]
            tail = rank[position + depth] if position + depth < n else -1
            differs = (head != last_head) | (tail != last_tail)
            group = i if differs else group
            groups += differs
            cursor[position] = group
            last_head, last_tail = head, tail
        memcpy(rank, cursor, n * sizeof(int32_t))
        depth *= 2


cdef void find_common_prefixes(const Residual* residual, Suffixes* suffixes, int32_t n) noexcept nogil:
    """Fill `lcp` (Kasai et al.) for n suffixes, which include all that start with a repeated pair.

    The others have rank 0. The edge symbol ends every comparison.
    """
    cdef const int32_t* text = residual.text
    cdef int32_t i, other, shared = 0
    cdef int32_t far_until = residual.length - 2 * AHEAD if n > 1 << 16 else 0
    suffixes.lcp[0] = suffixes.lcp[n] = 0
    for i in range(residual.length):
        if i < far_until:
            prefetch(suffixes.order + suffixes.rank[i + 2 * AHEAD])
            prefetch(suffixes.lcp + suffixes.rank[i + 2 * AHEAD])
            prefetch(text + suffixes.order[max(suffixes.rank[i + AHEAD] - 1, 0)])
        if suffixes.rank[i] == 0:
            shared = 0
            continue
        other = suffixes.order[suffixes.rank[i] - 1]
        while text[i + shared] == text[other + shared]:
            shared += 1
        suffixes.lcp[suffixes.rank[i]] = shared
        shared = shared - 1 if shared > 2 else 0
