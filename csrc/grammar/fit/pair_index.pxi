# The residual's repeated pairs, kept up to date from rule to rule without a new scan, as in Re-Pair.
#
# The text keeps its positions meanwhile: a replaced copy is its rule's name, then a gap. A gap's cells
# are negative, and those at its two ends hold minus its length.
#
# Needs model.pxi, code_length.pxi, suffix_search.pxi, induction.pxi and queue.pxi.

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memcpy, memset

from common.buffers cimport AHEAD, Buffer, prefetch, reserve
from common.cancel cimport check_cancelled


cdef enum:
    TOUCHED_SHARE = 8  # a pair is priced anew once an eighth of its occurrences have changed


cdef struct Pair:
    double merit  # as of its last pricing, like `length` and `copies`
    int32_t* at  # its occurrences, ascending; some may be gone
    int32_t listed
    int32_t left  # how many are not gone
    int32_t touches  # changes at or beside them since it was priced
    int32_t length  # widened; 0 if an earlier pair widens to the same pattern
    int32_t copies
    int32_t[2] symbols


cdef struct Group:  # a pair, while its occurrences are gathered for the next round
    int32_t number
    int32_t size
    int32_t next  # where its next occurrence goes


cdef struct PairIndex:
    Inducer* inducer
    Pair* pairs
    int32_t count
    int32_t* pair_at  # per position: the repeated pair that starts there, or -1
    int32_t* unused  # room for the occurrences of new pairs
    int32_t room
    int32_t* due  # the pairs to price after this rule
    int32_t due_count
    int32_t* tally  # per symbol; all 0 between uses
    int32_t* ends  # scratch, per occurrence
    Queue queue
    Buffer memory


cdef inline int32_t next_position(const int32_t* text, int32_t position) noexcept nogil:
    return position + 1 - min(0, text[position + 1])


cdef inline int32_t previous_position(const int32_t* text, int32_t position) noexcept nogil:
    return position - 1 + min(0, text[position - 1])


cdef inline int32_t adjacent(const int32_t* text, int32_t position, bint leftward) noexcept nogil:
    return previous_position(text, position) if leftward else next_position(text, position)


cdef inline bint step_together(const int32_t* text, int32_t* at, int32_t found, bint leftward) noexcept nogil:
    """Move all these positions by one symbol, if that symbol is the same for all."""
    cdef int32_t i, symbol = text[adjacent(text, at[0], leftward)]
    for i in range(1, found):
        if text[adjacent(text, at[i], leftward)] != symbol:
            return False
    for i in range(found):
        at[i] = adjacent(text, at[i], leftward)
    return True


cdef inline int32_t gather_body(Inducer* inducer, int32_t start, int32_t stop) noexcept nogil:
    """Make the symbols from `start` to `stop` the next body. Returns how many."""
    cdef int32_t* pattern = next_body(inducer)
    cdef int32_t length = 0
    while start < stop:
        pattern[length] = inducer.residual.text[start]
        start = next_position(inducer.residual.text, start)
        length += 1
    return length


cdef double price_pair(PairIndex* index, int32_t number) noexcept nogil:
    """Widen a pair across gaps, and return its merit. The candidate is left in `best` and `next_body`."""
    cdef Inducer* inducer = index.inducer
    cdef Pair* pair = &index.pairs[number]
    cdef const int32_t* text = inducer.residual.text
    cdef int32_t* starts = inducer.best.starts
    cdef int32_t* ends = index.ends
    cdef int32_t i, earlier, found = 0, free_from = 0

    pair.merit = pair.touches = pair.length = pair.copies = 0
    if pair.left < 2:
        return 0
    if pair.left < pair.listed:  # otherwise the scattered reads of `pair_at` would find nothing gone
        for i in range(pair.listed):
            prefetch(text + pair.at[i])
            pair.at[found] = pair.at[i]
            found += index.pair_at[pair.at[i]] == number
    found = pair.listed = pair.left
    memcpy(starts, pair.at, found * sizeof(int32_t))
    while step_together(text, starts, found, True):
        earlier = index.pair_at[starts[0]]
        if earlier >= 0 and index.pairs[earlier].left == found:
            return 0
    for i in range(found):
        ends[i] = next_position(text, pair.at[i])
    while step_together(text, ends, found, False):
        pass

    pair.length = gather_body(inducer, starts[0], ends[0] + 1)
    cdef bint drops_last = pair.length > 2 and text[starts[0]] == text[ends[0]]
    pair.length -= drops_last
    for i in range(found):
        if starts[i] >= free_from:
            starts[pair.copies] = starts[i]
            pair.copies += 1
            free_from = ends[i] + 1 - drops_last
    inducer.best.length, inducer.best.copies = pair.length, pair.copies
    pair.merit = merit_of(inducer, next_body(inducer), pair.length, pair.copies, found)
    return pair.merit


cdef inline double merit_of(
    Inducer* inducer, const int32_t* pattern, int32_t length, int32_t copies, int32_t found
) noexcept nogil:
    if copies < 2:
        return 0
    return found if inducer.settings.plain else gain(&inducer.pool, pattern, length, copies)


cdef inline bint cannot_widen(const PairIndex* index, int32_t number) noexcept nogil:
    """Whether its first few occurrences show that a pair can widen neither way."""
    cdef const Pair* pair = &index.pairs[number]
    cdef const int32_t* text = index.inducer.residual.text
    cdef int32_t i, left, right, first_left = -1, first_right = -1
    cdef bint left_differs = False, right_differs = False
    for i in range(min(pair.listed, 16)):
        if index.pair_at[pair.at[i]] == number:
            left = text[previous_position(text, pair.at[i])]
            right = text[next_position(text, next_position(text, pair.at[i]))]
            if first_left < 0:
                first_left, first_right = left, right
            left_differs |= left != first_left
            right_differs |= right != first_right
            if left_differs and right_differs:
                return True
    return False


cdef inline void update_pair(PairIndex* index, int32_t number) noexcept nogil:
    """The merit that `price_pair` gives, but mostly without a visit to every occurrence."""
    cdef Pair* pair = &index.pairs[number]
    if pair.left > 2 and pair.symbols[0] != pair.symbols[1] and cannot_widen(index, number):
        pair.touches, pair.length, pair.copies = 0, 2, pair.left
        pair.merit = merit_of(index.inducer, pair.symbols, 2, pair.left, pair.left)
    else:
        price_pair(index, number)


cdef inline int enqueue_pair(PairIndex* index, int32_t number) except -1 nogil:
    cdef const Pair* pair = &index.pairs[number]
    return push(&index.queue, Entry(pair.merit, pair.at[0], number)) if pair.merit > TIE else 0


cdef inline Pair* add_pair(PairIndex* index, int32_t* at, int32_t first, int32_t second) noexcept nogil:
    cdef Pair* pair = &index.pairs[index.count]
    memset(pair, 0, sizeof(Pair))
    pair.at, pair.symbols[0], pair.symbols[1] = at, first, second
    index.count += 1
    return pair


cdef void sort_pairs(
    const PairIndex* index, const int32_t* symbol_order, int32_t* numbers, int32_t* spare
) noexcept nogil:
    """Write the pairs' numbers in the order of their symbols, by two counting sorts. NULL is ascending."""
    cdef int32_t* tally = index.tally
    cdef int32_t i, side, symbol, count, filled, symbols = index.inducer.residual.symbols
    for i in range(index.count):
        numbers[i] = i
    for side in range(1, -1, -1):
        for i in range(index.count):
            tally[index.pairs[i].symbols[side]] += 1
        filled = 0
        for i in range(symbols):
            symbol = symbol_order[i] if symbol_order else i
            count = tally[symbol]
            tally[symbol] = filled
            filled += count
        for i in range(index.count):
            symbol = index.pairs[numbers[i]].symbols[side]
            spare[tally[symbol]] = numbers[i]
            tally[symbol] += 1
        memset(tally, 0, symbols * sizeof(int32_t))
        numbers, spare = spare, numbers


cdef int32_t regroup_pairs(PairIndex* index, SuffixSearch* search) noexcept nogil:
    """What `group_pairs` does, for the repeated pairs alone, and with `pair_at` renumbered to match.

    The last round's index knows each position's pair, so one pass over the text serves in place of five.
    Returns the end of the last group.
    """
    cdef int32_t* order = search.suffixes.order
    cdef int32_t* numbers = search.starts
    cdef int32_t* frequency = search.frequency
    cdef int32_t* pair_at = index.pair_at
    cdef Group* groups = <Group*>search.nested + 1  # per old number, from -1
    cdef Group* group
    cdef int32_t i, left, count = 0, filled = 0, n = index.inducer.residual.length
    sort_pairs(index, NULL, numbers, search.suffixes.spare)
    (groups - 1)[0] = Group(-1, 0, n)  # the unique pairs all go to the spare place behind `order`
    for i in range(index.count):
        left = index.pairs[numbers[i]].left
        if left < 2:
            groups[numbers[i]] = (groups - 1)[0]
            continue
        groups[numbers[i]] = Group(count, left, filled)
        search.suffixes.spare[filled] = filled + left
        filled += left
        count += 1
    for i in range(n):
        group = groups + pair_at[i]
        order[group.next] = i
        group.next += group.number >= 0
        pair_at[i], frequency[i] = group.number, group.size
    return filled


cdef int index_pairs(PairIndex* index, Inducer* inducer, bint after_round) except -1 nogil:
    """Index and queue the pairs of a text without gaps. This takes over the suffix search's memory."""
    cdef SuffixSearch* search = &inducer.search
    cdef const int32_t* text = inducer.residual.text
    cdef int32_t* at
    cdef Pair* pair
    cdef int32_t i, found, offset = 0, begin = 0, n = inducer.residual.length, end = n

    if after_round:
        end = regroup_pairs(index, search)
    else:
        group_pairs(&inducer.residual, search)
        index.pair_at = <int32_t*>memset(search.suffixes.rank, 0xFF, n * sizeof(int32_t))
    index.inducer, index.count, index.queue.size = inducer, 0, 0
    index.pairs = <Pair*>reserve(&index.memory, n * sizeof(Pair))
    while begin < end:
        at, found = search.suffixes.order + begin, search.suffixes.spare[begin] - begin
        begin += found
        if found < 2:
            continue
        check_cancelled(inducer.cancelled)
        for i in range(0 if after_round else found):
            index.pair_at[at[i]] = index.count
        pair = add_pair(index, at, text[at[0]], text[at[0] + 1])
        pair.listed = pair.left = found
        pair.length = widen(text, at, found, search.frequency, &offset)
        if pair.length:
            pair.copies = choose_disjoint(at, found, offset, pair.length, search.starts)
            pair.merit = merit_of(inducer, text + search.starts[0], pair.length, pair.copies, found)
            enqueue_pair(index, index.count - 1)

    index.unused, index.room = search.suffixes.lcp, n
    index.due, index.due_count = search.suffixes.spare, 0
    index.ends, index.tally = search.frequency, search.suffixes.bucket
    memset(index.tally, 0, (inducer.residual.symbols + n // 2) * sizeof(int32_t))
    return 0


cdef int requeue_pairs(PairIndex* index) except -1 nogil:
    """Price the pairs again, because every pattern gains more as its symbols get rarer.

    In a long text, large patterns keep their merit until they are touched: they overlap each other,
    so pricing them all would read the text many times over.
    """
    cdef Pair* pair
    cdef int64_t costliest = 64 if index.inducer.residual.length > 1 << 16 else INT64_MAX
    cdef int32_t* widened = index.due  # empty between rules
    cdef int32_t i, number, count = 0
    for number in range(index.count):
        pair = &index.pairs[number]
        widened[count] = number
        count += (pair.length > 2) & (<int64_t>pair.length * pair.listed <= costliest)
        if pair.length == 2:
            pair.merit = merit_of(index.inducer, pair.symbols, 2, min(pair.copies, pair.left), pair.left)
    for i in range(count):  # without the hints, each would wait for its list, and then for the text
        prefetch(index.pairs + widened[min(i + AHEAD, count - 1)])
        prefetch(index.pairs[widened[min(i + AHEAD // 2, count - 1)]].at)
        pair = &index.pairs[widened[min(i + AHEAD // 4, count - 1)]]
        prefetch(index.inducer.residual.text + pair.at[0])
        prefetch(index.inducer.residual.text + pair.at[1])
        prefetch(index.pair_at + pair.at[0])
        price_pair(index, widened[i])
    index.queue.size = 0
    for number in range(index.count):
        enqueue_pair(index, number)
    return 0


cdef inline void touch_pair(PairIndex* index, int32_t position, bint is_gone) noexcept nogil:
    if position < 0 or index.pair_at[position] < 0:
        return
    cdef Pair* pair = &index.pairs[index.pair_at[position]]
    if pair.touches == pair.listed // TOUCHED_SHARE:
        index.due[index.due_count] = index.pair_at[position]
        index.due_count += 1
    pair.touches += 1
    if is_gone:
        pair.left -= 1
        index.pair_at[position] = -1


cdef void index_new_pairs(PairIndex* index, int32_t name, bint leftward) noexcept nogil:
    """Group the copies of the new rule by the symbol on one side. Two copies in a row count to the right."""
    cdef const Candidate* best = &index.inducer.best
    cdef const int32_t* text = index.inducer.residual.text
    cdef int32_t* neighbour = index.ends
    cdef int32_t* tally = index.tally
    cdef Pair* pair
    cdef int32_t i, symbol, position

    for i in range(best.copies):
        neighbour[i] = symbol = text[adjacent(text, best.starts[i], leftward)]
        tally[symbol] += symbol != 0 and not (leftward and symbol == name)
    for i in range(best.copies):
        symbol = neighbour[i]
        if tally[symbol] >= 2:
            index.due[index.due_count] = index.count
            index.due_count += 1
            add_pair(index, index.unused, symbol if leftward else name, name if leftward else symbol)
            index.unused += tally[symbol]
            index.room -= tally[symbol]
            tally[symbol] = -index.count  # from here on, this is ~ the number of its pair
        if tally[symbol] < 0:
            position = previous_position(text, best.starts[i]) if leftward else best.starts[i]
            index.pair_at[position] = ~tally[symbol]
            pair = &index.pairs[~tally[symbol]]
            pair.at[pair.listed] = position
            pair.left = pair.listed = pair.listed + 1
    for i in range(best.copies):
        tally[neighbour[i]] = 0


cdef int replace_copies(PairIndex* index, int32_t name) except -1 nogil:
    """Put `name` in place of the best candidate's copies. The index needs room for twice as many."""
    cdef Inducer* inducer = index.inducer
    cdef int32_t* text = inducer.residual.text
    cdef int32_t i, start, position, following
    for i in range(inducer.best.copies):
        start = inducer.best.starts[min(i + AHEAD, inducer.best.copies - 1)]
        prefetch(text + start)
        prefetch(index.pair_at + start)
        start = inducer.best.starts[i]
        position = previous_position(text, start)
        touch_pair(index, position, True)
        if position >= 0:
            touch_pair(index, previous_position(text, position), False)
        position = start
        for _ in range(inducer.best.length):
            touch_pair(index, position, True)
            following = next_position(text, position)
            text[position] = -1
            position = following
        text[start] = name
        text[start + 1] = text[position - 1] = start + 1 - position
        if text[position]:
            touch_pair(index, position, False)

    index_new_pairs(index, name, False)
    index_new_pairs(index, name, True)
    for i in range(index.due_count):
        check_cancelled(inducer.cancelled)
        update_pair(index, index.due[i])
        enqueue_pair(index, index.due[i])
    index.due_count = 0
    return 0


cdef void close_gaps(PairIndex* index) noexcept nogil:
    """Compact the text. Afterwards the index has its pairs and `pair_at`, but no lists of occurrences."""
    cdef Residual* residual = &index.inducer.residual
    cdef int32_t i, symbol, length = 0
    for i in range(residual.length):
        symbol = residual.text[length] = residual.text[i]
        index.pair_at[length] = index.pair_at[i]
        length += symbol > 0
    residual.text[length] = 0
    residual.length = length
