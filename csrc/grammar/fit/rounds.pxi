# Induction for long sequences: the exact method's choices, from queues instead of a scan per rule.
#
# Candidates wait under the gain that they last had, and the first is priced again before it is taken,
# so a rule is only ever accepted on its exact gain. Pairs are kept up to date throughout. Repeats are
# listed once a round, and a round lasts while that list is fresh enough.
#
# Needs model.pxi, code_length.pxi, suffix_array.pxi, suffix_search.pxi, induction.pxi, queue.pxi,
# pair_index.pxi and top_repeats.pxi.

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from common.buffers cimport Arena, Buffer, open_arena, release, take, take_items
from common.cancel cimport check_cancelled
from common.checks cimport require


cdef double STILL_BEST = 0.999  # without this tolerance, n tied candidates would be priced n² times
cdef double REQUEUE_AFTER = 0.005  # the pairs are queued again when this share of the residual is gone


cdef struct Rounds:
    PairIndex index
    Queue repeats  # its candidates are indices into the suffix search's `kept`
    int32_t* suffix_order  # the suffixes that start with a repeated pair, sorted
    int32_t suffixes
    Buffer occurrences  # stands in for `suffix_order` where the repeats are found without a sort


cdef void release_rounds(Rounds* rounds) noexcept nogil:
    release(&rounds.index.memory)
    release(&rounds.index.queue.memory)
    release(&rounds.repeats.memory)
    release(&rounds.occurrences)


cdef inline bint matches_body(Inducer* inducer, int32_t start, int32_t length) noexcept nogil:
    cdef int32_t i
    for i in range(length):
        if inducer.residual.text[start] != next_body(inducer)[i]:
            return False
        start = next_position(inducer.residual.text, start)
    return True


cdef double price_repeat(Rounds* rounds, Inducer* inducer, int32_t number, bint has_gaps) noexcept nogil:
    """The repeat's present gain. Its copies may hold newer rules, but not a part of one."""
    cdef Repeat repeat = inducer.search.kept[number]
    cdef Candidate* best = &inducer.best
    cdef const int32_t* text = inducer.residual.text
    cdef int32_t i, found = repeat.end - repeat.begin, free_from = 0
    cdef const int32_t* at = sorted_positions(
        &inducer.search, rounds.suffix_order + repeat.begin, found, inducer.residual.length
    )
    best.copies = best.length = 0
    for i in range(found):
        if at[i] < free_from or (has_gaps and (text[at[i]] < 0 or text[at[i] + repeat.depth] < 0)):
            continue
        if best.copies == 0:
            best.length = gather_body(inducer, at[i], at[i] + repeat.depth)
        elif has_gaps and not matches_body(inducer, at[i], best.length):
            continue
        best.starts[best.copies] = at[i]
        best.copies += 1
        free_from = at[i] + repeat.depth
    return merit_of(inducer, next_body(inducer), best.length, best.copies, 0) if best.length > 1 else 0


cdef int rank_suffixes(const Residual* residual, Suffixes* suffixes, int32_t n) except -1 nogil:
    """Fill `rank` for n suffixes that Python has sorted, and check their order in linear time.

    Neighbours must differ in their first three symbols, or else the suffixes that start one symbol later
    must be listed in the same order. By induction, all are then sorted, and none is listed twice.
    """
    cdef const int32_t* text = residual.text
    cdef const int32_t* order = suffixes.order
    cdef int32_t* rank = suffixes.rank
    cdef Py_ssize_t i, a, b, k
    cdef bint outside = False
    for i in range(n):
        outside |= <uint32_t>order[i] >= <uint32_t>residual.length - 1
    require(not outside, "a suffix does not start with a pair of the residual")
    memset(rank, 0, residual.length * sizeof(int32_t))
    for i in range(n):
        rank[order[i]] = <int32_t>i

    for i in range(1, n):
        a, b = order[i - 1], order[i]
        if text[a] == text[b] and text[a + 1] == text[b + 1] and text[a + 2] == text[b + 2]:
            if rank[a + 1] < rank[b + 1] and (rank[a + 1] > 0 or order[0] == a + 1):
                continue
        else:
            k = 0 if text[a] != text[b] else 1 if text[a + 1] != text[b + 1] else 2
            if sorts_before(text[a + k], text[b + k]):
                continue
        require(False, "the suffixes are not sorted, or some are missing")
    return 0


cdef int queue_repeat(Rounds* rounds, Inducer* inducer, int32_t number) except -1 nogil:
    cdef const Repeat* repeat = &inducer.search.kept[number]
    cdef const int32_t* pattern = inducer.residual.text + repeat.position
    cdef double merit
    check_cancelled(inducer.cancelled)
    if overlaps_itself(pattern, repeat.depth):
        merit = price_repeat(rounds, inducer, number, False)
    else:  # every occurrence counts, so they need no sorting
        merit = gain(&inducer.pool, pattern, repeat.depth, repeat.end - repeat.begin)
    return push(&rounds.repeats, Entry(merit, repeat.position, number)) if merit > TIE else 0


cdef int list_from_suffixes(Rounds* rounds, Inducer* inducer) except -1 nogil:
    """Queue the best-ranked repeats, given the sorted suffixes."""
    cdef SuffixSearch* search = &inducer.search
    cdef Suffixes suffixes = search.suffixes
    cdef int32_t* listed = suffixes.spare  # per suffix: whether its cut prefix is in the queue
    cdef int32_t i, n = rounds.suffixes, longest = inducer.settings.repeat_length
    cdef Repeat* repeat

    suffixes.order, suffixes.rank = rounds.suffix_order, search.frequency  # the index keeps the usual `rank`
    rank_suffixes(&inducer.residual, &suffixes, n)
    check_cancelled(inducer.cancelled)
    find_common_prefixes(&inducer.residual, &suffixes, n)
    memset(listed, 0, n * sizeof(int32_t))
    for i in range(rank_repeats(search, &suffixes, n, inducer.settings.repeat_candidates)):
        repeat = &search.kept[i]
        if repeat.depth >= longest:
            if listed[repeat.begin]:
                continue
            cut_repeat(repeat, suffixes.lcp, longest)
            memset(listed + repeat.begin, 1, (repeat.end - repeat.begin) * sizeof(int32_t))
        queue_repeat(rounds, inducer, i)
    return 0


cdef int start_round(Rounds* rounds, Inducer* inducer, bint after_round) except -1 nogil:
    """Queue the pairs, and the repeats if there are sorted suffixes."""
    rounds.repeats.size = 0
    if rounds.suffixes:
        list_from_suffixes(rounds, inducer)
    return index_pairs(&rounds.index, inducer, after_round)


cdef int list_from_pairs(Rounds* rounds, Inducer* inducer) except -1 nogil:
    """After `start_round` without a sort, try to queue the repeats that one gives. Returns whether it did."""
    cdef size_t n = inducer.residual.length
    cdef Arena arena
    open_arena(&arena, &rounds.occurrences, 2, n * (sizeof(int32_t) + 1))
    rounds.suffix_order = take(&arena, n)
    cdef uint8_t* low_bytes = <uint8_t*>take_items(&arena, n, 1)
    cdef int32_t i, kept = find_top_repeats(&rounds.index, rounds.suffix_order, low_bytes)
    for i in range(kept):
        queue_repeat(rounds, inducer, i)
    return kept >= 0


cdef int choose_rule(Rounds* rounds, Inducer* inducer, bint repeats_too) except -1 nogil:
    """Leave the best candidate in the inducer, if any gains."""
    cdef Queue* pairs = &rounds.index.queue
    cdef Queue* queue
    cdef Entry entry
    cdef double merit
    while pairs.size or (repeats_too and rounds.repeats.size):
        check_cancelled(inducer.cancelled)
        queue = pairs
        if repeats_too and top_merit(&rounds.repeats) > top_merit(pairs) + TIE:
            queue = &rounds.repeats
        entry = pop(queue)
        if queue != pairs:
            merit = price_repeat(rounds, inducer, entry.candidate, True)
        elif entry.merit == rounds.index.pairs[entry.candidate].merit:
            merit = price_pair(&rounds.index, entry.candidate)
        else:
            continue
        if merit > TIE:
            if merit >= STILL_BEST * entry.merit:
                return True
            push(queue, Entry(merit, entry.position, entry.candidate))
    return False


cdef int run_round(Rounds* rounds, Inducer* inducer, int32_t stale_at, int32_t least) except -1 nogil:
    """Make rules after `start_round`, and return how many.

    The round ends when only `least` symbols are left. It also ends when repeats are to be tried and the
    residual is shorter than `stale_at`, since their list is then out of date.
    """
    cdef const FitSettings* settings = &inducer.settings
    cdef Candidate* best = &inducer.best
    cdef int32_t length = inducer.residual.length, requeued_at = length, rules = inducer.rules

    while length > least:
        if length < (1 - REQUEUE_AFTER) * requeued_at and not settings.plain:
            requeue_pairs(&rounds.index)
            requeued_at = length
        if is_repeat_turn(settings, inducer.rules) or not choose_rule(rounds, inducer, False):
            if length < stale_at or not choose_rule(rounds, inducer, True):
                break
        if 2 * best.copies > rounds.index.room:
            break
        length -= best.copies * (best.length - 1)
        replace_copies(&rounds.index, record_rule(inducer))
    close_gaps(&rounds.index)
    return inducer.rules - rules


cdef size_t residual_to_bytes(const PairIndex* index, uint8_t* out, int32_t* position) noexcept nogil:
    """After a round, write the residual in a prefix-free code of bytes, since the sorter takes only bytes.

    Any order of the symbols serves, and the common ones, which come first, take one byte. Only the
    suffixes that start with a repeated pair matter, and each only up to its first unique pair; the rest
    is left out. `position` gives the suffix that starts at each byte, or -1. Returns the number of bytes.
    """
    cdef const Residual* residual = &index.inducer.residual
    cdef int32_t i, symbol, needed_until = 0
    cdef size_t size = 0
    for i in range(residual.length):
        if index.pair_at[i] >= 0:
            needed_until = i + 3
        if i >= needed_until:
            continue
        symbol = residual.text[i]
        position[size] = i if index.pair_at[i] >= 0 else -1
        while symbol >= 128:
            out[size] = 128 | symbol & 127
            symbol >>= 7
            size += 1
            position[size] = -1
        out[size] = <uint8_t>symbol
        size += 1
    return size
