# Full edit distance, by Ukkonen's furthest-reaching diagonals: near-linear for bodies that are alike.

cdef enum:
    # How far the two bodies may drift apart. No body of a piece of 4,096 symbols is longer, so up to
    # there the distance is exact; beyond, this keeps the time linear.
    DRIFT = 2048
    UNREACHED = -2


cdef int32_t levenshtein(
    const int32_t* x, int32_t n, const int32_t* y, int32_t m, CancelFlag cancelled
) noexcept nogil:
    """The fewest insertions, deletions and replacements. Once cancelled it returns early, so poll after."""
    if n > m:
        x, n, y, m = y, m, x, n
    cdef int32_t beyond = max(0, m - n - DRIFT)
    m -= beyond

    # reach[k]: the longest prefix of x that the edits so far turn into the prefix of y that is k longer.
    cdef int32_t[2 * DRIFT + 3] diagonals
    cdef int32_t* reach = &diagonals[DRIFT + 1]
    cdef int32_t edits, k, i, low, below, goal = m - n
    for k in range(-min(n, DRIFT) - 1, min(m, DRIFT) + 2):
        reach[k] = UNREACHED
    reach[0] = -1

    # m edits always do, so a diagonal matters only while the goal is fewer than that away in all.
    for edits in range(m):
        if cancelled[0]:
            break
        low = max(-min(edits, n, DRIFT), goal - (m - 1 - edits))
        below = reach[low - 1]
        for k in range(low, min(edits, DRIFT, goal + (m - 1 - edits)) + 1):
            i = min(max(below, reach[k] + 1, reach[k + 1] + 1), n, m - k)
            while i < n and i + k < m and x[i] == y[i + k]:
                i += 1
            below, reach[k] = reach[k], i
        if reach[goal] == n:
            return edits + beyond
    return m + beyond
