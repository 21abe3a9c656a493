# One round of growth: list the repeats of the bodies and the residual, and make rules of them, best first.
# Needs: model.pxi.
#
# Repeats are found by splitting the slots into groups by their first symbol, then by their second, and so
# on. A group keeps its copies in reading order. One whose copies all follow the same thing is dropped with
# all that it would split into, since each of those is the tail of a longer repeat. So a long copy is read
# once, and not once from each of its symbols.

cdef enum:
    # From this length on a group forgets copies that overlap, which keeps a periodic stretch near-linear.
    # Shorter copies overlap by chance too often, and the one that is forgotten may be the one that goes on.
    OVERLAP_LIMIT = 16
    GROUP_INTS = 3
    FEW = 4


cdef struct Group:
    int32_t start  # of its copies' slots, in the order that splitting leaves
    int32_t count
    int32_t size  # the slots on which they agree


cdef struct Candidate:
    int64_t gain
    int32_t slot  # of its first copy when it was listed
    int32_t size  # in slots
    int32_t copies  # where its copies' slots start in `Repeats.copies`
    int32_t count


cdef struct Repeats:
    int32_t own  # if not 0, a rule needs a copy before this slot and one from it on: see history/item.pxi
    # Per slot.
    int32_t* place  # where one copy of its expansion stands in the text
    int32_t* run  # how many equal symbols stand before it
    Ints groups  # those that wait
    Ints copies
    Candidate* heap
    int32_t heap_size
    Buffer heap_memory


cdef int32_t grow_round(Model* m, Repeats* r) except -1 nogil:
    """Give the number of rules made."""
    cdef int32_t size = m.slots.size, old_count = m.rule_count
    cdef Arena arena
    open_arena(&arena, &m.scratch, 5, 6 * sizeof(int32_t) * <size_t>size)
    r.own, r.place, r.run = 0, take(&arena, size), take(&arena, size)
    cdef int32_t* order = take(&arena, size)
    cdef int32_t* spare = take(&arena, 2 * <size_t>size)
    list_repeats(m, r, order, spare, take(&arena, size))
    if not r.heap_size:
        return 0
    locate_slots(m, r.place)
    memset(order, 0, size * sizeof(int32_t))
    make_rules(m, r, order, spare)
    rewrite(m, old_count, order, spare)
    return m.rule_count - old_count


cdef void locate_slots(const Model* m, int32_t* place) noexcept nogil:
    cdef int32_t i, symbol, line = 0, at = 0
    for i in range(m.slots.size):
        symbol, place[i] = m.slots.at[i], at
        if symbol != m.gap:
            at += m.rules[~symbol].length if symbol < 0 else 1
        elif line <= m.rule_count:  # any later gap is a boundary within the residual
            at, line = m.rules[line].start if line < m.rule_count else 0, line + 1


cdef int list_repeats(Model* m, Repeats* r, int32_t* order, int32_t* spare, int32_t* symbols) except -1 nogil:
    """Put each repeat that gains and is admitted on the heap. `spare` has two integers for each slot."""
    memset(make_room(&m.slots, 3), 0, 3 * sizeof(int32_t))  # `follow_pair` looks this far past the last gap
    cdef const int32_t* slots = m.slots.at
    cdef int32_t* runs = r.run
    cdef int32_t i, count = 0, run = 0, before = -1, gap = m.gap
    cdef Group group
    r.heap_size = r.copies.size = r.groups.size = 0
    for i in range(1, m.slots.size):
        run = run * (slots[i - 1] == before) + 1
        runs[i], order[count], before = run, i, slots[i - 1]
        count += slots[i] != gap
    if count > 1:
        split_group(m, r, order, Group(0, count, 0), spare, symbols)
    while r.groups.size:
        r.groups.size -= GROUP_INTS
        group = (<Group*>(r.groups.at + r.groups.size))[0]
        if group.count == 2:
            follow_pair(m, r, order + group.start, group.size)
        elif not is_tail(m, r, order + group.start, group.count):
            check_cancelled(m.cancelled)
            if group.size == 1 or lengthen(m, r, order + group.start, &group):
                split_group(m, r, order, group, spare, symbols)
    return 0


cdef inline int follow_pair(Model* m, Repeats* r, const int32_t* copies, int32_t size) except -1 nogil:
    """`lengthen` for two copies, which most groups have. They are a repeat where they part or abut."""
    cdef const int32_t* first = m.slots.at + copies[0]
    cdef const int32_t* second = m.slots.at + copies[1]
    cdef int32_t room = copies[1] - copies[0]
    if (first[1] ^ second[1]) | (first[2] ^ second[2]) | (first[3] ^ second[3]):
        return 0  # two copies of under four symbols never gain
    if size > room or is_tail(m, r, copies, 2):
        return 0
    while (first[size] == second[size]) & (first[size] != m.gap) & (size < room):
        size += 1
    return consider(m, r, copies, 2, size, saving(m, first, size, 2, 1))


cdef inline bint lengthen(Model* m, Repeats* r, int32_t* copies, Group* group) except -1 nogil:
    """Follow a group for as long as all its copies agree, and say whether it is then worth splitting."""
    cdef const int32_t* slots = m.slots.at
    cdef int32_t i, following, free, disjoint, size = group.size, count = group.count
    cdef bint branches, abuts
    while True:
        following, free, disjoint = slots[copies[0] + size], copies[0] + size, 1
        branches, abuts = following == m.gap, False
        for i in range(1, count):
            if not branches or count <= FEW:  # each look at a large group's slots misses the cache
                branches |= slots[copies[i] + size] != following
            if copies[i] >= free:
                abuts |= copies[i] == free
                free, disjoint = copies[i] + size, disjoint + 1
        if disjoint < 2:
            return False
        if size >= OVERLAP_LIMIT and disjoint < count:
            count = keep_disjoint(copies, count, size, copies)
            if is_tail(m, r, copies, count):
                return False
            continue
        if branches or abuts:
            consider(m, r, copies, count, size, saving(m, slots + copies[0], size, disjoint, 1))
        if branches:
            group.count, group.size = count, size
            return count > 2
        size += 1


cdef inline int32_t keep_disjoint(
    const int32_t* group, int32_t count, int32_t size, int32_t* out
) noexcept nogil:
    """Write the copies that remain when each that overlaps an earlier one is skipped, and count them."""
    cdef int32_t i, kept = 0, free = 0
    for i in range(count):
        if group[i] >= free:
            free = group[i] + size
            out[kept] = group[i]
            kept += 1
    return kept


cdef inline bint is_tail(
    const Model* m, const Repeats* r, const int32_t* group, int32_t count
) noexcept nogil:
    """Whether all the copies follow the same run of one symbol.

    The run's length counts, since copies inside runs overlap and may have been forgotten.
    """
    cdef int32_t i, before = m.slots.at[group[0] - 1]
    for i in range(1, count):
        if m.slots.at[group[i] - 1] != before or r.run[group[i]] != r.run[group[0]]:
            return False
    return before != m.gap


cdef inline int split_few(Model* m, Repeats* r, int32_t* order, Group group) except -1 nogil:
    """`split_group` by comparing all pairs. Its loops have fixed lengths, so no branch is mispredicted."""
    cdef int32_t* copies = order + group.start
    cdef int32_t[FEW] own, following
    cdef int32_t i, j, less, earlier, equal, unused
    cdef Group* queue = <Group*>make_room(&r.groups, GROUP_INTS * FEW)
    for i in range(FEW):
        own[i] = copies[min(i, group.count - 1)]
        following[i] = m.slots.at[own[i] + group.size] if i < group.count else m.gap
    for i in range(FEW):
        less = earlier = equal = 0
        for j in range(FEW):
            less += following[j] < following[i]
            equal += following[j] == following[i]
            earlier += (following[j] == following[i]) & (j < i)
        (copies + less + earlier if i < group.count else &unused)[0] = own[i]
        queue[0] = Group(group.start + less, equal, group.size + 1)
        queue += (earlier == 1) & (following[i] != m.gap)
    r.groups.size = <int32_t>(<int32_t*>queue - r.groups.at)
    return 0


cdef inline int split_group(
    Model* m, Repeats* r, int32_t* order, Group group, int32_t* spare, int32_t* symbols
) except -1 nogil:
    """Sort a group by the symbol that follows its copies, and queue each group of two or more."""
    if group.count <= FEW:
        return split_few(m, r, order, group)
    cdef const int32_t* following = m.slots.at + group.size
    cdef int32_t* copies = order + group.start
    cdef int32_t* tally = m.tally
    cdef Group* queue
    cdef int32_t i, symbol, members, kinds = 0, end = 0, gap = m.gap
    for i in range(group.count):  # in a loop of their own, these cache misses overlap
        spare[2 * i], spare[2 * i + 1] = copies[i], following[copies[i]]
    for i in range(group.count):
        symbol = symbols[kinds] = spare[2 * i + 1]
        kinds += tally[symbol] == 0
        tally[symbol] += 1
    if kinds < group.count:  # usually no two copies go on alike
        queue = <Group*>make_room(&r.groups, GROUP_INTS * <int64_t>kinds)
        for i in range(kinds):
            members, tally[symbols[i]] = tally[symbols[i]], end
            queue[0] = Group(group.start + end, members, group.size + 1)
            queue += (members > 1) & (symbols[i] != gap)
            end += members
        r.groups.size = <int32_t>(<int32_t*>queue - r.groups.at)
        for i in range(group.count):
            symbol = spare[2 * i + 1]
            copies[tally[symbol]] = spare[2 * i]
            tally[symbol] += 1
    for i in range(kinds):
        tally[symbols[i]] = 0
    return 0


cdef inline int consider(
    Model* m, Repeats* r, const int32_t* group, int32_t count, int32_t size, int64_t gain
) except -1 nogil:
    """Put a repeat on the heap, if it gains and is admitted."""
    if gain <= LEAST_GAIN:
        return 0
    cdef int32_t* copies = make_room(&r.copies, count)
    cdef int32_t i, kept = keep_disjoint(group, count, size, copies)
    if not is_admitted(r, copies, kept):
        return 0
    for i in range(kept):
        if copies[i] < m.residual and m.slots.at[copies[i] - 1] == m.gap == m.slots.at[copies[i] + size]:
            return 0  # it is a whole body, so it is a rule already
    r.heap = <Candidate*>reserve(&r.heap_memory, (r.heap_size + <size_t>1) * sizeof(Candidate))
    push(r, Candidate(gain, group[0], size, r.copies.size, kept))
    r.copies.size += kept
    return 0


cdef inline bint is_admitted(const Repeats* r, const int32_t* copies, int32_t count) noexcept nogil:
    return not r.own or copies[0] < r.own <= copies[count - 1]


cdef int make_rules(Model* m, Repeats* r, int32_t* taken, int32_t* patterns) except -1 nogil:
    """Empty the heap. Each slot of a copy gets its rule's symbol in `taken`, and is then lost to others.

    A gain is computed again when its turn comes. If it is then behind the next one, it goes back.
    `patterns` gets each new body's size, and the rule's `body` is for now the slot of a copy.
    """
    cdef Candidate best
    cdef int32_t* copies
    cdef int32_t i, j, kept, slot, old_count = m.rule_count
    reserve_rules(m, <size_t>m.rule_count + r.heap_size)
    while r.heap_size:
        check_cancelled(m.cancelled)
        best = pop(r)
        copies, kept = r.copies.at + best.copies, 0
        for i in range(best.count):
            j = 0
            while j < best.size and not taken[copies[i] + j]:
                j += 1
            copies[kept] = copies[i]
            kept += j == best.size
        if kept < 2 or not is_admitted(r, copies, kept):
            continue
        best.count, best.gain = kept, saving(m, m.slots.at + copies[0], best.size, kept, 1)
        if best.gain <= LEAST_GAIN:
            continue
        if r.heap_size and precedes(&r.heap[0], &best):
            push(r, best)
            continue

        for i in range(best.count):
            for j in range(best.size):
                taken[copies[i] + j] = ~m.rule_count
        slot = copies[0]
        apply_counts(m, m.slots.at + slot, best.size, best.count, 1)
        m.count[~m.rule_count], patterns[m.rule_count - old_count] = best.count + 1, best.size
        m.rules[m.rule_count] = Rule(r.place[slot], r.place[slot + best.size] - r.place[slot], slot)
        m.rule_count += 1
    return 0


cdef int rewrite(Model* m, int32_t old_count, const int32_t* taken, const int32_t* patterns) except -1 nogil:
    """Put the new rules' names in place of their copies, and their bodies after the old ones."""
    cdef int32_t rule, start = 1, stop, size
    # A rule with one copy here, and the others in a history, adds two slots: its name and a gap.
    begin_rewrite(m, m.slots.size + 2 * <int64_t>m.rule_count)
    for rule in range(m.rule_count + 1):
        if old_count <= rule < m.rule_count:
            size = patterns[rule - old_count]
            memcpy(m.spare_slots.at + m.spare_slots.size, m.slots.at + m.rules[rule].body, 4 * <size_t>size)
            m.rules[rule].body = m.spare_slots.size
            m.spare_slots.size += size
            append(&m.spare_slots, m.gap)
            continue
        if rule < old_count:
            stop = m.rules[rule + 1].body if rule + 1 < old_count else m.residual
            m.rules[rule].body = m.spare_slots.size
        else:
            stop, m.residual = m.slots.size, m.spare_slots.size
        while start < stop:
            append(&m.spare_slots, taken[start] if taken[start] else m.slots.at[start])
            start += patterns[~taken[start] - old_count] if taken[start] else 1
    end_rewrite(m)
    return 0


cdef inline bint precedes(const Candidate* a, const Candidate* b) noexcept nogil:
    """The larger gain goes first, then the earlier first copy, then the longer pattern."""
    if a.gain != b.gain:
        return a.gain > b.gain
    return a.slot < b.slot if a.slot != b.slot else a.size > b.size


cdef inline void push(Repeats* r, Candidate candidate) noexcept nogil:
    cdef int32_t at = r.heap_size
    r.heap_size += 1
    while at and precedes(&candidate, &r.heap[(at - 1) // 2]):
        r.heap[at] = r.heap[(at - 1) // 2]
        at = (at - 1) // 2
    r.heap[at] = candidate


cdef inline Candidate pop(Repeats* r) noexcept nogil:
    cdef Candidate best = r.heap[0], moved = r.heap[r.heap_size - 1]
    cdef int32_t at = 0, child = 1
    r.heap_size -= 1
    while child < r.heap_size:
        child += child + 1 < r.heap_size and precedes(&r.heap[child + 1], &r.heap[child])
        if not precedes(&r.heap[child], &moved):
            break
        r.heap[at] = r.heap[child]
        at, child = child, 2 * child + 1
    r.heap[at] = moved
    return best
