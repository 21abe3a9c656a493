# The search for the next rule in a residual of any length.
#
# Needs model.pxi, code_length.pxi, mask_search.pxi and suffix_array.pxi.

from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy, memset

from common.buffers cimport AHEAD, Arena, Buffer, open_arena, prefetch, take, take_items
from common.cancel cimport CancelFlag, check_cancelled


cdef struct Repeat:  # an LCP interval: the suffixes order[begin:end] share `depth` symbols
    int32_t depth
    int32_t begin
    int32_t end
    int32_t position  # the earliest of them


cdef struct SuffixSearch:
    Suffixes suffixes
    int32_t* frequency  # per position: how often the pair that starts there occurs
    int32_t* starts  # the disjoint occurrences of the candidate at hand
    narrow_mask* marks  # one bit per position, all clear between uses
    Repeat* nested  # the intervals that are still open
    Repeat* kept  # a heap of the best-ranked repeats, the worst on top
    Buffer memory


cdef int prepare_suffix_search(
    SuffixSearch* search, size_t length, size_t symbols, size_t candidates
) except -1 nogil:
    cdef size_t n = length + 1, words = n // 64 + 1, kept = min(n, candidates)
    cdef size_t size = words * sizeof(narrow_mask) + (n + kept) * sizeof(Repeat)
    size += (7 * n + symbols) * sizeof(int32_t)
    cdef Arena arena
    open_arena(&arena, &search.memory, 10, size)
    search.marks = <narrow_mask*>take_items(&arena, words, sizeof(narrow_mask))
    memset(search.marks, 0, words * sizeof(narrow_mask))
    search.nested = <Repeat*>take_items(&arena, n, sizeof(Repeat))
    search.kept = <Repeat*>take_items(&arena, kept, sizeof(Repeat))
    search.frequency = take(&arena, n)
    search.starts = take(&arena, n)
    search.suffixes.order = take(&arena, n)
    search.suffixes.rank = take(&arena, n)
    search.suffixes.lcp = take(&arena, n)
    search.suffixes.spare = take(&arena, n)
    search.suffixes.bucket = take(&arena, n + symbols)
    return 0


cdef inline bint all_agree(const int32_t* text, const int32_t* at, int32_t found) noexcept nogil:
    cdef int32_t i, symbol = text[at[0]]
    for i in range(1, found):
        if text[at[i]] != symbol:
            return False
    return symbol != 0


cdef inline int32_t widen(
    const int32_t* text, const int32_t* at, int32_t found, const int32_t* frequency, int32_t* offset
) noexcept nogil:
    """Widen the pair that starts at each of `at`. Returns the pattern's length, and sets its offset.

    Given `frequency`, it returns 0 if an earlier pair widens to the same pattern. Without that, a long
    repeat would take quadratic time.
    """
    cdef int32_t first = 0, last = 1
    while all_agree(text + first - 1, at, found):
        first -= 1
        if frequency != NULL and frequency[at[0] + first] == found:
            return 0
    while all_agree(text + last + 1, at, found):
        last += 1
    if last - first > 1 and text[at[0] + first] == text[at[0] + last]:
        last -= 1
    offset[0] = first
    return last - first + 1


cdef inline int32_t choose_disjoint(
    const int32_t* at, int32_t found, int32_t offset, int32_t length, int32_t* starts
) noexcept nogil:
    """Choose copies from the left among the ascending `at` + `offset`. Returns how many."""
    cdef int32_t i, copies = 0, free_from = 0
    for i in range(found):
        if at[i] + offset >= free_from:
            starts[copies] = at[i] + offset
            free_from = starts[copies] + length
            copies += 1
    return copies


cdef inline void offer_widened(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    SuffixSearch* search, const int32_t* at, int32_t found,
) noexcept nogil:
    cdef int32_t offset = 0, length = widen(residual.text, at, found, search.frequency, &offset)
    cdef int32_t copies = choose_disjoint(at, found, offset, length, search.starts) if length else 0
    if copies < 2:
        return
    cdef double merit = found
    if not settings.plain:
        merit = bounded_gain(pool, best, residual.text + search.starts[0], length, copies)
    if update_best(best, merit, at[0], PAIR_WEIGHT, length, copies):
        memcpy(best.starts, search.starts, copies * sizeof(int32_t))


cdef void group_pairs(const Residual* residual, SuffixSearch* search) noexcept nogil:
    """Sort by pair and fill `rank` and `frequency`. The group that begins at i ends at spare[i]."""
    cdef const int32_t* text = residual.text
    cdef const int32_t* order = search.suffixes.order
    cdef int32_t* rank = search.suffixes.rank
    cdef int32_t* group_end = search.suffixes.spare
    cdef int32_t i, position, first = -1, second = -1, begin = 0
    cdef bint differs

    sort_by_pair(residual, &search.suffixes)
    for i in range(residual.length):
        position = order[min(i + AHEAD, residual.length - 1)]
        prefetch(text + position)
        prefetch(rank + position)
        position = order[i]
        differs = (text[position] != first) | (text[position + 1] != second)
        first, second = text[position], text[position + 1]
        begin = i if differs else begin
        rank[position] = begin
        group_end[begin] = i + 1
    for i in range(residual.length):
        search.frequency[i] = group_end[rank[i]] - rank[i]


cdef inline int64_t weight(const Repeat* repeat) noexcept nogil:
    return <int64_t>repeat.depth * (repeat.end - repeat.begin - 1)


cdef inline bint outranks(const Repeat* a, const Repeat* b) noexcept nogil:
    if weight(a) != weight(b):
        return weight(a) > weight(b)
    return a.depth > b.depth if a.depth != b.depth else a.position < b.position


cdef inline int32_t keep_best(Repeat* heap, int32_t size, int32_t room, const Repeat* repeat) noexcept nogil:
    """Add to a heap of at most `room` repeats, dropping the worst. Returns the new size."""
    cdef int32_t child, hole = size
    if size < room:
        while hole and outranks(&heap[(hole - 1) // 2], repeat):
            heap[hole] = heap[(hole - 1) // 2]
            hole = (hole - 1) // 2
        heap[hole] = repeat[0]
        return size + 1
    if outranks(repeat, &heap[0]):
        hole = 0
        while 2 * hole + 1 < size:
            child = 2 * hole + 1
            child += child + 1 < size and outranks(&heap[child], &heap[child + 1])
            if not outranks(repeat, &heap[child]):
                break
            heap[hole] = heap[child]
            hole = child
        heap[hole] = repeat[0]
    return size


cdef int32_t rank_repeats(
    SuffixSearch* search, const Suffixes* suffixes, int32_t n, int32_t room
) noexcept nogil:
    """Walk the LCP intervals bottom-up and keep the best in `search.kept`. Returns how many."""
    cdef const int32_t* lcp = suffixes.lcp
    cdef Repeat* top = search.nested
    cdef int32_t end, begin, position, kept = 0
    top[0] = Repeat(0, 0, 0, INT32_MAX)
    for end in range(1, n + 1):
        begin = end - 1
        position = suffixes.order[begin]
        while lcp[end] < top.depth:
            begin = top.begin
            position = top.position = min(position, top.position)
            top.end = end
            if top.depth >= 2:
                kept = keep_best(search.kept, kept, room, top)
            top -= 1
        if lcp[end] > top.depth:
            top += 1
            top[0] = Repeat(lcp[end], begin, 0, position)
        else:
            top.position = min(position, top.position)
    return kept


cdef inline void cut_repeat(Repeat* repeat, const int32_t* lcp, int32_t longest) noexcept nogil:
    """Shorten a repeat to `longest` symbols, and add the neighbouring suffixes that then start with it."""
    repeat.depth = min(repeat.depth, longest)
    while lcp[repeat.begin] >= repeat.depth:
        repeat.begin -= 1
    while lcp[repeat.end] >= repeat.depth:
        repeat.end += 1


cdef int compare_integers(const void* a, const void* b) noexcept nogil:
    return (<const int32_t*>a)[0] - (<const int32_t*>b)[0]


cdef int32_t* sorted_positions(
    SuffixSearch* search, const int32_t* positions, int32_t found, int32_t n
) noexcept nogil:
    """A sorted copy, in `search.starts`: through a bitmap, unless scanning that would cost more."""
    cdef int32_t i, filled = 0
    cdef narrow_mask word
    if found < n >> 12:
        memcpy(search.starts, positions, found * sizeof(int32_t))
        qsort(search.starts, found, sizeof(int32_t), compare_integers)
        return search.starts
    for i in range(found):
        search.marks[positions[i] >> 6] |= <narrow_mask>1 << (positions[i] & 63)
    for i in range(n // 64 + 1):
        word = search.marks[i]
        search.marks[i] = 0
        while word:
            search.starts[filled] = 64 * i + lowest_bit(word)
            word &= word - 1
            filled += 1
    return search.starts


cdef inline bint overlaps_itself(const int32_t* pattern, int32_t length) noexcept nogil:
    cdef int32_t shift
    for shift in range(1, length):
        if pattern[shift] == pattern[0]:
            if memcmp(pattern, pattern + shift, (length - shift) * sizeof(int32_t)) == 0:
                return True
    return False


cdef void offer_repeat(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    SuffixSearch* search, Repeat repeat,
) noexcept nogil:
    cdef int64_t rank = weight(&repeat)
    cut_repeat(&repeat, search.suffixes.lcp, settings.repeat_length)
    cdef int32_t found = repeat.end - repeat.begin
    cdef const int32_t* pattern = residual.text + repeat.position
    # If occurrences cannot overlap, all of them count, so a losing repeat is rejected without a sort.
    if not overlaps_itself(pattern, repeat.depth):
        if bounded_gain(pool, best, pattern, repeat.depth, found) < max(TIE, best.merit - TIE):
            return
    cdef int32_t* at = sorted_positions(search, search.suffixes.order + repeat.begin, found, residual.length)
    cdef int32_t copies = choose_disjoint(at, found, 0, repeat.depth, at)
    if copies < 2:
        return
    cdef double merit = bounded_gain(pool, best, residual.text + at[0], repeat.depth, copies)
    if update_best(best, merit, at[0], rank, repeat.depth, copies):
        memcpy(best.starts, at, copies * sizeof(int32_t))


cdef int search_suffixes(
    const FitSettings* settings, const Residual* residual, Pool* pool, Candidate* best,
    int32_t rules, SuffixSearch* search, CancelFlag cancelled,
) except -1 nogil:
    """Find the best next rule."""
    cdef int32_t i, found, begin = 0, n = residual.length

    group_pairs(residual, search)
    while begin < n:
        found = search.suffixes.spare[begin] - begin
        if found >= 2:
            offer_widened(settings, residual, pool, best, search, search.suffixes.order + begin, found)
        begin += found

    if should_try_repeats(settings, best, rules):
        sort_fully(n, &search.suffixes)
        find_common_prefixes(residual, &search.suffixes, n)
        for i in range(rank_repeats(search, &search.suffixes, n, settings.repeat_candidates)):
            check_cancelled(cancelled)
            offer_repeat(settings, residual, pool, best, search, search.kept[i])
    return 0
