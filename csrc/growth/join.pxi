# One join: merge the parts' grammars, reuse their rules, and grow new ones.
# Needs: model.pxi, automata.pxi, reuse.pxi, repeats.pxi, price.pxi.
#
# Finished models wait on a stack, as integers: (start, stop, rules, slots), each rule's (start, length), then
# the slots. A piece without rules has no slots there, since they are just its text.

cdef enum:
    HEADER_INTS = 4
    ROUNDS = 3  # of growth in one join, at most


cdef struct Grower:
    Model model
    Graph words
    Repeats repeats
    Known known
    Ints stack
    Ints records  # where each model on the stack starts
    Ints edges  # where the current join's parts start and stop
    Ints inherited  # their rules as (start, length), shortest first, and equal ones once
    Ints ledger
    Ints path  # the Steps of a walk, from the root down
    Buffer order


cdef void release_grower(Grower* g) noexcept nogil:
    cdef Buffer** buffers = [
        &g.model.tables, &g.model.rule_memory, &g.model.slots.memory, &g.model.spare_slots.memory,
        &g.model.terminals.memory, &g.model.scratch, &g.repeats.groups.memory, &g.repeats.copies.memory,
        &g.repeats.heap_memory, &g.stack.memory, &g.records.memory, &g.edges.memory, &g.inherited.memory,
        &g.ledger.memory, &g.path.memory, &g.order, NULL,
    ]
    while buffers[0] != NULL:
        release(buffers[0])
        buffers += 1
    release_graph(&g.words)
    release_known(&g.known)


cdef int push_text(Grower* g, int32_t start, int32_t stop) except -1 nogil:
    """Put a piece without rules on the stack."""
    make_room(&g.records, 1)
    append(&g.records, g.stack.size)
    cdef int32_t* header = make_room(&g.stack, HEADER_INTS)
    header[0], header[1], header[2], header[3] = start, stop, 0, 0
    g.stack.size += HEADER_INTS
    return 0


cdef int push_model(Grower* g) except -1 nogil:
    cdef const Model* m = &g.model
    cdef int32_t rule
    push_text(g, m.start, m.stop)
    if m.rule_count:
        g.stack.at[g.stack.size - 2], g.stack.at[g.stack.size - 1] = m.rule_count, m.slots.size
        make_room(&g.stack, 2 * <int64_t>m.rule_count + m.slots.size)
        for rule in range(m.rule_count):
            append(&g.stack, m.rules[rule].start)
            append(&g.stack, m.rules[rule].length)
        memcpy(g.stack.at + g.stack.size, m.slots.at, m.slots.size * sizeof(int32_t))
        g.stack.size += m.slots.size
    return 0


cdef int merge(Grower* g, int32_t parts) except -1 nogil:
    """Take the top models off the stack. The model gets their rules and the sum of their counts.

    Equal expansions become one rule, and only its first body is counted.
    """
    cdef Model* m = &g.model
    cdef const int32_t* records = g.records.at + g.records.size - parts
    cdef const int32_t* record
    cdef const int32_t* word
    cdef int32_t part, i, rule, count = 0
    forget_counts(m)
    g.edges.size = g.inherited.size = m.terminals.size = m.rule_count = 0
    make_room(&g.edges, parts + 1)
    append(&g.edges, g.stack.at[records[0]])
    for part in range(parts):
        append(&g.edges, g.stack.at[records[part] + 1])
        count += g.stack.at[records[part] + 2]
    m.start, m.stop, m.total = g.edges.at[0], g.edges.at[parts], 0
    g.repeats.edges, g.repeats.part_count = g.edges.at, parts

    cdef Arena arena
    open_arena(&arena, &m.scratch, 4, <size_t>count * (16 + sizeof(Rule)))
    cdef int64_t* order = <int64_t*>take_items(&arena, count, 8)
    cdef Rule* offered = <Rule*>take_items(&arena, count, sizeof(Rule))
    cdef int32_t* renamed = take(&arena, count)
    cdef int32_t* is_first = take(&arena, count)
    count = 0
    for part in range(parts):
        record = g.stack.at + records[part]
        for i in range(record[2]):
            offered[count] = Rule(record[HEADER_INTS + 2 * i], record[HEADER_INTS + 2 * i + 1], 0, False)
            order[count] = <int64_t>offered[count].length << 32 | count
            count += 1
    if count:
        sort_keys(order, count)
        clear_graph(&g.words)
        reserve_rules(m, count)
        make_room(&g.inherited, 2 * <int64_t>count)
    for i in range(count):
        check_cancelled(m.cancelled)
        rule = <int32_t>order[i]
        word = m.text + offered[rule].start
        renamed[rule] = ~insert_word(&g.words, word, offered[rule].length, m.rule_count)
        is_first[rule] = renamed[rule] == ~m.rule_count
        if is_first[rule]:
            m.rules[m.rule_count], m.count[~m.rule_count] = offered[rule], 1
            m.rule_count, m.total = m.rule_count + 1, m.total + 1
            append(&g.inherited, offered[rule].start)
            append(&g.inherited, offered[rule].length)

    make_room(&m.terminals, min(m.stop - m.start, m.gap) + 1)
    for part in range(parts):
        record = g.stack.at + records[part]
        count_part(m, record, renamed, is_first)
        renamed, is_first = renamed + record[2], is_first + record[2]
    g.stack.size = records[0]
    g.records.size -= parts
    return 0


cdef inline void count_symbol(Model* m, int32_t symbol) noexcept nogil:
    m.terminals.at[m.terminals.size] = symbol
    m.terminals.size += m.count[symbol] == 0  # a rule's count starts at 1, for its name
    m.count[symbol] += 1
    m.total += 1


cdef inline void count_part(
    Model* m, const int32_t* record, const int32_t* renamed, const int32_t* is_first
) noexcept nogil:
    cdef int32_t i, symbol, rule = -1, rules = record[2]
    cdef const int32_t* slots = record + HEADER_INTS + 2 * rules
    cdef bint counted = True
    if not rules:
        for i in range(record[0], record[1]):
            count_symbol(m, m.text[i])
    for i in range(record[3]):
        symbol = slots[i]
        if symbol == m.gap:
            rule += 1
            counted = rule >= rules or is_first[rule]
        elif counted:
            count_symbol(m, symbol if symbol >= 0 else renamed[~symbol])


cdef int copy_text(Model* m) except -1 nogil:
    """Fill the slots of a model without rules."""
    cdef int32_t i
    begin_rewrite(m, 2 * <int64_t>(m.stop - m.start))
    for i in range(m.start, m.stop):
        if m.cuts != NULL and m.cuts[i] and i > m.start:
            append(&m.spare_slots, m.gap)
        append(&m.spare_slots, m.text[i])
    append(&m.spare_slots, m.gap)
    m.residual = 1
    end_rewrite(m)
    return 0


cdef int join_top(Grower* g, int32_t parts) except -1 nogil:
    """Replace the top models of the stack by their whole's, which also stays in `g.model`."""
    cdef Model* m = &g.model
    cdef int32_t rule, _
    check_cancelled(m.cancelled)
    merge(g, parts)
    if m.rule_count:
        reparse(m, &g.words)
        prune(m)
    else:
        copy_text(m)
    for _ in range(ROUNDS):
        if not grow_round(m, &g.repeats):
            break
        clear_graph(&g.words)
        for rule in range(m.rule_count):  # one that equals an earlier rule finds no use, and is pruned
            insert_word(&g.words, m.text + m.rules[rule].start, m.rules[rule].length, rule)
        reparse(m, &g.words)
        prune(m)
    return push_model(g)
