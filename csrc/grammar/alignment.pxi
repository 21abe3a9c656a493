# The price of a join (§4.1): the edits that make the whole's rules out of its parts' rules.

cdef double BODY_WEIGHT = 1e-9  # of the distance between bodies, to part rules with equal descriptors


cdef struct Aligner:
    const Settings* settings
    CancelFlag cancelled
    int32_t* number  # per code: 1 + its rank among the bodies' terminals; all 0 between joins
    # Of the last join, per rule of the whole: its edits, and the part and rule they start from, or -1.
    int32_t* edits
    int32_t* source_part
    int32_t* source_rule
    double edit_bits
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
    Aligner* aligner, const Metric* metric, const Rules* whole, const Rules* part,
    const double* whole_vectors, const double* part_vectors, double* cost, int32_t* chosen, int32_t* partner,
) except -1 nogil:
    """Give each rule of the part a partner; `whole.count` is none. Both grammars come anonymised."""
    cdef int32_t r, j, n = whole.count, m = part.count
    cdef size_t part_stride = n if m <= n else 1  # the smaller grammar gives the rows
    cdef size_t whole_stride = 1 if m <= n else m
    for j in range(m):
        check_cancelled(aligner.cancelled)
        for r in range(n):
            cost[j * part_stride + r * whole_stride] = (
                squared_distance(whole_vectors + r * DIMENSIONS, part_vectors + j * DIMENSIONS)
                + BODY_WEIGHT * rule_distance(whole, r, part, j, metric)
            )
    if m <= n:
        return solve_assignment(cost, m, n, partner, &aligner.solver, aligner.cancelled)
    solve_assignment(cost, n, m, chosen, &aligner.solver, aligner.cancelled)
    for j in range(m):
        partner[j] = n
    for r in range(n):
        partner[chosen[r]] = r
    return 0


cdef inline int32_t choose_sources(
    Aligner* aligner, const Rules* whole, const Rules* parts, int32_t count, const int32_t* partner,
    const int32_t* needed,
) noexcept nogil:
    """Make each rule of the whole afresh or from its nearest partner. Returns the edits of all."""
    cdef int32_t i, j, r, total = whole.start[whole.count]
    for r in range(whole.count):
        aligner.edits[r] = body_length(whole, r)
        aligner.source_part[r] = aligner.source_rule[r] = -1
    for i in range(count):
        for j in range(parts[i].count):
            r = partner[j]
            if r < whole.count and needed[j] < aligner.edits[r]:
                total -= aligner.edits[r] - needed[j]
                aligner.edits[r], aligner.source_part[r], aligner.source_rule[r] = needed[j], i, j
        partner += parts[i].count
        needed += parts[i].count
    return total


cdef double price_join(
    Aligner* aligner, const Rules* whole, const Rules* parts, int32_t count, bint sparse
) except -1 nogil:
    """Bits for the whole's rules, given those of its `count` parts."""
    cdef int32_t i, j, r, n = whole.count, most_rules = 0, most_symbols = 0, all_rules = 0
    if n == 0:
        return 0
    cdef Metric metric = Metric(aligner.settings.slide, aligner.settings.levenshtein, aligner.cancelled)
    for i in range(count):
        all_rules += parts[i].count
        most_rules = max(most_rules, parts[i].count)
        most_symbols = max(most_symbols, parts[i].start[parts[i].count])
    cdef int32_t padded = max(n, most_rules)
    cdef bint exhaustive = padded <= aligner.settings.exhaustive
    cdef bint by_descriptors = most_rules > 0 and not exhaustive and not sparse

    cdef size_t size = 4 * n + 2 * all_rules + whole.start[n] + 2 * most_symbols
    cdef Arena arena
    open_arena(&arena, &aligner.integers, 9, size * sizeof(int32_t))
    aligner.edits = take(&arena, n)
    aligner.source_part, aligner.source_rule = take(&arena, n), take(&arena, n)
    cdef int32_t* chosen = take(&arena, n)
    # Per rule of each part in turn: its partner, and the edits from it to that.
    cdef int32_t* partners = take(&arena, all_rules)
    cdef int32_t* needed = take(&arena, all_rules)
    cdef int32_t* partner = partners
    cdef int32_t* renamed = take(&arena, most_symbols)
    cdef int32_t* anonymous = take(&arena, most_symbols)
    cdef Index index
    cdef Rules anonymous_part, renamed_part
    cdef Rules anonymous_whole = anonymised(whole, take(&arena, whole.start[n]))

    cdef int32_t terminals = number_terminals(whole, aligner.number, 0), seen = terminals
    cdef size_t vectors = <size_t>padded * DIMENSIONS
    cdef double* reals = NULL  # the whole's descriptors, a part's, scratch for either, the costs
    if by_descriptors:
        reals = <double*>reserve(&aligner.reals, (3 * vectors + <size_t>n * most_rules) * sizeof(double))
        describe(whole, aligner.number, reals + 2 * vectors, reals)

    for i in range(count):
        if parts[i].count == 0:
            continue
        check_cancelled(aligner.cancelled)
        anonymous_part = anonymised(&parts[i], anonymous)
        if by_descriptors:
            seen = number_terminals(&parts[i], aligner.number, seen)
            describe(&parts[i], aligner.number, reals + 2 * vectors, reals + vectors)
            align_by_descriptors(
                aligner, &metric, &anonymous_whole, &anonymous_part, reals, reals + vectors,
                reals + 3 * vectors, chosen, partner,
            )
        elif not exhaustive:
            align_sparsely(whole, &parts[i], &metric, renamed, partner, &aligner.solver)
        else:
            align_exhaustively(
                whole, &parts[i], &anonymous_whole, &anonymous_part, padded, &metric, renamed, partner
            )

        rename(parts[i].symbol, parts[i].start[parts[i].count], partner, renamed)
        renamed_part = Rules(parts[i].count, parts[i].start, renamed)
        for j in range(parts[i].count):
            r = partner[j]
            needed[partner - partners + j] = (
                rule_distance(whole, r, &renamed_part, j, &metric) if r < n else 0
            )
        partner += parts[i].count

    forget_terminals(whole, aligner.number)
    if by_descriptors:
        for i in range(count):
            forget_terminals(&parts[i], aligner.number)
    if aligner.settings.refine:
        if sparse:
            index_rules(&index, whole, n, &aligner.reals)
        refine_partners(
            whole, parts, count, &metric, &index if sparse else NULL, partners, needed, &aligner.solver
        )
    check_cancelled(aligner.cancelled)
    aligner.edit_bits = log2(<double>(n + terminals))
    return choose_sources(aligner, whole, parts, count, partners, needed) * aligner.edit_bits
