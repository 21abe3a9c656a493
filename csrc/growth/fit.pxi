# The fit: grow rules and reuse them in turn, on ever longer prefixes of the text.
# Needs: model.pxi, automata.pxi, reuse.pxi, repeats.pxi.

cdef enum:
    LONGEST_FLAT = 4096  # a longer text starts from the rules of a prefix
    LONGEST_THOROUGH = 1 << 16  # a longer one stops growing sooner, and gets a second round instead
    PASSES = 3  # of growth before each parse, at most


cdef struct Grower:
    Model model
    Graph words
    Repeats repeats


cdef void release_grower(Grower* g) noexcept nogil:
    cdef Buffer** buffers = [
        &g.model.tables, &g.model.rule_memory, &g.model.slots.memory, &g.model.spare_slots.memory,
        &g.model.terminals.memory, &g.model.scratch, &g.repeats.groups.memory, &g.repeats.copies.memory,
        &g.repeats.heap_memory, NULL,
    ]
    while buffers[0] != NULL:
        release(buffers[0])
        buffers += 1
    release_graph(&g.words)


cdef int fit(Grower* g, int32_t length) except -1 nogil:
    """Make the model that of the first `length` symbols of its text."""
    cdef Model* m = &g.model
    forget_counts(m)
    m.total = m.stop = m.rule_count = m.terminals.size = 0
    if fit_prefix(g, length) and length > LONGEST_THOROUGH:  # with no new rule, nothing would change
        improve(g)
    return 0


cdef bint fit_prefix(Grower* g, int32_t length) except -1 nogil:
    """Say whether its last round made a rule."""
    cdef Model* m = &g.model
    cdef int32_t i
    if length > LONGEST_FLAT:  # the prefix grows gradually to a third, so that the score has no seam
        fit_prefix(g, min(length // 3, (length - LONGEST_FLAT) // 2 + 1))
    make_room(&m.terminals, min(length, m.gap) + 1)
    for i in range(m.stop, length):
        if not m.count[m.text[i]]:  # a new symbol needs a cost
            count_symbol(m, m.text[i])
    m.stop = length
    if m.rule_count:
        reuse(g)
    else:
        copy_text(m)
    return improve(g)


cdef int copy_text(Model* m) except -1 nogil:
    """Fill the slots of a model without rules."""
    cdef int32_t i
    if m.cuts == NULL:
        begin_rewrite(m, m.stop + <int64_t>1)
        extend(&m.spare_slots, m.text, m.stop)
        make_room(&m.spare_slots, 1)
    else:
        begin_rewrite(m, 2 * <int64_t>m.stop)
        for i in range(m.stop):
            if i and m.cuts[i]:
                append(&m.spare_slots, m.gap)
            append(&m.spare_slots, m.text[i])
    append(&m.spare_slots, m.gap)
    m.residual = 1
    end_rewrite(m)
    forget_counts(m)
    count_slots(m)
    return 0


cdef bint improve(Grower* g) except -1 nogil:
    """Grow and prune in turn while that shrinks the grammar enough, and then parse again."""
    cdef Model* m = &g.model
    cdef int32_t passes = 0
    cdef int64_t before = m.total, enough = 10 if m.stop > LONGEST_THOROUGH else 2  # per cent
    while grow_round(m, &g.repeats):
        passes += 1
        if passes == PASSES or 100 * (before - m.total) < enough * before:
            break
        prune(m)
        before = m.total
    if passes:
        reuse(g)
    return passes > 0


cdef int reuse(Grower* g) except -1 nogil:
    cdef Model* m = &g.model
    cdef int32_t rule
    clear_graph(&g.words)
    for rule in range(m.rule_count):  # one that equals an earlier rule finds no use, and is pruned
        insert_word(&g.words, m.text + m.rules[rule].start, m.rules[rule].length, rule)
    reparse(m, &g.words)
    return prune(m)
