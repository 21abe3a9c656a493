# How much of an item copies earlier text, the history's or its own, with or without a few edits.
# Needs: index.pxi, store.pxi.
#
# As in the alignment of biological sequences, a seed finds a source, and the match is then extended over
# edits. A seed is long where its symbols are few, so that it seldom recurs by chance in any alphabet.

cdef enum:
    SEED_WEIGHT = 48  # a seed ends once its length times its distinct symbols reaches this
    MOST_DISTINCT = 7  # which the weight allows
    SOURCES = 8  # a seed's latest places that are tried, in the history and in the item itself
    PASSAGE_SEEDS = 8  # a match of this many seeds' length is a copy, and a shorter one a phrase
    MOST_DRIFT = 2  # the symbols that one edit may insert or delete


cdef struct Seeds:
    Index index
    int32_t indexed  # how far in its text


cdef inline int32_t seed_length(const int32_t* text, bint is_start) noexcept nogil:
    """The seed that starts here, or 0. An item that is too short for one is its own, with its separator."""
    cdef int32_t[MOST_DISTINCT + 1] seen
    cdef int32_t length = 0, distinct = 0, i
    while length * distinct < SEED_WEIGHT:
        if text[length] == SEPARATOR:
            return length + 1 if is_start else 0
        seen[distinct], i = text[length], 0
        while seen[i] != text[length]:
            i += 1
        length, distinct = length + 1, distinct + (i == distinct)
    return length


cdef int index_seeds(Seeds* seeds, const int32_t* text, int32_t stop, CancelFlag cancelled) except -1 nogil:
    """Index the seeds that start before `stop`. If this stops midway, the next call goes on from there."""
    cdef int32_t at, length
    for at in range(seeds.indexed, stop):
        check_cancelled(cancelled)
        length = seed_length(text + at, at == 0 or text[at - 1] == SEPARATOR)
        if length:
            post(&seeds.index, text + at, length, at)
        seeds.indexed = at + 1
    return 0


cdef inline bint skip_edit(
    const int32_t** own, const int32_t** source, const int32_t* end, int32_t seed
) noexcept nogil:
    """Move past a mismatch, to the nearest place where half a seed agrees again. It is within two seeds."""
    cdef int32_t skipped, drift, other, room = 0, needed = seed // 2
    while room < 2 * seed + MOST_DRIFT and source[0][room] != SEPARATOR:
        room += 1
    for skipped in range(min(2 * seed, end - own[0] - needed) + 1):
        for drift in range(2 * MOST_DRIFT + 1):
            other = skipped + ((drift + 1) // 2 if drift & 1 else -drift // 2)  # 0, 1, -1, 2, -2
            if 0 <= other <= room and agreement(own[0] + skipped, source[0] + other, needed) == needed:
                own[0], source[0] = own[0] + skipped, source[0] + other
                return True
    return False


cdef int32_t longest_passage(
    const Index* index, const int32_t* text, const int32_t* item, int32_t size, int32_t start, int32_t seed
) noexcept nogil:
    """The length of the longest copy that starts with this seed of the item, from a text, or 0."""
    cdef int32_t posting = latest_posting(index, item + start, seed), tried = 0, longest = 0
    cdef int32_t matched, run, length
    cdef const int32_t* own
    cdef const int32_t* source
    while posting and tried < SOURCES:
        own, source, matched = item + start, text + next_place(index, &posting), 0
        if agreement(own, source, seed) < seed:
            continue
        tried += 1
        while True:
            run = agreement(own, source, <int32_t>(item + size - own))
            own, source, matched = own + run, source + run, matched + run
            if own == item + size or not skip_edit(&own, &source, item + size, seed):
                break
        length = <int32_t>(own - item) - start
        if matched >= PASSAGE_SEEDS * seed or 5 * <int64_t>length >= 4 * <int64_t>size:
            longest = max(longest, length)
    return longest


cdef int32_t copied_symbols(
    const Store* h, const Seeds* earlier, Seeds* own, const int32_t* item, int32_t size, CancelFlag cancelled
) except -1 nogil:
    """The symbols within copies, which are taken from left to right. A separator follows the item."""
    cdef int32_t at = 0, total = 0, seed, length
    clear_index(&own.index)
    own.indexed = 0
    while at < size:
        index_seeds(own, item, at, cancelled)
        seed, length = seed_length(item + at, at == 0), 0
        if seed:
            length = max(
                longest_passage(&earlier.index, h.text.at, item, size, at, seed),
                longest_passage(&own.index, item, item, size, at, seed),
            )
        at, total = at + max(length, 1), total + length
    return total
