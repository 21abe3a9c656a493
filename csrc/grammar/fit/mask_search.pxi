# The search for the next rule in a residual that fits a machine word. A set of positions is a bit
# mask, so "do all occurrences go on with this symbol?" is one AND, and no sorting is needed.
#
# On such short texts a mispredicted branch costs as much as a whole candidate. So lists are filtered by
# writing every item, and counting only those that stay.
#
# Needs model.pxi and code_length.pxi.

from libc.stdint cimport int32_t
from libc.string cimport memset


cdef extern from "grammar/fit/masks.h" nogil:
    # The C types are in the header; these only tell Cython that they are two unsigned integers.
    ctypedef unsigned long narrow_mask
    ctypedef unsigned long long wide_mask
    int lowest_narrow(narrow_mask)
    int lowest_wide(wide_mask)
    int count_narrow(narrow_mask)
    int count_wide(wide_mask)

ctypedef fused mask:
    narrow_mask
    wide_mask


cdef enum:
    MOST_SETS = 65  # disjoint sets of two positions or more, and one that is being written


cdef struct RepeatedPairs:
    # A rule makes no new pairs but those with its name, so this list is kept from search to search.
    int32_t count  # -1 before the first search
    int32_t[MOST_SETS] first
    int32_t[MOST_SETS] second


cdef inline int32_t lowest_bit(mask positions) noexcept nogil:
    if mask is narrow_mask:
        return lowest_narrow(positions)
    else:
        return lowest_wide(positions)


cdef inline int32_t count_bits(mask positions) noexcept nogil:
    if mask is narrow_mask:
        return count_narrow(positions)
    else:
        return count_wide(positions)


cdef inline bint has_two_bits(mask positions) noexcept nogil:
    return positions & (positions - 1) != 0


cdef inline bint is_first_of_several(mask positions, mask here) noexcept nogil:
    """`here` is one of the positions."""
    return (positions & (here - 1) == 0) & (positions != here)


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


cdef inline bint trails_a_pair(const int32_t* at, const mask* where, mask starts) noexcept nogil:
    """Whether the pair before this one, which is first `at`, stands at just these places."""
    return (where[(at - 1)[0]] << 1) & where[at[0]] == starts


cdef inline bint widens_by_two(const int32_t* a, const int32_t* b) noexcept nogil:
    """Whether the pairs at these two places agree in two more symbols. The edge ends each comparison."""
    cdef bint left = (a - 1)[0] == (b - 1)[0], right = a[2] == b[2]
    return (left & right) | ((a - 1 - left)[0] == (b - 1 - left)[0]) | (a[2 + right] == b[2 + right])


cdef inline void offer_pair_masks(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    const mask* where, const mask* repeated, int32_t pairs,
) noexcept nogil:
    """Offer the widened pairs, less those that a test without any loop shows to gain nothing."""
    cdef mask[MOST_SETS] twice, often, hopeful
    cdef const int32_t* text = residual.text
    cdef const int32_t* at
    cdef int32_t i, twice_count = 0, often_count = 0, count = 0
    cdef mask starts
    cdef bint is_often, may_gain, plain = settings.plain
    for i in range(pairs):
        twice[twice_count] = often[often_count] = starts = repeated[i]
        is_often = has_two_bits(starts & (starts - 1)) | plain
        often_count += is_often
        twice_count += not is_often

    for i in range(twice_count):  # two copies of fewer than four symbols never gain
        hopeful[count] = starts = twice[i]
        at = text + lowest_bit(starts)
        may_gain = widens_by_two(at, text + lowest_bit(starts & (starts - 1)))
        count += may_gain & (not trails_a_pair(at, where, starts))
    for i in range(often_count):  # a pair that neither widens nor overlaps is its own pattern
        hopeful[count] = starts = often[i]
        at = text + lowest_bit(starts)
        may_gain = plain | (at[0] == at[1]) | (pair_gain(pool, at[0], at[1], count_bits(starts)) > 0)
        may_gain |= ((where[(at - 1)[0]] << 1) & starts == starts) | ((where[at[2]] >> 2) & starts == starts)
        count += may_gain & (not trails_a_pair(at, where, starts))
    for i in range(count):
        offer_widened_mask(settings, residual, pool, best, where, hopeful[i])


cdef inline bint is_hopeless(const Residual* residual, mask starts, int32_t length) noexcept nogil:
    """Whether a repeat occurs just twice, and either stays shorter than four or loses to its left extension.

    The second needs copies that never touch. They can do so only if the text between their starts recurs.
    """
    cdef const int32_t* text = residual.text
    cdef mask rest = starts & (starts - 1)
    cdef int32_t first = lowest_bit(starts), second = lowest_bit(rest)
    cdef bint too_short = (length == 3) & (text[first + length] != text[second + length])
    cdef bint extends_left = text[first - 1] == text[second - 1]
    cdef bint may_touch = text[second - 1] == text[min(2 * second - first - 1, residual.length)]
    return (not has_two_bits(rest)) & (too_short | (extends_left & (not may_touch)))


cdef inline void offer_repeat_masks(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    const mask* where, const mask* repeated, int32_t pairs,
) noexcept nogil:
    """Offer every right-maximal repeat that can win, by splitting the repeated triples by what follows.

    If one symbol precedes every occurrence of a repeat and none touch, the longer repeat has as many copies
    and so gains strictly more. Any other repeat of two symbols has been offered as a pair, unless they touch.
    """
    cdef const int32_t* text = residual.text
    cdef mask[2 * MOST_SETS] stack  # the sets from triples are disjoint, and so are those from pairs
    cdef int32_t[2 * MOST_SETS] lengths
    cdef int32_t i, first, length, triples = 0, pending = 0
    cdef mask starts, branch, rest = 0
    cdef bint extends_left

    for i in range(pairs):
        rest |= repeated[i]
    rest &= rest >> 1
    while has_two_bits(rest):
        i, branch = lowest_bit(rest), rest & ~(rest - 1)
        stack[triples] = where[text[i]] & (where[text[i + 1]] >> 1) & (where[text[i + 2]] >> 2)
        triples += is_first_of_several(stack[triples], branch)
        rest ^= branch
    for i in range(triples):
        stack[pending], lengths[pending] = stack[i], 3
        pending += not is_hopeless(residual, stack[pending], 3)
    for i in range(pairs):
        stack[pending], lengths[pending] = repeated[i], 2
        pending += repeated[i] & (repeated[i] >> 2) != 0

    while pending:
        pending -= 1
        starts = stack[pending]
        length = lengths[pending]
        if length > 3 and is_hopeless(residual, starts, length):
            continue
        first = lowest_bit(starts)
        extends_left = (where[text[first - 1]] << 1) & starts == starts
        rest = starts << (length - 1)  # where they end; constant shifts are far cheaper on wide masks
        while (where[text[first + length]] >> 1) & rest == rest:
            rest <<= 1
            length += 1
        if not extends_left or (rest << 1) & starts:
            offer_mask(settings, residual, pool, best, starts, length, first, False)

        if not has_two_bits(starts & (starts - 1)):
            continue
        while has_two_bits(rest):
            branch = rest & (where[text[lowest_bit(rest) + 1]] >> 1)
            rest &= (rest - 1) & ~branch
            stack[pending] = branch >> (length - 1)
            lengths[pending] = length + 1
            pending += has_two_bits(branch)


cdef inline void locate_symbols(
    const Residual* residual, const RepeatedPairs* pairs, mask* where
) noexcept nogil:
    """Fill `where` for the edge, for the residual's symbols and for those of the pairs."""
    cdef const int32_t* text = residual.text
    cdef narrow_mask bit = 1
    cdef int32_t i
    if residual.symbols <= 256:
        memset(where, 0, residual.symbols * sizeof(mask))
    else:  # the end of a long fit
        for i in range(residual.length + 1):
            where[text[i]] = 0
        for i in range(pairs.count):
            where[pairs.first[i]] = where[pairs.second[i]] = 0

    # One word at a time, so that each step writes only half of a wide mask.
    for i in range(min(residual.length, 64)):
        where[text[i]] |= bit
        bit <<= 1
    if mask is wide_mask:
        bit = 1
        for i in range(64, residual.length):
            where[text[i]] |= <mask>bit << 32 << 32
            bit <<= 1


cdef inline void list_pairs(
    const Residual* residual, const mask* where, RepeatedPairs* pairs, mask* repeated
) noexcept nogil:
    """Bring the list up to date, and write where each pair starts."""
    cdef const int32_t* text = residual.text
    cdef int32_t i, first, second, count = 0
    cdef mask fresh, here = 1
    if pairs.count < 0:
        for i in range(residual.length - 2):
            pairs.first[count], pairs.second[count] = first, second = text[i], text[i + 1]
            repeated[count] = where[first] & (where[second] >> 1)
            count += is_first_of_several(repeated[count], here)
            here <<= 1
    else:
        for i in range(pairs.count):
            pairs.first[count], pairs.second[count] = first, second = pairs.first[i], pairs.second[i]
            repeated[count] = where[first] & (where[second] >> 1)
            count += has_two_bits(repeated[count])
        fresh = where[residual.symbols - 1] | (where[residual.symbols - 1] >> 1)
        while fresh:
            i, here = lowest_bit(fresh), fresh & ~(fresh - 1)
            pairs.first[count], pairs.second[count] = first, second = text[i], text[i + 1]
            repeated[count] = where[first] & (where[second] >> 1)
            count += (repeated[count] != 0) & is_first_of_several(repeated[count], here)
            fresh ^= here
    pairs.count = count


cdef void search_masks(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    int32_t rules, RepeatedPairs* pairs, mask* where,
) noexcept nogil:
    """Find the best next rule. `where` has room for one mask per symbol; `pairs` is at most one rule old."""
    cdef mask[MOST_SETS] repeated
    locate_symbols(residual, pairs, where)
    list_pairs(residual, <const mask*>where, pairs, &repeated[0])
    if pairs.count == 0:
        return
    offer_pair_masks(settings, residual, pool, best, <const mask*>where, <const mask*>repeated, pairs.count)
    if should_try_repeats(settings, best, rules):
        offer_repeat_masks(
            settings, residual, pool, best, <const mask*>where, <const mask*>repeated, pairs.count
        )
