# What a history keeps: its items, their one grammar, and the indexes of that grammar.
# Needs: model.pxi, automata.pxi, reuse.pxi, fit.pxi, index.pxi.
#
# Here the terminal of code c is the symbol 2c, and rule r is 2r + 1. So to the Model of one item, the
# history's rules are just more terminals. The slots hold lines, oldest first: a line is a rule's body or an
# item's residual, and its last slot says which. When a rule takes the place of several slots, its name goes
# in the first. Each slot from there to the next live one then holds minus their number.
#
# The indexes follow from the slots and the rules alone, so a stored history needs none.

cdef enum:
    SEPARATOR = 1  # follows each item in the text, which holds no rule
    BODY_END = (1 << 30) + 1
    ITEM_END = (1 << 30) + 2
    # A line is found by each window of these sizes. Where symbols are few, the shorter ones stand everywhere.
    SHORT_WINDOW = 2
    LONG_WINDOW = 12
    LONGEST_WINDOW = 32  # only where the long window at its start has few distinct symbols
    FEW_SYMBOLS = 3


cdef struct Store:
    Ints text
    int32_t items
    Ints rules  # (start, length) of a copy of each in the text
    Ints slots  # the first is an ITEM_END that ends no line
    Ints count  # by symbol: its slots, and a rule's name
    int32_t total  # of the counts
    int32_t terminals  # those that occur
    int32_t reparsed  # the text's size when all of it was last parsed
    Graph words  # a trie of the rules' expansions
    Index windows
    # How far those two have got. With `indexed_slots` at 0 they start again.
    int32_t indexed_rules
    int32_t indexed_slots
    Ints renamed  # the indexed slots that have since got the name of a rule, ascending


cdef void release_indexes(Store* h) noexcept nogil:
    release_graph(&h.words)
    release_index(&h.windows)
    h.indexed_slots = 0


cdef void release_store(Store* h) noexcept nogil:
    release(&h.text.memory)
    release(&h.rules.memory)
    release(&h.slots.memory)
    release(&h.count.memory)
    release(&h.renamed.memory)
    release_indexes(h)


cdef inline int32_t rule_count(const Store* h) noexcept nogil:
    return h.rules.size // 2


cdef inline int32_t stored_count(const Store* h, int32_t symbol) noexcept nogil:
    return h.count.at[symbol] if symbol < h.count.size else 0


cdef inline int32_t stored_length(const Store* h, int32_t symbol) noexcept nogil:
    return h.rules.at[symbol] if symbol & 1 else 1


cdef inline int32_t slot_after(const Store* h, int32_t slot) noexcept nogil:
    return slot + 1 - min(h.slots.at[slot + 1], 0)


cdef inline int32_t slot_before(const Store* h, int32_t slot) noexcept nogil:
    return slot - 1 + min(h.slots.at[slot - 1], 0)


cdef int count_up_to(Store* h, int32_t symbols) except -1 nogil:
    """Let every symbol below this one have a count."""
    if symbols > h.count.size:
        memset(make_room(&h.count, symbols - h.count.size), 0, (symbols - h.count.size) * sizeof(int32_t))
        h.count.size = symbols
    return 0


cdef inline void count_stored(Store* h, int32_t symbol, int32_t more) noexcept nogil:
    if not symbol & 1:
        h.terminals += (h.count.at[symbol] + more > 0) - (h.count.at[symbol] > 0)
    h.count.at[symbol] += more
    h.total += more


cdef void count_store(Store* h) noexcept nogil:
    cdef int32_t i
    memset(h.count.at, 0, h.count.size * sizeof(int32_t))
    h.total = h.terminals = 0
    for i in range(h.slots.size):
        if 0 <= h.slots.at[i] < BODY_END:
            count_stored(h, h.slots.at[i], 1)
    for i in range(rule_count(h)):
        count_stored(h, 2 * i + 1, 1)


cdef inline bint has_few_symbols(const int32_t* window) noexcept nogil:
    """Whether this long window may stand in many places of a large history by chance."""
    cdef int32_t i, first, distinct = 0
    for i in range(LONG_WINDOW):
        first = 0
        while window[first] != window[i]:
            first += 1
        distinct += first == i
        if distinct > FEW_SYMBOLS:
            return False
    return True


cdef inline int post_windows(Store* h, int32_t start, int32_t least) except -1 nogil:
    """Index the windows that start at a live slot, and have more than `least` symbols."""
    cdef int32_t[LONGEST_WINDOW] window
    cdef int32_t size = 0, slot = start
    while size < LONGEST_WINDOW and h.slots.at[slot] < BODY_END:
        window[size], slot = h.slots.at[slot], slot_after(h, slot)
        size += 1
        if size > least and size in (SHORT_WINDOW, LONG_WINDOW, LONGEST_WINDOW):
            post(&h.windows, window, size, start)
        if size == LONG_WINDOW and not has_few_symbols(window):
            break
    return 0


cdef int update_indexes(Store* h, CancelFlag cancelled) except -1 nogil:
    """Index what has changed. If this stops midway, the next call starts from nothing.

    A window with a new rule's name in it has no earlier places, so each window's places stay ascending.
    """
    cdef int32_t i, slot, back, start, length, done = 0, first_slot = h.indexed_slots
    h.indexed_slots = 0
    if not first_slot:
        h.indexed_rules = h.renamed.size = 0
        clear_graph(&h.words)
        clear_index(&h.windows)
    for i in range(h.indexed_rules, rule_count(h)):
        check_cancelled(cancelled)
        start, length = h.rules.at[2 * i], h.rules.at[2 * i + 1]
        insert_word(&h.words, h.text.at + start, length, i)
    for i in range(h.renamed.size):
        slot, back = h.renamed.at[i], 0
        while back < LONGEST_WINDOW - 1 and slot_before(h, slot) > done:
            slot, back = slot_before(h, slot), back + 1
        while back >= 0:
            post_windows(h, slot, back)
            slot, back = slot_after(h, slot), back - 1
        done = h.renamed.at[i]
    for slot in range(first_slot, h.slots.size):
        check_cancelled(cancelled)
        if h.slots.at[slot] >= 0:
            post_windows(h, slot, 0)
    h.indexed_rules, h.indexed_slots, h.renamed.size = rule_count(h), h.slots.size, 0
    return 0


cdef inline bint is_due(const Store* h) noexcept nogil:
    """Whether the text has grown by a quarter. At that rate each symbol is parsed five times on average."""
    return h.items and 4 * <int64_t>h.text.size >= 5 * <int64_t>h.reparsed


cdef int reparse_store(Store* h, Grower* g) except -1 nogil:
    """Parse all the items again and prune, as a fit does, in a new Grower. A failure loses only indexes."""
    cdef Model* m = &g.model
    cdef Matches found
    cdef int32_t i, symbol, start = 0
    release_indexes(h)  # they are about to be void, and their memory is needed
    size_tables(m, rule_count(h), h.count.size)
    m.text, m.stop, m.rule_count, m.total = h.text.at, h.text.size, rule_count(h), h.total
    reserve_rules(m, m.rule_count)
    clear_graph(&g.words)
    for i in range(m.rule_count):
        check_cancelled(m.cancelled)
        m.rules[i] = Rule(h.rules.at[2 * i], h.rules.at[2 * i + 1], 0)
        m.count[~i] = h.count.at[2 * i + 1]
        insert_word(&g.words, m.text + m.rules[i].start, m.rules[i].length, i)
    make_room(&m.terminals, h.terminals)
    for symbol in range(0, h.count.size, 2):
        if h.count.at[symbol]:
            m.count[symbol] = h.count.at[symbol]
            append(&m.terminals, symbol)

    find_matches(m, &g.words, &found)
    begin_rewrite(m, 0)
    for i in range(m.rule_count):
        m.rules[i].body = m.spare_slots.size
        parse(m, &found, m.rules[i].start, m.rules[i].length, m.rules[i].length - 1)
    m.residual = m.spare_slots.size
    for i in range(h.text.size):
        if h.text.at[i] == SEPARATOR:
            check_cancelled(m.cancelled)
            parse(m, &found, start, i - start, i - start)
            start = i + 1
    end_rewrite(m)
    forget_counts(m)
    count_slots(m)
    prune(m)

    make_room(&h.slots, max(m.slots.size - h.slots.size, 0))
    h.slots.size, h.rules.size, h.reparsed = 1, 0, h.text.size
    append_lines(h, m, m.slots.size, 0)
    count_store(h)
    return 0


cdef void append_lines(Store* h, const Model* m, int32_t stop, int32_t offset) noexcept nogil:
    """Append a model's rules, and its slots up to `stop`. Its text starts at `offset`, and there is room."""
    cdef int32_t i, symbol, first = rule_count(h)
    for i in range(m.rule_count):
        append(&h.rules, m.rules[i].start + offset)
        append(&h.rules, m.rules[i].length)
    for i in range(1, stop):
        symbol = m.slots.at[i]
        if symbol == m.gap:
            symbol = BODY_END if i < m.residual else ITEM_END
        append(&h.slots, symbol if symbol >= 0 else 2 * (first + ~symbol) + 1)


cdef int check_store(Store* h, int32_t symbols) except -1 nogil:
    """Check that restored lines expand to their rules and items, with terminals below `symbols`."""
    cdef const int32_t* text = h.text.at
    cdef const int32_t* slots = h.slots.at
    cdef int32_t i, slot, symbol, start, stop, length, first = 1, rule = 0, item_start = 0
    for i in range(h.text.size):
        require(text[i] == SEPARATOR or (0 <= text[i] < symbols and not text[i] & 1), "a code is invalid")
    require(not h.text.size or text[h.text.size - 1] == SEPARATOR, "the last item has no end")
    for i in range(rule_count(h)):
        start, length = h.rules.at[2 * i], h.rules.at[2 * i + 1]
        require(start >= 0 and 2 <= length < h.text.size - start, "a rule lies outside the text")
    for i in range(1, h.slots.size):
        if slots[i] != BODY_END and slots[i] != ITEM_END:
            continue
        if slots[i] == BODY_END:
            require(rule < rule_count(h), "there are more bodies than rules")
            start = h.rules.at[2 * rule]
            stop, rule = start + h.rules.at[2 * rule + 1], rule + 1
            # Only a later rule of the same expansion can be all of a body, so no rule holds itself.
            require(i > first + 1 or slots[first] > 2 * rule, "a rule holds itself")
        else:
            require(item_start < h.text.size and text[item_start] != SEPARATOR, "an item is missing")
            start = stop = item_start
            while text[stop] != SEPARATOR:
                stop += 1
            item_start, h.items = stop + 1, h.items + 1
        for slot in range(first, i):
            symbol = slots[slot]
            require(symbol >= 0 and (not symbol & 1 or symbol < h.rules.size), "a symbol is no rule")
            length = stored_length(h, symbol)
            require(
                length <= stop - start
                and agreement(text + start, text + h.rules.at[symbol - 1] if symbol & 1 else &symbol, length)
                == length,
                "a line does not expand to its text",
            )
            start += length
        require(start == stop, "a line does not expand to its text")
        first = i + 1
    return require(
        first == h.slots.size and rule == rule_count(h) and item_start == h.text.size, "a line is missing"
    )
