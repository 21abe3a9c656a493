# The join of one item with a history, in a time that depends on the item and hardly on the history.
# Needs: model.pxi, automata.pxi, reuse.pxi, repeats.pxi, fit.pxi, store.pxi, core/scales.pxi.
#
# The Model holds the item's own rules and residual, and after them the excerpts of the history's lines that
# the item may repeat. Its counts include the whole history's, so each gain is exact. Only `commit` writes to
# the history.

cdef enum:
    MOST_PLACES = 32  # the latest places of a window that are fetched
    LONG_RULE = 64  # a longer rule is not looked for within another's copy, which would take quadratic time
    REPLACEMENT_INTS = 3


cdef struct Replacement:
    # A use of a new rule in the history's slots.
    int32_t slot
    int32_t size
    int32_t rule


cdef struct Joining:
    Grower g
    Ints item  # its symbols, and a separator
    Ints stored_as  # per rule of the model before it is parsed: its symbol in the history, or 0
    Ints fetched  # the history's slots that the excerpts hold, ascending
    Ints uses  # ascending
    Index asked  # the item's windows
    int32_t first_new  # of the model's rules
    int64_t* prices  # of the new rules


cdef void release_joining(Joining* j) noexcept nogil:
    release_grower(&j.g)
    release(&j.item.memory)
    release(&j.stored_as.memory)
    release(&j.fetched.memory)
    release(&j.uses.memory)
    release_index(&j.asked)


cdef int64_t join_item(Joining* j, const Store* h) except -1 nogil:
    """The bits that the item adds."""
    cdef Model* m = &j.g.model
    m.text, m.outside = j.item.at, 0
    fit(&j.g, j.item.size - 1)
    offer_rules(j, h)
    parse_item(j, h)
    count_with_store(m, h)
    prune(m)
    count_with_store(m, h)
    fetch_places(j, h)
    grow_across(j, h)
    return price_item(j, h)


cdef int offer_rules(Joining* j, const Store* h) except -1 nogil:
    """Add each of the history's rules that stands in the item to the model, with the history's counts."""
    cdef Model* m = &j.g.model
    cdef int32_t i, start, length, state, symbol, rule, covered = 0
    clear_graph(&j.g.words)
    j.stored_as.size = 0
    make_room(&j.stored_as, m.rule_count)
    for i in range(m.rule_count):
        insert_word(&j.g.words, m.text + m.rules[i].start, m.rules[i].length, i)
        append(&j.stored_as, 0)
    for start in range(m.stop):
        check_cancelled(m.cancelled)
        state = 0
        for length in range(1, min(m.stop - start, LONG_RULE if start < covered else m.stop) + 1):
            state = follow(&h.words, state, m.text[start + length - 1])
            if not state:
                break
            symbol = 2 * h.words.states[state].value + 1
            if symbol > 0 and length > LONG_RULE:
                covered = start + length
            if symbol < 0 or m.tally[symbol]:
                continue
            m.tally[symbol], rule = 1, insert_word(&j.g.words, m.text + start, length, m.rule_count)
            if rule == m.rule_count:
                reserve_rules(m, rule + <size_t>1)
                make_room(&j.stored_as, 1)
                m.rules[rule] = Rule(start, length, 0)
                m.rule_count = j.stored_as.size = rule + 1
            j.stored_as.at[rule] = symbol
            m.count[~rule] += h.count.at[symbol]
    for i in range(m.rule_count):
        m.tally[j.stored_as.at[i]] = 0
    for i in range(m.terminals.size):
        m.count[m.terminals.at[i]] += stored_count(h, m.terminals.at[i])
    m.total += h.total
    return 0


cdef int parse_item(Joining* j, const Store* h) except -1 nogil:
    """Parse the item and its own rules by all the rules. The history's then become terminals."""
    cdef Model* m = &j.g.model
    cdef int32_t* renamed = j.stored_as.at
    cdef int32_t i, kept = 0
    cdef Matches found
    find_matches(m, &j.g.words, &found)
    begin_rewrite(m, 0)
    for i in range(m.rule_count):
        if not renamed[i]:
            m.rules[i].body = m.spare_slots.size
            parse(m, &found, m.rules[i].start, m.rules[i].length, m.rules[i].length - 1)
    m.residual = m.spare_slots.size
    parse(m, &found, 0, m.stop, m.stop)
    end_rewrite(m)
    forget_counts(m)
    for i in range(m.rule_count):
        if not renamed[i]:
            m.rules[kept], renamed[i] = m.rules[i], ~kept
            kept += 1
    m.rule_count = kept
    for i in range(m.slots.size):
        if m.slots.at[i] < 0:
            m.slots.at[i] = renamed[~m.slots.at[i]]
    return 0


cdef int count_with_store(Model* m, const Store* h) except -1 nogil:
    """Count the slots, and add the history's counts of their symbols."""
    cdef int32_t i
    forget_counts(m)
    m.terminals.size, m.total, m.outside = 0, h.total + m.rule_count, h.total
    make_room(&m.terminals, m.slots.size)
    for i in range(m.rule_count):
        m.count[~i] = 1
    for i in range(m.slots.size):
        if m.slots.at[i] != m.gap:
            count_symbol(m, m.slots.at[i])
    for i in range(m.terminals.size):
        m.count[m.terminals.at[i]] += stored_count(h, m.terminals.at[i])
    return 0


cdef int fetch_places(Joining* j, const Store* h) except -1 nogil:
    """List the history's slots that the latest places of the item's windows cover."""
    cdef Model* m = &j.g.model
    cdef int32_t i, kept = 0, run = 0  # the symbols so far that the history has
    j.fetched.size = 0
    clear_index(&j.asked)
    for i in range(1, m.slots.size):
        check_cancelled(m.cancelled)
        run = run + 1 if 0 <= m.slots.at[i] < m.gap and stored_count(h, m.slots.at[i]) else 0
        if run >= SHORT_WINDOW:
            fetch_window(j, h, i + 1 - SHORT_WINDOW, SHORT_WINDOW)
        if run >= LONG_WINDOW:
            fetch_window(j, h, i + 1 - LONG_WINDOW, LONG_WINDOW)
        if run >= LONGEST_WINDOW and has_few_symbols(m.slots.at + i + 1 - LONGEST_WINDOW):
            fetch_window(j, h, i + 1 - LONGEST_WINDOW, LONGEST_WINDOW)
    sort_slots(&j.fetched, &m.scratch)
    for i in range(j.fetched.size):
        if not kept or j.fetched.at[i] != j.fetched.at[kept - 1]:
            j.fetched.at[kept] = j.fetched.at[i]
            kept += 1
    j.fetched.size = kept
    return 0


cdef int fetch_window(Joining* j, const Store* h, int32_t start, int32_t size) except -1 nogil:
    cdef const int32_t* slots = j.g.model.slots.at
    cdef const int32_t* window = slots + start
    cdef int32_t* out
    cdef int32_t slot, agreed, found = 0, posting = latest_posting(&h.windows, window, size)
    cdef int32_t asked = latest_posting(&j.asked, window, size) if posting else 0
    if not posting or (asked and agreement(window, slots + next_place(&j.asked, &asked), size) == size):
        return 0
    post(&j.asked, window, size, start)
    while posting and found < MOST_PLACES:
        slot, agreed, out = next_place(&h.windows, &posting), 0, make_room(&j.fetched, size)
        while agreed < size and h.slots.at[slot] == window[agreed]:
            out[agreed], slot = slot, slot_after(h, slot)
            agreed += 1
        if agreed == size:
            j.fetched.size, found = j.fetched.size + size, found + 1
    return 0


cdef int sort_slots(Ints* slots, Buffer* scratch) except -1 nogil:
    """A radix sort by bytes. Its four passes end in the array where they began."""
    cdef int32_t* source = slots.at
    cdef int32_t* target = <int32_t*>reserve(scratch, slots.size * sizeof(int32_t))
    cdef int32_t[257] starts
    cdef int32_t i, byte, shift
    for shift in range(0, 32, 8):
        memset(starts, 0, sizeof(starts))
        for i in range(slots.size):
            starts[(source[i] >> shift & 0xFF) + 1] += 1
        for byte in range(256):
            starts[byte + 1] += starts[byte]
        for i in range(slots.size):
            byte = source[i] >> shift & 0xFF
            target[starts[byte]] = source[i]
            starts[byte] += 1
        source, target = target, source
    return 0


cdef int grow_across(Joining* j, const Store* h) except -1 nogil:
    """One round of growth, over the item's lines and the excerpts. A rule must have a copy in both."""
    cdef Model* m = &j.g.model
    cdef Repeats* r = &j.g.repeats
    cdef const int32_t* fetched = j.fetched.at
    cdef Replacement* use
    cdef int32_t i, rule, size_of_use, own = m.slots.size, at = 0
    make_room(&m.slots, 2 * <int64_t>j.fetched.size)
    for i in range(j.fetched.size):
        append(&m.slots, h.slots.at[fetched[i]])
        if i + 1 == j.fetched.size or fetched[i + 1] != slot_after(h, fetched[i]):
            append(&m.slots, m.gap)

    cdef int32_t size = m.slots.size
    cdef Arena arena
    open_arena(&arena, &m.scratch, 5, 6 * sizeof(int32_t) * <size_t>size)
    r.own, r.place, r.run = own, take(&arena, own), take(&arena, size)
    cdef int32_t* taken = take(&arena, size)
    cdef int32_t* patterns = take(&arena, 2 * <size_t>size)
    locate_item(m, h, own, r.place)
    list_repeats(m, r, taken, patterns, take(&arena, size))
    memset(taken, 0, size * sizeof(int32_t))
    j.first_new, j.uses.size = m.rule_count, 0
    make_rules(m, r, taken, patterns)

    i = own
    while i < size:
        rule, size_of_use = ~taken[i], 1
        if taken[i]:
            size_of_use = patterns[rule - j.first_new]
            use = <Replacement*>make_room(&j.uses, REPLACEMENT_INTS)
            use[0] = Replacement(fetched[at], size_of_use, rule)
            j.uses.size += REPLACEMENT_INTS
        at, i = at + size_of_use * (m.slots.at[i] != m.gap), i + size_of_use
    m.slots.size = own  # each rule's first copy is among these
    return rewrite(m, j.first_new, taken, patterns)


cdef void locate_item(const Model* m, const Store* h, int32_t own, int32_t* place) noexcept nogil:
    """As `locate_slots`, where a terminal may be one of the history's rules."""
    cdef int32_t i, symbol, line = 0, at = 0
    for i in range(own):
        symbol, place[i] = m.slots.at[i], at
        if symbol == m.gap:
            at, line = m.rules[line].start if line < m.rule_count else 0, line + 1
        else:
            at += m.rules[~symbol].length if symbol < 0 else stored_length(h, symbol)


cdef int64_t price_item(Joining* j, const Store* h) except -1 nogil:
    """Price the new rules as the one-fit estimator does. A witness is taken to span all the items."""
    cdef Model* m = &j.g.model
    cdef const Replacement* uses = <const Replacement*>j.uses.at
    cdef int32_t rule, i, symbol, sites, needed, count = m.rule_count - j.first_new
    cdef int64_t bits, total = 0, span = h.text.size - h.items + <int64_t>m.stop
    cdef bint cites
    cdef Arena arena
    open_arena(&arena, &m.scratch, 3, 12 * <size_t>count + 4 * <size_t>m.stop)
    j.prices = <int64_t*>take_items(&arena, count, 8)
    cdef int32_t* borders = take(&arena, m.stop)
    cdef int32_t* earlier = take(&arena, count)  # the sites in the history
    memset(earlier, 0, count * sizeof(int32_t))
    for i in range(j.uses.size // REPLACEMENT_INTS):
        earlier[uses[i].rule - j.first_new] += 1
    for rule in range(j.first_new, m.rule_count):
        bits, cites, sites = 0, False, m.count[~rule] - 1
        for i in range(body_size(m, rule)):
            symbol = m.slots.at[m.rules[rule].body + i]
            bits += log_of(m.total) - log_of(m.count[symbol])
            cites |= symbol < 0 or symbol % 2 == 1
        i = rule - j.first_new
        needed = sites_needed(bits, log_of(m.total) - log_of(sites + 1), sites)
        if earlier[i] >= needed or sites - earlier[i] >= needed:
            bits = 0  # one part pays for it alone
        elif cites and is_periodic(m.text + m.rules[rule].start, m.rules[rule].length, borders):
            bits = 0
        j.prices[i] = capped(bits, span)
        total += j.prices[i]
    return total


cdef int commit(Joining* j, Store* h) except -1 nogil:
    """Write the last join to the history, whose indexes must be up to date. A failure changes nothing."""
    cdef const Model* m = &j.g.model
    cdef const Replacement* uses = <const Replacement*>j.uses.at
    cdef int32_t i, slot, first, dead, _, first_rule = rule_count(h), first_slot = h.slots.size
    cdef int32_t symbols = 2 * (first_rule + m.rule_count)
    for i in range(j.item.size):
        symbols = max(symbols, j.item.at[i] + 1)
    count_up_to(h, symbols)
    make_room(&h.rules, 2 * <int64_t>m.rule_count)
    make_room(&h.slots, m.slots.size)
    make_room(&h.renamed, j.uses.size // REPLACEMENT_INTS)
    extend(&h.text, j.item.at, j.item.size)

    h.items += 1
    append_lines(h, m, m.slots.size, h.text.size - j.item.size)
    for i in range(first_rule, rule_count(h)):
        count_stored(h, 2 * i + 1, 1)
    for slot in range(first_slot, h.slots.size):
        if h.slots.at[slot] < BODY_END:
            count_stored(h, h.slots.at[slot], 1)
    for i in range(j.uses.size // REPLACEMENT_INTS):
        first = slot = uses[i].slot
        for _ in range(uses[i].size):
            count_stored(h, h.slots.at[slot], -1)
            slot = slot_after(h, slot)
        for dead in range(first + 1, slot):
            h.slots.at[dead] = first + 1 - slot
        h.slots.at[first] = 2 * (first_rule + uses[i].rule) + 1
        count_stored(h, h.slots.at[first], 1)
        append(&h.renamed, first)
    return 0
