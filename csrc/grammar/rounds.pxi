# Induction for long sequences: the exact method's choices, from queues instead of a scan per rule.
#
# Candidates wait under the gain that they last had, and the first is priced again before it is taken,
# so a rule is only ever accepted on its exact gain. Pairs are kept up to date throughout. Repeats are
# listed once a round, from one suffix sort, and a round lasts while that list is fresh enough.

cdef double STILL_BEST = 0.999  # without this tolerance, n tied candidates would be priced n² times
cdef double REQUEUE_AFTER = 0.005  # of the residual replaced


cdef struct Rounds:
    PairIndex index
    Queue repeats  # of places in the suffix search's `kept`
    int32_t* suffix_order  # of those that start with a repeated pair
    int32_t suffixes


cdef inline bint holds_body(Inducer* inducer, int32_t start, int32_t length) noexcept nogil:
    cdef int32_t i
    for i in range(length):
        if inducer.residual.text[start] != next_body(inducer)[i]:
            return False
        start = after(inducer.residual.text, start)
    return True


cdef double price_repeat(Rounds* rounds, Inducer* inducer, int32_t number, bint has_gaps) noexcept nogil:
    """Its gain now. It may hold newer rules, but a copy that one straddles is lost."""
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
            best.length = gather(inducer, at[i], at[i] + repeat.depth)
        elif has_gaps and not holds_body(inducer, at[i], best.length):
            continue
        best.starts[best.copies] = at[i]
        best.copies += 1
        free_from = at[i] + repeat.depth
    return merit_of(inducer, next_body(inducer), best.length, best.copies, 0) if best.length > 1 else 0


cdef int list_repeats(Rounds* rounds, Inducer* inducer) except -1 nogil:
    """Queue the best-ranked repeats."""
    cdef SuffixSearch* search = &inducer.search
    cdef Suffixes suffixes = search.suffixes
    cdef int32_t* listed = suffixes.spare  # per suffix: whether its cut prefix is in the queue
    cdef int32_t i, n = rounds.suffixes, longest = inducer.settings.repeat_length
    cdef Repeat* repeat
    cdef const int32_t* pattern
    cdef double merit

    suffixes.order = rounds.suffix_order
    memset(suffixes.rank, 0, inducer.residual.length * sizeof(int32_t))
    for i in range(n):
        suffixes.rank[suffixes.order[i]] = i
    check_cancelled(inducer.cancelled)
    find_common_prefixes(&inducer.residual, &suffixes, n)
    memset(listed, 0, n * sizeof(int32_t))
    for i in range(rank_repeats(search, &suffixes, n, inducer.settings.repeat_candidates)):
        check_cancelled(inducer.cancelled)
        repeat = &search.kept[i]
        if repeat.depth >= longest:
            if listed[repeat.begin]:
                continue
            cut_repeat(repeat, suffixes.common, longest)
            memset(listed + repeat.begin, 1, (repeat.end - repeat.begin) * sizeof(int32_t))
        pattern = inducer.residual.text + repeat.position
        if can_overlap(pattern, repeat.depth):
            merit = price_repeat(rounds, inducer, i, False)
        else:  # every occurrence counts, so they need no sorting
            merit = gain(&inducer.pool, pattern, repeat.depth, repeat.end - repeat.begin)
        if merit > TIE:
            push(&rounds.repeats, Entry(merit, repeat.position, i))
    return 0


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
    """Make rules until repeats are wanted of a residual shorter than `stale_at`, or until only `least`
    symbols are left. Returns how many.
    """
    cdef const Settings* settings = inducer.settings
    cdef Candidate* best = &inducer.best
    cdef int32_t length = inducer.residual.length, requeued_at = length, rules = inducer.rules

    rounds.repeats.size = 0
    if rounds.suffixes:
        list_repeats(rounds, inducer)
    index_pairs(&rounds.index, inducer)
    while length > least:
        if length < (1 - REQUEUE_AFTER) * requeued_at and not settings.plain:
            requeue_pairs(&rounds.index)
            requeued_at = length
        if repeats_have_their_turn(settings, inducer.rules) or not choose_rule(rounds, inducer, False):
            if length < stale_at or not choose_rule(rounds, inducer, True):
                break
        if 2 * best.copies > rounds.index.room:
            break
        length -= best.copies * (best.length - 1)
        replace_copies(&rounds.index, record_rule(inducer))
    close_gaps(&rounds.index)
    return inducer.rules - rules


cdef int32_t spell_residual(const PairIndex* index, uint8_t* out, int32_t* position) noexcept nogil:
    """After a round, write the residual in a prefix-free code of bytes, for a sorter that knows no others.

    Any order of the symbols serves, and the common ones, which come first, take one byte. Only the
    suffixes that start with a repeated pair matter, and each only up to its first unique pair; the rest
    is left out. `position` gives the suffix that starts at each byte, or -1. Returns the number of
    bytes, 4 a symbol at most.
    """
    cdef const Residual* residual = &index.inducer.residual
    cdef int32_t i, symbol, size = 0, needed_until = 0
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
