# The edits between two rule bodies.

cdef struct Metric:
    int32_t slide
    bint levenshtein  # in place of the slide
    CancelFlag cancelled


cdef inline int32_t slid_distance(
    const int32_t* x, int32_t x_length, const int32_t* y, int32_t y_length, int32_t slide
) noexcept nogil:
    """The fewest places that differ as y slides along x, a symbol against nothing included."""
    cdef int32_t shift, i, begin, end, saved, most = 0
    for shift in range(max(-slide, 1 - y_length), min(slide, x_length - 1) + 1):
        begin = max(0, shift)
        end = min(x_length, y_length + shift)
        saved = end - begin  # two symbols that face each other are one place
        if 2 * saved > most:
            for i in range(begin, end):
                saved += x[i] == y[i - shift]
            most = max(most, saved)
    return x_length + y_length - most


cdef inline int32_t distance(
    const int32_t* x, int32_t x_length, const int32_t* y, int32_t y_length, const Metric* metric
) noexcept nogil:
    if metric.levenshtein:
        return levenshtein(x, x_length, y, y_length, metric.cancelled)
    return slid_distance(x, x_length, y, y_length, metric.slide)


cdef inline void rename(
    const int32_t* symbols, int32_t n, const int32_t* partner, int32_t* out
) noexcept nogil:
    """Write a part's symbols with each rule called by its partner's name."""
    cdef int32_t i
    for i in range(n):
        out[i] = symbols[i] if symbols[i] >= 0 else ~partner[~symbols[i]]


cdef inline Rules anonymised(const Rules* rules, int32_t* out) noexcept nogil:
    """The rules with all names made equal. No renaming brings two bodies closer than that."""
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        out[i] = max(rules.symbol[i], -1)
    return Rules(rules.count, rules.start, out)


cdef inline int32_t rule_distance(
    const Rules* whole, int32_t r, const Rules* part, int32_t j, const Metric* metric
) noexcept nogil:
    return distance(body(whole, r), body_length(whole, r), body(part, j), body_length(part, j), metric)
