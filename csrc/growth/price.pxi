# The price of a join: each new rule is spelled from what was known before it.
# Needs: model.pxi, automata.pxi.
#
# A rule's root is its expansion cut to its shortest period. A stretch is a substring of a known root written
# twice, so it may be a cut-out or a rotation. A rule whose root is a stretch is free. Any other root is
# spelled in pieces: terminals, whole known roots, and stretches.
#
# New rules go into a ledger, a list of integers that holds one Entry after another, each followed by its
# Places. A level's joins can then be priced together, long after their models are gone.

cdef enum:
    LEAST_STRETCH = 3
    LONGEST_WHOLE = 32  # a longer root is spelled as a stretch, which bounds the search at each place
    ENTRY_INTS = 12
    PLACE_INTS = 3


cdef struct Known:
    Graph stretches  # a state's value is twice its holder, and is marked where a root ends
    Ints rules  # (start, length, length of the root)
    Buffer scratch


cdef struct Entry:
    int32_t node
    int32_t rule
    int32_t start  # of a copy of the rule in the text
    int32_t length
    int32_t root  # its length; 0 for a rule that a part had
    int32_t choices  # the whole's rules and distinct terminals. One piece costs the logarithm of this.
    int32_t places  # how many follow: one for each symbol of the root, or none if its own join made it free
    int32_t pieces  # those that are paid for
    int32_t source_start  # the known rule that it draws on, if source_length is not 0
    int32_t source_length
    int32_t whole_bits  # its price is whole_bits · BIT + units
    int32_t units


cdef struct Place:
    # The pieces that end with one symbol of a root, among those that its own join knows.
    uint32_t wholes  # bit i is set if a known root of i + 1 symbols does
    int32_t stretch  # the length of the longest stretch that does
    int32_t holder  # and that of the first root which holds it


cdef struct Cursor:
    # The longest stretch that ends where a reader has got to.
    int32_t state
    int32_t length


cdef inline Place* places_of(Entry* entry) noexcept nogil:
    return <Place*>(entry + 1)


cdef inline int64_t bits_of(const Entry* entry) noexcept nogil:
    return <int64_t>entry.whole_bits * BIT + entry.units


cdef void release_known(Known* known) noexcept nogil:
    release_graph(&known.stretches)
    release(&known.rules.memory)
    release(&known.scratch)


cdef int clear_known(Known* known) except -1 nogil:
    known.rules.size = 0
    return clear_graph(&known.stretches)


cdef int32_t shortest_period(Known* known, const int32_t* word, int32_t length) except -1 nogil:
    """By the borders of Knuth, Morris and Pratt."""
    cdef int32_t* borders = <int32_t*>reserve(&known.scratch, length * sizeof(int32_t))
    cdef int32_t i, border = 0
    borders[0] = 0
    for i in range(1, length):
        while border and word[i] != word[border]:
            border = borders[border - 1]
        border += word[i] == word[border]
        borders[i] = border
    return length - border


cdef inline int32_t state_of(const Known* known, const int32_t* word, int32_t length) noexcept nogil:
    """The state of a stretch, or 0 if this is none."""
    cdef int32_t i, state = 0
    for i in range(length):
        state = follow(&known.stretches, state, word[i])
        if not state:
            break
    return state


cdef inline int32_t holder_of(const Known* known, int32_t state) noexcept nogil:
    """The place in `known.rules` of the first root that holds this state's stretches."""
    return known.stretches.states[state].value >> 1


cdef int learn(
    Known* known, const int32_t* text, int32_t start, int32_t length, int32_t root
) except -1 nogil:
    """Make a rule's root known."""
    cdef Graph* graph = &known.stretches
    cdef int32_t i, value = known.rules.size << 1, state = state_of(known, text + start, root)
    if graph.states[state].length == root and graph.states[state].value & IS_MARKED:
        return 0
    make_room(&known.rules, 3)
    append(&known.rules, start)
    append(&known.rules, length)
    append(&known.rules, root)
    reserve_states(graph, 4 * <int64_t>root)
    state = 0
    for i in range(root):
        state = extend_string(graph, state, text[start + i], value)
    graph.states[state].value |= IS_MARKED
    for i in range(root):
        state = extend_string(graph, state, text[start + i], value)
    return 0


cdef inline void draw_on(Entry* entry, const Known* known, int32_t place) noexcept nogil:
    entry.source_start, entry.source_length = known.rules.at[place], known.rules.at[place + 1]


cdef inline bint is_free(Entry* entry, const Known* known, const int32_t* text) noexcept nogil:
    """Whether the rule's root is a stretch. If so, its entry gets the price 0."""
    cdef int32_t state = state_of(known, text + entry.start, entry.root)
    if state:
        entry.pieces = entry.whole_bits = entry.units = 0
        draw_on(entry, known, holder_of(known, state))
    return state != 0


cdef inline void read_symbol(const Graph* graph, Cursor* cursor, int32_t symbol) noexcept nogil:
    cdef int32_t target = follow(graph, cursor.state, symbol)
    while cursor.state and not target:
        cursor.state = graph.states[cursor.state].link
        cursor.length, target = graph.states[cursor.state].length, follow(graph, cursor.state, symbol)
    cursor.state, cursor.length = target, cursor.length + (target != 0)


cdef inline uint32_t read_wholes(const Graph* graph, Cursor* cursor, int32_t symbol) noexcept nogil:
    """Read a symbol with a cursor that stays within LONGEST_WHOLE, and give `Place.wholes`."""
    cdef const State* states = graph.states
    cdef uint32_t wholes = 0
    read_symbol(graph, cursor, symbol)
    if cursor.length > LONGEST_WHOLE:
        cursor.length = LONGEST_WHOLE
        if states[states[cursor.state].link].length == LONGEST_WHOLE:
            cursor.state = states[cursor.state].link
    cdef int32_t state = cursor.state
    while state:
        if states[state].value & IS_MARKED and states[state].length <= cursor.length:
            wholes |= <uint32_t>1 << (states[state].length - 1)
        state = states[state].link
    return wholes


cdef struct Spelling:
    int64_t bits
    int32_t pieces
    int32_t holder  # that of its last stretch, or -1


cdef inline void try_piece(Spelling* best, int32_t length, int64_t bits, int32_t holder) noexcept nogil:
    """Improve a prefix's spelling by ending it with this piece. `best` points into an array, by length."""
    cdef const Spelling* before = best - length
    if before.bits + bits < best.bits:
        best[0] = Spelling(before.bits + bits, before.pieces + 1, before.holder if holder < 0 else holder)


cdef int spell(Entry* entry, Known* known, const int32_t* text, bint again) except -1 nogil:
    """Give the entry its cheapest spelling.

    The first time, the pieces that are found are kept in its places. When it is spelled `again`, from other
    known rules, it may use the pieces of both.
    """
    cdef Spelling* best = <Spelling*>reserve(&known.scratch, (entry.root + <size_t>1) * sizeof(Spelling))
    cdef Place* kept = places_of(entry)
    cdef Place found
    cdef Cursor longest = Cursor(0, 0), bounded = Cursor(0, 0)
    cdef int64_t piece = log_of(entry.choices)
    cdef int32_t i, length, holder
    best[0] = Spelling(0, 0, -1)
    for i in range(entry.root):
        best += 1
        best[0] = Spelling(best[-1].bits + piece, best[-1].pieces + 1, best[-1].holder)
        read_symbol(&known.stretches, &longest, text[entry.start + i])
        found = Place(read_wholes(&known.stretches, &bounded, text[entry.start + i]), 0, 0)
        if longest.length >= LEAST_STRETCH:
            holder = holder_of(known, longest.state)
            found.stretch, found.holder = longest.length, known.rules.at[holder + 2]
            try_piece(best, found.stretch, piece + log_of(found.holder), holder)
        if again:
            found.wholes |= kept[i].wholes
            if kept[i].stretch:
                try_piece(best, kept[i].stretch, piece + log_of(kept[i].holder), -1)
        else:
            kept[i] = found
        length = 1
        while found.wholes:
            if found.wholes & 1:
                try_piece(best, length, piece, -1)
            found.wholes, length = found.wholes >> 1, length + 1

    if not again or best.bits < bits_of(entry):
        entry.pieces, entry.whole_bits, entry.units = best.pieces, best.bits // BIT, best.bits % BIT
        if best.holder >= 0:
            draw_on(entry, known, best.holder)
    return 0


cdef int64_t price_join(
    Model* m, const Ints* inherited, Known* known, Ints* ledger, int32_t node, bint in_full
) except -1 nogil:
    """The bits of the model's rules, given the `inherited` ones as (start, length) pairs.

    The ledger gets each new rule or, `in_full`, every rule.
    """
    cdef int32_t rule, i, start, length, last_new = m.rule_count - 1
    cdef int32_t choices = m.rule_count + m.terminals.size
    cdef int64_t total = 0
    cdef bint ready = False
    cdef const Rule* own
    cdef Entry* entry
    while last_new >= 0 and not m.rules[last_new].is_new:
        last_new -= 1
    for rule in range(m.rule_count):
        own = &m.rules[rule]
        if not (own.is_new or in_full):
            continue
        check_cancelled(m.cancelled)
        entry = <Entry*>make_room(ledger, ENTRY_INTS)
        entry[0] = Entry(node, rule, own.start, own.length, 0, choices, 0, 0, 0, 0, 0, 0)
        if not own.is_new:
            entry.source_start, entry.source_length = own.start, own.length
            ledger.size += ENTRY_INTS
            continue
        if not ready:  # many joins make no rule, and never need the automaton
            ready = True
            clear_known(known)
            for i in range(0, inherited.size, 2):
                start, length = inherited.at[i], inherited.at[i + 1]
                learn(known, m.text, start, length, shortest_period(known, m.text + start, length))
                check_cancelled(m.cancelled)

        entry.root = shortest_period(known, m.text + own.start, own.length)
        if not is_free(entry, known, m.text):
            entry.places = entry.root
            entry = <Entry*>make_room(ledger, ENTRY_INTS + PLACE_INTS * <int64_t>entry.places)
            spell(entry, known, m.text, False)
            total += bits_of(entry)
        ledger.size += ENTRY_INTS + PLACE_INTS * entry.places
        if rule < last_new:
            learn(known, m.text, own.start, own.length, entry.root)
    return total


cdef int price_levels(
    Ints* ledger, const int32_t* text, const int64_t* depths, int64_t only, Known* known, Buffer* memory,
    const int64_t* join_of, double* bits, CancelFlag cancelled,
) except -1 nogil:
    """Price each level's joins in reading order, each also from the rules that were new in earlier ones.

    This lowers the prices in the ledger and in `bits`: at the depth `only`, or at all if that is -1.
    """
    cdef int32_t at = 0, count = 0, learned = 0, first = 0, i
    cdef int64_t* order
    cdef int64_t total = 0
    cdef Entry* entry
    cdef Entry* earlier
    while at < ledger.size:
        entry = <Entry*>(ledger.at + at)
        if entry.root and (only < 0 or depths[entry.node] == only):
            order = <int64_t*>reserve(memory, (count + <size_t>1) * sizeof(int64_t))
            order[count] = <int64_t>entry.node << 32 | at
            count += 1
        at += ENTRY_INTS + PLACE_INTS * entry.places
    order = <int64_t*>memory.data
    sort_keys(order, count)  # nodes are numbered by depth, and then in reading order

    for i in range(count):
        check_cancelled(cancelled)
        entry = <Entry*>(ledger.at + <int32_t>order[i])
        if depths[entry.node] != depths[order[first] >> 32]:
            first = learned = i
        while order[learned] >> 32 != entry.node:
            if learned == first:
                clear_known(known)
            earlier = <Entry*>(ledger.at + <int32_t>order[learned])
            learn(known, text, earlier.start, earlier.length, earlier.root)
            learned += 1
        if learned > first:
            if entry.places and not is_free(entry, known, text):
                spell(entry, known, text, True)
            total = bits_of(entry) + (total if i > learned else 0)
            bits[join_of[entry.node]] = <double>total / <double>BIT
    return 0
