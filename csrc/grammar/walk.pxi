# One sequence's whole profile, with no Python between its fits and joins.

cdef struct Tree:
    # As core.Tree lays it out: parts come before their whole, and joins in the profile's order.
    int32_t nodes
    const int64_t* span  # node i covers span[2i]:span[2i + 1]
    const int64_t* first_part  # its parts are part[first_part[i]:first_part[i + 1]]
    const int64_t* part


cdef struct Walker:
    Inducer inducer
    Aligner aligner
    Buffer grammars  # each node's rules in turn: their count, their starts, their symbols
    Buffer offsets  # per node: where they begin in `grammars`
    Buffer parts


cdef inline Rules stored_rules(const Walker* walker, size_t offset) noexcept nogil:
    cdef const int32_t* record = <int32_t*>walker.grammars.data + offset
    return Rules(record[0], record + 1, record + record[0] + 2)


cdef inline int64_t store_rules(Walker* walker, size_t offset) except -1 nogil:
    """Keep the rules of the last fit. Returns the next free offset."""
    cdef const Inducer* inducer = &walker.inducer
    cdef int32_t r, symbols = inducer.start[inducer.rules]
    cdef size_t end = offset + 2 + inducer.rules + symbols
    cdef int32_t* record = <int32_t*>reserve(&walker.grammars, end * sizeof(int32_t)) + offset
    record[0] = inducer.rules
    for r in range(inducer.rules + 1):
        record[1 + r] = inducer.start[r]
    export(inducer, inducer.symbol, symbols, record + 2 + inducer.rules)
    return end


cdef int walk_tree(
    Walker* walker, const Tree* tree, const int32_t* codes, const uint8_t* cuts, double* bits
) except -1 nogil:
    """Write the bits of each join. The root's fit is left in the inducer."""
    cdef size_t* offsets = <size_t*>reserve(&walker.offsets, tree.nodes * sizeof(size_t))
    cdef Rules* parts
    cdef Rules whole
    cdef int32_t node, i, start, length, count

    cdef int32_t* no_rules = <int32_t*>reserve(&walker.grammars, 2 * sizeof(int32_t))
    no_rules[0] = no_rules[1] = 0
    cdef size_t used = 2

    for node in range(tree.nodes):
        start = <int32_t>tree.span[2 * node]
        length = <int32_t>tree.span[2 * node + 1] - start
        offsets[node] = 0
        if length >= SHORTEST_WITH_A_RULE or walker.inducer.settings.plain or node == tree.nodes - 1:
            induce(&walker.inducer, codes + start, cuts + start if cuts != NULL else cuts, length)
            if walker.inducer.rules:
                offsets[node] = used
                used = store_rules(walker, used)

        count = <int32_t>(tree.first_part[node + 1] - tree.first_part[node])
        if count:
            parts = <Rules*>reserve(&walker.parts, count * sizeof(Rules))
            for i in range(count):
                parts[i] = stored_rules(walker, offsets[tree.part[tree.first_part[node] + i]])
            whole = stored_rules(walker, offsets[node])
            bits[0] = price_join(&walker.aligner, &whole, parts, count)
            bits += 1
    return 0
