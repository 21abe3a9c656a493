# The search for the next rule in a residual of any length.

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


cdef int prepare_suffix_search(SuffixSearch* search, size_t length, size_t symbols) except -1 nogil:
    cdef size_t n = length + 1, words = n // 64 + 1
    cdef size_t size = words * sizeof(narrow_mask) + 2 * n * sizeof(Repeat)
    size += (7 * n + symbols) * sizeof(int32_t)
    search.marks = <narrow_mask*>reserve(&search.memory, size)
    memset(search.marks, 0, words * sizeof(narrow_mask))
    search.nested = <Repeat*>(search.marks + words)
    search.kept = search.nested + n
    cdef int32_t* unused = <int32_t*>(search.kept + n)
    search.frequency = take(&unused, n)
    search.starts = take(&unused, n)
    search.suffixes.order = take(&unused, n)
    search.suffixes.rank = take(&unused, n)
    search.suffixes.common = take(&unused, n)
    search.suffixes.spare = take(&unused, n)
    search.suffixes.bucket = take(&unused, n + symbols)
    return 0


cdef inline bint all_agree(const int32_t* text, const int32_t* at, int32_t found) noexcept nogil:
    # One occurrence at most is at the edge, which equals no other symbol.
    cdef int32_t i
    for i in range(1, found):
        if text[at[i]] != text[at[0]]:
            return False
    return True


cdef inline void offer_widened(
    const Settings* settings, const Residual* residual, Pool* pool, Candidate* best,
    SuffixSearch* search, const int32_t* at, int32_t found,
) noexcept nogil:
    """Offer the pair that starts at each of `at`, ascending."""
    cdef const int32_t* text = residual.text
    cdef int32_t i, first = 0, last = 1, copies = 0, free_from = 0

    while all_agree(text + first - 1, at, found):
        first -= 1
        if search.frequency[at[0] + first] == found:
            return  # that earlier pair widens to the same pattern; without this, long repeats are quadratic
    while all_agree(text + last + 1, at, found):
        last += 1
    if last - first > 1 and text[at[0] + first] == text[at[0] + last]:
        last -= 1

    cdef int32_t length = last - first + 1
    for i in range(found):
        if at[i] + first >= free_from:
            search.starts[copies] = at[i] + first
            free_from = at[i] + first + length
            copies += 1
    if copies < 2:
        return
    cdef double merit = found
    if not settings.plain:
        merit = contending_gain(pool, best, text + at[0] + first, length, copies)
    if replaces(best, merit, at[0], PAIR_WEIGHT, length, copies):
        memcpy(best.starts, search.starts, copies * sizeof(int32_t))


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


cdef int32_t rank_repeats(SuffixSearch* search, int32_t n, int32_t room) noexcept nogil:
    """Walk the LCP intervals bottom-up and keep the best in `search.kept`. Returns how many."""
    cdef const int32_t* common = search.suffixes.common
    cdef Repeat* top = search.nested
    cdef int32_t end, begin, position, kept = 0
    top[0] = Repeat(0, 0, 0, n)
    for end in range(1, n + 1):
        begin = end - 1
        position = search.suffixes.order[begin]
        while common[end] < top.depth:
            begin = top.begin
            position = top.position = min(position, top.position)
            top.end = end
            if top.depth >= 2:
                kept = keep_best(search.kept, kept, room, top)
            top -= 1
        if common[end] > top.depth:
            top += 1
            top[0] = Repeat(common[end], begin, 0, position)
        else:
            top.position = min(position, top.position)
    return kept


cdef void offer_repeat(
    const Settings* settings, const Residual* residual, Pool* pool, Candidate* best,
    SuffixSearch* search, const Repeat* repeat,
) noexcept nogil:
    cdef int32_t length = min(repeat.depth, settings.repeat_length), begin = repeat.begin, end = repeat.end
    cdef int32_t i, start, copies = 0, free_from = 0
    cdef narrow_mask word

    # A pattern that was cut also starts the neighbouring suffixes.
    while search.suffixes.common[begin] >= length:
        begin -= 1
    while search.suffixes.common[end] >= length:
        end += 1

    for i in range(begin, end):  # a bitmap sorts the occurrences in linear time
        start = search.suffixes.order[i]
        search.marks[start >> 6] |= <narrow_mask>1 << (start & 63)
    for i in range(residual.length // 64 + 1):
        word = search.marks[i]
        search.marks[i] = 0
        while word:
            start = 64 * i + lowest(word)
            word &= word - 1
            if start >= free_from:
                search.starts[copies] = start
                free_from = start + length
                copies += 1
    if copies < 2:
        return
    start = search.starts[0]
    cdef double merit = contending_gain(pool, best, residual.text + start, length, copies)
    if replaces(best, merit, start, weight(repeat), length, copies):
        memcpy(best.starts, search.starts, copies * sizeof(int32_t))


cdef int search_suffixes(
    const Settings* settings, const Residual* residual, Pool* pool, Candidate* best,
    int32_t rules, SuffixSearch* search, const volatile int32_t* cancelled,
) except -1 nogil:
    """Find the round's best candidate."""
    cdef const int32_t* text = residual.text
    cdef const int32_t* order = search.suffixes.order
    cdef int32_t* rank = search.suffixes.rank
    cdef int32_t* group_end = search.suffixes.spare
    cdef int32_t i, found, begin = 0, n = residual.length
    cdef bint differs

    sort_by_pair(residual, &search.suffixes)
    for i in range(n):
        differs = (text[order[i]] != text[order[begin]]) | (text[order[i] + 1] != text[order[begin] + 1])
        begin = i if differs else begin
        rank[order[i]] = begin
        group_end[begin] = i + 1
    for i in range(n):
        search.frequency[i] = group_end[rank[i]] - rank[i]

    begin = 0
    while begin < n:
        found = group_end[begin] - begin
        if found >= 2:
            offer_widened(settings, residual, pool, best, search, order + begin, found)
        begin += found

    if repeats_are_due(settings, best, rules):
        sort_fully(n, &search.suffixes)
        find_common_prefixes(residual, &search.suffixes)
        for i in range(rank_repeats(search, n, settings.repeat_candidates)):
            poll(cancelled)
            offer_repeat(settings, residual, pool, best, search, &search.kept[i])
    return 0
