# The paper's price of a join (§4.1): the edits that make the whole's rules out of its parts' rules.
#
# Needs distance.pxi, exhaustive.pxi, descriptors.pxi, alignment.pxi, sparse.pxi and refinement.pxi.

from libc.math cimport log2
from libc.stdint cimport int32_t, uint8_t

from common.buffers cimport Arena, Buffer, open_arena, release, reserve, take, take_items
from common.cancel cimport CancelFlag, check_cancelled
from grammar.rules cimport Pricer, Rules, body_length


cdef struct EditSettings:  # GrammarCoder documents these
    int32_t exhaustive
    int32_t slide
    bint levenshtein
    bint refine


cdef struct EditPrice:
    EditSettings settings
    CancelFlag cancelled
    int32_t* number  # per code: 1 + its rank among the bodies' terminals; all 0 between joins
    # For the last join, per rule of the whole: its edits, and the part and rule they start from, or -1.
    int32_t* edits
    int32_t* source_part
    int32_t* source_rule
    double edit_bits
    Buffer integers
    Buffer reals
    Buffer solver


cdef void release_edit_price(EditPrice* price) noexcept nogil:
    release(&price.integers)
    release(&price.reals)
    release(&price.solver)


cdef inline int32_t choose_sources(
    EditPrice* price, const Rules* whole, const Rules* parts, int32_t count, const int32_t* partner,
    const int32_t* needed,
) noexcept nogil:
    """Make each rule of the whole afresh or from its nearest partner. Returns the edits of all."""
    cdef int32_t i, j, r, total = whole.start[whole.count]
    for r in range(whole.count):
        price.edits[r] = body_length(whole, r)
        price.source_part[r] = price.source_rule[r] = -1
    for i in range(count):
        for j in range(parts[i].count):
            r = partner[j]
            if r < whole.count and needed[j] < price.edits[r]:
                total -= price.edits[r] - needed[j]
                price.edits[r], price.source_part[r], price.source_rule[r] = needed[j], i, j
        partner += parts[i].count
        needed += parts[i].count
    return total


cdef double price_edits(
    EditPrice* price, const Rules* whole, const Rules* parts, int32_t count, bint sparse
) except -1 nogil:
    """Bits for the whole's rules, given those of its `count` parts."""
    cdef int32_t i, j, r, n = whole.count, most_rules = 0, most_symbols = 0, all_rules = 0
    if n == 0:
        return 0
    cdef Metric metric = Metric(price.settings.slide, price.settings.levenshtein, price.cancelled)
    for i in range(count):
        all_rules += parts[i].count
        most_rules = max(most_rules, parts[i].count)
        most_symbols = max(most_symbols, parts[i].start[parts[i].count])
    cdef int32_t padded = max(n, most_rules)
    cdef bint exhaustive = padded <= price.settings.exhaustive
    cdef bint by_descriptors = most_rules > 0 and not exhaustive and not sparse

    cdef size_t size = 4 * <size_t>n + 2 * <size_t>all_rules + whole.start[n] + 2 * <size_t>most_symbols
    cdef Arena arena
    open_arena(&arena, &price.integers, 10, size * sizeof(int32_t) + padded_size(whole))
    price.edits = take(&arena, n)
    price.source_part, price.source_rule = take(&arena, n), take(&arena, n)
    cdef int32_t* chosen = take(&arena, n)
    # Per rule of each part in turn: its partner, and the edits from it to that.
    cdef int32_t* partners = take(&arena, all_rules)
    cdef int32_t* needed = take(&arena, all_rules)
    cdef int32_t* partner = partners
    cdef int32_t* renamed = take(&arena, most_symbols)
    cdef int32_t* anonymous = take(&arena, most_symbols)
    cdef RuleIndex index
    cdef Rules anonymous_whole, anonymous_part, renamed_part
    cdef Targets targets
    if most_rules and (exhaustive or by_descriptors):
        anonymous_whole = anonymised(whole, take(&arena, whole.start[n]))
        targets = targets_of(anonymous_whole, &metric, <uint8_t*>take_items(&arena, padded_size(whole), 1))

    cdef int32_t terminals = number_terminals(whole, price.number, 0), seen = terminals
    cdef size_t vectors = <size_t>padded * DIMENSIONS
    cdef double* reals = NULL  # the whole's descriptors, a part's, scratch for either, the costs
    if by_descriptors:
        reals = <double*>reserve(&price.reals, (3 * vectors + <size_t>n * most_rules) * sizeof(double))
        fill_descriptors(whole, price.number, reals + 2 * vectors, reals)

    for i in range(count):
        if parts[i].count == 0:
            continue
        check_cancelled(price.cancelled)
        anonymous_part = anonymised(&parts[i], anonymous)
        if by_descriptors:
            seen = number_terminals(&parts[i], price.number, seen)
            fill_descriptors(&parts[i], price.number, reals + 2 * vectors, reals + vectors)
            align_by_descriptors(
                &targets, &anonymous_part, reals, reals + vectors, reals + 3 * vectors, chosen, partner,
                &price.solver,
            )
        elif not exhaustive:
            align_sparsely(whole, &parts[i], &metric, renamed, partner, &price.solver)
        else:
            align_exhaustively(whole, &parts[i], &targets, &anonymous_part, padded, renamed, partner)

        rename(parts[i].symbol, parts[i].start[parts[i].count], partner, renamed)
        renamed_part = Rules(parts[i].count, parts[i].start, renamed)
        for j in range(parts[i].count):
            r = partner[j]
            needed[partner - partners + j] = (
                rule_distance(whole, r, &renamed_part, j, &metric) if r < n else 0
            )
        partner += parts[i].count

    forget_terminals(whole, price.number)
    if by_descriptors:
        for i in range(count):
            forget_terminals(&parts[i], price.number)
    if price.settings.refine:
        if sparse:
            index_rules(&index, whole, n, &price.reals)
        refine_partners(
            whole, parts, count, &metric, &index if sparse else NULL, partners, needed, &price.solver
        )
    check_cancelled(price.cancelled)
    price.edit_bits = log2(<double>(n + terminals))
    return choose_sources(price, whole, parts, count, partners, needed) * price.edit_bits


cdef double price_densely(void* price, const Rules* whole, const Rules* parts, int32_t count) except -1 nogil:
    return price_edits(<EditPrice*>price, whole, parts, count, False)


cdef Pricer edit_pricer(EditPrice* price) noexcept nogil:
    """This price as a Pricer. It aligns as the paper does, never sparsely."""
    return Pricer(price_densely, price)
