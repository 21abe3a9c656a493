# Grammars that come from Python, as the arrays of a Grammar: checked, and turned into the model.
# Needs: model.pxi, repeats.pxi, join.pxi, common/checks.pxd.

cdef struct Arrays:
    const int32_t* starts  # rule r's body is symbols[starts[r]:starts[r + 1]]
    const int32_t* symbols
    const int32_t* residual
    int32_t rule_count
    int32_t symbol_count
    int32_t residual_size


cdef int load_model(Grower* g, const Arrays* given, int32_t start, int32_t stop) except -1 nogil:
    """Make this grammar the model, if it expands to that piece of the text. All its rules count as new."""
    cdef Model* m = &g.model
    cdef int32_t rule, first, last
    forget_counts(m)
    m.start, m.stop, m.rule_count, m.terminals.size = start, stop, 0, 0
    require(given.rule_count <= stop - start, "a grammar has more rules than its text has symbols")
    reserve_rules(m, given.rule_count)
    make_room(&m.terminals, min(<int64_t>given.symbol_count + given.residual_size, m.gap) + 1)
    begin_rewrite(m, <int64_t>given.symbol_count + given.rule_count + given.residual_size + 1)
    require(given.starts[0] == 0 and given.starts[given.rule_count] == given.symbol_count, "no bodies")
    m.total = given.rule_count
    for rule in range(given.rule_count):
        first, last = given.starts[rule], given.starts[rule + 1]
        require(first + 2 <= last <= given.symbol_count, "a body must hold two symbols or more")
        m.rules[rule] = Rule(0, 0, m.spare_slots.size, True)
        m.rules[rule].length = load_symbols(m, given.symbols + first, last - first)
        m.count[~rule], m.rule_count = 1, rule + 1
    m.residual = m.spare_slots.size
    require(load_symbols(m, given.residual, given.residual_size) == stop - start, "a grammar is too short")
    end_rewrite(m)
    for rule in range(m.rule_count):
        require(m.count[~rule] > 1, "a grammar has a rule that it never uses")
    return locate_rules(g)


cdef int32_t load_symbols(Model* m, const int32_t* symbols, int32_t count) except -1 nogil:
    """Append the symbols and a gap, and give the length of their expansion."""
    cdef int32_t i, length = 0
    for i in range(count):
        require(-m.rule_count <= symbols[i] < m.gap, "a symbol is no terminal and no earlier rule")
        length += length_of(m, symbols[i])
        require(length <= m.stop - m.start, "a grammar is too long for its place")
        append(&m.spare_slots, symbols[i])
        count_symbol(m, symbols[i])
    append(&m.spare_slots, m.gap)
    return length


cdef int locate_rules(Grower* g) except -1 nogil:
    """Give each rule its start, and check every slot against the text."""
    cdef Model* m = &g.model
    cdef int32_t i, symbol, size = m.slots.size
    cdef const int32_t* text
    cdef bint same = True
    cdef Arena arena
    open_arena(&arena, &m.scratch, 4, 8 * (<size_t>size + m.rule_count))
    g.repeats.first, g.repeats.last = take(&arena, size), take(&arena, size)
    g.repeats.first_use, g.repeats.last_use = take(&arena, m.rule_count), take(&arena, m.rule_count)
    locate_slots(m, &g.repeats)
    cdef const int32_t* first_use = g.repeats.first_use
    for i in range(m.rule_count):
        m.rules[i].start = first_use[i]
    for i in range(1, size):
        symbol, text = m.slots.at[i], m.text + g.repeats.first[i]
        if symbol < 0:
            same &= memcmp(text, m.text + first_use[~symbol], length_of(m, symbol) * sizeof(int32_t)) == 0
        elif symbol != m.gap:
            same &= text[0] == symbol
    return require(same, "a part's grammar does not expand to its place in the whole")
