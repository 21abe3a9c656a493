# Induction for long sequences: many rules from each scan of the residual.
#
# A round lists the same candidates as the exact method and queues them by gain. Each is priced again
# when its turn comes, on the occurrences and counts that are left, so a rule is only ever accepted
# on its exact gain. The round ends where unlisted candidates, those with its own new rules in them,
# might be the better ones. Meanwhile the text keeps its positions: a replaced copy is its rule's name
# followed by edge symbols.

cdef double STILL_BEST = 0.97  # without this tolerance, n tied candidates would be priced n² times


cdef struct Queued:
    double merit
    int32_t begin  # its occurrences are order[begin:begin + found] of the pairs, or of the suffixes
    int32_t found
    int32_t length  # of a repeat; 0 for a pair, which is widened anew each time


cdef struct Round:
    Inducer* inducer
    const int32_t* suffix_order
    int32_t old_symbols  # those that existed when it began
    Queued* queue  # a heap
    int32_t waiting


cdef inline bint is_intact(const Round* round, int32_t start, int32_t length) noexcept nogil:
    cdef const int32_t* text = round.inducer.residual.text
    cdef int32_t i
    for i in range(start, start + length):
        if not 0 < text[i] < round.old_symbols:
            return False
    return True


cdef inline double price(Round* round, Queued* queued, const int32_t* frequency) noexcept nogil:
    """A candidate's merit now, or 0. Its pattern and copies are left in the inducer's `best`."""
    cdef Inducer* inducer = round.inducer
    cdef Candidate* best = &inducer.best
    cdef const int32_t* text = inducer.residual.text
    cdef int32_t* at = inducer.search.suffixes.order + queued.begin
    cdef int32_t i, found = 0, first = 0, free_from = 0

    best.copies = 0
    if queued.length:
        best.length = queued.length
        at = sorted_positions(
            &inducer.search, round.suffix_order + queued.begin, queued.found, inducer.residual.length
        )
        for i in range(queued.found):
            if at[i] >= free_from and is_intact(round, at[i], best.length):
                best.starts[best.copies] = at[i]
                free_from = at[i] + best.length
                best.copies += 1
    else:
        if frequency == NULL:  # rules have been made since it was listed
            for i in range(queued.found):
                at[found] = at[i]
                found += is_intact(round, at[i], 2)
            queued.found = found
        if queued.found >= 2:
            best.length = widen(text, at, queued.found, frequency, &first)
            if best.length:
                best.copies = disjoint(at, queued.found, first, best.length, best.starts)
    if best.copies < 2:
        return 0
    if inducer.settings.plain:
        return queued.found
    return gain(&inducer.pool, text + best.starts[0], best.length, best.copies)


cdef inline void enqueue(Round* round, Queued queued, const int32_t* frequency) noexcept nogil:
    queued.merit = price(round, &queued, frequency)
    if queued.merit > TIE:
        round.queue[round.waiting] = queued
        round.waiting += 1


cdef inline void sink(Queued* heap, int32_t size, int32_t hole) noexcept nogil:
    cdef Queued sinking = heap[hole]
    cdef int32_t child = 2 * hole + 1
    while child < size:
        child += child + 1 < size and heap[child + 1].merit > heap[child].merit
        if heap[child].merit <= sinking.merit:
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = sinking


cdef int list_repeats(Round* round, int32_t* suffix_order, int32_t room) except -1 nogil:
    """Queue the `room` best-ranked repeats, given the residual's suffixes in order."""
    cdef Inducer* inducer = round.inducer
    cdef SuffixSearch* search = &inducer.search
    cdef Suffixes suffixes = search.suffixes
    cdef int32_t* listed = suffixes.spare  # per suffix: whether its cut prefix is in the queue
    cdef int32_t i, n = inducer.residual.length, longest = inducer.settings.repeat_length
    cdef Repeat repeat

    round.suffix_order = suffixes.order = suffix_order
    for i in range(n):
        suffixes.rank[suffix_order[i]] = i
    poll(inducer.cancelled)
    find_common_prefixes(&inducer.residual, &suffixes)
    memset(listed, 0, n * sizeof(int32_t))
    for i in range(rank_repeats(search, &suffixes, n, room)):
        poll(inducer.cancelled)
        repeat = search.kept[i]
        if repeat.depth >= longest:
            if listed[repeat.begin]:
                continue
            cut_repeat(&repeat, suffixes.common, longest)
            memset(listed + repeat.begin, 1, (repeat.end - repeat.begin) * sizeof(int32_t))
        enqueue(round, Queued(0, repeat.begin, repeat.end - repeat.begin, repeat.depth), NULL)
    return 0


cdef double run_round(
    Inducer* inducer, int32_t* suffix_order, int32_t room, double ceiling, double share, Buffer* memory
) except -1 nogil:
    """Make the rules whose merit is above `share` of the first one's, or of `ceiling` if that is less.

    Returns the first merit, or 0. Repeats are candidates too, unless `suffix_order` is NULL.
    """
    cdef int32_t* text = inducer.residual.text
    cdef const int32_t* group_end = inducer.search.suffixes.spare
    cdef int32_t i, name, begin = 0, n = inducer.residual.length
    cdef Queued* queue = <Queued*>reserve(memory, (n // 2 + min(room, n) + 1) * sizeof(Queued))
    cdef Round round = Round(inducer, NULL, inducer.residual.symbols, queue, 0)
    if n < 4:
        return 0

    if suffix_order != NULL:
        list_repeats(&round, suffix_order, room)
    poll(inducer.cancelled)
    group_pairs(&inducer.residual, &inducer.search)
    while begin < n:
        poll(inducer.cancelled)
        if group_end[begin] - begin >= 2:
            enqueue(&round, Queued(0, begin, group_end[begin] - begin, 0), inducer.search.frequency)
        begin = group_end[begin]
    if round.waiting == 0:
        return 0
    for i in range(round.waiting // 2, -1, -1):
        sink(queue, round.waiting, i)

    cdef double merit, first_merit = queue[0].merit
    cdef double least = max(TIE, share * min(first_merit, ceiling))
    while queue[0].merit > least:
        poll(inducer.cancelled)
        merit = price(&round, &queue[0], NULL)
        if merit > TIE and merit >= STILL_BEST * queue[0].merit:
            name = record_rule(inducer)
            for i in range(inducer.best.copies):
                memset(text + inducer.best.starts[i], 0, inducer.best.length * sizeof(int32_t))
                text[inducer.best.starts[i]] = name
            merit = 0
        queue[0].merit = merit
        sink(queue, round.waiting, 0)

    inducer.residual.length = 0
    for i in range(n):
        name = text[inducer.residual.length] = text[i]
        inducer.residual.length += name != 0
    text[inducer.residual.length] = 0
    return first_merit


cdef int32_t spell_residual(const Residual* residual, uint8_t* out, int32_t* position) noexcept nogil:
    """Write the residual in a prefix-free code of bytes, for a suffix sorter that knows no other symbols.

    Any order of the symbols serves, and the common ones, which come first, take one byte. Each byte's
    `position` is that of the symbol it begins, or -1. Returns the number of bytes, 4 a symbol at most.
    """
    cdef int32_t i, symbol, size = 0
    for i in range(residual.length):
        symbol = residual.text[i]
        position[size] = i
        while symbol >= 128:
            out[size] = 128 | symbol & 127
            symbol >>= 7
            size += 1
            position[size] = -1
        out[size] = <uint8_t>symbol
        size += 1
    return size
