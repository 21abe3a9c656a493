# The price of a join (§4.1): the edits that make the whole's rules out of its parts' rules.

cdef double BODY_WEIGHT = 1e-9  # of the distance between bodies, to part rules with equal descriptors


cdef struct Aligner:
    const Settings* settings
    const volatile int32_t* cancelled
    int32_t* number  # per code: 1 + its rank among the bodies' terminals; all 0 between joins
    Buffer integers
    Buffer reals
    Buffer solver


cdef inline int32_t number_terminals(const Rules* rules, int32_t* number, int32_t seen) noexcept nogil:
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        if rules.symbol[i] >= 0 and number[rules.symbol[i]] == 0:
            seen += 1
            number[rules.symbol[i]] = seen
    return seen


cdef inline void forget_terminals(const Rules* rules, int32_t* number) noexcept nogil:
    cdef int32_t i
    for i in range(rules.start[rules.count]):
        number[max(rules.symbol[i], 0)] = 0


cdef int align_by_descriptors(
    Aligner* aligner, const Rules* whole, const Rules* part, const double* whole_vectors,
    const double* part_vectors, double* cost, int32_t* chosen, int32_t* partner,
) except -1 nogil:
    """Give each rule of the part a partner; `whole.count` is none. Both grammars come anonymised."""
    cdef int32_t r, j, n = whole.count, m = part.count
    cdef size_t part_stride = n if m <= n else 1  # the smaller grammar gives the rows
    cdef size_t whole_stride = 1 if m <= n else m
    for j in range(m):
        poll(aligner.cancelled)
        for r in range(n):
            cost[j * part_stride + r * whole_stride] = (
                squared_distance(whole_vectors + r * DIMENSIONS, part_vectors + j * DIMENSIONS)
                + BODY_WEIGHT * rule_distance(whole, r, part, j, aligner.settings.slide)
            )
    if m <= n:
        return solve_assignment(cost, m, n, partner, &aligner.solver, aligner.cancelled)
    solve_assignment(cost, n, m, chosen, &aligner.solver, aligner.cancelled)
    for j in range(m):
        partner[j] = n
    for r in range(n):
        partner[chosen[r]] = r
    return 0


cdef double price_join(
    Aligner* aligner, const Rules* whole, const Rules* parts, int32_t count
) except -1 nogil:
    """Bits for the whole's rules, given those of its `count` parts."""
    cdef int32_t i, j, r, n = whole.count, most_rules = 0, most_symbols = 0, slide = aligner.settings.slide
    if n == 0:
        return 0
    for i in range(count):
        most_rules = max(most_rules, parts[i].count)
        most_symbols = max(most_symbols, parts[i].start[parts[i].count])
    cdef int32_t padded = max(n, most_rules)
    cdef bint by_descriptors = most_rules > 0 and padded > aligner.settings.exhaustive

    cdef size_t size = 2 * n + most_rules + whole.start[n] + 2 * most_symbols
    cdef int32_t* unused = <int32_t*>reserve(&aligner.integers, size * sizeof(int32_t))
    cdef int32_t* edits = take(&unused, n)
    cdef int32_t* chosen = take(&unused, n)
    cdef int32_t* partner = take(&unused, most_rules)
    cdef int32_t* renamed = take(&unused, most_symbols)
    cdef int32_t* anonymous = take(&unused, most_symbols)
    cdef Rules anonymous_part, renamed_part
    cdef Rules anonymous_whole = anonymised(whole, take(&unused, whole.start[n]))

    cdef int32_t terminals = number_terminals(whole, aligner.number, 0), seen = terminals
    cdef size_t vectors = <size_t>padded * DIMENSIONS
    cdef double* reals = NULL  # the whole's descriptors, a part's, scratch for either, the costs
    if by_descriptors:
        reals = <double*>reserve(&aligner.reals, (3 * vectors + <size_t>n * most_rules) * sizeof(double))
        describe(whole, aligner.number, reals + 2 * vectors, reals)

    for r in range(n):
        edits[r] = body_length(whole, r)
    for i in range(count):
        if parts[i].count == 0:
            continue
        poll(aligner.cancelled)
        anonymous_part = anonymised(&parts[i], anonymous)
        if by_descriptors:
            seen = number_terminals(&parts[i], aligner.number, seen)
            describe(&parts[i], aligner.number, reals + 2 * vectors, reals + vectors)
            align_by_descriptors(
                aligner, &anonymous_whole, &anonymous_part, reals, reals + vectors, reals + 3 * vectors,
                chosen, partner,
            )
        else:
            align_exhaustively(
                whole, &parts[i], &anonymous_whole, &anonymous_part, padded, slide, renamed, partner
            )

        rename(parts[i].symbol, parts[i].start[parts[i].count], partner, renamed)
        renamed_part = Rules(parts[i].count, parts[i].start, renamed)
        for j in range(parts[i].count):
            r = partner[j]
            if r < n:
                edits[r] = min(edits[r], rule_distance(whole, r, &renamed_part, j, slide))

    forget_terminals(whole, aligner.number)
    if by_descriptors:
        for i in range(count):
            forget_terminals(&parts[i], aligner.number)
    cdef int32_t total = 0
    for r in range(n):
        total += edits[r]
    return total * log2(<double>(n + terminals))
