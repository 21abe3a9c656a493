# The search for the next rule in a residual that fits a machine word. A set of positions is a bit
# mask, so "do all occurrences go on with this symbol?" is one AND, and no sorting is needed.
#
# Needs model.pxi and code_length.pxi.

from libc.stdint cimport int32_t


cdef extern from "grammar/fit/masks.h" nogil:
    # The C types are in the header; these only tell Cython that they are two unsigned integers.
    ctypedef unsigned long narrow_mask
    ctypedef unsigned long long wide_mask
    int lowest_narrow(narrow_mask)
    int lowest_wide(wide_mask)

ctypedef fused mask:
    narrow_mask
    wide_mask


cdef inline int32_t lowest_bit(mask positions) noexcept nogil:
    if mask is narrow_mask:
        return lowest_narrow(positions)
    else:
        return lowest_wide(positions)


cdef inline bint has_two_bits(mask positions) noexcept nogil:
    return positions & (positions - 1) != 0


cdef inline void offer_mask(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    mask starts, int32_t length, int32_t position, bint is_pair,
) noexcept nogil:
    cdef int32_t start, found = 0, copies = 0, free_from = 0
    cdef bint fits
    cdef mask rest = starts
    while rest:
        start = lowest_bit(rest)
        rest &= rest - 1
        fits = start >= free_from
        free_from = start + length if fits else free_from
        copies += fits
        found += 1
    if copies < 2:
        return

    cdef double merit = found
    if not settings.plain:
        merit = bounded_gain(pool, best, residual.text + lowest_bit(starts), length, copies)
    if update_best(best, merit, position, PAIR_WEIGHT if is_pair else length * (found - 1), length, copies):
        copies = free_from = 0
        while starts:
            start = lowest_bit(starts)
            starts &= starts - 1
            if start >= free_from:
                best.starts[copies] = start
                copies += 1
                free_from = start + length


cdef inline void offer_widened_mask(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    const mask* where, mask starts,
) noexcept nogil:
    cdef const int32_t* text = residual.text
    cdef int32_t position = lowest_bit(starts), first = position, last = position + 1
    cdef mask ends = starts << 1

    while (where[text[first - 1]] << 1) & starts == starts:
        first -= 1
        starts >>= 1
        if where[text[first]] & (where[text[first + 1]] >> 1) == starts:
            return  # that earlier pair stands at just these places, so it widens to the same pattern
    while (where[text[last + 1]] >> 1) & ends == ends:
        last += 1
        ends <<= 1
    if last - first > 1 and text[first] == text[last]:
        last -= 1
    offer_mask(settings, residual, pool, best, starts, last - first + 1, position, True)


cdef inline void offer_repeat_masks(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    const mask* where, mask* stack, int32_t pending,
) noexcept nogil:
    """Offer every right-maximal repeat, by splitting the repeated pairs on `stack` by what follows.

    The sets on the stack are disjoint and hold two positions or more, so it never outgrows 64.
    """
    cdef const int32_t* text = residual.text
    cdef int32_t[65] lengths
    cdef int32_t i, first, length
    cdef mask starts, rest, branch
    for i in range(pending):
        lengths[i] = 2

    while pending:
        pending -= 1
        starts = stack[pending]
        length = lengths[pending]
        first = lowest_bit(starts)
        while (where[text[first + length]] >> length) & starts == starts:
            length += 1

        # If one symbol precedes every occurrence and none touch, the longer repeat has as many
        # copies and so gains strictly more.
        if (where[text[first - 1]] << 1) & starts != starts or starts & (starts >> length):
            offer_mask(settings, residual, pool, best, starts, length, first, False)

        rest = starts
        while has_two_bits(rest):
            branch = rest & (where[text[lowest_bit(rest) + length]] >> length)
            rest &= (rest - 1) & ~branch
            stack[pending] = branch
            lengths[pending] = length + 1
            pending += has_two_bits(branch)


cdef void search_masks(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    int32_t rules, mask* where,
) noexcept nogil:
    """Find the best next rule. `where` has room for one mask per symbol."""
    cdef const int32_t* text = residual.text
    cdef int32_t i, pairs = 0
    cdef mask[65] repeated
    cdef mask starts, here = 1

    for i in range(residual.length + 1):
        where[text[i]] = 0
    for i in range(residual.length):
        where[text[i]] |= here
        here <<= 1

    # Keep each pair at its first occurrence, if it has another. Branches here would be unpredictable.
    here = 1
    for i in range(residual.length - 2):
        starts = where[text[i]] & (where[text[i + 1]] >> 1)
        repeated[pairs] = starts
        pairs += (starts & (here - 1) == 0) & (starts != here)
        here <<= 1

    for i in range(pairs):
        offer_widened_mask(settings, residual, pool, best, <const mask*>where, repeated[i])
    if should_try_repeats(settings, best, rules):
        offer_repeat_masks(settings, residual, pool, best, <const mask*>where, &repeated[0], pairs)
